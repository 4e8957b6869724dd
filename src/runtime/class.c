// The members of a class: finding them by name (JVMS 5.4.3.2 to 5.4.3.4), and naming them in messages.

#include "runtime/class_build.h"
#include "runtime/edition.h"
#include "runtime/stubs.h"

// Up to this many members are searched one by one.
enum { MAX_UNHASHED_MEMBERS = 6 };

// How both a FieldInfo and a MethodInfo begin.
typedef struct MemberKey {
    const Name *name;
    const Name *descriptor;
} MemberKey;

_Static_assert(offsetof(FieldInfo, descriptor) == offsetof(MemberKey, descriptor) &&
                   offsetof(MethodInfo, descriptor) == offsetof(MemberKey, descriptor),
               "fields and methods share their search");

typedef struct MemberList {
    const void *infos;
    size_t stride;
    uint32_t count;
} MemberList;

static MemberList fields_of(const ClassFile *file)
{
    return (MemberList){file->fields, sizeof(FieldInfo), file->field_count};
}

static MemberList methods_of(const ClassFile *file)
{
    return (MemberList){file->methods, sizeof(MethodInfo), file->method_count};
}

static const MemberKey *key_at(MemberList list, uint32_t index)
{
    return (const MemberKey *)((const char *)list.infos + index * list.stride);
}

static bool is_at(MemberList list, uint32_t index, MemberKey key)
{
    return key_at(list, index)->name == key.name && key_at(list, index)->descriptor == key.descriptor;
}

static uint32_t table_mask(MemberList list)
{
    return (2U << log2_ceiling(list.count)) - 1;
}

// Of the addresses, so that no name is read.
static uint32_t key_hash(MemberKey key)
{
    return (uint32_t)((((uintptr_t)key.name * 31 + (uintptr_t)key.descriptor) * 0x9E3779B97F4A7C15U) >> 40);
}

static const uint16_t *make_table(Space *space, MemberList list)
{
    if (list.count <= MAX_UNHASHED_MEMBERS)
        return NULL;
    uint32_t mask = table_mask(list);
    uint16_t *table = space_allocate(space, (mask + 1) * sizeof *table);
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t at = key_hash(*key_at(list, i)) & mask;
        while (table[at])
            at = (at + 1) & mask;
        table[at] = (uint16_t)(i + 1);
    }
    return table;
}

// The member's index, or -1.
ALWAYS_INLINE int32_t find_member(MemberList list, const uint16_t *table, MemberKey key)
{
    if (!table) {
        for (uint32_t i = 0; i < list.count; i++)
            if (is_at(list, i, key))
                return (int32_t)i;
        return -1;
    }
    uint32_t mask = table_mask(list);
    uint32_t at = key_hash(key) & mask;
    while (table[at] && !is_at(list, table[at] - 1U, key))
        at = (at + 1) & mask;
    return table[at] - 1;
}

void method_init(Method *method, const MethodInfo *info)
{
    atomic_init(&method->abi.entry, stub_interpreter_entry);
    method->info = info;
    method->signature = descriptor_signature(info->descriptor);
    method->vtable_index = NO_VTABLE_INDEX;
    method->argument_slots = method->signature->parameter_slots + !(info->access & ACC_STATIC);
    method->kind = info->code ? METHOD_BYTECODE : info->access & ACC_NATIVE ? METHOD_NATIVE : METHOD_ABSTRACT;
    method->max_locals = MAX(info->max_locals, method->argument_slots);
    method->max_stack = info->max_stack;
}

void class_make_members(Class *draft)
{
    const ClassFile *file = draft->file;
    draft->field_count = file->field_count;
    draft->fields = space_allocate(draft->space, file->field_count * sizeof(Field));
    draft->field_table = make_table(draft->space, fields_of(file));
    for (uint32_t i = 0; i < file->field_count; i++) {
        draft->fields[i].info = &file->fields[i];
        draft->fields[i].access = file->fields[i].access;
        draft->fields[i].type = type_from_letter(file->fields[i].descriptor->text[0]);
    }

    draft->method_count = file->method_count;
    draft->methods = space_allocate(draft->space, file->method_count * sizeof(Method));
    draft->method_table = make_table(draft->space, methods_of(file));
    for (uint32_t i = 0; i < file->method_count; i++) {
        method_init(&draft->methods[i], &file->methods[i]);
        if (class_is_interface(draft) && !method_is(&draft->methods[i], ACC_ABSTRACT | ACC_STATIC))
            draft->has_default_methods = true;
    }
}

Field *class_declared_field(const Class *class, const Name *name, const Name *descriptor)
{
    if (!class->field_count)
        return NULL;
    int32_t index = find_member(fields_of(class->file), class->field_table, (MemberKey){name, descriptor});
    return index < 0 ? NULL : &class->fields[index];
}

Method *class_declared_method(const Class *class, const Name *name, const Name *descriptor)
{
    if (UNLIKELY(class->revisions) && class->revisions->has_other_methods)
        return class_revised_method(class, name, descriptor);
    if (!class->method_count)
        return NULL;
    int32_t index = find_member(methods_of(class->file), class->method_table, (MemberKey){name, descriptor});
    return index < 0 ? NULL : &class->methods[index];
}

Field *class_lookup_field(const Class *class, const Name *name, const Name *descriptor)
{
    for (; class; class = class->super) {
        Field *field = class_declared_field(class, name, descriptor);
        for (uint32_t i = 0; !field && i < class->interface_count; i++)
            field = class_lookup_field(class->interfaces[i], name, descriptor);
        if (field)
            return field;
    }
    return NULL;
}

// ---- Methods of superinterfaces ----

static Method *inheritable_method(LowPointer secondary, const Name *name, const Name *descriptor)
{
    const Class *class = low_address(secondary);
    Method *method = class_is_interface(class) ? class_declared_method(class, name, descriptor) : NULL;
    return method && !method_is(method, ACC_PRIVATE | ACC_STATIC) ? method : NULL;
}

void class_find_most_specific(const Class *class, const Name *name, const Name *descriptor, MethodList *found)
{
    // Backward, so that an interface comes before all those that it extends.
    for (uint32_t i = class->secondary_count; i-- > 0;) {
        Method *method = inheritable_method(class->secondaries[i], name, descriptor);
        for (uint32_t j = 0; method && j < found->count; j++)
            if (class_is_subtype(found->items[j]->holder, method->holder))
                method = NULL;
        if (method)
            VECTOR_PUSH(NULL, *found, method);
    }
}

// A default method if there is one, else any.
static Method *lookup_in_interfaces(const Class *class, const Name *name, const Name *descriptor)
{
    MethodList found = {0};
    class_find_most_specific(class, name, descriptor, &found);
    Method *chosen = NULL;
    VECTOR_EACH (method, found)
        if (!chosen || method_is(chosen, ACC_ABSTRACT))
            chosen = *method;
    free(found.items);
    return chosen;
}

Method *class_lookup_method(const Class *class, const Name *name, const Name *descriptor)
{
    Method *method = class_declared_method(class, name, descriptor);
    if (method || name->text[0] == '<')
        return method;
    for (const Class *super = class->super; super && !method; super = super->super)
        method = class_declared_method(super, name, descriptor);
    if (method && class_is_interface(class) &&
        (method->info->access & (ACC_PUBLIC | ACC_STATIC)) != ACC_PUBLIC)
        method = NULL;
    return method ? method : lookup_in_interfaces(class, name, descriptor);
}

// ---- Names for people ----

char *class_external_name(const Class *class)
{
    char *name = descriptor_format_class(class->name->text);
    if (class_innermost_element(class)->is_hidden)
        *strrchr(name, '+') = '/';
    return name;
}

char *method_external_name(const Method *method)
{
    const char *descriptor = method->info->descriptor->text;
    AUTO_FREE char *result = descriptor_format_type(descriptor_result_type(descriptor));
    AUTO_FREE char *holder = class_external_name(method->holder);
    AUTO_FREE char *parameters = descriptor_format_parameters(descriptor);
    return must_format("%s %s.%s(%s)", result, holder, method->info->name->text, parameters);
}

char *method_external_signature(const Name *name, const Name *descriptor)
{
    AUTO_FREE char *result = descriptor_format_type(descriptor_result_type(descriptor->text));
    AUTO_FREE char *parameters = descriptor_format_parameters(descriptor->text);
    return must_format("%s %s(%s)", result, name->text, parameters);
}

const char *class_kind_name(const Class *class)
{
    return class_is_interface(class)                     ? "interface"
           : class->file && class->access & ACC_ABSTRACT ? "abstract class"
                                                         : "class";
}
