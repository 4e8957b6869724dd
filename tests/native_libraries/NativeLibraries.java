import com.sun.jna.*;
import io.netty.bootstrap.*;
import io.netty.buffer.*;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.*;
import io.netty.util.internal.PlatformDependent;
import java.net.InetAddress;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;
import support.Check;

/** JNA, sqlite-jdbc and Netty, each used often enough that its calls of native code are compiled. */
public class NativeLibraries {
    static final int OFTEN = 2000;

    @Structure.FieldOrder({"quotient", "remainder"})
    public static class Division extends Structure implements Structure.ByValue {
        public int quotient, remainder;
    }

    public interface Comparison extends Callback {
        int invoke(Pointer a, Pointer b);
    }

    public interface Start extends Callback {
        Pointer invoke(Pointer argument);
    }

    public interface C extends Library {
        Division div(int dividend, int divisor);
        int snprintf(byte[] text, long size, String format, Object... values);
        void qsort(int[] values, long count, long size, Comparison comparison);
        int close(int descriptor) throws LastErrorException;
        int pthread_create(long[] thread, Pointer attributes, Start start, Pointer argument);
        int pthread_join(long thread, Pointer result);
    }

    /** JNA registers a closure of libffi as each of these. */
    static class Direct {
        static native long strlen(String text);
        static native double ldexp(double value, int exponent);
    }

    static void jna() {
        C c = Native.load("c", C.class);
        Native.register(Direct.class, "c");
        for (int i = 0; i < OFTEN; i++) {
            Check.equal(i % 7, c.div(i, 7).remainder);
            Check.equal(i * 8.0, Direct.ldexp(i, 3));
            Check.equal(5L, Direct.strlen("three"));
        }
        byte[] text = new byte[32];
        c.snprintf(text, text.length, "%d %s %.1f", 1, "two", 3.0);
        Check.equal("1 two 3.0", Native.toString(text));
        Check.thrown(LastErrorException.class, () -> c.close(-1));

        int[] values = new Random(1).ints(500).toArray(), sorted = Arrays.stream(values).sorted().toArray();
        c.qsort(values, values.length, Integer.BYTES, (a, b) -> Integer.compare(a.getInt(0), b.getInt(0)));
        Check.that(Arrays.equals(sorted, values));

        List<Thread> callers = new CopyOnWriteArrayList<>();
        Start start = argument -> {
            System.gc();
            callers.add(Thread.currentThread());
            return null;
        };
        long[] thread = new long[1];
        Check.equal(0, c.pthread_create(thread, null, start, null) + c.pthread_join(thread[0], null));
        Check.that(callers.size() == 1 && callers.get(0) != Thread.currentThread());
        java.lang.ref.Reference.reachabilityFence(start);
    }

    static void sqlite() throws Exception {
        try (Connection database = DriverManager.getConnection("jdbc:sqlite:test.db");
                Statement statement = database.createStatement()) {
            statement.execute("drop table if exists items");
            statement.execute("create table items (id integer primary key, name text, data blob)");
            org.sqlite.Function.create(database, "twice", new org.sqlite.Function() {
                @Override protected void xFunc() throws SQLException {
                    result(2 * value_long(0));
                }
            });
            database.setAutoCommit(false);
            try (PreparedStatement insert = database.prepareStatement("insert into items values (?, ?, ?)")) {
                for (int i = 0; i < OFTEN; i++) {
                    insert.setInt(1, i);
                    insert.setString(2, "\u00e9" + i);
                    insert.setBytes(3, new byte[] {(byte) i});
                    insert.executeUpdate();
                }
            }
            database.commit();
            ResultSet rows = statement.executeQuery("select twice(id), name, data from items order by id");
            for (int i = 0; i < OFTEN; i++) {
                Check.that(rows.next());
                Check.equal(List.of(2 * i, "\u00e9" + i, (byte) i), List.of(rows.getInt(1), rows.getString(2), rows.getBytes(3)[0]));
            }
            Check.thrown(org.sqlite.SQLiteException.class, () -> statement.execute("insert into items (id) values (0)"));
        }
    }

    /** Answers each long that it reads with the next, up to a limit. */
    static ChannelHandler counter(CompletableFuture<Long> last) {
        return new io.netty.handler.codec.ByteToMessageDecoder() {
            @Override protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
                if (in.readableBytes() < Long.BYTES) return;
                long value = in.readLong();
                if (value == OFTEN) last.complete(value);
                else context.writeAndFlush(context.alloc().directBuffer().writeLong(value + 1));
            }
        };
    }

    static void netty() throws Exception {
        Check.that(PlatformDependent.hasUnsafe() && PlatformDependent.useDirectBufferNoCleaner());
        EventLoopGroup group = new NioEventLoopGroup(2);
        var last = new CompletableFuture<Long>();
        Channel server = new ServerBootstrap().group(group).channel(NioServerSocketChannel.class).childHandler(counter(last))
                .bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
        Channel client = new Bootstrap().group(group).channel(NioSocketChannel.class).handler(counter(last))
                .connect(server.localAddress()).sync().channel();
        client.writeAndFlush(Unpooled.copyLong(0));
        Check.equal((long) OFTEN, (long) last.get(60, TimeUnit.SECONDS));
        group.shutdownGracefully(0, 0, TimeUnit.SECONDS).sync();
    }

    public static void main(String[] args) throws Exception {
        jna();
        sqlite();
        netty();
    }
}
