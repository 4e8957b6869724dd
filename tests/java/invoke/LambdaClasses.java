// jdk: 17
// stress: gc
package invoke;

import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import support.Check;

/** What a program can see of a lambda's class, and of the moment when other classes are initialized. */
public class LambdaClasses {
    static final List<String> EVENTS = new ArrayList<>();

    interface Marker {}

    interface General { Object get(); }

    interface Special { String get(); }

    interface WithInitializer {
        boolean NOTED = EVENTS.add("interface");

        void run();

        default void other() {}
    }

    interface Failing {
        int NEVER = Integer.parseInt("never");

        void run();

        default void other() {}
    }

    static class Lazy {
        static { EVENTS.add("target"); }

        private static int secret() { return 7; }
    }

    public static void main(String[] args) throws Exception {
        members();
        instances();
        initialization();
        serializedForm();
        frames();
    }

    static String sorted(Object[] members, Class<?> of) {
        String[] texts = Arrays.stream(members).map(m -> m.toString().replace(of.getName(), "L")).sorted().toArray(String[]::new);
        return String.join("; ", texts);
    }

    static void members() {
        long wide = EVENTS.size();
        String text = "t" + wide;
        Class<?> lambda = ((Supplier<String>) () -> text + wide).getClass();
        Check.that(lambda.getName().matches("invoke\\.LambdaClasses\\$\\$Lambda\\$\\d+/0x[0-9a-f]{16}"), lambda.getName());
        Check.that(lambda.isHidden() && lambda.isSynthetic());
        Check.equal(0x1010, lambda.getModifiers());
        Check.same(LambdaClasses.class.getProtectionDomain(), lambda.getProtectionDomain());
        Check.equal("private final java.lang.String L.arg$1; private final long L.arg$2", sorted(lambda.getDeclaredFields(), lambda));
        Check.equal("private L(java.lang.String,long)", sorted(lambda.getDeclaredConstructors(), lambda));
        Check.equal("public java.lang.Object L.get()", sorted(lambda.getDeclaredMethods(), lambda));

        Object both = (General & Special & Marker) () -> "bridged";
        Check.that(both instanceof Marker);
        Check.equal("bridged", ((General) both).get());
        Check.equal("bridged", ((Special) both).get());
    }

    static Runnable constant() {
        return () -> {};
    }

    static IntSupplier capturing(int value) {
        return () -> value;
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    static void instances() {
        Runnable first = constant();
        for (int i = 0; i < Check.HOT; i++) {
            Check.same(first, constant());
            Check.that(capturing(i) != capturing(i));
        }
        Supplier<Runnable> other = () -> () -> {};
        Check.that(other.get().getClass() != first.getClass());

        ToLongFunction<Integer> widen = Math::abs;
        Check.equal(3, widen.applyAsLong(-3));
        Check.thrown(ClassCastException.class, () -> ((ToLongFunction) widen).applyAsLong(3L));
        Check.equal(null, Check.thrown(NullPointerException.class, () -> widen.applyAsLong(null)).getMessage());
    }

    static void initialization() {
        IntSupplier lazy = Lazy::secret;
        Check.equal(List.of(), EVENTS);
        WithInitializer unused = () -> {};
        Check.equal(List.of("interface"), EVENTS);
        Check.equal(7, lazy.getAsInt());
        Check.equal(List.of("interface", "target"), EVENTS);

        InternalError error = Check.thrown(InternalError.class, "java.lang.ExceptionInInitializerError", () -> {
            Failing failing = () -> {};
        });
        Check.same(NumberFormatException.class, error.getCause().getCause().getClass());
    }

    static void serializedForm() throws Exception {
        Function<Integer, Character> lambda = (Function<Integer, Character> & Serializable) "abc"::charAt;
        Check.equal(List.of(Function.class, Serializable.class), List.of(lambda.getClass().getInterfaces()));
        Method replace = lambda.getClass().getDeclaredMethod("writeReplace");
        replace.setAccessible(true);
        SerializedLambda form = (SerializedLambda) replace.invoke(lambda);
        Check.equal("SerializedLambda[capturingClass=class invoke.LambdaClasses, functionalInterfaceMethod=java/util/function/"
                + "Function.apply:(Ljava/lang/Object;)Ljava/lang/Object;, implementation=invokeVirtual java/lang/String.charAt:(I)C, "
                + "instantiatedMethodType=(Ljava/lang/Integer;)Ljava/lang/Character;, numCaptured=1]", form.toString());
        Check.equal("abc", form.getCapturedArg(0));
    }

    static void frames() {
        Supplier<Throwable> make = Throwable::new;
        Check.equal("frames", make.get().getStackTrace()[0].getMethodName());
        Supplier<MethodHandles.Lookup> sensitive = MethodHandles::lookup;
        Check.same(sensitive.getClass(), sensitive.get().lookupClass());
    }
}
