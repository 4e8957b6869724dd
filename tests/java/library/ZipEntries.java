// stress: gc
package library;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import support.Check;

/** ZipFile reads entries of any size in any pieces, and damaged ones as a program's own Inflater would. */
public class ZipEntries {
    static final Path FILE = Path.of("entries.zip");
    static final int DATA_START = 30 + "0".length();

    static byte[] text(Random random, int size, int letters) {
        byte[] bytes = new byte[size];
        for (int i = 0; i < size; i++) bytes[i] = (byte) (random.nextInt(letters) * random.nextInt(2));
        return bytes;
    }

    static byte[] zip(List<byte[]> entries) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new ZipOutputStream(bytes)) {
            for (int i = 0; i < entries.size(); i++) {
                out.putNextEntry(new ZipEntry("" + i));
                out.write(entries.get(i));
            }
        }
        return bytes.toByteArray();
    }

    static void pieces(Random random) throws IOException {
        List<byte[]> entries = new ArrayList<>();
        for (int size : new int[] {0, 1, 20, 1000, 8190, 65534, 65535, 100_000, 300}) {
            entries.add(text(random, size, 2));
            entries.add(text(random, size, 256));
        }
        try (var zip = new ZipFile(Files.write(FILE, zip(entries)).toFile())) {
            for (int i = 0; i < entries.size(); i++) {
                byte[] expected = entries.get(i), actual = new byte[expected.length];
                try (InputStream abandoned = zip.getInputStream(zip.getEntry("7"))) {
                    Check.equal(entries.get(7)[0] & 0xff, abandoned.read());
                }
                try (InputStream in = zip.getInputStream(zip.getEntry("" + i))) {
                    for (int at = 0; at < actual.length;) {
                        Check.equal(actual.length - at, in.available());
                        at += in.read(actual, at, Math.min(actual.length - at, 1 + random.nextInt(at + 1)));
                    }
                    Check.equal(-1, in.read());
                    Check.equal(-1, in.read());
                }
                Check.equal(expected, actual);
            }
        }
    }

    static String contents(InputStream in) {
        try (in) {
            return Arrays.toString(in.readAllBytes());
        } catch (IOException e) {
            return e.toString();
        }
    }

    // One copy of the entry for each damaged bit.
    static void damage(byte[] entry, int bits) throws IOException {
        byte[] one = zip(List.of(entry));
        int directory = ByteBuffer.wrap(one).order(ByteOrder.LITTLE_ENDIAN).getInt(one.length - 6);
        int size = directory - 16 - DATA_START, errors = 0;
        for (int bit = 0; bit < bits; bit++) {
            byte[] damaged = one.clone();
            damaged[DATA_START + bit / 8] ^= 1 << bit % 8;
            byte[] stream = Arrays.copyOf(Arrays.copyOfRange(damaged, DATA_START, DATA_START + size), size + 1);
            String expected = contents(new InflaterInputStream(new ByteArrayInputStream(stream), new Inflater(true)));
            try (var zip = new ZipFile(Files.write(FILE, damaged).toFile())) {
                Check.equal(expected, contents(zip.getInputStream(zip.getEntry("0"))));
            }
            if (expected.contains("Exception")) errors++;
        }
        Check.that(errors > 0 && errors < bits);
    }

    public static void main(String[] args) throws IOException {
        Random random = new Random(1);
        pieces(random);
        damage(text(random, 40, 3), 100);
        damage(text(random, 300, 20), 300);
    }
}
