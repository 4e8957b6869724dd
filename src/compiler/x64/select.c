// Instruction selection: which nodes are emitted together, and by whom.
#include "compiler/x64/select.h"

// ---- Leaving work to the next node ----

static bool faults_on_null(const Generator *gen, const IrNode *access, IrRef object)
{
    bool is_field = access->op == IR_LOAD || access->op == IR_STORE;
    if (!is_field && access->op != IR_LENGTH && access->op != IR_CLASS_OF)
        return false;
    return operand_of(gen, access, 0) == object &&
           (!is_field || (uint64_t)access->immediate < LOW_CARDS_START / 2);
}

static bool is_comparison(const IrNode *node)
{
    return node->op == IR_BRANCH || node->op == IR_CHECK || node->op == IR_TEST;
}

static bool takes_memory_operand(const Generator *gen, const IrNode *user, IrRef load)
{
    switch (user->op) {
    case IR_ADD:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        if (operand_of(gen, user, 0) == load)
            return !value_of(gen, operand_of(gen, user, 1))->is_constant;
        return operand_of(gen, user, 1) == load && !value_of(gen, operand_of(gen, user, 0))->is_constant;
    case IR_DIV: return kind_is_float(user->kind) && operand_of(gen, user, 1) == load;
    case IR_SUB: return operand_of(gen, user, 1) == load;
    case IR_CONVERT: return operand_of(gen, user, 0) == load && kind_of(gen, load) == KIND_INT;
    default: return false;
    }
}

// A load that widens with zeros does the work of both.
static bool masks_narrow_load(const Generator *gen, const IrNode *user, IrRef load)
{
    BasicType type = access_type(node_of(gen, load));
    return user->op == IR_AND && operand_of(gen, user, 0) == load &&
           (type == TYPE_BYTE || type == TYPE_SHORT) &&
           is_number(gen, operand_of(gen, user, 1), type == TYPE_BYTE ? UINT8_MAX : UINT16_MAX);
}

// Leaves the node to its only user, if that comes next and can do its work.
static bool try_to_fold(Generator *gen, IrRef ref, const IrNode *node)
{
    if (value_of(gen, ref)->use_count != 1 || gen->folded)
        return false;
    const IrNode *user = node_of(gen, node->next);
    bool is_load = node->op != IR_AND && node->op != IR_OVERFLOWS && node->op != IR_IS_INSTANCE &&
                   node->op != IR_IS_SUBTYPE;
    if (is_comparison(user)
            ? comparison_can_fold(gen, user, ref)
            : is_load && (type_size_log2(access_type(node)) >= 2 ? takes_memory_operand(gen, user, ref)
                                                                 : masks_narrow_load(gen, user, ref)))
        gen->folded = ref;
    return gen->folded;
}

// ---- Small operations ----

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
        target_emit_compare(gen, registers_use(gen, operand_of(gen, node, 0)), 0);
        code_branch(&gen->code, CC_E, failed, passed);
    }
    begin_out_of_line(gen, failed, passed);
    emit_routine_call(gen, node, ROUTINE_DEOPTIMIZE, SITE_TRAP);
    end_out_of_line(gen, passed);
}

// The machine keeps all orders but that of a store before a load. A locked operation is cheaper than mfence.
static void select_fence(Generator *gen, const IrNode *node)
{
    if (node->detail == FENCE_FULL)
        emit_arithmetic(gen, ALU_ADD, LOCKED, x64_memory(RSP, -64), x64_immediate(0));
}

static void select_catch(Generator *gen, IrRef ref)
{
    emit_load(gen, KIND_REF, registers_define(gen, ref), THREAD_FIELD(exception));
    emit_store(gen, TYPE_REF, THREAD_FIELD(exception), x64_immediate(0));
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

bool target_emit_node(Generator *gen, IrRef ref)
{
    const IrNode *node = node_of(gen, ref);
    switch (node->op) {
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
    case IR_ADDRESS: select_address(gen, ref, node); break;
    case IR_FENCE: select_fence(gen, node); break;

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
    case IR_NEW: select_new(gen, ref, node); break;
    case IR_NEW_ARRAY: select_new_array(gen, ref, node); break;
    case IR_LOCK: select_lock(gen, node); break;
    case IR_UNLOCK: select_unlock(gen, node); break;
    case IR_CALL_ROUTINE: select_routine(gen, ref, node); break;
    case IR_CALL_LEAF:
    case IR_CALL: select_call(gen, node); break;
    case IR_CATCH: select_catch(gen, ref); break;

    case IR_BRANCH: select_branch(gen, node, successor_label(gen, 0), successor_label(gen, 1)); break;
    case IR_RETURN: select_return(gen, node); break;
    case IR_THROW: select_throw(gen, node); break;
    case IR_TRAP: emit_routine_call(gen, node, ROUTINE_DEOPTIMIZE, SITE_TRAP); break;

    default:
        if (ir_is_vector_operation(node))
            return select_vector(gen, ref, node);
        if (node->op == IR_AND && try_to_fold(gen, ref, node))
            return false;
        select_arithmetic(gen, ref, node);
        break;
    }
    ASSERT(!gen->null_check);
    return true;
}

// ---- What the rest of the back end asks for ----

void target_emit_prologue(Generator *gen)
{
    if (gen->frame_size)
        emit_arithmetic(gen, ALU_SUB, WIDE, x64_register(RSP), x64_immediate((int32_t)gen->frame_size));
}

void target_emit_epilogue(Generator *gen)
{
    if (gen->frame_size)
        emit_arithmetic(gen, ALU_ADD, WIDE, x64_register(RSP), x64_immediate((int32_t)gen->frame_size));
    x64_encode_short(&gen->code, X64_RET, RAX);
}

void target_emit_table_jump(Generator *gen, unsigned reg, int32_t first_key, Label table)
{
    if (first_key) {
        emit(gen, X64_LEA, R11, x64_memory(reg, (int32_t)-(uint32_t)first_key));
        reg = R11;
    }
    emit_load(gen, KIND_INT, R11, x64_relocated(x64_indexed(NO_BASE, reg, 2, 0), RELOCATE_SELF, table));
    emit(gen, X64_STEP, STEP_JMP, x64_register(R11));
}

void target_emit_nop(Generator *gen)
{
    x64_encode_short(&gen->code, X64_NOP, RAX);
}
