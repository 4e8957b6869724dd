// Method selection (JVMS 5.4.6).
#pragma once

#include "runtime/class.h"

// What an interface call asks for: the resolved method, through the class that the call names.
// A new selector's entry is stub_selector_entry (runtime/stubs.h).
struct Selector {
    MethodAbi abi;
    Class *named;
    Method *method;
    uint32_t hash; // Of the names, so it is the same in every run.
};

// There is one selector for each pair. Thread-safe; no safepoint.
Selector *selector_of(Class *named, Method *method);

// The result may be abstract: calling it then throws AbstractMethodError.
static inline Method *dispatch_virtual(const Class *receiver, uint32_t vtable_index)
{
    return low_address(*(const LowPointer *)((const char *)receiver + vtable_offset(vtable_index)));
}

// Searches the receiver's table alone. NULL if the selector is not in it yet.
static inline Method *dispatch_cached(Class *receiver, const Selector *selector)
{
    ProbeTable table = {.both = atomic_load_explicit(&receiver->abi.selectors.both, memory_order_acquire)};
    const SelectorEntry *entry = (SelectorEntry *)low_address(table.entries) + (selector->hash & table.mask);
    for (LowPointer key; (key = __atomic_load_n(&entry->selector, __ATOMIC_ACQUIRE)); entry++)
        if (key == low_pointer(selector))
            return low_address(entry->method);
    return NULL;
}

// Searches the table, else selects and fills it. Throws if the receiver does not implement the
// named class, or if no one public, concrete method is selected. Reaches a safepoint only if it
// throws. With a NULL thread it just returns NULL then.
Method *dispatch_interface(Thread *thread, Class *receiver, Selector *selector);

void throw_not_implemented(Thread *thread, const Class *receiver, const Class *named);

// Throws AbstractMethodError for a call of `resolved` that selected an abstract method, or none (NULL).
void throw_abstract_method(Thread *thread, const Class *receiver, const Method *resolved,
                           const Method *selected);

// Selects as an interface call does, with no check and no table. NULL if there is no method in the
// classes, and not exactly one default method.
Method *dispatch_select(const Class *receiver, const Name *name, const Name *descriptor);

// Throws IncompatibleClassChangeError, and returns true, if the class inherits several such default methods.
bool throw_if_defaults_conflict(Thread *thread, const Class *class, const Name *name, const Name *descriptor);

// What a virtual or interface call of `method` runs, by whichever of the ways above applies.
Method *dispatch(Thread *thread, Class *receiver, Method *method);
