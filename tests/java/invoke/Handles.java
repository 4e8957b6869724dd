// options: -esa
// stress: gc
package invoke;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.invoke.WrongMethodTypeException;
import support.Check;

/** Each kind of method handle, with the JDK's assertions checking what the VM tells it. */
public class Handles {
    static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
    static final MethodType TEXT = methodType(String.class);

    interface Named {
        String name();

        default String greeting() {
            return "hello";
        }
    }

    abstract static class Base implements Named {
        long count;
        static String shared = "initial";

        String kind() {
            return "base";
        }
    }

    static class Derived extends Base {
        @Override
        public String name() {
            return "name";
        }

        @Override
        String kind() {
            return "derived";
        }

        private String secret() {
            return "secret";
        }

        static MethodHandle superKind() throws Exception {
            return MethodHandles.lookup().findSpecial(Base.class, "kind", TEXT, Derived.class);
        }
    }

    static double mix(byte b, long j, float f, double d) {
        return b + j + f + d;
    }

    public static void main(String[] args) throws Throwable {
        calls();
        fields();
        errors();
        MutableCallSite site = new MutableCallSite(MethodHandles.constant(int.class, 1));
        MethodHandle invoker = site.dynamicInvoker();
        int sum = 0;
        for (int i = 0; i < 2 * Check.HOT; i++) {
            if (i == Check.HOT) site.setTarget(MethodHandles.constant(int.class, 2));
            sum += (int) invoker.invokeExact();
        }
        Check.equal(3 * Check.HOT, sum);
    }

    static void calls() throws Throwable {
        Derived object = (Derived) LOOKUP.findConstructor(Derived.class, methodType(void.class)).invokeExact();
        Check.equal("derived", LOOKUP.findVirtual(Base.class, "kind", TEXT).invoke(object));
        Check.equal("base", Derived.superKind().invoke(object));
        Check.equal("secret", LOOKUP.findVirtual(Derived.class, "secret", TEXT).invoke(object));
        for (Class<?> named : new Class<?>[] {Named.class, Base.class, Derived.class}) {
            Check.equal("name", LOOKUP.findVirtual(named, "name", TEXT).invoke(object));
            Check.equal("hello", LOOKUP.findVirtual(named, "greeting", TEXT).invoke(object));
            Check.equal(object.toString(), LOOKUP.findVirtual(named, "toString", TEXT).invoke(object));
            Check.equal("name", LOOKUP.unreflect(named.getMethod("name")).invoke(object));
        }
        MethodHandle lookup = LOOKUP.findStatic(MethodHandles.class, "lookup", methodType(MethodHandles.Lookup.class));
        Check.contains(((MethodHandles.Lookup) lookup.invokeExact()).lookupClass().getName(), "invoke.Handles");

        MethodHandle mix = LOOKUP.findStatic(Handles.class, "mix",
                methodType(double.class, byte.class, long.class, float.class, double.class));
        MethodHandle bound = MethodHandles.insertArguments(mix, 1, 1L << 40);
        for (int i = 0; i < Check.HOT; i++) Check.equal(0x1p40 + i, (double) bound.invokeExact((byte) 0, 0f, (double) i));
        Check.equal(10.0, mix.invokeWithArguments((byte) 1, 2, 3, 4));
        Check.thrown(WrongMethodTypeException.class, () -> mix.invokeExact());

        MethodHandleInfo info = LOOKUP.revealDirect(LOOKUP.findVirtual(String.class, "length", methodType(int.class)));
        Check.equal("invokeVirtual java.lang.String.length:()int", info.toString());
    }

    static void fields() throws Throwable {
        Base object = new Derived();
        LOOKUP.findSetter(Derived.class, "count", long.class).invoke(object, 5);
        Check.equal(5, (long) LOOKUP.unreflectGetter(Base.class.getDeclaredField("count")).invokeExact(object));
        LOOKUP.findStaticSetter(Base.class, "shared", String.class).invokeExact("changed");
        Check.equal("changed", LOOKUP.findStaticVarHandle(Derived.class, "shared", String.class).getVolatile());

        VarHandle count = LOOKUP.findVarHandle(Base.class, "count", long.class);
        for (int i = 0; i < Check.HOT; i++) Check.equal(5 + i, (long) count.getAndAdd(object, 1L));
        VarHandle elements = MethodHandles.arrayElementVarHandle(String[].class);
        String[] array = {"a"};
        Check.that(elements.compareAndSet(array, 0, "a", "b") && !elements.compareAndSet(array, 0, "a", "c"));
        Check.equal("b", array[0]);
    }

    static void errors() throws Exception {
        Check.thrown(NoSuchMethodException.class, () -> LOOKUP.findVirtual(Base.class, "missing", TEXT));
        Check.thrown(NoSuchMethodException.class, () -> LOOKUP.findConstructor(Derived.class, methodType(void.class, int.class)));
        Check.thrown(NoSuchFieldException.class, () -> LOOKUP.findGetter(Base.class, "count", int.class));
        Check.thrown(IllegalAccessException.class, () -> LOOKUP.findStatic(Base.class, "kind", TEXT));
        Check.thrown(IllegalAccessException.class, () -> LOOKUP.findStaticGetter(Base.class, "count", long.class));
        Check.thrown(IllegalAccessException.class, () -> LOOKUP.findGetter(String.class, "hash", int.class));
        MethodHandle kind = LOOKUP.findVirtual(Base.class, "kind", TEXT);
        Check.thrown(NullPointerException.class, () -> kind.invoke((Base) null));
    }
}
