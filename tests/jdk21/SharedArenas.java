import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.*;
import java.util.concurrent.*;

/** A thread that loops over a segment gets an exception when another closes its arena, and never touches freed memory. */
public class SharedArenas {
    // So large that freeing it unmaps it.
    static final long SIZE = 33 << 20;

    static long sumForever(MemorySegment segment, CountDownLatch started, int rounds) {
        long sum = 0;
        for (int round = 0; round < rounds; round++) sum += segment.get(JAVA_INT, 4L * (round & 1023));
        started.countDown();
        for (int i = 0; sum >= 0; i++) sum += segment.get(JAVA_INT, 4L * (i & 1023));
        return sum;
    }

    public static void main(String[] args) throws Exception {
        for (int attempt = 0; attempt < 12; attempt++) {
            var arena = Arena.ofShared();
            var segment = arena.allocate(SIZE, 8);
            var started = new CountDownLatch(1);
            var reader = new FutureTask<>(() -> sumForever(segment, started, 20_000));
            new Thread(reader).start();
            started.await();
            Thread.sleep(20);
            arena.close();
            try {
                throw new AssertionError("read " + reader.get(30, TimeUnit.SECONDS));
            } catch (ExecutionException failure) {
                if (!(failure.getCause() instanceof IllegalStateException)) throw failure;
            }
        }
    }
}
