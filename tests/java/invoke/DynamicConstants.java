// stress: gc
package invoke;

import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import support.Check;

/** Constants that javac never loads, each in a hidden class of its own. */
public class DynamicConstants {
    static final Handle BOOTSTRAP = new Handle(H_INVOKESTATIC, "invoke/DynamicConstants", "bootstrap",
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;[Ljava/lang/Object;)Ljava/lang/Object;", false);
    static final String OBJECT = "Ljava/lang/Object;";
    static int calls;

    static Object bootstrap(Lookup lookup, String name, Class<?> type, Object... arguments) throws Exception {
        calls++;
        return switch (name) {
            case "list" -> Arrays.asList(arguments);
            case "first" -> arguments[0];
            case "ints" -> new int[] {1, 2};
            case "byte" -> (byte) -3;
            case "null" -> null;
            default -> throw new Exception(name);
        };
    }

    static ConstantDynamic constant(String name, String type, Object... arguments) {
        return new ConstantDynamic(name, type, BOOTSTRAP, arguments);
    }

    static byte[] classLoading(Object constant, Class<?> type) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_SUPER, "invoke/Loader", null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_STATIC, "load", "()" + Type.getDescriptor(type), null, null);
        code.visitLdcInsn(constant);
        code.visitInsn(Type.getType(type).getOpcode(IRETURN));
        code.visitMaxs(0, 0);
        return writer.toByteArray();
    }

    static MethodHandle loader(byte[] bytes, Class<?> type) throws Exception {
        Lookup hidden = MethodHandles.lookup().defineHiddenClass(bytes, true);
        return hidden.findStatic(hidden.lookupClass(), "load", MethodType.methodType(type));
    }

    static MethodHandle loader(Object constant) throws Exception {
        return loader(classLoading(constant, Object.class), Object.class);
    }

    public static void main(String[] args) throws Throwable {
        values();
        failures();
        unloading();
    }

    static void values() throws Throwable {
        Check.equal(MethodType.methodType(int.class, String[].class), loader(Type.getType("([Ljava/lang/String;)I")).invoke());
        Handle field = new Handle(H_GETSTATIC, "java/lang/Integer", "MAX_VALUE", "I", false);
        Check.equal((Object) Integer.MAX_VALUE, ((MethodHandle) loader(field).invoke()).invoke());

        MethodHandle list = loader(constant("list", OBJECT, 1, 2L, 3f, 4.0, "five", Type.getType(String.class)));
        Check.equal(List.of(1, 2L, 3f, 4.0, "five", String.class), list.invoke());
        Check.same(list.invoke(), list.invoke());
        Check.equal(1, calls);

        Check.same(null, loader(constant("null", OBJECT)).invoke());
        Check.equal(Arrays.asList((Object) null), loader(constant("list", OBJECT, constant("null", OBJECT))).invoke());
        Check.equal(new int[] {1, 2}, loader(constant("first", OBJECT, constant("ints", "[I"))).invoke());
        Check.equal(1L << 40, (long) loader(classLoading(constant("first", "J", 1L << 40), long.class), long.class).invokeExact());
        Check.equal(-3, (byte) loader(classLoading(constant("byte", "B"), byte.class), byte.class).invokeExact());
    }

    static void failures() throws Throwable {
        MethodHandle failing = loader(constant("fail", OBJECT));
        calls = 0;
        Check.equal("fail", Check.thrown(BootstrapMethodError.class, () -> failing.invoke()).getCause().getMessage());
        Check.thrown(BootstrapMethodError.class, () -> failing.invoke());
        Check.equal(1, calls);

        Check.thrown(NoClassDefFoundError.class, "Missing", () -> loader(Type.getType("(LMissing;)V")).invoke());
        Check.thrown(IllegalAccessError.class, () -> loader(Type.getType("()Ljava/lang/Shutdown;")).invoke());
        Check.thrown(NoSuchMethodError.class, () -> loader(new Handle(H_INVOKESTATIC, "java/lang/Math", "none", "()V", false)).invoke());
        Check.thrown(IncompatibleClassChangeError.class,
                () -> loader(new Handle(H_INVOKESTATIC, "java/lang/Math", "random", "()D", true)).invoke());

        // The file ends with the constant's one argument. Make that the constant itself.
        byte[] cyclic = classLoading(constant("first", OBJECT, "argument"), Object.class);
        ClassReader reader = new ClassReader(cyclic);
        for (int i = 1; i < reader.getItemCount(); i++)
            if (cyclic[reader.getItem(i) - 1] == 17) cyclic[cyclic.length - 1] = (byte) i;
        Check.thrown(StackOverflowError.class, () -> loader(cyclic, Object.class).invoke());
    }

    /** A handle alone keeps its method's class loaded. */
    static void unloading() throws Throwable {
        MethodHandle handle = loader("text");
        WeakReference<Class<?>> hidden = new WeakReference<>(MethodHandles.reflectAs(java.lang.reflect.Method.class, handle).getDeclaringClass());
        System.gc();
        Check.contains(hidden.get().getName(), "invoke.Loader/0x");
        Check.equal("text", handle.invoke());
    }
}
