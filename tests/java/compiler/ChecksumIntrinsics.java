// modes: comp batch
package compiler;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import support.Check;

/** Checksums, array hashes and Base64 agree with their definitions, at every small length and at odd offsets. */
public class ChecksumIntrinsics {
    static final byte[] DATA = new byte[20_000];
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(DATA.length);
    static final String DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    static long crc(int polynomial, int start, int count) {
        int crc = -1;
        for (int i = start; i < start + count; i++) {
            crc ^= DATA[i] & 0xff;
            for (int bit = 0; bit < 8; bit++) crc = crc >>> 1 ^ (-(crc & 1) & polynomial);
        }
        return ~crc & 0xffffffffL;
    }

    static long adler(int start, int count) {
        long first = 1, second = 0;
        for (int i = start; i < start + count; i++) second += first += DATA[i] & 0xff;
        return second % 65521 << 16 | first % 65521;
    }

    static void checksum(long expected, Checksum sum, int start, int count) {
        sum.update(DATA, start, count);
        Check.equal(expected, sum.getValue());
        sum.reset();
        if (count > 0) sum.update(DATA[start]);
        sum.update(DIRECT.clear().position(start + Math.min(count, 1)).limit(start + count));
        Check.equal(expected, sum.getValue());
    }

    static void checksums(int start, int count) {
        checksum(crc(0xedb88320, start, count), new CRC32(), start, count);
        checksum(crc(0x82f63b78, start, count), new CRC32C(), start, count);
        checksum(adler(start, count), new Adler32(), start, count);
    }

    static void hashes(byte[] bytes) {
        char[] chars = new char[bytes.length];
        int[] ints = new int[bytes.length];
        int ofBytes = 1, ofChars = 1;
        for (int i = 0; i < bytes.length; i++) {
            ofBytes = 31 * ofBytes + (ints[i] = bytes[i]);
            ofChars = 31 * ofChars + (chars[i] = (char) bytes[i]);
        }
        Check.equal(ofBytes, Arrays.hashCode(bytes));
        Check.equal(ofBytes, Arrays.hashCode(ints));
        Check.equal(ofChars, Arrays.hashCode(chars));
    }

    static void base64(byte[] bytes) {
        StringBuilder digits = new StringBuilder();
        for (int bit = 0; bit < 8 * bytes.length; bit += 6) {
            int pair = (bytes[bit / 8] & 0xff) << 8 | (bit / 8 + 1 < bytes.length ? bytes[bit / 8 + 1] & 0xff : 0);
            digits.append(DIGITS.charAt(pair >> 10 - bit % 8 & 63));
        }
        String text = digits.toString(), url = text.replace('+', '-').replace('/', '_');
        Check.equal(text, Base64.getEncoder().withoutPadding().encodeToString(bytes));
        Check.equal(url, Base64.getUrlEncoder().withoutPadding().encodeToString(bytes));
        Check.that(Arrays.equals(bytes, Base64.getDecoder().decode(text)));
        Check.that(Arrays.equals(bytes, Base64.getDecoder().decode(text + "=".repeat(-text.length() & 3))));
        Check.that(Arrays.equals(bytes, Base64.getUrlDecoder().decode(url)));
        Check.that(Arrays.equals(bytes, Base64.getMimeDecoder().decode(Base64.getMimeEncoder().encode(bytes))));

        byte[] roomy = new byte[bytes.length + 40];
        Base64.getDecoder().decode(text.getBytes(StandardCharsets.ISO_8859_1), roomy);
        Check.that(Arrays.equals(Arrays.copyOf(bytes, roomy.length), roomy));
    }

    static void base64Refuses() {
        for (String end : new String[] {"A===", "AA=A", "A!A=", "AA!=", "AA==AA==", "AAA=A"})
            Check.thrown(IllegalArgumentException.class, () -> Base64.getDecoder().decode(DIGITS + end));
        for (char c = 0; c < 256; c++) {
            String text = DIGITS.substring(0, c % 60) + c + DIGITS.substring(c % 60 + 1);
            if (DIGITS.indexOf(c) < 0) Check.thrown(IllegalArgumentException.class, () -> Base64.getDecoder().decode(text));
        }
    }

    public static void main(String[] args) {
        new Random(1).nextBytes(DATA);
        Arrays.fill(DATA, 8000, DATA.length, (byte) -1);
        DIRECT.put(DATA);
        for (int i = 0; i < Check.HOT; i++) {
            int count = i < Check.HOT - 700 ? i % 40 : Check.HOT - 1 - i;
            checksums(i % 7, count);
            hashes(Arrays.copyOfRange(DATA, i, i + count));
            base64(Arrays.copyOfRange(DATA, i, i + count));
        }
        checksums(3, DATA.length - 3);
        base64Refuses();
        Check.equal(0, Arrays.hashCode((byte[]) null));
        CRC32 known = new CRC32();
        known.update("123456789".getBytes(StandardCharsets.US_ASCII));
        Check.equal(0xcbf43926L, known.getValue());
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> known.update(DATA, 1, DATA.length));
    }
}
