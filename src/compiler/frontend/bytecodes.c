// The loop over a block's instructions, and those that only move or compute values.
#include "code/abi.h"
#include "compiler/frontend/builder.h"

// In the order of iaload to saload.
static const BasicType element_types[] = {
    TYPE_INT, TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE, TYPE_REF, TYPE_BYTE, TYPE_CHAR, TYPE_SHORT,
};

// ---- Locals. One that is dead is cleared at once, so that no frame state holds it. ----

static inline bool is_last_use(const Scope *scope)
{
    return scope->block->is_last_use[scope->bci - scope->block->start];
}

static inline IrRef read_local(Scope *scope, uint32_t local)
{
    IrRef value = scope->slots[local];
    scope->slots[local] = is_last_use(scope) ? IR_NONE : value;
    return value;
}

static inline void write_local(Scope *scope, uint32_t local, IrRef value)
{
    scope->slots[local] = is_last_use(scope) ? IR_NONE : value;
}

static void build_local_instruction(Builder *builder)
{
    Scope *scope = builder->scope;
    Opcode opcode = bytecode_opcode(scope->code, scope->bci);
    uint32_t local = bytecode_local(scope->code, scope->bci);
    if (opcode == BC_IINC) {
        int32_t increment = bytecode_increment(scope->code, scope->bci);
        write_local(scope, local, build_with_constant(builder, IR_ADD, scope->slots[local], increment));
    } else if (opcode == BC_RET) {
        read_local(scope, local);
        build_goto(builder, scope->block->successors[0]); // Each call has a copy of the subroutine.
    } else if (opcode <= BC_ALOAD) {
        push_value(builder, read_local(scope, local));
    } else {
        write_local(scope, local, pop_value(builder));
    }
}

// ---- The stack ----

// Copies the top `count` slots to below the `skipped` ones under them.
static void duplicate(Scope *scope, int count, int skipped)
{
    IrRef *top = scope->top;
    for (int i = 1; i <= count + skipped; i++)
        top[count - i] = top[-i];
    for (int i = 0; i < count; i++)
        top[i - count - skipped] = top[i];
    scope->top += count;
}

// ---- Arithmetic ----

static void build_arithmetic(Builder *builder, IrOp op)
{
    IrRef right = pop_value(builder), left = pop_value(builder);
    if ((op == IR_DIV || op == IR_REM) && !kind_is_floating(node_of(builder, left)->kind))
        build_check(builder, test_against_zero(builder, IF_NE, right), 0);
    push_value(builder, build_binary(builder, op, left, right));
}

static void build_comparison(Builder *builder, Opcode opcode)
{
    IrRef right = pop_value(builder), left = pop_value(builder);
    push_value(builder,
               build_compare(builder, left, right, opcode == BC_FCMPG || opcode == BC_DCMPG ? 1 : -1));
}

static void push_number(Builder *builder, Kind kind, int32_t value)
{
    push_value(builder, build_convert(builder, build_int(builder, value), kind));
}

static IrRef pop_non_null(Builder *builder)
{
    IrRef object = pop_value(builder);
    build_null_check(builder, object, 0);
    return object;
}

// Steps a random generator in the thread, and fails about once in a hundred times.
static void build_stress_check(Builder *builder)
{
    IrNode access = {.detail = TYPE_INT, .immediate = offsetof(ThreadAbi, stress_seed)};
    IrNode load = access, store = access;
    load.op = IR_LOAD_THREAD;
    load.kind = KIND_INT;
    store.op = IR_STORE_THREAD;
    IrRef seed = build_with_constant(builder, IR_MUL, build_node(builder, load, NO_OPERANDS), 1664525);
    seed = build_with_constant(builder, IR_ADD, seed, 1013904223);
    build_node(builder, store, OPERANDS(seed));
    build_speculation(builder, (Test){seed, build_int(builder, UINT32_MAX / 100), IF_ABOVE, false},
                      TRAP_STRESS);
}

ALWAYS_INLINE void build_instruction(Builder *builder, Scope *scope, const uint8_t *at)
{
    Opcode opcode = *at;
    switch (opcode) {
    case BC_NOP: break;
    case BC_ACONST_NULL: push_value(builder, build_object(builder, SYMBOL_NONE)); break;
    case BC_ICONST_M1 ... BC_ICONST_5:
        push_value(builder, build_int(builder, (int)opcode - BC_ICONST_0));
        break;
    case BC_LCONST_0 ... BC_LCONST_1: push_number(builder, KIND_LONG, opcode - BC_LCONST_0); break;
    case BC_FCONST_0 ... BC_FCONST_2: push_number(builder, KIND_FLOAT, opcode - BC_FCONST_0); break;
    case BC_DCONST_0 ... BC_DCONST_1: push_number(builder, KIND_DOUBLE, opcode - BC_DCONST_0); break;
    case BC_BIPUSH: push_value(builder, build_int(builder, (int8_t)at[1])); break;
    case BC_SIPUSH: push_value(builder, build_int(builder, (int16_t)read_u16(at + 1))); break;

    case BC_ILOAD ... BC_ALOAD: push_value(builder, read_local(scope, at[1])); break;
    case BC_ILOAD_0 ... BC_ALOAD_3: push_value(builder, read_local(scope, (opcode - BC_ILOAD_0) & 3)); break;
    case BC_ISTORE ... BC_ASTORE: write_local(scope, at[1], pop_value(builder)); break;
    case BC_ISTORE_0 ... BC_ASTORE_3:
        write_local(scope, (opcode - BC_ISTORE_0) & 3, pop_value(builder));
        break;
    case BC_IINC:
    case BC_RET:
    case BC_WIDE: build_local_instruction(builder); break;

    case BC_POP ... BC_POP2: scope->top -= 1 + opcode - BC_POP; break;
    case BC_DUP ... BC_DUP_X2: duplicate(scope, 1, opcode - BC_DUP); break;
    case BC_DUP2 ... BC_DUP2_X2: duplicate(scope, 2, opcode - BC_DUP2); break;
    case BC_SWAP:
        duplicate(scope, 1, 1);
        scope->top--;
        break;

    case BC_IADD ... BC_DADD: build_arithmetic(builder, IR_ADD); break;
    case BC_ISUB ... BC_DSUB: build_arithmetic(builder, IR_SUB); break;
    case BC_IMUL ... BC_DMUL: build_arithmetic(builder, IR_MUL); break;
    case BC_IDIV ... BC_DDIV: build_arithmetic(builder, IR_DIV); break;
    case BC_IREM ... BC_DREM: build_arithmetic(builder, IR_REM); break;
    case BC_ISHL ... BC_LSHL: build_arithmetic(builder, IR_SHL); break;
    case BC_ISHR ... BC_LSHR: build_arithmetic(builder, IR_SHR); break;
    case BC_IUSHR ... BC_LUSHR: build_arithmetic(builder, IR_USHR); break;
    case BC_IAND ... BC_LAND: build_arithmetic(builder, IR_AND); break;
    case BC_IOR ... BC_LOR: build_arithmetic(builder, IR_OR); break;
    case BC_IXOR ... BC_LXOR: build_arithmetic(builder, IR_XOR); break;
    case BC_INEG ... BC_DNEG: push_value(builder, build_negate(builder, pop_value(builder))); break;
    case BC_I2L ... BC_D2F: {
        Kind kind = kind_of_type(type_from_letter(bytecode_info[opcode].pushes[0]));
        push_value(builder, build_convert(builder, pop_value(builder), kind));
        break;
    }
    case BC_I2B ... BC_I2S:
        push_value(builder, build_narrow(builder, pop_value(builder),
                                         element_types[opcode - BC_I2B + BC_BALOAD - BC_IALOAD]));
        break;
    case BC_LCMP ... BC_DCMPG: build_comparison(builder, opcode); break;

    case BC_IFEQ ... BC_IF_ACMPNE:
    case BC_IFNULL ... BC_IFNONNULL: build_branch(builder, opcode); break;
    case BC_GOTO:
    case BC_GOTO_W: break; // The end of the block leads on.
    case BC_JSR:
    case BC_JSR_W: push_value(builder, build_int(builder, (int32_t)scope->block->end)); break;
    case BC_TABLESWITCH ... BC_LOOKUPSWITCH: build_switch(builder); break;
    case BC_IRETURN ... BC_RETURN: build_return(builder); break;
    case BC_ATHROW: build_throw(builder, pop_non_null(builder)); break;

    case BC_IALOAD ... BC_SALOAD: build_array_load(builder, element_types[opcode - BC_IALOAD]); break;
    case BC_IASTORE ... BC_SASTORE: build_array_store(builder, element_types[opcode - BC_IASTORE]); break;
    case BC_ARRAYLENGTH: push_value(builder, build_length(builder, pop_non_null(builder))); break;
    case BC_GETSTATIC ... BC_PUTFIELD: build_field_access(builder, opcode); break;
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC: build_invoke(builder); break;
    case BC_MONITOREXIT: build_unlock(builder, pop_non_null(builder)); break;
    case BC_MONITORENTER: {
        IrRef object = pop_non_null(builder);
        build_lock(builder, object, state_after(builder));
        break;
    }
    default: build_object_instruction(builder, opcode);
    }
}

static void note_origin(Builder *builder, Position position)
{
    ir_note_origin(builder->arena, &builder->graph->origins, builder->graph->nodes.count, position);
}

void build_instructions(Builder *builder, uint32_t bci)
{
    enum { STRESS_SPACING = 5 };
    Scope *scope = builder->scope;
    const uint8_t *code = scope->code;
    bool is_stressed = builder->compilation->request->stress_deopt;
    bool notes_origins = builder->compilation->wants_remarks;
    uint32_t caller = notes_origins && scope->caller ? scope_position(builder, scope->caller) : POSITION_NONE;
    for (uint32_t end = scope->block->end; bci < end; bci += bytecode_length(code, bci)) {
        scope_start_instruction(scope, bci);
        if (UNLIKELY(is_stressed) && (bci + scope->shape->method->code_length) % STRESS_SPACING == 0) {
            build_stress_check(builder);
            scope_start_instruction(scope, bci);
        }
        if (UNLIKELY(notes_origins))
            note_origin(builder, (Position){scope->method, bci, caller});
        build_instruction(builder, scope, code + bci);
        if (!builder->block)
            return;
    }
    build_goto(builder, scope->block->successors[0]);
}
