// modes: tiered
package threads;

import java.util.concurrent.CountDownLatch;
import support.Check;

/** Thousands of threads live at once, through a collection. */
public class Many {
    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[5000];
        CountDownLatch release = new CountDownLatch(1);
        for (int i = 0; i < threads.length; i++) {
            int number = i;
            threads[i] = Threads.start(() -> {
                int[] kept = {number};
                release.await();
                Check.equal(number, kept[0]);
            });
        }
        System.gc();
        Check.equal(threads.length + 1, Thread.activeCount());
        release.countDown();
        Threads.join(threads);
    }
}
