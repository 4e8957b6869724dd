// Vectors in NEON: making them, changing their width, and what the vectorizer asks.
#include "compiler/arm64/vector.h"

// ---- Making vectors ----

void vector_load_literal(Generator *gen, unsigned to, const uint8_t bytes[VECTOR_SIZE_LIMIT])
{
    static const uint8_t zeros[NEON_SIZE];
    if (memcmp(bytes, zeros, sizeof zeros) == 0)
        emit(gen, F_ZERO, to, 0, 0);
    else
        emit_literal_load(gen, to, __builtin_ctz(NEON_SIZE), vector_literal_label(gen, bytes));
}

static void select_splat(Lanes lanes, IrRef ref, IrRef scalar)
{
    unsigned from = registers_use(lanes.gen, scalar), to = registers_define_last(lanes.gen, ref);
    emit(lanes.gen, (from < V0 ? N_DUP_INTEGER : N_DUP_LANE) | FULL | lane_at(lane_log2(lanes), 0), to, from,
         0);
}

// No instruction gathers a bit of each byte, but a narrowing shift gathers half of each.
void vector_mask_bits(Lanes lanes, unsigned to, unsigned mask)
{
    emit(lanes.gen, N_SHRN | right_by(0, 4), V28, mask, 0);
    unsigned size_log2 = (unsigned)__builtin_ctz(MAX(lanes.form.size / 2, 1));
    emit(lanes.gen, N_UMOV | (size_log2 == 3 ? FULL : 0) | lane_at(size_log2, 0), to, V28, 0);
    if (lanes.form.size == 1)
        emit_with_immediate(lanes.gen, A_AND, to, to, 15);
}

// ---- Changing the width ----

// By way of double it would round twice, so each lane goes through an integer register.
static void longs_to_floats(Lanes lanes, unsigned to, const unsigned *from)
{
    for (unsigned i = 0; i < lane_count(lanes); i++) {
        emit(lanes.gen, N_UMOV | FULL | lane_at(3, i % 2), X17, from[i / 2], 0);
        emit(lanes.gen, F_FROM_INTEGER | WIDE, V28, X17, 0);
        emit(lanes.gen, N_INS | lane_at(2, i), to, V28, 0);
    }
}

static Opcode narrowing(Lanes lanes, bool is_conversion)
{
    if (is_conversion)
        return lanes.type == TYPE_FLOAT ? N_FCVTN : N_XTN | lanes_of_size(lane_log2(lanes));
    if (lanes.form.operation == LANE_SATURATE)
        return (lanes.form.is_unsigned ? N_SQXTUN : N_SQXTN) | lanes_of_size(lane_log2(lanes));
    return N_SHRN | right_by(lane_log2(lanes), (unsigned)lanes.form.number);
}

static void select_narrowing(Lanes lanes, IrRef ref, const IrNode *node)
{
    Generator *gen = lanes.gen;
    bool is_conversion = node->op == IR_VECTOR_CONVERT, has_two = node->operand_count == 2;
    unsigned from[] = {registers_use(gen, operand_of(gen, node, 0)),
                       registers_use(gen, operand_of(gen, node, has_two))};
    bool takes_halves = is_conversion
                            ? !type_is_float(lanes.type)
                            : lanes.form.operation == LANE_USHR && lanes.form.number == 8 << lane_log2(lanes);
    if (has_two && takes_halves) {
        emit(gen, (is_conversion ? N_UZP1 : N_UZP2) | arrangement(lanes), registers_define_last(gen, ref),
             from[0], from[1]);
    } else if (lanes.form.other == TYPE_LONG && lanes.type == TYPE_FLOAT) {
        longs_to_floats(lanes, registers_define(gen, ref), from);
    } else {
        unsigned to = has_two ? registers_define(gen, ref) : registers_define_last(gen, ref);
        for (unsigned i = 0; i < node->operand_count; i++)
            emit(gen, narrowing(lanes, is_conversion) | (i ? FULL : 0), to, from[i], 0);
    }
}

void select_resizing(Lanes lanes, IrRef ref, const IrNode *node)
{
    unsigned from_log2 = type_size_log2(lanes.form.other);
    if (from_log2 > lane_log2(lanes)) {
        select_narrowing(lanes, ref, node);
        return;
    }
    Opcode opcode;
    if (from_log2 < lane_log2(lanes))
        opcode = (lanes.type == TYPE_DOUBLE ? N_FCVTL : N_SSHLL | sign_of(lanes) | left_by(from_log2, 0)) |
                 (lanes.form.is_upper ? FULL : 0);
    else
        opcode = type_is_float(lanes.type) ? N_SCVTF | arrangement(lanes)
                                           : N_FCVTZS | arrangement(lanes_as(lanes, lanes.form.other));
    unsigned from = registers_use(lanes.gen, operand_of(lanes.gen, node, 0));
    emit(lanes.gen, opcode, registers_define_last(lanes.gen, ref), from, 0);
}

// ---- Nodes ----

bool select_vector(Generator *gen, IrRef ref, const IrNode *node)
{
    Lanes lanes = lanes_of_node(gen, node);
    if (lanes_can_accumulate(lanes, ref, node)) {
        gen->folded = ref;
        return false;
    }
    if (node->kind == KIND_VECTOR)
        vector_prepare_for_store(gen, ref);
    switch (node->op) {
    case IR_VECTOR_CONSTANT:
        vector_load_literal(gen, registers_define(gen, ref),
                            gen->graph->vector_constants.items[lanes.form.number]);
        break;
    case IR_VECTOR_SPLAT: select_splat(lanes, ref, operand_of(gen, node, 0)); break;
    case IR_VECTOR_LOAD: select_vector_load(lanes, ref, node); break;
    case IR_VECTOR_STORE: select_vector_store(lanes, node); break;
    case IR_VECTOR_STORE_IF: select_masked_store(lanes, node); break;
    case IR_VECTOR: select_lane_operation(lanes, ref, node); break;
    case IR_VECTOR_CONVERT: select_resizing(lanes, ref, node); break;
    case IR_VECTOR_REDUCE: select_reduction(lanes, ref, node); break;
    case IR_VECTOR_BITS: {
        unsigned mask = registers_use(gen, operand_of(gen, node, 0));
        vector_mask_bits(lanes, registers_define(gen, ref), mask);
        break;
    }
    default: break;
    }
    return true;
}

// ---- What the vectorizer asks ----

const VectorStyle machine_vector_style = {
    .works_in_halves = true,
    .groups_accesses = true,
    .has_java_extremes = true,
    .mask_bits_log2 = 2,
    .masked_store_cost = 10,
    .unrolled_cost = 80,
};

unsigned machine_vector_size(UNUSED const Machine *machine)
{
    return NEON_SIZE;
}

unsigned machine_lane_cost(LaneOperation operation, BasicType type)
{
    switch (operation) {
    case LANE_MUL:
    case LANE_LEADING_ZEROS: return type == TYPE_LONG ? 7 : 1;
    case LANE_MUL_HIGH:
    case LANE_BIT_COUNT: return 3;
    case LANE_RUNNING_SUM: return 5;
    default: return 1;
    }
}

bool machine_operates_on_lanes(UNUSED const Machine *machine, UNUSED LaneOperation operation,
                               UNUSED BasicType type)
{
    return true;
}

bool machine_converts_lanes(UNUSED const Machine *machine, UNUSED BasicType from, UNUSED BasicType to)
{
    return true;
}

bool machine_masks_stores(UNUSED const Machine *machine, UNUSED BasicType type)
{
    return true;
}

bool machine_shifts_lanes(UNUSED const Machine *machine, UNUSED LaneOperation operation,
                          UNUSED BasicType type, UNUSED bool each_by_its_own)
{
    return true;
}
