// stress: gc
package library;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileOutputStream;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.Inflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import support.Check;

/** libzip works on the heap's own arrays, in critical regions. */
public class Zip {
    public static void main(String[] args) throws Exception {
        CRC32 crc = new CRC32();
        crc.update("123456789".getBytes());
        Check.equal(0xcbf43926L, crc.getValue());
        Adler32 adler = new Adler32();
        adler.update("Wikipedia".getBytes());
        Check.equal(0x11e60398L, adler.getValue());

        byte[] data = "hearth and home ".repeat(10_000).getBytes();
        var packed = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(packed)) {
            out.write(data);
        }
        Check.that(packed.size() < 1000);
        Check.equal(data, new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray())).readAllBytes());

        try (var out = new ZipOutputStream(new FileOutputStream("test.zip"))) {
            out.putNextEntry(new ZipEntry("folder/data"));
            out.write(data);
        }
        try (var zip = new ZipFile("test.zip")) {
            Check.equal(data, zip.getInputStream(zip.getEntry("folder/data")).readAllBytes());
        }

        Inflater inflater = new Inflater();
        inflater.setInput(data);
        Check.thrown(DataFormatException.class, "incorrect header check", () -> inflater.inflate(new byte[16]));
    }
}
