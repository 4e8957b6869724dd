import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Usage: Harness [--quick] [--alone] [PATTERN...]
 *
 * Warms all kernels up in turns, so that the library's profiles are mixed as in an application, then times those whose
 * GROUP/Name matches a pattern. Prints a line for each: GROUP/Name, the checksum, and the nanoseconds per operation of the
 * idiomatic and the by-hand form. README.md describes the options.
 */
public class Harness {
    /** Warm-up ends after so many calls of each form, or after so many seconds on a VM that is too slow for that. */
    record Effort(int warmUpCalls, int warmUpSeconds, int rounds, int roundMillis) {
        static final Effort FULL = new Effort(12_000, 20, 7, 10);
        static final Effort QUICK = new Effort(6_000, 4, 4, 3);
    }

    /** Calls between two looks at the clock, and in one turn of the warm-up. */
    static final int BATCH = 32;

    static final class Form {
        final Kernel kernel;
        final boolean idiomatic;
        final long checksum;
        double bestNanos = Double.POSITIVE_INFINITY;

        Form(Kernel kernel, boolean idiomatic, long checksum) {
            this.kernel = kernel;
            this.idiomatic = idiomatic;
            this.checksum = checksum;
        }

        /** Every kernel passes through these two call sites, which keeps compilers from merging one call with the next. */
        void runBatch() throws Throwable {
            for (int i = 0; i < BATCH; i++) {
                long result = idiomatic ? kernel.idiomatic() : kernel.byHand();
                if (result != checksum)
                    throw new AssertionError(kernel.getClass().getName() + (idiomatic ? ".idiomatic" : ".byHand")
                        + " gave " + result + ", not " + checksum);
            }
        }

        void timeRound(int millis) throws Throwable {
            long start = System.nanoTime(), elapsed, operations = 0;
            do {
                runBatch();
                operations += BATCH * Kernel.SIZE;
                elapsed = System.nanoTime() - start;
            } while (elapsed < millis * 1_000_000L);
            bestNanos = Math.min(bestNanos, (double) elapsed / operations);
        }
    }

    record Entry(String name, Form idiomatic, Form byHand) {}

    public static void main(String[] args) throws Throwable {
        Effort effort = Effort.FULL;
        boolean alone = false;
        List<String> patterns = new ArrayList<>();
        for (String arg : args) {
            switch (arg) {
                case "--quick" -> effort = Effort.QUICK;
                case "--alone" -> alone = true;
                default -> patterns.add(arg);
            }
        }

        List<Entry> all = group("dispatch", Calls.class, TypeChecks.class, Reflective.class);
        all.addAll(group("abstraction", Streams.class, SmallObjects.class, Library.class));
        Pattern filter = Pattern.compile(String.join("|", patterns), Pattern.CASE_INSENSITIVE);
        List<Entry> chosen = all.stream().filter(entry -> filter.matcher(entry.name).find()).toList();
        if (chosen.isEmpty()) {
            System.err.println("no kernel matches " + filter);
            System.exit(2);
        }

        warmUp(alone ? chosen : all, effort);
        // A kernel's rounds are spread over the run, so that one disturbance cannot spoil them all.
        for (int round = 0; round < effort.rounds; round++) {
            for (Entry entry : chosen) {
                entry.idiomatic.timeRound(effort.roundMillis);
                entry.byHand.timeRound(effort.roundMillis);
            }
        }
        for (Entry entry : chosen)
            System.out.printf(Locale.ROOT, "%s %d %.4f %.4f%n",
                entry.name, entry.byHand.checksum, entry.idiomatic.bestNanos, entry.byHand.bestNanos);
    }

    /** The kernels that are nested in the given classes, by name. */
    static List<Entry> group(String group, Class<?>... hosts) throws ReflectiveOperationException {
        List<Entry> entries = new ArrayList<>();
        for (Class<?> host : hosts) {
            for (Class<?> nested : host.getDeclaredClasses()) {
                if (!Kernel.class.isAssignableFrom(nested) || Modifier.isAbstract(nested.getModifiers()))
                    continue;
                Kernel kernel = (Kernel) nested.getDeclaredConstructor().newInstance();
                long checksum = kernel.byHand();
                entries.add(new Entry(group + "/" + nested.getSimpleName(),
                    new Form(kernel, true, checksum), new Form(kernel, false, checksum)));
            }
        }
        entries.sort(Comparator.comparing(Entry::name));
        return entries;
    }

    static void warmUp(List<Entry> entries, Effort effort) throws Throwable {
        long start = System.nanoTime();
        for (int calls = 0; calls < effort.warmUpCalls; calls += BATCH) {
            if (System.nanoTime() - start > effort.warmUpSeconds * 1_000_000_000L) {
                System.err.println("warm-up ran out of time after " + calls + " of " + effort.warmUpCalls + " calls");
                return;
            }
            for (Entry entry : entries) {
                entry.idiomatic.runBatch();
                entry.byHand.runBatch();
            }
        }
    }
}
