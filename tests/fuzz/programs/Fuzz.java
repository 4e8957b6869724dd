package programs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Compares random programs across the stock JVM and the modes of another VM; scripts/fuzz describes the options.
 * A batch and the stock JVM's results are kept, because making them costs more than running them does.
 */
public final class Fuzz {
    private static final int BATCH_SIZE = 250;

    private final Map<String, String> options = new LinkedHashMap<>(Map.of("--first", "0", "--count", "20000", "--shrink", "3"));
    private final Map<String, Long> nanosByStep = new LinkedHashMap<>();
    private Path folder, work;
    private List<String> occasionalModes;
    private int passed, failed;

    public static void main(String[] args) throws IOException, InterruptedException {
        Fuzz fuzz = new Fuzz();
        for (int i = 0; i + 1 < args.length; i += 2) fuzz.options.put(args[i], args[i + 1]);
        if (fuzz.options.containsKey("--print")) System.out.println(Dialect.generate(fuzz.number("--print")).text(Map.of()));
        else System.exit(fuzz.run() ? 0 : 1);
    }

    static boolean isDigest(String result) {
        return result.matches("[0-9a-f]+");
    }

    private long number(String option) {
        return Long.parseLong(options.get(option));
    }

    private boolean run() throws IOException, InterruptedException {
        folder = Path.of(options.get("--folder"));
        work = Files.createTempDirectory(folder, "work");
        occasionalModes = Mode.occasional(options.get("--vm"));
        long end = number("--first") + number("--count");
        for (long first = number("--first"); first < end; first += BATCH_SIZE) {
            runBatch(first, (int) Math.min(BATCH_SIZE, end - first));
            if (first + BATCH_SIZE < end) System.out.println("up to seed " + (first + BATCH_SIZE) + ": " + failed + " failed");
        }
        Mode.delete(work);
        nanosByStep.forEach((step, nanos) -> System.out.printf("%s %.1f s  ", step, nanos / 1e9));
        System.out.println("\n" + passed + " passed, " + failed + " failed");
        return failed == 0;
    }

    private void runBatch(long first, int count) throws IOException, InterruptedException {
        Path batch = folder.resolve("batch-" + first + "-" + count), results = Path.of(batch + ".expected");
        if (!Files.exists(results)) {
            long start = System.nanoTime();
            List<Long> seeds = LongStream.range(first, first + count).boxed().toList();
            List<String> texts = seeds.stream().map(seed -> Dialect.generate(seed).text(Map.of())).toList();
            Runner.write(batch, Dialect.compileAll(seeds, texts, (program, error) -> System.out.println("seed " + program.seed() + ": " + error)));
            nanosByStep.merge("generating", System.nanoTime() - start, Long::sum);
            Files.write(results, runTimed(Mode.STOCK, batch, count));
        }
        List<String> expected = Files.readAllLines(results);
        boolean[] fails = new boolean[count];
        for (int i = 0; i < count; i++) {
            fails[i] = !isDigest(expected.get(i));
            if (fails[i]) System.out.println("FAIL seed " + (first + i) + " on the stock JVM, which is the grammar's fault: " + expected.get(i));
        }
        for (String name : modesFor(first / BATCH_SIZE)) {
            Mode mode = Mode.named(name, options.get("--vm"));
            List<String> actual = runTimed(mode, batch, count);
            for (int i = 0; i < count; i++) {
                if (fails[i] || actual.get(i).equals(expected.get(i))) continue;
                fails[i] = true;
                System.out.println("FAIL seed " + (first + i) + " [" + name + "]: " + actual.get(i) + ", not " + expected.get(i));
                System.out.println("  $ " + String.join(" ", mode.commandFor(batch, i)) + " 1");
                shrink(first + i, mode);
            }
        }
        for (boolean hasFailed : fails) {
            if (hasFailed) failed++;
            else passed++;
        }
    }

    private List<String> modesFor(long batchNumber) {
        if (options.containsKey("--modes")) return List.of(options.get("--modes").split(","));
        List<String> names = new ArrayList<>(Mode.USUAL);
        names.add(occasionalModes.get((int) (batchNumber % occasionalModes.size())));
        return names;
    }

    private List<String> runTimed(Mode mode, Path batch, int count) throws IOException, InterruptedException {
        long start = System.nanoTime();
        List<String> results = mode.run(batch, count, work);
        nanosByStep.merge(mode.name(), System.nanoTime() - start, Long::sum);
        return results;
    }

    private void shrink(long seed, Mode mode) throws IOException, InterruptedException {
        if (number("--shrink") == 0) return;
        options.put("--shrink", Long.toString(number("--shrink") - 1));
        String text = new Shrinker(seed, mode, work).shrink();
        if (text == null) {
            System.out.println("  It does not fail without the programs before it.");
            return;
        }
        Path source = folder.resolve("failure-" + seed + "." + Dialect.of(seed).extension()), batch = folder.resolve("failure-" + seed);
        Files.writeString(source, text);
        Runner.write(batch, Dialect.compileAll(List.of(seed), List.of(text), (program, error) -> {}));
        System.out.println("  Shrunk to " + source + "\n  $ " + String.join(" ", mode.commandFor(batch, 0)));
    }
}
