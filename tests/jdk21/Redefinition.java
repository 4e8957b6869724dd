import java.io.FileOutputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** The frames of parked virtual threads finish on their old code, and call the new. */
public class Redefinition {
    public static class Agent {
        public static void agentmain(String options, Instrumentation given) { System.getProperties().put("agent", given); }
    }

    static class Target {
        static String callee() { return "callee 1"; }

        static String around(CountDownLatch parked, CountDownLatch gate) throws InterruptedException {
            parked.countDown();
            gate.await();
            return "caller 1".concat(callee());
        }
    }

    static byte[] bytesOf(Class<?> type) throws Exception {
        return type.getClassLoader().getResourceAsStream(type.getName() + ".class").readAllBytes();
    }

    static Instrumentation attach() throws Exception {
        var jar = java.nio.file.Files.createTempFile("agent", ".jar");
        Manifest manifest = new Manifest(new java.io.ByteArrayInputStream(
                "Manifest-Version: 1.0\nAgent-Class: Redefinition$Agent\nCan-Redefine-Classes: true\n".getBytes()));
        try (var out = new JarOutputStream(new FileOutputStream(jar.toFile()), manifest)) {
            out.putNextEntry(new JarEntry("Redefinition$Agent.class"));
            out.write(bytesOf(Agent.class));
        }
        new ProcessBuilder(System.getProperty("java.home") + "/bin/jcmd", "" + ProcessHandle.current().pid(), "JVMTI.agent_load", jar.toString())
                .start().waitFor();
        java.nio.file.Files.delete(jar);
        return (Instrumentation) System.getProperties().remove("agent");
    }

    static void expect(String expected, String actual) {
        if (!expected.equals(actual))
            throw new AssertionError(actual);
    }

    public static void main(String[] args) throws Exception {
        Instrumentation instrumentation = attach();
        CountDownLatch parked = new CountDownLatch(2000), gate = new CountDownLatch(1), open = new CountDownLatch(0);
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<String>> results = new ArrayList<>();
            for (int i = 0; i < 2000; i++) {
                expect("caller 1callee 1", Target.around(open, open));
                results.add(executor.submit(() -> Target.around(parked, gate)));
            }
            parked.await();
            String file = new String(bytesOf(Target.class), StandardCharsets.ISO_8859_1);
            file = file.replace("caller 1", "caller 2").replace("callee 1", "callee 2");
            instrumentation.redefineClasses(new ClassDefinition(Target.class, file.getBytes(StandardCharsets.ISO_8859_1)));
            System.gc();
            gate.countDown();
            for (Future<String> result : results)
                expect("caller 1callee 2", result.get());
        }
        expect("caller 2callee 2", Target.around(open, open));
    }
}
