import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Usage: Loops [--quick | --mark] LENGTH [PATTERN...]
 *
 * Times the loop kernels whose LENGTH/Name matches a pattern. Prints a line for each: LENGTH/Name, a
 * checksum of the first call, and the nanoseconds per element. It fails if compiled code gives another checksum.
 *
 * With --mark it times nothing. It calls each warm kernel at five times LENGTH and at LENGTH, several times, between lines on standard error
 * by which an emulator's trace can be cut: "@ Name LENGTH CHECKSUM" and "@".
 */
public class Loops {
    /** The best round counts, so the early ones are the warm-up. */
    record Effort(int rounds, int roundMillis) {
        static final Effort FULL = new Effort(20, 5);
        static final Effort QUICK = new Effort(12, 1);
    }

    /** Inputs repeat after so many elements, which is too many for a branch predictor. */
    static final int PERIOD = 1 << 17;

    /** Enough for the full effort, with -Xbatch --effort=full. */
    static final int WARM_CALLS = 300;

    static final int MARKED_RUNS = 7;

    /** For the kernel that is being made. */
    static int length;

    /** Inputs come from one generator, which loops.c repeats. */
    abstract static class Kernel {
        final int n = length;
        final List<Object> outputs = new ArrayList<>();
        long seed = 1;

        abstract long run();

        final int next() {
            seed = seed * 6364136223846793005L + 1442695040888963407L;
            return (int) (seed >> 32);
        }

        interface Element<T> {
            void set(T array, int index);
        }

        static <T> T filled(T array, Element<T> element) {
            int count = Array.getLength(array);
            for (int i = 0; i < Math.min(count, PERIOD); i++) element.set(array, i);
            for (int done = PERIOD; done < count; done += PERIOD) System.arraycopy(array, 0, array, done, Math.min(PERIOD, count - done));
            return array;
        }

        final byte[] bytes(int count) { return filled(new byte[count], (a, i) -> a[i] = (byte) next()); }
        final int[] ints(int count) { return filled(new int[count], (a, i) -> a[i] = next()); }
        final long[] longs(int count) { return filled(new long[count], (a, i) -> a[i] = next() * 0x9e3779b97f4a7c15L); }

        /** Their products are exact, since gcc fuses some whatever it is told. */
        final float[] floats(int count) { return filled(new float[count], (a, i) -> a[i] = (next() >> 20) / 16f); }

        final byte[] text(int count) {
            String letters = "eeeeeetttaaaooiinnsshhrrddllcumwfgypbvkjxqzTAIS,.1          \n   ";
            return filled(new byte[count], (a, i) -> a[i] = (byte) letters.charAt(next() & 63));
        }

        final byte[] digits(int count, boolean hasCommas) {
            return filled(new byte[count], (a, i) -> a[i] = (byte) "0123456789,,".charAt((next() >>> 1) % (hasCommas ? 12 : 10)));
        }

        static char[] chars(byte[] text) {
            return new String(text, java.nio.charset.StandardCharsets.ISO_8859_1).toCharArray();
        }

        final <T> T output(T array) {
            outputs.add(array);
            return array;
        }

        /** Of one call's result, and of the start of its outputs. */
        final long checksum() {
            long sum = run();
            for (Object array : outputs) {
                for (int i = 0; i < Math.min(Array.getLength(array), 5000); i++)
                    sum = sum * 31 + (long) Array.getDouble(array, i);
            }
            return sum;
        }
    }

    static long sink;

    /** Every kernel passes through this call site, which keeps compilers from merging one call with the next. */
    static double nanosPerElement(Kernel kernel, int millis) {
        int batch = Math.max(1, 100_000 / (kernel.n + 20));
        long start = System.nanoTime(), elapsed, calls = 0;
        do {
            sink += repeat(kernel, batch);
            calls += batch;
            elapsed = System.nanoTime() - start;
        } while (elapsed < millis * 1_000_000L);
        return (double) elapsed / calls / kernel.n;
    }

    static long repeat(Kernel kernel, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += kernel.run();
        return sum;
    }

    static Kernel create(Class<? extends Kernel> type) throws ReflectiveOperationException {
        return type.getDeclaredConstructor().newInstance();
    }

    static void mixCallSite() {
        Kernel[] others = {
            new Kernel() { long run() { return 1; } }, new Kernel() { long run() { return 2; } }, new Kernel() { long run() { return 3; } },
            new Kernel() { long run() { return 4; } }, new Kernel() { long run() { return 5; } }, new Kernel() { long run() { return 6; } },
        };
        for (long start = System.nanoTime(); System.nanoTime() - start < 100_000_000L;)
            for (Kernel other : others) sink += repeat(other, 20);
    }

    public static void main(String[] args) throws ReflectiveOperationException, IOException {
        List<String> words = new ArrayList<>(Arrays.asList(args));
        Effort effort = words.remove("--quick") ? Effort.QUICK : Effort.FULL;
        boolean marks = words.remove("--mark");
        length = Integer.parseInt(words.remove(0));
        Pattern filter = Pattern.compile(String.join("|", words), Pattern.CASE_INSENSITIVE);
        var chosen = LoopKernels.ALL.stream().filter(type -> filter.matcher(length + "/" + type.getSimpleName()).find()).toList();
        if (marks) {
            for (Class<? extends Kernel> type : chosen) mark(type, length);
            return;
        }
        if (!chosen.isEmpty()) mixCallSite();

        int together = length > PERIOD ? 1 : chosen.size();
        for (int first = 0; first < chosen.size(); first += together) measure(chosen.subList(first, first + together), effort);
    }

    static void mark(Class<? extends Kernel> type, int shortLength) throws ReflectiveOperationException, IOException {
        FileOutputStream trace = new FileOutputStream(FileDescriptor.err);
        byte[] end = "@\n".getBytes();
        Kernel warm = create(type);
        for (int call = 0; call < WARM_CALLS; call++) warm.run();
        for (int run = 0; run < 2 * MARKED_RUNS; run++) {
            length = run % 2 == 0 ? 5 * shortLength : shortLength;
            Kernel kernel = create(type);
            trace.write(("@ " + type.getSimpleName() + " " + length + " " + kernel.checksum() + "\n").getBytes());
            kernel.run();
            trace.write(end);
        }
    }

    /** Kernels take turns, so that one disturbance cannot spoil all the rounds of one. */
    static void measure(List<Class<? extends Kernel>> types, Effort effort) throws ReflectiveOperationException {
        List<Kernel> kernels = new ArrayList<>();
        for (Class<? extends Kernel> type : types) kernels.add(create(type));
        long[] checksums = kernels.stream().mapToLong(Kernel::checksum).toArray();
        double[] best = new double[kernels.size()];
        Arrays.fill(best, Double.POSITIVE_INFINITY);
        for (int round = 0; round < effort.rounds; round++) {
            for (int i = 0; i < best.length; i++) best[i] = Math.min(best[i], nanosPerElement(kernels.get(i), effort.roundMillis));
        }
        kernels.clear();
        for (int i = 0; i < best.length; i++) {
            String name = types.get(i).getSimpleName();
            if (create(types.get(i)).checksum() != checksums[i]) throw new AssertionError(name + " has changed its result");
            System.out.printf(Locale.ROOT, "%d/%s %d %.4f%n", length, name, checksums[i], best[i]);
        }
    }
}
