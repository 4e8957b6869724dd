// options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED
// stress: gc deopt
package agents;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import support.Check;

/** Every way to call a method leads to its new code, also from callers that were compiled before. */
public class RedefinedCalls {
    interface Face1 { default int inherited() { return 1; } }
    interface Face2 { default int inherited() { return 2; } }

    static class Target1 implements IntSupplier, Face1 {
        static int calls;
        final int made;
        Target1() { made = 1; }
        static int fixed() { calls++; return 1; }
        int virtual() { return 1; }
        public int getAsInt() { return 1; }
        synchronized int locked() { return 1; }
        int caught() { try { throw new IllegalStateException(); } catch (IllegalStateException e) { return 1; } }
        static String text(int n) { return "one " + n; }
        static Supplier<Integer> lambda() { return () -> 1; }
        static int unchanged() { return fixed(); }
    }

    static class Target2 implements IntSupplier, Face1 {
        static int calls;
        final int made;
        static int unchanged() { return fixed(); }
        static Supplier<Integer> lambda() { return () -> 2; }
        static String text(int n) { return "two " + n; }
        int caught() { try { throw new ArithmeticException(); } catch (ArithmeticException e) { return 2; } }
        synchronized int locked() { return Thread.holdsLock(this) ? 2 : 0; }
        public int getAsInt() { long wide = 1L << 33, other = 1L << 32; return (int) (wide / other); }
        int virtual() { return 2; }
        static int fixed() { calls++; return Integer.parseInt("2"); }
        Target2() { made = 2; }
    }

    static class Heir extends Target1 {
        int viaSuper() { return super.virtual(); }
    }

    static class Latecomer extends Target1 {
        @Override int virtual() { return 7; }
    }

    static final MethodHandle CONSTANT = find();
    static MethodHandle variable = find();
    static final Supplier<Integer> LAMBDA = Target1.lambda();
    static final IntSupplier REFERENCE = Target1::fixed;
    static Method reflected;

    static MethodHandle find() {
        try {
            return MethodHandles.lookup().findVirtual(Target1.class, "virtual", MethodType.methodType(int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int virtualOf(Target1 target) { return target.virtual(); }

    static void checkOnce(Heir heir, int expected) throws Throwable {
        Check.equal(expected, Target1.fixed());
        Check.equal(expected, Target1.unchanged());
        Check.equal(expected, new Target1().made);
        Check.equal(expected, virtualOf(heir));
        Check.equal(expected, heir.viaSuper());
        Check.equal(expected, ((IntSupplier) heir).getAsInt());
        Check.equal(expected, heir.inherited());
        Check.equal(expected, heir.locked());
        Check.equal(expected, heir.caught());
        Check.equal(expected == 1 ? "one 5" : "two 5", Target1.text(5));
        Check.equal(expected, (int) LAMBDA.get());
        Check.equal(expected, (int) Target1.lambda().get());
        Check.equal(expected, REFERENCE.getAsInt());
        Check.equal(expected, (int) CONSTANT.invokeExact((Target1) heir));
        Check.equal(expected, (int) variable.invokeExact((Target1) heir));
        Check.equal(expected, (int) reflected.invoke(heir));
    }

    public static void main(String[] args) throws Throwable {
        reflected = Target1.class.getDeclaredMethod("virtual");
        Heir heir = new Heir();
        int rounds = 4, repeats = Check.HOT / 3;
        for (int round = 0; round < rounds; round++) {
            for (int i = 0; i < repeats; i++)
                checkOnce(heir, 1 + round % 2);
            Agent.redefineAs(Target1.class, round % 2 == 0 ? Target2.class : Target1.class);
            Agent.redefineAs(Face1.class, round % 2 == 0 ? Face2.class : Face1.class);
        }
        Check.equal(3 * rounds * repeats, Target1.calls);

        // Code that has inlined a replacement still learns of an override.
        for (int i = 0; i < Check.HOT; i++)
            Check.equal(1, virtualOf(heir));
        Check.equal(7, virtualOf((Target1) Class.forName("agents.RedefinedCalls$Latecomer").getDeclaredConstructor().newInstance()));
    }
}
