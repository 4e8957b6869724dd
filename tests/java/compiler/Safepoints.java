// modes: comp tiered batch
package compiler;

import support.Check;

/** A compiled loop without calls stops for a collection, sees volatile writes, and finds its objects where they moved to. */
public class Safepoints {
    static volatile boolean stop;
    static volatile long result;

    static void spin() {
        int[] young = new int[64];
        long trips = 0;
        while (!stop) {
            for (int i = 0; i < young.length; i++) young[i]++;
            trips++;
        }
        result = young[0] == (int) trips && young[63] == (int) trips ? 1 : -1;
    }

    /** Its loop has no exit at all. */
    static void forever() {
        while (true) {}
    }

    public static void main(String[] args) throws InterruptedException {
        Thread spinner = new Thread(Safepoints::spin), endless = new Thread(Safepoints::forever);
        endless.setDaemon(true);
        spinner.start();
        endless.start();
        for (int i = 0; i < 4; i++) {
            Thread.sleep(15);
            System.gc();
        }
        stop = true;
        spinner.join();
        Check.equal(1, result);
    }
}
