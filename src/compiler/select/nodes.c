// Which nodes are emitted together, and by whom.
#include "compiler/select/select.h"

// ---- Leaving work to the next node ----

static bool faults_on_null(const Generator *gen, const IrNode *access, IrRef object)
{
    bool is_field = access->op == IR_LOAD || access->op == IR_STORE;
    if (!is_field && access->op != IR_LENGTH && access->op != IR_CLASS_OF)
        return false;
    return operand_of(gen, access, 0) == object &&
           (!is_field || (uint64_t)access->immediate < LOW_CARDS_START / 2);
}

bool masks_narrow_load(const Generator *gen, const IrNode *user, IrRef load)
{
    BasicType type = access_type(node_of(gen, load));
    return user->op == IR_AND && operand_of(gen, user, 0) == load &&
           (type == TYPE_BYTE || type == TYPE_SHORT) &&
           is_number(gen, operand_of(gen, user, 1), type == TYPE_BYTE ? UINT8_MAX : UINT16_MAX);
}

static bool is_type_test(const IrNode *node)
{
    return node->op == IR_IS_INSTANCE || node->op == IR_IS_SUBTYPE;
}

static bool branches_on(const Generator *gen, const IrNode *user, IrRef truth)
{
    return (user->op == IR_BRANCH || user->op == IR_CHECK) && operand_of(gen, user, 0) == truth &&
           tests_for_zero(gen, user);
}

bool try_to_fold(Generator *gen, IrRef ref, const IrNode *node)
{
    if (value_of(gen, ref)->use_count != 1 || gen->folded)
        return false;
    const IrNode *user = node_of(gen, node->next);
    if (is_type_test(node) ? branches_on(gen, user, ref) : user_can_fold(gen, user, ref))
        gen->folded = ref;
    return gen->folded;
}

// ---- Small operations ----

static void select_branch(Generator *gen, const IrNode *node, Label yes, Label no)
{
    const IrNode *folded = node_of(gen, gen->folded);
    if (is_type_test(folded))
        branch_on_type(gen, folded, node->detail == IF_NE ? yes : no, node->detail == IF_NE ? no : yes);
    else
        code_branch(&gen->code, select_condition(gen, node), yes, no);
}

static void select_address(Generator *gen, IrRef ref, const IrNode *node)
{
    unsigned object = registers_use(gen, operand_of(gen, node, 0));
    emit_decode(gen, registers_define_last(gen, ref), object);
}

static void select_check(Generator *gen, const IrNode *node)
{
    Label passed = code_new_label(&gen->code), failed = code_new_label(&gen->code);
    if (node->op == IR_CHECK) {
        select_branch(gen, node, passed, failed);
    } else if (node->op == IR_CHECK_CAST) {
        branch_on_type(gen, node, passed, failed);
    } else if (node->op == IR_CHECK_STORE) {
        branch_on_store_check(gen, node, passed, failed);
    } else {
        Operand object = operand_register(registers_use(gen, operand_of(gen, node, 0)));
        code_branch(&gen->code, emit_comparison(gen, KIND_REF, object, IF_EQ, operand_immediate(0)), failed,
                    passed);
    }
    begin_out_of_line(gen, failed, passed);
    emit_routine_call(gen, node, ROUTINE_DEOPTIMIZE, SITE_TRAP);
    end_out_of_line(gen, passed);
}

static void select_catch(Generator *gen, IrRef ref)
{
    emit_load(gen, KIND_REF, registers_define(gen, ref), THREAD_FIELD(exception));
    emit_store(gen, TYPE_REF, THREAD_FIELD(exception), operand_immediate(0));
}

static void select_return(Generator *gen, const IrNode *node)
{
    if (node->operand_count) {
        IrRef result = operand_of(gen, node, 0);
        registers_copy(gen, kind_is_float(kind_of(gen, result)) ? FLOAT_RESULT_REGISTER : RESULT_REGISTER,
                       result);
    }
    emit_return(gen);
}

bool select_node(Generator *gen, IrRef ref)
{
    const IrNode *node = node_of(gen, ref);
    switch (node->op) {
    case IR_NOP:
    case IR_PARAMETER:
    case IR_PHI:
    case IR_KEEP_ALIVE: break;

    case IR_LOAD:
    case IR_LOAD_ELEMENT:
    case IR_LOAD_RAW:
    case IR_LOAD_THREAD:
    case IR_LOAD_METADATA:
    case IR_LENGTH:
    case IR_CLASS_OF:
        if (try_to_fold(gen, ref, node))
            return false;
        select_load(gen, ref, node);
        break;
    case IR_STORE:
    case IR_STORE_ELEMENT:
    case IR_STORE_RAW:
    case IR_STORE_THREAD: select_store(gen, node); break;
    case IR_EXCHANGE_IF:
    case IR_EXCHANGE:
    case IR_FETCH_ADD: select_atomic(gen, ref, node); break;
    case IR_HOLD: registers_copy(gen, registers_define(gen, ref), operand_of(gen, node, 0)); break;
    case IR_ADDRESS: select_address(gen, ref, node); break;
    case IR_FENCE: select_fence(gen, ref, node->detail); break;

    case IR_COMPARE: select_compare(gen, ref, node); break;
    case IR_TEST: select_test(gen, ref, node); break;
    case IR_OVERFLOWS:
        if (try_to_fold(gen, ref, node))
            return false;
        select_test(gen, ref, node);
        break;
    case IR_SELECT: select_select(gen, ref, node); break;
    case IR_IS_SUBTYPE:
    case IR_IS_INSTANCE:
        if (try_to_fold(gen, ref, node))
            return false;
        select_type_test(gen, ref, node);
        break;
    case IR_FIND_METHOD: select_find_method(gen, ref, node); break;

    case IR_CHECK_NULL:
        if (faults_on_null(gen, node_of(gen, node->next), operand_of(gen, node, 0))) {
            gen->null_check = ref;
            return false;
        }
        select_check(gen, node);
        break;
    case IR_CHECK:
    case IR_CHECK_CAST:
    case IR_CHECK_STORE: select_check(gen, node); break;

    case IR_POLL: select_poll(gen, node); break;
    case IR_INITIALIZE: select_initialize(gen, node); break;
    case IR_NEW:
    case IR_NEW_ARRAY:
        (node->op == IR_NEW ? select_new : select_new_array)(gen, ref, node);
        select_fence(gen, ref, FENCE_PUBLISH);
        break;
    case IR_LOCK: select_lock(gen, node); break;
    case IR_UNLOCK: select_unlock(gen, node); break;
    case IR_CALL_ROUTINE: select_routine(gen, ref, node); break;
    case IR_CALL_LEAF:
    case IR_CALL: select_call(gen, node); break;
    case IR_CATCH: select_catch(gen, ref); break;

    case IR_JUMP:
    case IR_TRY: code_jump(&gen->code, successor_label(gen, 0)); break;
    case IR_SWITCH: select_switch(gen, node); break;
    case IR_BRANCH: select_branch(gen, node, successor_label(gen, 0), successor_label(gen, 1)); break;
    case IR_RETURN: select_return(gen, node); break;
    case IR_THROW: select_throw(gen, node); break;
    case IR_TRAP: emit_routine_call(gen, node, ROUTINE_DEOPTIMIZE, SITE_TRAP); break;

    default:
        return ir_is_vector_operation(node) ? select_vector(gen, ref, node)
                                            : select_arithmetic(gen, ref, node);
    }
    ASSERT(!gen->null_check);
    return true;
}
