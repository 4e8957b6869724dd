// options: -XX:-OmitStackTraceInFastThrow
// stress: deopt
package loops;

import support.Check;
import support.NoInline;

/** The checks that memory segments make of a long offset leave loops, and still fail at the exact iteration. */
public class LongChecks {
    static final int MAX = Integer.MAX_VALUE;
    static int done;

    @NoInline static void scaled(int from, int to, long size) {
        for (int i = from; i < to; i++, done++)
            if (4L * i < 0 || 4L * i >= size) throw new IndexOutOfBoundsException(); // done bounds: guard before the loop
    }

    // The int wraps before it is widened.
    @NoInline static void wrapping(int start, int count, long least) {
        for (int i = 0; i < count; i++, done++)
            if ((long) (start + 2 * i) < least) throw new IndexOutOfBoundsException(); // done bounds: guard before the loop
    }

    @NoInline static void aligned(long address, int count) {
        for (int i = 0; i < count; i++, done++)
            if (((address + 8L * i | 8) & 7) != 0) throw new IllegalArgumentException(); // done bounds: alignment
    }

    @NoInline static void halfAligned(long address, int count) {
        for (int i = 0; i < count; i++, done++)
            if ((address + 4L * (i / 64) + 8L * i & 7) != 0) throw new IllegalArgumentException(); // never bounds
    }

    static void failsAfter(int iterations, Class<? extends Throwable> type, Runnable loop) {
        done = 0;
        Check.thrown(type, loop::run);
        Check.equal(iterations, done);
    }

    public static void main(String[] args) {
        for (int i = 0; i < Check.HOT; i++) {
            scaled(i % 3, 40, 160);
            wrapping(i, 40, -1);
            aligned(8L * i, 40);
            halfAligned(8L * i, 40);
        }
        failsAfter(39, IndexOutOfBoundsException.class, () -> scaled(0, 40, 156));
        failsAfter(0, IndexOutOfBoundsException.class, () -> scaled(-1, 40, 160));
        failsAfter(5, IndexOutOfBoundsException.class, () -> scaled(MAX - 10, MAX, 4L * (MAX - 5)));
        failsAfter(5, IndexOutOfBoundsException.class, () -> wrapping(MAX - 9, 40, -1));
        failsAfter(0, IllegalArgumentException.class, () -> aligned(4, 40));
        failsAfter(64, IllegalArgumentException.class, () -> halfAligned(0, 100));
        aligned(4, 0);
        scaled(0, 40, 1L << 50);
    }
}
