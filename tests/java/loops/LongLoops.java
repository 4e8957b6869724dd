// modes: batch full
// options: -Xmx32m
package loops;

import support.Check;
import support.NoInline;

/** Counted loops have no poll in each iteration, but a long one stops for a collection, and then finds its arrays. */
public class LongLoops {
    static volatile boolean hasStarted, isCollected;
    static volatile int wrong;
    static Object garbage;

    /** Takes many seconds, unless it is stopped. */
    @NoInline static long churn(int to) {
        long value = 1;
        for (int i = 0; i < to; i++) value = Long.MAX_VALUE / (value | 1) / (i | 1) / (value | 3); // done unroll: safepoint
        return value;
    }

    @NoInline static long addOne(int[] a) {
        long sum = 0;
        for (int i = 0; i < a.length; i++) sum += ++a[i]; // done vectorize
        return sum;
    }

    @NoInline static void spread(Object[] to, Object[] from) {
        for (int i = 0; i < to.length; i++) to[i] = from[i & 7]; // done widen
    }

    /** Each iteration may take long. */
    @NoInline static void copyOften(byte[] from, byte[] to, int times) {
        for (int i = 0; i < times; i++) System.arraycopy(from, 0, to, i & 1, from.length); // done unroll: every 128 iterations
    }

    /** The stores of an unrolled loop mark their cards. */
    static void youngInOld() {
        Object[] old = new Object[50_000];
        System.gc();
        for (int round = 0; round < 20; round++) {
            Object[] young = new Object[8];
            for (int i = 0; i < young.length; i++) young[i] = new int[] {round + i};
            spread(old, young);
            for (int i = 0; i < 100; i++) garbage = new byte[20_000];
            for (int i = 0; i < old.length; i += 997) Check.equal(round + (i & 7), ((int[]) old[i])[0]);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        youngInOld();
        for (int round = 0; round < 100; round++) {
            churn(500);
            addOne(new int[500]);
            byte[] copy = new byte[3];
            copyOften(new byte[] {1, 2}, copy, 499);
            Check.equal(new byte[] {1, 2, 2}, copy);
        }
        Thread endless = new Thread(() -> {
            hasStarted = true;
            churn(Integer.MAX_VALUE);
        });
        Thread adder = new Thread(() -> {
            while (!isCollected) {
                int[] young = new int[100_003];
                for (long round = 1; round < 20; round++) wrong += addOne(young) == round * young.length ? 0 : 1;
            }
        });
        endless.setDaemon(true);
        endless.start();
        adder.start();
        while (!hasStarted) Thread.yield();
        for (int i = 0; i < 5; i++) {
            Thread.sleep(2);
            System.gc();
        }
        isCollected = true;
        adder.join();
        Check.that(endless.isAlive());
        Check.equal(0, wrong);
    }
}
