// jdk: 17
// stress: gc deopt
package threads;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import support.Check;

/** Thread.stop ends a thread wherever it is, and its handlers run and its locks are released. */
@SuppressWarnings("deprecation")
public class ThreadDeaths {
    static final Object lock = new Object();
    static volatile long progress;

    static void stopDuring(long steps, Check.Action action) throws Exception {
        progress = 0;
        CountDownLatch died = new CountDownLatch(1);
        Thread victim = Threads.start(() -> {
            try {
                synchronized (lock) {
                    progress++;
                    action.run();
                }
            } catch (ThreadDeath expected) {
                Check.that(!Thread.holdsLock(lock));
                died.countDown();
            }
        });
        while (progress < steps) Thread.sleep(1);
        if (steps == 1) while (victim.getState() == Thread.State.RUNNABLE) Thread.sleep(1);
        victim.stop();
        Threads.join(victim);
        Check.equal(0, died.getCount());
    }

    public static void main(String[] args) throws Exception {
        stopDuring(100 * Check.HOT, () -> {
            for (;;) progress++;
        });
        stopDuring(1, () -> Thread.sleep(Long.MAX_VALUE));
        stopDuring(1, lock::wait);
        stopDuring(1, () -> {
            for (;;) LockSupport.park();
        });
        Check.thrown(ThreadDeath.class, () -> Thread.currentThread().stop());
        Check.that(!Thread.interrupted());
    }
}
