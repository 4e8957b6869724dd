// options: -XX:-OmitStackTraceInFastThrow
// stress: gc deopt
package loops;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import support.Check;
import support.NoInline;

/** Range checks leave loops, and yet an exception comes at the exact iteration, also where the counter overflows. */
public class Bounds {
    static final int MAX = Integer.MAX_VALUE, MIN = Integer.MIN_VALUE;

    @NoInline static void fill(int[] a, int from, int to) {
        for (int i = from; i < to; i++)
            a[i] = i; // done bounds: guard before the loop // done deopt // missed bounds: has failed
    }

    @NoInline static int downwards(int[] a) {
        int sum = 0;
        for (int i = a.length - 1; i > 0; i--)
            sum += a[i] - a[i - 1]; // done bounds: limits keep the index in range
        return sum;
    }

    @NoInline static int letters(String text, int to) {
        int sum = 0;
        for (int i = 0; i < to; i++) sum += text.charAt(i); // done vectorize
        return sum;
    }

    @NoInline static long ints(ByteBuffer buffer, int to) {
        long sum = 0;
        for (int i = 0; i < to; i += 4) sum += buffer.getInt(i);
        return sum;
    }

    @NoInline static int checked(int to, int size) {
        int sum = 0;
        for (int i = 0; i < to; i++) sum += Objects.checkIndex(i, size); // done vectorize
        return sum;
    }

    @NoInline static int column(int[] matrix, int rows, int width) {
        int sum = 0;
        for (int row = 0; row < rows; row++)
            sum += matrix[row * width + 1]; // done bounds: guard before the loop
        return sum;
    }

    @NoInline static int multiples(int[] a, int from, int to, int step) {
        int sum = 0;
        for (int i = from; i < to; i += step)
            sum += a[i]; // done bounds: guard before the loop
        return sum;
    }

    @NoInline static int lookUp(int[] table, byte[] keys) {
        int sum = 0;
        for (byte key : keys)
            sum += table[key & 0xff]; // done bounds: large enough
        return sum;
    }

    @NoInline static int indirect(int[] a, int[] indices) {
        int sum = 0;
        for (int index : indices)
            sum += a[index]; // missed bounds: fixed step
        return sum;
    }

    /** With a limit near the largest int, the counter wraps and the loop goes on. */
    @NoInline static void byTwos(int[] a, int from, int to) {
        for (int i = from; i <= to; i += 2) a[i - from] = 1;
    }

    @NoInline static void shifted(int[] a, int offset, int from, int to) {
        for (int i = from; i != to; i++) a[i + offset] = 2;
    }

    @NoInline static long longCounter(int[] a, long from, long to) {
        long sum = 0;
        for (long i = from; i < to; i++) sum += a[(int) i]; // done vectorize
        return sum;
    }

    static int count(int[] a, int value) {
        return (int) Arrays.stream(a).filter(x -> x == value).count();
    }

    static void outOfBounds(int index, int length, Check.Action action) {
        Check.thrown(ArrayIndexOutOfBoundsException.class, "Index " + index + " out of bounds for length " + length, action);
    }

    public static void main(String[] args) {
        int[] a = new int[256], b = new int[100], indices = new int[100];
        byte[] keys = new byte[100];
        String text = "x".repeat(100);
        ByteBuffer buffer = ByteBuffer.allocate(400).putInt(396, -7);
        for (int round = 0; round < 100; round++) {
            fill(a, 0, 256);
            Check.equal(255, downwards(a));
            Check.equal(12000, letters(text, 100));
            Check.equal(-7, ints(buffer, 400));
            Check.equal(4950, checked(100, 100));
            Check.equal(8128, column(a, 64, 4));
            Check.equal(10965, multiples(a, 0, 256, 3));
            Check.equal(0, lookUp(a, keys) + indirect(a, indices));
            byTwos(b, 5, 104);
            shifted(b, -3, 3, 103);
            Check.equal(32640, longCounter(a, 0, 256));
        }

        // More often than it takes to compile each method again.
        for (int round = 0; round < 40; round++) {
            Arrays.fill(b, -1);
            outOfBounds(100, 100, () -> fill(b, 10, 101));
            Check.equal(10, count(b, -1));
            Check.equal(99, b[99]);
            outOfBounds(-1, 100, () -> fill(b, -1, 50));
            Check.equal(-1, b[0]);
            fill(null, 5, 5);
            fill(b, MAX, MIN);

            Check.thrown(StringIndexOutOfBoundsException.class, () -> letters(text, 101));
            Check.thrown(IndexOutOfBoundsException.class, () -> ints(buffer, 401));
            Check.thrown(IndexOutOfBoundsException.class, "Index 70 out of bounds for length 70", () -> checked(100, 70));
            outOfBounds(257, 256, () -> column(a, 65, 4));
            Check.equal(2, column(a, 2, 0));
            outOfBounds(MIN + 1, 256, () -> column(a, 3, MIN));
            outOfBounds(-2, 256, () -> multiples(a, 4, 256, -3));
            outOfBounds(MIN + 1, 256, () -> multiples(a, 2, 256, MAX));
            Check.equal(0, lookUp(new int[1], keys));

            Arrays.fill(b, 0);
            outOfBounds(100, 100, () -> byTwos(b, MAX - 20, MAX));
            Check.equal(50, count(b, 1));
            shifted(b, MIN + 50, MAX - 49, MIN + 50);
            Check.equal(100, count(b, 2));
            Check.equal(32640, longCounter(a, 1L << 40, (1L << 40) + 256));
            Check.equal(32640, longCounter(a, Long.MIN_VALUE, Long.MIN_VALUE + 256));
            outOfBounds(256, 256, () -> longCounter(a, 0, Long.MAX_VALUE));
        }
    }
}
