// jdk: 17
// stress: gc
package reflection;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import support.Check;

/** Method.invoke and Constructor.newInstance: selection, conversions and errors. */
public class Invoking {
    interface Named {
        default String name() {
            return "default";
        }
    }

    static class Base implements Named {
        Base(long size) {
            if (size < 0) throw new IllegalStateException("negative");
        }

        private String secret() {
            return "base";
        }
    }

    static class Derived extends Base {
        Derived() {
            super(0);
        }

        String secret() {
            return "derived";
        }

        @Override
        public String name() {
            return "overridden";
        }
    }

    static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d, CharSequence text) {
        return z + " " + b + " " + c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + text;
    }

    static byte negate(short value) {
        return (byte) -value;
    }

    public static void main(String[] args) throws Exception {
        errors();
        Method all = Invoking.class.getDeclaredMethod("all", boolean.class, byte.class, char.class, short.class,
                int.class, long.class, float.class, double.class, CharSequence.class);
        Method name = Named.class.getMethod("name"), secret = Base.class.getDeclaredMethod("secret");
        // After 15 calls the JDK generates an accessor class.
        for (int i = 0; i < 20; i++) {
            Check.equal("true -1 c -2 65535 -4 5.0 0.5 null",
                    all.invoke(null, true, (byte) -1, 'c', (byte) -2, '\uffff', -4, 5L, 0.5f, null));
            Check.equal("default", name.invoke(new Base(1)));
            Check.equal("overridden", name.invoke(new Derived()));
            Check.equal("base", secret.invoke(new Derived()));
        }
    }

    static void errors() throws Exception {
        Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
        Method negate = Invoking.class.getDeclaredMethod("negate", short.class);
        Check.equal((Object) (byte) -3, negate.invoke("ignored", (short) 3));
        Check.thrown(illegal, "wrong number of arguments", () -> negate.invoke(null));
        Check.thrown(illegal, "argument type mismatch", () -> negate.invoke(null, 1));
        Check.thrown(illegal, "argument type mismatch", () -> negate.invoke(null, 'c'));
        Check.thrown(illegal, "argument type mismatch", () -> negate.invoke(null, "text"));
        Check.thrown(illegal, null, () -> negate.invoke(null, (Object) null));

        Method concat = String.class.getMethod("concat", String.class);
        Check.thrown(illegal, "argument type mismatch", () -> concat.invoke("a", 1));
        Check.thrown(illegal, "object is not an instance of declaring class", () -> concat.invoke(1, "a"));
        Check.thrown(NullPointerException.class, () -> concat.invoke(null, "a"));

        Constructor<Base> base = Base.class.getDeclaredConstructor(long.class);
        Check.same(Base.class, base.newInstance(1).getClass());
        Check.equal("negative", Check.thrown(InvocationTargetException.class, () -> base.newInstance(-1)).getCause().getMessage());

        Method invoke = MethodHandle.class.getMethod("invokeExact", Object[].class);
        Throwable cause = Check.thrown(InvocationTargetException.class,
                () -> invoke.invoke(MethodHandles.zero(int.class), (Object) new Object[0])).getCause();
        Check.equal("java.lang.UnsupportedOperationException: MethodHandle.invokeExact cannot be invoked reflectively", cause.toString());
    }
}
