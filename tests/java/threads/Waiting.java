// stress: gc
package threads;

import java.util.concurrent.atomic.AtomicInteger;
import support.Check;

/** Object.wait and notify, with time limits, interrupts and recursion. */
public class Waiting {
    static final Object lock = new Object();
    static int turn;

    public static void main(String[] args) throws Exception {
        Check.thrown(IllegalMonitorStateException.class, "current thread is not owner", lock::wait);
        Check.thrown(IllegalMonitorStateException.class, "current thread is not owner", lock::notify);
        Check.thrown(IllegalMonitorStateException.class, "current thread is not owner", lock::notifyAll);
        synchronized (lock) {
            Check.thrown(IllegalArgumentException.class, "timeout value is negative", () -> lock.wait(-1));
            long start = System.nanoTime();
            synchronized (lock) {
                lock.wait(20);
            }
            Check.that(System.nanoTime() - start >= 20_000_000 && Thread.holdsLock(lock));
            Thread.currentThread().interrupt();
            Check.thrown(InterruptedException.class, null, lock::wait);
            Check.that(!Thread.interrupted());
        }
        notifiesOneThenAll();
        keepsNotificationDespiteInterrupt();
        takesTurns();
    }

    static void notifiesOneThenAll() throws Exception {
        AtomicInteger woken = new AtomicInteger();
        Thread[] waiters = new Thread[5];
        for (int i = 0; i < waiters.length; i++) {
            waiters[i] = Threads.start(() -> {
                synchronized (lock) {
                    lock.wait(Long.MAX_VALUE);
                    woken.incrementAndGet();
                }
            });
            Threads.awaitState(waiters[i], Thread.State.TIMED_WAITING);
        }
        System.gc();
        synchronized (lock) {
            lock.notify();
            Check.equal(Thread.State.BLOCKED, waiters[0].getState());
        }
        Threads.join(waiters[0]);
        Check.equal(1, woken.get());
        synchronized (lock) {
            lock.notifyAll();
        }
        Threads.join(waiters);
        Check.equal(5, woken.get());
    }

    static void keepsNotificationDespiteInterrupt() throws Exception {
        Thread waiter = Threads.start(() -> {
            synchronized (lock) {
                lock.wait();
                Check.that(Thread.interrupted());
                Check.thrown(InterruptedException.class, lock::wait);
                Check.that(Thread.holdsLock(lock));
            }
        });
        Threads.awaitState(waiter, Thread.State.WAITING);
        synchronized (lock) {
            lock.notify();
            waiter.interrupt();
        }
        Threads.awaitState(waiter, Thread.State.WAITING);
        waiter.interrupt();
        Threads.join(waiter);
    }

    static void takesTurns() throws Exception {
        AtomicInteger seats = new AtomicInteger();
        Threads.inParallel(3, () -> {
            int seat = seats.getAndIncrement();
            for (int i = 0; i < 500; i++) {
                synchronized (lock) {
                    while (turn % 3 != seat) lock.wait();
                    turn++;
                    lock.notifyAll();
                }
            }
        });
        Check.equal(1500, turn);
    }
}
