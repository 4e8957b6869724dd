// stress: gc deopt
package compiler;

import static support.Opaque.opaque;

import support.Check;

/** More live values than registers, across calls, collections, handlers and instructions that need fixed registers. */
public class RegisterPressure {
    static final class Cell {
        final int value;

        Cell(int value) { this.value = value; }
    }

    static void disturb(int how) {
        if (how == 1) opaque(new long[40]);
        if (how == 2) System.gc();
        if (how == 3) throw new IllegalStateException();
    }

    static long integers(int seed, int how) {
        int i0 = seed * 3, i1 = seed * 5, i2 = seed * 7, i3 = seed * 9, i4 = seed * 11,
                i5 = seed * 13, i6 = seed * 15, i7 = seed * 17, i8 = seed * 19, i9 = seed * 21;
        long l0 = (long) seed << 30, l1 = (long) seed << 31, l2 = (long) seed << 32, l3 = (long) seed << 33, l4 = (long) seed << 34,
                l5 = (long) seed << 35, l6 = (long) seed << 36, l7 = (long) seed << 37, l8 = (long) seed << 38, l9 = (long) seed << 39;
        for (int trip = 0; trip < 3; trip++) {
            try {
                i0 += i1 / (i2 | 1); i3 ^= i4 << i5; i6 -= i7 % (i8 | 1); i9 += (byte) i0;
                disturb(how);
                l0 += l1 / (l2 | 1); l3 ^= l4 >>> i3; l5 -= l6 % (i6 | 1); l7 += l8 * l9;
            } catch (IllegalStateException e) {
                i1 += i9; l1 -= l7;
            }
            i2 += i3; i4 += i6; i5 += (int) (l3 >> 20); i7 ^= i0; i8 += trip;
            l2 += l0; l4 ^= l5; l6 += i4; l8 -= i7; l9 += l3;
        }
        return i0 * 1 + l0 * 11 + i1 * 2 + l1 * 12 + i2 * 3 + l2 * 13 + i3 * 4 + l3 * 14 +
                i4 * 5 + l4 * 15 + i5 * 6 + l5 * 16 + i6 * 7 + l6 * 17 + i7 * 8 + l7 * 18 +
                i8 * 9 + l8 * 19 + i9 * 10 + l9 * 20;
    }

    static double floats(int seed, int how) {
        double d0 = seed + 0.5, d1 = seed + 1.5, d2 = seed + 2.5, d3 = seed + 3.5, d4 = seed + 4.5,
                d5 = seed + 5.5, d6 = seed + 6.5, d7 = seed + 7.5, d8 = seed + 8.5, d9 = seed + 9.5,
                d10 = seed + 10.5, d11 = seed + 11.5;
        float f0 = seed - 0.25f, f1 = seed - 1.25f, f2 = seed - 2.25f, f3 = seed - 3.25f, f4 = seed - 4.25f,
                f5 = seed - 5.25f, f6 = seed - 6.25f, f7 = seed - 7.25f, f8 = seed - 8.25f, f9 = seed - 9.25f;
        for (int trip = 0; trip < 3; trip++) {
            try {
                d0 += d1 % d2; d3 -= d4 * f0; f1 += f2 / f3; f4 -= (int) d5;
                disturb(how);
                d6 += Math.sqrt(d7); d8 = -d9 + d8; f5 += f6 % f7; f8 += (float) d10;
            } catch (IllegalStateException e) {
                d11 += f9; f9 -= f1;
            }
            d1 += d3; d2 += d6; d4 -= d0; d5 += f4; d7 += 1; d9 -= d8; d10 += d11;
            f0 += f1; f2 -= f5; f3 += f8; f6 += f9; f7 += 2;
        }
        return d0 * 1 + f0 * 13 + d1 * 2 + f1 * 14 + d2 * 3 + f2 * 15 + d3 * 4 + f3 * 16 +
                d4 * 5 + f4 * 17 + d5 * 6 + f5 * 18 + d6 * 7 + f6 * 19 + d7 * 8 + f7 * 20 +
                d8 * 9 + f8 * 21 + d9 * 10 + f9 * 22 + d10 - d11;
    }

    static long references(int seed, int how) {
        Cell c0 = new Cell(seed + 0), c1 = new Cell(seed + 1), c2 = new Cell(seed + 2), c3 = new Cell(seed + 3), c4 = new Cell(seed + 4),
                c5 = new Cell(seed + 5), c6 = new Cell(seed + 6), c7 = new Cell(seed + 7), c8 = new Cell(seed + 8), c9 = new Cell(seed + 9),
                c10 = new Cell(seed + 10), c11 = new Cell(seed + 11), c12 = new Cell(seed + 12), c13 = new Cell(seed + 13), c14 = new Cell(seed + 14),
                c15 = new Cell(seed + 15), c16 = new Cell(seed + 16), c17 = new Cell(seed + 17), c18 = new Cell(seed + 18), c19 = new Cell(seed + 19);
        int[] array = new int[4];
        for (int trip = 0; trip < array.length; trip++) {
            Cell first = opaque(c0);
            try {
                array[trip] = first.value;
                disturb(how);
            } catch (IllegalStateException e) {
                first = new Cell(-first.value);
            }
            c0 = c1; c1 = c2; c2 = c3; c3 = c4; c4 = c5; c5 = c6; c6 = c7; c7 = c8; c8 = c9; c9 = c10;
            c10 = c11; c11 = c12; c12 = c13; c13 = c14; c14 = c15; c15 = c16; c16 = c17; c17 = c18; c18 = c19; c19 = first;
        }
        return c0.value * 1 + c1.value * 2 + c2.value * 3 + c3.value * 4 + c4.value * 5 + c5.value * 6 +
                c6.value * 7 + c7.value * 8 + c8.value * 9 + c9.value * 10 + c10.value * 11 + c11.value * 12 +
                c12.value * 13 + c13.value * 14 + c14.value * 15 + c15.value * 16 + c16.value * 17 + c17.value * 18 +
                c18.value * 19 + c19.value * 20 + array[3];
    }

    static void expect(int how, long integers, double floats, long references) {
        Check.equal(integers, integers(opaque(12345), opaque(how)));
        Check.equal(floats, floats(opaque(77), opaque(how)));
        Check.equal(references, references(opaque(100), opaque(how)));
    }

    public static void main(String[] args) {
        for (int i = 0; i < Check.HOT; i++) {
            expect(i == Check.HOT - 1 ? 2 : i % 2, 7361413063289790783L, 297469.85109032353, 23123);
            if (i % 50 == 0) expect(3, 205691257772441361L, 262173.29584503174, 8091);
        }
    }
}
