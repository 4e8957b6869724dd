// Selection for interface calls, and the tables that remember it.
//
// Readers search a class's table with no lock. A new entry gets its method before its selector,
// and a table that would be more than half full is replaced. The old one stays valid.

#include "runtime/dispatch.h"

#include "base/scoped_lock.h"
#include "runtime/exception.h"
#include "runtime/loader.h"
#include "runtime/stubs.h"

#include <stdio.h>

enum { FIRST_TABLE_CAPACITY = 4 };

Selector *selector_of(Class *named, Method *method)
{
    Space *space = named->space;
    uintptr_t key = (uintptr_t)low_pointer(named) << 32 | low_pointer(method);
    SCOPED_LOCK(&space->lock);
    Selector *selector = map_get(&space->selectors, key);
    if (selector)
        return selector;
    selector = ARENA_NEW(&space->arena, Selector);
    atomic_init(&selector->abi.entry, stub_selector_entry);
    selector->named = named;
    selector->method = method;
    selector->hash = (named->abi.hash * 31 + method->info->name->hash) * 31 + method->info->descriptor->hash;
    map_put(&space->selectors, key, selector);
    return selector;
}

// ---- Tables ----

// Searches do not wrap, so there is room past the last home for all the entries and an empty one.
static uint32_t table_length(uint32_t capacity)
{
    return capacity + capacity / 2;
}

static void insert(ProbeTable *table, SelectorEntry added)
{
    const Selector *selector = low_address(added.selector);
    SelectorEntry *entry = (SelectorEntry *)low_address(table->entries) + (selector->hash & table->mask);
    while (entry->selector)
        entry++;
    entry->method = added.method;
    __atomic_store_n(&entry->selector, added.selector, __ATOMIC_RELEASE);
}

static void grow_table(Class *class)
{
    uint32_t old_capacity = class->abi.selectors.mask + 1;
    const SelectorEntry *old = low_address(class->abi.selectors.entries);
    uint32_t capacity = MAX(2 * old_capacity, FIRST_TABLE_CAPACITY);
    ProbeTable table = {
        .mask = capacity - 1,
        .entries = low_pointer(ARENA_ARRAY(&class->space->arena, SelectorEntry, table_length(capacity)))};
    for (uint32_t i = 0; i < table_length(old_capacity); i++)
        if (old[i].selector)
            insert(&table, old[i]);
    class->abi.selectors.both = table.both;
}

static void remember(Class *class, const Selector *selector, const Method *method)
{
    SCOPED_LOCK(&class->space->lock);
    if (dispatch_cached(class, selector))
        return;
    if (2 * ++class->selector_count > class->abi.selectors.mask + 1)
        grow_table(class);
    insert(&class->abi.selectors, (SelectorEntry){low_pointer(selector), low_pointer(method)});
}

// ---- Selection (JVMS 5.4.6) ----

// The caller frees the items.
static MethodList find_defaults(const Class *class, const Name *name, const Name *descriptor)
{
    MethodList found = {0};
    class_find_most_specific(class, name, descriptor, &found);
    uint32_t count = 0;
    for (uint32_t i = 0; i < found.count; i++)
        if (!method_is(found.items[i], ACC_ABSTRACT))
            found.items[count++] = found.items[i];
    found.count = count;
    return found;
}

Method *dispatch_select(const Class *receiver, const Name *name, const Name *descriptor)
{
    for (const Class *class = receiver; class; class = class->super) {
        Method *method = class_declared_method(class, name, descriptor);
        if (method && !method_is(method, ACC_STATIC | ACC_PRIVATE))
            return method;
    }
    MethodList defaults = find_defaults(receiver, name, descriptor);
    Method *selected = defaults.count == 1 ? defaults.items[0] : NULL;
    free(defaults.items);
    return selected;
}

bool throw_if_defaults_conflict(Thread *thread, const Class *class, const Name *name, const Name *descriptor)
{
    MethodList defaults = find_defaults(class, name, descriptor);
    if (defaults.count > 1) {
        AUTO_FREE char *list = NULL;
        size_t size;
        FILE *stream = open_memstream(&list, &size);
        CHECK(stream);
        for (uint32_t i = defaults.count; i-- > 0;)
            fprintf(stream, " %s.%s", defaults.items[i]->holder->name->text, name->text);
        fclose(stream);
        throw_new(thread, CLASS_IncompatibleClassChangeError, "Conflicting default methods:%s", list);
    }
    free(defaults.items);
    return defaults.count > 1;
}

static const char *abstract_prefix(const Method *method)
{
    return method_is(method, ACC_ABSTRACT) ? "abstract " : "";
}

void throw_abstract_method(Thread *thread, const Class *receiver, const Method *resolved,
                           const Method *selected)
{
    AUTO_FREE char *receiver_name = receiver ? class_external_name(receiver) : NULL;
    AUTO_FREE char *subject =
        receiver ? must_format("Receiver class %s does not define or inherit an implementation of the",
                               receiver_name)
                 : must_format("Missing implementation of");
    AUTO_FREE char *signature = method_external_signature(resolved->info->name, resolved->info->descriptor);
    AUTO_FREE char *holder = class_external_name(resolved->holder);
    AUTO_FREE char *selected_name = selected && selected != resolved ? method_external_name(selected) : NULL;
    AUTO_FREE char *addition =
        selected_name ? must_format(" Selected method is '%s%s'.", abstract_prefix(selected), selected_name)
                      : NULL;
    throw_new(thread, CLASS_AbstractMethodError, "%s resolved method '%s%s' of %s %s.%s", subject,
              abstract_prefix(resolved), signature, class_kind_name(resolved->holder), holder,
              addition ? addition : "");
}

void throw_not_implemented(Thread *thread, const Class *receiver, const Class *named)
{
    AUTO_FREE char *receiver_name = class_external_name(receiver);
    AUTO_FREE char *name = class_external_name(named);
    throw_new(thread, CLASS_IncompatibleClassChangeError,
              "Class %s does not implement the requested interface %s", receiver_name, name);
}

// Only invokeinterface needs a public method. invokevirtual gets here if its class inherits the one it names.
static bool is_denied(const Selector *selector, const Method *selected)
{
    return class_is_interface(selector->named) && !method_is(selected, ACC_PUBLIC);
}

static void throw_unselectable(Thread *thread, const Class *receiver, const Selector *selector,
                               const Method *selected)
{
    const Method *resolved = selector->method;
    const Name *name = resolved->info->name, *descriptor = resolved->info->descriptor;
    if (selected && is_denied(selector, selected)) {
        AUTO_FREE char *method = descriptor_format_method(receiver->name->text, name->text, descriptor->text);
        throw_new(thread, CLASS_IllegalAccessError, "'%s'", method);
    } else if (selected || !throw_if_defaults_conflict(thread, receiver, name, descriptor)) {
        throw_abstract_method(thread, receiver, resolved, selected);
    }
}

Method *dispatch_interface(Thread *thread, Class *receiver, Selector *selector)
{
    Method *selected = dispatch_cached(receiver, selector);
    if (LIKELY(selected))
        return selected;
    if (!class_is_subtype(receiver, selector->named)) {
        throw_not_implemented(thread, receiver, selector->named);
        return NULL;
    }
    const MethodInfo *info = selector->method->info;
    selected = dispatch_select(receiver, info->name, info->descriptor);
    if (!selected || is_denied(selector, selected) || method_is(selected, ACC_ABSTRACT)) {
        throw_unselectable(thread, receiver, selector, selected);
        return NULL;
    }
    remember(receiver, selector, selected);
    return selected;
}

Method *dispatch(Thread *thread, Class *receiver, Method *method)
{
    if (method->vtable_index != NO_VTABLE_INDEX)
        return dispatch_virtual(receiver, (uint32_t)method->vtable_index);
    if (class_is_interface(method->holder) && !method_is(method, ACC_PRIVATE | ACC_STATIC))
        return dispatch_interface(thread, receiver, selector_of(method->holder, method));
    return method;
}
