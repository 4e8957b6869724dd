#include "interpreter/profile.h"

#include "interpreter/cells.h"
#include "runtime/loader.h"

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

static TypeProfile *types_at(const Method *method, uint32_t bci)
{
    const uint32_t *cells = method->cells;
    if (!cells)
        return NULL;
    Opcode opcode = method->info->code[bci];
    if (opcode == BC_CHECKCAST || opcode == BC_INSTANCEOF)
        return low_address(((const ClassCells *)(cells + bci))->profile);
    Operation operation = cell_operation(cells + bci); // A call never starts a fused run.
    bool has_profile = operation == OP_CALL_VIRTUAL || operation == OP_CALL_INTERFACE;
    return has_profile ? low_address(((const CallCells *)(cells + bci))->profile) : NULL;
}

const TypeProfile *profile_types(const Method *method, uint32_t bci)
{
    return types_at(method, bci);
}

static void halve(uint16_t *count)
{
    *count -= *count / 2;
}

void profile_decay(const Method *method)
{
    const MethodInfo *info = method->info;
    for (uint32_t bci = 0; bci < info->code_length; bci += bytecode_length(info->code, bci)) {
        TypeProfile *types = types_at(method, bci);
        if (types) {
            for (int row = 0; row < TYPE_PROFILE_ROWS; row++)
                halve(&types->counts[row]);
            halve(&types->others);
            halve(&types->nulls);
        } else if (profile_counts_branch(info->code[bci])) {
            BranchProfile *branch = &((BranchCells *)(method->cells + bci))->profile;
            halve(&branch->taken);
            halve(&branch->not_taken);
        }
    }
}

static void forget_dead_rows(TypeProfile *profile)
{
    for (int row = 0; row < TYPE_PROFILE_ROWS; row++) {
        const Class *class = low_address(profile->classes[row]);
        if (class && class->space->roots.dead) {
            profile->classes[row] = 0;
            profile->counts[row] = 0;
        }
    }
}

static void forget_in_class(Class *class, UNUSED void *context)
{
    for (uint32_t i = 0; i < class->method_count; i++) {
        const Method *method = &class->methods[i];
        if (method->kind != METHOD_BYTECODE || !method->cells)
            continue;
        for (uint32_t bci = 0; bci < method->info->code_length;
             bci += bytecode_length(method->info->code, bci)) {
            TypeProfile *profile = types_at(method, bci);
            if (profile)
                forget_dead_rows(profile);
        }
    }
}

void profiles_forget_dead_classes(void)
{
    classes_for_each(forget_in_class, NULL);
}
