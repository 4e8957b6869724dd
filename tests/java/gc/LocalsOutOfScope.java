// options: -Xmx48m
// stress: gc
package gc;

import java.lang.ref.WeakReference;
import support.Check;

/** A variable that has gone out of scope keeps nothing alive, and one in scope keeps its value. */
public class LocalsOutOfScope {
    static boolean isCollected(WeakReference<?> weak) {
        System.gc();
        return weak.refersTo(null);
    }

    static void previousTrip() {
        WeakReference<Object> weak = new WeakReference<>(null);
        String kept = "";
        for (int trip = 0; trip < 3; trip++) {
            Check.that(isCollected(weak));
            Object task = new Object();
            weak = new WeakReference<>(task);
            kept += trip;
        }
        Check.equal("012", kept);
    }

    static void handlerAndSwitch(int choice) {
        StringBuilder assigned;
        switch (choice) {
            case 0 -> assigned = new StringBuilder("zero");
            default -> assigned = new StringBuilder("other");
        }
        try {
            System.gc();
            assigned = assigned.append(1 / choice);
        } catch (ArithmeticException expected) {
            System.gc();
            Check.equal("zero", assigned.toString());
        }
    }

    static void roomForOnlyOne() {
        for (int trip = 0; trip < 4; trip++) {
            byte[] block = new byte[26 << 20];
            Check.equal(0, block[trip]);
        }
    }

    public static void main(String[] args) {
        previousTrip();
        handlerAndSwitch(0);
        roomForOnlyOne();
    }
}
