// jdk: 17
package threads;

import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import support.Check;

/** A suspended thread does not run until it is resumed, and the rest of the VM goes on. */
@SuppressWarnings({"deprecation", "removal"})
public class Suspending {
    static volatile boolean hasSpun, mayEnd, hasEnded;

    static boolean isSuspended(Thread thread) {
        return ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId()).isSuspended();
    }

    static void resumeAndJoin(Thread thread) throws Exception {
        System.gc();
        thread.join(20);
        Check.that(isSuspended(thread) && !hasEnded);
        thread.resume();
        thread.join();
        Check.that(hasEnded);
        hasEnded = false;
    }

    /** The worker is often suspended between a native method's end and its caller. */
    static void keepNativeResults() throws Exception {
        mayEnd = false;
        Thread worker = new Thread(() -> {
            while (!mayEnd) {
                Object[] box = {new Object()};
                for (int i = 0; i < 4; i++) Check.same(box[0], Array.get(box, 0));
            }
            hasEnded = true;
        });
        worker.start();
        for (int round = 0; round < 20; round++) {
            Thread.sleep(1);
            worker.suspend();
            Thread.sleep(1);
            System.gc();
            worker.resume();
        }
        mayEnd = true;
        worker.join();
        Check.that(hasEnded);
    }

    public static void main(String[] args) throws Exception {
        Thread spinner = new Thread(() -> {
            while (!mayEnd) hasSpun = true;
            Thread.yield(); // It may run on as far as this, if it was inside the VM.
            hasEnded = true;
        });
        spinner.setDaemon(true);
        spinner.start();
        while (!hasSpun) Thread.yield();
        spinner.suspend();
        mayEnd = true;
        resumeAndJoin(spinner);

        Thread own = new Thread(() -> {
            Thread.currentThread().suspend();
            hasEnded = true;
        });
        own.setDaemon(true);
        own.start();
        while (!isSuspended(own)) Thread.yield();
        resumeAndJoin(own);
        keepNativeResults();
    }
}
