package reflection;

import java.lang.reflect.Array;
import support.Check;

/** java.lang.reflect.Array: conversions, bounds and limits. */
public class ReflectedArrays {
    public static void main(String[] args) {
        Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
        short[] shorts = {-1, 2};
        Check.equal((Object) (short) -1, Array.get(shorts, 0));
        Check.equal(-1.0, Array.getDouble(shorts, 0));
        Check.equal(65535, Array.getInt(new char[] {'\uffff'}, 0));
        Check.that(Array.getBoolean(new boolean[] {true}, 0));
        Array.setByte(shorts, 0, (byte) -7);
        Array.set(shorts, 1, (byte) 9);
        Check.equal(new short[] {-7, 9}, shorts);
        float[] floats = new float[1];
        Array.setLong(floats, 0, 1L << 40);
        Check.equal(0x1p40, floats[0]);

        Check.thrown(illegal, "argument type mismatch", () -> Array.getChar(shorts, 0));
        Check.thrown(illegal, "argument type mismatch", () -> Array.setInt(shorts, 0, 1));
        Check.thrown(illegal, "argument type mismatch", () -> Array.set(shorts, 0, "text"));
        Check.thrown(illegal, null, () -> Array.set(shorts, 0, null));
        Check.thrown(illegal, "array element type mismatch", () -> Array.set(new String[1], 0, 1));
        Check.thrown(illegal, "Argument is not an array", () -> Array.getLength("text"));
        Check.thrown(illegal, "Argument is not an array of primitive type", () -> Array.getInt(new Integer[1], 0));
        Check.thrown(ArrayIndexOutOfBoundsException.class, null, () -> Array.get(shorts, 2));
        Check.thrown(ArrayIndexOutOfBoundsException.class, null, () -> Array.set(shorts, -1, (short) 0));
        Check.thrown(NullPointerException.class, () -> Array.getLength(null));

        Check.equal(new String[2][], Array.newInstance(String[].class, 2));
        Check.equal(new long[2][3][], Array.newInstance(long[].class, 2, 3));
        Check.thrown(NegativeArraySizeException.class, "-1", () -> Array.newInstance(int.class, -1));
        Check.thrown(NegativeArraySizeException.class, "-2", () -> Array.newInstance(int.class, 0, -2));
        Check.thrown(illegal, null, () -> Array.newInstance(void.class, 1));
        Check.thrown(illegal, () -> Array.newInstance(int.class, new int[0]));
        Check.thrown(NullPointerException.class, () -> Array.newInstance(null, 1));
        Class<?> deepest = Array.newInstance(int.class, new int[255]).getClass();
        Check.thrown(illegal, () -> Array.newInstance(deepest, 1));
    }
}
