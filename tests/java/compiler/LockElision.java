// stress: gc deopt
package compiler;

import support.Check;
import support.NoInline;

/** Locks go where no other thread can tell, and still exclude where one can. */
public class LockElision {
    static final class Counter {
        int count;

        synchronized void add(int amount) {
            count += amount; // done lock in local: no other thread // done lock in twice: it stays locked // never lock in apart
        }
    }

    static volatile Counter published;

    @NoInline static int local(int trips) {
        Counter counter = new Counter();
        for (int i = 0; i < trips; i++) counter.add(i);
        return counter.count;
    }

    @NoInline static void twice(Counter counter) {
        counter.add(1);
        counter.add(2);
    }

    @NoInline static boolean isHeld(Object object) { return Thread.holdsLock(object); }

    @NoInline static boolean apart(Counter counter) {
        counter.add(1);
        boolean held = isHeld(counter);
        counter.add(2);
        return held;
    }

    @NoInline static boolean escapesLocked() {
        Counter counter = new Counter();
        boolean held;
        synchronized (counter) {
            synchronized (counter) {
                published = counter;
            }
            held = isHeld(counter);
        }
        return held && !isHeld(counter);
    }

    /** A small Integer is shared with every thread, however local it looks. */
    @NoInline static boolean locksBox(int value, Integer cached) {
        synchronized (Integer.valueOf(value)) { // never lock
            return isHeld(cached);
        }
    }

    public static void main(String[] args) throws Exception {
        Counter shared = new Counter();
        Thread other = new Thread(() -> {
            for (int i = 0; i < 10 * Check.HOT; i++) twice(shared);
        });
        other.start();
        for (int i = 0; i < Check.HOT; i++) {
            Check.equal(10, local(5));
            twice(shared);
            Check.equal(false, apart(shared));
            Check.that(escapesLocked());
            Check.equal(i % 200 < 128, locksBox(i % 200, i % 200));
        }
        other.join();
        Check.equal(36 * Check.HOT, shared.count);
    }
}
