// options: -Xmx16m
package gc;

import support.Check;

/** OutOfMemoryError comes only when the heap is nearly full, and the program can go on. */
public class OutOfMemory {
    static Object[] chain;

    static long fill(int length) {
        long bytes = 0;
        try {
            for (; ; bytes += 16 + 4 * length) {
                Object[] link = new Object[length];
                link[0] = chain;
                chain = link;
            }
        } catch (OutOfMemoryError error) {
            chain = null;
            Check.equal("Java heap space", error.getMessage());
            return bytes;
        }
    }

    public static void main(String[] args) {
        OutOfMemoryError error = Check.thrown(OutOfMemoryError.class, "Java heap space", () -> Garbage.sink = new long[1 << 28]);
        Check.equal("gc.OutOfMemory", error.getStackTrace()[0].getClassName());
        Check.thrown(OutOfMemoryError.class, "Java heap space", () -> Garbage.sink = new long[Integer.MAX_VALUE - 2]);
        Check.thrown(OutOfMemoryError.class, "Requested array size exceeds VM limit",
                () -> Garbage.sink = new byte[Integer.MAX_VALUE - 1]);
        Check.thrown(OutOfMemoryError.class, "Java heap space", () -> Garbage.sink = new int[1000][10_000]);

        for (int length : new int[] {30, 1000, 20_000}) Check.that(fill(length) > 11 << 20);

        Garbage.make(32);
        Runtime runtime = Runtime.getRuntime();
        Check.equal(16 << 20, runtime.maxMemory());
        Check.that(0 <= runtime.freeMemory() && runtime.totalMemory() <= runtime.maxMemory());
    }
}
