// stock: skip
package compiler;

import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import jdk.internal.misc.Unsafe;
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

    public static void main(String[] args) throws Throwable {
        byItsOwnClass();
        byASetter();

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
