// stress: gc deopt
package compiler;

import static support.Opaque.opaque;

import support.Check;

/** Loading a class invalidates code that assumed a method had no override, even while that code runs. */
public class LateOverride {
    static final int TRIPS = 60000;

    static class A { int value() { return 1; } }
    static class LateA extends A { int value() { return 2; } }

    static class B { int value() { return 1; } }
    static class LateB extends B { int value() { return 2; } }

    static class C { int value() { return 1; } }
    static class LateC extends C { int value() { return 2; } }

    interface D { default int value() { return 1; } }
    static class OnlyD implements D {}
    static class Unrelated { public int value() { return 2; } }
    static class LateD extends Unrelated implements D {}

    static class E { int value() { return 1; } }
    static class LateE extends E { int value() { return 2; } }

    /** By name, so that not even the verifier loads the class early. */
    @SuppressWarnings("unchecked")
    static <T> T create(String name) {
        try {
            return (T) Class.forName("compiler.LateOverride$".concat(name)).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int call(A a) { return a.value(); }
    static int call(D d) { return d.value(); }

    static void betweenCalls() {
        A a = new A();
        D d = new OnlyD();
        for (int i = 0; i < TRIPS; i++) Check.equal(2, call(opaque(a)) + call(opaque(d)));
        Check.equal(2, call(LateOverride.<A>create("LateA")));
        Check.equal(2, call(LateOverride.<D>create("LateD")));
        Check.equal(2, call(a) + call(d));
    }

    static B current = new B();

    static int replace(boolean now) {
        if (now) current = create("LateB");
        return 10;
    }

    /** Several activations are live at the load, holding locks and half-evaluated expressions. */
    static double underneath(int depth, boolean now, Object lock) {
        long wide = (long) depth << 40;
        int[] fresh = {depth};
        synchronized (lock) {
            double result = 0.5 + (depth == 0 ? replace(now) : underneath(depth - 1, now, lock)) + current.value();
            Check.that(Thread.holdsLock(lock) && wide >> 40 == fresh[0]);
            return result;
        }
    }

    static void duringCalls() {
        Object lock = new Object();
        for (int i = 0; i < TRIPS / 10; i++) Check.equal(16.0, underneath(3, opaque(false), lock));
        Check.equal(20.0, underneath(3, true, lock));
        Check.that(!Thread.holdsLock(lock));
    }

    static E thrower = new E();

    /** The invalidated frame is next entered at a handler, not at a return address. */
    static int catching(Runnable callee) {
        try {
            callee.run();
            return thrower.value();
        } catch (IllegalStateException e) {
            return 10 * thrower.value();
        }
    }

    static void duringThrow() {
        IllegalStateException exception = new IllegalStateException();
        for (int i = 0; i <= TRIPS / 10; i++) {
            boolean last = i == TRIPS / 10;
            Check.equal(last ? 20 : 10, catching(() -> {
                if (last) thrower = create("LateE");
                throw exception;
            }));
        }
    }

    static volatile C shared = new C();
    static volatile int spins;

    static void fromAnotherThread() throws InterruptedException {
        Thread spinner = new Thread(() -> {
            while (shared.value() == 1) spins++;
        });
        spinner.setDaemon(true);
        spinner.start();
        while (spins < 5 * TRIPS) Thread.sleep(1);
        Thread.sleep(20);
        shared = create("LateC");
        spinner.join(30000);
        Check.that(!spinner.isAlive(), "the spinning thread still calls the overridden method");
    }

    public static void main(String[] args) throws InterruptedException {
        betweenCalls();
        duringCalls();
        duringThrow();
        fromAnotherThread();
    }
}
