// stress: deopt
package bytecode;

import static support.Opaque.opaque;

import support.Check;

/** NaN, signed zeros, subnormals, rounding and saturating conversions. */
public class FloatingPoint {
    static final double NAN = Double.NaN, INFINITY = Double.POSITIVE_INFINITY;

    static void arithmetic(double zero, double one, double infinity) {
        Check.equal(-0.0, -zero);
        Check.equal(0.0, 0.0 - zero);
        Check.equal(0.0, -zero + 0.0);
        Check.equal(-0.0, -one * 0.0);
        Check.equal(NAN, infinity * 0.0);
        Check.equal(NAN, infinity - infinity);
        Check.equal(NAN, zero / zero);
        Check.equal(-INFINITY, one / -zero);
        Check.equal(0.30000000000000004, opaque(0.1) + opaque(0.2));
        Check.equal(0.0, one + 1e16 - 1e16);
        Check.equal(0.3, opaque(3.0) / 10);
        Check.equal(0.0, opaque(0.1) * 10 - one); // Fused, it would be 5.55e-17.
        Check.equal(0x0.8p-1022, opaque(Double.MIN_NORMAL) / 2);
        Check.equal(0.0, opaque(Double.MIN_VALUE) / 2);
        Check.equal(INFINITY, opaque(Double.MAX_VALUE) * 2);
    }

    static void arithmetic(float zero, float one) {
        Check.equal(-0.0f, -zero);
        Check.equal(0.0f, -zero + 0.0f);
        Check.equal(16777216f, opaque(16777216f) + one);
        Check.equal(0.33333334f, one / 3);
        Check.equal(NAN, zero / zero);
        Check.equal(INFINITY, opaque(Float.MAX_VALUE) * 2);
        Check.equal(0x0.8p-126f, opaque(Float.MIN_NORMAL) / 2);
    }

    static void remainder(double expected, double a, double b) {
        Check.equal(expected, opaque(a) % opaque(b));
        Check.equal(expected, opaque((float) a) % opaque((float) b));
    }

    static void remainders() {
        remainder(1.5, 5.5, 2);
        remainder(-1.5, -5.5, 2);
        remainder(1.5, 5.5, -2);
        remainder(-0.0, -4, 2);
        remainder(3, 3, INFINITY);
        remainder(NAN, INFINITY, 3);
        remainder(NAN, 3, 0);
        remainder(1, 0x1p100, 3);
    }

    static void compare(int expected, double wideA, double wideB) {
        double a = opaque(wideA), b = opaque(wideB);
        float x = (float) a, y = (float) b;
        Check.equal(expected, (a < b ? 32 : 0) | (a <= b ? 16 : 0) | (a == b ? 8 : 0) | (a != b ? 4 : 0) | (a >= b ? 2 : 0) | (a > b ? 1 : 0));
        Check.equal(expected, (x < y ? 32 : 0) | (x <= y ? 16 : 0) | (x == y ? 8 : 0) | (x != y ? 4 : 0) | (x >= y ? 2 : 0) | (x > y ? 1 : 0));
        Check.equal(expected, (!(a < b) ? 0 : 32) | (!(a <= b) ? 0 : 16) | (!(a == b) ? 4 : 8) | (!(a >= b) ? 0 : 2) | (!(a > b) ? 0 : 1));
        Check.equal(Double.isInfinite(a) || a - a == 0, a == a);
    }

    static void comparisons() {
        compare(0b110100, -INFINITY, 1);
        compare(0b000111, -1, -2);
        compare(0b011010, 0.0, -0.0);
        compare(0b000100, NAN, 1);
        compare(0b000100, 1, NAN);
        compare(0b000100, NAN, NAN);
    }

    static void truncate(int asInt, long asLong, double value) {
        Check.equal(asInt, (int) opaque(value));
        Check.equal(asLong, (long) opaque(value));
        Check.equal(asInt, (int) opaque((float) value));
        Check.equal(asLong, (long) opaque((float) value));
    }

    static void conversions() {
        truncate(0, 0, NAN);
        truncate(0, 0, -0.75);
        truncate(-2, -2, -2.75);
        truncate(Integer.MAX_VALUE, 1L << 31, 0x1p31);
        truncate(Integer.MIN_VALUE, Integer.MIN_VALUE, -0x1p31);
        truncate(Integer.MIN_VALUE, -(1L << 32), -0x1p32);
        truncate(Integer.MAX_VALUE, Long.MAX_VALUE, 0x1p63);
        truncate(Integer.MIN_VALUE, Long.MIN_VALUE, -0x1p63);
        truncate(Integer.MAX_VALUE, Long.MAX_VALUE, INFINITY);
        truncate(Integer.MIN_VALUE, Long.MIN_VALUE, -INFINITY);
        Check.equal(-1, (byte) opaque(1e20));
        Check.equal(16777216f, (float) opaque(16777217));
        Check.equal(16777216, (int) (float) opaque(16777217));
        Check.equal(-0x1p31, (double) opaque(Integer.MIN_VALUE));
        Check.equal(0x1p63, (double) opaque(Long.MAX_VALUE));
        Check.equal(0x1.000002p62f, (float) opaque(0x4000004000000001L)); // Rounding by way of double loses the last bit.
        Check.equal(0.10000000149011612, (double) (float) opaque(0.1));
        Check.equal(INFINITY, (float) opaque(1e300));
        Check.equal(-0.0f, (float) opaque(-1e-300));
    }

    public static void main(String[] args) {
        for (int i = 0; i < Check.HOT; i++) {
            arithmetic(opaque(0.0), opaque(1.0), opaque(INFINITY));
            arithmetic(opaque(0f), opaque(1f));
            remainders();
            comparisons();
            conversions();
        }
    }
}
