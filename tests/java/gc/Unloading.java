// stress: gc
package gc;

import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.function.Supplier;
import support.Check;

/** A loader's classes go when nothing refers to the loader, a class or an instance, and not before. */
public class Unloading {
    public static class Guest implements Supplier<Object>, Runnable {
        static final Object STATE = new int[] {7};

        public Object get() {
            return STATE;
        }

        public void run() {
            System.gc();
            if (((int[]) STATE)[0] != 7) throw new AssertionError();
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    interface Anchor {
        Object of(Class<?> guest) throws Exception;
    }

    static Object anchored;

    static Object instantiate(Class<?> guest) throws Exception {
        return guest.getConstructor().newInstance();
    }

    /** Returns a reference to what only a static field of the class holds. */
    static WeakReference<Object> load(boolean hidden, Anchor anchor) throws Exception {
        byte[] bytes = Unloading.class.getResourceAsStream("Unloading$Guest.class").readAllBytes();
        Class<?> guest = hidden ? MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass() : new Loader().define(bytes);
        anchored = anchor.of(guest);
        Supplier<?> instance = (Supplier<?>) instantiate(guest);
        for (int i = 0; i < Check.HOT; i++) instance.get();
        return new WeakReference<>(instance.get());
    }

    static void check(boolean hidden, Anchor anchor) throws Exception {
        WeakReference<Object> state = load(hidden, anchor);
        System.gc();
        Check.equal(new int[] {7}, state.get());
        if (anchored instanceof Runnable) ((Runnable) release()).run();
        anchored = null;
        Garbage.collectUntil(() -> state.refersTo(null));
    }

    static Object release() {
        Object object = anchored;
        anchored = null;
        return object;
    }

    public static void main(String[] args) throws Exception {
        check(false, Class::getClassLoader);
        for (boolean hidden : new boolean[] {false, true}) {
            check(hidden, guest -> guest);
            check(hidden, Unloading::instantiate);
            check(hidden, guest -> Array.newInstance(guest, 0));
        }
    }
}
