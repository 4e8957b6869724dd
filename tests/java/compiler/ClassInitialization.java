// stress: deopt
package compiler;

import static support.Opaque.opaque;

import support.Check;

/** Compiled code initializes a class exactly when the interpreter would: not earlier, not twice, and not past another thread. */
public class ClassInitialization {
    static final StringBuffer log = new StringBuffer();

    static int note(char letter) {
        log.append(letter);
        return letter;
    }

    static class Read { static int value = note('r'); }
    static class Written { static int value = note('w'); }
    static class Called { static { note('c'); } static int one() { return 1; } }
    interface WithDefault { int VALUE = note('d'); default void method() {} }
    interface Bare { int VALUE = note('!'); }
    static class Parent implements Bare { static { note('p'); } }
    static class Created extends Parent implements WithDefault { static { note('n'); } }
    static class Untouched { static { note('!'); } }
    static class Failing { static int value = 1 / opaque(0); }

    static int touch(int which) {
        switch (which) {
            case 1: return Read.value;
            case 2: return Written.value = 5;
            case 3: return Called.one();
            case 4: new Created(); return 4;
            case 5: return new Untouched[2].length + (opaque(log) == (Object) Untouched.class ? 1 : 0);
            case 6: return Failing.value;
            default: return 0;
        }
    }

    static void onFirstUse() {
        int[] results = {0, 'r', 5, 1, 4, 2};
        String[] logs = {"", "r", "rw", "rwc", "rwcpdn", "rwcpdn"};
        for (int which = 0; which < results.length; which++) {
            for (int i = 0; i < Check.HOT; i++) Check.equal(results[which], touch(opaque(which)));
            Check.equal(logs[which], log.toString());
        }
        Check.equal(5, Written.value);
        Check.same(ArithmeticException.class, Check.thrown(ExceptionInInitializerError.class, () -> touch(6)).getCause().getClass());
        for (int i = 0; i < 100; i++) Check.thrown(NoClassDefFoundError.class, () -> touch(6));
    }

    static int readSlow() { return Slow.FINAL; }
    static int callSlow() { return Slow.constant(); }

    static volatile boolean slowIsReady;
    static volatile int seen;
    static final Thread reader = new Thread(() -> seen += readSlow());
    static volatile boolean callerWaited;
    static final Thread caller = new Thread(() -> callerWaited = callSlow() == 3 && slowIsReady);

    /** Its users get hot while it is half initialized. They may neither fold the unset final nor drop their checks. */
    static class Slow {
        static final int FINAL;

        static {
            for (int i = 0; i < 5 * Check.HOT; i++) Check.equal(3, readSlow() + callSlow());
            reader.start();
            caller.start();
            try {
                Thread.sleep(30);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            FINAL = opaque(42);
            slowIsReady = true;
        }

        static int constant() { return 3; }
    }

    public static void main(String[] args) throws InterruptedException {
        onFirstUse();
        Check.equal(42, readSlow());
        reader.join();
        caller.join();
        Check.equal(42, seen);
        Check.that(callerWaited);
    }
}
