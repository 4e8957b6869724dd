// Long moves, in the widest vectors that the processor has.
#include "runtime/move_chunks.h"

bool moves_have_avx2;

__attribute__((target("avx2"))) static int32_t move_with_avx2(void *to, const void *from, size_t size)
{
    move_chunks(to, from, size);
    return true;
}

static NOINLINE int32_t move_with_sse(void *to, const void *from, size_t size)
{
    move_chunks(to, from, size);
    return true;
}

int32_t elements_move_long(void *to, const void *from, size_t size)
{
    return moves_have_avx2 ? move_with_avx2(to, from, size) : move_with_sse(to, from, size);
}
