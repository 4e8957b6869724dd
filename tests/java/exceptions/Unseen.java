// options: -XX:-OmitStackTraceInFastThrow
// stress: deopt
package exceptions;

import support.Check;
import support.NoInline;

/** A check that fails often makes no exception if its handler ignores it, and a whole one in every other case. */
public class Unseen {
    static int cleanUps;

    static int quotient(int divisor) {
        return 6 / divisor; // done escape in ignored: never looks
    }

    @NoInline
    static int ignored(int[] numbers, int index, Object text) {
        int stage = 1;
        try {
            int divisor = numbers[index]; // done escape: never looks
            stage = 2;
            stage += quotient(divisor);
            return stage + ((String) text).length();
        } catch (IllegalStateException | ArrayStoreException other) {
            return -100;
        } catch (IndexOutOfBoundsException unused) {
            return -10 - stage;
        } catch (NullPointerException unused) {
            return -20 - stage;
        } catch (RuntimeException unused) {
            return -30 - stage;
        }
    }

    @NoInline
    static Object seenLater(int[] numbers, int index, boolean wantsIt) {
        try {
            return numbers[index]; // missed escape: stack trace
        } catch (RuntimeException failure) {
            cleanUps++;
            return wantsIt ? failure : null;
        }
    }

    static synchronized int lockedFirst(int[] numbers) {
        return numbers[0];
    }

    @NoInline
    static int throughFinallyAndLock(int[] numbers, int divisor) {
        try {
            try {
                return 6 / divisor;
            } finally {
                cleanUps++;
            }
        } catch (ArithmeticException unused) {
            try {
                return lockedFirst(numbers);
            } catch (NullPointerException alsoUnused) {
                return -1;
            }
        }
    }

    public static void main(String[] args) {
        int[] numbers = {3, 0};
        for (int i = 0; i < Check.HOT; i++) {
            Check.equal(6, ignored(numbers, 0, "ab"));
            Check.equal(-11, ignored(numbers, 2, "ab"));
            Check.equal(-21, ignored(null, 0, "ab"));
            Check.equal(-24, ignored(numbers, 0, null));
            Check.equal(-32, ignored(numbers, 1, "ab"));
            Check.equal(-34, ignored(numbers, 0, numbers));
            Check.same(null, seenLater(numbers, 2, false));
            Check.equal(3, seenLater(numbers, 0, false));
            Check.equal(2, throughFinallyAndLock(null, 3));
            Check.equal(3, throughFinallyAndLock(numbers, 0));
            Check.equal(-1, throughFinallyAndLock(null, 0));
        }
        Check.equal(4 * Check.HOT, cleanUps);
        Check.that(!Thread.holdsLock(Unseen.class));
        Throwable failure = (Throwable) seenLater(numbers, 5, true);
        Check.equal("Index 5 out of bounds for length 2", failure.getMessage());
        Check.equal("seenLater", failure.getStackTrace()[0].getMethodName());
    }
}
