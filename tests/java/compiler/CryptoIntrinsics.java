// modes: batch
package compiler;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import support.Check;

/** Digests, AES and BigInteger, at many lengths and offsets. The fingerprints of all results are those of HotSpot. */
public class CryptoIntrinsics {
    static final byte[] DATA = new byte[2000];
    static long fingerprint;

    static void note(byte[] bytes) {
        for (byte b : bytes) fingerprint = fingerprint * 1000003 + b;
    }

    static void expect(long expected) {
        Check.equal(expected, fingerprint);
        fingerprint = 0;
    }

    static void digest(String name, String startOfAbc, long expected) throws Exception {
        MessageDigest digest = MessageDigest.getInstance(name);
        for (int i = 0; i < Check.HOT; i++) {
            digest.update(DATA, i % 5, i % 3 * 29);
            digest.update(DATA, i % 7, i % 400);
            note(digest.digest());
        }
        expect(expected);
        Check.that(HexFormat.of().formatHex(digest.digest(new byte[] {'a', 'b', 'c'})).startsWith(startOfAbc));
    }

    /** In two parts, and in place. */
    static byte[] crypt(Cipher cipher, byte[] input, int offset) throws Exception {
        byte[] buffer = new byte[offset + input.length + 16];
        System.arraycopy(input, 0, buffer, offset, input.length);
        int split = offset * 7 % (input.length + 1);
        int done = cipher.update(buffer, offset, split, buffer, offset);
        done += cipher.doFinal(buffer, offset + split, input.length - split, buffer, offset + done);
        return Arrays.copyOfRange(buffer, offset, offset + done);
    }

    static void cipher(String mode, int step, long expected) throws Exception {
        Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
        for (int i = 0; i < Check.HOT; i++) {
            SecretKeySpec key = new SecretKeySpec(DATA, i / 100, 16 + i / 100 % 3 * 8, "AES");
            byte[] start = Arrays.copyOfRange(DATA, i % 999, i % 999 + 16);
            if (i % 4 == 0) Arrays.fill(start, i % 15, 16, (byte) -1); // A counter soon carries.
            start[15] -= (byte) (i % 19);
            var parameters = mode.equals("ECB") ? null : mode.equals("GCM") ? new GCMParameterSpec(128, start) : new IvParameterSpec(start);
            byte[] plain = Arrays.copyOf(DATA, (i < Check.HOT - 700 ? i % 50 : Check.HOT - i) / step * step);
            cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
            byte[] secret = crypt(cipher, plain, i % 9);
            note(secret);
            cipher.init(Cipher.DECRYPT_MODE, key, parameters);
            Check.that(Arrays.equals(plain, i % 2 == 0 ? cipher.doFinal(secret) : crypt(cipher, secret, i % 5)));
        }
        expect(expected);
    }

    static BigInteger number(Random random, int ints) {
        BigInteger ones = BigInteger.ONE.shiftLeft(32 * ints).subtract(BigInteger.ONE);
        return random.nextInt(4) == 0 ? ones : new BigInteger(32 * ints, random).setBit(0);
    }

    static void bigNumbers(long expected) {
        Random random = new Random(2);
        for (int i = 0; i < Check.HOT; i++) {
            BigInteger a = number(random, 1 + i % 70), b = number(random, 1 + random.nextInt(i % 100 == 0 ? 600 : 40));
            note(a.multiply(b).toByteArray());
            note(a.pow(2).toByteArray());
            note(b.modPow(BigInteger.valueOf(19), a).toByteArray());
        }
        expect(expected);
    }

    public static void main(String[] args) throws Exception {
        new Random(1).nextBytes(DATA);
        digest("MD5", "900150983cd24fb0", 1406122736650953859L);
        digest("SHA-1", "a9993e364706816a", 4801979804468083962L);
        digest("SHA-224", "23097d223405d822", 440551358022992127L);
        digest("SHA-256", "ba7816bf8f01cfea", 3885860480213884013L);
        digest("SHA-512", "ddaf35a193617aba", -4372970072212350259L);
        cipher("ECB", 16, 1876849196379201L);
        cipher("CBC", 16, -6967821439848117000L);
        cipher("CTR", 1, 7065832120190672875L);
        cipher("GCM", 1, 7941031844905649803L);
        bigNumbers(3523984094147917979L);
    }
}
