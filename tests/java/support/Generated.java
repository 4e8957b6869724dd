package support;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** A class of static methods, written instruction by instruction. The first call defines it in a loader of its own. */
public final class Generated extends ClassLoader implements Opcodes {
    public static final String NAME = "Subject";

    public final ClassWriter writer;
    private final Map<String, Method> methods = new HashMap<>();

    public Generated() {
        this(V17);
    }

    /** Versions before 7 get no stack maps. */
    public Generated(int version) {
        super(Generated.class.getClassLoader());
        writer = new ClassWriter((version & 0xffff) >= V1_7 ? ClassWriter.COMPUTE_FRAMES : ClassWriter.COMPUTE_MAXS);
        writer.visit(version, ACC_PUBLIC | ACC_SUPER, NAME, null, "java/lang/Object", null);
    }

    public void method(String name, String descriptor, Consumer<Code> body) {
        Code code = new Code(writer.visitMethod(ACC_PUBLIC | ACC_STATIC, name, descriptor, null, null));
        body.accept(code);
        code.visitMaxs(0, 0);
    }

    public Object call(String name, Object... arguments) throws Throwable {
        if (methods.isEmpty()) {
            byte[] bytes = writer.toByteArray();
            for (Method method : defineClass(NAME, bytes, 0, bytes.length).getDeclaredMethods()) {
                methods.put(method.getName(), method);
            }
        }
        try {
            return methods.get(name).invoke(null, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    /** Short, chainable names for ASM's instruction writers. Labels are named by strings. */
    public static final class Code extends MethodVisitor {
        private final Map<String, Label> labels = new HashMap<>();

        public Code(MethodVisitor target) {
            super(ASM9, target);
        }

        public Label label(String name) {
            return labels.computeIfAbsent(name, unused -> new Label());
        }

        public Code at(String name) {
            visitLabel(label(name));
            return this;
        }

        public Code op(int... opcodes) {
            for (int opcode : opcodes) visitInsn(opcode);
            return this;
        }

        public Code push(Object constant) {
            visitLdcInsn(constant);
            return this;
        }

        public Code local(int opcode, int slot) {
            visitVarInsn(opcode, slot);
            return this;
        }

        public Code increment(int slot, int amount) {
            visitIincInsn(slot, amount);
            return this;
        }

        public Code jump(int opcode, String target) {
            visitJumpInsn(opcode, label(target));
            return this;
        }

        /** A null type catches everything. Declare a handler before its labels are placed. */
        public Code handler(String start, String end, String handler, String type) {
            visitTryCatchBlock(label(start), label(end), label(handler), type);
            return this;
        }

        public Code call(String owner, String name, String descriptor) {
            visitMethodInsn(INVOKESTATIC, owner, name, descriptor, false);
            return this;
        }

        public Code field(int opcode, String owner, String name, String descriptor) {
            visitFieldInsn(opcode, owner, name, descriptor);
            return this;
        }
    }
}
