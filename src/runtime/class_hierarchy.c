// What a class inherits: its virtual method table, and the tables of its supertypes (see code/abi.h).
//
// The virtual method table holds only methods that classes declare; those of interfaces are found
// by selector. A method takes over the slot of every method that it overrides. It shares its own
// index with the nearest of them, unless it is package-private: a method of another package may
// then override the inherited method without overriding this one.

#include "base/imaged.h"
#include "classfile/syntax.h"
#include "runtime/class_build.h"
#include "runtime/dispatch.h"
#include "runtime/exception.h"
#include "runtime/hooks.h"

// A table of either kind with nothing in it.
static IMAGED LowPointer no_entries;

void hierarchy_bootstrap(void)
{
    no_entries = low_pointer(low_allocate(sizeof(SelectorEntry)));
}

// ---- Virtual methods ----

static bool is_virtual(const Method *method)
{
    return !method_is(method, ACC_STATIC | ACC_PRIVATE) && method->info->name->text[0] != '<';
}

static bool is_visible_in(const Method *method, const Package *package)
{
    return method_is(method, ACC_PUBLIC | ACC_PROTECTED) || method->holder->package == package;
}

// JVMS 5.4.5. A method out of sight is still overridden by way of a visible one that overrides it.
// Before Java 7, only the method that the superclass selects counted.
static bool overrides(const Class *class, const Method *inherited)
{
    if (inherited->vtable_index == NO_VTABLE_INDEX)
        return is_visible_in(inherited, class->package);
    return is_visible_in(dispatch_virtual(class->super, (uint32_t)inherited->vtable_index), class->package) ||
           (class->file->major_version >= VERSION_JAVA_7 && is_visible_in(inherited, class->package));
}

static Method *next_overridden(const Class *class, const Method *method, const Class *below)
{
    for (const Class *super = below->super; super; super = super->super) {
        Method *inherited = class_declared_method(super, method->info->name, method->info->descriptor);
        if (inherited && is_virtual(inherited) && overrides(class, inherited))
            return inherited;
    }
    return NULL;
}

Method *method_next_overridden(const Method *method, const Method *previous)
{
    return is_virtual(method) ? next_overridden(method->holder, method, previous->holder) : NULL;
}

static void throw_final_overridden(Thread *thread, const Class *class, const Method *inherited)
{
    AUTO_FREE char *name = class_external_name(class);
    AUTO_FREE char *holder = class_external_name(inherited->holder);
    throw_new(thread, CLASS_IncompatibleClassChangeError, "class %s overrides final method %s.%s%s", name,
              holder, inherited->info->name->text, inherited->info->descriptor->text);
}

typedef struct Override {
    Method *method, *inherited;
} Override;

typedef VECTOR(Override) Overrides;

// Gives the draft's methods their indices and lists what they override. Returns the table's length in
// `length`.
static bool plan_vtable(Thread *thread, const Class *draft, Overrides *found, uint32_t *length)
{
    *length = draft->super ? draft->super->vtable_length : 0;
    for (uint32_t i = 0; i < draft->method_count; i++) {
        Method *method = &draft->methods[i];
        if (!is_virtual(method))
            continue;
        uint32_t first = found->count;
        for (Method *inherited = next_overridden(draft, method, draft); inherited;
             inherited = next_overridden(draft, method, inherited->holder)) {
            if (method_is(inherited, ACC_FINAL)) {
                throw_final_overridden(thread, draft, inherited);
                return false;
            }
            if (!class_is_interface(draft))
                VECTOR_PUSH(NULL, *found, (Override){method, inherited});
        }
        bool is_final = (method->info->access | draft->access) & ACC_FINAL;
        if (found->count > first && (is_final || method_is(method, ACC_PUBLIC | ACC_PROTECTED)))
            method->vtable_index = found->items[first].inherited->vtable_index;
        else if (!is_final && !class_is_interface(draft))
            method->vtable_index = (int32_t)(*length)++;
    }
    return true;
}

static void set_slot(Class *class, int32_t index, const Method *method)
{
    *(LowPointer *)((char *)class + vtable_offset((uint32_t)index)) = low_pointer(method);
}

static Class *allocate_with_vtable(const Class *draft, uint32_t length)
{
    size_t table_size = align_up(length * sizeof(LowPointer), _Alignof(Class));
    Class *class = (Class *)((char *)space_allocate(draft->space, table_size + sizeof(Class)) + table_size);
    memcpy(class, draft, sizeof(Class));
    class->vtable_length = length;
    class->abi.selectors.entries = no_entries;
    if (class->super) {
        size_t inherited = class->super->vtable_length * sizeof(LowPointer);
        memcpy((char *)class - inherited, (char *)class->super - inherited, inherited);
    }
    for (uint32_t i = 0; i < class->field_count; i++)
        class->fields[i].holder = class;
    for (uint32_t i = 0; i < class->method_count; i++) {
        class->methods[i].holder = class;
        if (class->methods[i].vtable_index != NO_VTABLE_INDEX)
            set_slot(class, class->methods[i].vtable_index, &class->methods[i]);
    }
    return class;
}

// The compiler makes a method's record and then reads the flag, so one of us sees the other.
static void mark_overridden(Thread *thread, Method *method, const Class *by)
{
    if (!method->overridden)
        method->overridden = true;
    if (method->jit && hooks.method_overridden)
        hooks.method_overridden(thread, method, by);
}

// The compiler sets `is_watched` and then looks at the heirs, so here too one of us sees the other.
static void add_heir(Thread *thread, Class *type, const Class *heir)
{
    Heirs *heirs = &type->heirs;
    if (!heirs->are_many) {
        LowPointer first = 0;
        bool stays = heir->space == type->space || !heir->abi.layout.owner;
        if (!stays || (!atomic_compare_exchange_strong(&heirs->first, &first, low_pointer(heir)) &&
                       first != low_pointer(heir)))
            heirs->are_many = true;
    }
    if (heirs->is_watched)
        hooks.heir_added(thread, type, heir);
}

static void become_heir(Thread *thread, const Class *class)
{
    if (!class->super || class_is_interface(class))
        return;
    add_heir(thread, class->super, class);
    for (uint32_t i = 0; i < class->interface_count; i++) {
        for (uint32_t j = 0; j < class->interfaces[i]->secondary_count; j++) {
            Class *interface = low_address(class->interfaces[i]->secondaries[j]);
            if (!class_is_subtype(class->super, interface))
                add_heir(thread, interface, class);
        }
    }
}

Class *class_place(Thread *thread, const Class *draft)
{
    Overrides found = {0};
    uint32_t length;
    Class *class = plan_vtable(thread, draft, &found, &length) ? allocate_with_vtable(draft, length) : NULL;
    for (uint32_t i = 0; class && i < found.count; i++)
        set_slot(class, found.items[i].inherited->vtable_index, found.items[i].method);
    free(found.items);
    return class;
}

// Each method that has held the slot is overridden by the one that holds it now.
static void override_slot(Thread *thread, const Class *class, uint32_t index)
{
    const Method *below = dispatch_virtual(class, index);
    for (const Class *super = class->super; super && index < super->vtable_length; super = super->super) {
        Method *inherited = dispatch_virtual(super, index);
        if (inherited != below)
            mark_overridden(thread, inherited, class);
        below = inherited;
    }
}

void class_join_hierarchy(Thread *thread, const Class *class)
{
    for (uint32_t i = 0; class->super && i < class->super->vtable_length; i++)
        if (dispatch_virtual(class, i) != dispatch_virtual(class->super, i))
            override_slot(thread, class, i);
    become_heir(thread, class);
}

// ---- Supertypes ----

static bool is_supertype_of_any(const Class *type, Class *const *classes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (class_is_subtype(classes[i], type))
            return true;
    return false;
}

static void set_secondaries(Class *class, const LowPointer *secondaries, uint32_t count)
{
    // The longest search starts at the last home and passes every key.
    uint32_t capacity = 2U << log2_ceiling(count);
    LowPointer *list = space_allocate(class->space, (capacity + 2 * count) * sizeof(LowPointer));
    LowPointer *entries = list + count;
    for (uint32_t i = 0; i < count; i++) {
        const Class *secondary = low_address(secondaries[i]);
        LowPointer *entry = entries + (secondary->abi.hash & (capacity - 1));
        while (*entry)
            entry++;
        *entry = list[i] = secondaries[i];
    }
    class->secondaries = list;
    class->secondary_count = count;
    class->abi.supers.mask = capacity - 1;
    class->abi.supers.entries = low_pointer(entries);
}

static void inherit_supertypes(Class *class, const Class *parent)
{
    memcpy(class->abi.display, parent->abi.display, sizeof class->abi.display);
    class->abi.depth = MIN(parent->abi.depth + 1, DISPLAY_SIZE);
    class->abi.supers.both = parent->abi.supers.both;
    class->secondaries = parent->secondaries;
    class->secondary_count = parent->secondary_count;
}

void class_set_supertypes(Class *class, const Class *parent, Class *const *others, uint32_t other_count,
                          bool is_secondary)
{
    class->abi.supers.entries = no_entries;
    if (parent)
        inherit_supertypes(class, parent);
    if (is_secondary)
        class->abi.depth = DISPLAY_SIZE;

    VECTOR(LowPointer) all = {0};
    for (uint32_t i = 0; i < class->secondary_count; i++)
        VECTOR_PUSH(NULL, all, class->secondaries[i]);
    for (uint32_t i = 0; i < other_count; i++) {
        if (class_is_subtype(parent, others[i]))
            continue;
        for (uint32_t j = 0; j < others[i]->secondary_count; j++) {
            const Class *secondary = low_address(others[i]->secondaries[j]);
            if (!class_is_subtype(parent, secondary) && !is_supertype_of_any(secondary, others, i))
                VECTOR_PUSH(NULL, all, low_pointer(secondary));
        }
    }
    if (class->abi.depth < DISPLAY_SIZE)
        class->abi.display[class->abi.depth] = low_pointer(class);
    else
        VECTOR_PUSH(NULL, all, low_pointer(class));

    if (all.count > class->secondary_count)
        set_secondaries(class, all.items, all.count);
    free(all.items);
}
