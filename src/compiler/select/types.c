// Subtype tests and interface dispatch, on the tables that code/abi.h describes.
#include "compiler/select/select.h"

static Operand display_entry(unsigned class, unsigned depth)
{
    return operand_memory(class, (int32_t)(offsetof(ClassAbi, display) + depth * sizeof(LowPointer)));
}

// Leaves in the scratch register the address of the first entry to look at.
static void begin_probing(Generator *gen, Operand table, Operand hash, unsigned temporary,
                          unsigned entry_size_log2)
{
    _Static_assert(offsetof(ProbeTable, mask) == 0, "the mask is the low half");
    emit_load(gen, KIND_LONG, SCRATCH_REGISTER, table);
    emit_load(gen, KIND_INT, temporary, operand_register(SCRATCH_REGISTER));
    emit_operation(gen, IR_USHR, KIND_LONG, SCRATCH_REGISTER, operand_immediate(32));
    emit_operation(gen, IR_AND, KIND_INT, temporary, hash);
    emit_address(gen, KIND_INT, SCRATCH_REGISTER,
                 operand_indexed(SCRATCH_REGISTER, temporary, entry_size_log2, 0));
}

static void search_supers(Generator *gen, unsigned class, Operand super, Operand hash, unsigned temporary,
                          Label yes, Label no)
{
    CodeBuffer *code = &gen->code;
    begin_probing(gen, operand_memory(class, offsetof(ClassAbi, supers)), hash, temporary, 2);
    Label loop = code_new_label(code);
    code_bind(code, loop);
    emit_load(gen, KIND_INT, temporary, operand_memory(SCRATCH_REGISTER, 0));
    jump_if(gen, operand_register(temporary), IF_EQ, super, yes);
    emit_operation(gen, IR_ADD, KIND_INT, SCRATCH_REGISTER, operand_immediate(sizeof(LowPointer)));
    branch_if(gen, operand_register(temporary), IF_NE, operand_immediate(0), loop, no);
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
    emit_load(gen, KIND_INT, temporary, operand_memory(super, offsetof(ClassAbi, depth)));
    branch_if(gen, operand_register(super), IF_NE,
              operand_indexed(class, temporary, 2, offsetof(ClassAbi, display)), missed, yes);

    code_switch_chains(code);
    code_bind(code, missed);
    jump_if(gen, operand_register(temporary), IF_NE, operand_immediate(DISPLAY_SIZE), no);
    search_supers(gen, class, operand_register(super), operand_memory(super, offsetof(ClassAbi, hash)),
                  temporary, yes, no);
    code_switch_chains(code);
}

void branch_on_type(Generator *gen, const IrNode *node, Label yes, Label no)
{
    unsigned subject = registers_use(gen, operand_of(gen, node, 0));
    Operand super = use_register_or_immediate(gen, operand_of(gen, node, 1));
    bool is_known = super.form == FORM_IMMEDIATE, is_exact = is_known && node->flags & IR_EXACT;
    bool is_displayed = is_known && node->detail < DISPLAY_SIZE;
    unsigned temporary = is_exact || is_displayed ? NO_REGISTER : registers_take_temporary(gen, KIND_INT);

    Operand class = operand_register(subject);
    if (node->op != IR_IS_SUBTYPE) {
        if (!(node->flags & IR_NON_NULL)) {
            jump_if(gen, operand_register(subject), IF_EQ, operand_immediate(0),
                    node->op == IR_CHECK_CAST ? yes : no);
        }
        class = field_operand(gen, subject, offsetof(ObjectHeader, class_id));
        if (!is_exact) {
            emit_load(gen, KIND_INT, SCRATCH_REGISTER, class);
            class = operand_register(SCRATCH_REGISTER);
        }
    }
    if (is_exact || is_displayed) {
        branch_if(gen, is_exact ? class : display_entry(class.base, node->detail), IF_EQ, super, yes, no);
    } else if (is_known) {
        search_supers(gen, class.base, super, operand_immediate((int32_t)node->immediate), temporary, yes,
                      no);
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
    if (!(node->flags & IR_NON_NULL))
        jump_if(gen, operand_register(value), IF_EQ, operand_immediate(0), yes);
    emit_load(gen, KIND_INT, element, field_operand(gen, array, offsetof(ObjectHeader, class_id)));
    emit_load(gen, KIND_INT, element, operand_memory(element, offsetof(ClassAbi, element)));
    emit_load(gen, KIND_INT, SCRATCH_REGISTER, field_operand(gen, value, offsetof(ObjectHeader, class_id)));
    branch_on_unknown_super(gen, SCRATCH_REGISTER, element, temporary, yes, no);
}

void select_type_test(Generator *gen, IrRef ref, const IrNode *node)
{
    CodeBuffer *code = &gen->code;
    unsigned result = registers_define(gen, ref);
    Label yes = code_new_label(code), done = code_new_label(code);
    emit_number(gen, KIND_INT, result, 0);
    branch_on_type(gen, node, yes, done);
    code_bind(code, yes);
    emit_operation(gen, IR_ADD, KIND_INT, result, operand_immediate(1));
    code_bind(code, done);
}

void select_find_method(Generator *gen, IrRef ref, const IrNode *node)
{
    _Static_assert(sizeof(SelectorEntry) == 1 << 3, "entries are scaled by 8");
    CodeBuffer *code = &gen->code;
    unsigned class = registers_use(gen, operand_of(gen, node, 0));
    Operand selector = use_register_or_immediate(gen, operand_of(gen, node, 1));
    unsigned result = registers_define_last(gen, ref); // The class is read once, first.
    Operand key = operand_memory(SCRATCH_REGISTER, offsetof(SelectorEntry, selector));
    key.mode = ACCESS_ORDERED; // The method is written before it.
    Label loop = code_new_label(code), missed = code_new_label(code), done = code_new_label(code);

    begin_probing(gen, operand_memory(class, offsetof(ClassAbi, selectors)),
                  operand_immediate((int32_t)node->immediate), result, 3);
    code_bind(code, loop);
    jump_if(gen, key, IF_NE, selector, missed);
    emit_load(gen, KIND_INT, result, operand_memory(SCRATCH_REGISTER, offsetof(SelectorEntry, method)));

    begin_out_of_line(gen, missed, done);
    MachineCondition is_taken = emit_comparison(gen, KIND_INT, key, IF_NE, operand_immediate(0));
    emit_address(gen, KIND_INT, SCRATCH_REGISTER, operand_memory(SCRATCH_REGISTER, sizeof(SelectorEntry)));
    code_jump_if(code, is_taken, loop);
    emit_load(gen, KIND_INT, result, selector);
    end_out_of_line(gen, done);
}
