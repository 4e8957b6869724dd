// stress: gc deopt
// options: -XX:-OmitStackTraceInFastThrow
package bytecode;

import static support.Opaque.opaque;

import support.Check;

/** Arrays of every type: creation, defaults, access, cloning, and what each can throw. */
public class ArrayAccess {
    static void everyType(int length) {
        int last = length - 1;
        boolean[] booleans = opaque(new boolean[length]);
        byte[] bytes = opaque(new byte[length]);
        char[] chars = opaque(new char[length]);
        short[] shorts = opaque(new short[length]);
        int[] ints = opaque(new int[length]);
        long[] longs = opaque(new long[length]);
        float[] floats = opaque(new float[length]);
        double[] doubles = opaque(new double[length]);
        String[] strings = opaque(new String[length]);
        booleans[last] ^= true;
        bytes[last] += 200;
        chars[last]--;
        shorts[last] += 40000;
        ints[last] -= 7;
        longs[last] += 1L << 40;
        floats[last] += 1.5f;
        doubles[last] -= 2.5;
        strings[last] = "last";
        Check.equal(true, booleans.clone()[last]);
        Check.equal(-56, bytes.clone()[last]);
        Check.equal(65535, chars.clone()[last]);
        Check.equal(-25536, shorts.clone()[last]);
        Check.equal(-7, ints.clone()[last]);
        Check.equal(1L << 40, longs.clone()[last]);
        Check.equal(1.5, floats.clone()[last]);
        Check.equal(-2.5, doubles.clone()[last]);
        Check.same("last", strings.clone()[last]);
        for (int i = 0; i < last; i++) {
            Check.that(!booleans[i] && strings[i] == null);
            Check.equal(0.0, bytes[i] + chars[i] + shorts[i] + ints[i] + longs[i] + floats[i] + doubles[i]);
        }
    }

    static void dimensions(int two) {
        long[][][] cube = new long[two][3][two * 2];
        cube[1][2][3] = 5;
        Check.equal(0, cube[0][2][3] + cube[1][1][3]);
        Check.equal(4, cube[1][2].length);
        String[][][] open = new String[two][two][];
        Check.same(null, open[1][1]);
        Check.same(String[][].class, open[1].getClass());
        Check.equal(0, (new int[two][0][9])[1].length);
        Check.equal(2, (new byte[1][1][1][1][1][1][1][1][1][two])[0][0][0][0][0][0][0][0][0].length);
    }

    static int read(int[] array, int index) { return array[index]; }
    static void write(Object[] array, int index, Object value) { array[index] = value; }
    static Object create(int length) { return new int[length]; }

    static void failures() {
        for (int index : new int[] {-1, 3, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
            String message = "Index " + index + " out of bounds for length 3";
            Check.thrown(ArrayIndexOutOfBoundsException.class, message, () -> read(new int[3], index));
            Check.thrown(ArrayIndexOutOfBoundsException.class, message, () -> write(new String[3], index, 1));
        }
        Check.thrown(NullPointerException.class, () -> read(null, -1));
        Check.thrown(NullPointerException.class, () -> write(null, -1, 1));
        Check.thrown(NullPointerException.class, () -> opaque(opaque((int[]) null).length));
        Check.thrown(ArrayStoreException.class, "java.lang.Integer", () -> write(new String[1], 0, 1));
        Check.thrown(ArrayStoreException.class, "[J", () -> write(new int[1][], 0, new long[0]));
        Check.thrown(ArrayStoreException.class, "java.lang.Object", () -> write(new Comparable<?>[1], 0, new Object()));
        Check.thrown(NegativeArraySizeException.class, "-1", () -> create(-1));
        Check.thrown(NegativeArraySizeException.class, "-5", () -> { Object unused = new String[opaque(-5)]; });
        Check.thrown(NegativeArraySizeException.class, "-2", () -> opaque(new int[0][opaque(-2)]));
        Check.thrown(OutOfMemoryError.class, () -> opaque(create(Integer.MAX_VALUE)));
    }

    public static void main(String[] args) {
        failures();
        for (int i = 0; i < Check.HOT; i++) {
            everyType(1 + i % 19);
            dimensions(opaque(2));
            Check.equal(0, read((int[]) create(3), (int) opaque(0x100000002L)));
            write(opaque(new String[1]), 0, i % 2 == 0 ? "text" : null);
            write(opaque(new Comparable<?>[1]), 0, i);
            write(opaque(new Object[1][]), 0, new String[0]);
        }
        everyType(70000);
        failures();
    }
}
