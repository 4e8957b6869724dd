// stress: deopt
package compiler;

import java.util.concurrent.CountDownLatch;
import support.Check;
import support.NoInline;

/** Code may assume that a type has one implementation only until a second is loaded, even in a running frame. */
public class SoleImplementation {
    abstract static class Meter { abstract int read(); }
    abstract static class Digital extends Meter {}
    static class Small extends Digital { int read() { return 1; } }
    static class Large extends Digital { int read() { return 2; } }

    interface Marked {}
    interface Stamped extends Marked {}
    static class Letter implements Marked {}
    static class Parcel implements Stamped {}

    interface Task { int cost(); }
    static class Chore implements Task { public int cost() { return 5; } }

    static class Base { int rank() { return 1; } }
    static class Sibling extends Base { int rank() { return 2; } }
    static class Leaf extends Base {}
    static class Twig extends Leaf { int rank() { return 3; } }

    static volatile Meter meter;
    static volatile Object item;

    static Object create(String name) throws ReflectiveOperationException {
        return Class.forName("compiler.SoleImplementation$" + name).getDeclaredConstructor().newInstance();
    }

    @NoInline static int awaitOtherReading(CountDownLatch isHot) {
        for (int i = 0;; i++) {
            int reading = meter.read(); // done devirtualize: the only loaded implementation of compiler.SoleImplementation$Meter
            if (reading != 1) return reading;
            if ((i & 0x3fff) == 0 && i >= 0) isHot.countDown();
        }
    }

    @NoInline static boolean isMarked(Object object) {
        return object instanceof Marked; // done typecheck: only loaded implementation
    }

    @NoInline static boolean isMarkedAfter(Runnable action) {
        action.run();
        return item instanceof Marked; // done typecheck: only loaded implementation
    }

    @NoInline static int cost(Object task) {
        return ((Task) task).cost(); // done typecheck: only loaded implementation // done inline: Chore.cost
    }

    @NoInline static int rank(Leaf leaf) {
        return leaf.rank(); // done devirtualize: no loaded class extends the receiver's
    }

    @NoInline static boolean isLeaf(Object object) {
        return object instanceof Leaf; // done typecheck: no loaded class extends it
    }

    @NoInline static void store(Leaf[] leaves, Leaf leaf) {
        leaves[0] = leaf; // done storecheck: no loaded class extends it
    }

    static void firstSubclass() throws Exception {
        Leaf leaf = new Leaf();
        Object sibling = new Sibling();
        for (int i = 0; i < Check.HOT; i++) {
            Check.equal(1, rank(leaf));
            Check.equal(i % 2 == 0, isLeaf(i % 2 == 0 ? leaf : sibling));
            store(new Leaf[1], leaf);
        }
        Leaf twig = (Leaf) create("Twig");
        Check.equal(3, rank(twig));
        Check.that(isLeaf(twig));
        Check.thrown(ArrayStoreException.class, () -> store((Leaf[]) java.lang.reflect.Array.newInstance(twig.getClass(), 1), leaf));
    }

    static void loopInAnotherThread() throws Exception {
        meter = (Meter) create("Small");
        CountDownLatch isHot = new CountDownLatch(8);
        int[] result = new int[1];
        Thread reader = new Thread(() -> result[0] = awaitOtherReading(isHot));
        reader.start();
        isHot.await();
        meter = (Meter) create("Large");
        reader.join();
        Check.equal(2, result[0]);
    }

    static class Loader implements Runnable {
        String name;

        @NoInline public void run() {
            try {
                if (name != null) item = create(name);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }
    }

    static void frameThatLoads() throws Exception {
        Object[] objects = {create("Letter"), "text", null};
        Loader loader = new Loader();
        for (int i = 0; i < Check.HOT; i++) {
            item = objects[i % 3];
            Check.equal(i % 3 == 0, isMarked(item));
            Check.equal(i % 3 == 0, isMarkedAfter(loader));
        }
        loader.name = "Parcel";
        Check.that(isMarkedAfter(loader));
        Check.that(isMarked(item));
    }

    static void lambdaAsSecond() throws Exception {
        Object chore = create("Chore");
        for (int i = 0; i < Check.HOT; i++) Check.equal(5, cost(chore));
        Check.thrown(ClassCastException.class, () -> cost("text"));
        Check.equal(7, cost((Task) () -> 7));
    }

    public static void main(String[] args) throws Exception {
        loopInAnotherThread();
        frameThatLoads();
        lambdaAsSecond();
        firstSubclass();
    }
}
