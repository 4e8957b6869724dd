// stress: gc deopt
package threads;

import support.Check;

/** Locks exclude, nest in any pattern, and keep identity hashes through inflation and collections. */
public class Locking {
    static int counter;

    public static void main(String[] args) throws Exception {
        Object[] locks = new Object[20];
        for (int i = 0; i < locks.length; i++) locks[i] = new Object();
        for (int distinct : new int[] {1, 2, 3, 8, 9, 20}) {
            for (int round = 0; round < 50; round++) nest(locks, distinct, 0);
            for (Object lock : locks) Check.that(!Thread.holdsLock(lock));
        }
        excludes(locks[0], locks[1]);
        inflatedUnderItsOwner();
        deflatedWhileInUse();
        deflatedWithWaiters();
        Check.thrown(NullPointerException.class, () -> Thread.holdsLock(null));
    }

    static void nest(Object[] locks, int distinct, int depth) {
        if (depth == 45) return;
        Object lock = locks[depth % distinct];
        synchronized (lock) {
            nest(locks, distinct, depth + 1);
            Check.that(Thread.holdsLock(lock));
        }
        Check.equal(depth >= distinct, Thread.holdsLock(lock));
    }

    static void excludes(Object outer, Object inner) throws Exception {
        int hash = outer.hashCode();
        Threads.inParallel(4, () -> {
            for (int i = 0; i < 20_000; i++) {
                synchronized (outer) {
                    int seen = counter;
                    synchronized (inner) {
                        synchronized (outer) {
                            if (i % 1000 == 0) Thread.yield();
                            counter = seen + 1;
                        }
                    }
                }
                if (i == 10_000) System.gc();
            }
        });
        Check.equal(80_000, counter);
        Check.equal(hash, outer.hashCode());
    }

    /** A monitor is deflated after a quiet spell, and inflated again by the next wait or contender. */
    static void deflatedWhileInUse() throws Exception {
        Object[] locks = new Object[200];
        int[] counts = new int[locks.length];
        java.util.Arrays.setAll(locks, i -> new Object());
        Runnable work = () -> {
            for (int i = 0; i < locks.length; i++) {
                for (int round = 0; round < 400; round++) {
                    synchronized (locks[i]) {
                        int before = counts[i];
                        if (round % 150 == 0) Thread.yield();
                        counts[i] = before + 1;
                    }
                }
            }
        };
        Thread other = new Thread(work);
        for (int i = 0; i < 10; i++) {
            synchronized (locks[i]) {
                locks[i].wait(1);
            }
        }
        other.start();
        work.run();
        other.join();
        for (int count : counts) Check.equal(800, count);
    }

    /** Waiters outlast the deflation of their monitor, whether a notification or an interrupt ends their wait. */
    static void deflatedWithWaiters() throws Exception {
        Object lock = new Object();
        String[] endings = new String[3];
        Thread[] waiters = new Thread[endings.length];
        for (int i = 0; i < waiters.length; i++) {
            int own = i;
            waiters[i] = new Thread(() -> {
                synchronized (lock) {
                    synchronized (lock) {
                        try {
                            lock.wait();
                            endings[own] = "notified";
                        } catch (InterruptedException expected) {
                            endings[own] = "interrupted";
                        }
                    }
                    endings[own] += " " + Thread.holdsLock(lock);
                }
            });
            waiters[i].start();
            while (waiters[i].getState() != Thread.State.WAITING) Thread.sleep(1);
        }
        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < 1000; i++) {
                synchronized (lock) {
                    if (i == 900) System.gc();
                    if (i == 999 && round == 1) lock.notifyAll();
                }
            }
            if (round == 0) waiters[0].interrupt();
            waiters[0].join();
        }
        for (Thread waiter : waiters) waiter.join();
        Check.equal("interrupted true, notified true, notified true", String.join(", ", endings));
    }

    static void inflatedUnderItsOwner() throws Exception {
        int[] lock = {0};
        Thread contender;
        synchronized (lock) {
            contender = Threads.start(() -> {
                synchronized (lock) {
                    Check.equal(2, lock[0]);
                }
            });
            Threads.awaitState(contender, Thread.State.BLOCKED);
            System.gc();
            synchronized (lock) {
                lock[0]++;
            }
            Thread.sleep(5);
            lock[0]++;
        }
        Threads.join(contender);
    }
}
