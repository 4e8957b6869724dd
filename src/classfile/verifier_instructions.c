// The type rule of each instruction (JVMS 4.10.1.9). Most follow from the bytecode table.
#include "classfile/verifier_state.h"

#define BAD_OPERAND "Bad type on operand stack"

// ---- The operand stack ----

static bool has_room(Verifier *verifier, uint32_t slots)
{
    return LIKELY(verifier->frame.depth + slots <= verifier->method->max_stack) ||
           verifier_fail(verifier, "Operand stack overflow");
}

static bool has_operands(Verifier *verifier, uint32_t slots)
{
    return LIKELY(verifier->frame.depth >= slots) || verifier_fail(verifier, "Operand stack underflow");
}

ALWAYS_INLINE void push(Verifier *verifier, Type type)
{
    TypeFrame *frame = &verifier->frame;
    uint32_t slots = 1 + type_is_wide(type);
    if (!has_room(verifier, slots))
        return;
    frame->stack[frame->depth + slots - 1] = VERIFY_TOP;
    frame->stack[frame->depth] = type;
    frame->depth += slots;
}

// Returns the type that was on the stack, or TOP after an error.
ALWAYS_INLINE Type pop(Verifier *verifier, Type expected)
{
    TypeFrame *frame = &verifier->frame;
    uint32_t slots = 1 + type_is_wide(expected);
    if (!has_operands(verifier, slots))
        return VERIFY_TOP;
    frame->depth -= slots;
    Type found = frame->stack[frame->depth];
    if (LIKELY(verifier_is_assignable(verifier, found, expected)))
        return found;
    verifier_fail_type(verifier, BAD_OPERAND, found, expected);
    return VERIFY_TOP;
}

// The type that a letter of the bytecode table stands for.
static Type type_of_letter(char letter)
{
    static const Type types['J' + 1] = {['A'] = VERIFY_REFERENCE,
                                        ['D'] = VERIFY_DOUBLE,
                                        ['F'] = VERIFY_FLOAT,
                                        ['I'] = VERIFY_INT,
                                        ['J'] = VERIFY_LONG};
    return types[(uint8_t)letter];
}

// Applies the table's effect of an instruction that has at most two operands, and pushes no reference.
static void apply_plain(Verifier *verifier, const BytecodeInfo *info)
{
    if (info->pops[1])
        pop(verifier, type_of_letter(info->pops[1]));
    if (info->pops[0])
        pop(verifier, type_of_letter(info->pops[0]));
    if (info->pushes[0])
        push(verifier, type_of_letter(info->pushes[0]));
}

// Whether these slots hold whole values: no half of a long or double, and nothing unusable.
static bool are_whole_values(const Type *slots, uint32_t count)
{
    uint32_t at = 0;
    while (at < count && slots[at] != VERIFY_TOP)
        at += 1 + type_is_wide(slots[at]);
    return at == count;
}

static void check_shuffle(Verifier *verifier, Opcode opcode)
{
    TypeFrame *frame = &verifier->frame;
    Shuffle shuffle = bytecode_shuffle(opcode);
    if (!has_operands(verifier, shuffle.top + shuffle.under))
        return;
    const Type *top = frame->stack + frame->depth - shuffle.top;
    if (!are_whole_values(top, shuffle.top) || !are_whole_values(top - shuffle.under, shuffle.under))
        verifier_fail(verifier, BAD_OPERAND);
    else if (opcode <= BC_POP2 || opcode == BC_SWAP || has_room(verifier, shuffle.top))
        frame->depth = bytecode_apply_shuffle(opcode, frame->stack, frame->depth);
}

// ---- Locals ----

static bool check_local_index(Verifier *verifier, uint32_t index, Type type)
{
    return LIKELY(index + type_is_wide(type) < verifier->method->max_locals) ||
           verifier_fail(verifier, "Local variable table overflow");
}

static Type read_local(Verifier *verifier, Type expected)
{
    uint32_t index = bytecode_local(verifier->code, verifier->bci);
    if (!check_local_index(verifier, index, expected))
        return expected;
    Type found = verifier->frame.locals[index];
    if (!verifier_is_assignable(verifier, found, expected))
        verifier_fail_type(verifier, "Bad local variable type", found, expected);
    return found;
}

static void write_local(Verifier *verifier, Type type)
{
    TypeFrame *frame = &verifier->frame;
    uint32_t index = bytecode_local(verifier->code, verifier->bci), last = index + type_is_wide(type);
    if (!check_local_index(verifier, index, type) || frame->locals[index] == type)
        return;
    if (index > 0 && type_is_wide(frame->locals[index - 1]))
        frame->locals[index - 1] = VERIFY_TOP;
    frame->locals[last] = VERIFY_TOP;
    frame->locals[index] = type;
    frame->local_count = MAX(frame->local_count, last + 1);
    verifier->locals_changed = true;
}

// ---- Constants ----

static uint32_t operand_index(const Verifier *verifier)
{
    return bytecode_pool_index(verifier->code, verifier->bci);
}

#define TAG(name) (1U << CONSTANT_##name)

// Checks that the instruction names a pool entry whose tag is in the set `tags`.
static bool check_operand(Verifier *verifier, uint32_t tags)
{
    uint32_t index = operand_index(verifier);
    if (LIKELY(tags >> pool_tag(verifier->pool, index) & 1))
        return true;
    bool exists = index > 0 && index < verifier->pool->count;
    return verifier_fail(verifier, "Illegal %s %u in class %s",
                         exists ? "type at constant pool entry" : "constant pool index", index,
                         verifier->file->name->text);
}

// The class that the instruction names, or Object after an error.
static Type operand_class(Verifier *verifier)
{
    return check_operand(verifier, TAG(CLASS)) ? verifier_class_type(verifier, operand_index(verifier))
                                               : verifier->object_type;
}

static Type constant_type(Verifier *verifier, uint32_t index)
{
    switch (pool_tag(verifier->pool, index)) {
    case CONSTANT_STRING: return NAMED_TYPE("java/lang/String");
    case CONSTANT_INTEGER: return VERIFY_INT;
    case CONSTANT_FLOAT: return VERIFY_FLOAT;
    case CONSTANT_LONG: return VERIFY_LONG;
    case CONSTANT_DOUBLE: return VERIFY_DOUBLE;
    case CONSTANT_CLASS: return NAMED_TYPE("java/lang/Class");
    case CONSTANT_METHOD_HANDLE: return NAMED_TYPE("java/lang/invoke/MethodHandle");
    case CONSTANT_METHOD_TYPE: return NAMED_TYPE("java/lang/invoke/MethodType");
    default: return verifier_shape(verifier, pool_member(verifier->pool, index).descriptor)->result;
    }
}

static void check_constant(Verifier *verifier, bool wide)
{
    uint32_t narrow_tags =
        TAG(STRING) | TAG(INTEGER) | TAG(FLOAT) | TAG(CLASS) | TAG(METHOD_HANDLE) | TAG(METHOD_TYPE);
    if (!check_operand(verifier, TAG(DYNAMIC) | (wide ? TAG(LONG) | TAG(DOUBLE) : narrow_tags)))
        return;
    Type type = constant_type(verifier, operand_index(verifier));
    if (type_is_wide(type) != wide)
        verifier_fail(verifier, "Invalid ldc bytecode at index %u", operand_index(verifier));
    push(verifier, type);
}

// ---- Arrays ----

// Pops null, or an array whose component's descriptor starts with one of `letters`.
static Type pop_array(Verifier *verifier, const char *letters)
{
    Type array = pop(verifier, VERIFY_REFERENCE);
    if (array == VERIFY_NULL || (type_is_array(array) && strchr(letters, type_name(array)->text[1])))
        return array;
    verifier_fail(verifier, BAD_OPERAND " in %s", bytecode_info[verifier->code[verifier->bci]].mnemonic);
    return VERIFY_NULL;
}

// In the order of the instructions that load and store elements.
static const char element_letters[][3] = {"I", "J", "F", "D", "L[", "BZ", "C", "S"};

static void check_array_load(Verifier *verifier, Opcode opcode)
{
    pop(verifier, VERIFY_INT);
    Type array = pop_array(verifier, element_letters[opcode - BC_IALOAD]);
    if (opcode != BC_AALOAD)
        push(verifier, type_of_letter(bytecode_info[opcode].pushes[0]));
    else
        push(verifier, array == VERIFY_NULL ? VERIFY_NULL : verifier_component(verifier, array));
}

static void check_array_store(Verifier *verifier, Opcode opcode)
{
    pop(verifier,
        opcode == BC_AASTORE ? verifier->object_type : type_of_letter(bytecode_info[opcode].pops[2]));
    pop(verifier, VERIFY_INT);
    pop_array(verifier, element_letters[opcode - BC_IASTORE]);
}

static size_t dimensions_of(Type type)
{
    return strspn(type_name(type)->text, "[");
}

static void check_new_primitive_array(Verifier *verifier)
{
    BasicType element = verifier->code[verifier->bci + 1];
    if (element < TYPE_BOOLEAN || element > TYPE_LONG) {
        verifier_fail(verifier, "Illegal newarray instruction");
        return;
    }
    pop(verifier, VERIFY_INT);
    push(verifier, type_named(name_intern((char[]){'[', type_letter(element)}, 2)));
}

static void check_new_reference_array(Verifier *verifier)
{
    Type component = operand_class(verifier);
    pop(verifier, VERIFY_INT);
    if (dimensions_of(component) == MAX_ARRAY_DIMENSIONS)
        verifier_fail(verifier, "Illegal anewarray instruction, array has more than 255 dimensions");
    AUTO_FREE char *name =
        must_format(type_is_array(component) ? "[%s" : "[L%s;", type_name(component)->text);
    push(verifier, type_named(name_of(name)));
}

static void check_new_nested_array(Verifier *verifier)
{
    Type array = operand_class(verifier);
    unsigned dimensions = verifier->code[verifier->bci + 3];
    if (!type_is_array(array))
        verifier_fail(verifier, "Illegal constant pool index %u in multianewarray instruction",
                      operand_index(verifier));
    if (dimensions == 0 || dimensions > dimensions_of(array))
        verifier_fail(verifier, "Illegal dimension in multianewarray instruction: %u", dimensions);
    while (dimensions--)
        pop(verifier, VERIFY_INT);
    push(verifier, array);
}

// ---- Fields and methods ----

typedef struct Member {
    const Name *name;
    const Name *descriptor;
    const Shape *shape;
    Type owner; // TOP for a dynamic call site.
    uint32_t index;
} Member;

static Member operand_member(Verifier *verifier)
{
    uint32_t index = operand_index(verifier);
    PoolMember member = pool_member(verifier->pool, index);
    bool has_owner = verifier->pool->tags[index] != CONSTANT_INVOKE_DYNAMIC;
    return (Member){member.name, member.descriptor, verifier_shape(verifier, member.descriptor),
                    has_owner ? verifier_class_type(verifier, member.owner) : VERIFY_TOP, index};
}

// A protected member that is inherited from another package may be used only on instances of this
// class (JVMS 4.10.1.8).
static void check_protected(Verifier *verifier, const Member *member, Type receiver, const char *problem)
{
    if (receiver == verifier->this_type || !verifier_is_foreign_protected(verifier, member->index))
        return;
    if (type_is_array(receiver) && member->owner == verifier->object_type && member->name == NAME("clone"))
        return;
    // Object is assignable to any interface, but that must not open its protected members to one.
    if (receiver == verifier->object_type || !verifier_is_assignable(verifier, receiver, verifier->this_type))
        verifier_fail_type(verifier, problem, receiver, verifier->this_type);
}

// A constructor may set the fields that its class declares before it calls another constructor.
static bool sets_own_field_early(const Verifier *verifier, const Member *member)
{
    const TypeFrame *frame = &verifier->frame;
    if (!frame->depth || frame->stack[frame->depth - 1] != VERIFY_UNINITIALIZED_THIS ||
        member->owner != verifier->this_type)
        return false;
    const ClassFile *file = verifier->file;
    for (const FieldInfo *field = file->fields; field < file->fields + file->field_count; field++) {
        if (field->name == member->name && field->descriptor == member->descriptor)
            return true;
    }
    return false;
}

static void check_field_access(Verifier *verifier, Opcode opcode)
{
    if (!check_operand(verifier, TAG(FIELD)))
        return;
    Member field = operand_member(verifier);
    bool writes = opcode == BC_PUTFIELD || opcode == BC_PUTSTATIC;
    if (opcode >= BC_GETFIELD && type_is_array(field.owner))
        verifier_fail(verifier, "Expecting reference to class in class %s at constant pool index %u",
                      verifier->file->name->text, field.index);
    if (writes)
        pop(verifier, field.shape->result);
    if (opcode == BC_PUTFIELD && sets_own_field_early(verifier, &field))
        verifier->frame.depth--;
    else if (opcode >= BC_GETFIELD)
        check_protected(verifier, &field, pop(verifier, field.owner), "Bad access to protected data");
    if (!writes)
        push(verifier, field.shape->result);
}

static void replace_all(Type *types, uint32_t count, Type old, Type new)
{
    for (uint32_t i = 0; i < count; i++)
        types[i] = types[i] == old ? new : types[i];
}

static void check_constructor_call(Verifier *verifier, const Member *constructor)
{
    TypeFrame *frame = &verifier->frame;
    Type receiver = pop(verifier, VERIFY_REFERENCE), initialized = verifier->this_type;
    if (receiver == VERIFY_UNINITIALIZED_THIS) {
        if (constructor->owner != verifier->this_type &&
            type_name(constructor->owner) != verifier->file->super_name)
            verifier_fail(verifier, "Bad <init> method call");
    } else if (receiver >= VERIFY_UNINITIALIZED && !type_has_name(receiver)) {
        // A stack map may name a `new` that lies ahead, whose operand is unchecked so far.
        uint32_t index = bytecode_pool_index(verifier->code, receiver - VERIFY_UNINITIALIZED);
        initialized = constructor->owner;
        if (pool_tag(verifier->pool, index) != CONSTANT_CLASS ||
            verifier_class_type(verifier, index) != initialized)
            verifier_fail(verifier, "Call to wrong <init> method");
        check_protected(verifier, constructor, initialized, "Bad access to protected <init> method");
    } else {
        verifier_fail(verifier, "Bad operand type when invoking <init>");
    }
    replace_all(frame->locals, frame->local_count, receiver, initialized);
    replace_all(frame->stack, frame->depth, receiver, initialized);

    // A constructor that throws leaves its object in neither state, so handlers must accept both.
    verifier->locals_changed = true;
    verifier_check_handlers(verifier);
    if (receiver == VERIFY_UNINITIALIZED_THIS)
        frame->this_uninitialized = false;
}

static bool is_direct_supertype(const ClassFile *file, const Name *name)
{
    for (unsigned i = 0; i < file->interface_count; i++) {
        if (file->interface_names[i] == name)
            return true;
    }
    return name == file->super_name;
}

static void check_special_owner(Verifier *verifier, const Member *method)
{
    if (method->owner == verifier->this_type || is_direct_supertype(verifier->file, type_name(method->owner)))
        return;
    if (!verifier_is_assignable(verifier, verifier->this_type, method->owner))
        verifier_fail(verifier,
                      "Bad invokespecial instruction: current class isn't assignable to reference class.");
    else if (verifier->pool->tags[method->index] == CONSTANT_INTERFACE_METHOD)
        verifier_fail(
            verifier,
            "Bad invokespecial instruction: interface method reference is in an indirect superinterface.");
}

static uint32_t callable_tags(const Verifier *verifier, Opcode opcode)
{
    if (opcode >= BC_INVOKEINTERFACE)
        return opcode == BC_INVOKEINTERFACE ? TAG(INTERFACE_METHOD) : TAG(INVOKE_DYNAMIC);
    bool may_be_in_interface = opcode != BC_INVOKEVIRTUAL && verifier->file->major_version >= VERSION_JAVA_8;
    return TAG(METHOD) | (may_be_in_interface ? TAG(INTERFACE_METHOD) : 0);
}

static void check_call_operands(Verifier *verifier, Opcode opcode, const Member *method)
{
    const uint8_t *instruction = verifier->code + verifier->bci;
    if (opcode == BC_INVOKEINTERFACE && instruction[3] != method->shape->parameter_slots + 1)
        verifier_fail(verifier, "Inconsistent args count operand in invokeinterface");
    if (opcode == BC_INVOKEINTERFACE && instruction[4])
        verifier_fail(verifier, "Fourth operand byte of invokeinterface must be zero");
    if (opcode == BC_INVOKEDYNAMIC && read_u16(instruction + 3))
        verifier_fail(verifier, "Third and fourth operand bytes of invokedynamic must be zero");
    if (method->name->text[0] == '<') {
        if (opcode != BC_INVOKESPECIAL || method->name != NAME("<init>"))
            verifier_fail(verifier, "Illegal call to internal method");
    } else if (opcode == BC_INVOKESPECIAL) {
        check_special_owner(verifier, method);
    }
}

static void check_call(Verifier *verifier, Opcode opcode)
{
    if (!check_operand(verifier, callable_tags(verifier, opcode)))
        return;
    Member method = operand_member(verifier);
    check_call_operands(verifier, opcode, &method);
    for (unsigned i = method.shape->parameter_count; i--;)
        pop(verifier, method.shape->parameters[i]);

    if (opcode == BC_INVOKEVIRTUAL)
        check_protected(verifier, &method, pop(verifier, method.owner),
                        "Bad access to protected data in invokevirtual");
    else if (opcode == BC_INVOKEINTERFACE)
        pop(verifier, method.owner);
    else if (opcode == BC_INVOKESPECIAL && method.name == NAME("<init>"))
        check_constructor_call(verifier, &method);
    else if (opcode == BC_INVOKESPECIAL)
        pop(verifier, verifier->this_type);

    if (method.shape->result != VERIFY_VOID)
        push(verifier, method.shape->result);
}

// ---- Control flow ----

static void check_switch(Verifier *verifier)
{
    for (uint32_t at = verifier->bci + 1; at % 4 && verifier->file->major_version < VERSION_JAVA_7; at++) {
        if (verifier->code[at])
            verifier_fail(verifier, "Nonzero padding byte in lookupswitch or tableswitch");
    }
    pop(verifier, VERIFY_INT);
    Switch cases = bytecode_switch(verifier->code, verifier->bci);
    for (uint32_t i = 1; i < cases.count; i++) {
        if (switch_key(&cases, i - 1) >= switch_key(&cases, i))
            verifier_fail(verifier, "Bad lookupswitch instruction");
    }
    verifier_check_branch(verifier, cases.default_target);
    for (uint32_t i = 0; i < cases.count && !verifier->failed; i++)
        verifier_check_branch(verifier, switch_target(&cases, i));
}

static void check_value_return(Verifier *verifier, Opcode opcode)
{
    Type value = pop(verifier, type_of_letter(bytecode_info[opcode].pops[0]));
    if (verifier->result == VERIFY_VOID)
        verifier_fail(verifier, "Method does not expect a return value");
    else if (!verifier_is_assignable(verifier, value, verifier->result))
        verifier_fail_type(verifier, "Bad return type", value, verifier->result);
}

static void check_void_return(Verifier *verifier)
{
    if (verifier->result != VERIFY_VOID)
        verifier_fail(verifier, "Method expects a return value");
    else if (verifier->frame.this_uninitialized && verifier->method->name == NAME("<init>"))
        verifier_fail(verifier, "Constructor must call super() or this() before return");
}

// ---- Objects ----

static void check_new(Verifier *verifier)
{
    if (type_is_array(operand_class(verifier)))
        verifier_fail(verifier, "Illegal new instruction");
    push(verifier, VERIFY_UNINITIALIZED + verifier->bci);
}

static void check_type_test(Verifier *verifier, Opcode opcode)
{
    Type tested = operand_class(verifier);
    pop(verifier, verifier->object_type);
    push(verifier, opcode == BC_CHECKCAST ? tested : VERIFY_INT);
}

void verifier_step(Verifier *verifier)
{
    Opcode opcode = bytecode_opcode(verifier->code, verifier->bci);
    const BytecodeInfo *info = &bytecode_info[opcode];
    // Loads are a third of all instructions, and a test predicts better than the switch's jump.
    if (info->properties == BC_LOADS) {
        push(verifier, read_local(verifier, type_of_letter(info->pushes[0])));
        return;
    }
    switch ((unsigned)opcode) {
    case BC_ACONST_NULL: push(verifier, VERIFY_NULL); break;
    case BC_LDC ... BC_LDC2_W: check_constant(verifier, opcode == BC_LDC2_W); break;
    case BC_IALOAD ... BC_SALOAD: check_array_load(verifier, opcode); break;
    case BC_ISTORE ... BC_ASTORE_3:
        write_local(verifier, pop(verifier, type_of_letter(info->pops[0])));
        break;
    case BC_IASTORE ... BC_SASTORE: check_array_store(verifier, opcode); break;
    case BC_POP ... BC_SWAP: check_shuffle(verifier, opcode); break;
    case BC_IINC: read_local(verifier, VERIFY_INT); break;
    case BC_TABLESWITCH:
    case BC_LOOKUPSWITCH: check_switch(verifier); break;
    case BC_IRETURN ... BC_ARETURN: check_value_return(verifier, opcode); break;
    case BC_RETURN: check_void_return(verifier); break;
    case BC_GETSTATIC ... BC_PUTFIELD: check_field_access(verifier, opcode); break;
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC: check_call(verifier, opcode); break;
    case BC_NEW: check_new(verifier); break;
    case BC_NEWARRAY: check_new_primitive_array(verifier); break;
    case BC_ANEWARRAY: check_new_reference_array(verifier); break;
    case BC_MULTIANEWARRAY: check_new_nested_array(verifier); break;
    case BC_ATHROW: pop(verifier, NAMED_TYPE("java/lang/Throwable")); break;
    case BC_CHECKCAST:
    case BC_INSTANCEOF: check_type_test(verifier, opcode); break;
    case BC_ARRAYLENGTH:
        pop_array(verifier, "L[BCIJDFSZ");
        push(verifier, VERIFY_INT);
        break;
    case BC_JSR:
    case BC_JSR_W:
    case BC_RET: verifier_fail(verifier, "Bad instruction"); break;
    default:
        apply_plain(verifier, info);
        if (info->properties & BC_BRANCHES)
            verifier_check_branch(verifier, bytecode_branch_target(verifier->code, verifier->bci));
    }
}
