#include "interpreter/profile.h"

#include "interpreter/cells.h"
#include "runtime/edition.h"
#include "runtime/loader.h"

bool profile_is_warm(const Method *method)
{
    return method->cells && body_of(method->cells)->ticks > 1;
}

bool profile_reached(const Method *method, uint32_t bci)
{
    const uint32_t *cells = method->cells;
    return cells && cell_operation(cells + bci) != OP_UNDECODED;
}

BranchProfile profile_branch(const Method *method, uint32_t bci)
{
    const uint32_t *cells = method->cells;
    return cells ? ((const BranchCells *)(cells + bci))->profile : (BranchProfile){0};
}

uint32_t profile_case_count(const Method *method, uint32_t bci)
{
    Opcode opcode = method->info->code[bci];
    bool has_counts = (opcode == BC_TABLESWITCH || opcode == BC_LOOKUPSWITCH) && profile_reached(method, bci);
    return has_counts ? 1U + ((const SwitchCells *)(method->cells + bci))->count : 0;
}

static uint16_t *cases_at(const Method *method, uint32_t bci)
{
    return switch_counts((SwitchCells *)(method->cells + bci), method->info->code[bci] == BC_LOOKUPSWITCH);
}

uint32_t profile_case(const Method *method, uint32_t bci, uint32_t index)
{
    return index < profile_case_count(method, bci) ? cases_at(method, bci)[index] : 0;
}

// ---- Classes ----

LowPointer type_profile_new(const Method *method, uint16_t row_count)
{
    TypeProfile *profile =
        space_allocate(method->holder->space, sizeof *profile + row_count * sizeof(TypeRow));
    profile->row_count = row_count;
    atomic_thread_fence(memory_order_release);
    return low_pointer(profile);
}

// The cell of a call or a type test that points to its profile, or NULL.
static LowPointer *profile_cell(const Method *method, uint32_t bci)
{
    uint32_t *pc = method->cells + bci;
    Opcode opcode = method->info->code[bci];
    if (opcode == BC_CHECKCAST || opcode == BC_INSTANCEOF)
        return &((ClassCells *)pc)->profile;
    Operation operation = cell_operation(pc); // A call never starts a fused run.
    return operation == OP_CALL_VIRTUAL || operation == OP_CALL_INTERFACE ? &((CallCells *)pc)->profile
                                                                          : NULL;
}

static TypeProfile *types_at(const Method *method, uint32_t bci)
{
    if (!method->cells)
        return NULL;
    if (method->info->code[bci] == BC_AASTORE)
        return low_address(store_profile(method, method->cells + bci));
    const LowPointer *cell = profile_cell(method, bci);
    return cell ? low_address(*cell) : NULL;
}

SeenTypes profile_types(const Method *method, uint32_t bci)
{
    SeenTypes seen = {0};
    const TypeProfile *profile = types_at(method, bci);
    if (!profile)
        return seen;
    for (uint32_t row = 0; row < profile->row_count; row++) {
        seen.classes[row] = profile->rows[row].class;
        seen.counts[row] = profile->rows[row].count;
    }
    // A profile is only wide because it has seen a third class, even if that has not come back since.
    seen.others =
        MAX(profile->others, profile->row_count > NARROW_PROFILE_ROWS && !seen.classes[NARROW_PROFILE_ROWS]);
    return seen;
}

// The first two classes start their counts again, or they would keep their lead over the others.
static void widen(const Method *method, LowPointer *cell)
{
    const TypeProfile *narrow = low_address(*cell);
    if (!narrow || !narrow->others || narrow->row_count != NARROW_PROFILE_ROWS)
        return;
    TypeProfile *wide = low_address(type_profile_new(method, TYPE_PROFILE_ROWS));
    for (int row = 0; row < NARROW_PROFILE_ROWS; row++)
        wide->rows[row] = (TypeRow){narrow->rows[row].class, narrow->rows[row].class != 0};
    __atomic_store_n(cell, low_pointer(wide), __ATOMIC_RELEASE);
}

static void add_store_profiles(const Method *method, size_t count)
{
    char *profiles = space_allocate(method->holder->space, count * NARROW_PROFILE_SIZE);
    for (size_t i = 0; i < count; i++)
        ((TypeProfile *)(profiles + i * NARROW_PROFILE_SIZE))->row_count = NARROW_PROFILE_ROWS;
    body_of(method->cells)->store_profiles = low_pointer(profiles);
    uint16_t number = 0;
    EACH_INSTRUCTION (bci, method)
        if (method->info->code[bci] == BC_AASTORE)
            ((StoreCells *)(method->cells + bci))->profile = ++number;
}

void profile_deepen(const Method *method)
{
    size_t store_count = 0;
    EACH_INSTRUCTION (bci, method) {
        LowPointer *cell = profile_cell(method, bci);
        if (cell)
            widen(method, cell);
        store_count += method->info->code[bci] == BC_AASTORE;
    }
    if (store_count && !body_of(method->cells)->store_profiles)
        add_store_profiles(method, store_count);
}

// ---- Forgetting ----

// The counts of one instruction are at least halved, and then add up to about this at most.
enum { DECAYED_TOTAL = 200 };

static uint16_t decayed(uint16_t count, uint32_t total)
{
    uint32_t divisor = MAX(total / DECAYED_TOTAL, 2);
    return (uint16_t)((count + divisor - 1) / divisor);
}

// Classes that have become rare make room, if others are waiting for it.
static void decay_types(TypeProfile *profile)
{
    uint32_t total = profile->others;
    for (uint32_t row = 0; row < profile->row_count; row++)
        total += profile->rows[row].count;
    for (TypeRow *row = profile->rows; row < profile->rows + profile->row_count; row++) {
        bool yields =
            profile->row_count == TYPE_PROFILE_ROWS && row->count < profile->others / TYPE_PROFILE_ROWS;
        *row = yields ? (TypeRow){0} : (TypeRow){row->class, decayed(row->count, total)};
    }
    profile->others = decayed(profile->others, total);
}

static void decay_counts(uint16_t *counts, uint32_t length)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < length; i++)
        total += counts[i];
    for (uint32_t i = 0; i < length; i++)
        counts[i] = decayed(counts[i], total);
}

void profile_decay(const Method *method)
{
    EACH_INSTRUCTION (bci, method) {
        TypeProfile *types = types_at(method, bci);
        if (types) {
            decay_types(types);
        } else if (profile_counts_branch(method->info->code[bci])) {
            BranchProfile *branch = &((BranchCells *)(method->cells + bci))->profile;
            uint32_t total = branch->taken + branch->not_taken;
            *branch = (BranchProfile){decayed(branch->taken, total), decayed(branch->not_taken, total)};
        } else if (profile_case_count(method, bci)) {
            decay_counts(cases_at(method, bci), profile_case_count(method, bci));
        }
    }
}

static void forget_dead_rows(TypeProfile *profile)
{
    for (TypeRow *row = profile->rows; row < profile->rows + profile->row_count; row++) {
        const Class *class = low_address(row->class);
        if (class && class->space->roots.dead)
            *row = (TypeRow){0};
    }
}

static void forget_in_method(Method *method)
{
    if (method->kind != METHOD_BYTECODE || !method->cells)
        return;
    EACH_INSTRUCTION (bci, method) {
        TypeProfile *profile = types_at(method, bci);
        if (profile)
            forget_dead_rows(profile);
    }
}

void profiles_forget_dead_classes(void)
{
    methods_for_each(forget_in_method);
}
