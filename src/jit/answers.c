// A function for each question of compiler/query.h.
//
// Once a question has an answer it keeps it, so that a unit can be bound some time after it was
// compiled. The exceptions are the revocable ones, redefined methods, and fields that the JDK replaces with
// equivalents.
//
// The compiler also asks about code that can never run, such as what follows a cast that is sure
// to fail. So nothing here trusts an object to be of the class that the question implies.
#include "jit/answers.h"

#include "jit/constancy.h"
#include "jit/history.h"
#include "runtime/access.h"
#include "runtime/box.h"
#include "runtime/edition.h"
#include "runtime/loader.h"
#include "runtime/method_handle.h"

#define UNKNOWN ((Reply){0})

const QuestionForm question_forms[QUESTION_COUNT] = {
#define X(name, function, argument, answer) {#function, ARGUMENT_##argument, SYMBOL_##answer},
    QUESTIONS(X)
#undef X
};

static Reply number_reply(uint64_t number)
{
    return (Reply){.is_known = true, .number = number};
}

static Reply yes_or_unknown(bool condition)
{
    return condition ? number_reply(1) : UNKNOWN;
}

static Reply thing_or_unknown(void *thing)
{
    return (Reply){.is_known = thing != NULL, .thing = thing};
}

// The compiler only meets the code that a call would run now, so a redefinition changes these answers.
static Reply method_or_unknown(Method *method)
{
    return thing_or_unknown(method && !method_is_deleted(method) ? method_current(method) : NULL);
}

static Reply object_reply(Ref object)
{
    return (Reply){.is_known = true, .object = object};
}

static Reply root_or_unknown(const Ref *root)
{
    return root ? object_reply(*root) : UNKNOWN;
}

// ---- Of a method ----

static Reply answer_not_overridden(Method *method, UNUSED Argument none)
{
    return yes_or_unknown(!class_is_interface(method->holder) && !method_original(method)->overridden);
}

static Reply answer_holder(Method *method, UNUSED Argument none)
{
    return thing_or_unknown(method->holder);
}

static Reply answer_pool_class(Method *method, Argument index)
{
    return thing_or_unknown(resolve_class(NULL, method_edition(method), index.number));
}

static Reply answer_pool_object(Method *method, Argument index)
{
    return root_or_unknown(resolve_constant(NULL, method_edition(method), index.number));
}

static Reply field_reply(const Field *field)
{
    FieldFacts facts = {
        .offset = field->offset,
        .type = field->type,
        .is_volatile = field_is_volatile(field),
        .is_final = field_is_set_once(field),
        .is_constant = field_is_constant(field),
        .is_stable = field_is_stable(field),
        .is_settled = field_is_settled(field),
    };
    if (facts.offset != field->offset)
        return UNKNOWN;
    return (Reply){.is_known = true, .thing = field->holder, .number = facts.bits};
}

static Reply answer_field(Method *method, Argument bci)
{
    const Field *field = resolve_field(NULL, method, bci.number);
    return field ? field_reply(field) : UNKNOWN;
}

// All zero if the call is unresolved.
static CallTarget call_at(Method *method, Argument bci)
{
    CallTarget target;
    return resolve_call(NULL, method, bci.number, &target) ? target : (CallTarget){0};
}

static Reply answer_callee(Method *method, Argument bci)
{
    CallTarget target = call_at(method, bci);
    Reply reply = method_or_unknown(target.method);
    reply.number = (target.kind == CALL_VIRTUAL ? CALLEE_VIRTUAL : 0) |
                   (target.kind == CALL_INTERFACE ? CALLEE_INTERFACE : 0) |
                   (target.appendix ? CALLEE_HAS_APPENDIX : 0) |
                   (target.receiver_class ? CALLEE_CHECKS_RECEIVER : 0);
    return reply;
}

static Reply answer_selector(Method *method, Argument bci)
{
    return thing_or_unknown(call_at(method, bci).selector);
}

static Reply answer_own_selector(Method *method, UNUSED Argument none)
{
    return thing_or_unknown(selector_of(method->holder, method_original(method)));
}

static Reply answer_appendix(Method *method, Argument bci)
{
    return root_or_unknown(call_at(method, bci).appendix);
}

static Reply answer_receiver_class(Method *method, Argument bci)
{
    return thing_or_unknown(call_at(method, bci).receiver_class);
}

// The class that `type` names in a descriptor of this method's class. The verifier lets any
// object pass for an interface, so such a type says nothing.
static Reply declared_class(const Method *method, const char *type)
{
    if (type[0] == '[' && type[1] != '[' && type[1] != 'L')
        return thing_or_unknown(class_primitive_array(type_from_letter(type[1])));

    const Name *name = descriptor_class_name(type);
    Class *class = name_has_prefix(name, "java/") ? loader_find_loaded(loader_boot(), name) : NULL;
    if (!class)
        class = loader_find_loaded(method->holder->loader, name);
    return class && !class_is_interface(class_innermost_element(class)) ? thing_or_unknown(class) : UNKNOWN;
}

static Reply answer_member_class(Method *method, Argument index)
{
    const char *type = pool_member(&method_file(method)->pool, index.number).descriptor->text;
    if (*type == '(') {
        for (type++; *type != ')';)
            type = descriptor_skip_type(type);
        type++;
    }
    return declared_class(method, type);
}

static Reply answer_parameter_class(Method *method, Argument index)
{
    const char *type = method->info->descriptor->text + 1;
    for (uint32_t i = 0; i < index.number; i++)
        type = descriptor_skip_type(type);
    return declared_class(method, type);
}

static Reply answer_profiled_class(Method *method, Argument place)
{
    SeenTypes profile = history_types(method, place.number / RECEIVER_ROWS);
    return thing_or_unknown(low_address(profile.classes[place.number % RECEIVER_ROWS]));
}

// ---- Of a class ----

static Reply answer_initialized(Class *class, UNUSED Argument none)
{
    return yes_or_unknown(class_is_initialized(class));
}

static Reply answer_is_subtype(Class *class, Argument super)
{
    return number_reply(class_is_subtype(class, super.thing));
}

static bool can_dispatch(const Class *class, const Class *named)
{
    return !class_is_interface(class) && class->abi.state != CLASS_LOADED && class_is_subtype(class, named);
}

static Reply answer_select_virtual(Class *class, Argument argument)
{
    Method *method = method_original(argument.thing);
    return can_dispatch(class, method->holder) ? method_or_unknown(dispatch(NULL, class, method)) : UNKNOWN;
}

// A subclass can take the place of a method that is not public without overriding it.
static Reply answer_select_interface(Class *class, Argument argument)
{
    Selector *selector = argument.thing;
    Method *method = can_dispatch(class, selector->named) ? dispatch_interface(NULL, class, selector) : NULL;
    return method && method_is(method, ACC_PUBLIC) ? method_or_unknown(method) : UNKNOWN;
}

// One that is not linked may still be under construction.
static Reply answer_first_heir(Class *class, UNUSED Argument none)
{
    Class *heir = low_address(class->heirs.first);
    return heir && heir->abi.state != CLASS_LOADED ? thing_or_unknown(heir) : UNKNOWN;
}

static Reply answer_is_sole_heir(Class *class, Argument heir)
{
    return yes_or_unknown(class->heirs.first == low_pointer(heir.thing) && !class->heirs.are_many);
}

static Reply answer_has_no_heir(Class *class, UNUSED Argument none)
{
    return yes_or_unknown(class->file && !class->heirs.first && !class->heirs.are_many);
}

static Reply answer_field_at(Class *class, Argument offset)
{
    for (; class; class = class->super)
        for (const Field *field = class->fields; field < class->fields + class->field_count; field++)
            if (field->offset == offset.number && !field_is(field, ACC_STATIC))
                return field_reply(field);
    return UNKNOWN;
}

static Reply answer_element_class(Class *class, UNUSED Argument none)
{
    return thing_or_unknown(class_element(class));
}

static Reply answer_array_class(Class *class, UNUSED Argument none)
{
    return thing_or_unknown(low_address(class->abi.array_class));
}

static Reply answer_mirror(Class *class, UNUSED Argument none)
{
    return object_reply(class_mirror(class));
}

static Reply answer_modifiers(Class *class, UNUSED Argument none)
{
    int32_t cached = GET(int32_t, class_mirror(class), Class, vm_modifiers);
    return cached ? number_reply((uint16_t)cached) : UNKNOWN;
}

static Reply answer_closeness(Class *class, Argument argument)
{
    Class *other = argument.thing;
    if (!class->file || !other->file || class->is_accessor || !class_can_access(class, other))
        return UNKNOWN;
    if (class->package != other->package)
        return number_reply(CLOSENESS_EXPORTED);
    const Class *host = class_nest_host(NULL, class), *other_host = class_nest_host(NULL, other);
    return host && other_host ? number_reply(host == other_host ? CLOSENESS_NEST : CLOSENESS_PACKAGE)
                              : UNKNOWN;
}

static Reply answer_same_class(Class *class, Argument other)
{
    return number_reply(class == other.thing);
}

static const Field *field_named(const Class *class, const Name *name)
{
    for (uint32_t i = 0; i < class->field_count; i++)
        if (class->fields[i].info->name == name)
            return &class->fields[i];
    return NULL;
}

static Reply answer_text_field(Class *class, Argument which)
{
    const Name *const names[] = {
        [TEXT_VALUE] = NAME("value"), [TEXT_CODER] = NAME("coder"), [TEXT_COUNT] = NAME("count")};
    for (; class; class = class->super) {
        const Field *field = field_named(class, names[which.number]);
        if (field)
            return field_reply(field);
    }
    return UNKNOWN;
}

static Reply answer_box_cache(Class *class, Argument type)
{
    const Name *const holders[TYPE_LIMIT] = {
        [TYPE_BYTE] = NAME("java/lang/Byte$ByteCache"),
        [TYPE_CHAR] = NAME("java/lang/Character$CharacterCache"),
        [TYPE_SHORT] = NAME("java/lang/Short$ShortCache"),
        [TYPE_INT] = NAME("java/lang/Integer$IntegerCache"),
        [TYPE_LONG] = NAME("java/lang/Long$LongCache"),
    };
    const Class *holder = loader_find_loaded(loader_boot(), holders[type.number]);
    const Field *cache = holder && class_is_initialized(holder) ? field_named(holder, NAME("cache")) : NULL;
    if (!cache)
        return UNKNOWN;
    Reply reply = object_reply(FIELD(Ref, class_mirror(holder), cache->offset));
    reply.number = field_reply(field_named(class, NAME("value"))).number;
    return reply;
}

// ---- Of an object ----

static Reply answer_same_object(Handle object, Argument other)
{
    return number_reply(*object == *(Handle)other.thing);
}

static Reply answer_class_of(Handle object, UNUSED Argument none)
{
    return thing_or_unknown(object_class(*object));
}

static Reply answer_mirrored_class(Handle object, UNUSED Argument none)
{
    return object_is(*object, CLASS_Class) ? thing_or_unknown(mirror_class(*object)) : UNKNOWN;
}

static Reply answer_length(Handle object, UNUSED Argument none)
{
    return class_is_array(object_class(*object)) ? number_reply((uint64_t)array_length(*object)) : UNKNOWN;
}

// As a CONSTANT holds it.
static uint64_t constant_bits(Value value, BasicType type)
{
    if (type_slot_count(type) == 2)
        return value.bits;
    return type == TYPE_FLOAT ? (uint32_t)value.i : (uint64_t)(int64_t)value.i;
}

static const void *content_address(Ref object, Content content)
{
    bool is_inside = content.offset + ((size_t)1 << type_size_log2(content.type)) <= object_size(object);
    return is_inside ? &FIELD(char, object, content.offset) : NULL;
}

static Reply answer_content_bits(Handle object, Argument argument)
{
    Content content = {.bits = argument.number};
    const void *address = content_address(*object, content);
    if (!address)
        return UNKNOWN;
    uint64_t bits = constant_bits(value_load(address, content.type), content.type);
    return bits || !content.unless_zero ? number_reply(bits) : UNKNOWN;
}

static Reply answer_content_object(Handle object, Argument argument)
{
    Content content = {.bits = argument.number};
    const _Atomic Ref *address = content_address(*object, content);
    if (!address)
        return UNKNOWN;
    Ref value = atomic_load_explicit(address, memory_order_acquire);
    return !content.unless_zero || (value && !object_is_provisional(value)) ? object_reply(value) : UNKNOWN;
}

static Reply answer_unboxed(Handle object, Argument type)
{
    return box_type(*object) == type.number
               ? number_reply(constant_bits(box_value(*object, type.number), type.number))
               : UNKNOWN;
}

static Reply member_target(Ref member)
{
    return object_is(member, CLASS_MemberName) ? method_or_unknown(member_name_method(member)) : UNKNOWN;
}

static Reply answer_handle_entry(Handle object, UNUSED Argument none)
{
    if (!object_is(*object, CLASS_MethodHandle))
        return UNKNOWN;
    return member_target(GET(Ref, GET(Ref, *object, MethodHandle, form), LambdaForm, vmentry));
}

static Reply answer_site_target(Handle object, UNUSED Argument none)
{
    return object_is(*object, CLASS_CallSite) ? object_reply(GET(_Atomic Ref, *object, CallSite, target))
                                              : UNKNOWN;
}

static Reply answer_member_target(Handle object, UNUSED Argument none)
{
    return member_target(*object);
}

// ---- Of the VM ----

static Reply answer_primitive_array(UNUSED Method *root, Argument type)
{
    return thing_or_unknown(class_primitive_array(type.number));
}

static Reply answer_offset(UNUSED Method *root, Argument which)
{
    const uint32_t offsets[] = {
        [OFFSET_MIRROR_CLASS] = OFFSET(Class, vm_class),
        [OFFSET_MIRROR_MODIFIERS] = OFFSET(Class, vm_modifiers),
        [OFFSET_REFERENT] = OFFSET(Reference, referent),
        [OFFSET_SITE_TARGET] = OFFSET(CallSite, target),
        [OFFSET_HANDLE_FORM] = OFFSET(MethodHandle, form),
        [OFFSET_FORM_ENTRY] = OFFSET(LambdaForm, vmentry),
        [OFFSET_MEMBER_TARGET] = OFFSET(MemberName, vm_target),
        [OFFSET_CLASS_ACCESS] = offsetof(Class, access),
        [OFFSET_CLASS_TYPE] = offsetof(Class, type),
    };
    return offsets[which.number] ? number_reply(offsets[which.number]) : UNKNOWN;
}

Reply answer_question(Question question, void *subject, Argument argument)
{
    switch (question) {
#define X(name, function, ...) \
    case ASK_##name: return answer_##function(subject, argument);
        QUESTIONS(X)
#undef X
    default: UNREACHABLE();
    }
}
