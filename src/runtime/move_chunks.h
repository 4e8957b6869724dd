// Long moves within the heap. Every load and store covers whole elements, which the C library does not
// promise.
#pragma once

#include "runtime/array_copy.h"

typedef uint32_t Chunk __attribute__((vector_size(32), aligned(1)));

// The ends are read first and written last, and the chunks between them are stored aligned.
ALWAYS_INLINE void move_chunks(char *to, const char *from, size_t size)
{
#define AT(base, offset) (*(Chunk *)((base) + (offset)))
    const size_t chunk = sizeof(Chunk);
    Chunk first = AT(from, 0), second = AT(from, chunk), third = AT(from, size - 2 * chunk),
          last = AT(from, size - chunk);
    if (size > 4 * chunk && (uintptr_t)to - (uintptr_t)from >= size) {
        for (size_t at = 2 * chunk - (uintptr_t)to % chunk; at < size - 2 * chunk; at += 2 * chunk) {
            Chunk low = AT(from, at), high = AT(from, at + chunk);
            AT(to, at) = low, AT(to, at + chunk) = high;
            __asm__(""); // Keeps the compiler from turning the loop into a call.
        }
    } else if (size > 4 * chunk) {
        for (size_t end = size - chunk - (uintptr_t)(to + size) % chunk; end > 2 * chunk; end -= 2 * chunk) {
            Chunk low = AT(from, end - 2 * chunk), high = AT(from, end - chunk);
            AT(to, end - 2 * chunk) = low, AT(to, end - chunk) = high;
            __asm__("");
        }
    }
    AT(to, 0) = first, AT(to, chunk) = second, AT(to, size - 2 * chunk) = third, AT(to, size - chunk) = last;
}
