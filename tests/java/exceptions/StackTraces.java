// stress: deopt
// options: -XX:-OmitStackTraceInFastThrow
package exceptions;

import static support.Opaque.opaque;

import java.util.function.IntUnaryOperator;
import support.Check;

/** Traces name the exact method and line through inlined frames. Expected lines count from the line of `FIRST`. */
public class StackTraces {
    static final int FIRST = new Throwable().getStackTrace()[0].getLineNumber();
    static int leaf(int kind, int[] array) {
        if (kind == 0) throw new Custom();
        int element = array[kind - 1];
        return 10 / element;
    }
    static int middle(int kind, int[] array) {
        if (kind % 2 == 0) return leaf(kind, array);
        return leaf(kind, array) + 1;
    }
    static int viaLambda(int kind, int[] array) {
        IntUnaryOperator lambda = k ->
                middle(k, array);
        return lambda.applyAsInt(kind);
    }
    static class Built {
        Built(int kind, int[] array) { viaLambda(kind, array); }
    }

    /** An exception's own constructors are left out of its trace. */
    static class Custom extends IllegalStateException {}

    static void expect(int kind, int[] array, int... lines) {
        String[] methods = {"leaf", "middle", "lambda$viaLambda$0", "viaLambda", "<init>"};
        try {
            new Built(kind, array);
            Check.equal(0, lines.length);
        } catch (RuntimeException e) {
            StackTraceElement[] trace = e.getStackTrace();
            Check.equal(7, trace.length);
            for (int i = 0; i < methods.length; i++) {
                Check.equal(methods[i], trace[i].getMethodName());
                Check.equal(lines[i], trace[i].getLineNumber() - FIRST);
                Check.equal("StackTraces.java", trace[i].getFileName());
            }
            Check.equal("exceptions.StackTraces$Built", trace[4].getClassName());
        }
    }

    static int depth(int calls) {
        return calls == 0 ? new Throwable().getStackTrace().length : depth(calls - 1);
    }

    public static void main(String[] args) {
        int[] array = {0, 5};
        for (int i = 0; i < 2 * Check.HOT; i++) {
            expect(opaque(2), array);
            if (i % 20 != 0 || i > 100 && i < Check.HOT) continue;
            expect(0, array, 2, 7, 12, 13, 16);
            expect(1, array, 4, 8, 12, 13, 16);
            expect(4, array, 3, 7, 12, 13, 16);
            expect(1, null, 3, 8, 12, 13, 16);
            Check.equal(12, depth(10));
        }
        Check.equal(1024, depth(2000));
    }
}
