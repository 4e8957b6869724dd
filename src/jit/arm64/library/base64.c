// Base64 in NEON, 16 groups at a time. Structured loads and stores give each byte of a group a vector of its
// own, and a table of 64 bytes is one instruction. The last step of a run works on a copy.
#include "jit/library/target.h"
#include "runtime/array_copy.h"

ALWAYS_INLINE void encode_48(uint8_t *to, const uint8_t *from, uint8x16x4_t alphabet)
{
    uint8x16x3_t bytes = vld3q_u8(from);
    Lanes a = bytes.val[0], b = bytes.val[1], c = bytes.val[2];
    uint8x16x4_t text = {{vqtbl4q_u8(alphabet, a >> 2), vqtbl4q_u8(alphabet, vsliq_n_u8(b >> 4, a, 4) & 63),
                          vqtbl4q_u8(alphabet, vsliq_n_u8(c >> 6, b, 2) & 63), vqtbl4q_u8(alphabet, c & 63)}};
    vst4q_u8(to, text);
}

int32_t base64_encode_groups(uint8_t *to, const uint8_t *from, size_t size, bool is_url)
{
    uint8x16x4_t alphabet = vld1q_u8_x4((const uint8_t *)base64_digits[is_url]);
    for (; size >= 64; size -= 64, from += 48, to += 64)
        encode_48(to, from, alphabet);
    uint8_t last[64];
    encode_48(last, from, alphabet);
    bytes_move(to, last, size);
    return 0;
}

int32_t base64_decode_groups(uint8_t *first, size_t room, const uint8_t *from, size_t left, bool is_url)
{
    const uint8_t *table = (const uint8_t *)base64_values[is_url];
    uint8x16x4_t low = vld1q_u8_x4(table), high = vld1q_u8_x4(table + 64);
    for (uint8_t *to = first;; left -= 64, from += 64, room -= 48, to += 48) {
        uint8x16x4_t text = vld4q_u8(from);
        Lanes values[4], others = vdupq_n_u8(0);
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            values[i] = vqtbx4q_u8(vqtbl4q_u8(low, text.val[i]), high, text.val[i] - 64);
            others |= text.val[i] | values[i];
        }
        uint8x16x3_t bytes = {{vsliq_n_u8(values[1] >> 4, values[0], 2),
                               vsliq_n_u8(values[2] >> 2, values[1], 4),
                               vsliq_n_u8(values[3], values[2], 6)}};
        if (UNLIKELY(signs_of(others) || left <= 64 || room < 48)) {
            size_t size = MIN(left / 4, first_mark(signs_of(others))) * 3;
            if (size > room)
                return LEAF_DECLINED;
            uint8_t last[48];
            vst3q_u8(last, bytes);
            bytes_move(to, last, MIN(size, sizeof last));
            return (int32_t)(to + size - first);
        }
        vst3q_u8(to, bytes);
    }
}
