package linking;

import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** A loader of classes that a test writes, which need not agree with each other. It is not parallel-capable. */
class Forge extends ClassLoader {
    static final String OBJECT = "java/lang/Object";
    static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;

    private final Map<String, Draft> drafts = new HashMap<>();

    /** A class under construction. Unless it is an interface, it has a public constructor. */
    static final class Draft {
        final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);

        Draft(int access, String name, String superName, String... interfaces) {
            this(V17, access, name, superName, interfaces);
        }

        Draft(int version, int access, String name, String superName, String... interfaces) {
            writer.visit(version, access, name, null, superName, interfaces);
            if (access == INTERFACE) return;
            method(ACC_PUBLIC, "<init>", "()V", code -> {
                code.visitVarInsn(ALOAD, 0);
                code.visitMethodInsn(INVOKESPECIAL, superName, "<init>", "()V", false);
            });
        }

        Draft field(int access, String name, String descriptor, Object constant) {
            writer.visitField(access, name, descriptor, null, constant);
            return this;
        }

        /** The body is followed by a return. */
        Draft method(int access, String name, String descriptor, Consumer<MethodVisitor> body) {
            MethodVisitor code = writer.visitMethod(access, name, descriptor, null, null);
            if ((access & ACC_ABSTRACT) != 0) return this;
            body.accept(code);
            code.visitInsn(descriptor.endsWith("V") ? RETURN : ARETURN);
            code.visitMaxs(0, 0);
            return this;
        }

        /** Adds "Object m()", which returns `result`. */
        Draft m(int access, String result) {
            return method(access, "m", "()Ljava/lang/Object;", code -> code.visitLdcInsn(result));
        }

        /** Adds the method that {@link Forge#run} calls. The body leaves a reference. */
        Draft run(Consumer<MethodVisitor> body) {
            return method(ACC_PUBLIC | ACC_STATIC, "run", "()Ljava/lang/Object;", body);
        }

        byte[] bytes() {
            return writer.toByteArray();
        }
    }

    Forge() {
        this(Forge.class.getClassLoader());
    }

    Forge(ClassLoader parent) {
        super("forge", parent);
    }

    Draft add(int access, String name, String superName, String... interfaces) {
        Draft draft = new Draft(access, name, superName, interfaces);
        drafts.put(name.replace('/', '.'), draft);
        return draft;
    }

    Draft add(String name) {
        return add(ACC_PUBLIC, name, OBJECT);
    }

    Class<?> define(String name, byte[] bytes) {
        return defineClass(name, bytes, 0, bytes.length);
    }

    /** Its own classes come before its parent's. */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!drafts.containsKey(name)) return super.loadClass(name, resolve);
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : define(name, drafts.get(name).bytes());
    }

    Object run(String name) throws Throwable {
        try {
            return loadClass(name).getMethod("run").invoke(null);
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
    }

    /** Runs the body in a new class, "Caller" and a number. */
    Object run(Consumer<MethodVisitor> body) throws Throwable {
        int number = 1;
        while (drafts.containsKey("Caller" + number)) number++;
        add("Caller" + number).run(body);
        return run("Caller" + number);
    }

    /** How messages name the loader and its module. */
    String place() {
        return "unnamed module of loader 'forge' @" + Integer.toHexString(System.identityHashCode(this));
    }

    static void construct(MethodVisitor code, String name) {
        code.visitTypeInsn(NEW, name);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "()V", false);
    }

    /** Calls m() on a new `receiver`, or statically if that is null. */
    static Consumer<MethodVisitor> callM(String receiver, int opcode, String named) {
        return code -> {
            if (receiver != null) construct(code, receiver);
            code.visitMethodInsn(opcode, named, "m", "()Ljava/lang/Object;", opcode == INVOKEINTERFACE);
        };
    }
}
