import java.util.function.IntToLongFunction;

/** Times a step of the tour. {@code -Drounds=N} makes the run longer or shorter. */
final class Timer {
    private static final int BATCH = 1000;
    static long sink;

    /** The work takes a number of operations to do, and returns something that depends on all of them. */
    static void measure(String name, IntToLongFunction work) {
        long best = Long.MAX_VALUE;
        for (int round = Integer.getInteger("rounds", 50); round > 0; round--) {
            long start = System.nanoTime();
            for (int i = 0; i < BATCH; i++) sink += work.applyAsLong(BATCH);
            best = Math.min(best, System.nanoTime() - start);
        }
        long hundredths = best * 100 / (BATCH * BATCH);
        System.out.println(name + ": " + hundredths / 100 + "." + hundredths / 10 % 10 + hundredths % 10 + " ns");
    }
}
