// Switches, as a binary search over ranges of keys that go to one place, weighted by their frequencies.
//
// Conditional branches predict patterns that an indirect jump does not: one whose target changes
// was measured at 7 ns, and a chain of four tests at 1 ns. So only many dense ranges get a table.
#include "compiler/select/select.h"

enum { TABLE_MINIMUM_RANGES = 24, TABLE_KEYS_PER_RANGE = 4 };

// A key with this share of the runs is tested for before any other; with the second, even before a table.
#define DOMINANT_SHARE 0.4f
#define OUTSTANDING_SHARE 0.25f

// Spread evenly over all ranges, since the profile may be wrong.
#define DOUBT 0.05f

// The ranges cover all ints, and neighbors differ in their targets.
typedef struct Range {
    int32_t first, last;
    Label target;
    uint32_t successor;
    float weight;
} Range;

typedef struct Search {
    Generator *gen;
    Operand key;
    Range *ranges;
    uint32_t count;
} Search;

static void add_range(Search *search, int64_t first, int64_t last, uint32_t successor)
{
    Label target = successor_label(search->gen, successor);
    if (first > last)
        return;
    if (search->count && search->ranges[search->count - 1].target == target)
        search->ranges[search->count - 1].last = (int32_t)last;
    else
        search->ranges[search->count++] = (Range){(int32_t)first, (int32_t)last, target, successor, 0};
}

static void weigh_ranges(Search *search)
{
    const Generator *gen = search->gen;
    const IrBlock *block = ir_block(gen->graph, gen->block);
    uint32_t *range_counts = ARENA_ARRAY(gen->arena, uint32_t, block->successors.count);
    Range *end = search->ranges + search->count;
    for (const Range *range = search->ranges; range < end; range++)
        range_counts[range->successor]++;
    for (Range *range = search->ranges; range < end; range++) {
        float frequency = block_frequency(gen, block->successors.items[range->successor]);
        float share = frequency < block->frequency ? frequency / block->frequency : 1;
        range->weight = DOUBT / (float)search->count + share / (float)range_counts[range->successor];
    }
}

static bool suits_table(const Range *low, const Range *high)
{
    int64_t count = high - low + 1;
    return count >= TABLE_MINIMUM_RANGES && (int64_t)high->last - low->first < count * TABLE_KEYS_PER_RANGE;
}

static void emit_table(Search *search, const Range *low, const Range *high)
{
    CodeBuffer *code = &search->gen->code;
    Label table = code_new_label(code);
    emit_table_jump(search->gen, search->key.base, low->first, table);
    code_stop(code);

    code_switch_chains(code);
    code_bind(code, table);
    code_fragment(code, table)->alignment = sizeof(uint32_t);
    for (const Range *range = low; range <= high; range++) {
        for (int64_t key = range->first; key <= range->last; key++) {
            code_relocate(code, RELOCATE_SELF, range->target);
            code_append(code, &(uint32_t){0}, sizeof(uint32_t));
        }
    }
    code_stop(code);
    code_switch_chains(code);
}

// The first range of the upper part. Sparse ends are cut off a run that suits a table.
static Range *choose_split(Range *low, Range *high, float weight)
{
    if (suits_table(low, high - 1))
        return high;
    if (high - low > 1 && (suits_table(low + 1, high) || suits_table(low + 1, high - 1)))
        return low + 1;
    Range *upper = low + 1;
    for (float below = low->weight; upper < high && below + upper->weight < weight / 2; upper++)
        below += upper->weight;
    return upper;
}

// Tests for the keys that stand out, and returns the weight of the rest.
static float test_frequent_keys(Search *search, Range *low, Range *high)
{
    bool is_long = high - low >= TABLE_MINIMUM_RANGES;
    for (;;) {
        Range *best = low;
        float weight = 0;
        for (Range *range = low; range <= high; range++) {
            weight += range->weight;
            best = range->weight > best->weight ? range : best;
        }
        if (high - low < 3 || best->first != best->last ||
            best->weight <= (is_long ? OUTSTANDING_SHARE : DOMINANT_SHARE) * weight)
            return weight;
        jump_if(search->gen, search->key, IF_EQ, operand_immediate(best->first), best->target);
        best->weight = 0;
    }
}

static Label label_of_part(Search *search, const Range *low, const Range *high)
{
    return low == high ? low->target : code_new_label(&search->gen->code);
}

// The key is known to be within the ranges, of which there are several.
static void emit_search(Search *search, Range *low, Range *high)
{
    CodeBuffer *code = &search->gen->code;
    float weight = test_frequent_keys(search, low, high);
    if (suits_table(low, high)) {
        emit_table(search, low, high);
        return;
    }
    Range *upper = choose_split(low, high, weight), *lower = upper - 1;
    MachineCondition is_below =
        emit_comparison(search->gen, KIND_INT, search->key, IF_LT, operand_immediate(upper->first));
    if (upper->first == upper->last && upper < high && upper->weight > 0 &&
        high - low < TABLE_MINIMUM_RANGES) {
        code_jump_if(code, target_condition(IF_EQ), upper->target);
        upper++;
    }
    Label below = label_of_part(search, low, lower), above = label_of_part(search, upper, high);
    code_branch(code, is_below, below, above);
    if (low < lower) {
        code_bind(code, below);
        emit_search(search, low, lower);
    }
    if (upper < high) {
        code_bind(code, above);
        emit_search(search, upper, high);
    }
}

// One store before the switch is less code than one in each case that calls.
static void save_values_that_outlive_a_call(Generator *gen)
{
    RegisterSet registers = 0;
    EACH_REGISTER (reg, gen->allocation.dirty) {
        const LiveValue *value = value_of(gen, gen->allocation.holds[reg]);
        registers |= !value->is_dying && value->end > next_call_position(gen) ? register_bit(reg) : 0;
    }
    registers_save(gen, registers);
}

void select_switch(Generator *gen, const IrNode *node)
{
    const IrSwitch *table = &gen->graph->switches.items[node->immediate];
    Search search = {
        .gen = gen,
        .key = operand_register(registers_use(gen, operand_of(gen, node, 0))),
        .ranges = arena_take(gen->arena, (2 * table->count + 1) * sizeof(Range)),
    };
    save_values_that_outlive_a_call(gen);

    int64_t next = INT32_MIN;
    for (const IrCase *entry = table->cases; entry < table->cases + table->count; entry++) {
        add_range(&search, next, (int64_t)entry->key - 1, 0);
        add_range(&search, entry->key, entry->key, entry->successor);
        next = (int64_t)entry->key + 1;
    }
    add_range(&search, next, INT32_MAX, 0);
    weigh_ranges(&search);

    if (search.count == 1)
        code_jump(&gen->code, search.ranges[0].target);
    else
        emit_search(&search, search.ranges, search.ranges + search.count - 1);
}
