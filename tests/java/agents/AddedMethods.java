// options: --add-opens=java.instrument/sun.instrument=ALL-UNNAMED -XX:+AllowRedefinitionToAddDeleteMethods
// stress: gc
package agents;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;
import support.Check;

/** With HotSpot's flag, private methods that are static or final may come and go. */
public class AddedMethods {
    static class Target1 {
        private static int helper(int x) { return x + 1; }
        int value() { return helper(0); }
        int around(Check.Action step) throws Throwable { step.run(); return helper(0); }
    }

    static class Target2 {
        private final int other() { return 2; }
        int value() { IntSupplier constant = () -> 20; return other() + constant.getAsInt(); }
        int around(Check.Action step) throws Throwable { return 0; }
    }

    static class Target3 {
        private final int helper(int x) { return x + 3; }
        int value() { return helper(0); }
        int around(Check.Action step) throws Throwable { return 0; }
    }

    static class Target4 {
        private int neitherStaticNorFinal() { return 4; }
        int value() { return 4; }
        int around(Check.Action step) throws Throwable { return 0; }
    }

    static void check(int value, String... methods) {
        for (int i = 0; i < Check.HOT; i++)
            Check.equal(value, new Target1().value());
        Check.equal(List.of(methods), Arrays.stream(Target1.class.getDeclaredMethods()).map(Method::getName).sorted().toList());
    }

    public static void main(String[] args) throws Throwable {
        for (int round = 0; round < 2; round++) {
            check(1, "around", "helper", "value");
            Check.thrown(NoSuchMethodError.class, () -> new Target1().around(() -> Agent.redefineAs(Target1.class, Target2.class)));
            check(22, "around", "lambda$value$0", "other", "value");
            Check.equal(2, Target1.class.getDeclaredMethod("other").invoke(new Target1()));
            Agent.redefineAs(Target1.class, Target3.class);
            check(3, "around", "helper", "value");
            Check.thrown(UnsupportedOperationException.class, () -> Agent.redefineAs(Target1.class, Target4.class));
            Agent.redefineAs(Target1.class, Target2.class);
            Agent.redefineAs(Target1.class, Target1.class);
        }
    }
}
