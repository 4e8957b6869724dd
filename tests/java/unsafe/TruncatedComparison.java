// stock: skip
package unsafe;

import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import support.Check;

/** Comparing a mapped file past its new end is an error that the program survives. HotSpot's compiled code crashes. */
public class TruncatedComparison {
    static int mismatch(ByteBuffer a, ByteBuffer b) {
        return a.mismatch(b);
    }

    public static void main(String[] args) throws Exception {
        try (RandomAccessFile file = new RandomAccessFile("mapped", "rw")) {
            ByteBuffer mapped = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 100), zeros = ByteBuffer.allocate(100);
            for (int i = 0; i < Check.HOT; i++) {
                Check.equal(i % 100, mismatch(mapped.put(i % 100, (byte) 1), zeros));
                Check.equal(-1, mismatch(mapped.put(i % 100, (byte) 0), zeros));
            }
            file.setLength(0);
            // Compiled code throws a little after the access.
            Check.thrown(InternalError.class, () -> {
                mismatch(mapped, zeros);
                for (int i = 0; i < 100; i++) Thread.sleep(1);
            });
        }
    }
}
