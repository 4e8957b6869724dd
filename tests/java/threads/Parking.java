// stress: gc
package threads;

import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.LockSupport;
import support.Check;

/** Sleeping and parking end when they should. */
public class Parking {
    static volatile boolean released;

    public static void main(String[] args) throws Exception {
        Check.thrown(IllegalArgumentException.class, "timeout value is negative", () -> Thread.sleep(-1));
        Thread.currentThread().interrupt();
        LockSupport.park();
        LockSupport.park();
        Check.thrown(InterruptedException.class, "sleep interrupted", () -> Thread.sleep(0));
        Check.that(!Thread.interrupted());

        LockSupport.unpark(Thread.currentThread());
        long start = System.nanoTime();
        Thread.sleep(20);
        Check.that(System.nanoTime() - start >= 20_000_000);
        LockSupport.park();
        LockSupport.parkNanos(1000);
        LockSupport.parkUntil(System.currentTimeMillis() + 5);
        LockSupport.parkUntil(0);
        LockSupport.parkUntil(Long.MIN_VALUE);

        Thread sleeper = Threads.start(() -> Check.thrown(InterruptedException.class, () -> Thread.sleep(Long.MAX_VALUE)));
        Thread parker = Threads.start(() -> {
            while (!released) LockSupport.park();
        });
        Threads.awaitState(sleeper, Thread.State.TIMED_WAITING);
        Threads.awaitState(parker, Thread.State.WAITING);
        sleeper.interrupt();
        released = true;
        LockSupport.unpark(parker);
        Threads.join(sleeper, parker);
        LockSupport.unpark(parker);

        SynchronousQueue<Integer> queue = new SynchronousQueue<>();
        Thread producer = Threads.start(() -> {
            for (int i = 0; i < 1000; i++) queue.put(i);
        });
        for (int i = 0; i < 1000; i++) Check.equal(i, queue.take().intValue());
        Threads.join(producer);
    }
}
