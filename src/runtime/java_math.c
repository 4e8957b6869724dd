#include "runtime/java_math.h"

#include "base/base.h"

typedef union Double {
    double value;
    uint64_t bits;
} Double;

// With x = 2^k (1 + f) and s = f / (2 + f), ln(1 + f) is f - f^2/2 + s (f^2/2 + 2s^2/3 + 2s^4/5 + ...). The
// large terms are split so that their products are exact, which leaves little error but the last rounding.
double java_log10(double x)
{
    const double log_e_high = 0x1.bcb7b10000000p-2, log_e_low = 0x1.49b9438ca9aaep-28;
    const double log_2_high = 0x1.34413509f6000p-2, log_2_low = 0x1.9fef311f12b36p-42;
    if (UNLIKELY(!(x >= 0x1p-1022 && x < INFINITY)))
        return x == 0  ? -INFINITY
               : x > 0 ? (double)log10l(x)
                       : NAN; // The C library is slow to report an error.
    uint64_t bits = (Double){x}.bits;
    int64_t k = (int64_t)(bits - (Double){M_SQRT1_2}.bits) >> 52;
    double f = (Double){.bits = bits - ((uint64_t)k << 52)}.value - 1;
    double s = f / (2 + f), z = s * s, z2 = z * z, z4 = z2 * z2, half_square = f * f / 2;
    double series =
        z *
        ((2.0 / 3 + 2.0 / 5 * z) + (2.0 / 7 + 2.0 / 9 * z) * z2 +
         ((2.0 / 11 + 2.0 / 13 * z) + (2.0 / 15 + 2.0 / 17 * z) * z2 + (2.0 / 19 + 2.0 / 21 * z) * z4) * z4);
    double high = (Double){.bits = (Double){f - half_square}.bits >> 32 << 32}.value;
    double low = f - high - half_square + s * (half_square + series);

    double whole = (double)k * log_2_high, part = high * log_e_high, sum = whole + part;
    return sum +
           ((whole - sum + part) + ((double)k * log_2_low + (high + low) * log_e_low + low * log_e_high));
}
