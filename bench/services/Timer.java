import java.util.Locale;
import java.util.regex.Pattern;

/** Times the services whose GROUP/Name matches a pattern. Prints a line for each: its name, a dash, and nanoseconds. */
final class Timer {
    /** Does its work `count` times, and returns how often that gave the right result. */
    interface Service {
        long run(int count) throws Throwable;
    }

    private static final long BATCH_NANOS = 2_000_000, WARM_UP_NANOS = 350_000_000, MEASURED_NANOS = 150_000_000;

    private final Pattern filter;

    Timer(String[] patterns) {
        filter = Pattern.compile(String.join("|", patterns), Pattern.CASE_INSENSITIVE);
    }

    private static long nanosFor(String name, Service service, int count) throws Throwable {
        long start = System.nanoTime();
        if (service.run(count) != count) throw new AssertionError(name + " gave a wrong result");
        return System.nanoTime() - start;
    }

    boolean selects(String name) {
        return filter.matcher(name).find();
    }

    /** The best batch counts. */
    void time(String name, Service service) throws Throwable {
        time(name, service, 0);
    }

    /** The best round of at least that length counts. Costs that come seldom, such as collections, need a long one. */
    void time(String name, Service service, int roundMillis) throws Throwable {
        if (!selects(name)) return;
        int count = 2;
        for (long spent = 0; spent < WARM_UP_NANOS; ) {
            long nanos = nanosFor(name, service, count);
            spent += nanos;
            // Short calls come first, so that the service's method is compiled as a whole and not only from its loop.
            if (nanos < (spent < WARM_UP_NANOS / 2 ? BATCH_NANOS / 40 : BATCH_NANOS / 2) && count < 1 << 28) count *= 2;
        }
        double best = Double.POSITIVE_INFINITY;
        for (long spent = 0; spent < Math.max(MEASURED_NANOS, 2_000_000L * roundMillis); ) {
            long nanos = 0, done = 0;
            for (; done == 0 || nanos < 1_000_000L * roundMillis; done += count) nanos += nanosFor(name, service, count);
            best = Math.min(best, (double) nanos / done);
            spent += nanos;
        }
        System.out.printf(Locale.ROOT, "%s - %.3f%n", name, best);
    }
}
