package support;

/** Identity functions that no compiler can see through. For one thread at a time. */
public final class Opaque {
    private static volatile int anInt;
    private static volatile long aLong;
    private static volatile float aFloat;
    private static volatile double aDouble;
    private static volatile Object anObject;

    private Opaque() {}

    public static boolean opaque(boolean value) {
        return opaque(value ? 1 : 0) != 0;
    }

    public static int opaque(int value) {
        anInt = value;
        return anInt;
    }

    public static long opaque(long value) {
        aLong = value;
        return aLong;
    }

    public static float opaque(float value) {
        aFloat = value;
        return aFloat;
    }

    public static double opaque(double value) {
        aDouble = value;
        return aDouble;
    }

    @SuppressWarnings("unchecked")
    public static <T> T opaque(T value) {
        anObject = value;
        Object result = anObject;
        anObject = null;
        return (T) result;
    }
}
