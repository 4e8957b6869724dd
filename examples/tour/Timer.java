import java.util.function.IntToLongFunction;

/** Times a step of the tour. {@code -Dmillis=N} says for how long; the best round counts. */
final class Timer {
    private static final int BATCH = 1000;
    static long sink;

    /** The work takes a number of operations to do, and returns something that depends on all of them. */
    static void measure(String name, IntToLongFunction work) {
        long best = Long.MAX_VALUE;
        long end = System.nanoTime() + Long.getLong("millis", 500) * 1_000_000;
        do {
            long start = System.nanoTime();
            for (int i = 0; i < BATCH; i++) sink += work.applyAsLong(BATCH);
            best = Math.min(best, System.nanoTime() - start);
        } while (System.nanoTime() < end);
        long hundredths = best * 100 / (BATCH * BATCH);
        System.out.println(name + ": " + hundredths / 100 + "." + hundredths / 10 % 10 + hundredths % 10 + " ns");
    }
}
