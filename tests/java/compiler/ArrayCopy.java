// stress: gc deopt
// options: -XX:-OmitStackTraceInFastThrow
package compiler;

import static support.Opaque.opaque;

import java.util.Arrays;
import support.Check;
import support.NoInline;

/** System.arraycopy and its kin: overlap in both directions, every element width, and each way to fail. */
public class ArrayCopy {
    static final int SIZE = 48;
    static final Integer[] BOXES = new Integer[SIZE];

    static void overlapping(int from, int to, int length) {
        byte[] bytes = new byte[SIZE];
        char[] chars = new char[SIZE];
        int[] ints = new int[SIZE];
        double[] doubles = new double[SIZE];
        Integer[] boxes = BOXES.clone();
        for (int i = 0; i < SIZE; i++) doubles[i] = ints[i] = chars[i] = (char) (bytes[i] = (byte) i);
        System.arraycopy(bytes, from, bytes, to, length);
        System.arraycopy(chars, from, chars, to, length);
        System.arraycopy(ints, from, ints, to, length);
        System.arraycopy(doubles, from, doubles, to, length);
        System.arraycopy(boxes, from, boxes, to, length);
        for (int i = 0; i < SIZE; i++) {
            int expected = i >= to && i < to + length ? i - to + from : i;
            Check.that(bytes[i] == expected && chars[i] == expected && ints[i] == expected && doubles[i] == expected
                    && boxes[i] == BOXES[expected]);
        }
    }

    /** Lengths that take the loops of the runtime, at distances around a vector's. */
    static void longOverlapping(int from, int to, int length) {
        byte[] bytes = new byte[700];
        Object[] objects = new Object[bytes.length];
        for (int i = 0; i < bytes.length; i++) objects[i] = BOXES[bytes[i] = (byte) (i % 47)];
        System.arraycopy(bytes, from, bytes, to, length);
        System.arraycopy(objects, from, objects, to, length);
        for (int i = 0; i < bytes.length; i++) {
            int expected = (i >= to && i < to + length ? i - to + from : i) % 47;
            Check.that(bytes[i] == expected && objects[i] == BOXES[expected]);
        }
    }

    static void ofKnownLengths(int from) {
        byte[] bytes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13};
        System.arraycopy(opaque(bytes), from, bytes, from + 1, 11);
        System.arraycopy(bytes, from + 2, bytes, from, 3);
        Check.equal(new byte[] {0, 2, 3, 4, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13}, bytes);
        int[] ints = opaque(new int[] {0, 1, 2, 3, 4, 5, 6, 7});
        System.arraycopy(ints, from, ints, 0, 7);
        Check.equal(new int[] {1, 2, 3, 4, 5, 6, 7, 7}, ints);
    }

    static void untyped(Object source, int from, Object target, int to, int length) {
        System.arraycopy(source, from, target, to, length);
    }

    static void ints(int[] source, int from, int[] target, int to, int length) {
        System.arraycopy(source, from, target, to, length);
    }

    static void objects(Object[] source, Object[] target) {
        System.arraycopy(source, 0, target, 0, source.length);
    }

    @NoInline static void intoPlainObject(Object[] source, boolean copies) {
        if (copies) System.arraycopy(source, 0, new Object(), 0, 0);
    }

    static int seesTheCopy(int[] source, int[] target) {
        target[0] = 1;
        System.arraycopy(source, 0, target, 0, 1);
        return target[0];
    }

    static void successes() {
        ofKnownLengths(opaque(1));
        long[] longs = new long[3];
        untyped(opaque(new long[] {1, 2}), 0, longs, 1, 2);
        Check.equal(new long[] {0, 1, 2}, longs);
        ints(opaque(new int[2]), 2, new int[3], 3, 0);
        String[] strings = new String[2];
        objects(opaque(new Object[] {null, "b"}), strings);
        Check.equal(new String[] {null, "b"}, strings);
        Check.equal(9, seesTheCopy(opaque(new int[] {9}), new int[1]));
        Check.equal(new String[] {null, "b", null}, Arrays.copyOf(strings, opaque(3)));
        Check.same(String[].class, Arrays.copyOfRange((Object[]) strings, 1, 5).getClass());
        Check.equal(new long[] {2, 0}, Arrays.copyOfRange(longs, opaque(2), 4));
    }

    static void failures() {
        int[] four = {1, 2, 3, 4};
        int max = Integer.MAX_VALUE;
        for (int[] bad : new int[][] {{-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {1, 0, 4}, {0, 1, 4}, {5, 0, 0}, {1, 1, max}, {max, max, 2}}) {
            Check.thrown(ArrayIndexOutOfBoundsException.class, () -> ints(four, bad[0], four, bad[1], bad[2]));
        }
        Check.equal(new int[] {1, 2, 3, 4}, four);
        Check.thrown(ArrayIndexOutOfBoundsException.class, "arraycopy: last source index 5 out of bounds for int[4]",
                () -> ints(four, 1, new int[9], 0, 4));
        Check.thrown(NullPointerException.class, () -> ints(null, 0, four, 0, 0));
        Check.thrown(NullPointerException.class, () -> untyped("", 0, null, 0, 0));
        Check.thrown(ArrayStoreException.class, "arraycopy: type mismatch: can not copy int[] into float[]",
                () -> untyped(four, 0, new float[4], 0, 0));
        Check.thrown(ArrayStoreException.class, () -> untyped(four, 0, new Object[4], 0, 1));
        Check.thrown(ArrayStoreException.class, () -> untyped("", 0, "", 0, 0));
        String[] partial = new String[3];
        Check.thrown(ArrayStoreException.class, () -> objects(new Object[] {"a", 1, "c"}, partial));
        Check.equal(new String[] {"a", null, null}, partial);
        Check.thrown(ArrayStoreException.class, () -> Arrays.copyOf(new Object[] {1}, 1, String[].class));
        Check.thrown(NegativeArraySizeException.class, () -> Arrays.copyOf(partial, -1));
    }

    public static void main(String[] args) {
        for (int i = 0; i < SIZE; i++) BOXES[i] = i + 1000;
        failures();
        for (int i = 0; i < Check.HOT; i++) {
            overlapping(i % 8, i / 8 % 9, i % 41);
            successes();
            intoPlainObject(BOXES, false);
            if (i % 100 == 0) Check.thrown(ArrayStoreException.class, () -> intoPlainObject(BOXES, true));
        }
        failures();
        for (int length = 60; length < 600; length += 7) {
            for (int distance : new int[] {0, 1, 31, 33, 64, 99}) {
                longOverlapping(length % 2, distance, length);
                longOverlapping(distance, length % 2, length);
            }
        }
    }
}
