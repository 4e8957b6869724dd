package library;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.RandomAccessFile;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import support.Check;

/** The JDK's native file libraries: streams, NIO, mappings and the run-time image. */
public class FileAccess {
    public static void main(String[] args) throws Exception {
        streams();
        paths();
        channels();
        byte[] object = Files.readAllBytes(Path.of(URI.create("jrt:/java.base/java/lang/Object.class")));
        Check.equal(0xcafebabe, ByteBuffer.wrap(object).getInt());
    }

    static void streams() throws Exception {
        File file = new File("caf\u00e9 \u4e2d.bin");
        byte[] data = new byte[100_000];
        new java.util.Random(1).nextBytes(data);
        try (var out = new FileOutputStream(file)) {
            out.write(data);
        }
        try (var in = new FileInputStream(file)) {
            Check.equal(data, in.readAllBytes());
        }
        try (var random = new RandomAccessFile(file, "rw")) {
            random.setLength(10);
            random.seek(9);
            Check.equal(data[9], random.readByte());
        }
        Check.that(List.of(new File(".").list()).contains(file.getName()));
        Check.that(file.delete());
        Check.thrown(FileNotFoundException.class, file + " (No such file or directory)", () -> new FileInputStream(file));
    }

    static void paths() throws Exception {
        Path text = Files.writeString(Files.createDirectories(Path.of("a/b")).resolve("text"), "one\ntwo\n");
        Path link = Files.createSymbolicLink(Path.of("link"), text);
        Check.equal(List.of("one", "two"), Files.readAllLines(link));
        Check.equal(8, Files.size(link));
        try (var tree = Files.walk(Path.of("a"))) {
            Check.equal(List.of("a", "a/b", "a/b/text"), tree.map(Path::toString).toList());
        }
        Files.move(text, Path.of("moved"));
        Check.thrown(NoSuchFileException.class, "link", () -> Files.size(link));
    }

    static void channels() throws Exception {
        try (var channel = FileChannel.open(Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ,
                StandardOpenOption.WRITE); var lock = channel.lock()) {
            var mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 8192);
            mapped.putLong(4096, -2);
            mapped.force();
            ByteBuffer direct = ByteBuffer.allocateDirect(8);
            Check.equal(8, channel.read(direct, 4096));
            Check.equal(-2, direct.getLong(0));
            Check.that(lock.isValid());
        }
    }
}
