// The primitives of method handles, and the calls up into java.lang.invoke that link call sites
// and resolve constants (JVMS 5.4.3.5 and 5.4.3.6).
#include "runtime/method_handle.h"

#include "base/scoped_lock.h"
#include "runtime/access.h"
#include "runtime/bootstrap/bootstrap.h"
#include "runtime/box.h"
#include "runtime/class_build.h"
#include "runtime/construct.h"
#include "runtime/invoke.h"
#include "runtime/resolve_member.h"

// ---- Primitives ----

static struct {
    const char *name;
    MethodKind kind;
    Map methods; // By erased descriptor.
} primitives[] = {
    {.name = "invokeBasic", .kind = METHOD_INVOKE_BASIC},
    {.name = "linkToStatic", .kind = METHOD_LINK_TO_STATIC},
    {.name = "linkToSpecial", .kind = METHOD_LINK_TO_SPECIAL},
    {.name = "linkToVirtual", .kind = METHOD_LINK_TO_VIRTUAL},
    {.name = "linkToInterface", .kind = METHOD_LINK_TO_INTERFACE},
    {.name = "linkToNative", .kind = METHOD_NATIVE},
};

static pthread_mutex_t primitives_lock = PTHREAD_MUTEX_INITIALIZER;

static const char erased_reference[] = "Ljava/lang/Object;";

static char *append_erased(char *text, BasicType type)
{
    if (type == TYPE_REF)
        return stpcpy(text, erased_reference);
    *text = type != TYPE_VOID && type_size_log2(type) < 2 ? 'I' : type_letter(type);
    return text + 1;
}

// Every reference becomes Object, and every type narrower than int becomes int.
static const Name *erase(const Signature *signature)
{
    char text[(signature->parameter_count + 2) * sizeof erased_reference];
    char *end = stpcpy(text, "(");
    for (unsigned i = 0; i < signature->parameter_count; i++)
        end = append_erased(end, signature->parameters[i]);
    end = append_erased(stpcpy(end, ")"), signature->result);
    return name_intern(text, end - text);
}

static Method *new_primitive(MethodKind kind, const Name *name, const Name *descriptor)
{
    static const uint8_t no_attributes[2];
    bool is_static = kind != METHOD_INVOKE_BASIC;
    Space *space = &loader_boot()->space;

    MethodInfo *info = space_allocate(space, sizeof *info);
    info->name = name;
    info->descriptor = descriptor;
    info->attributes = no_attributes;
    info->access = ACC_NATIVE | ACC_FINAL | ACC_SYNTHETIC | (is_static ? ACC_STATIC : 0);
    info->hints = HINT_HIDDEN | HINT_LAMBDA_FORM;

    Method *method = space_allocate(space, sizeof *method);
    method_init(method, info);
    method->holder = known_classes[CLASS_MethodHandle];
    method->kind = kind;
    return method;
}

Method *method_handle_primitive(const Name *name, const Name *descriptor)
{
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (strcmp(name->text, primitives[i].name) != 0)
            continue;
        const Name *erased = erase(descriptor_signature(descriptor));
        SCOPED_LOCK(&primitives_lock);
        Method *method = map_get(&primitives[i].methods, (uintptr_t)erased);
        if (!method) {
            method = new_primitive(primitives[i].kind, name, erased);
            map_put(&primitives[i].methods, (uintptr_t)erased, method);
        }
        return method;
    }
    return NULL;
}

// ---- Types and handles ----

bool resolve_descriptor(Thread *thread, Class *from, const Name *descriptor, Class **classes)
{
    for (const char *type = descriptor->text + 1; *type; type = descriptor_skip_type(type)) {
        type += *type == ')';
        Class *class = *classes++ = loader_resolve_type(thread, from->loader, type);
        if (!class || !access_check_class(thread, from, class))
            return false;
    }
    return true;
}

static Ref link_method_type(Thread *thread, Class *from, const Name *descriptor)
{
    HANDLE_SCOPE(thread);
    uint32_t count = descriptor_signature(descriptor)->parameter_count;
    Class *classes[count + 1];
    if (!resolve_descriptor(thread, from, descriptor, classes))
        return 0;
    Handle parameters = handle_new(thread, construct_class_array(thread, classes, count));
    if (!*parameters)
        return 0;
    return INVOKE_KNOWN(thread, METHOD_MethodHandleNatives_findMethodHandleType,
                        {.ref = class_mirror(classes[count])}, {.ref = *parameters})
        .ref;
}

// A member's name and type as the JDK takes them.
typedef struct NameAndType {
    Handle name;
    Handle type; // A MethodType, or a field's Class.
} NameAndType;

static bool link_name_and_type(Thread *thread, Class *from, PoolMember member, NameAndType *result)
{
    const char *text = member.descriptor->text;
    result->type =
        handle_new(thread, *text == '(' ? link_method_type(thread, from, member.descriptor)
                                        : mirror_or_null(loader_resolve_type(thread, from->loader, text)));
    if (!*result->type)
        return false;
    result->name = handle_new(thread, interned_name(thread, member.name));
    return *result->name;
}

static bool check_method_tag(Thread *thread, const Edition *from, const Class *named, uint32_t index)
{
    const ConstantPool *pool = &from->file->pool;
    bool is_interface = class_is_interface(named);
    if (pool_tag(pool, index) != (is_interface ? CONSTANT_METHOD : CONSTANT_INTERFACE_METHOD))
        return true;
    static const char *const tags[] = {"CONSTANT_MethodRef", "CONSTANT_InterfaceMethodRef"};
    PoolMember member = pool_member(pool, index);
    throw_new(thread, CLASS_IncompatibleClassChangeError,
              "Inconsistent constant pool data in classfile for class %s. "
              "Method '%s%s' at index %u is %s and should be %s",
              named->name->text, member.name->text, member.descriptor->text, index, tags[!is_interface],
              tags[is_interface]);
    return false;
}

// The member is resolved before the classes in its descriptor (JVMS 5.4.3.5), so its absence is the error.
static void prefer_missing_member(Thread *thread, Class *named, PoolMember member)
{
    HANDLE_SCOPE(thread);
    Handle failure = handle_new(thread, exception_take(thread));
    MemberReference reference = {NULL, named, member.name, member.descriptor};
    if (member.descriptor->text[0] == '('
            ? member_find_method(thread, &reference, class_is_interface(named)) != NULL
            : member_find_field(thread, &reference) != NULL)
        thread->abi.exception = *failure;
}

static Ref link_method_handle(Thread *thread, const Edition *from, const uint8_t *entry)
{
    HANDLE_SCOPE(thread);
    uint32_t member_index = read_u16(entry + 1);
    PoolMember member = pool_member(&from->file->pool, member_index);
    Class *named = resolve_class(thread, from, member.owner);
    NameAndType linked;
    if (!named || !check_method_tag(thread, from, named, member_index))
        return 0;
    if (!link_name_and_type(thread, from->class, member, &linked)) {
        prefer_missing_member(thread, named, member);
        return 0;
    }
    return INVOKE_KNOWN(thread, METHOD_MethodHandleNatives_linkMethodHandleConstant,
                        {.ref = class_mirror(from->class)}, {.i = entry[0]}, {.ref = class_mirror(named)},
                        {.ref = *linked.name}, {.ref = *linked.type})
        .ref;
}

// ---- Bootstrap methods ----

// Any loadable constant, boxed if it is a number.
static Ref boxed_constant(Thread *thread, const Edition *from, uint32_t index)
{
    const ConstantPool *pool = &from->file->pool;
    BasicType type;
    switch (pool_tag(pool, index)) {
    case CONSTANT_INTEGER: type = TYPE_INT; break;
    case CONSTANT_FLOAT: type = TYPE_FLOAT; break;
    case CONSTANT_LONG: type = TYPE_LONG; break;
    case CONSTANT_DOUBLE: type = TYPE_DOUBLE; break;
    default: return handle_ref(resolve_constant(thread, from, index));
    }
    return box_new(thread, type, (Value){.bits = pool_number_bits(pool, index)});
}

// The JDK takes null for no argument, the argument itself if that is not ambiguous, or an Object[].
static Ref bootstrap_arguments(Thread *thread, const Edition *from, const uint8_t *table)
{
    int32_t count = read_u16(table);
    Handle arguments = count ? construct_array(thread, CLASS_Object, count) : NULL;
    if (!arguments)
        return 0;
    for (int32_t i = 0; i < count; i++)
        if (!fill_element(thread, arguments, i, boxed_constant(thread, from, read_u16(table + 2 + 2 * i))))
            return 0;
    Ref first = ELEMENTS(Ref, *arguments)[0];
    return count == 1 && first && !class_is_array(object_class(first)) ? first : *arguments;
}

// Links the call site or dynamic constant at `index`. Only a call site has an `appendix`.
static Ref run_bootstrap(Thread *thread, const Edition *from, uint32_t index, KnownMethod linker,
                         Handle appendix)
{
    // A dynamic constant that is among its own arguments recurses without running any Java.
    if (throw_if_stack_is_full(thread))
        return 0;
    HANDLE_SCOPE(thread);
    PoolMember member = pool_member(&from->file->pool, index);
    const uint8_t *entry = from->file->bootstrap_methods[member.owner];
    Handle method = resolve_constant(thread, from, read_u16(entry));
    NameAndType linked;
    if (!method || !link_name_and_type(thread, from->class, member, &linked))
        return 0;
    Handle arguments = handle_new(thread, bootstrap_arguments(thread, from, entry + 2));
    if (thread_has_exception(thread))
        return 0;
    Method *link = known_method(thread, linker);
    if (!link)
        return 0;
    Value values[] = {{.ref = class_mirror(from->class)},
                      {.i = (int32_t)index},
                      {.ref = *method},
                      {.ref = *linked.name},
                      {.ref = *linked.type},
                      {.ref = *arguments},
                      {.ref = handle_ref(appendix)}};
    bool takes_index = jdk_release < 21;
    if (!takes_index)
        values[1] = values[0];
    return invoke_method(thread, link, takes_index ? values : values + 1).ref;
}

// Whatever goes wrong in linking surfaces as an Error.
static bool linked_without_error(Thread *thread)
{
    if (!thread_has_exception(thread))
        return true;
    if (!object_is(thread->abi.exception, CLASS_Error))
        throw_with_cause(thread, CLASS_BootstrapMethodError, exception_take(thread), NULL);
    return false;
}

static bool finish_call(Thread *thread, Ref member_name, Handle appendix, LinkedCall *result)
{
    if (!linked_without_error(thread))
        return false;
    *result = (LinkedCall){member_name_method(member_name), member_name, ELEMENTS(Ref, *appendix)[0]};
    return true;
}

bool link_call_site(Thread *thread, const Edition *from, uint32_t index, LinkedCall *result)
{
    if (bootstrap_link(thread, from, index, result))
        return true;
    if (!linked_without_error(thread))
        return false;
    HANDLE_SCOPE(thread);
    Handle appendix = construct_array(thread, CLASS_Object, 1);
    if (!appendix)
        return false;
    Ref member_name = run_bootstrap(thread, from, index, METHOD_MethodHandleNatives_linkCallSite, appendix);
    return finish_call(thread, member_name, appendix, result);
}

bool link_polymorphic_call(Thread *thread, Class *from, Class *named, const Name *name,
                           const Name *descriptor, LinkedCall *result)
{
    HANDLE_SCOPE(thread);
    Handle appendix = construct_array(thread, CLASS_Object, 1);
    NameAndType linked;
    if (!appendix ||
        !link_name_and_type(thread, from, (PoolMember){.name = name, .descriptor = descriptor}, &linked))
        return false;
    Value member_name = INVOKE_KNOWN(
        thread, METHOD_MethodHandleNatives_linkMethod, {.ref = class_mirror(from)}, {.i = REF_INVOKE_VIRTUAL},
        {.ref = class_mirror(named)}, {.ref = *linked.name}, {.ref = *linked.type}, {.ref = *appendix});
    return finish_call(thread, member_name.ref, appendix, result);
}

Ref link_constant(Thread *thread, const Edition *from, uint32_t index)
{
    const ConstantPool *pool = &from->file->pool;
    const uint8_t *entry = pool_entry(pool, index);
    switch (pool_tag(pool, index)) {
    case CONSTANT_METHOD_TYPE: return link_method_type(thread, from->class, pool_name(pool, read_u16(entry)));
    case CONSTANT_METHOD_HANDLE: return link_method_handle(thread, from, entry);
    default: {
        Ref constant =
            run_bootstrap(thread, from, index, METHOD_MethodHandleNatives_linkDynamicConstant, NULL);
        return linked_without_error(thread) ? constant : 0;
    }
    }
}
