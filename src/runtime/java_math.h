// The methods of Math that the VM supplies, to the interpreter and to compiled code alike, so that both
// give the same bits. The C library's are within the ulp that Math allows, and several times faster than
// StrictMath's.
#pragma once

#include <math.h>

// Those of one argument, by their name in both languages.
#define MATH_FUNCTIONS(X) X(sin) X(cos) X(tan) X(exp) X(log) X(log10)

// C makes 1 of 1 to any power, and of -1 to an infinite one. A square is exactly the product.
static inline double java_pow(double base, double exponent)
{
    if (exponent == 2)
        return base * base;
    return fabs(base) == 1 && !isfinite(exponent) ? NAN : pow(base, exponent);
}
