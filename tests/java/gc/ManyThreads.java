// options: -Xmx48m
// stress: gc
package gc;

import java.util.concurrent.atomic.AtomicInteger;
import support.Check;

/** Threads allocate, lock and hash while collections move their objects. */
public class ManyThreads extends Thread {
    static final int THREADS = 64, STEPS = 1000;
    static final Object[] shared = new Object[STEPS];
    static final int[][] sharedHashes = new int[THREADS][STEPS];
    static final AtomicInteger passed = new AtomicInteger();

    record Link(int value, byte[] padding, Link next) {}

    final int index;

    ManyThreads(int index) {
        this.index = index;
    }

    @Override
    public void run() {
        Object lock = new Object();
        int hash = lock.hashCode();
        Link list = null;
        synchronized (lock) {
            for (int i = 0; i < STEPS; i++) {
                list = new Link(i, new byte[i % 400], i % 500 == 0 ? null : list);
                synchronized (shared[(i + index) % STEPS]) {
                    sharedHashes[index][i] = System.identityHashCode(shared[i]);
                }
            }
            if (index % 16 == 0) System.gc();
            Check.that(Thread.holdsLock(lock));
        }
        Check.equal(hash, lock.hashCode());
        int expected = STEPS;
        for (; list != null; list = list.next) Check.equal(--expected, list.value);
        Check.equal(STEPS - 500, expected);
        passed.incrementAndGet();
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < STEPS; i++) shared[i] = new Object();
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) (threads[i] = new ManyThreads(i)).start();
        for (Thread thread : threads) thread.join();
        Check.equal(THREADS, passed.get());
        for (int[] hashes : sharedHashes) Check.equal(sharedHashes[0], hashes);
    }
}
