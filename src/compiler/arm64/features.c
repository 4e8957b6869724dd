// What this processor can do.
#include "compiler/machine.h"

#include "base/options.h"

#include <sys/auxv.h>

const bool machine_adds_index_and_offset = false;

static unsigned if_all(unsigned long capabilities, unsigned feature)
{
    return (getauxval(AT_HWCAP) & capabilities) == capabilities ? feature : 0;
}

unsigned machine_detect_features(void)
{
    unsigned always = CPU_BIT_COUNTS | CPU_ROUNDING | CPU_FMA | CPU_LIBRARY | CPU_BIG_NUMBERS;
    if (options.cpu_level == CPU_LEVEL_ARMV8)
        return always;
    return always | if_all(HWCAP_ATOMICS, CPU_ATOMICS) | if_all(HWCAP_AES | HWCAP_PMULL, CPU_CRYPTO) |
           if_all(HWCAP_SHA1 | HWCAP_SHA2, CPU_SHA) | if_all(HWCAP_SHA512, CPU_SHA512) |
           if_all(HWCAP_CRC32, CPU_CRC) | if_all(HWCAP_ASIMDDP, CPU_DOT_PRODUCT);
}
