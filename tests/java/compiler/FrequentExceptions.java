// options: -XX:-OmitStackTraceInFastThrow
// stress: deopt gc
package compiler;

import support.Check;
import support.NoInline;

/** A check that keeps failing throws from compiled code, with the same message and trace as ever. */
public class FrequentExceptions {
    int field;

    static int element(int[] array, int index) {
        return array[index]; // done branch: throws without deoptimizing
    }

    @NoInline static String index(int[] array, int index) {
        try {
            return element(array, index) == 0 ? "zero" : "other";
        } catch (ArrayIndexOutOfBoundsException e) {
            return e.getMessage() + " in " + e.getStackTrace()[0].getMethodName() + ", " + e.getStackTrace()[1].getMethodName();
        }
    }

    @NoInline static int field(FrequentExceptions object) {
        return object.field; // done branch: throws without deoptimizing
    }

    @NoInline static synchronized long divide(long a, long b) {
        return a / b; // done branch: throws without deoptimizing
    }

    @NoInline static Number cast(Object object) {
        return (Number) object; // done branch: throws without deoptimizing
    }

    interface Marked {}

    static class OnlyMarked implements Marked {}

    @NoInline static Marked castToSoleImplementation(Object object) {
        return (Marked) object;
    }

    @NoInline static int castTwice(Object object) {
        int failures = 0;
        try {
            Runnable first = (Runnable) object;
        } catch (ClassCastException e) {
            failures++;
        }
        try {
            Runnable second = (Runnable) object;
        } catch (ClassCastException e) {
            failures++;
        }
        return failures;
    }

    @NoInline static void store(Object[] array, Object value) {
        array[0] = value; // done branch: throws without deoptimizing
    }

    @NoInline static void copy(int[] array, int length) {
        System.arraycopy(array, 0, array, 1, length); // missed inline: arraycopy
    }

    @NoInline static int rarely(int[] array, int index) {
        return array[index]; // done deopt: exception // never branch
    }

    public static void main(String[] args) {
        int[] ints = new int[3];
        Object[][] arrays = {new String[1], new Long[1], new Object[1]};
        for (int i = 0; i < 700; i++) {
            int round = i;
            Check.equal("zero", index(ints, 1));
            Check.equal("Index " + -(i + 1) + " out of bounds for length 3 in element, index", index(ints, -(i + 1)));
            Check.equal(0, field(new FrequentExceptions()));
            Check.thrown(NullPointerException.class, "Cannot read field \"field\" because \"object\" is null", () -> field(null));
            Check.equal(3, divide(7, 2));
            Check.thrown(ArithmeticException.class, "/ by zero", () -> divide(1, 0));
            Check.that(!Thread.holdsLock(FrequentExceptions.class));
            Check.equal(i % 2 == 0 ? null : (Object) 5, cast(i % 2 == 0 ? null : 5));
            Check.contains(Check.thrown(ClassCastException.class, () -> cast("text")).getMessage(),
                "class java.lang.String cannot be cast to class java.lang.Number");
            castToSoleImplementation(new OnlyMarked());
            Check.contains(Check.thrown(ClassCastException.class, () -> castToSoleImplementation("text")).getMessage(),
                "cannot be cast to class compiler.FrequentExceptions$Marked ");
            Check.equal(2, castTwice("text"));
            store(arrays[2], i);
            store(arrays[0], null);
            Check.thrown(ArrayStoreException.class, "java.lang.Integer", () -> store(arrays[round % 2], 1));
            copy(ints, 2);
            Check.thrown(ArrayIndexOutOfBoundsException.class, () -> copy(ints, 3));
            Check.equal(0, rarely(ints, 2));
        }
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> rarely(ints, 3));
    }
}
