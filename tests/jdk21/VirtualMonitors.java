import java.util.*;
import java.util.concurrent.*;

/** From JDK 25 on, a virtual thread needs no carrier while it holds a monitor, blocks on one or waits in one. */
public class VirtualMonitors {
    static final int THREADS = 12;

    static void check(Object expected, Object actual) {
        if (!expected.equals(actual)) throw new AssertionError("expected " + expected + ", got " + actual);
    }

    static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static <T> List<T> inVirtualThreads(int count, Callable<T> task) throws Exception {
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            var results = new ArrayList<T>();
            for (var future : executor.invokeAll(Collections.nCopies(count, task))) results.add(future.get());
            return results;
        }
    }

    // More locks than a lock stack holds, and one of them at every level.
    static boolean holdsAll(int depth, Object own, CountDownLatch all) throws InterruptedException {
        if (depth == 0) {
            all.countDown();
            all.await();
            return Thread.holdsLock(own);
        }
        Object fresh = new Object();
        synchronized (fresh) {
            synchronized (own) {
                return holdsAll(depth - 1, own, all) && Thread.holdsLock(fresh);
            }
        }
    }

    static void holding() throws Exception {
        var all = new CountDownLatch(THREADS);
        check(Collections.nCopies(THREADS, true), inVirtualThreads(THREADS, () -> holdsAll(40, new Object(), all)));
    }

    static final class Counter {
        long value;

        synchronized long slowly(double kept, String also) {
            long before = value;
            if (before % 8 == 0) Thread.yield();
            if (before % 20_000 == 0) System.gc();
            value = before + (long) kept + also.length();
            return 1;
        }

        long often(int count) {
            long done = 0;
            for (int i = 0; i < count; i++) {
                int[] live = {i};
                done += slowly(1.5, "");
                synchronized (this) {
                    if (i % 64 == 0) Thread.yield();
                    value += live[0] - i + 1;
                }
            }
            return done;
        }
    }

    static void blocking() throws Exception {
        var counter = new Counter();
        var platform = new FutureTask<>(() -> counter.often(2000));
        new Thread(platform).start();
        check(Collections.nCopies(THREADS, 2000L), inVirtualThreads(THREADS, () -> counter.often(2000)));
        check(2000L, platform.get());
        check(4000L * (THREADS + 1), counter.value);

        Thread blocked;
        synchronized (counter) {
            blocked = Thread.startVirtualThread(() -> counter.slowly(0, ""));
            awaitState(blocked, Thread.State.BLOCKED);
            check("slowly", blocked.getStackTrace()[0].getMethodName());
            check(Collections.nCopies(THREADS, false), inVirtualThreads(THREADS, () -> Thread.holdsLock(counter)));
        }
        blocked.join();
    }

    static final class Barrier {
        int arrived, generation;

        synchronized int pass(int parties, int times) throws InterruptedException {
            for (int i = 0; i < times; i++) {
                synchronized (this) {
                    if (++arrived % parties == 0) generation++;
                    notifyAll();
                    while (generation == i) wait(i % 2 * 60_000);
                }
            }
            return generation;
        }
    }

    static void waiting() throws Exception {
        var barrier = new Barrier();
        var platform = new FutureTask<>(() -> barrier.pass(THREADS + 1, 150));
        new Thread(platform).start();
        check(Collections.nCopies(THREADS, 150), inVirtualThreads(THREADS, () -> barrier.pass(THREADS + 1, 150)));
        check(150, platform.get());

        Object lock = new Object();
        var waiter = new FutureTask<>(() -> {
            synchronized (lock) {
                lock.wait(1);
                try {
                    lock.wait();
                    return "returned";
                } catch (InterruptedException expected) {
                    return "holds " + Thread.holdsLock(lock) + ", interrupted " + Thread.interrupted();
                }
            }
        });
        Thread thread = Thread.startVirtualThread(waiter);
        awaitState(thread, Thread.State.WAITING);
        for (int i = 0; i < 1000; i++) {
            synchronized (lock) { // So often that the monitor is deflated.
                check(Thread.State.WAITING, thread.getState());
            }
        }
        synchronized (lock) {
            thread.interrupt();
            awaitState(thread, Thread.State.BLOCKED);
        }
        check("holds true, interrupted false", waiter.get());
    }

    public static void main(String[] args) throws Exception {
        if (Runtime.version().feature() < 25) return;
        System.setProperty("jdk.virtualThreadScheduler.parallelism", "2");
        System.setProperty("jdk.virtualThreadScheduler.maxPoolSize", "2");
        holding();
        blocking();
        waiting();
    }
}
