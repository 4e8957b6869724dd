package agents;

import java.io.FileOutputStream;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Makes a test its own agent, as Launcher-Agent-Class does. The test must open sun.instrument. */
public class Agent {
    private static Instrumentation instrumentation;

    public static void agentmain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static Instrumentation get() throws Exception {
        if (instrumentation == null) {
            Manifest manifest = new Manifest();
            Attributes attributes = manifest.getMainAttributes();
            attributes.putValue("Manifest-Version", "1.0");
            attributes.putValue("Launcher-Agent-Class", Agent.class.getName());
            attributes.putValue("Can-Redefine-Classes", "true");
            attributes.putValue("Can-Retransform-Classes", "true");
            attributes.putValue("Can-Set-Native-Method-Prefix", "true");
            new JarOutputStream(new FileOutputStream("agent.jar"), manifest).close();
            Method load = Class.forName("sun.instrument.InstrumentationImpl").getMethod("loadAgent", String.class);
            load.invoke(null, "agent.jar");
        }
        return instrumentation;
    }

    static byte[] bytesOf(String name) throws Exception {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
            return in.readAllBytes();
        }
    }

    /** Replaces some text of a class file with other text of the same length. */
    static byte[] replace(byte[] bytes, String old, String text) {
        return new String(bytes, StandardCharsets.ISO_8859_1).replace(old, text).getBytes(StandardCharsets.ISO_8859_1);
    }

    static void redefine(Class<?> target, byte[] bytes) throws Exception {
        get().redefineClasses(new ClassDefinition(target, bytes));
    }

    /** The file of `model` under the name of `target`, which is as long. */
    static byte[] disguise(Class<?> model, Class<?> target) throws Exception {
        byte[] bytes = replace(bytesOf(model.getName()), internal(model), internal(target));
        return replace(bytes, model.getSimpleName(), target.getSimpleName());
    }

    static void redefineAs(Class<?> target, Class<?> model) throws Exception {
        redefine(target, disguise(model, target));
    }

    static String internal(Class<?> type) {
        return type.getName().replace('.', '/');
    }

    static ClassFileTransformer transform(String className, boolean canRetransform, UnaryOperator<byte[]> change)
            throws Exception {
        ClassFileTransformer transformer = new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return className.equals(name) ? change.apply(bytes) : null;
            }
        };
        get().addTransformer(transformer, canRetransform);
        return transformer;
    }

    /** Puts code before that of each method whose name and descriptor start so. The constant pool is made anew. */
    static byte[] prepend(byte[] bytes, String method, Consumer<MethodVisitor> code) {
        byte[] known = bytes.clone();
        known[7] = (byte) Math.min(bytes[7], Opcodes.V17); // This ASM refuses later versions.
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(known).accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, name, type, signature, thrown);
                return !name.concat(type).startsWith(method) ? next : new MethodVisitor(Opcodes.ASM9, next) {
                    @Override
                    public void visitCode() {
                        super.visitCode();
                        code.accept(next);
                    }
                };
            }
        }, 0);
        byte[] result = writer.toByteArray();
        result[7] = bytes[7];
        return result;
    }
}
