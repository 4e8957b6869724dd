// Vectors in and out of registers: moves, constants, accesses and conversions.
//
// Interleaved elements are picked and placed by byte shuffles. Those work within 16 bytes, so each half of a
// register gets its own 16-byte pieces of memory.
#include "compiler/x64/vector.h"

enum {
    V_LOAD_LONG = PREFIX_F3 | MAP_0F | 0x7e,
    V_STORE_LONG = PACKED(0xd6),
    V_INSERT_SHORT = PACKED(0xc4),
    V_EXTRACT_SHORT = PACKED_3A(0x15),
    V_INSERT_HALF = PACKED_3A(0x38),
    V_SHUFFLE_FLOATS = MAP_0F | 0xc6,
    V_SIGN_BITS = PACKED(0xd7),
    V_INT_TO_FLOAT = MAP_0F | 0x5b,
    V_FLOAT_TO_INT = PREFIX_F3 | MAP_0F | 0x5b,
    V_INT_TO_DOUBLE = PREFIX_F3 | MAP_0F | 0xe6,
    V_DOUBLE_TO_INT = PACKED(0xe6),
    V_FLOAT_TO_DOUBLE = MAP_0F | 0x5a,
    V_DOUBLE_TO_FLOAT = PACKED(0x5a),
    V_LONG_TO_FLOAT = EVEX | WIDE | MAP_0F | 0x5b,
    V_LONG_TO_DOUBLE = EVEX | WIDE | PREFIX_F3 | MAP_0F | 0xe6,
    V_MIN_DOUBLES = PACKED(0x5d),
    V_STORE_MASKED = PACKED_38(0x8e),
    V_BYTE_SIGNS_TO_MASK = EVEX | PREFIX_F3 | MAP_0F38 | 0x29,
    V_STORE_BYTES = EVEX | PREFIX_F2 | MAP_0F | 0x7f,
    V_SIGN_EXTEND = PACKED_38(0x20), // These three: plus a number for the pair of sizes.
    V_ZERO_EXTEND = PACKED_38(0x30),
    V_TRUNCATE = EVEX | PREFIX_F3 | MAP_0F38 | 0x30,
};

enum { MASK_REGISTER = 1 };

// The immediates of shuffles.
enum {
    EVEN_THEN_ODD_INTS = 0xd8,
    EVEN_THEN_ODD_LONGS = 0x0a,
    SWAP_MIDDLE_LONGS = 0xd8,
    LOWER_HALVES = 0x20,
    UPPER_HALVES = 0x31
};

// ---- Encoding ----

static void encode(Lanes lanes, Opcode opcode, unsigned reg, unsigned second, Operand rm, int immediate)
{
    CodeBuffer *code = &lanes.gen->code;
    opcode |= lanes.is_long_register ? LONG_VECTOR : 0;
    if (opcode & EVEX)
        x64_encode_evex(code, opcode, reg, second, rm, 0);
    else if (has_feature(lanes, CPU_AVX2))
        x64_encode_vex(code, opcode, reg, second, rm);
    else
        x64_encode(code, opcode, reg, rm);
    if (immediate != NO_IMMEDIATE)
        x64_encode_immediate(code, operand_immediate(immediate), 1);
}

static void copy(Lanes lanes, unsigned to, Operand from)
{
    if (from.form == FORM_MEMORY || from.base != to)
        encode(lanes, from.form == FORM_MEMORY ? V_LOAD : SSE_MOVAPS, to, 0, from, NO_IMMEDIATE);
}

static Operand in_scratch(Lanes lanes, Operand operand)
{
    copy(lanes, XMM15, operand);
    return operand_register(XMM15);
}

// SSE wants memory aligned, and EVEX scales displacements.
static bool needs_register(Lanes lanes, Opcode opcode, Operand operand)
{
    return operand.form == FORM_MEMORY && (opcode & EVEX || !has_feature(lanes, CPU_AVX2));
}

void vector_binary(Lanes lanes, Opcode opcode, unsigned to, unsigned a, Operand b, int immediate)
{
    bool is_two_address = !has_feature(lanes, CPU_AVX2);
    if (needs_register(lanes, opcode, b) || (is_two_address && b.base == to && a != to))
        b = in_scratch(lanes, b);
    if (is_two_address)
        copy(lanes, to, operand_register(a));
    encode(lanes, opcode, to, a, b, immediate);
}

void vector_unary(Lanes lanes, Opcode opcode, unsigned to, Operand b, int immediate)
{
    encode(lanes, opcode, to, 0, needs_register(lanes, opcode, b) ? in_scratch(lanes, b) : b, immediate);
}

void vector_shift(Lanes lanes, Opcode opcode, unsigned extension, unsigned to, unsigned from, unsigned count)
{
    if (!has_feature(lanes, CPU_AVX2)) {
        copy(lanes, to, operand_register(from));
        from = to;
    }
    encode(lanes, opcode, extension, to, operand_register(from), (int)count);
}

unsigned vector_temporary(Lanes lanes, unsigned index)
{
    if (lanes.temporaries[index] == NO_REGISTER)
        lanes.temporaries[index] = (uint8_t)registers_take_temporary(lanes.gen, KIND_VECTOR);
    return lanes.temporaries[index];
}

Operand vector_literal(Lanes lanes, const uint8_t bytes[VECTOR_SIZE_LIMIT])
{
    return operand_relocated(operand_memory(NO_BASE, 0), RELOCATE_SELF,
                             vector_literal_label(lanes.gen, bytes));
}

Operand vector_repeated(Lanes lanes, uint64_t lane)
{
    uint8_t bytes[VECTOR_SIZE_LIMIT];
    for (unsigned i = 0, size = 1u << type_size_log2(lanes.type); i < VECTOR_SIZE_LIMIT; i += size)
        memcpy(bytes + i, &lane, size);
    return vector_literal(lanes, bytes);
}

void emit_vector_move(Generator *gen, Operand to, Operand from)
{
    Lanes lanes = {.gen = gen, .is_long_register = gen->machine.cpu_features & CPU_AVX2};
    if (to.form == FORM_REGISTER) {
        copy(lanes, to.base, from);
    } else if (from.form == FORM_REGISTER) {
        encode(lanes, V_STORE, from.base, 0, to, NO_IMMEDIATE);
    } else {
        // xmm15 may be breaking a cycle of moves.
        for (unsigned done = 0; done < machine_vector_size(&gen->machine);
             done += 8, from.number += 8, to.number += 8) {
            emit_load(gen, KIND_LONG, R11, from);
            emit_store(gen, TYPE_LONG, to, operand_register(R11));
        }
    }
}

// ---- Making vectors ----

static void select_constant(Lanes lanes, IrRef ref, const uint8_t *bytes)
{
    static const uint8_t zeros[VECTOR_SIZE_LIMIT];
    unsigned to = registers_define(lanes.gen, ref);
    if (memcmp(bytes, zeros, sizeof zeros) == 0)
        vector_binary(lanes_halved(lanes), V_XOR, to, to, operand_register(to), NO_IMMEDIATE);
    else
        copy(lanes, to, vector_literal(lanes, bytes));
}

static void select_splat(Lanes lanes, IrRef ref, IrRef scalar)
{
    static const Opcode broadcasts[] = {PACKED_38(0x78), PACKED_38(0x79), PACKED_38(0x58), PACKED_38(0x59)};
    unsigned size_log2 = type_size_log2(lanes.type), from = registers_use(lanes.gen, scalar),
             to = registers_define_last(lanes.gen, ref);
    if (from < XMM0) {
        vector_unary(lanes_halved(lanes), SSE_MOVD_TO_XMM | width_of(kind_of(lanes.gen, scalar)), to,
                     operand_register(from), NO_IMMEDIATE);
        from = to;
    }
    if (has_feature(lanes, CPU_AVX2))
        vector_unary(lanes, broadcasts[size_log2], to, operand_register(from), NO_IMMEDIATE);
    else
        vector_binary(lanes, V_SHUFFLE_BYTES, to, from, vector_repeated(lanes, 0x0706050403020100),
                      NO_IMMEDIATE);
}

// ---- Conversions ----

// The instructions that widen or narrow are numbered by these pairs.
static unsigned size_pair(BasicType narrow, BasicType wide)
{
    static const uint8_t firsts[] = {0, 3, 5};
    return firsts[type_size_log2(narrow)] + type_size_log2(wide) - type_size_log2(narrow) - 1;
}

static Opcode widening(Lanes lanes)
{
    return (lanes.form.is_unsigned ? V_ZERO_EXTEND : V_SIGN_EXTEND) + size_pair(lanes.form.other, lanes.type);
}

static unsigned lane_count(Lanes lanes)
{
    return lanes.form.size >> type_size_log2(lanes.type);
}

static void truncate_lanes(Lanes lanes, unsigned to, unsigned from)
{
    if (has_feature(lanes, CPU_AVX512)) {
        encode(lanes, V_TRUNCATE + size_pair(lanes.type, lanes.form.other), from, 0, operand_register(to),
               NO_IMMEDIATE);
        return;
    }
    unsigned narrow = 1u << type_size_log2(lanes.type), wide = 1u << type_size_log2(lanes.form.other);
    uint8_t picks[VECTOR_SIZE_LIMIT];
    memset(picks, SHUFFLE_ZERO, sizeof picks);
    for (unsigned i = 0; i < lanes.form.size; i++) {
        unsigned source = i / narrow * wide + i % narrow;
        picks[source / HALF_SIZE * HALF_SIZE + i] = source % HALF_SIZE;
    }
    vector_binary(lanes, V_SHUFFLE_BYTES, to, from, vector_literal(lanes, picks), NO_IMMEDIATE);
    if (lanes.is_long_register) {
        encode(lanes, V_EXTRACT_HALF, to, 0, operand_register(XMM15), 1);
        vector_binary(lanes_halved(lanes), V_OR, to, to, operand_register(XMM15), NO_IMMEDIATE);
    }
}

// The machine gives the least int for whatever is out of range; Java saturates, and makes NaN 0.
static void truncate_floats(Lanes lanes, unsigned to, unsigned from)
{
    lanes.type = lanes.form.other;
    unsigned number = vector_temporary(lanes, 0);
    Opcode compare = V_COMPARE_FLOATS | (lanes.type == TYPE_DOUBLE ? PREFIX_66 : 0);
    vector_binary(lanes, compare, number, from, operand_register(from), FLOATS_ORDERED);
    vector_binary(lanes, V_AND, number, number, operand_register(from), NO_IMMEDIATE);
    if (lanes.type == TYPE_DOUBLE) {
        vector_binary(lanes, V_MIN_DOUBLES, number, number,
                      vector_repeated(lanes, (Value){.d = INT32_MAX}.bits), NO_IMMEDIATE);
        vector_unary(lanes, V_DOUBLE_TO_INT, to, operand_register(number), NO_IMMEDIATE);
        return;
    }
    unsigned too_large = vector_temporary(lanes, 1);
    copy(lanes, too_large, vector_repeated(lanes, (uint32_t)(Value){.f = 0x1p31f}.i));
    vector_binary(lanes, compare, too_large, too_large, operand_register(number), FLOATS_AT_MOST);
    vector_unary(lanes, V_FLOAT_TO_INT, number, operand_register(number), NO_IMMEDIATE);
    vector_binary(lanes, V_XOR, to, number, operand_register(too_large), NO_IMMEDIATE);
}

static void select_conversion(Lanes lanes, IrRef ref, IrRef operand)
{
    static const Opcode to_floating[TYPE_LIMIT][2] = {
        [TYPE_INT] = {V_INT_TO_FLOAT, V_INT_TO_DOUBLE},
        [TYPE_LONG] = {V_LONG_TO_FLOAT, V_LONG_TO_DOUBLE},
        [TYPE_FLOAT] = {0, V_FLOAT_TO_DOUBLE},
        [TYPE_DOUBLE] = {V_DOUBLE_TO_FLOAT, 0},
    };
    BasicType source = lanes.form.other;
    unsigned from = registers_use(lanes.gen, operand), to = registers_define_last(lanes.gen, ref);
    lanes.is_long_register |= lane_count(lanes) << type_size_log2(source) > HALF_SIZE;
    if (type_is_float(lanes.type))
        vector_unary(lanes, to_floating[source][lanes.type == TYPE_DOUBLE], to, operand_register(from),
                     NO_IMMEDIATE);
    else if (type_is_float(source))
        truncate_floats(lanes, to, from);
    else if (type_size_log2(source) < type_size_log2(lanes.type))
        vector_unary(lanes, widening(lanes), to, operand_register(from), NO_IMMEDIATE);
    else
        truncate_lanes(lanes, to, from);
}

// ---- Accesses ----

static Operand access_address(Generator *gen, const IrNode *node)
{
    VectorForm form = {.bits = node->immediate};
    return element_operand(gen, operand_of(gen, node, 0), operand_of(gen, node, 1),
                           type_size_log2(form.other), form.number);
}

Operand vector_operand(Lanes lanes, IrRef ref)
{
    return ref == lanes.gen->folded ? access_address(lanes.gen, node_of(lanes.gen, ref))
                                    : use_register_or_memory(lanes.gen, ref);
}

static Operand displaced(Operand address, int bytes)
{
    address.number += bytes;
    return address;
}

static void load_bytes(Lanes lanes, unsigned to, Operand from, unsigned size)
{
    lanes.is_long_register = size > HALF_SIZE;
    if (size == 2)
        encode(lanes, V_INSERT_SHORT, to, to, from, 0);
    else
        encode(lanes,
               size == 4   ? SSE_MOVD_TO_XMM
               : size == 8 ? V_LOAD_LONG
                           : V_LOAD,
               to, 0, from, NO_IMMEDIATE);
}

static void store_bytes(Lanes lanes, Operand to, unsigned from, unsigned size)
{
    lanes.is_long_register = size > HALF_SIZE;
    encode(lanes,
           size == 2   ? V_EXTRACT_SHORT
           : size == 4 ? SSE_MOVD_FROM_XMM
           : size == 8 ? V_STORE_LONG
                       : V_STORE,
           from, 0, to, size == 2 ? 0 : NO_IMMEDIATE);
}

// How one half of a register lies in memory. Sizes are in bytes.
typedef struct Spread {
    int lane, element, pitch, lane_count;
} Spread;

static Spread spread_of(Lanes lanes)
{
    int lane = 1 << type_size_log2(lanes.type), element = 1 << type_size_log2(lanes.form.other);
    return (Spread){lane, element, element * lanes.form.stride, MIN(lanes.form.size, HALF_SIZE) / lane};
}

// Shuffles `from`, and gathers the result in `sum`. Both halves have the same picks.
static void add_picks(Lanes lanes, unsigned sum, unsigned from, uint8_t *picks, bool is_first)
{
    memcpy(picks + HALF_SIZE, picks, HALF_SIZE);
    unsigned piece = is_first ? sum : vector_temporary(lanes, 0);
    vector_binary(lanes, V_SHUFFLE_BYTES, piece, from, vector_literal(lanes, picks), NO_IMMEDIATE);
    if (!is_first)
        vector_binary(lanes, V_OR, sum, sum, operand_register(piece), NO_IMMEDIATE);
}

// No piece starts before the first element. One goes past the last only if they span less than a piece.
static void load_interleaved(Lanes lanes, unsigned to, Operand address)
{
    Spread spread = spread_of(lanes);
    int span = (spread.lane_count - 1) * spread.pitch + spread.element;
    int padding = lanes.form.is_unsigned ? 0 : spread.lane - spread.element;
    unsigned piece = vector_temporary(lanes, 0);
    for (int start = 0; start < span;) {
        int at = MIN(start, MAX(span - HALF_SIZE, 0)), next = span;
        uint8_t picks[VECTOR_SIZE_LIMIT];
        memset(picks, SHUFFLE_ZERO, sizeof picks);
        for (int i = spread.lane_count * spread.element; i-- > 0;) {
            int lane = i / spread.element, byte = i % spread.element, source = lane * spread.pitch + byte;
            if (source >= start + HALF_SIZE)
                next = source;
            else if (source >= start)
                picks[lane * spread.lane + padding + byte] = (uint8_t)(source - at);
        }
        bool is_contiguous = lanes.is_long_register && spread.lane_count * spread.pitch == HALF_SIZE;
        load_bytes(lanes, piece, displaced(address, at), is_contiguous ? 2 * HALF_SIZE : HALF_SIZE);
        if (lanes.is_long_register && !is_contiguous)
            encode(lanes, V_INSERT_HALF, piece, piece,
                   displaced(address, at + spread.lane_count * spread.pitch), 1);
        add_picks(lanes, to, piece, picks, !start);
        start = next;
    }
    if (padding)
        lanes_shift(lanes, LANE_SHR, to, to, 8 * (unsigned)padding);
}

// Pairs, such as complex numbers, have shuffles of their own.
static bool is_plain_pair(Lanes lanes)
{
    return lanes.form.stride == 2 && lanes.form.size >= HALF_SIZE &&
           type_size_log2(lanes.form.other) == type_size_log2(lanes.type);
}

// The second load starts an element early, so as to end at the last one.
static void load_pairs(Lanes lanes, unsigned to, Operand address)
{
    int element = 1 << type_size_log2(lanes.type);
    load_bytes(lanes, to, address, lanes.form.size);
    vector_binary(lanes, V_SHUFFLE_FLOATS | (element == 8 ? PREFIX_66 : 0), to, to,
                  displaced(address, lanes.form.size - element),
                  element == 8 ? EVEN_THEN_ODD_LONGS : EVEN_THEN_ODD_INTS);
    if (lanes.is_long_register)
        vector_unary(lanes, V_PERMUTE_LONGS, to, operand_register(to), SWAP_MIDDLE_LONGS);
}

static void store_pairs(Lanes lanes, Operand address, const unsigned *parts)
{
    static const Opcode mixes[][2] = {{PACKED(0x60), PACKED(0x68)},
                                      {PACKED(0x61), PACKED(0x69)},
                                      {PACKED(0x62), PACKED(0x6a)},
                                      {PACKED(0x6c), PACKED(0x6d)}};
    unsigned mixed[] = {vector_temporary(lanes, 0), vector_temporary(lanes, 1)};
    for (int i = 0; i < 2; i++)
        vector_binary(lanes, mixes[type_size_log2(lanes.type)][i], mixed[i], parts[0],
                      operand_register(parts[1]), NO_IMMEDIATE);
    for (int i = 0; i < 2; i++) {
        if (lanes.is_long_register)
            vector_binary(lanes, V_PERMUTE_HALVES, XMM15, mixed[0], operand_register(mixed[1]),
                          i ? UPPER_HALVES : LOWER_HALVES);
        store_bytes(lanes, displaced(address, i * lanes.form.size), lanes.is_long_register ? XMM15 : mixed[i],
                    lanes.form.size);
    }
}

static void select_vector_load(Lanes lanes, IrRef ref, const IrNode *node)
{
    Operand address = access_address(lanes.gen, node);
    unsigned to = registers_define(lanes.gen, ref), size = lane_count(lanes)
                                                           << type_size_log2(lanes.form.other);
    if (is_plain_pair(lanes) && type_size_log2(lanes.type) >= 2) {
        load_pairs(lanes, to, address);
    } else if (lanes.form.stride > 1) {
        load_interleaved(lanes, to, address);
    } else if (size < lanes.form.size && lanes.form.size >= HALF_SIZE) {
        encode(lanes, widening(lanes), to, 0, address, NO_IMMEDIATE);
    } else {
        load_bytes(lanes, to, address, size);
        if (size < lanes.form.size)
            vector_unary(lanes, widening(lanes), to, operand_register(to), NO_IMMEDIATE);
    }
}

// The last piece may overlap the one before it.
static void store_interleaved(Lanes lanes, Operand address, const unsigned *parts)
{
    Spread spread = spread_of(lanes);
    int total = spread.lane_count * spread.pitch, size = HALF_SIZE;
    while (size > total)
        size /= 2;
    unsigned sum = vector_temporary(lanes, 1);
    for (int start = 0; start < total; start += size) {
        int at = MIN(start, total - size);
        bool is_first = true;
        for (int part = 0; part < lanes.form.stride; part++) {
            uint8_t picks[VECTOR_SIZE_LIMIT];
            memset(picks, SHUFFLE_ZERO, sizeof picks);
            bool contributes = false;
            for (int i = at; i < at + size; i++) {
                if (i % spread.pitch / spread.element != part)
                    continue;
                picks[i - at] = (uint8_t)(i / spread.pitch * spread.lane + i % spread.element);
                contributes = true;
            }
            if (contributes)
                add_picks(lanes, sum, parts[part], picks, is_first);
            is_first &= !contributes;
        }
        store_bytes(lanes, displaced(address, at), sum, (unsigned)size);
        if (lanes.is_long_register) {
            encode(lanes, V_EXTRACT_HALF, sum, 0, operand_register(sum), 1);
            store_bytes(lanes, displaced(address, total + at), sum, (unsigned)size);
        }
    }
}

static void select_vector_store(Lanes lanes, const IrNode *node)
{
    unsigned parts[VECTOR_STRIDE_LIMIT] = {0};
    for (unsigned i = 0; i < lanes.form.stride; i++)
        parts[i] = registers_use(lanes.gen, operand_of(lanes.gen, node, 2 + i));
    Operand address = access_address(lanes.gen, node);
    if (is_plain_pair(lanes))
        store_pairs(lanes, address, parts);
    else if (lanes.form.stride > 1)
        store_interleaved(lanes, address, parts);
    else
        store_bytes(lanes, address, parts[0], lanes.form.size);
}

static void select_masked_store(Lanes lanes, const IrNode *node)
{
    Generator *gen = lanes.gen;
    unsigned value = registers_use(gen, operand_of(gen, node, 2)),
             mask = registers_use(gen, operand_of(gen, node, 3));
    Operand address = access_address(gen, node);
    if (lanes.form.size < HALF_SIZE) {
        uint8_t used[VECTOR_SIZE_LIMIT] = {0};
        memset(used, 0xff, lanes.form.size);
        vector_binary(lanes, V_AND, XMM15, mask, vector_literal(lanes, used), NO_IMMEDIATE);
        mask = XMM15;
    }
    if (!has_feature(lanes, CPU_AVX512)) {
        encode(lanes, V_STORE_MASKED, value, mask, address, NO_IMMEDIATE);
        return;
    }
    encode(lanes, V_BYTE_SIGNS_TO_MASK, MASK_REGISTER, 0, operand_register(mask), NO_IMMEDIATE);
    emit(gen, X64_LEA | WIDE, R11, address);
    x64_encode_evex(&gen->code, V_STORE_BYTES | (lanes.is_long_register ? LONG_VECTOR : 0), value, 0,
                    operand_memory(R11, 0), MASK_REGISTER);
}

// ---- Nodes ----

static void select_sign_bits(Lanes lanes, IrRef ref, IrRef mask)
{
    unsigned from = registers_use(lanes.gen, mask), to = registers_define(lanes.gen, ref);
    vector_unary(lanes, V_SIGN_BITS, to, operand_register(from), NO_IMMEDIATE);
    if (lanes.form.size < HALF_SIZE)
        emit_arithmetic(lanes.gen, ALU_AND, 0, operand_register(to),
                        operand_immediate((1 << lanes.form.size) - 1));
}

// A whole register's worth of memory can be the second operand of the node that follows.
static bool can_fold(Lanes lanes, IrRef ref, const IrNode *load)
{
    const Generator *gen = lanes.gen;
    const IrNode *user = node_of(gen, load->next);
    return has_feature(lanes, CPU_AVX2) && value_of(gen, ref)->use_count == 1 &&
           lanes.form.size >= HALF_SIZE && lanes.form.stride == 1 && lanes.form.other == lanes.type &&
           lanes_take_memory_operand(user) && operand_of(gen, user, 1) == ref;
}

bool select_vector(Generator *gen, IrRef ref, const IrNode *node)
{
    static const uint8_t zero_upper_halves[] = {0xc5, 0xf8, 0x77};
    uint8_t temporaries[] = {NO_REGISTER, NO_REGISTER, NO_REGISTER};
    VectorForm form = {.bits = node->immediate};
    Lanes lanes = {gen, form, node->detail, form.size > HALF_SIZE, temporaries};
    switch (node->op) {
    case IR_VECTOR_CONSTANT:
        select_constant(lanes, ref, gen->graph->vector_constants.items[form.number]);
        break;
    case IR_VECTOR_SPLAT: select_splat(lanes, ref, operand_of(gen, node, 0)); break;
    case IR_VECTOR_LOAD:
        if (can_fold(lanes, ref, node)) {
            gen->folded = ref;
            return false;
        }
        select_vector_load(lanes, ref, node);
        break;
    case IR_VECTOR_STORE: select_vector_store(lanes, node); break;
    case IR_VECTOR_STORE_IF: select_masked_store(lanes, node); break;
    case IR_VECTOR: select_lane_operation(lanes, ref, node); break;
    case IR_VECTOR_CONVERT: select_conversion(lanes, ref, operand_of(gen, node, 0)); break;
    case IR_VECTOR_REDUCE: select_reduction(lanes, ref, node); break;
    case IR_VECTOR_BITS: select_sign_bits(lanes, ref, operand_of(gen, node, 0)); break;
    default:
        // Scalar code is SSE, which many processors run slowly while the upper halves are in use.
        if (has_feature(lanes, CPU_AVX2))
            code_append(&gen->code, zero_upper_halves, sizeof zero_upper_halves);
    }
    return true;
}

// ---- What the vectorizer asks ----

unsigned machine_vector_size(const Machine *machine)
{
    return machine->cpu_features & CPU_AVX2   ? 2 * HALF_SIZE
           : machine->cpu_features & CPU_SSE4 ? HALF_SIZE
                                              : 0;
}

bool machine_converts_lanes(const Machine *machine, BasicType from, BasicType to)
{
    if (from == TYPE_LONG && type_is_float(to))
        return machine->cpu_features & CPU_AVX512;
    return to != TYPE_LONG || !type_is_float(from);
}

bool machine_masks_stores(const Machine *machine, BasicType type)
{
    return machine->cpu_features & (type_size_log2(type) >= 2 ? CPU_AVX2 : CPU_AVX512);
}
