// What the library's routines need of a processor. The VM is built for the oldest of its kind, so each
// function names the features that it may use: WITH_VECTORS for CPU_LIBRARY, WITH_CRC, WITH_CRYPTO, WITH_FMA.
//
// vectors.h has vectors of VECTOR_SIZE bytes, as Lanes of any width and as Ints. A mask has all ones or zero
// in each lane, and Marks are MARK_BITS bits of an integer for each of its bytes. A unit is a byte or a char.
//
//   load_vector(address)                  store_vector(address, bytes)
//   load_as_chars(bytes)                  half a vector of bytes, widened
//   load_as_ints(first, index, elements)  as many elements as Ints has lanes
//   repeat_unit(unit, unit_log2)          the unit in each lane
//   equal_lanes(a, b, unit_log2)          a mask
//   marks_of(mask), signs_of(bytes)       Marks
//   first_mark(marks)                     the index of its byte, or VECTOR_SIZE if there is none
//   sum_ints(ints)                        sum_bytes(bytes) and sum_products(bytes, weights) as Ints
//   widen(to, from, count)                4, 8 or 16 bytes to chars
//   narrow_twice(to, from, count, second, forbidden)
//                                         as many chars to bytes, and again at `second`, unless one of them
//                                         has a forbidden bit
//   reverse_16_bytes(block)               reverse_bytes_of_ints(block)
//
// crypto.h has:
//
//   crc_word(crc, word, is_castagnoli)    crc_folding_pays(size, is_castagnoli)
//   CARRYLESS_PRODUCT(a, b, halves)       of the halves that bit 0 and bit 4 choose
//   aes_begin(state, key)                 what precedes the first round
//   aes_round(state, key_before, key, decrypts), aes_last_round(the same)
//                                         processors differ in whether a round adds its key first or last
//   HAS_WIDE_BLOCKS                       whether the 512-bit loops of wide.h can run
//   HAS_SHA512                            whether sha512_blocks can
//
// limbs.h has add_with_carry, subtract_with_borrow and:
//
//   add_row(sum, number, count, factor)   adds `factor` times a number to `sum`, and returns the carry;
//                                         `count` is a multiple of ROW_STEP
#pragma once

#ifdef __aarch64__
#include "jit/arm64/library/crypto.h"
#include "jit/arm64/library/limbs.h"
#else
#include "jit/x64/library/crypto.h"
#include "jit/x64/library/limbs.h"
#endif

// ---- base64.c. Each table goes by whether the alphabet is that of URLs. ----

extern const char base64_digits[2][65] __attribute__((visibility("hidden")));
extern const int8_t base64_values[2][128] __attribute__((visibility("hidden"))); // -1 for what is no digit.

// Makes `size` digits, a multiple of four. Returns 0, so that a caller can end with it.
int32_t base64_encode_groups(uint8_t *to, const uint8_t *from, size_t size, bool is_url);

// Decodes `left` bytes up to the first group of four that has something other than a digit. Returns the bytes
// made, or LEAF_DECLINED if they pass `room`: the Java code writes the same bytes again, and then throws.
int32_t base64_decode_groups(uint8_t *first, size_t room, const uint8_t *from, size_t left, bool is_url);

// ---- sha.c: compression by the processor's own instructions. The first two need CPU_SHA. ----

extern const uint32_t sha256_constants[64] __attribute__((visibility("hidden")));
extern const uint64_t sha512_constants[80] __attribute__((visibility("hidden")));

typedef void Compression(void *state, const uint8_t *block, size_t count);
Compression sha1_blocks, sha256_blocks, sha512_blocks;
