package support;

import java.util.Arrays;
import java.util.Objects;

/**
 * Assertions, with the expected value first. A failure throws AssertionError, whose trace names the line.
 * A check that passes needs no lambda or string concatenation, so the simplest tests need little of the VM.
 */
public final class Check {
    /** Enough calls for tiered execution to compile a method. */
    public static final int HOT = 3000;

    public interface Action {
        void run() throws Throwable;
    }

    private Check() {}

    public static void that(boolean condition) {
        that(condition, "the condition is false");
    }

    public static void that(boolean condition, String message) {
        if (!condition) fail(message);
    }

    public static void equal(boolean expected, boolean actual) {
        if (expected != actual) mismatch(expected, actual);
    }

    public static void equal(long expected, long actual) {
        if (expected != actual) mismatch(expected, actual);
    }

    /** Tells 0.0 from -0.0, and takes all NaNs as equal. Floats widen exactly, so it serves them too. */
    public static void equal(double expected, double actual) {
        if (Double.doubleToLongBits(expected) != Double.doubleToLongBits(actual)) mismatch(expected, actual);
    }

    /** Compares arrays by their contents. */
    public static void equal(Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) mismatch(expected, actual);
    }

    public static void same(Object expected, Object actual) {
        if (expected != actual) mismatch(expected, actual);
    }

    public static void contains(String text, String part) {
        if (text == null || !text.contains(part)) mismatch("a text containing ".concat(part), text);
    }

    /** Expects an exception of exactly this class, and returns it. */
    public static <T extends Throwable> T thrown(Class<T> type, Action action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            if (thrown.getClass() == type) return type.cast(thrown);
            throw new AssertionError("expected ".concat(type.getName()), thrown);
        }
        throw new AssertionError("nothing thrown; expected ".concat(type.getName()));
    }

    public static <T extends Throwable> T thrown(Class<T> type, String message, Action action) {
        T thrown = thrown(type, action);
        equal(message, thrown.getMessage());
        return thrown;
    }

    public static void fail(String message) {
        throw new AssertionError(message);
    }

    private static void mismatch(Object expected, Object actual) {
        fail("expected ".concat(show(expected)).concat(", got ").concat(show(actual)));
    }

    private static String show(Object value) {
        return Arrays.deepToString(new Object[] {value});
    }
}
