package programs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A VM with its options. A mode that uses the cache runs a batch twice, and a program's two results must agree. */
record Mode(String name, List<String> command, boolean usesCache) {
    static final String CRASH = "crash", HANG = "hang";

    /** Of processor time, as a busy machine may take any time by the clock. */
    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 20));

    /** Compiling these into each program would take longer than the program does. */
    private static final String SCAFFOLDING = "programs.Inputs,*.Program.digest,*.Program.thing";

    /** The reference. It interprets the programs, and compiles only what runs around them. */
    static final Mode STOCK = new Mode("stock", List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-OmitStackTraceInFastThrow",
            "-XX:-RewriteFrequentPairs", // With it, the exception of a caload may lack its message.
            "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=exclude," + Runner.PACKAGE_PREFIX + "*::*"), false);

    /** Every batch runs in these, */
    static final List<String> USUAL = List.of("int", "quick", "full", "deopt", "cache");

    /** and in the next of these, which include the older processors of the VM's own kind. */
    static List<String> occasional(String vm) throws IOException, InterruptedException {
        boolean isArm = new ProcessBuilder((vm + " --cpu=armv8 -version").split(" +")).start().waitFor() == 0;
        return isArm ? List.of("comp", "gc", "armv8", "tiered", "outline", "comp-full")
                : List.of("comp", "gc", "avx2", "tiered", "sse4", "outline", "sse2", "comp-full");
    }

    static Mode named(String name, String vm) {
        String full = "-Xbatch --effort=full";
        String options = switch (name) {
            case "int" -> "-Xint";
            case "quick" -> "-Xbatch --effort=quick --stress=ir";
            case "full" -> full + " --stress=ir";
            case "cache" -> full;
            case "deopt", "gc" -> full + " --stress=" + name;
            case "avx2", "sse4", "sse2", "armv8" -> full + " --stress=ir --cpu=" + name;
            case "outline" -> full + " --stress=ir --disable=inline";
            case "comp" -> "-Xcomp --stress=ir";
            case "comp-full" -> "-Xcomp --effort=full --stress=ir";
            case "tiered" -> "--stress=ir";
            default -> throw new IllegalArgumentException("unknown mode " + name);
        };
        return new Mode(name, List.of((vm + " " + options + " --no-inline=" + SCAFFOLDING).split(" +")), name.equals("cache"));
    }

    /** A result for each program. The work folder is for this call alone. */
    List<String> run(Path batch, int count, Path work) throws IOException, InterruptedException {
        if (!usesCache) return runOnce(batch, count, work, "off");
        Path cache = Files.createTempDirectory(work, "cache");
        List<String> cold = runOnce(batch, count, work, cache.toString()), warm = runOnce(batch, count, work, cache.toString());
        for (int i = 0; i < count; i++) {
            if (!warm.get(i).equals(cold.get(i))) warm.set(i, warm.get(i) + " when warm, and " + cold.get(i) + " when cold");
        }
        delete(cache);
        return warm;
    }

    List<String> commandFor(Path batch, int first) {
        List<String> words = new ArrayList<>(command);
        words.addAll(List.of("-Xmx256m", "-cp", System.getProperty("java.class.path"), Runner.class.getName(), batch.toString(), "" + first));
        return words;
    }

    static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) Files.delete(file);
        }
    }

    /** After a crash or a hang, a new process goes on with the next program. */
    private List<String> runOnce(Path batch, int count, Path work, String cache) throws IOException, InterruptedException {
        Path out = work.resolve("out"), errors = work.resolve("errors");
        List<String> results = new ArrayList<>();
        while (results.size() < count) {
            ProcessBuilder builder = new ProcessBuilder(commandFor(batch, results.size())).directory(work.toFile());
            builder.redirectOutput(out.toFile()).redirectError(errors.toFile()).environment().put("HEARTH_CACHE", cache);
            Process process = builder.start();
            boolean ends = awaitEnd(process, out);
            results.addAll(Files.readAllLines(out));
            if (ends && process.exitValue() == 0 && results.size() == count) break;
            String reason = Files.readAllLines(errors).stream().filter(line -> line.matches(".*(error|Error|Exception|crashed).*")).findFirst().orElse("");
            results = new ArrayList<>(results.subList(0, Math.min(results.size(), count - 1)));
            results.add(ends ? CRASH + ": " + reason : HANG);
        }
        return results;
    }

    private static boolean awaitEnd(Process process, Path out) throws IOException, InterruptedException {
        long size = 0;
        for (Duration atProgress = Duration.ZERO; !process.waitFor(500, TimeUnit.MILLISECONDS); ) {
            Duration used = process.info().totalCpuDuration().orElse(atProgress);
            if (Files.size(out) > size) {
                size = Files.size(out);
                atProgress = used;
            } else if (used.minus(atProgress).compareTo(PATIENCE) > 0) {
                process.destroyForcibly().waitFor();
                return false;
            }
        }
        return true;
    }
}
