// options: -Xmx32m
// stress: gc
package gc;

import java.lang.ref.*;
import java.util.*;
import support.Check;

/** Each strength of reference is cleared and enqueued when it should be, and no sooner. */
public class References {
    public static void main(String[] args) throws Exception {
        weakAndPhantom();
        weakInYoungCollections();
        clearedByHand();
        softUntilMemoryIsShort();
        weakHashMap();
    }

    static void weakAndPhantom() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object[] holder = {new Object()};
        WeakReference<Object> weak = new WeakReference<>(holder[0], queue);
        PhantomReference<Object> phantom = new PhantomReference<>(holder[0], queue);
        System.gc();
        Check.that(weak.get() == holder[0] && weak.refersTo(holder[0]) && phantom.refersTo(holder[0]));
        Check.that(!weak.refersTo(null) && phantom.get() == null && queue.poll() == null);

        holder[0] = null;
        System.gc();
        Check.that(weak.get() == null && phantom.refersTo(null));
        Check.equal(Set.of(weak, phantom), Set.of(queue.remove(), queue.remove()));
    }

    static void weakInYoungCollections() {
        System.gc();
        Object kept = new Object();
        WeakReference<Object> toKept = new WeakReference<>(kept);
        WeakReference<Object> toDropped = new WeakReference<>(new Object());
        Garbage.make(40);
        Check.same(kept, toKept.get());
        Check.same(null, toDropped.get());
    }

    static void clearedByHand() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        WeakReference<Object> cleared = new WeakReference<>(new Object(), queue);
        cleared.clear();
        System.gc();
        Check.that(cleared.refersTo(null) && queue.remove(20) == null);
    }

    static void softUntilMemoryIsShort() {
        SoftReference<Object> soft = new SoftReference<>(new byte[1000]);
        WeakReference<Object> weak = new WeakReference<>(soft.get());
        System.gc();
        Check.that(soft.get() != null && weak.get() != null);

        List<SoftReference<Object>> cache = new ArrayList<>();
        for (int i = 0; i < 1000; i++) cache.add(new SoftReference<>(new byte[100_000]));
        Check.same(null, cache.get(0).get());
    }

    static void weakHashMap() throws Exception {
        Map<Object, Integer> map = new WeakHashMap<>();
        Object[] keys = new Object[2000];
        for (int i = 0; i < keys.length; i++) map.put(keys[i] = new Object(), i);
        for (int i = 1; i < keys.length; i += 2) keys[i] = null;
        Garbage.collectUntil(() -> map.size() == 1000);
        for (int i = 0; i < keys.length; i += 2) Check.equal(i, (int) map.get(keys[i]));
    }
}
