// Stepping over a memory access that cannot complete. It has a ModRM byte, which makes its length easy to
// tell.
#include "jit/jit.h"

enum { MAP_PRIMARY, MAP_0F, MAP_0F38, MAP_0F3A };
enum { REX_R = 4, RM_HAS_SIB = 4, BASE_NONE = 5 };

static bool is_among(uint8_t byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

static size_t immediate_size(unsigned map, uint8_t opcode, unsigned extension, bool is_short)
{
    if (map != MAP_PRIMARY)
        return map == MAP_0F3A || (map == MAP_0F && is_among(opcode, "\x70\x72\xa4\xac\xba\xc2\xc4\xc6"));
    if (is_among(opcode, "\x69\x81\xc7") || (opcode == 0xf7 && extension == 0))
        return is_short ? 2 : 4;
    return is_among(opcode, "\x6b\x80\x83\xc0\xc1\xc6") || (opcode == 0xf6 && extension == 0);
}

// From the ModRM byte on.
static size_t address_size(const uint8_t *at)
{
    unsigned mode = at[0] >> 6;
    bool has_sib = mode != 3 && (at[0] & 7) == RM_HAS_SIB;
    bool is_absolute = mode == 0 && (at[has_sib] & 7) == BASE_NONE;
    return 1 + has_sib + (mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0);
}

SkippedAccess jit_skip_access(const uint8_t *at)
{
    bool is_short = false;
    for (; is_among(*at, "\x66\xf0\xf2\xf3"); at++)
        is_short |= *at == 0x66;
    uint8_t rex = (*at & 0xf0) == 0x40 ? *at++ : 0;

    unsigned map = MAP_PRIMARY;
    if (*at == 0x0f) {
        map = at[1] == 0x38 ? MAP_0F38 : at[1] == 0x3a ? MAP_0F3A : MAP_0F;
        at += map == MAP_0F ? 1 : 2;
    } else if (is_among(*at, "\xc5\xc4\x62")) { // The two VEX prefixes, and EVEX.
        map = *at == 0xc5 ? MAP_0F : at[1] & 3;
        at += *at == 0xc5 ? 2 : *at == 0xc4 ? 3 : 4;
    }
    uint8_t opcode = *at++;
    unsigned reg = *at >> 3 & 7;
    bool loads = is_among(opcode, map == MAP_PRIMARY ? "\x63\x8b" : map == MAP_0F ? "\xb6\xb7\xbe\xbf" : "");
    return (SkippedAccess){at + address_size(at) + immediate_size(map, opcode, reg, is_short),
                           loads ? (int)(reg + (rex & REX_R ? 8 : 0)) : -1};
}
