// The methods of Math that the VM supplies, to the interpreter and to compiled code alike, so that both
// give the same bits. The C library's are within the ulp that Math allows, and several times faster than
// StrictMath's.
#pragma once

#include <math.h>

// Those of one argument: the name in Java, and the C function.
#define MATH_FUNCTIONS(X) X(sin, sin) X(cos, cos) X(tan, tan) X(exp, exp) X(log, log) X(log10, java_log10)

// The C library's own may be two ulps off.
static inline double java_log10(double x)
{
    return (double)log10l(x);
}

// C makes 1 of 1 to any power, and of -1 to an infinite one. A square is exactly the product, and
// a root exactly what sqrt gives, as on HotSpot.
static inline double java_pow(double base, double exponent)
{
    if (exponent == 2)
        return base * base;
    if (exponent == 0.5 && base > 0)
        return sqrt(base);
    return fabs(base) == 1 && !isfinite(exponent) ? NAN : pow(base, exponent);
}
