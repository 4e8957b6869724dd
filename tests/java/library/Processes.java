package library;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import support.Check;

/** Child processes, and what this one knows of itself. */
public class Processes {
    public static void main(String[] args) throws Exception {
        var builder = new ProcessBuilder("/bin/sh", "-c", "read word; echo $word $GREETING; exit 3");
        builder.environment().put("GREETING", "hello");
        Process child = builder.start();
        try (var in = child.getOutputStream()) {
            in.write("well\n".getBytes());
        }
        Check.equal("well hello\n", new String(child.getInputStream().readAllBytes()));
        Check.equal(3, child.waitFor());

        Process waiting = new ProcessBuilder("/bin/cat").start();
        Check.equal(ProcessHandle.current(), waiting.toHandle().parent().orElseThrow());
        waiting.toHandle().destroyForcibly();
        Check.equal(137, waiting.waitFor());
        Check.thrown(IOException.class, () -> new ProcessBuilder("./absent").start());

        var runtime = ManagementFactory.getRuntimeMXBean();
        Check.that(runtime.getUptime() > 0 && runtime.getStartTime() <= System.currentTimeMillis());
        Check.that(Math.abs(Instant.now().toEpochMilli() - System.currentTimeMillis()) < 10_000);
    }
}
