// stress: gc deopt
package compiler;

import static support.Opaque.opaque;

import java.util.List;
import support.Check;

/**
 * More arguments of each kind than there are registers, passed between interpreted and compiled code in both
 * directions. Each hop rotates them by one group of five, so that a lost move shows.
 */
public class Arguments {
    static final long BIG = 1L << 40;
    static int n;

    interface Receiver {
        long take(int first, int i0, double d0, long l0, float f0, int[] r0, int i1, double d1, long l1, float f1, int[] r1,
            int i2, double d2, long l2, float f2, int[] r2, int i3, double d3, long l3, float f3, int[] r3,
            int i4, double d4, long l4, float f4, int[] r4, int i5, double d5, long l5, float f5, int[] r5,
            int i6, double d6, long l6, float f6, int[] r6, int i7, double d7, long l7, float f7, int[] r7);
    }

    static int[] box(int value) {
        return new int[] {value};
    }

    static void group(int number, int i, double d, long l, float f, int[] r) {
        int at = 5 * number;
        if (i != n + at || d != n + at + 1.5 || l != BIG + at + 2 || f != at + 3.25f || r[0] != at + 4) {
            Check.fail("group " + number + " is " + List.of(i, d, l, f, r[0]));
        }
    }

    static long verify(int first, int i0, double d0, long l0, float f0, int[] r0, int i1, double d1, long l1, float f1, int[] r1,
            int i2, double d2, long l2, float f2, int[] r2, int i3, double d3, long l3, float f3, int[] r3,
            int i4, double d4, long l4, float f4, int[] r4, int i5, double d5, long l5, float f5, int[] r5,
            int i6, double d6, long l6, float f6, int[] r6, int i7, double d7, long l7, float f7, int[] r7) {
        opaque(new byte[64]);
        group((first + 0) % 8, i0, d0, l0, f0, r0);
        group((first + 1) % 8, i1, d1, l1, f1, r1);
        group((first + 2) % 8, i2, d2, l2, f2, r2);
        group((first + 3) % 8, i3, d3, l3, f3, r3);
        group((first + 4) % 8, i4, d4, l4, f4, r4);
        group((first + 5) % 8, i5, d5, l5, f5, r5);
        group((first + 6) % 8, i6, d6, l6, f6, r6);
        group((first + 7) % 8, i7, d7, l7, f7, r7);
        return l7 - BIG;
    }

    static synchronized long relay(Receiver next, int first, int i0, double d0, long l0, float f0, int[] r0, int i1, double d1, long l1, float f1, int[] r1,
            int i2, double d2, long l2, float f2, int[] r2, int i3, double d3, long l3, float f3, int[] r3,
            int i4, double d4, long l4, float f4, int[] r4, int i5, double d5, long l5, float f5, int[] r5,
            int i6, double d6, long l6, float f6, int[] r6, int i7, double d7, long l7, float f7, int[] r7) {
        return next.take(first + 1, i1, d1, l1, f1, r1, i2, d2, l2, f2, r2, i3, d3, l3, f3, r3, i4, d4, l4, f4, r4,
                i5, d5, l5, f5, r5, i6, d6, l6, f6, r6, i7, d7, l7, f7, r7, i0, d0, l0, f0, r0);
    }

    static long start(Receiver next) {
        return relay(next, 0, n + 0, n + 1.5, BIG + 2, 3.25f, box(4), n + 5, n + 6.5, BIG + 7, 8.25f, box(9),
                n + 10, n + 11.5, BIG + 12, 13.25f, box(14), n + 15, n + 16.5, BIG + 17, 18.25f, box(19),
                n + 20, n + 21.5, BIG + 22, 23.25f, box(24), n + 25, n + 26.5, BIG + 27, 28.25f, box(29),
                n + 30, n + 31.5, BIG + 32, 33.25f, box(34), n + 35, n + 36.5, BIG + 37, 38.25f, box(39));
    }

    static Receiver rotating(Receiver next) {
        return (first, i0, d0, l0, f0, r0, i1, d1, l1, f1, r1, i2, d2, l2, f2, r2, i3, d3, l3, f3, r3,
                i4, d4, l4, f4, r4, i5, d5, l5, f5, r5, i6, d6, l6, f6, r6, i7, d7, l7, f7, r7) -> relay(next, first, i0, d0, l0, f0, r0, i1, d1, l1, f1, r1, i2, d2, l2, f2, r2, i3, d3, l3, f3, r3,
                i4, d4, l4, f4, r4, i5, d5, l5, f5, r5, i6, d6, l6, f6, r6, i7, d7, l7, f7, r7);
    }

    static double narrow(boolean z, byte b, char c, short s, byte b2, char c2, short s2, boolean z2, byte b3, char c3, short s3) {
        return (z ? 0.5 : 0) + (z2 ? 0.25 : 0) + b + c + s + b2 + c2 + s2 + b3 + c3 + s3;
    }

    public static void main(String[] args) {
        Receiver hot = Arguments::verify;
        for (n = 0; n < Check.HOT; n++) {
            Check.equal(2, start(hot));
            byte b = (byte) opaque(-1);
            Check.equal(196599.25, narrow(b > 0, b, (char) b, b, b, (char) b, b, b < 0, b, (char) b, b));
        }
        // Compiled code now calls methods that have never run, and those call compiled code.
        Receiver cold = rotating(rotating(hot));
        for (n = 0; n < Check.HOT; n++) Check.equal(12, start(cold));
    }
}
