// modes: comp tiered batch
package compiler;

import java.lang.ref.PhantomReference;
import java.lang.ref.WeakReference;
import support.Check;

/** A compiled loop without calls stops for a collection, sees volatile writes, and finds its objects where they moved to. */
public class Safepoints {
    static volatile boolean stop;
    static volatile long result;
    static byte[] garbage;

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

    /** Holds the referent only between safepoints, so a collection ends the loop. */
    static boolean agreeUntilCleared(WeakReference<Object> weak, PhantomReference<Object> phantom) {
        for (Object referent; (referent = weak.get()) != null; ) {
            if (!phantom.refersTo(referent)) return false;
            referent = null;
            garbage = new byte[100];
        }
        return true;
    }

    static void awaitClearing() {
        Object referent = new Object();
        WeakReference<Object> weak = new WeakReference<>(referent);
        PhantomReference<Object> phantom = new PhantomReference<>(referent, null);
        referent = null;
        Check.that(agreeUntilCleared(weak, phantom));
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
        for (int i = 0; i < 5; i++) awaitClearing();
    }
}
