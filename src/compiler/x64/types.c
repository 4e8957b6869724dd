// Subtype tests and interface dispatch, on the tables that code/abi.h describes.
#include "compiler/x64/select.h"

static Operand display_entry(unsigned class, unsigned depth)
{
    return x64_memory(class, (int32_t)(offsetof(ClassAbi, display) + depth * sizeof(LowPointer)));
}

// Leaves in r11 the address of the first entry to look at.
static void begin_probing(Generator *gen, Operand table, Operand hash, unsigned temporary,
                          unsigned entry_size_log2)
{
    _Static_assert(offsetof(ProbeTable, mask) == 0, "the mask is the low half");
    emit_load(gen, KIND_LONG, R11, table);
    emit_load(gen, KIND_INT, temporary, x64_register(R11));
    x64_shift(&gen->code, SHIFT_SHR, WIDE, R11, 32);
    emit_arithmetic(gen, ALU_AND, 0, x64_register(temporary), hash);
    emit(gen, X64_LEA, R11, x64_indexed(R11, temporary, entry_size_log2, 0));
}

static void search_supers(Generator *gen, unsigned class, Operand super, Operand hash, unsigned temporary,
                          Label yes, Label no)
{
    CodeBuffer *code = &gen->code;
    begin_probing(gen, x64_memory(class, offsetof(ClassAbi, supers)), hash, temporary, 2);
    Label loop = code_new_label(code);
    code_bind(code, loop);
    emit_load(gen, KIND_INT, temporary, x64_memory(R11, 0));
    emit_arithmetic(gen, ALU_CMP, 0, x64_register(temporary), super);
    code_jump_if(code, CC_E, yes);
    emit_arithmetic(gen, ALU_ADD, 0, x64_register(R11), x64_immediate(sizeof(LowPointer)));
    emit(gen, X64_TEST, temporary, x64_register(temporary));
    code_branch(code, CC_NE, loop, no);
}

// For a supertype that is known only at run time. One that has no place in the display is looked
// for just past it, where it cannot be, and then out of line.
static void branch_on_unknown_super(Generator *gen, unsigned class, unsigned super, unsigned temporary,
                                    Label yes, Label no)
{
    _Static_assert(offsetof(ClassAbi, supers.mask) == offsetof(ClassAbi, display[DISPLAY_SIZE]),
                   "what follows the display is no class");
    CodeBuffer *code = &gen->code;
    Label missed = code_new_label(code);
    emit_load(gen, KIND_INT, temporary, x64_memory(super, offsetof(ClassAbi, depth)));
    emit_arithmetic(gen, ALU_CMP, 0, x64_register(super),
                    x64_indexed(class, temporary, 2, offsetof(ClassAbi, display)));
    code_branch(code, CC_NE, missed, yes);

    code_switch_chains(code);
    code_bind(code, missed);
    emit_arithmetic(gen, ALU_CMP, 0, x64_register(temporary), x64_immediate(DISPLAY_SIZE));
    code_jump_if(code, CC_NE, no);
    search_supers(gen, class, x64_register(super), x64_memory(super, offsetof(ClassAbi, hash)), temporary,
                  yes, no);
    code_switch_chains(code);
}

void branch_on_type(Generator *gen, const IrNode *node, Label yes, Label no)
{
    CodeBuffer *code = &gen->code;
    unsigned subject = registers_use(gen, operand_of(gen, node, 0));
    Operand super = use_register_or_immediate(gen, operand_of(gen, node, 1));
    bool is_known = super.form == FORM_IMMEDIATE, is_exact = is_known && node->flags & IR_EXACT;
    bool is_displayed = is_known && node->detail < DISPLAY_SIZE;
    unsigned temporary = is_exact || is_displayed ? NO_REGISTER : registers_take_temporary(gen, KIND_INT);

    Operand class = x64_register(subject);
    if (node->op != IR_IS_SUBTYPE) {
        if (!(node->flags & IR_NON_NULL)) {
            emit(gen, X64_TEST, subject, x64_register(subject));
            code_jump_if(code, CC_E, node->op == IR_CHECK_CAST ? yes : no);
        }
        class = field_operand(gen, subject, offsetof(ObjectHeader, class_id));
        if (!is_exact) {
            emit_load(gen, KIND_INT, R11, class);
            class = x64_register(R11);
        }
    }
    if (is_exact || is_displayed) {
        emit_arithmetic(gen, ALU_CMP, 0, is_exact ? class : display_entry(class.base, node->detail), super);
        code_branch(code, CC_E, yes, no);
    } else if (is_known) {
        search_supers(gen, class.base, super, x64_immediate((int32_t)node->immediate), temporary, yes, no);
    } else {
        branch_on_unknown_super(gen, class.base, super.base, temporary, yes, no);
    }
}

void branch_on_store_check(Generator *gen, const IrNode *node, Label yes, Label no)
{
    unsigned array = registers_use(gen, operand_of(gen, node, 0));
    unsigned value = registers_use(gen, operand_of(gen, node, 1));
    unsigned element = registers_take_temporary(gen, KIND_INT),
             temporary = registers_take_temporary(gen, KIND_INT);
    if (!(node->flags & IR_NON_NULL)) {
        emit(gen, X64_TEST, value, x64_register(value));
        code_jump_if(&gen->code, CC_E, yes);
    }
    emit_load(gen, KIND_INT, element, field_operand(gen, array, offsetof(ObjectHeader, class_id)));
    emit_load(gen, KIND_INT, element, x64_memory(element, offsetof(ClassAbi, element)));
    emit_load(gen, KIND_INT, R11, field_operand(gen, value, offsetof(ObjectHeader, class_id)));
    branch_on_unknown_super(gen, R11, element, temporary, yes, no);
}

void select_type_test(Generator *gen, IrRef ref, const IrNode *node)
{
    CodeBuffer *code = &gen->code;
    Operand result = x64_register(registers_define(gen, ref));
    Label yes = code_new_label(code), done = code_new_label(code);
    emit_arithmetic(gen, ALU_XOR, 0, result, result);
    branch_on_type(gen, node, yes, done);
    code_bind(code, yes);
    emit(gen, X64_STEP, STEP_INC, result);
    code_bind(code, done);
}

void select_find_method(Generator *gen, IrRef ref, const IrNode *node)
{
    _Static_assert(sizeof(SelectorEntry) == 1 << 3, "entries are scaled by 8");
    CodeBuffer *code = &gen->code;
    unsigned class = registers_use(gen, operand_of(gen, node, 0));
    Operand selector = use_any(gen, operand_of(gen, node, 1));
    unsigned result = registers_define_last(gen, ref); // The class is read once, first.
    Operand key = x64_memory(R11, offsetof(SelectorEntry, selector));
    Label loop = code_new_label(code), missed = code_new_label(code), done = code_new_label(code);

    begin_probing(gen, x64_memory(class, offsetof(ClassAbi, selectors)),
                  x64_immediate((int32_t)node->immediate), result, 3);
    code_bind(code, loop);
    emit_arithmetic(gen, ALU_CMP, 0, key, selector);
    code_jump_if(code, CC_NE, missed);
    emit_load(gen, KIND_INT, result, x64_memory(R11, offsetof(SelectorEntry, method)));

    begin_out_of_line(gen, missed, done);
    emit_arithmetic(gen, ALU_CMP, 0, key, x64_immediate(0));
    emit(gen, X64_LEA, R11, x64_memory(R11, sizeof(SelectorEntry)));
    code_jump_if(code, CC_NE, loop);
    emit_load(gen, KIND_INT, result, selector);
    end_out_of_line(gen, done);
}
