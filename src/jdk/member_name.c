// The natives of MethodHandleNatives, most of which fill in a MemberName.
//
// Once resolved, a MemberName holds its Method or Field in `vm_target`. Its `clazz` is the holder
// or a subclass, which keeps the target loaded. Its `flags` hold the modifiers, the kind of member
// and the kind of reference; the JDK picks a linker primitive by the last, so a method that needs
// no selection is always "special".
//
// Bootstrap methods get all their arguments at once, so the JDK never calls copyOutBootstrapArguments.
// Nothing in JDK 17 leads to its getMembers either.
#include "jdk/member_name.h"

#include "jdk/entry.h"
#include "jdk/reflection.h"
#include "jit/constancy.h"
#include "runtime/box.h"
#include "runtime/construct.h"
#include "runtime/method_handle.h"
#include "runtime/resolve_member.h"

#include <stdio.h>

#define NATIVES "java/lang/invoke/MethodHandleNatives"
#define NATIVE(function, name) BUILTIN(function, NATIVES, name, NULL)

enum {
    MEMBER_IS_METHOD = 1 << 16,
    MEMBER_IS_CONSTRUCTOR = 1 << 17,
    MEMBER_IS_FIELD = 1 << 18,
    MEMBER_CALLER_SENSITIVE = 1 << 20,
    MEMBER_TRUSTED_FINAL = 1 << 21,
    MEMBER_HIDDEN = 1 << 22,
    MEMBER_KIND_SHIFT = 24,
    MEMBER_KIND_MASK = 15,

    LOOKUP_UNCONDITIONAL = 0x20,
};

static int32_t member_flags(Ref member)
{
    return GET(int32_t, member, MemberName, flags);
}

static ReferenceKind member_kind(Ref member)
{
    return member_flags(member) >> MEMBER_KIND_SHIFT & MEMBER_KIND_MASK;
}

static Field *member_field(Ref member)
{
    return low_address(GET(LowPointer, member, MemberName, vm_target));
}

// ---- Filling in ----

static void set_target(Ref member, const void *target, const Class *class, int32_t flags, ReferenceKind kind)
{
    GET(LowPointer, member, MemberName, vm_target) = low_pointer(target);
    GET(int32_t, member, MemberName, flags) = flags | kind << MEMBER_KIND_SHIFT;
    SET_REF(member, MemberName, clazz, class_mirror(class));
}

static void set_field(Ref member, const Field *field, bool is_setter)
{
    int32_t flags = reflect_field_modifiers(field) | MEMBER_IS_FIELD;
    if (reflect_is_trusted_final(field))
        flags |= MEMBER_TRUSTED_FINAL;
    ReferenceKind getter = field_is(field, ACC_STATIC) ? REF_GET_STATIC : REF_GET_FIELD;
    set_target(member, field, field->holder, flags, getter + (is_setter ? REF_PUT_FIELD - REF_GET_FIELD : 0));
}

int32_t member_name_method_flags(const Method *method)
{
    return reflect_method_modifiers(method) |
           (method_is_constructor(method) ? MEMBER_IS_CONSTRUCTOR : MEMBER_IS_METHOD) |
           (method->info->hints & HINT_CALLER_SENSITIVE ? MEMBER_CALLER_SENSITIVE : 0) |
           (jdk_release >= 25 && method_is_hidden(method) ? MEMBER_HIDDEN : 0);
}

// `named` is the class through which the method was found.
static void set_method(Ref member, const Method *method, const Class *named, bool is_direct)
{
    int32_t flags = member_name_method_flags(method);
    const Class *holder = method->holder;
    if (is_direct)
        set_target(member, method, holder, flags,
                   method_is(method, ACC_STATIC) ? REF_INVOKE_STATIC : REF_INVOKE_SPECIAL);
    else if (class_is_interface(holder) && class_is_interface(named))
        set_target(member, method, holder, flags, REF_INVOKE_INTERFACE);
    else // A method that a class inherits from an interface counts as that class's own.
        set_target(member, method, class_is_interface(holder) ? named : holder, flags, REF_INVOKE_VIRTUAL);
}

void member_name_set_method(Ref member_name, const Method *method)
{
    bool is_direct = method_is(method, ACC_STATIC | ACC_PRIVATE | ACC_FINAL) ||
                     method_is_constructor(method) || (method->holder->access & ACC_FINAL);
    set_method(member_name, method, method->holder, is_direct);
}

// The JDK links calls of signature-polymorphic methods itself, and a MemberName never resolves to one.
NATIVE(init, "init")
{
    Ref member = arguments[0].ref, reflected = arguments[1].ref;
    if (object_is(reflected, CLASS_Field))
        set_field(member, reflected_field(reflected), false);
    else if (!method_is_polymorphic(reflected_method(reflected)))
        member_name_set_method(member, reflected_method(reflected));
    return (Value){0};
}

// Supplies a missing name or type. The JDK takes a descriptor for a type.
NATIVE(expand, "expand")
{
    Handle member = &arguments[0].ref;
    const Field *field = member_field(*member);
    const Method *method = member_name_method(*member);
    if (!method) {
        throw_new(thread, CLASS_InternalError, "nothing to expand");
        return (Value){0};
    }
    bool is_field = member_flags(*member) & MEMBER_IS_FIELD;
    if (!GET(Ref, *member, MemberName, clazz))
        SET_REF(*member, MemberName, clazz, class_mirror(is_field ? field->holder : method->holder));
    bool has_name = GET(Ref, *member, MemberName, name) ||
                    FILL(member, MemberName, name,
                         interned_name(thread, is_field ? field->info->name : method->info->name));
    if (has_name && !GET(Ref, *member, MemberName, type))
        FILL(member, MemberName, type,
             interned_name(thread, is_field ? field->info->descriptor : method->info->descriptor));
    return (Value){0};
}

// ---- Resolution ----

static void print_type(FILE *out, Ref mirror)
{
    const Class *class = mirror_class(mirror);
    if (class->type != TYPE_REF)
        fputc(type_letter(class->type), out);
    else
        fprintf(out, class_is_array(class) ? "%s" : "L%s;", class->name->text);
}

// Of a MemberName's type: a MethodType, a Class or already a String.
static const Name *descriptor_of(Ref type)
{
    if (object_is(type, CLASS_String))
        return string_to_name(type);
    AUTO_FREE char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    CHECK(out);
    if (object_is(type, CLASS_MethodType)) {
        Ref parameters = GET(Ref, type, MethodType, ptypes);
        fputc('(', out);
        for (int32_t i = 0; i < array_length(parameters); i++)
            print_type(out, ELEMENTS(Ref, parameters)[i]);
        fputc(')', out);
        type = GET(Ref, type, MethodType, rtype);
    }
    print_type(out, type);
    fclose(out);
    return name_intern(text, length);
}

typedef struct MemberQuery {
    Handle member;
    Class *caller; // NULL if it is trusted.
    Class *named;
    const Name *name;
    const Name *descriptor;
    bool is_speculative;
} MemberQuery;

// These two return false with or without an exception.

// The JDK checks access to fields itself, and whether they are static.
static bool resolve_member_field(Thread *thread, const MemberQuery *query)
{
    const Field *field = class_lookup_field(query->named, query->name, query->descriptor);
    if (field)
        set_field(*query->member, field, member_kind(*query->member) >= REF_PUT_FIELD);
    else if (!query->is_speculative)
        throw_new(thread, CLASS_NoSuchFieldError, "%s", query->name->text);
    return field;
}

static bool resolve_member_method(Thread *thread, const MemberQuery *query)
{
    static const Opcode opcodes[MEMBER_KIND_MASK + 1] = {
        [REF_INVOKE_VIRTUAL] = BC_INVOKEVIRTUAL,     [REF_INVOKE_STATIC] = BC_INVOKESTATIC,
        [REF_INVOKE_SPECIAL] = BC_INVOKESPECIAL,     [REF_NEW_INVOKE_SPECIAL] = BC_INVOKESPECIAL,
        [REF_INVOKE_INTERFACE] = BC_INVOKEINTERFACE,
    };
    Opcode opcode = opcodes[member_kind(*query->member)];
    bool wants_constructor = member_flags(*query->member) & MEMBER_IS_CONSTRUCTOR;
    if (!opcode || !descriptor_signature(query->descriptor) ||
        (wants_constructor ? query->name != NAME("<init>") : query->name->text[0] == '<'))
        return false;

    // The JDK probes for most lambda forms among those that it ships, so a miss must not cost an exception.
    if (query->is_speculative && query->named != known_classes[CLASS_MethodHandle] &&
        !class_lookup_method(query->named, query->name, query->descriptor))
        return false;

    CallTarget target;
    if (!resolve_named_call(thread, query->caller, query->named, query->name, query->descriptor, opcode,
                            &target) ||
        method_is_polymorphic(target.method))
        return false;
    set_method(*query->member, target.method, query->named, target.kind == CALL_DIRECT);
    return true;
}

static bool resolve_member(Thread *thread, MemberQuery *query)
{
    Ref member = *query->member;
    Ref mirror = GET(Ref, member, MemberName, clazz);
    Ref name = GET(Ref, member, MemberName, name);
    Ref type = GET(Ref, member, MemberName, type);
    if (!mirror || !name || !type) {
        throw_new(thread, CLASS_IllegalArgumentException, "nothing to resolve");
        return false;
    }
    bool is_field = member_flags(member) & MEMBER_IS_FIELD;
    query->name = string_to_name(name);
    query->descriptor = descriptor_of(type);
    query->named = class_is_array(mirror_class(mirror)) ? known_classes[CLASS_Object] : mirror_class(mirror);
    if (query->named->type != TYPE_REF || !class_link(thread, query->named))
        return false;
    return is_field ? resolve_member_field(thread, query) : resolve_member_method(thread, query);
}

NATIVE(resolve, "resolve")
{
    // The public lookup stands for no class, and so must impose no loader constraints.
    bool has_caller = arguments[1].ref && arguments[2].word != LOOKUP_UNCONDITIONAL;
    MemberQuery query = {.member = &arguments[0].ref,
                         .caller = has_caller ? mirror_class(arguments[1].ref) : NULL,
                         .is_speculative = arguments[3].word};
    if (member_name_method(*query.member) || resolve_member(thread, &query))
        return (Value){.ref = *query.member};

    if (thread_has_exception(thread)) {
        if (query.is_speculative && object_is(thread->abi.exception, CLASS_LinkageError))
            exception_take(thread);
    } else if (!query.is_speculative) {
        bool is_field = member_flags(*query.member) & MEMBER_IS_FIELD;
        throw_new(thread, is_field ? CLASS_NoSuchFieldError : CLASS_NoSuchMethodError, "%s resolution failed",
                  is_field ? "field" : "method");
    }
    return (Value){0};
}

// ---- Fields ----

static const Field *checked_field(Thread *thread, Ref member, bool is_static)
{
    const Field *field = member && member_flags(member) & MEMBER_IS_FIELD ? member_field(member) : NULL;
    if (field && field_is(field, ACC_STATIC) == is_static)
        return field;
    throw_new(thread, CLASS_InternalError, "%s field required", is_static ? "static" : "non-static");
    return NULL;
}

NATIVE(object_field_offset, "objectFieldOffset")
{
    const Field *field = checked_field(thread, arguments[0].ref, false);
    return (Value){.j = field ? field->offset : 0};
}

NATIVE(static_field_offset, "staticFieldOffset")
{
    const Field *field = checked_field(thread, arguments[0].ref, true);
    if (field && member_kind(arguments[0].ref) == REF_PUT_STATIC)
        field_expect_writes(thread, field);
    return (Value){.j = field ? field->offset : 0};
}

NATIVE(static_field_base, "staticFieldBase")
{
    const Field *field = checked_field(thread, arguments[0].ref, true);
    return (Value){.ref = field ? class_mirror(field->holder) : 0};
}

// For the JDK's assertions: a field's offset and class, or an index and the member itself. The
// index of a method is negative exactly if it needs no selection.
NATIVE(get_member_vm_info, "getMemberVMInfo")
{
    Handle member = &arguments[0].ref;
    bool is_field = member_flags(*member) & MEMBER_IS_FIELD;
    ReferenceKind kind = member_kind(*member);
    Value index = {.j = -1};
    if (is_field)
        index.j = member_field(*member)->offset;
    else if (kind == REF_INVOKE_VIRTUAL || kind == REF_INVOKE_INTERFACE)
        index.j = MAX(member_name_method(*member)->vtable_index, 0);

    Handle info = construct_array(thread, CLASS_Object, 2);
    bool filled = info && fill_element(thread, info, 0, box_new(thread, TYPE_LONG, index)) &&
                  fill_element(thread, info, 1, is_field ? GET(Ref, *member, MemberName, clazz) : *member);
    return (Value){.ref = filled ? *info : 0};
}

// ---- Call sites ----

NATIVE(set_target_normal, "setCallSiteTargetNormal")
{
    atomic_thread_fence(memory_order_release);
    SET_REF(arguments[0].ref, CallSite, target, arguments[1].ref);
    return (Value){0};
}

NATIVE(set_target_volatile, "setCallSiteTargetVolatile")
{
    set_target_normal(thread, arguments);
    atomic_thread_fence(memory_order_seq_cst);
    return (Value){0};
}

// Code reads a mutable call site's target at each call, so a site has no context to release.
BUILTIN_ALIAS(builtin_do_nothing, NATIVES, "clearCallSiteContext");

// ---- The rest ----

BUILTIN_ALIAS(builtin_do_nothing, NATIVES, "registerNatives");

// Lists the constants that the JDK's assertions should compare with its own. The list is empty.
BUILTIN_ALIAS(builtin_do_nothing, NATIVES, "getNamedCon");

// Only reflection and JNI get as far as the body of a signature-polymorphic method.
static Value refuse_reflective_call(Thread *thread, const char *name)
{
    throw_new(thread, CLASS_UnsupportedOperationException, "MethodHandle.%s cannot be invoked reflectively",
              name);
    return (Value){0};
}

BUILTIN(reflective_invoke, "java/lang/invoke/MethodHandle", "invoke", NULL)
{
    return refuse_reflective_call(thread, "invoke");
}

BUILTIN(reflective_invoke_exact, "java/lang/invoke/MethodHandle", "invokeExact", NULL)
{
    return refuse_reflective_call(thread, "invokeExact");
}
