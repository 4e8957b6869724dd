// stress: deopt
package compiler;

import java.lang.invoke.MethodHandles;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import support.Check;
import support.NoInline;

/** What is inlined, and that inlined calls still count as frames. */
public class Inlining {
    static int mix(int x) {
        x = x * 31 + (x >>> 3); x = x * 31 + (x >>> 3); x = x * 31 + (x >>> 3); x = x * 31 + (x >>> 3);
        x = x * 31 + (x >>> 3); x = x * 31 + (x >>> 3); x = x * 31 + (x >>> 3); x = x * 31 + (x >>> 3);
        return x & 0;
    }

    static int mostlyDead(int x) {
        if (x < 0) return (x + "a" + x).length() + mix(x) + mix(x + 1) + mix(x + 2) + mix(x + 3) + mix(x + 4) + mix(x + 5) + mix(x + 6);
        return 1;
    }

    @NoInline static int byFrequency(int x) {
        int sum = mix(x); // done inline
        if (x % 16 == 0) {
            sum += mix(x); // missed inline: too large for how often it is called // never inline
            sum += mostlyDead(x); // done inline
        }
        return sum;
    }

    static int applyOften(IntUnaryOperator function, int x) {
        x = function.applyAsInt(x); x = function.applyAsInt(x); x = function.applyAsInt(x); x = function.applyAsInt(x);
        x = function.applyAsInt(x); x = function.applyAsInt(x); x = function.applyAsInt(x); x = function.applyAsInt(x);
        return function.applyAsInt(x); // done devirtualize in byArgument: the receiver's class is known
    }

    @NoInline static int byArgument(int x, IntUnaryOperator unknown) {
        if (x % 8 != 0) return 9;
        int known = applyOften(y -> y + 1, x); // done inline: it is passed a lambda
        return known - applyOften(unknown, x); // missed inline: applyOften
    }

    static int scramble(int x, int rounds) {
        for (int i = 0; i < rounds; i++) {
            x = x * 31 + (x >>> 3); x = x * 31 + (x >>> 3); x = x * 31 + (x >>> 3); x = x * 31 + (x >>> 3);
            x = x * 31 + (x >>> 3); x = x * 31 + (x >>> 3);
        }
        return x & 0;
    }

    @NoInline static int byLoop(int x) {
        return scramble(x, x % 2 + 30); // missed inline: its loop takes far longer
    }

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); // done inline // missed inline: recursive
    }

    static class Library {
        static Class<?> caller() {
            return MethodHandles.lookup().lookupClass(); // done inline in callerClass: MethodHandles.lookup
        }

        static Throwable create() { return new Throwable(); }

        static String walk() {
            return StackWalker.getInstance().walk(frames -> frames.limit(3).map(f -> f.getMethodName()).collect(Collectors.joining(" ")));
        }
    }

    @NoInline static Class<?> callerClass() { return Library.caller(); }

    static Throwable relay() { return Library.create(); } // done inline in trace: Library.create
    @NoInline static Throwable trace() { return relay(); }

    static String relayWalk() { return Library.walk(); } // done inline in walked: Library.walk
    @NoInline static String walked() { return relayWalk(); }

    public static void main(String[] args) {
        for (int i = 0; i < Check.HOT; i++) {
            mix(i);
            mostlyDead(i);
            applyOften(y -> y, i);
            Check.equal(i % 16 == 0 ? 1 : 0, byFrequency(i));
            Check.equal(9, byArgument(i, y -> y));
            Check.equal(0, byLoop(i));
            Check.equal(8, fibonacci(6));
            Check.same(Library.class, callerClass());
        }
        for (int i = 0; i < 400; i++) {
            StackTraceElement[] frames = trace().getStackTrace();
            Check.equal("create relay trace", frames[0].getMethodName() + " " + frames[1].getMethodName() + " " + frames[2].getMethodName());
            Check.equal(frames[1].getLineNumber() + 1, frames[2].getLineNumber());
            Check.equal("walk relayWalk walked", walked());
        }
    }
}
