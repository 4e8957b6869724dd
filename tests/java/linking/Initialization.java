package linking;

import java.util.concurrent.CountDownLatch;
import support.Check;

/** The order of initialization, its failure, and threads that race for it (JVMS 5.5). */
public class Initialization {
    static final StringBuilder order = new StringBuilder();

    static Object note(String name) {
        return order.append(name).append(' ');
    }

    interface Top { Object NOTE = note("Top"); default void top() {} }
    interface Plain extends Top { Object NOTE = note("Plain"); void plain(); }
    interface Defaulted { Object NOTE = note("Defaulted"); default void defaulted() {} }
    static class Base { static { note("Base"); } }
    static class Derived extends Base implements Plain, Defaulted {
        static { note("Derived"); }
        public void plain() {}
    }

    static class Broken { static int value = Integer.parseInt("x"); }
    static class Heir extends Broken {}
    static class Fatal { static { if (order != null) throw new AssertionError("as it is"); } }

    static class Recursive {
        static int before = read(), value = 7;
        static int read() { return value; }
    }

    static final CountDownLatch started = new CountDownLatch(1);

    static class Slow {
        static int value;
        static {
            started.countDown();
            System.gc(); // Those who wait must not hold up a collection.
            try { Thread.sleep(30); } catch (InterruptedException unexpected) { throw new AssertionError(); }
            System.gc();
            value++;
        }
    }

    public static void main(String[] args) throws Exception {
        Check.equal(0, new Derived[0].length);
        Check.equal("", order.toString());
        new Derived().plain();
        Check.equal("Base Top Defaulted Derived ", order.toString());
        Check.equal(0, Recursive.before);

        Throwable first = Check.thrown(ExceptionInInitializerError.class, null, () -> Broken.value++);
        Check.same(NumberFormatException.class, first.getCause().getClass());
        Throwable later = Check.thrown(NoClassDefFoundError.class, "Could not initialize class linking.Initialization$Broken", () -> new Heir());
        Check.equal("Exception java.lang.NumberFormatException: For input string: \"x\" [in thread \"main\"]", later.getCause().getMessage());
        Check.thrown(NoClassDefFoundError.class, "Could not initialize class linking.Initialization$Heir", () -> new Heir());
        Check.thrown(AssertionError.class, "as it is", () -> new Fatal());

        Thread initializer = new Thread(() -> new Slow());
        initializer.start();
        started.await();
        Check.equal(1, Slow.value);
        initializer.join();
    }
}
