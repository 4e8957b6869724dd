// Long moves. A chunk is a pair of NEON registers.
#include "runtime/move_chunks.h"

int32_t elements_move_long(void *to, const void *from, size_t size)
{
    move_chunks(to, from, size);
    return true;
}
