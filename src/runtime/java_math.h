// The methods of Math that the VM supplies, to the interpreter and to compiled code alike, so that both
// give the same bits. The C library's are within the ulp that Math allows, and several times faster than
// StrictMath's.
#pragma once

#include <math.h>

// Those of one argument. Each is a function below, with `java_` before its name.
#define MATH_FUNCTIONS(X) X(sin) X(cos) X(tan) X(exp) X(log) X(log10)

#define java_exp exp
#define java_log log

// The C library reduces a huge angle exactly enough only in its long forms.
#define OF_ANGLE(name)                                            \
    static inline double java_##name(double x)                    \
    {                                                             \
        return fabs(x) < 1e8 ? name(x) : (double)name##l(x);      \
    }

OF_ANGLE(sin)
OF_ANGLE(cos)
OF_ANGLE(tan)

// The C library's can be more than an ulp off.
double java_log10(double x);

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
