package loops;

import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import jdk.internal.misc.Unsafe;
import support.Check;
import support.NoInline;

/** Strided loads outside the heap touch nothing before the first element or after the last. */
public class BufferEdges {
    static final int SIZE = 1 << 16;

    @NoInline static int hashEveryThird(ByteBuffer buffer, int start, int count) {
        int hash = 0;
        for (int i = 0; i < count; i++) hash = 31 * hash + buffer.get(start + 3 * i); // done vectorize
        return hash;
    }

    public static void main(String[] args) throws Exception {
        ByteBuffer[] mappings = new ByteBuffer[8];
        try (RandomAccessFile file = new RandomAccessFile("mapped", "rw")) {
            for (int i = 0; i < mappings.length; i++) mappings[i] = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
        }
        ByteBuffer buffer = mappings[4];
        for (int i = 0; i < SIZE; i++) buffer.put(i, (byte) 1);
        for (int i = 0; i < Check.HOT; i++) hashEveryThird(buffer, 100 + i % 64, 100);

        // Mappings are laid side by side, so this leaves holes around the one that stays.
        for (ByteBuffer other : mappings)
            if (other != buffer) Unsafe.getUnsafe().invokeCleaner(other);
        for (int count = 1, expected = 1; count < 100; count++, expected = 31 * expected + 1) {
            Check.equal(expected, hashEveryThird(buffer, 0, count));
            Check.equal(expected, hashEveryThird(buffer, SIZE + 2 - 3 * count, count));
        }
    }
}
