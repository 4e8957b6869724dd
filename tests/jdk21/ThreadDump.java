import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.concurrent.locks.LockSupport;

/** A dump to a file shows virtual threads, and from JDK 25 on the locks of threads too. */
public class ThreadDump {
    static void expect(String text, String part) {
        if (!text.contains(part)) throw new AssertionError("no " + part + " in " + text);
    }

    static void parkForGood(Object blocker) {
        while (true) LockSupport.park(blocker);
    }

    public static void main(String[] args) throws Exception {
        Object lock = new Object();
        Thread parked = Thread.ofVirtual().name("parked").start(() -> parkForGood(new ThreadDump()));
        while (parked.getState() != Thread.State.WAITING) Thread.yield();
        Path file = Files.createTempDirectory("dump").resolve("threads.txt");
        synchronized (lock) {
            Thread blocked = Thread.ofPlatform().name("blocked").daemon().start(() -> {
                synchronized (lock) {}
            });
            while (blocked.getState() != Thread.State.BLOCKED) Thread.yield();
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        }
        String dump = Files.readString(file);
        Files.delete(file);
        Files.delete(file.getParent());

        expect(dump, "\"parked\" virtual");
        expect(dump, "ThreadDump.parkForGood(ThreadDump.java:13)");
        if (Runtime.version().feature() < 25) return;
        String name = "<" + java.util.Objects.toIdentityString(lock) + ">";
        expect(dump, "\"parked\" virtual WAITING");
        expect(dump, "- parking to wait for <ThreadDump@");
        expect(dump, "\"blocked\" BLOCKED");
        expect(dump, "- waiting to lock " + name);
        expect(dump, "ThreadDump.main(ThreadDump.java:27)\n    - locked " + name);
    }
}
