// stress: deopt
package compiler;

import static support.Opaque.opaque;

import support.Check;

/** The methods of Math, Integer, Long, Float and Double that a compiler replaces with instructions. */
public class MathIntrinsics {
    static final double NAN = Double.NaN, INFINITY = Double.POSITIVE_INFINITY;

    static void bits(int value, int leading, int trailing, int ones, int swapped) {
        int x = opaque(value);
        Check.equal(leading, Integer.numberOfLeadingZeros(x));
        Check.equal(trailing, Integer.numberOfTrailingZeros(x));
        Check.equal(ones, Integer.bitCount(x));
        Check.equal(swapped, Integer.reverseBytes(x));
    }

    static void bits(long value, int leading, int trailing, int ones, long swapped) {
        long x = opaque(value);
        Check.equal(leading, Long.numberOfLeadingZeros(x));
        Check.equal(trailing, Long.numberOfTrailingZeros(x));
        Check.equal(ones, Long.bitCount(x));
        Check.equal(swapped, Long.reverseBytes(x));
    }

    static void integers(int min, long longMin) {
        bits(0, 32, 32, 0, 0);
        bits(-1, 0, 0, 32, -1);
        bits(0x00f00180, 8, 7, 6, 0x8001f000);
        bits(0L, 64, 64, 0, 0);
        bits(-1L, 0, 0, 64, -1);
        bits(0x0000018000000000L, 23, 39, 2, 0x80010000L);
        Check.equal(-32767, Short.reverseBytes((short) opaque(0x0180)));
        Check.equal(0x8001, Character.reverseBytes((char) opaque(0x0180)));
        Check.equal(3, Integer.rotateLeft(min + 1, opaque(33)));
        Check.equal(min, Integer.rotateRight(min, opaque(0)));
        Check.equal(1, Long.rotateRight(longMin, opaque(-1)));
        Check.equal(Integer.MIN_VALUE, Math.abs(min));
        Check.equal(Long.MAX_VALUE, Math.abs(longMin + 1));
        Check.equal(min, Math.min(min, 1));
        Check.equal(1, Math.max(longMin, 1));
        Check.equal(1, Integer.compareUnsigned(min, 1));
        Check.equal(-1, Long.compare(longMin, 1));
        Check.equal(715827882, Integer.divideUnsigned(min, 3));
        Check.equal(8, Long.remainderUnsigned(longMin, 10));
        Check.equal(-2, Math.multiplyHigh(longMin, 3));
        Check.equal(1, Math.floorMod(min, 3));
        Check.equal(-1, Math.addExact(min, Integer.MAX_VALUE));
        Check.equal(Long.MIN_VALUE, Math.multiplyExact((long) min * min, -2L));
        Check.equal(Long.MAX_VALUE, Math.subtractExact(-1, longMin));
        Check.equal(1L << 62, Math.multiplyExact((long) min, (long) min));
    }

    static void overflows(int min, long longMin) {
        Check.thrown(ArithmeticException.class, "integer overflow", () -> Math.addExact(min, -1));
        Check.thrown(ArithmeticException.class, "integer overflow", () -> Math.multiplyExact(min, -1));
        Check.thrown(ArithmeticException.class, "long overflow", () -> Math.subtractExact(longMin, 1));
        Check.thrown(ArithmeticException.class, "long overflow", () -> Math.negateExact(longMin));
    }

    static void extremes(double least, double greatest, double a, double b) {
        double x = opaque(a), y = opaque(b);
        Check.equal(least, Math.min(x, y));
        Check.equal(least, Math.min((float) y, (float) x));
        Check.equal(greatest, Math.max(y, x));
        Check.equal(greatest, Math.max((float) x, (float) y));
    }

    static void rounding(double value, double floor, double ceiling, double even, long rounded) {
        double x = opaque(value);
        Check.equal(floor, Math.floor(x));
        Check.equal(ceiling, Math.ceil(x));
        Check.equal(even, Math.rint(x));
        Check.equal(rounded, Math.round(x));
    }

    static void floats(double zero, double one) {
        extremes(-0.0, 0.0, 0.0, -0.0);
        extremes(-0.0, 0.0, -0.0, 0.0);
        extremes(NAN, NAN, NAN, 1);
        extremes(NAN, NAN, 1, NAN);
        extremes(-INFINITY, 2, 2, -INFINITY);
        rounding(2.5, 2, 3, 2, 3);
        rounding(-0.5, -1, -0.0, -0.0, 0);
        rounding(0.49999999999999994, 0, 1, 0, 0);
        rounding(1e300, 1e300, 1e300, 1e300, Long.MAX_VALUE);
        rounding(NAN, NAN, NAN, NAN, 0);
        Check.equal(0.0, Math.abs(-zero));
        Check.equal(1.0, Math.abs((float) -one));
        Check.equal(-0.0, Math.sqrt(-zero));
        Check.equal(NAN, Math.sqrt(-one));
        Check.equal(1.4142135623730951, Math.sqrt(one + one));
        Check.equal(-2.0, Math.copySign(2, -zero));
        Check.equal(-0.0, Math.signum(-zero));
        Check.equal(Long.MIN_VALUE, Double.doubleToRawLongBits(-zero));
        Check.equal(0xbf800000, Float.floatToRawIntBits((float) -one));
        Check.equal(0x7ff8000000000000L, Double.doubleToLongBits(Double.longBitsToDouble(opaque(-1L))));
        Check.equal(0x7fc00000, Float.floatToIntBits(Float.intBitsToFloat(opaque(-1))));
    }

    /** Only results that the specification fixes. C's pow differs on the last two. */
    static void transcendental(double zero, double one) {
        Check.equal(-0.0, Math.sin(-zero));
        Check.equal(1.0, Math.cos(zero));
        Check.equal(NAN, Math.tan(one / zero));
        Check.equal(0.0, Math.exp(-one / zero));
        Check.equal(-INFINITY, Math.log(zero));
        Check.equal(3.0, Math.log10(1000 * one));
        Check.equal(1024.0, Math.pow(one + one, 10));
        Check.equal(INFINITY, Math.pow(-one / zero, 0.5));
        Check.equal(1.0, Math.pow(zero / zero, zero));
        Check.equal(NAN, Math.pow(one, zero / zero));
        Check.equal(NAN, Math.pow(-one, one / zero));
    }

    public static void main(String[] args) {
        for (int i = 0; i < Check.HOT; i++) {
            integers(opaque(Integer.MIN_VALUE), opaque(Long.MIN_VALUE));
            floats(opaque(0.0), opaque(1.0));
            transcendental(opaque(0.0), opaque(1.0));
            if (i % 100 != 0) continue;
            overflows(opaque(Integer.MIN_VALUE), opaque(Long.MIN_VALUE));
            Check.equal(0x1p-54, Math.fma(opaque(0.1), 10, -1));
        }
    }
}
