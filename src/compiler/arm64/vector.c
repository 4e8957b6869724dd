// Vectors, of which this target has none.
#include "compiler/arm64/select.h"

unsigned machine_vector_size(UNUSED const Machine *machine)
{
    return 0;
}

bool machine_operates_on_lanes(UNUSED const Machine *machine, UNUSED LaneOperation operation,
                               UNUSED BasicType type)
{
    return false;
}

bool machine_converts_lanes(UNUSED const Machine *machine, UNUSED BasicType from, UNUSED BasicType to)
{
    return false;
}

bool machine_masks_stores(UNUSED const Machine *machine, UNUSED BasicType type)
{
    return false;
}

bool machine_shifts_lanes(UNUSED const Machine *machine, UNUSED LaneOperation operation,
                          UNUSED BasicType type, UNUSED bool each_by_its_own)
{
    return false;
}

bool select_vector(UNUSED Generator *gen, UNUSED IrRef ref, UNUSED const IrNode *node)
{
    UNREACHABLE();
}
