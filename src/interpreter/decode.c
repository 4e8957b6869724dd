// Decoding: when an instruction first runs, this resolves what it names and fills in its cells.

#include "interpreter/cells.h"
#include "runtime/box.h"
#include "runtime/dormant.h"
#include "runtime/edition.h"
#include "runtime/exception.h"
#include "runtime/loader.h"
#include "runtime/ordering.h"
#include "runtime/resolve.h"

typedef struct Instruction {
    Thread *thread;
    Method *method;
    const uint8_t *code;
    uint32_t bci;
    uint32_t length;
    Opcode opcode;
    void *cells;
    bool is_settled; // If not, the operation holds for this one execution.
    void *named;     // From PreparedCells, or NULL.
} Instruction;

uint32_t *method_cells(Method *method)
{
    uint32_t *cells = method->cells;
    if (LIKELY(cells))
        return cells;
    Body *body =
        space_allocate(method->holder->space, sizeof(Body) + sizeof(uint32_t) * method->info->code_length);
    body->trips_left = TICK_TRIPS;
    body->is_synchronized = method_is(method, ACC_SYNCHRONIZED);
    return atomic_compare_exchange_strong(&method->cells, &cells, body->cells) ? body->cells : cells;
}

static LowPointer new_type_profile(const Instruction *self, LowPointer existing)
{
    return existing || !tick_hook ? existing : type_profile_new(self->method, NARROW_PROFILE_ROWS);
}

// Other threads must wait for a class that this one is still initializing.
static bool initialize(Instruction *self, Class *class)
{
    if (class_is_initialized(class))
        return true;
    bool succeeded =
        (!self->named || dormant_wake(self->thread, class)) && class_initialize(self->thread, class);
    self->is_settled = class_is_initialized(class);
    return succeeded;
}

// Chooses among the MEMORY_OPERATIONS, given the one for booleans.
static Operation for_type(Operation of_boolean, BasicType type)
{
    static const uint16_t firsts[TYPE_LIMIT] = {
        [TYPE_BOOLEAN] = OP_GET_FIELD_BOOLEAN, [TYPE_BYTE] = OP_GET_FIELD_BYTE,
        [TYPE_CHAR] = OP_GET_FIELD_CHAR,       [TYPE_SHORT] = OP_GET_FIELD_SHORT,
        [TYPE_INT] = OP_GET_FIELD_INT,         [TYPE_FLOAT] = OP_GET_FIELD_INT,
        [TYPE_LONG] = OP_GET_FIELD_LONG,       [TYPE_DOUBLE] = OP_GET_FIELD_LONG,
        [TYPE_REF] = OP_GET_FIELD_REF,
    };
    return firsts[type] + (of_boolean - OP_GET_FIELD_BOOLEAN);
}

static Operation decode_local(const Instruction *self)
{
    LocalCells *cells = self->cells;
    cells->local = (uint16_t)bytecode_local(self->code, self->bci);
    if (self->opcode == BC_IINC) {
        cells->increment = bytecode_increment(self->code, self->bci);
        return self->length == 3 ? OP_INCREMENT_3 : OP_INCREMENT_6;
    }
    const BytecodeInfo *info = &bytecode_info[self->opcode];
    bool stores = info->properties & BC_STORES;
    bool is_pair = strpbrk(stores ? info->pops : info->pushes, "JD");
    Operation of_length_1 = stores    ? (is_pair ? OP_STORE_PAIR_1 : OP_STORE_1)
                            : is_pair ? OP_LOAD_PAIR_1
                                      : OP_LOAD_1;
    return of_length_1 + log2_ceiling(self->length) * (OP_LOAD_2 - OP_LOAD_1);
}

static Operation small_constant(const Instruction *self, Operation operation, int bits)
{
    ((ConstantCells *)self->cells)->small = (int16_t)bits;
    return operation;
}

static Operation number_constant(const Instruction *self, uint64_t bits)
{
    ConstantCells *cells = self->cells;
    cells->words[0] = (uint32_t)bits;
    if (self->opcode != BC_LDC2_W)
        return self->length == 2 ? OP_CONSTANT_2 : OP_CONSTANT_3;
    cells->words[1] = (uint32_t)(bits >> 32);
    return OP_LONG_3;
}

static bool is_number(const ConstantPool *pool, uint32_t index)
{
    return pool_tag(pool, index) >= CONSTANT_INTEGER && pool_tag(pool, index) <= CONSTANT_DOUBLE;
}

static Operation decode_pool_constant(const Instruction *self)
{
    const ConstantPool *pool = &method_file(self->method)->pool;
    uint32_t index = bytecode_pool_index(self->code, self->bci);
    ConstantTag tag = pool_tag(pool, index);
    if (is_number(pool, index))
        return number_constant(self, pool_number_bits(pool, index));

    Handle root = resolve_constant(self->thread, method_edition(self->method), index);
    if (!root)
        return OP_UNDECODED;
    BasicType type =
        tag == CONSTANT_DYNAMIC ? type_from_letter(pool_member(pool, index).descriptor->text[0]) : TYPE_REF;
    if (type != TYPE_REF)
        return number_constant(self, box_value(*root, type).bits);
    ((ConstantCells *)self->cells)->words[0] = low_pointer(root);
    return self->length == 2 ? OP_OBJECT_2 : OP_OBJECT_3;
}

static Operation decode_field(Instruction *self, Operation of_boolean)
{
    Field *field = self->named ? self->named : resolve_field(self->thread, self->method, self->bci);
    if (!field || (field_is(field, ACC_STATIC) && !initialize(self, field->holder)))
        return OP_UNDECODED;
    FieldCells *cells = self->cells;
    cells->is_volatile = field_is(field, ACC_VOLATILE);
    cells->offset = field->offset;
    cells->mirror = field_is(field, ACC_STATIC) ? field->holder->abi.mirror : 0;
    return for_type(of_boolean, field->type);
}

static Operation decode_element(const Instruction *self, Operation of_boolean, Opcode of_int)
{
    return for_type(of_boolean, type_from_letter("IJFDLBCS"[self->opcode - of_int]));
}

static Operation decode_return(const Instruction *self)
{
    BasicType type = self->method->signature->result;
    if (method_is(self->method, ACC_SYNCHRONIZED))
        return OP_SLOW;
    if (IS_WEAKLY_ORDERED)
        ((ReturnCells *)self->cells)->ends_constructor = self->method->info->name == NAME("<init>");
    return type == TYPE_VOID ? OP_RETURN_VOID : for_type(OP_RETURN_BOOLEAN, type);
}

static Operation decode_branch(const Instruction *self, Operation operation)
{
    ((BranchCells *)self->cells)->offset =
        (int32_t)(bytecode_branch_target(self->code, self->bci) - self->bci);
    return operation;
}

static Operation decode_switch(const Instruction *self)
{
    Switch cases = bytecode_switch(self->code, self->bci);
    SwitchCells *cells = self->cells;
    cells->count = (uint16_t)cases.count;
    cells->default_offset = (int32_t)(cases.default_target - self->bci);
    cells->low = cases.low;
    int32_t *offsets = cells->table + (cases.is_table ? 0 : cases.count);
    for (uint32_t i = 0; i < cases.count; i++) {
        offsets[i] = (int32_t)(switch_target(&cases, i) - self->bci);
        if (!cases.is_table)
            cells->table[i] = switch_key(&cases, i);
    }
    return cases.is_table ? OP_TABLE_SWITCH : OP_LOOKUP_SWITCH;
}

static Class *named_class(const Instruction *self)
{
    if (self->named)
        return dormant_wake(self->thread, self->named);
    return resolve_class(self->thread, method_edition(self->method),
                         bytecode_pool_index(self->code, self->bci));
}

static Operation with_class(const Instruction *self, const Class *class, Operation operation)
{
    if (!class)
        return OP_UNDECODED;
    ((ClassCells *)self->cells)->class = low_pointer(class);
    return operation;
}

static Operation decode_new(Instruction *self)
{
    Class *class = named_class(self);
    if (class && (class->access & (ACC_ABSTRACT | ACC_INTERFACE))) {
        AUTO_FREE char *name = class_external_name(class);
        throw_new(self->thread, CLASS_InstantiationError, "%s", name);
        return OP_UNDECODED;
    }
    return class && initialize(self, class) ? with_class(self, class, OP_NEW) : OP_UNDECODED;
}

static Operation decode_new_reference_array(const Instruction *self)
{
    Class *element = named_class(self);
    return element ? with_class(self, class_array_of(self->thread, element), OP_NEW_ARRAY_3) : OP_UNDECODED;
}

// Testing null does not load the class.
static Operation decode_type_test(Instruction *self, Operation operation)
{
    ClassCells *cells = self->cells;
    cells->profile = new_type_profile(self, cells->profile);
    if (self->thread->frame->top[-1].ref)
        return with_class(self, named_class(self), operation);
    Class *class =
        resolve_class(NULL, method_edition(self->method), bytecode_pool_index(self->code, self->bci));
    self->is_settled = class != NULL;
    return class ? with_class(self, class, operation) : operation;
}

static Operation decode_direct_call(Instruction *self, const CallTarget *target)
{
    CallCells *cells = self->cells;
    Method *method = target->method;
    cells->target = low_pointer(method);
    if (target->appendix) {
        cells->appendix = low_pointer(target->appendix);
        return OP_CALL_WITH_APPENDIX;
    }
    if (self->opcode == BC_INVOKESTATIC)
        return initialize(self, method->holder) ? OP_CALL_STATIC : OP_UNDECODED;
    if (method_is(method, ACC_STATIC))
        return OP_CALL_STATIC; // The adapter of a call site that has no appendix.
    if (is_object_constructor(method) && !method->is_replaced)
        return OP_CONSTRUCT_OBJECT;
    return target->receiver_class ? OP_SLOW : OP_CALL_DIRECT;
}

static Operation decode_call(Instruction *self)
{
    CallTarget target = {.kind = CALL_DIRECT, .method = self->named};
    if (!self->named && !resolve_call(self->thread, self->method, self->bci, &target))
        return OP_UNDECODED;
    CallCells *cells = self->cells;
    cells->argument_slots = target.method->argument_slots - (target.appendix != NULL);
    cells->length = (uint8_t)self->length;
    if (target.kind == CALL_DIRECT)
        return decode_direct_call(self, &target);
    cells->profile = new_type_profile(self, cells->profile);
    cells->target =
        target.kind == CALL_VIRTUAL ? (uint32_t)target.method->vtable_index : low_pointer(target.selector);
    return target.kind == CALL_VIRTUAL ? OP_CALL_VIRTUAL : OP_CALL_INTERFACE;
}

static Operation decode(Instruction *self)
{
    Opcode opcode = self->opcode;
    const uint8_t *operand = self->code + self->bci + 1;
    switch (opcode) {
#define X(name, ...) case BC_##name: return OP_##name;
        STACK_OPERATIONS(X)
#undef X
#define X(name, ...) case BC_##name: return decode_branch(self, OP_##name);
        BRANCH_OPERATIONS(X)
#undef X
    case BC_ACONST_NULL: return small_constant(self, OP_CONSTANT_1, 0);
    case BC_ICONST_M1 ... BC_ICONST_5: return small_constant(self, OP_CONSTANT_1, (int)opcode - BC_ICONST_0);
    case BC_LCONST_0 ... BC_LCONST_1: return small_constant(self, OP_LONG_1, (int)opcode - BC_LCONST_0);
    case BC_FCONST_0 ... BC_FCONST_2:
        return small_constant(self, OP_FLOAT_1, (Value){.f = (float)(opcode - BC_FCONST_0)}.i >> 16);
    case BC_DCONST_0 ... BC_DCONST_1:
        return small_constant(self, OP_DOUBLE_1, (int)((Value){.d = opcode - BC_DCONST_0}.j >> 48));
    case BC_BIPUSH: return number_constant(self, (uint32_t)(int8_t)*operand);
    case BC_SIPUSH: return number_constant(self, (uint32_t)(int16_t)read_u16(operand));
    case BC_LDC ... BC_LDC2_W: return decode_pool_constant(self);
    case BC_ILOAD ... BC_ALOAD_3:
    case BC_ISTORE ... BC_ASTORE_3:
    case BC_IINC: return decode_local(self);
    case BC_IALOAD ... BC_SALOAD: return decode_element(self, OP_GET_ELEMENT_BOOLEAN, BC_IALOAD);
    case BC_IASTORE ... BC_SASTORE: return decode_element(self, OP_PUT_ELEMENT_BOOLEAN, BC_IASTORE);
    case BC_GOTO:
    case BC_GOTO_W: return decode_branch(self, OP_GOTO);
    case BC_TABLESWITCH:
    case BC_LOOKUPSWITCH: return decode_switch(self);
    case BC_IRETURN ... BC_RETURN: return decode_return(self);
    case BC_GETSTATIC: return decode_field(self, OP_GET_STATIC_BOOLEAN);
    case BC_PUTSTATIC: return decode_field(self, OP_PUT_STATIC_BOOLEAN);
    case BC_GETFIELD: return decode_field(self, OP_GET_FIELD_BOOLEAN);
    case BC_PUTFIELD: return decode_field(self, OP_PUT_FIELD_BOOLEAN);
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC: return decode_call(self);
    case BC_NEW: return decode_new(self);
    case BC_NEWARRAY: return with_class(self, class_primitive_array(*operand), OP_NEW_ARRAY_2);
    case BC_ANEWARRAY: return decode_new_reference_array(self);
    case BC_MULTIANEWARRAY: return with_class(self, named_class(self), OP_SLOW);
    case BC_CHECKCAST: return decode_type_test(self, OP_CHECK_CAST);
    case BC_INSTANCEOF: return decode_type_test(self, OP_INSTANCE_OF);
    default: return OP_SLOW;
    }
}

static Instruction instruction_at(Thread *thread, Method *method, uint32_t bci)
{
    const uint8_t *code = method->info->code;
    return (Instruction){.thread = thread,
                         .method = method,
                         .code = code,
                         .bci = bci,
                         .length = bytecode_length(code, bci),
                         .opcode = bytecode_opcode(code, bci),
                         .cells = method_cells(method) + bci,
                         .is_settled = true};
}

static Operation prepare(const Instruction *self)
{
    void *named = resolve_ahead(self->method, self->bci);
    bool is_field = self->opcode == BC_GETSTATIC || self->opcode == BC_PUTSTATIC;
    if (!named || self->opcode == BC_LDC || self->opcode == BC_LDC_W)
        return OP_UNFINISHED;
    if (is_field || self->opcode == BC_INVOKESTATIC) {
        // An inherited member's instruction must load the class that it names too.
        const Edition *edition = method_edition(self->method);
        uint32_t owner = pool_member(&edition->file->pool, bytecode_pool_index(self->code, self->bci)).owner;
        if (resolve_class(NULL, edition, owner) !=
            (is_field ? ((Field *)named)->holder : ((Method *)named)->holder))
            return OP_UNFINISHED;
    }
    *(PreparedCells *)self->cells = (PreparedCells){.opcode = self->opcode, .named = low_pointer(named)};
    return OP_PREPARED;
}

// An instruction with a receiver runs only when the receiver's classes are awake and initialized.
static Operation decode_ahead(Instruction *self)
{
    switch (self->opcode) {
    case BC_GETFIELD ... BC_INVOKESPECIAL:
    case BC_INVOKEINTERFACE: return resolve_ahead(self->method, self->bci) ? decode(self) : OP_UNFINISHED;
    case BC_LDC ... BC_LDC2_W:
        return is_number(&method_file(self->method)->pool, bytecode_pool_index(self->code, self->bci))
                   ? decode(self)
                   : prepare(self);
    case BC_GETSTATIC:
    case BC_PUTSTATIC:
    case BC_INVOKESTATIC:
    case BC_NEW:
    case BC_ANEWARRAY:
    case BC_CHECKCAST:
    case BC_INSTANCEOF: return prepare(self);
    case BC_INVOKEDYNAMIC:
    case BC_NEWARRAY:
    case BC_MULTIANEWARRAY: return OP_UNFINISHED;
    default: return decode(self);
    }
}

void interpreter_decode_ahead(Method *method, uint32_t bci)
{
    Instruction instruction = instruction_at(NULL, method, bci);
    cell_set_operation(instruction.cells, decode_ahead(&instruction));
    body_of(method->cells)->has_unfused = true;
}

// Takes what a prepared instruction names from its cells, which spares reading the bytecode and the pool.
// Only one thread gets it, and any other decodes as usual.
static Instruction instruction_of_frame(Thread *thread)
{
    enum { PREPARED_LENGTH = 3 };
    Frame *frame = thread->frame;
    PreparedCells *cells = (PreparedCells *)frame->pc;
    uint16_t prepared = OP_PREPARED;
    if (cell_operation(frame->pc) == OP_PREPARED) {
        Instruction instruction = {.thread = thread,
                                   .method = frame->method,
                                   .code = frame->method->info->code,
                                   .bci = frame_bci(frame),
                                   .length = PREPARED_LENGTH,
                                   .opcode = cells->opcode,
                                   .cells = cells,
                                   .is_settled = true,
                                   .named = low_address(cells->named)};
        if (__atomic_compare_exchange_n(&cells->operation, &prepared, OP_UNFINISHED, false, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST))
            return instruction;
    }
    return instruction_at(thread, frame->method, frame_bci(frame));
}

void interpreter_forget_dormant(Method *method)
{
    if (method->kind != METHOD_BYTECODE || !method->cells)
        return;
    const uint8_t *code = method->info->code;
    EACH_INSTRUCTION (bci, method)
        if (cell_operation(method->cells + bci) == OP_PREPARED ||
            (code[bci] >= BC_GETFIELD && code[bci] <= BC_INVOKEINTERFACE &&
             cell_operation(method->cells + bci) != OP_UNDECODED &&
             resolve_names_dormant(method->holder, bytecode_pool_index(code, bci))))
            cell_set_operation(method->cells + bci, OP_UNFINISHED);
    unfuse_instructions(method);
}

static TraceHook *trace_hook;

void interpreter_trace(TraceHook *hook)
{
    trace_hook = hook;
}

Operation decode_instruction(Thread *thread)
{
    Frame *frame = thread->frame;
    Instruction instruction = instruction_of_frame(thread);
    bool is_traced = trace_hook && trace_hook(frame);
    Operation operation = decode(&instruction);
    cell_set_operation(frame->pc, operation != OP_UNDECODED && instruction.is_settled && !is_traced
                                      ? operation
                                      : OP_UNFINISHED);
    body_of(frame->method->cells)->has_unfused = true;
    return operation;
}

static void call_object_constructor(Method *method)
{
    if (method->kind != METHOD_BYTECODE || !method->cells)
        return;
    EACH_INSTRUCTION (bci, method) {
        if (cell_operation(method->cells + bci) == OP_CONSTRUCT_OBJECT) {
            cell_set_operation(method->cells + bci, OP_CALL_DIRECT);
            unfuse_instructions(method);
        }
    }
}

// A method that has no cells yet never gets calls left, as call_method passes its calls on.
void interpreter_note_replaced(Method *method)
{
    if (method->kind == METHOD_BYTECODE && method->cells)
        body_of(method->cells)->is_replaced = method->is_replaced;
    Method *current = method_current(method); // An earlier replacement may have come back.
    if (current->kind == METHOD_BYTECODE && current->cells)
        body_of(current->cells)->is_replaced = false;
    if (is_object_constructor(method) && !method->is_replacement)
        methods_for_each(call_object_constructor);
}
