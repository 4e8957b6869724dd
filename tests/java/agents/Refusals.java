// options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
// modes: int tiered
package agents;

import java.io.Serializable;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.UnmodifiableClassException;
import org.objectweb.asm.Opcodes;
import support.Check;

/** What a redefinition may not do, and that one which fails changes nothing. */
public class Refusals {
    static class Shape0 { int field; int value() { return 0; } }
    static class Shape1 { int field; int value() { return 1; } void added() {} }
    static class Shape2 { int field; }
    static class Shape3 { int field; public int value() { return 3; } }
    static class Shape4 { long field; int value() { return 4; } }
    static class Shape5 { volatile int field; int value() { return 5; } }
    static class Shape6 implements Serializable { int field; int value() { return 6; } }
    static final class Shape7 { int field; int value() { return 7; } }
    static class Shape8 { int field; native int value(); }

    static class Other0 { static int value() { return 0; } }
    static class Other1 { static int value() { return 1; } }

    record Point0(int x) {}
    record Point1(int y) {}
    record Boxed0(java.util.List<String> items) {}
    record Boxed1(java.util.List<Thread> items) {}

    static void unsupported(String what, Class<?> target, Class<?> model) {
        Check.contains(Check.thrown(UnsupportedOperationException.class, () -> Agent.redefineAs(target, model)).getMessage(), what);
    }

    static void refused(Class<? extends Throwable> error, byte[] bytes) {
        Check.thrown(error, () -> Agent.redefine(Shape0.class, bytes));
    }

    public static void main(String[] args) throws Exception {
        unsupported("add a method", Shape0.class, Shape1.class);
        unsupported("delete a method", Shape0.class, Shape2.class);
        unsupported("change method modifiers", Shape0.class, Shape3.class);
        unsupported("change the schema", Shape0.class, Shape4.class);
        unsupported("change the schema", Shape0.class, Shape5.class);
        unsupported("change superclass or interfaces", Shape0.class, Shape6.class);
        unsupported("change the class modifiers", Shape0.class, Shape7.class);
        unsupported("Record", Point0.class, Point1.class);
        unsupported("Record", Boxed0.class, Boxed1.class);

        byte[] own = Agent.bytesOf(Shape0.class.getName()), future = own.clone();
        future[7] = 120;
        refused(UnsupportedClassVersionError.class, future);
        refused(ClassFormatError.class, java.util.Arrays.copyOf(own, own.length - 1));
        refused(ClassFormatError.class, new byte[0]);
        refused(NoClassDefFoundError.class, Agent.bytesOf(Shape1.class.getName()));
        refused(VerifyError.class, Agent.prepend(own, "value", code -> code.visitInsn(Opcodes.POP)));
        refused(UnsupportedOperationException.class, Agent.replace(own, "NestHost", "NestLost"));

        Runnable lambda = () -> {};
        for (Class<?> type : new Class<?>[] {int.class, int[].class, Shape0[].class, lambda.getClass()}) {
            Check.that(!Agent.get().isModifiableClass(type));
            Check.thrown(UnmodifiableClassException.class, () -> Agent.redefine(type, own));
            Check.thrown(UnmodifiableClassException.class, () -> Agent.get().retransformClasses(type));
        }

        ClassDefinition good = new ClassDefinition(Other0.class, Agent.disguise(Other1.class, Other0.class));
        ClassDefinition bad = new ClassDefinition(Shape0.class, Agent.disguise(Shape1.class, Shape0.class));
        Check.thrown(UnsupportedOperationException.class, () -> Agent.get().redefineClasses(good, bad));
        Check.equal(0, Other0.value());
        Check.equal(0, new Shape0().value());

        // Being native is the one modifier that may change.
        Agent.redefineAs(Shape0.class, Shape8.class);
        Check.thrown(UnsatisfiedLinkError.class, () -> new Shape0().value());
        Check.that(java.lang.reflect.Modifier.isNative(Shape0.class.getDeclaredMethod("value").getModifiers()));
        Agent.redefine(Shape0.class, own);
        Check.equal(0, new Shape0().value());
    }
}
