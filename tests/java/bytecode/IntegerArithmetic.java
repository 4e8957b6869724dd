// stress: deopt
// options: -XX:-OmitStackTraceInFastThrow
package bytecode;

import static support.Opaque.opaque;

import support.Check;

/** int and long operations at their edges, on operands that are unknown until run time. */
public class IntegerArithmetic {
    static final int MIN = Integer.MIN_VALUE, MAX = Integer.MAX_VALUE;
    static final long LONG_MIN = Long.MIN_VALUE, LONG_MAX = Long.MAX_VALUE;

    static void wrapping(int min, int max, long longMin, long longMax) {
        Check.equal(MIN, max + 1);
        Check.equal(MAX, min - 1);
        Check.equal(MIN, -min);
        Check.equal(1, max * max);
        Check.equal(0, min + min);
        Check.equal(-2, max + max);
        Check.equal(LONG_MIN, longMax + 1);
        Check.equal(LONG_MAX, longMin - 1);
        Check.equal(LONG_MIN, -longMin);
        Check.equal(1, longMax * longMax);
        Check.equal(4611686014132420609L, (long) max * max);
        Check.that(max + 1 < max);
        Check.that(min - 1 > min);
        Check.that(longMax + 1 < longMax);
    }

    static void divide(int quotient, int remainder, int a, int b) {
        Check.equal(quotient, opaque(a) / opaque(b));
        Check.equal(remainder, opaque(a) % opaque(b));
    }

    static void divide(long quotient, long remainder, long a, long b) {
        Check.equal(quotient, opaque(a) / opaque(b));
        Check.equal(remainder, opaque(a) % opaque(b));
    }

    static void division() {
        divide(3, 1, 7, 2);
        divide(-3, -1, -7, 2);
        divide(-3, 1, 7, -2);
        divide(3, -1, -7, -2);
        divide(MIN, 0, MIN, -1);
        divide(-1, -1, MIN, MAX);
        divide(0, MAX, MAX, MIN);
        divide(-3L, -1L, -7L, 2L);
        divide(LONG_MIN, 0, LONG_MIN, -1);
        divide(2147483648L, 0, (long) MIN, -1);
        divide(2147483647L, 4294967295L, LONG_MAX, 1L << 32);
        divide(1431655765L, 0, 0xffffffffL, 3);
    }

    static void divisionByZero(int zero) {
        Check.thrown(ArithmeticException.class, "/ by zero", () -> opaque(1 / zero));
        Check.thrown(ArithmeticException.class, "/ by zero", () -> opaque(0 % zero));
        Check.thrown(ArithmeticException.class, "/ by zero", () -> opaque(1L / zero));
        Check.thrown(ArithmeticException.class, "/ by zero", () -> opaque((long) zero % zero));
        Check.thrown(ArithmeticException.class, "/ by zero", () -> { int unused = zero / zero; });
    }

    static void shifts(int one, int minusOne) {
        Check.equal(1, one << opaque(32));
        Check.equal(2, one << opaque(33));
        Check.equal(MIN, one << minusOne);
        Check.equal(-1, opaque(MIN) >> minusOne);
        Check.equal(1, opaque(MIN) >>> minusOne);
        Check.equal(-1, minusOne >>> opaque(32));
        Check.equal(1L << 32, (long) one << opaque(32));
        Check.equal(1, (long) one << opaque(64));
        Check.equal(LONG_MIN, (long) one << minusOne);
        Check.equal(0xffffffffL, (long) minusOne >>> opaque(96));
        Check.equal(-1, opaque(LONG_MIN) >> minusOne);
        Check.equal(0, one << 31 << 1);
        Check.equal(0, minusOne >>> 16 >>> 16);
        Check.equal(-1, minusOne >> 31 >> 31);
        Check.equal(0xffffff, minusOne << 8 >>> 8);
    }

    static void narrowing(int bits, long wide) {
        Check.equal(-17, (byte) bits);
        Check.equal(-12817, (short) bits);
        Check.equal(0xcdef, (char) bits);
        Check.equal(0xffef, (char) (byte) bits);
        Check.equal(-1985229329L, (long) bits);
        Check.equal(0x89abcdefL, bits & 0xffffffffL);
        Check.equal(-1985229329L, (long) (int) wide);
        Check.equal(0x01234567, (int) (wide >> 32));
        Check.equal(0x0123456700000000L, wide & 0xffffffff00000000L);
        Check.equal(0x0123456709abcdefL, wide ^ 0x80000000L);
        Check.equal(0xffffffff89abcdefL, wide | MIN);
        Check.equal(0x76543210, ~bits);
    }

    static int relations(int a, int b) {
        return (a < b ? 32 : 0) | (a <= b ? 16 : 0) | (a == b ? 8 : 0) | (a != b ? 4 : 0) | (a >= b ? 2 : 0) | (a > b ? 1 : 0);
    }

    static int relations(long a, long b) {
        return (a < b ? 32 : 0) | (a <= b ? 16 : 0) | (a == b ? 8 : 0) | (a != b ? 4 : 0) | (a >= b ? 2 : 0) | (a > b ? 1 : 0);
    }

    static void comparisons() {
        Check.equal(0b110100, relations(opaque(MIN), opaque(MAX)));
        Check.equal(0b000111, relations(opaque(0), opaque(-1)));
        Check.equal(0b011010, relations(opaque(MIN), MIN));
        Check.equal(0b110100, relations(opaque(LONG_MIN), opaque(1L)));
        Check.equal(0b000111, relations(opaque(1L << 32), 0));
        Check.equal(0b110100, relations(opaque(1L), 0x80000000L));
        Check.equal(0b011010, relations(LONG_MAX, opaque(LONG_MAX)));
    }

    public static void main(String[] args) {
        for (int i = 0; i < Check.HOT; i++) {
            wrapping(opaque(MIN), opaque(MAX), opaque(LONG_MIN), opaque(LONG_MAX));
            division();
            shifts(opaque(1), opaque(-1));
            narrowing(opaque(0x89abcdef), opaque(0x0123456789abcdefL));
            comparisons();
            if (i % 100 == 0) divisionByZero(opaque(0));
        }
    }
}
