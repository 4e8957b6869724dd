// jdk: 17
package unsafe;

import java.lang.reflect.Field;
import jdk.internal.misc.Unsafe;
import support.Check;

/** Offsets, initialization, and instances that no constructor made. */
public class Classes {
    static final Unsafe U = Unsafe.getUnsafe();

    static class Lazy {
        static long shared = 77;
        int own = 5;
    }

    public static void main(String[] args) throws Exception {
        Field shared = Lazy.class.getDeclaredField("shared");
        Field own = Lazy.class.getDeclaredField("own");
        Check.same(Lazy.class, U.staticFieldBase(shared));
        Check.that(U.shouldBeInitialized(Lazy.class) && !U.shouldBeInitialized(int[].class));
        U.ensureClassInitialized(Lazy.class);
        Check.equal(77, U.getLong(Lazy.class, U.staticFieldOffset(shared)));
        Check.equal(5, U.getInt(new Lazy(), U.objectFieldOffset(own)));
        Check.thrown(IllegalArgumentException.class, () -> U.objectFieldOffset(shared));
        Check.thrown(IllegalArgumentException.class, () -> U.staticFieldOffset(own));
        Check.thrown(InternalError.class, () -> U.objectFieldOffset(Lazy.class, "missing"));

        Check.equal(16, U.arrayBaseOffset(long[].class));
        Check.equal(2, U.arrayIndexScale(char[].class));
        Check.equal(4, U.arrayIndexScale(String[].class));

        Check.equal(0, ((Lazy) U.allocateInstance(Lazy.class)).own);
        Check.thrown(InstantiationException.class, "java.lang.Runnable", () -> U.allocateInstance(Runnable.class));
        Check.thrown(InstantiationException.class, "[I", () -> U.allocateInstance(int[].class));
        Check.thrown(InstantiationException.class, null, () -> U.allocateInstance(int.class));
        Check.thrown(IllegalAccessException.class, () -> U.allocateInstance(Class.class));
        Check.thrown(Exception.class, "checked", () -> U.throwException(new Exception("checked")));

        byte[] bytes = Classes.class.getResourceAsStream("Classes$Lazy.class").readAllBytes();
        ClassLoader loader = new ClassLoader(null) {};
        Class<?> copy = U.defineClass("unsafe.Classes$Lazy", bytes, 0, bytes.length, loader, null);
        Check.that(copy != Lazy.class && copy.getClassLoader() == loader);
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> U.defineClass(null, bytes, 1, bytes.length, loader, null));
    }
}
