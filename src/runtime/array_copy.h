// System.arraycopy.
#pragma once

#include "runtime/class.h"

// Checks everything, and throws with HotSpot's messages. Reaches a safepoint only to throw.
void array_copy(Thread *thread, Ref source, int32_t source_index, Ref target, int32_t target_index,
                int32_t count);

// The same, but returns false where that throws. Compiled code calls it, and so reads a whole int.
int32_t array_try_copy(Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t count);

// memmove for references, with the write barrier. Unlike memmove it never tears one that another thread is
// writing.
void refs_move(Ref *to, const Ref *from, size_t count);

// Moves the first and the last `count` pieces of a run, which cover it. All are read before any is written.
#define MOVE_ENDS(Piece, count, to, from, size)                                         \
    do {                                                                                \
        typedef Piece __attribute__((aligned(1))) Unaligned;                            \
        const Unaligned *head_ = (from), *tail_ = (const Unaligned *)((const char *)(from) + (size)); \
        Piece first_ = head_[0], second_ = head_[(count) - 1], third_ = tail_[-(count)], last_ = tail_[-1]; \
        Unaligned *to_head_ = (to), *to_tail_ = (Unaligned *)((char *)(to) + (size));   \
        to_head_[0] = first_, to_head_[(count) - 1] = second_;                          \
        to_tail_[-(count)] = third_, to_tail_[-1] = last_;                              \
    } while (0)

// From the second on, the C library's ways around the cache may pay.
enum { SHORT_MOVE_SIZE = 64, HUGE_MOVE_SIZE = 16 * KB };

// For more than SHORT_MOVE_SIZE bytes. Returns true, so that a caller can end with it.
int32_t elements_move_long(void *to, const void *from, size_t size);
extern bool moves_have_avx2 __attribute__((visibility("hidden")));

// memmove, without a call for what is short. That tears no element either.
ALWAYS_INLINE void bytes_move(void *to, const void *from, size_t size)
{
    typedef uint64_t Pair __attribute__((vector_size(16)));
    if (size > 16) {
        if (size <= 32)
            MOVE_ENDS(Pair, 1, to, from, size);
        else if (size <= SHORT_MOVE_SIZE)
            MOVE_ENDS(Pair, 2, to, from, size);
        else if (size < HUGE_MOVE_SIZE)
            elements_move_long(to, from, size);
        else
            memmove(to, from, size);
    } else if (size >= 8) {
        MOVE_ENDS(uint64_t, 1, to, from, size);
    } else if (size >= 4) {
        MOVE_ENDS(uint32_t, 1, to, from, size);
    } else if (size >= 2) {
        MOVE_ENDS(uint16_t, 1, to, from, size);
    } else if (size) {
        *(char *)to = *(const char *)from;
    }
}
