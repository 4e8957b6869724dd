// stress: deopt
package compiler;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import support.Check;
import support.NoInline;

/** Loads and stores go only if nothing could tell: no alias, no handler, no other thread and no collector. */
public class RedundantAccesses {
    int a, b;
    volatile int flag;

    record Holder(Object resource) {}

    @NoInline void touch() { a++; }

    @NoInline int loadedTwice() {
        int first = a;
        b = 1;
        return first + a; // done load: a is known
    }

    @NoInline int acrossCall() {
        int first = a;
        touch();
        return a - first; // missed load: a is read again
    }

    @NoInline int acrossVolatile() {
        int first = a;
        int seen = flag;
        return first + seen + a; // never load
    }

    @NoInline int acrossAlias(RedundantAccesses other) {
        a = 1;
        other.a = 2;
        return a; // never load
    }

    @NoInline void overwritten(int value) {
        a = 1;
        b = value;
        a = value; // done load: overwrites a
    }

    @NoInline int seenThroughAlias(RedundantAccesses other) {
        other.b = 0;
        a = 1;
        int seen = other.a;
        a = 2; // never load
        return seen;
    }

    @NoInline void seenByHandler(int divisor) {
        a = 1;
        a = 10 / divisor; // never load
    }

    @NoInline static boolean survives(WeakReference<Object> reference, boolean collects) {
        if (collects) System.gc();
        return reference.get() != null;
    }

    @NoInline static boolean fenced(boolean collects) {
        Object object = new Object();
        boolean alive = survives(new WeakReference<>(object), collects);
        Reference.reachabilityFence(object);
        return alive;
    }

    @NoInline static Object resource() { return new Object(); }

    @NoInline static boolean fencedThroughHolder(boolean collects) {
        Holder holder = new Holder(resource()); // done escape: never allocated
        boolean alive = survives(new WeakReference<>(holder.resource), collects);
        Reference.reachabilityFence(holder);
        return alive;
    }

    public static void main(String[] args) {
        RedundantAccesses one = new RedundantAccesses(), two = new RedundantAccesses();
        for (int i = 0; i < Check.HOT; i++) {
            boolean isSame = i % 2 == 0, isLast = i == Check.HOT - 1;
            one.overwritten(i);
            Check.equal(2 * i, one.loadedTwice());
            Check.equal(2 * i, one.acrossVolatile());
            Check.equal(1, one.acrossCall());
            Check.equal(isSame ? 2 : 1, one.acrossAlias(isSame ? one : two));
            Check.equal(isSame ? 1 : 2, one.seenThroughAlias(isSame ? one : two));
            one.seenByHandler(2);
            Check.that(fenced(isLast));
            Check.that(fencedThroughHolder(isLast));
        }
        Check.thrown(ArithmeticException.class, () -> one.seenByHandler(0));
        Check.equal(1, one.a);
    }
}
