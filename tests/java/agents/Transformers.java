// options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
// stress: gc
package agents;

import java.io.FileOutputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import support.Check;

/** Which transformers see which bytes, and the other services of Instrumentation. */
public class Transformers {
    static class Target { static String text() { return "a0 b0 c0"; } }

    public static class Extra0 { @Override public String toString() { return "extra 0"; } }

    static void checkOrder(Instrumentation instrumentation) throws Exception {
        String name = "agents/Transformers$Target";
        ClassFileTransformer capable = Agent.transform(name, true, bytes -> Agent.replace(bytes, "a1 b0", "a1 b1"));
        ClassFileTransformer plain = Agent.transform(name, false, bytes -> Agent.replace(bytes, "a0 ", "a1 "));
        Agent.transform(name, true, bytes -> { throw new IllegalStateException("is ignored"); });
        Check.equal("a1 b1 c0", Target.text());

        instrumentation.removeTransformer(plain);
        instrumentation.removeTransformer(capable);
        instrumentation.retransformClasses(Target.class);
        Check.equal("a1 b0 c0", Target.text());

        instrumentation.addTransformer(plain);
        instrumentation.addTransformer(capable, true);
        Agent.redefine(Target.class, Agent.replace(Agent.bytesOf(name), " c0", " c1"));
        Check.equal("a1 b1 c1", Target.text());
        instrumentation.removeTransformer(capable);
        instrumentation.retransformClasses(Target.class);
        if (!Runtime.version().toString().startsWith("17") || System.getProperty("java.vm.name").startsWith("Hearth"))
            Check.equal("a1 b0 c1", Target.text()); // HotSpot 17 goes back to the bytes that the class was loaded with.
    }

    static byte[] extra(int n) throws Exception {
        return Agent.replace(Agent.replace(Agent.bytesOf("agents.Transformers$Extra0"), "Extra0", "Extra" + n), "extra 0", "extra " + n);
    }

    static JarFile jarOfExtra(int n) throws Exception {
        try (JarOutputStream out = new JarOutputStream(new FileOutputStream(n + ".jar"))) {
            out.putNextEntry(new JarEntry("agents/Transformers$Extra" + n + ".class"));
            out.write(extra(n));
        }
        return new JarFile(n + ".jar");
    }

    static void checkPaths(Instrumentation instrumentation) throws Exception {
        Check.thrown(ClassNotFoundException.class, () -> Class.forName("agents.Transformers$Extra1"));
        instrumentation.appendToBootstrapClassLoaderSearch(jarOfExtra(1));
        instrumentation.appendToSystemClassLoaderSearch(jarOfExtra(2));
        Check.same(null, Class.forName("agents.Transformers$Extra1").getClassLoader());
        Check.same(ClassLoader.getSystemClassLoader(), Class.forName("agents.Transformers$Extra2").getClassLoader());
    }

    static WeakReference<Class<?>> redefineInOwnLoader() throws Exception {
        byte[] bytes = extra(3);
        Class<?> type = new ClassLoader() {
            Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
        }.define();
        Agent.redefine(type, Agent.replace(bytes, "extra 3", "other 3"));
        Object object = type.getConstructor().newInstance();
        for (int i = 0; i < Check.HOT; i++)
            Check.equal("other 3", object.toString());
        Check.that(Arrays.asList(Agent.get().getInitiatedClasses(type.getClassLoader())).containsAll(List.of(type, Object.class)));
        return new WeakReference<>(type);
    }

    public static void main(String[] args) throws Exception {
        Instrumentation instrumentation = Agent.get();
        checkOrder(instrumentation);
        checkPaths(instrumentation);

        List<Class<?>> loaded = Arrays.asList(instrumentation.getAllLoadedClasses());
        Check.that(loaded.containsAll(List.of(Object.class, Target.class, int[].class, String[].class)));
        Check.that(!loaded.contains(int.class));
        Check.equal(800, instrumentation.getObjectSize(new long[101]) - instrumentation.getObjectSize(new long[1]));

        var field = String.class.getDeclaredField("hash");
        Check.that(!field.trySetAccessible());
        instrumentation.redefineModule(Object.class.getModule(), Set.of(), Map.of(),
                Map.of("java.lang", Set.of(Transformers.class.getModule())), Set.of(), Map.of());
        Check.that(field.trySetAccessible());

        WeakReference<Class<?>> redefined = redefineInOwnLoader();
        for (int i = 0; i < 10 && redefined.get() != null; i++)
            System.gc();
        Check.same(null, redefined.get());
    }
}
