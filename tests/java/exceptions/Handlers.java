// stress: gc deopt
package exceptions;

import static support.Opaque.opaque;

import org.objectweb.asm.Opcodes;
import support.Check;
import support.Generated;

/** Which handler runs, in what order, and what it sees of the locals. */
public class Handlers implements Opcodes {
    static class Signal extends RuntimeException {
        final int value;

        Signal(int value) {
            super(null, null, true, false);
            this.value = value;
        }
    }

    static class Urgent extends Signal {
        Urgent() { super(-1); }
    }

    static int steps;

    static void step(int digit) { steps = steps * 10 + digit; }

    static void raise(int kind) {
        if (kind == 1) throw new Signal(1);
        if (kind == 2) throw new Urgent();
        if (kind == 3) throw new IllegalStateException();
        if (kind == 4) throw new InternalError();
    }

    static synchronized void middle(int kind) {
        try {
            raise(kind);
            step(1);
        } catch (Urgent e) {
            step(2);
            throw new Signal(2);
        } catch (Signal e) {
            step(3);
        } finally {
            step(4);
        }
    }

    static int order(int kind, Object lock) {
        steps = 0;
        try {
            synchronized (lock) {
                middle(kind);
                step(5);
            }
        } catch (Signal | IllegalStateException e) {
            step(6);
        } catch (Throwable e) {
            step(7);
        }
        Check.that(!Thread.holdsLock(lock) && !Thread.holdsLock(Handlers.class));
        return steps;
    }

    /** One handler is reached from four places, each with other values in the locals. */
    static double locals(int failAt) {
        int i = 1;
        long l = 10;
        double d = 0.5;
        String s = "";
        try {
            raise(failAt == 0 ? 1 : 0);
            i = 2;
            s = "x".repeat(100);
            raise(failAt == 1 ? 1 : 0);
            l = 20;
            opaque(1 / (failAt - 2));
            d = 0.25;
            opaque(new int[3][failAt]);
            opaque((new int[3])[failAt]);
            return 0;
        } catch (RuntimeException e) {
            return i + l + d + s.length();
        }
    }

    @SuppressWarnings("finally")
    static int finallyWins(int kind) {
        try {
            raise(kind);
            return 1;
        } finally {
            if (kind != 0) return 2;
        }
    }

    static int inLoop(int trips) {
        int sum = 0;
        for (int i = 0; i < trips; i++) {
            try {
                if (i % 3 == 0) throw new Signal(i);
                if (i % 3 == 1) continue;
                sum += 1000;
            } catch (Signal e) {
                sum += e.value;
            } finally {
                sum += 100;
            }
        }
        return sum;
    }

    static int unwind(int depth) {
        if (depth == 0) throw new Signal(0);
        try {
            return unwind(depth - 1);
        } catch (Signal e) {
            if (depth % 4 != 0) throw e;
            throw new Signal(e.value + depth);
        }
    }

    static void suppressed() {
        try (AutoCloseable first = () -> raise(2); AutoCloseable second = () -> raise(0)) {
            raise(1);
        } catch (Exception e) {
            Check.same(Signal.class, e.getClass());
            Check.equal(1, e.getSuppressed().length);
            Check.same(Urgent.class, e.getSuppressed()[0].getClass());
        }
    }

    static Generated unusualHandlers() {
        Generated subject = new Generated();
        // The handler covers itself, and the operand stack is not empty at the throw.
        subject.method("retry", "(I)I", code -> code.handler("catch", "end", "catch", null)
                .op(ICONST_0).local(ISTORE, 1).op(ACONST_NULL)
                .at("catch").op(POP, DCONST_1).increment(1, 1).increment(0, 1).push(60).local(ILOAD, 0).op(ICONST_4, IDIV, IDIV)
                .at("end").local(ILOAD, 1).op(IADD, IRETURN));
        return subject;
    }

    public static void main(String[] args) throws Throwable {
        int[] orders = {145, 345, 246, 46, 47};
        double[] sums = {11.5, 112.5, 122.5, 122.25};
        Object lock = new Object();
        Generated subject = unusualHandlers();
        for (int i = 0; i < Check.HOT; i++) Check.equal(145, order(opaque(0), lock));
        for (int i = 0; i < Check.HOT; i++) {
            Check.equal(orders[i % 5], order(i % 5, lock));
            Check.equal(sums[i % 4], locals(i % 4));
            Check.equal(1 + i % 2, finallyWins(i % 2));
            Check.equal(2709, inLoop(opaque(7)));
            Check.equal(12, Check.thrown(Signal.class, () -> unwind(9)).value);
            Check.equal((Object) 62, subject.call("retry", 2));
            suppressed();
        }
    }
}
