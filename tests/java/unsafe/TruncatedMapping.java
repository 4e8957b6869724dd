// modes: int
package unsafe;

import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import support.Check;

/** Reading a mapped file past its new end is an error that the program survives. */
public class TruncatedMapping {
    public static void main(String[] args) throws Exception {
        try (RandomAccessFile file = new RandomAccessFile("mapped", "rw")) {
            ByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16);
            file.setLength(0);
            // HotSpot throws a little after the access.
            Check.thrown(InternalError.class, () -> {
                buffer.getInt(8192);
                Thread.sleep(1);
            });
            file.setLength(1 << 16);
            Check.equal(9, buffer.putInt(8192, 9).getInt(8192));
        }
    }
}
