// The decimal logarithm, by a table (Tang, "Table-driven implementation of the logarithm function in IEEE
// floating-point arithmetic", 1990).
//
// With x = 2^k (c + d), where c has few bits, it is k log 2 + log c + log(1 + d/c). The large terms are split
// so that their products and their sum are exact, which leaves little error but the last rounding. That
// little is far less than the logarithms of two neighboring numbers differ by, so the result is monotonic.
#include "runtime/java_math.h"

#include "base/base.h"

#include <float.h>
#include <pthread.h>

typedef union Double {
    double value;
    uint64_t bits;
} Double;

enum {
    FRACTION_BITS = 52,
    INDEX_BITS = 7,
    INDEX_SHIFT = FRACTION_BITS - INDEX_BITS,
    ROW_COUNT = 1 << INDEX_BITS
};

// Of a c from 0.75 to 1.5, by its fraction.
typedef struct Row {
    double log_high, log_low;     // The high part is a multiple of 2^-41, as that of log 2 is.
    double slope_high, slope_low; // The high part has 9 bits, and d has 44.
} Row;

static Row rows[ROW_COUNT];
static atomic_bool has_rows;

static double nearest_multiple(long double value, double unit)
{
    return rint((double)value / unit) * unit;
}

static void make_rows(void)
{
    for (int i = 0; i < ROW_COUNT; i++) {
        long double c = (long double)(ROW_COUNT + i) / (i < ROW_COUNT / 2 ? ROW_COUNT : 2 * ROW_COUNT);
        long double logarithm = log10l(c), slope = M_LOG10El / c;
        double log_high = nearest_multiple(logarithm, 0x1p-41), slope_high = nearest_multiple(slope, 0x1p-9);
        rows[i] = (Row){log_high, (double)(logarithm - log_high), slope_high, (double)(slope - slope_high)};
    }
    has_rows = true;
}

static NOINLINE double log10_first_time(double x)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_rows);
    return java_log10(x);
}

// The C library is slow to report an error.
static NOINLINE double log10_unless_normal(double x)
{
    return x == 0 ? -INFINITY : x > 0 ? (double)log10l(x) : NAN;
}

double java_log10(double x)
{
    const double log_2_high = 0x1.34413509f6000p-2, log_2_low = 0x1.9fef311f12b36p-42, n = M_LN10;
    uint64_t bits = (Double){x}.bits, least = (Double){DBL_MIN}.bits;
    if (UNLIKELY(bits - least >= (Double){INFINITY}.bits - least))
        return log10_unless_normal(x);
    if (UNLIKELY(!atomic_load_explicit(&has_rows, memory_order_acquire)))
        return log10_first_time(x);

    uint64_t rounded = (bits + ((uint64_t)1 << (INDEX_SHIFT - 1))) >> INDEX_SHIFT << INDEX_SHIFT;
    int64_t k = (int64_t)(rounded - (Double){0.75}.bits) >> FRACTION_BITS;
    uint64_t scale = (uint64_t)k << FRACTION_BITS;
    const Row *row = &rows[(rounded >> INDEX_SHIFT) % ROW_COUNT];
    double d = (Double){.bits = bits - scale}.value - (Double){.bits = rounded - scale}.value;

    // The last logarithm is t - n t^2/2 + n^2 t^3/3 - ..., where t is d times the slope.
    double high = d * row->slope_high, low = d * row->slope_low, t = high + low, t2 = t * t;
    double curve = t2 * ((-n / 2 + n * n / 3 * t) +
                         t2 * ((-n * n * n / 4 + n * n * n * n / 5 * t) +
                               t2 * (-n * n * n * n * n / 6 + n * n * n * n * n * n / 7 * t)));
    double whole = (double)k * log_2_high + row->log_high, sum = whole + high;
    return sum + (((whole - sum + high) + ((double)k * log_2_low + row->log_low + low)) + curve);
}
