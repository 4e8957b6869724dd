// stock: skip
package compiler;

import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.SwitchPoint;
import java.lang.reflect.Field;
import java.util.function.IntUnaryOperator;
import jdk.internal.misc.Unsafe;
import org.objectweb.asm.ClassWriter;
import support.Check;
import support.Generated;

/** A final field that is written again is no constant, however early its readers were compiled. */
public class RewrittenFinals {
    static final Unsafe U = Unsafe.getUnsafe();

    static class Settings {
        static final boolean ON = Boolean.parseBoolean("false");
        static final Object LOG = "old".toString();
        static final int SIZE = Integer.parseInt("1");

        static boolean on() { return ON; }
        static Object log() { return LOG; }
        static int size() { return SIZE; }
    }

    static void expect(boolean on, Object log, int size) {
        for (int i = 0; i < Check.HOT; i++) {
            Check.equal(on, Settings.on());
            Check.equal(log, Settings.log());
            Check.equal(size, Settings.size());
        }
    }

    static void byItsOwnClass() throws Throwable {
        Generated old = new Generated(V1_8);
        old.writer.visitField(ACC_STATIC | ACC_FINAL, "value", "I", null, null);
        old.method("get", "()I", code -> code.field(GETSTATIC, Generated.NAME, "value", "I").op(IRETURN));
        old.method("set", "(I)V", code -> code.local(ILOAD, 0).field(PUTSTATIC, Generated.NAME, "value", "I").op(RETURN));
        for (int value = 0; value < 2; value++) {
            for (int i = 0; i < Check.HOT; i++) Check.equal(value, old.call("get"));
            old.call("set", value + 1);
        }
    }

    /** Scala sets the fields of a trait like this. */
    static void byASetter() throws Throwable {
        String self = "L" + Generated.NAME + ";";
        Generated old = new Generated(V1_8);
        old.writer.visitField(ACC_FINAL, "value", "I", null, null);
        old.method("set", "(" + self + "I)V", code -> {
            code.visitAnnotation("Lsupport/NoInline;", true);
            code.local(ALOAD, 0).local(ILOAD, 1).field(PUTFIELD, Generated.NAME, "value", "I").op(RETURN);
        });
        var constructor = new Generated.Code(old.writer.visitMethod(0, "<init>", "()V", null, null));
        constructor.local(ALOAD, 0).visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        constructor.local(ALOAD, 0).op(ICONST_M1).field(PUTFIELD, Generated.NAME, "value", "I").op(RETURN).visitMaxs(0, 0);
        old.method("make", "()" + self, code -> {
            code.visitTypeInsn(NEW, Generated.NAME);
            code.op(DUP).visitMethodInsn(INVOKESPECIAL, Generated.NAME, "<init>", "()V", false);
            code.op(ARETURN);
        });
        // chosen = i % 2 == 0 ? given : make(); set(given, i); return chosen.value;
        old.method("read", "(" + self + "I)I", code -> code.local(ALOAD, 0).op(DUP).field(GETFIELD, Generated.NAME, "value", "I").op(POP)
                .local(ILOAD, 1).op(ICONST_1, IAND).jump(IFEQ, "chosen")
                .op(POP).call(Generated.NAME, "make", "()" + self)
                .at("chosen").local(ALOAD, 0).local(ILOAD, 1).call(Generated.NAME, "set", "(" + self + "I)V")
                .field(GETFIELD, Generated.NAME, "value", "I").op(IRETURN));
        Object given = old.call("make");
        for (int i = 0; i < Check.HOT; i++) Check.equal(i % 2 == 0 ? i : -1, old.call("read", given, i));
    }

    static Object leaked;

    /** The final fields of a hidden class are trusted, but not while its constructor counts in one. */
    static void byItsConstructor() throws Throwable {
        String name = "compiler/Counter";
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(V17, 0, name, null, "java/lang/Object", new String[] {"java/util/function/IntUnaryOperator"});
        writer.visitField(ACC_FINAL, "count", "I", null, null);
        var code = new Generated.Code(writer.visitMethod(0, "<init>", "(I)V", null, null));
        code.local(ALOAD, 0).visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        // count = 1; leaked = this; do count++; while (--trips > 0);
        code.local(ALOAD, 0).op(ICONST_1).field(PUTFIELD, name, "count", "I")
                .local(ALOAD, 0).field(PUTSTATIC, "compiler/RewrittenFinals", "leaked", "Ljava/lang/Object;")
                .at("trip").local(ALOAD, 0).op(DUP).field(GETFIELD, name, "count", "I").op(ICONST_1, IADD).field(PUTFIELD, name, "count", "I")
                .increment(1, -1).local(ILOAD, 1).jump(IFGT, "trip").op(RETURN).visitMaxs(0, 0);
        code = new Generated.Code(writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null));
        code.visitTypeInsn(NEW, name);
        code.op(DUP).local(ILOAD, 1).visitMethodInsn(INVOKESPECIAL, name, "<init>", "(I)V", false);
        code.field(GETFIELD, name, "count", "I").op(IRETURN).visitMaxs(0, 0);
        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(writer.toByteArray(), true).lookupClass();
        var counter = (IntUnaryOperator) hidden.getDeclaredConstructor(int.class).newInstance(1);
        for (int i = 0; i < Check.HOT; i++) Check.equal(6, counter.applyAsInt(5));
    }

    static long spin(SwitchPoint point, long limit) {
        long trips = 0;
        while (trips < limit && !point.hasBeenInvalidated()) trips++;
        return trips;
    }

    /** A call site's target is declared final. A loop that reads it only once never ends. */
    static void byAnotherThread() throws InterruptedException {
        SwitchPoint point = new SwitchPoint(), invalid = new SwitchPoint();
        SwitchPoint.invalidateAll(new SwitchPoint[] {invalid});
        for (int i = 0; i < Check.HOT; i++) Check.equal(i % 2 * 10L, spin(i % 2 == 0 ? invalid : point, 10));
        Thread spinner = new Thread(() -> spin(point, Long.MAX_VALUE));
        spinner.start();
        Thread.sleep(20);
        SwitchPoint.invalidateAll(new SwitchPoint[] {point});
        spinner.join();
    }

    public static void main(String[] args) throws Throwable {
        byItsOwnClass();
        byASetter();
        byItsConstructor();
        byAnotherThread();

        expect(false, "old", 1);
        U.putBoolean(Settings.class, U.staticFieldOffset(Settings.class.getDeclaredField("ON")), true);
        expect(true, "old", 1);
        U.putReference(Settings.class, U.staticFieldOffset(Settings.class.getDeclaredField("LOG")), "new");
        expect(true, "new", 1);

        Field trusted = MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP");
        var lookup = (MethodHandles.Lookup) U.getReference(MethodHandles.Lookup.class, U.staticFieldOffset(trusted));
        lookup.findStaticSetter(Settings.class, "SIZE", int.class).invokeExact(2);
        expect(true, "new", 2);
    }
}
