// The services that compiled code calls.
#pragma once

#include "base/base.h"

// Slow paths. The caller writes the arguments to ThreadAbi.routine_values, calls, and reads the
// result from routine_values[0]. All registers but the scratch one are preserved; the flags are
// not. The return address must have a Site, because a routine may reach a safepoint or throw.
#define SLOW_ROUTINES(X)                                                                         \
    X(POLL, poll)                       /* Stack overflow or a safepoint request. */             \
    X(DEOPTIMIZE, deoptimize)           /* Finishes this call in the interpreter; no return. */  \
    X(INVALIDATED, invalidated)         /* The same, from a call patched over a return address. */ \
    X(THROW, throw)                     /* (exception, not null); no return. */                  \
    X(NEW_INSTANCE, new_instance)       /* (class) -> object */                                  \
    X(NEW_ARRAY, new_array)             /* (array class, length) -> array; checks the length. */ \
    X(NEW_MULTI_ARRAY, new_multi_array) /* (array class, int[] of lengths) -> array */           \
    X(NEW_EXCEPTION, new_exception)     /* (FailedCheck, int, int) -> what that check throws */      \
    X(INITIALIZE, initialize)           /* (class) */                                            \
    X(LOCK, lock)                       /* (object); never throws. */                            \
    X(UNLOCK, unlock)                   /* (object); reaches a safepoint only if it throws. */

typedef enum {
    FAILED_NULL,
    FAILED_DIVISOR,
    FAILED_INDEX, // Comes with the index and the length,
    FAILED_CAST,  // and these with the object's class and the one that it should have had.
    FAILED_STORE,
} FailedCheck;

// Plain C functions: they take no thread, reach no safepoint and need no Site. References are
// passed as Refs. They preserve what C preserves. jit/leaves.c defines them.
#define LEAF_ROUTINES(X)                  \
    X(FLOAT_REMAINDER, float_remainder)   \
    X(DOUBLE_REMAINDER, double_remainder) \
    X(SELECT_METHOD, select_method)       \
    X(ARRAY_COPY, array_copy)             \
    X(MOVE_8_BITS, move_8_bits) \
    X(MOVE_16_BITS, move_16_bits) \
    X(MOVE_32_BITS, move_32_bits) \
    X(MOVE_64_BITS, move_64_bits) \
    X(MOVE_REFERENCES, move_references) \
    X(DECIMAL_SIZE, decimal_size)         \
    X(WRITE_DECIMAL, write_decimal)       \
    X(COPY_MEMORY, copy_memory)           \
    X(SET_MEMORY, set_memory)             \
    X(ALLOCATE_MEMORY, allocate_memory) \
    X(FREE_MEMORY, free_memory) \
    X(PIN, pin) \
    X(UNPIN, unpin) \
    X(CLONE, clone) \
    X(SUPERCLASS, superclass) \
    X(HOLDS_LOCK, holds_lock) \
    X(NOTIFY_NOBODY, notify_nobody) \
    X(IDENTITY_HASH, identity_hash)       \
    X(SPIN_WAIT, spin_wait)               \
    X(NANO_TIME, nano_time)               \
    X(TIME_MILLIS, time_millis)           \
    X(SIN, sin)                           \
    X(COS, cos)                           \
    X(TAN, tan)                           \
    X(EXP, exp)                           \
    X(LOG, log)                           \
    X(LOG10, log10)                       \
    X(POW, pow)                           \
    X(STRICT_MATH, strict_math)           \
    LIBRARY_ROUTINES(X)

// The leaves of jit/library.h. All need CPU_LIBRARY, and the features that their row names.
#define LIBRARY_ROUTINES(X) \
    X(BYTES_EQUAL, bytes_equal, 0) \
    X(LATIN1_COMPARE, latin1_compare, 0) \
    X(UTF16_COMPARE, utf16_compare, 0) \
    X(MIXED_COMPARE, mixed_compare, 0) \
    X(MISMATCH, mismatch, 0) \
    X(LATIN1_HASH, latin1_hash, 0) \
    X(UTF16_HASH, utf16_hash, 0) \
    X(BYTES_HASH, bytes_hash, 0) \
    X(CHARS_HASH, chars_hash, 0) \
    X(INTS_HASH, ints_hash, 0) \
    X(LATIN1_FIND_CHAR, latin1_find_char, 0) \
    X(UTF16_FIND_CHAR, utf16_find_char, 0) \
    X(LATIN1_FIND, latin1_find, 0) \
    X(UTF16_FIND, utf16_find, 0) \
    X(MIXED_FIND, mixed_find, 0) \
    X(HAS_NEGATIVES, has_negatives, 0) \
    X(INFLATE, inflate, 0) \
    X(COMPRESS, compress, 0) \
    X(ENCODE_LATIN1, encode_latin1, 0) \
    X(ENCODE_ASCII, encode_ascii, 0) \
    X(COPY_CHARS, copy_chars, 0) \
    X(BASE64_ENCODE, base64_encode, 0) \
    X(BASE64_DECODE, base64_decode, 0) \
    X(ADLER32_ARRAY, adler32_array, 0) \
    X(ADLER32_MEMORY, adler32_memory, 0) \
    X(DIGEST_BLOCK, digest_block, 0) \
    X(DIGEST_BLOCKS, digest_blocks, 0) \
    X(CRC32_BYTE, crc32_byte, CPU_CRC) \
    X(CRC32_ARRAY, crc32_array, CPU_CRC) \
    X(CRC32_MEMORY, crc32_memory, CPU_CRC) \
    X(CRC32C_ARRAY, crc32c_array, CPU_CRC) \
    X(CRC32C_MEMORY, crc32c_memory, CPU_CRC) \
    X(AES_ENCRYPT, aes_encrypt, CPU_CRYPTO) \
    X(AES_DECRYPT, aes_decrypt, CPU_CRYPTO) \
    X(ECB_ENCRYPT, ecb_encrypt, CPU_CRYPTO) \
    X(ECB_DECRYPT, ecb_decrypt, CPU_CRYPTO) \
    X(CBC_ENCRYPT, cbc_encrypt, CPU_CRYPTO) \
    X(CBC_DECRYPT, cbc_decrypt, CPU_CRYPTO) \
    X(COUNTER_CRYPT, counter_crypt, CPU_CRYPTO) \
    X(GHASH, ghash, CPU_CRYPTO) \
    X(BIG_MULTIPLY, big_multiply, CPU_BIG_NUMBERS) \
    X(BIG_SQUARE, big_square, CPU_BIG_NUMBERS) \
    X(MONTGOMERY_MULTIPLY, montgomery_multiply, CPU_BIG_NUMBERS) \
    X(MONTGOMERY_SQUARE, montgomery_square, CPU_BIG_NUMBERS)

// What a leaf that stands for a Java method returns, having done nothing, to have that method called.
#define LEAF_DECLINED INT32_MIN

typedef enum {
#define X(name, ...) ROUTINE_##name,
    SLOW_ROUTINES(X) LEAF_ROUTINES(X)
#undef X
        ROUTINE_COUNT
} Routine;

// Added to a slow routine, this names an entry that does not preserve the floating-point registers.
enum { WITHOUT_FLOATS = ROUTINE_COUNT, ROUTINE_ENTRY_COUNT = 2 * ROUTINE_COUNT };
