// Loads and stores of vectors, several at a time.
//
// ld1 to ld4 and st1 to st4 want consecutive registers. A load takes a free run of them, and with it does the
// work of the later loads of its block that read the neighboring vectors: their values get their registers
// early. A store finds its operands in a run because they were given hints, and else copies them to v28 on.
#include "compiler/arm64/vector.h"

enum {
    RUN_LIMIT = 4,      // Of one instruction's registers.
    GROUP_LIMIT = 8,    // Of one node's access.
    SPARE_REGISTERS = 6 // That loading ahead leaves free.
};

// A group is a vector for each element of a stride.
typedef struct Groups {
    int32_t offset;
    unsigned count;
} Groups;

// ---- Runs of registers ----

static RegisterSet free_vectors(const Generator *gen)
{
    return TARGET_FLOAT_REGISTERS & ~gen->allocation.occupied & ~gen->locked & ~gen->loop_registers;
}

// The first registers of all free runs.
static RegisterSet free_runs(const Generator *gen, unsigned length)
{
    RegisterSet starts = free_vectors(gen);
    for (unsigned i = 1; i < length; i++)
        starts &= starts >> 1;
    return starts;
}

static bool is_run(const unsigned *registers, unsigned length)
{
    for (unsigned i = 1; i < length; i++) {
        if (registers[i] != registers[0] + i)
            return false;
    }
    return true;
}

// Loads take the lowest runs, so stores get the highest.
void vector_prepare_for_store(Generator *gen, IrRef ref)
{
    uint32_t position = value_next_use(gen, ref);
    if (position == POSITION_NEVER || value_of(gen, ref)->hint != NO_REGISTER)
        return;
    const IrNode *store = node_of(gen, gen->schedule.items[position / 2]);
    if (store->op != IR_VECTOR_STORE || store->operand_count == 3)
        return;
    // A blend would need a copy to get there, which costs more than stp does beside st1.
    Lanes lanes = lanes_of_node(gen, node_of(gen, ref));
    if (lanes.form.operation == LANE_BLEND && lanes_of_node(gen, store).form.stride == 1)
        return;
    unsigned count = store->operand_count - 2u;
    RegisterSet starts = free_runs(gen, count);
    for (unsigned i = 0; starts && i < count; i++)
        value_of(gen, operand_of(gen, store, 2 + i))->hint =
            (uint8_t)(63 - (unsigned)__builtin_clzll(starts) + i);
}

// ---- Instructions ----

static Opcode plain_access(unsigned size, bool loads)
{
    if (size == NEON_SIZE)
        return loads ? V_LOAD : V_STORE;
    return (loads ? F_LOAD : F_STORE) | SIZE_FIELD(__builtin_ctz(size));
}

// Anything less than half a register, or a single long, goes lane by lane.
static unsigned instructions_per_group(Lanes lanes)
{
    return lanes.form.size < NEON_SIZE / 2 || lane_count(lanes) == 1 ? lane_count(lanes) : 1;
}

static bool is_loaded(const Generator *gen, IrRef load)
{
    return value_of(gen, load)->reg != NO_REGISTER || value_of(gen, load)->word != NO_WORD;
}

// Whether only loads that have been made are still to use the value.
static bool is_spent(Generator *gen, IrRef ref)
{
    const LiveValue *value = value_of(gen, ref);
    const Block *block = &gen->blocks[gen->block];
    if (value->is_constant || block->is_cold || value->end >= block->end - 1)
        return false;
    for (uint32_t position = gen->position + 2; position <= value->end; position += 2) {
        IrRef later = gen->schedule.items[position / 2];
        const IrNode *node = node_of(gen, later);
        for (uint32_t i = 0; i < node->operand_count; i++) {
            if (operand_of(gen, node, i) == ref && (node->op != IR_VECTOR_LOAD || !is_loaded(gen, later)))
                return false;
        }
    }
    return true;
}

// The register with the address of the groups, which all but the last of some instructions advance.
static unsigned begin_groups(Generator *gen, IrRef address, Groups groups, unsigned instructions)
{
    unsigned base = registers_use(gen, address);
    if (!groups.offset && (instructions == 1 || is_spent(gen, address)))
        return base;
    emit_with_immediate(gen, A_ADD | WIDE, X17, base, groups.offset);
    return X17;
}

static void access_interleaved(Lanes lanes, bool loads, const unsigned *registers, IrRef start, Groups groups)
{
    unsigned stride = lanes.form.stride, steps = instructions_per_group(lanes), left = groups.count * steps;
    unsigned address = begin_groups(lanes.gen, start, groups, left);
    for (; left; registers += stride) {
        bool is_in_place = is_run(registers, stride);
        for (unsigned part = 0; !is_in_place && part < stride; part++)
            vector_copy(lanes.gen, V28 + part, registers[part]);
        for (unsigned i = 0; i < steps; i++) {
            Opcode layout = steps < lane_count(lanes)
                                ? whole_vectors(lane_log2(lanes), stride, true) | fullness(lanes)
                                : one_lane(lane_log2(lanes), stride, i);
            emit(lanes.gen, N_STORE | (loads ? N_LOADS : 0) | layout | (--left ? N_ADVANCES : 0),
                 is_in_place ? registers[0] : V28, address, 0);
        }
    }
}

// Two neighbors become ldp or stp.
static void access_adjacent(Lanes lanes, bool loads, const unsigned *registers, IrRef start, Groups groups)
{
    Generator *gen = lanes.gen;
    if (groups.count <= 2 || !is_run(registers, groups.count)) {
        unsigned base = registers_use(gen, start);
        for (unsigned i = 0; i < groups.count; i++)
            emit_access(gen, plain_access(lanes.form.size, loads), registers[i],
                        operand_memory(base, groups.offset + (int32_t)i * lanes.form.size));
        return;
    }
    unsigned left = (groups.count - 1) / RUN_LIMIT + 1, address = begin_groups(gen, start, groups, left);
    for (unsigned i = 0; i < groups.count; i += RUN_LIMIT) {
        Opcode layout =
            FULL | whole_vectors(lane_log2(lanes), MIN(groups.count - i, (unsigned)RUN_LIMIT), false);
        emit(gen, N_STORE | (loads ? N_LOADS : 0) | layout | (--left ? N_ADVANCES : 0), registers[i], address,
             0);
    }
}

static void access_groups(Lanes lanes, const IrNode *node, const unsigned *registers, Groups groups)
{
    (lanes.form.stride > 1 ? access_interleaved : access_adjacent)(
        lanes, node->op == IR_VECTOR_LOAD, registers, operand_of(lanes.gen, node, 0), groups);
}

// ---- Loads ----

// A load like `ref`, or that itself, of one part of the group at `offset`. No effect may lie between them.
static IrRef find_load(Lanes lanes, IrRef ref, int32_t offset, unsigned part)
{
    const Generator *gen = lanes.gen;
    const IrNode *model = node_of(gen, ref);
    lanes.form.number = offset + (int32_t)(part << lane_log2(lanes));
    lanes.form.part = part & 3;
    for (; ref && !ir_has(node_of(gen, ref), OP_EFFECT); ref = node_of(gen, ref)->next) {
        const IrNode *node = node_of(gen, ref);
        if (node->op == IR_VECTOR_LOAD && node->immediate == lanes.form.bits &&
            node->detail == model->detail && operand_of(gen, node, 0) == operand_of(gen, model, 0) &&
            !is_loaded(gen, ref))
            return ref;
    }
    return IR_NONE;
}

static bool is_wanted(Lanes lanes, IrRef ref, int32_t offset)
{
    for (unsigned part = 0; part < lanes.form.stride; part++) {
        if (find_load(lanes, ref, offset, part))
            return true;
    }
    return false;
}

// The node's own, and as many of their neighbors as are wanted and have room.
static Groups find_groups(Lanes lanes, IrRef ref)
{
    unsigned stride = lanes.form.stride;
    int32_t pitch = lanes.form.size * (int32_t)stride;
    Groups groups = {lanes.form.number - (lanes.form.part << lane_log2(lanes)), 1};
    for (; groups.count < GROUP_LIMIT && lanes.form.size == NEON_SIZE; groups.count++) {
        unsigned length = (groups.count + 1) * stride;
        if (!free_runs(lanes.gen, length) ||
            (unsigned)__builtin_popcountll(free_vectors(lanes.gen)) < length + SPARE_REGISTERS)
            break;
        if (is_wanted(lanes, ref, groups.offset - pitch))
            groups.offset -= pitch;
        else if (!is_wanted(lanes, ref, groups.offset + (int32_t)groups.count * pitch))
            break;
    }
    return groups;
}

static void hand_out(Lanes lanes, IrRef ref, Groups groups, unsigned first)
{
    unsigned stride = lanes.form.stride;
    for (unsigned i = 0; i < groups.count * stride; i++) {
        IrRef load = find_load(lanes, ref, groups.offset + (int32_t)(i / stride * stride) * lanes.form.size,
                               i % stride);
        if (load == ref)
            registers_define_as(lanes.gen, first + i);
        else if (load)
            registers_define_early(lanes.gen, load, first + i);
    }
}

void select_vector_load(Lanes lanes, IrRef ref, const IrNode *node)
{
    Generator *gen = lanes.gen;
    if (is_loaded(gen, ref))
        return;
    Groups groups = find_groups(lanes, ref);
    unsigned length = groups.count * lanes.form.stride, registers[GROUP_LIMIT * VECTOR_STRIDE_LIMIT] = {0};
    RegisterSet starts = length > 1 ? free_runs(gen, length) : 0;
    unsigned to = starts ? NO_REGISTER : registers_define(gen, ref);
    unsigned first = starts ? (unsigned)__builtin_ctzll(starts) : length > 1 ? V28 : to;
    if (starts) {
        registers_claim(gen, (register_bit(length) - 1) << first);
        hand_out(lanes, ref, groups, first);
    }
    for (unsigned i = 0; i < length; i++)
        registers[i] = first + i;
    access_groups(lanes, node, registers, groups);
    if (!starts)
        vector_copy(gen, to, first + lanes.form.part);
}

// ---- Stores ----

void select_vector_store(Lanes lanes, const IrNode *node)
{
    unsigned registers[GROUP_LIMIT * VECTOR_STRIDE_LIMIT] = {0}, count = node->operand_count - 2u;
    for (unsigned i = 0; i < count; i++)
        registers[i] = registers_use(lanes.gen, operand_of(lanes.gen, node, 2 + i));
    access_groups(lanes, node, registers, (Groups){lanes.form.number, count / lanes.form.stride});
}

// Stores the lanes whose bits are in x16, of which there is at least one. Each is brought to the front by a
// table look-up.
static void store_marked_lanes(Lanes lanes, unsigned value, unsigned address)
{
    static const uint8_t first_bytes[VECTOR_SIZE_LIMIT] = {0, 1, 2, 3, 4, 5, 6, 7};
    Generator *gen = lanes.gen;
    unsigned size = 1u << lane_log2(lanes);
    emit_with_immediate(gen, A_AND | WIDE, X16, X16, (int64_t)(UINT64_MAX / (((uint64_t)1 << 4 * size) - 1)));
    if (size > 1)
        vector_load_literal(gen, V29, first_bytes);
    Label next = code_new_label(&gen->code);
    code_bind(&gen->code, next);
    emit(gen, A_RBIT | WIDE, X17, X16, 0);
    emit(gen, A_CLZ | WIDE, X17, X17, 0);
    arm64_shift(&gen->code, SHIFT_LSR, 0, X17, X17, 2);
    emit(gen, N_DUP_INTEGER | lane_at(0, 0), V28, X17, 0);
    if (size > 1)
        emit(gen, N_ADD, V28, V28, V29);
    emit(gen, N_TBL, V28, value, V28);
    arm64_access(&gen->code, plain_access(size, false), V28, operand_indexed(address, X17, 0, 0));
    emit_with_immediate(gen, A_SUB | WIDE, X17, X16, 1);
    emit(gen, A_AND | WIDE, X16, X16, X17);
    code_jump_if(&gen->code, if_zero(X16, WIDE) ^ 1, next);
}

// NEON has no such store, and writing back the other lanes could undo another thread's write. Masks of no
// lanes and of all are quick.
void select_masked_store(Lanes lanes, const IrNode *node)
{
    Generator *gen = lanes.gen;
    CodeBuffer *code = &gen->code;
    unsigned value = registers_use(gen, operand_of(gen, node, 2)),
             mask = registers_use(gen, operand_of(gen, node, 3)),
             base = registers_use(gen, operand_of(gen, node, 0));
    Label some = code_new_label(code), done = code_new_label(code);
    vector_mask_bits(lanes, X16, mask);
    code_jump_if(code, if_zero(X16, WIDE), done);
    unsigned address = address_in_register(gen, operand_memory(base, lanes.form.number), X18);
    if (lanes.form.size == NEON_SIZE)
        emit(gen, A_ORR | INVERTED | WIDE, X17, ZR, X16);
    else
        emit_with_immediate(gen, A_EOR | WIDE, X17, X16, (int64_t)(UINT64_MAX >> (64 - 4 * lanes.form.size)));
    code_jump_if(code, if_zero(X17, WIDE) ^ 1, some);
    arm64_access(code, plain_access(lanes.form.size, false), value, operand_memory(address, 0));
    code_jump(code, done);
    code_bind(code, some);
    store_marked_lanes(lanes, value, address);
    code_bind(code, done);
}
