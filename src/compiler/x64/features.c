// What this processor can do.
#include "compiler/machine.h"

#include "base/options.h"

#include <cpuid.h>

const bool machine_adds_index_and_offset = true;

enum { KNOWN = 1 << 30 };

static unsigned ask_processor(void)
{
    unsigned a, b, d, basic, extended, structured = 0, newer = 0;
    __cpuid(1, a, b, basic, d);
    __cpuid(0x80000001, a, b, extended, d);
    if (basic & bit_AVX) { // All that have AVX have this leaf.
        __cpuid_count(7, 0, a, structured, newer, d);
    }

    unsigned features = 0;
    if (basic & bit_POPCNT && extended & bit_LZCNT && structured & bit_BMI)
        features |= CPU_BIT_COUNTS;
    if (basic & bit_SSE4_1)
        features |= CPU_ROUNDING;
    if (basic & bit_SSE4_2)
        features |= CPU_SSE4;
    if (structured & bit_BMI2)
        features |= CPU_FREE_SHIFTS;
    if (basic & bit_AES && basic & bit_PCLMUL)
        features |= CPU_CRYPTO | CPU_CRC;
    if (structured & bit_SHA)
        features |= CPU_SHA;
    if (structured & bit_ADX)
        features |= CPU_BIG_NUMBERS;
    if (structured & bit_AVX2 && basic & bit_OSXSAVE) {
        enum { SSE_AND_AVX_STATE = 6, AVX512_STATE = 0xe6 };
        __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
        if ((a & SSE_AND_AVX_STATE) == SSE_AND_AVX_STATE)
            features |= CPU_AVX2 | (basic & bit_FMA ? CPU_FMA : 0);
        unsigned core = bit_AVX512F | bit_AVX512BW | bit_AVX512VL | bit_AVX512DQ | bit_AVX512CD,
                 extras = bit_AVX512VBMI | bit_VAES | bit_VPCLMULQDQ | bit_AVX512VPOPCNTDQ;
        if ((a & AVX512_STATE) == AVX512_STATE && (structured & core) == core && (newer & extras) == extras)
            features |= CPU_AVX512;
    }
    unsigned library = CPU_AVX2 | CPU_BIT_COUNTS | CPU_FREE_SHIFTS;
    return (features & library) == library ? features | CPU_LIBRARY : features;
}

// In a virtual machine each cpuid traps, and takes as long as a small compilation.
unsigned machine_detect_features(void)
{
    static const unsigned allowed[] = {
        [CPU_LEVEL_NATIVE] = ~(unsigned)KNOWN,
        [CPU_LEVEL_SSE2] = 0,
        [CPU_LEVEL_SSE4] = CPU_ROUNDING | CPU_SSE4,
        [CPU_LEVEL_AVX2] = ~(unsigned)(KNOWN | CPU_AVX512),
    };
    static _Atomic unsigned features;
    if (!features)
        features = ask_processor() | KNOWN;
    return features & allowed[options.cpu_level];
}
