// stress: gc
package gc;

import support.Check;

/** System.arraycopy and Object.clone, with their exceptions. */
public class Copies {
    static class Point implements Cloneable {
        long x = 5;
        Object tag = new Object();

        Point copy() throws CloneNotSupportedException {
            return (Point) clone();
        }
    }

    static void refused(Class<? extends Throwable> type, String message, Object from, int start, Object to, int at, int count) {
        Check.thrown(type, "arraycopy: ".concat(message), () -> System.arraycopy(from, start, to, at, count));
    }

    static void mismatch(String message, Object from, Object to) {
        refused(ArrayStoreException.class, message, from, 0, to, 0, 2);
    }

    static void outside(String message, Object array, int start, int at, int count) {
        refused(ArrayIndexOutOfBoundsException.class, message, array, start, array, at, count);
    }

    static void overlap(int from, int to, int count) {
        Integer[] objects = new Integer[24];
        char[] chars = new char[24];
        for (int i = 0; i < 24; i++) objects[i] = (int) (chars[i] = (char) i);
        System.arraycopy(objects, from, objects, to, count);
        System.arraycopy(chars, from, chars, to, count);
        for (int i = 0; i < 24; i++) {
            int expected = i >= to && i < to + count ? i - to + from : i;
            Check.that(objects[i] == expected && chars[i] == expected);
        }
    }

    public static void main(String[] args) throws Exception {
        for (int count = 0; count <= 14; count++) for (int to = 0; to <= 10; to++) overlap(5, to, count);

        int[] ints = new int[5];
        String[] strings = new String[2];
        Check.thrown(NullPointerException.class, () -> System.arraycopy(ints, 0, null, 0, 0));
        mismatch("source type java.lang.String is not an array", "a", "b");
        mismatch("destination type java.lang.String is not an array", ints, "b");
        mismatch("type mismatch: can not copy int[] into long[]", ints, new long[2]);
        mismatch("type mismatch: can not copy object array[] into int[]", strings, ints);
        mismatch("type mismatch: can not copy java.lang.Integer[] into java.lang.String[]", new Integer[] {1, 2}, strings);
        mismatch("element type mismatch: can not cast one of the elements of java.lang.Object[] to the type of the "
                + "destination array, java.lang.String", new Object[] {"a", 1}, strings);
        Check.equal(new String[] {"a", null}, strings);
        outside("source index -1 out of bounds for int[5]", ints, -1, -1, -1);
        outside("destination index -1 out of bounds for object array[2]", strings, 0, -1, -1);
        outside("length -1 is negative", ints, 0, 0, -1);
        outside("last source index 4294967294 out of bounds for int[5]", ints, Integer.MAX_VALUE, 0, Integer.MAX_VALUE);
        outside("last destination index 7 out of bounds for int[5]", ints, 0, 4, 3);

        Point point = new Point();
        synchronized (point) {
            int hash = point.hashCode();
            Point copy = point.copy();
            Check.that(copy.x == 5 && copy.tag == point.tag && copy.hashCode() != hash && !Thread.holdsLock(copy));
        }
        Check.equal(new long[] {1, 2, 3}, new long[] {1, 2, 3}.clone());
        Check.thrown(CloneNotSupportedException.class, "gc.Copies", () -> new Copies().clone());
        Check.thrown(NegativeArraySizeException.class, "-2", () -> Garbage.sink = new int[0][-2]);
    }
}
