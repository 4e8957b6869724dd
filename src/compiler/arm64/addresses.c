// The addresses of fields and elements.
//
// No addressing mode scales a reference, nor adds both an index and an offset. So an access starts from a
// register that holds the object's address, or that plus the index. The last few of those are kept in
// registers of their own, which no map lists: they are forgotten at each call, safepoint and merge.
#include "compiler/arm64/select.h"

typedef struct Address {
    IrRef base;  // A reference, or a long that is an address already.
    IrRef index; // Or none.
    uint32_t size_log2;
} Address;

// As they are at the end of a block's code so far.
typedef struct KnownAddresses {
    Address held[ADDRESS_REGISTER_COUNT];
    uint32_t last_used[ADDRESS_REGISTER_COUNT];
    uint32_t clock; // 0 if the block has changed nothing.
} KnownAddresses;

static KnownAddresses *known_addresses(Generator *gen)
{
    Selection *selection = selection_of(gen);
    if (!selection->addresses)
        selection->addresses = ARENA_ARRAY(gen->arena, KnownAddresses, gen->graph->blocks.count);
    KnownAddresses *by_block = selection->addresses, *known = &by_block[gen->block];
    IrBlockId source = gen->block;
    while (!by_block[source].clock && source != IR_ENTRY_BLOCK && !gen->blocks[source].edges_in)
        source = ir_block(gen->graph, source)->predecessors.items[0];
    if (source != gen->block)
        *known = by_block[source];
    known->clock++;
    return known;
}

void forget_addresses(Generator *gen)
{
    *known_addresses(gen) = (KnownAddresses){.clock = 1};
}

// Returns NO_REGISTER if none holds it.
static unsigned find(Generator *gen, Address address)
{
    KnownAddresses *known = known_addresses(gen);
    for (unsigned i = 0; i < ADDRESS_REGISTER_COUNT; i++) {
        if (memcmp(&known->held[i], &address, sizeof address) == 0) {
            known->last_used[i] = known->clock;
            return FIRST_ADDRESS_REGISTER + i;
        }
    }
    return NO_REGISTER;
}

static unsigned replace_oldest(Generator *gen, Address address)
{
    KnownAddresses *known = known_addresses(gen);
    unsigned oldest = 0;
    for (unsigned i = 1; i < ADDRESS_REGISTER_COUNT; i++)
        oldest = known->last_used[i] < known->last_used[oldest] ? i : oldest;
    known->held[oldest] = address;
    known->last_used[oldest] = known->clock;
    return FIRST_ADDRESS_REGISTER + oldest;
}

void emit_decode(Generator *gen, unsigned to, unsigned object)
{
    arm64_shift(&gen->code, SHIFT_LSL, WIDE, to, object, gen->machine.heap_shift);
}

static unsigned use_address(Generator *gen, IrRef base)
{
    if (kind_of(gen, base) == KIND_LONG)
        return registers_use(gen, base);
    unsigned reg = find(gen, (Address){.base = base});
    if (reg == NO_REGISTER) {
        unsigned object = registers_use(gen, base);
        emit_decode(gen, reg = replace_oldest(gen, (Address){.base = base}), object);
    }
    return reg;
}

Operand field_operand(Generator *gen, unsigned object, int32_t offset)
{
    emit_decode(gen, X16, object);
    return operand_memory(X16, offset);
}

Operand member_operand(Generator *gen, IrRef base, int32_t offset)
{
    return operand_memory(use_address(gen, base), offset);
}

// Accesses that differ only in the offset share their sum.
Operand indexed_operand(Generator *gen, IrRef base, IrRef index, unsigned size_log2, int32_t offset)
{
    if (!offset) {
        unsigned start = use_address(gen, base);
        return operand_indexed(start, registers_use(gen, index), size_log2, 0);
    }
    Address sum = {base, index, size_log2};
    unsigned reg = find(gen, sum);
    if (reg == NO_REGISTER) {
        unsigned start = use_address(gen, base), steps = registers_use(gen, index);
        emit(gen, A_ADD | WIDE | shifted(SHIFT_LSL, size_log2), reg = replace_oldest(gen, sum), start, steps);
    }
    return operand_memory(reg, offset);
}
