import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

/** Frames of every kind survive a yield, a collection, a move to another carrier and the loss of their code. */
public class VirtualThreads {
    static void check(Object expected, Object actual) {
        if (!expected.equals(actual)) throw new AssertionError("expected " + expected + ", got " + actual);
    }

    static <T> List<T> inParallel(int count, Callable<T> task) throws Exception {
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            var results = new ArrayList<T>();
            for (var future : executor.invokeAll(Collections.nCopies(count, task))) results.add(future.get());
            return results;
        }
    }

    // Some arguments travel on the stack, and values of each kind are live across the yield.
    static double mix(int depth, long a, double b, String c, int[] d, float e, long f, long g, long h, Object i) {
        if (depth == 0) {
            Thread.yield();
            return a + b + c.length() + d[0] + e + f + g + h + i.toString().length();
        }
        var fresh = new int[] {d[0] + 1};
        return mix(depth - 1, a + 1, b + 0.5, c + "x", fresh, e + 1, f, g, h, new StringBuilder(c)) + fresh[0] + h;
    }

    /** The JDK's code for parking is inlined here, and must read the carrier anew in each trip. */
    static int parksOften() {
        int sum = 0;
        for (int i = 0; i < 8000; i++) {
            if (i % 4 == 0) LockSupport.parkNanos(1000);
            sum += i & 3;
        }
        return sum;
    }

    static long longLoop() {
        long sum = 0;
        Thread self = Thread.currentThread();
        for (int i = 0; i < 200_000; i++) {
            if (i % 64 == 0) Thread.yield();
            sum += i == 150_000 ? String.valueOf(i).length() : i & 3;
            if (Thread.currentThread() != self) return -1;
        }
        return sum;
    }

    static int throwAfterYield(int depth) {
        if (depth > 0) return throwAfterYield(depth - 1) + 1;
        Thread.yield();
        throw new IllegalStateException();
    }

    static class Base {
        int value() {
            return 1;
        }
    }

    static int afterPause(Base base, Runnable pause) {
        pause.run();
        return base.value();
    }

    static volatile Base subject = new Base();

    static int readAfterPause(Runnable pause) {
        pause.run();
        return afterPause(subject, () -> {});
    }

    static void codeGoesWhileParked() throws Exception {
        var gate = new Semaphore(0);
        var result = new AtomicInteger();
        Runnable pause = gate::acquireUninterruptibly;
        for (int i = 0; i < 20_000; i++) {
            gate.release();
            readAfterPause(pause);
        }
        var thread = Thread.startVirtualThread(() -> result.set(readAfterPause(pause)));
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        check(true, Arrays.stream(thread.getStackTrace()).anyMatch(frame -> frame.getMethodName().equals("readAfterPause")));
        subject = (Base) Class.forName("VirtualThreads$Later").getDeclaredConstructor().newInstance();
        System.gc();
        System.gc();
        gate.release();
        thread.join();
        check(2, result.get());
    }

    static class Later extends Base {
        int value() {
            return 2;
        }
    }

    static class SleepsInItsInitializer {
        static final int VALUE;

        static {
            LockSupport.parkNanos(1_000_000);
            VALUE = 7;
        }
    }

    static final ScopedValue<String> BOUND = ScopedValue.newInstance();

    // After the yield, all but the innermost frames are still in the heap.
    static long seenFromDepth(int depth, Object own) {
        if (depth > 0) return seenFromDepth(depth - 1, new int[] {depth}) + (own instanceof int[] array ? array[0] : 0);
        Thread.yield();
        long walked = StackWalker.getInstance().walk(frames -> frames.filter(f -> f.getMethodName().equals("seenFromDepth")).count());
        check(walked, Arrays.stream(new Throwable().getStackTrace()).filter(f -> f.getMethodName().equals("seenFromDepth")).count());
        return walked;
    }

    static int overflowAfterYield(int depth) {
        if (depth == 20) Thread.yield();
        return overflowAfterYield(depth + 1) + 1;
    }

    static void deepStacks() throws Exception {
        check(List.of(true, true), inParallel(2, () -> {
            for (int i = 0; i < 200; i++) check(860L, seenFromDepth(40, ""));
            // After an overflow, the JDK looks for the bindings in the frames.
            ScopedValue.where(BOUND, "outer").run(() -> {
                try {
                    ScopedValue.where(BOUND, "inner").run(() -> overflowAfterYield(0));
                } catch (StackOverflowError expected) {
                    check("outer", BOUND.get());
                }
            });
            return !BOUND.isBound();
        }));
    }

    static void manyParked(int count) throws Exception {
        var arrived = new CountDownLatch(count);
        var gate = new CompletableFuture<Integer>();
        var sum = new AtomicLong();
        var threads = new ArrayList<Thread>();
        for (int i = 0; i < count; i++) {
            String own = Integer.toString(i);
            threads.add(Thread.startVirtualThread(() -> {
                arrived.countDown();
                sum.addAndGet(gate.join() + Integer.parseInt(own));
            }));
        }
        arrived.await();
        System.gc();
        gate.complete(1);
        for (Thread thread : threads) thread.join();
        check((long) count * (count + 1) / 2, sum.get());
    }

    public static void main(String[] args) throws Exception {
        check(Set.of(41_750.0), new HashSet<>(inParallel(8, () -> {
            double sum = 0;
            for (int i = 0; i < 500; i++) sum += mix(3, 1, 2, "ab", new int[] {3}, 4, 5, 6, 7, "");
            return sum;
        })));
        check(List.of(300_006L, 300_006L), inParallel(2, VirtualThreads::longLoop));
        check(Set.of(12_000), new HashSet<>(inParallel(6, VirtualThreads::parksOften)));
        check(List.of(2000, 2000), inParallel(2, () -> {
            int caught = 0;
            for (int i = 0; i < 2000; i++) {
                try {
                    throwAfterYield(i % 5);
                } catch (IllegalStateException e) {
                    StackTraceElement[] trace = e.getStackTrace();
                    caught += trace[trace.length - 1].getClassName().equals("java.lang.VirtualThread") ? 1 : 0;
                }
            }
            return caught;
        }));
        Object lock = new Object();
        check(List.of(7, 7, 7), inParallel(3, () -> {
            synchronized (lock) {
                Thread.sleep(1);
                return Thread.holdsLock(lock) ? SleepsInItsInitializer.VALUE : 0;
            }
        }));
        codeGoesWhileParked();
        deepStacks();
        manyParked(args.length > 0 ? Integer.parseInt(args[0]) : 1000);
        System.out.println("ok");
    }
}
