// The remainder of doubles by one division and one fused multiply-add.
#include "classfile/arithmetic.h"
#include "jit/library/target.h"

// Below 2^53 the rounded quotient is the true one or one more. Either way what is left is a multiple of the
// divisor's last place and no larger than the divisor, so nothing is rounded.
WITH_FMA double fused_remainder(double dividend, double divisor)
{
    double x = fabs(dividend), y = fabs(divisor), quotient = x / y;
    if (UNLIKELY(!(quotient < 0x1p52 && y < INFINITY)))
        return double_remainder(dividend, divisor);
    double left = fma(-trunc(quotient), y, x);
    return copysign(UNLIKELY(left < 0) ? left + y : left, dividend);
}
