package compiler;

import static support.Opaque.opaque;

import java.util.function.DoubleUnaryOperator;
import support.Check;

/** Math's functions give the same bits before and after they are compiled, near StrictMath's, and the special cases hold. */
public class Transcendentals {
    static final double NAN = Double.NaN, INFINITY = Double.POSITIVE_INFINITY;

    static void agree(DoubleUnaryOperator function, DoubleUnaryOperator strict) {
        double[] first = new double[100];
        for (int i = 0; i < Check.HOT; i++) {
            double x = 0.01 + i % 100 * 1.37, y = function.applyAsDouble(x);
            if (i < 100) first[i] = y;
            Check.equal(first[i % 100], y);
            Check.that(Math.abs(y - strict.applyAsDouble(x)) <= 2 * Math.ulp(y));
        }
    }

    static void specialCases(double one, double zero) {
        Check.equal(NAN, Math.pow(one, NAN));
        Check.equal(NAN, Math.pow(-one, -INFINITY));
        Check.equal(1.0, Math.pow(NAN, zero));
        Check.equal(-INFINITY, Math.pow(-zero, -one));
        Check.equal(1e22, Math.pow(10, 22 * one));
        Check.equal(Math.pow(one / 3, one + one), Math.pow(one / 3, 2));
        Check.equal(0.03719040016528009, Math.pow(0.0013831258644536654, one / 2));
        Check.equal(0.0, Math.pow(-zero, one / 2));
        double nearPole = 0x1.d199df0700a61p95 * one;
        Check.that(Math.abs(Math.tan(nearPole) - StrictMath.tan(nearPole)) <= 0.25);
        Check.that(Math.abs(Math.cos(nearPole) / StrictMath.cos(nearPole) - 1) < 1e-15);
        Check.equal(-0.0, Math.sin(-zero));
        Check.equal(NAN, Math.cos(one / zero));
        Check.equal(-INFINITY, Math.log(zero));
        Check.equal(NAN, Math.log(-one));
        Check.equal(3.0, Math.log10(1000 * one));
        Check.equal(-INFINITY, Math.log10(-zero));
        Check.equal(NAN, Math.log10(-one));
        Check.equal(NAN, Math.log10(NAN * one));
        Check.equal(INFINITY, Math.log10(INFINITY * one));
        Check.equal(0.0, Math.exp(-one / zero));
        Check.equal(NAN, StrictMath.asin(2 * one));
        Check.equal(0.4636476090008061, StrictMath.atan2(one, 2));
        Check.equal(0x1p-54, Math.fma(0.1 * one, 10, -one));
        Check.equal(0x1p-26f, Math.fma(0.1f, 10 * (float) one, -1f));
        Check.equal(-0.0, Math.min(zero, -zero));
        Check.equal(0.0f, Math.max((float) -zero, (float) zero));
        Check.equal(NAN, Math.max(one, zero / zero));
        Check.equal(NAN, Math.min((float) (zero / zero), 1f));
        Check.equal(-0.0, -6 * one % 3);
        Check.equal(0.5, 7.5 * one % -1);
        Check.equal(2.0, 0x1p1000 * one % 7);
        Check.equal(5.0, 5 * one % INFINITY);
        Check.equal(NAN, 5 % zero);
    }

    /** Where the logarithm passes from one row of its table to the next, it stays accurate and monotonic. */
    static void decimalLogarithm() {
        for (int n = -307; n <= 308; n++) Check.equal((double) n, Math.log10(Double.parseDouble("1e" + n)));
        for (int exponent : new int[] {-1022, -2, -1, 0, 1, 40, 1023}) {
            for (int step = 256; step < 512; step++) {
                double x = Math.scalb(step / 256.0, exponent), y = Math.log10(x);
                Check.that(Math.log10(Math.nextDown(x)) <= y && y <= Math.log10(Math.nextUp(x)));
                Check.that(Math.abs(y - StrictMath.log10(x)) <= 2 * Math.ulp(y));
            }
        }
        Check.equal(308.25471555991675, Math.log10(Double.MAX_VALUE));
        Check.equal(-323.3062153431158, Math.log10(Double.MIN_VALUE));
    }

    public static void main(String[] args) {
        decimalLogarithm();
        agree(Math::sin, StrictMath::sin);
        agree(Math::cos, StrictMath::cos);
        agree(Math::tan, StrictMath::tan);
        agree(Math::exp, StrictMath::exp);
        agree(Math::log, StrictMath::log);
        agree(Math::log10, StrictMath::log10);
        agree(x -> Math.pow(x, 1.7), x -> StrictMath.pow(x, 1.7));
        for (int i = 0; i < Check.HOT; i++) specialCases(opaque(1.0), opaque(0.0));
    }
}
