// stress: gc
package threads;

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import support.Check;

/** All threads agree on interned strings, which are held weakly. */
public class Interning {
    public static void main(String[] args) throws Exception {
        for (String literal : new String[] {"", "plain", "caf\u00e9", "a\0b", "\u20ac1", "\ud83d\ude00", "\ud83d"}) {
            Check.same(literal, new String(literal.toCharArray()).intern());
        }
        Check.that("\u0101".intern() != "\1\1".intern());

        AtomicReferenceArray<String> first = new AtomicReferenceArray<>(5000);
        Threads.inParallel(3, () -> {
            for (int i = 0; i < first.length(); i++) {
                String interned = Integer.toString(i, 7).intern();
                first.compareAndSet(i, null, interned);
                Check.same(first.get(i), interned);
            }
        });

        WeakReference<String> dropped = new WeakReference<>(Long.toString(-987654321L).intern());
        System.gc();
        Check.same(null, dropped.get());
        Check.same(first.get(4321), Integer.toString(4321, 7).intern());
    }
}
