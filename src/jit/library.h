// C in place of the JDK's loops over strings, digests, ciphers and big numbers: the LIBRARY_ROUTINES of
// code/routine.h. Each takes the arguments of the method that it stands for, and runs only on a processor
// that has what its row asks for.
//
// A routine checks all that the Java code would trip over. If anything is amiss it returns LEAF_DECLINED,
// having written nothing that the Java code would not, and the Java code runs. A routine may read, but not
// write, up to HEAP_READ_SLACK bytes past the end of an array.
#pragma once

#include "code/routine.h"
#include "heap/heap.h"

// The processor's, for the routines that choose among instructions themselves.
extern unsigned library_features __attribute__((visibility("hidden")));

// A slow routine declines more than this, so that a safepoint waits for tens of milliseconds at most.
// The Java code then takes it a block at a time.
#define LEAF_WORK_LIMIT ((int32_t)(16 * MB))

// The address of `count` units from `start`, or NULL unless they are all in the array, whose elements have
// 1 << `element_log2` bytes. A byte array may hold chars.
static inline void *span_of(Ref array, unsigned element_log2, int32_t start, int32_t count,
                            unsigned unit_log2)
{
    if (UNLIKELY(!array || (start | count) < 0 ||
                 ((size_t)start + (size_t)count) << unit_log2 > (size_t)array_length(array) << element_log2))
        return NULL;
    char *first = ELEMENTS(char, array) + ((size_t)start << unit_log2);
    if (!first)
        __builtin_unreachable();
    return first;
}

#define SPAN(Type, array, start, count) \
    ((Type *)span_of(array, __builtin_ctz(sizeof(Type)), start, count, __builtin_ctz(sizeof(Type))))

// strings.c
int32_t leaf_bytes_equal(Ref a, Ref b);
int32_t leaf_latin1_compare(Ref a, Ref b);
int32_t leaf_utf16_compare(Ref a, Ref b);
int32_t leaf_mixed_compare(Ref latin1, Ref utf16);
int32_t leaf_mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset, int32_t count, int32_t size_log2);
int32_t leaf_latin1_hash(Ref array);
int32_t leaf_utf16_hash(Ref array);
int32_t leaf_bytes_hash(Ref array);
int32_t leaf_chars_hash(Ref array);
int32_t leaf_ints_hash(Ref array);
int32_t leaf_latin1_find_char(Ref array, int32_t wanted, int32_t start, int32_t end);
int32_t leaf_utf16_find_char(Ref array, int32_t wanted, int32_t start, int32_t end);
int32_t leaf_latin1_find(Ref array, int32_t end, Ref wanted, int32_t wanted_count, int32_t start);
int32_t leaf_utf16_find(Ref array, int32_t end, Ref wanted, int32_t wanted_count, int32_t start);
int32_t leaf_mixed_find(Ref array, int32_t end, Ref wanted, int32_t wanted_count, int32_t start);
int32_t leaf_has_negatives(Ref array, int32_t start, int32_t count);

// encodings.c
typedef int32_t LeafConversion(Ref source, int32_t source_start, Ref target, int32_t target_start,
                               int32_t count);
LeafConversion leaf_inflate, leaf_compress, leaf_encode_latin1, leaf_encode_ascii, leaf_copy_chars;
int32_t leaf_base64_encode(Ref source, int32_t start, int32_t end, Ref target, int32_t target_start,
                           int32_t is_url);
int32_t leaf_base64_decode(Ref source, int32_t start, int32_t end, Ref target, int32_t target_start,
                           int32_t is_url);

// checksums.c. These never decline: the public methods have checked the bounds.
int32_t leaf_crc32_byte(int32_t crc, int32_t byte);
int32_t leaf_crc32_array(int32_t crc, Ref array, int32_t start, int32_t count);
int32_t leaf_crc32_memory(int32_t crc, int64_t address, int32_t start, int32_t count);
int32_t leaf_crc32c_array(int32_t crc, Ref array, int32_t start, int32_t end);
int32_t leaf_crc32c_memory(int32_t crc, int64_t address, int32_t start, int32_t end);
int32_t leaf_adler32_array(int32_t adler, Ref array, int32_t start, int32_t count);
int32_t leaf_adler32_memory(int32_t adler, int64_t address, int32_t start, int32_t count);

// digests.c
int32_t leaf_digest_block(Ref digest, Ref array, int32_t start);
int32_t leaf_digest_blocks(Ref digest, Ref array, int32_t start, int32_t last_start);

// ciphers.c
int32_t leaf_aes_encrypt(Ref aes, Ref source, int32_t source_start, Ref target, int32_t target_start);
int32_t leaf_aes_decrypt(Ref aes, Ref source, int32_t source_start, Ref target, int32_t target_start);
typedef int32_t LeafCipher(Ref mode, Ref source, int32_t source_start, int32_t size, Ref target,
                           int32_t target_start);
LeafCipher leaf_ecb_encrypt, leaf_ecb_decrypt, leaf_cbc_encrypt, leaf_cbc_decrypt, leaf_counter_crypt;
int32_t leaf_ghash(Ref array, int32_t start, int32_t block_count, Ref state, Ref keys);

// remainder.c: needs CPU_FMA.
double fused_remainder(double dividend, double divisor);

// big_numbers.c
int32_t leaf_big_multiply(Ref x, int32_t x_count, Ref y, int32_t y_count, Ref product);
int32_t leaf_big_square(Ref x, int32_t count, Ref product, int32_t product_count);
int32_t leaf_montgomery_multiply(Ref x, Ref y, Ref modulus, int32_t count, int64_t inverse, Ref product);
int32_t leaf_montgomery_square(Ref x, Ref modulus, int32_t count, int64_t inverse, Ref product);
