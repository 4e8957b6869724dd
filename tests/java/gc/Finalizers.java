// stress: gc
package gc;

import java.lang.ref.*;
import java.util.concurrent.atomic.AtomicInteger;
import support.Check;

/** Finalizers run once and may revive their objects; phantom references and Cleaners wait for them. */
@SuppressWarnings({"deprecation", "removal"})
public class Finalizers implements Cloneable {
    static final AtomicInteger finalized = new AtomicInteger();
    static final AtomicInteger cleaned = new AtomicInteger();
    static volatile Finalizers revived;
    static WeakReference<Object> weak;
    static PhantomReference<Object> phantom;

    final int[] payload = {42};
    boolean revives;

    @Override
    protected void finalize() {
        if (revives) revived = this;
        finalized.incrementAndGet();
    }

    static void dropReviving(Cleaner cleaner) {
        Finalizers object = new Finalizers();
        object.revives = true;
        weak = new WeakReference<>(object);
        phantom = new PhantomReference<>(object, null);
        cleaner.register(object, cleaned::incrementAndGet);
    }

    static void dropClones() throws Exception {
        for (int i = 0; i < 100; i++) new Finalizers().clone();
    }

    public static void main(String[] args) throws Exception {
        Cleaner cleaner = Cleaner.create();
        dropReviving(cleaner);
        Garbage.collectUntil(() -> finalized.get() == 1);
        System.gc();
        Check.equal(42, revived.payload[0]);
        Check.that(weak.get() == null && !phantom.refersTo(null) && cleaned.get() == 0);

        revived = null;
        Garbage.collectUntil(() -> cleaned.get() == 1);
        Check.that(phantom.refersTo(null) && finalized.get() == 1);

        dropClones();
        Garbage.collectUntil(() -> finalized.get() == 201);
    }
}
