// options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
// stock: skip
package agents;

import java.io.FileOutputStream;
import java.lang.instrument.ClassFileTransformer;
import java.util.function.Consumer;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import support.Check;

/** An agent's code in the JDK's methods runs, even where the VM has an intrinsic or a shortcut. HotSpot's may not. */
public class JdkClasses {
    /** It is put on the boot class path, where the JDK's classes can see it. */
    public static class Counter {
        public static Thread watched;
        public static int count;

        public static void add() {
            if (Thread.currentThread() == watched)
                count++;
        }
    }

    static final Consumer<MethodVisitor> COUNT =
            code -> code.visitMethodInsn(Opcodes.INVOKESTATIC, "agents/JdkClasses$Counter", "add", "()V", false);

    static Object kept;

    static int countCalls(Runnable action, int repeats) {
        Counter.count = 0;
        for (int i = 0; i < repeats; i++) {
            Counter.watched = Thread.currentThread();
            action.run();
            Counter.watched = null;
        }
        return Counter.count;
    }

    static void check(Class<?> type, String method, Runnable action) throws Exception {
        Check.equal(0, countCalls(action, Check.HOT));
        ClassFileTransformer transformer = Agent.transform(Agent.internal(type), true, bytes -> Agent.prepend(bytes, method, COUNT));
        Agent.get().retransformClasses(type);
        Check.that(countCalls(action, Check.HOT) >= Check.HOT, method);
        Agent.get().removeTransformer(transformer);
        Agent.get().retransformClasses(type);
        Check.equal(0, countCalls(action, Check.HOT));
    }

    public static void main(String[] args) throws Exception {
        try (JarOutputStream out = new JarOutputStream(new FileOutputStream("counter.jar"))) {
            out.putNextEntry(new JarEntry("agents/JdkClasses$Counter.class"));
            out.write(Agent.bytesOf("agents/JdkClasses$Counter"));
        }
        Agent.get().appendToBootstrapClassLoaderSearch(new JarFile("counter.jar"));
        Agent.prepend(Agent.bytesOf("java.lang.Object"), "", COUNT);

        check(Integer.class, "bitCount", () -> Check.equal(2, Integer.bitCount(5)));
        check(Math.class, "sin", () -> Check.equal(0.0, Math.sin(0)));
        check(String.class, "hashCode", () -> Check.equal(97, "a".hashCode()));
        check(Object.class, "<init>", () -> kept = new Agent());

        // As it loads, although the boot image may have had it ready.
        Agent.transform("java/util/zip/Adler32", false, bytes -> Agent.prepend(bytes, "getValue", COUNT));
        Check.equal(Check.HOT, countCalls(() -> new java.util.zip.Adler32().getValue(), Check.HOT));

        Agent.transform("java/lang/invoke/LambdaMetafactory", true, bytes -> Agent.prepend(bytes, "metafactory", COUNT));
        Agent.get().retransformClasses(java.lang.invoke.LambdaMetafactory.class);
        Check.that(countCalls(() -> kept = (Runnable) () -> {}, 1) > 0);
    }
}
