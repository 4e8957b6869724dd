// modes: int batch
package library;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import support.Check;

/** A heap dump can be read to its end, and leads from a static field to the values that the program stored. */
public class HeapDump {
    static class Base {
        short inherited = -7;
    }

    static class Sample extends Base {
        long number = 0x0123456789abcdefL;
        int[] large = new int[400_000];
    }

    static Object[] samples = {null, new Sample()};

    static ByteBuffer in;
    static int idSize;
    static final Map<Long, String> texts = new HashMap<>();
    static final Map<String, Long> staticReferences = new HashMap<>();
    static final Map<Long, ByteBuffer> contents = new HashMap<>();
    static final Set<String> runningMethods = new HashSet<>();

    static long id(ByteBuffer from) {
        return idSize == 4 ? Integer.toUnsignedLong(from.getInt()) : from.getLong();
    }

    static ByteBuffer take(int size) {
        in.position(in.position() + size);
        return in.slice(in.position() - size, size);
    }

    static int sizeOf(int type) {
        return type == 2 ? idSize : 1 << (type & 3);
    }

    static void readClass() {
        take(7 * idSize + 10);
        for (int statics = in.getChar(); statics > 0; statics--) {
            String name = texts.get(id(in));
            int type = in.get();
            ByteBuffer value = take(sizeOf(type));
            if (type == 2) staticReferences.put(name, id(value));
        }
        take(in.getChar() * (idSize + 1));
    }

    static void readSegment(int end) {
        while (in.position() < end) {
            int tag = in.get();
            if (tag == 0x20) {
                readClass();
                continue;
            }
            long object = id(in);
            if (tag > 0x20) in.getInt();
            switch (tag) {
                case 1 -> id(in);
                case 2, 3, 8 -> take(8);
                case 5, 7, -1 -> {}
                case 0x21 -> contents.put(object, take(take(idSize + 4).getInt(idSize)));
                case 0x22 -> contents.put(object, take(take(4 + idSize).getInt() * idSize));
                case 0x23 -> contents.put(object, take(in.getInt() * sizeOf(in.get())));
                default -> Check.fail("unknown tag " + tag);
            }
        }
        Check.equal(end, in.position());
    }

    static void read(Path file) throws IOException {
        in = ByteBuffer.wrap(Files.readAllBytes(file));
        Check.equal(ByteBuffer.wrap("JAVA PROFILE 1.0.2\0".getBytes()), take(19));
        idSize = take(12).getInt();
        for (int tag = 0; tag != 0x2c; ) {
            tag = in.get();
            int end = take(8).getInt(4) + in.position();
            if (tag == 1) texts.put(id(in), new String(in.array(), in.position(), end - in.position()));
            if (tag == 4) runningMethods.add(texts.get(id(take(2 * idSize).position(idSize))));
            if (tag == 0x1c) readSegment(end);
            in.position(end);
        }
        Check.that(!in.hasRemaining());
    }

    public static void main(String[] args) throws Exception {
        ((Sample) samples[1]).large[399_999] = 42;
        var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        diagnostics.dumpHeap("heap.hprof", true);
        Check.thrown(IOException.class, "File exists", () -> diagnostics.dumpHeap("heap.hprof", true));
        read(Path.of("heap.hprof"));

        Check.that(runningMethods.containsAll(List.of("main", "dumpHeap")));
        ByteBuffer array = contents.get(staticReferences.get("samples"));
        Check.equal(0, id(array));
        ByteBuffer sample = contents.get(id(array));
        Check.equal(-7, sample.getShort(8 + idSize));
        boolean isNumberFirst = sample.getLong(0) == 0x0123456789abcdefL;
        Check.equal(0x0123456789abcdefL, sample.getLong(isNumberFirst ? 0 : idSize));
        Check.equal(42, contents.get(id(sample.position(isNumberFirst ? 8 : 0))).getInt(4 * 399_999));
    }
}
