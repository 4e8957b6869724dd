package unsafe;

import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.function.Consumer;
import support.Check;

/** Accessing a mapped file past its new end is an error that the program survives. */
public class TruncatedMapping {
    static final VarHandle INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
    static final int[] TABLE = new int[256];
    static double total;

    public static void main(String[] args) throws Exception {
        List<Consumer<ByteBuffer>> accesses = List.of(
            buffer -> total += buffer.getInt(8192),
            buffer -> total += TABLE[buffer.get(8192) & 255],
            buffer -> total += buffer.getDouble(8192),
            buffer -> total += buffer.getLong(8192) == 1000 ? 1 : 0,
            buffer -> buffer.put(8192, (byte) 1),
            buffer -> buffer.putShort(8192, (short) 1000),
            buffer -> buffer.putLong(8192, 100_000),
            buffer -> buffer.get(8192, new byte[100]),
            buffer -> total += (int) INTS.getAndAdd(buffer, 8192, 1),
            buffer -> total += INTS.compareAndSet(buffer, 8192, 0, 1) ? 1 : 0);
        try (RandomAccessFile file = new RandomAccessFile("mapped", "rw")) {
            ByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16).order(ByteOrder.nativeOrder());
            for (Consumer<ByteBuffer> access : accesses) {
                for (int i = 0; i < Check.HOT; i++) access.accept(buffer);
                file.setLength(0);
                // Compiled code throws a little after the access.
                Check.thrown(InternalError.class, () -> {
                    access.accept(buffer);
                    for (int i = 0; i < 100; i++) Thread.sleep(1);
                });
                file.setLength(1 << 16);
                Check.equal(9, buffer.putInt(8192, 9).getInt(8192));
            }
        }
    }
}
