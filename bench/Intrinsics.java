import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Usage: Intrinsics [--quick] [PATTERN...]
 *
 * Times the JDK's methods that VMs replace with their own code, through their public callers. Prints a line for each:
 * intrinsics/Name, a checksum, and the nanoseconds per call.
 */
public class Intrinsics {
    /** Each benchmark goes round this many inputs. */
    static final int INPUTS = 8;

    interface Operation {
        long apply(int input) throws Exception;
    }

    interface Repeater {
        long repeat(Operation operation, int count) throws Exception;
    }

    /** Each benchmark gets a copy of this class, so that its operation can be inlined into the loop. */
    public static final class Loop implements Repeater {
        public long repeat(Operation operation, int count) throws Exception {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += operation.apply(i & (INPUTS - 1));
            return sum;
        }
    }

    static final class Benchmark {
        final String name;
        final Operation operation;
        final Repeater loop;
        final long checksum;
        double bestNanos = Double.POSITIVE_INFINITY;
        int batch = INPUTS;

        Benchmark(String name, Operation operation) throws Exception {
            this.name = name;
            this.operation = operation;
            byte[] code = Intrinsics.class.getResourceAsStream("Intrinsics$Loop.class").readAllBytes();
            loop = (Repeater) MethodHandles.lookup().defineHiddenClass(code, true).lookupClass().getConstructor().newInstance();
            checksum = loop.repeat(operation, INPUTS);
        }

        void timeRound(int millis) throws Exception {
            long start = System.nanoTime(), elapsed, calls = 0;
            do {
                long sum = loop.repeat(operation, batch);
                if (sum != checksum * (batch / INPUTS)) throw new AssertionError(name + " changed its result");
                calls += batch;
                elapsed = System.nanoTime() - start;
            } while (elapsed < millis * 1_000_000L);
            bestNanos = Math.min(bestNanos, (double) elapsed / calls);
            batch = INPUTS * (int) Math.max(1, Math.min(128, 1000 / bestNanos));
        }
    }

    static final Random RANDOM = new Random(1);
    static final List<Benchmark> CHOSEN = new ArrayList<>();
    static Pattern filter;

    static void add(String name, Operation operation) throws Exception {
        if (filter.matcher(name).find()) CHOSEN.add(new Benchmark(name, operation));
    }

    static <T> T[] inputs(IntFunction<T[]> array, IntFunction<T> input) {
        return IntStream.range(0, INPUTS).mapToObj(input).toArray(array);
    }

    static String text(int length, char first) {
        StringBuilder text = new StringBuilder();
        RANDOM.ints(length, first, first + 26).forEach(text::appendCodePoint);
        return text.toString();
    }

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    /** The inputs have `least`, `least` + 3, ... elements. */
    static void stringsAndArrays(String size, int least) throws Exception {
        String[] latin = inputs(String[]::new, i -> text(least + 3 * i - 2, 'a') + "X!");
        String[] greek = inputs(String[]::new, i -> text(least + 3 * i - 2, '\u03b1') + "\u03a7!");
        String[] latinCopy = inputs(String[]::new, i -> new String(latin[i].toCharArray()));
        String[] latinNear = inputs(String[]::new, i -> latin[i].replace('!', '?'));
        String[] greekNear = inputs(String[]::new, i -> greek[i].replace('!', '?'));
        char[][] chars = inputs(char[][]::new, i -> latin[i].toCharArray());
        char[][] greekChars = inputs(char[][]::new, i -> greek[i].toCharArray());
        byte[][] bytes = inputs(byte[][]::new, i -> latin[i].getBytes(UTF_8));
        byte[][] bytesCopy = inputs(byte[][]::new, i -> bytes[i].clone());
        int[][] ints = inputs(int[][]::new, i -> latin[i].chars().toArray());
        int[][] intsNear = inputs(int[][]::new, i -> latinNear[i].chars().toArray());
        Object[][] objects = inputs(Object[][]::new, i -> latin[i].chars().boxed().toArray());
        char[] charRoom = new char[least + 32];
        byte[] byteRoom = new byte[least + 32];
        int[] intRoom = new int[least + 32];
        Object[] objectRoom = new Object[least + 32];
        ByteBuffer direct = ByteBuffer.allocateDirect(least + 32);

        add("Equals" + size, i -> latin[i].equals(latinCopy[i]) ? 1 : 0);
        add("CompareTo" + size, i -> latin[i].compareTo(latinNear[i]));
        add("CompareToWide" + size, i -> greek[i].compareTo(greekNear[i]));
        add("IndexOfChar" + size, i -> latin[i].indexOf('!'));
        add("IndexOfCharWide" + size, i -> greek[i].indexOf('!'));
        add("IndexOf" + size, i -> latin[i].indexOf("X!"));
        add("IndexOfWide" + size, i -> greek[i].indexOf("\u03a7!"));
        add("CompressAndHash" + size, i -> new String(chars[i]).hashCode());
        add("Compress" + size, i -> new String(chars[i]).charAt(1));
        add("CopyWide" + size, i -> new String(greekChars[i]).charAt(1));
        add("Inflate" + size, i -> {
            latin[i].getChars(0, latin[i].length(), charRoom, 0);
            return charRoom[1];
        });
        add("DecodeUtf8" + size, i -> new String(bytes[i], UTF_8).charAt(1));
        add("EncodeUtf8" + size, i -> latin[i].getBytes(UTF_8)[1]);
        add("ArrayEquals" + size, i -> Arrays.equals(bytes[i], bytesCopy[i]) ? 1 : 0);
        add("Mismatch" + size, i -> Arrays.mismatch(ints[i], intsNear[i]));
        add("ArrayHash" + size, i -> Arrays.hashCode(bytes[i]));
        add("Fill" + size, i -> {
            Arrays.fill(intRoom, 0, ints[i].length, i);
            return intRoom[1];
        });
        add("CopyBytes" + size, i -> {
            System.arraycopy(bytes[i], 0, byteRoom, 1, bytes[i].length);
            return byteRoom[1];
        });
        add("CopyObjects" + size, i -> {
            System.arraycopy(objects[i], 0, objectRoom, 1, objects[i].length);
            return objectRoom[1] == null ? 0 : 1;
        });
        add("Clone" + size, i -> ints[i].clone()[1]);
        add("CopyMemory" + size, i -> direct.put(0, bytes[i]).get(1));
    }

    static long sum(Checksum checksum, byte[] data) {
        checksum.reset();
        checksum.update(data, 0, data.length);
        return checksum.getValue();
    }

    static Cipher aes(String mode, int direction) throws Exception {
        Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
        cipher.init(direction, new SecretKeySpec(bytes(16), "AES"), mode.equals("ECB") ? null : new IvParameterSpec(bytes(16)));
        return cipher;
    }

    static void blocks(String size, int length) throws Exception {
        byte[][] data = inputs(byte[][]::new, i -> bytes(length));
        byte[][] digits = inputs(byte[][]::new, i -> Base64.getEncoder().encode(data[i]));
        byte[] room = new byte[2 * length];
        Checksum crc = new CRC32(), castagnoli = new CRC32C(), adler = new Adler32();
        add("Crc32" + size, i -> sum(crc, data[i]));
        add("Crc32c" + size, i -> sum(castagnoli, data[i]));
        add("Adler32" + size, i -> sum(adler, data[i]));
        add("Base64Encode" + size, i -> Base64.getEncoder().encode(data[i], room) + room[1]);
        add("Base64Decode" + size, i -> Base64.getDecoder().decode(digits[i], room) + room[1]);
        for (String name : List.of("MD5", "SHA-1", "SHA-256", "SHA-512")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            add(name.charAt(0) + name.substring(1).replace("-", "").toLowerCase(Locale.ROOT) + size, i -> digest.digest(data[i])[0]);
        }
        String[] names = {"AesEcb", "AesCbcEncrypt", "AesCbcDecrypt", "AesCtr"};
        Cipher[] ciphers = {aes("ECB", Cipher.ENCRYPT_MODE), aes("CBC", Cipher.ENCRYPT_MODE), aes("CBC", Cipher.DECRYPT_MODE),
            aes("CTR", Cipher.ENCRYPT_MODE)};
        for (int n = 0; n < names.length; n++) {
            Cipher cipher = ciphers[n];
            add(names[n] + size, i -> cipher.doFinal(data[i], 0, length, room) + room[1]);
        }
        Cipher gcm = Cipher.getInstance("AES/GCM/NoPadding");
        SecretKeySpec key = new SecretKeySpec(bytes(16), "AES");
        GCMParameterSpec[] nonces = inputs(GCMParameterSpec[]::new, i -> new GCMParameterSpec(128, bytes(12)));
        add("AesGcm" + size, i -> {
            gcm.init(Cipher.ENCRYPT_MODE, key, nonces[i]);
            return gcm.doFinal(data[i], 0, length, room) + room[length];
        });
    }

    static void bigNumbers(String size, int bits) throws Exception {
        BigInteger[] numbers = inputs(BigInteger[]::new, i -> new BigInteger(bits, RANDOM).setBit(bits - 1).setBit(0));
        BigInteger exponent = new BigInteger(64, RANDOM);
        add("BigMultiply" + size, i -> numbers[i].multiply(numbers[i ^ 1]).intValue());
        add("BigSquare" + size, i -> numbers[i].pow(2).intValue());
        add("Montgomery" + size, i -> numbers[i].modPow(exponent, numbers[i ^ 1]).intValue());
    }

    /** Results are cut to a few digits, since the last bit of some may differ between VMs. */
    static long cut(double value) {
        return Double.doubleToRawLongBits(value) >> 32;
    }

    static void numbers() throws Exception {
        double[] x = RANDOM.doubles(INPUTS, 0.1, 20).toArray();
        long[] n = RANDOM.longs(INPUTS, 1, 1L << 40).toArray();
        add("Sin", i -> cut(Math.sin(x[i])));
        add("Cos", i -> cut(Math.cos(x[i])));
        add("Tan", i -> cut(Math.tan(x[i])));
        add("Exp", i -> cut(Math.exp(x[i])));
        add("Log", i -> cut(Math.log(x[i])));
        add("Log10", i -> cut(Math.log10(x[i])));
        add("Pow", i -> cut(Math.pow(x[i], x[i ^ 1])));
        add("Atan2", i -> cut(Math.atan2(x[i], x[i ^ 1])));
        add("Sqrt", i -> cut(Math.sqrt(x[i])));
        add("Floor", i -> cut(Math.floor(x[i])));
        add("Fma", i -> cut(Math.fma(x[i], x[i ^ 1], x[i ^ 2])));
        add("MinMax", i -> cut(Math.min(x[i], Math.max(x[i ^ 1], x[i ^ 2]))));
        add("Remainder", i -> cut(x[i] * 100 % x[i ^ 1]));
        add("MultiplyHigh", i -> Math.multiplyHigh(n[i], n[i ^ 1]));
        add("Exact", i -> Math.addExact(Math.multiplyExact(n[i], n[i ^ 1] >> 20), n[i ^ 2]));
        add("Bits", i -> Long.bitCount(n[i]) + Long.numberOfLeadingZeros(n[i]) + Long.reverseBytes(n[i]));
    }

    public static void main(String[] args) throws Exception {
        List<String> patterns = Arrays.stream(args).filter(arg -> !arg.startsWith("--")).toList();
        filter = Pattern.compile(String.join("|", patterns), Pattern.CASE_INSENSITIVE);
        stringsAndArrays("/short", 4);
        stringsAndArrays("/long", 1000);
        blocks("/short", 64);
        blocks("/long", 4096);
        bigNumbers("/short", 256);
        bigNumbers("/long", 2048);
        numbers();

        // The best round counts, so the earlier ones are the warm-up.
        for (int round = List.of(args).contains("--quick") ? 25 : 100; round > 0; round--)
            for (Benchmark benchmark : CHOSEN) benchmark.timeRound(3);
        for (Benchmark benchmark : CHOSEN)
            System.out.printf(Locale.ROOT, "intrinsics/%s %d %.3f%n", benchmark.name, benchmark.checksum, benchmark.bestNanos);
    }
}
