// The VM's half of java.lang.invoke. The JDK turns handles into bytecode that calls a few
// primitives; the VM links call sites to that bytecode and implements the primitives.
//
// A resolved MemberName of a method holds the Method in `vm_target`, whatever its kind of call.
#pragma once

#include "runtime/resolve.h"

// The primitive called `name` (invokeBasic, linkToStatic, ...) for this descriptor once erased,
// or NULL if there is none of that name. Thread-safe; no safepoint.
Method *method_handle_primitive(const Name *name, const Name *descriptor);

static inline Method *member_name_method(Ref member_name)
{
    return low_address(GET(LowPointer, member_name, MemberName, vm_target));
}

// The static method that invokeBasic runs, with the handle as first argument.
static inline Method *method_handle_entry(Ref handle)
{
    return member_name_method(GET(Ref, GET(Ref, handle, MethodHandle, form), LambdaForm, vmentry));
}

// The classes of a method descriptor's parameters and then of its result, if `from` may access them all.
bool resolve_descriptor(Thread *thread, Class *from, const Name *descriptor, Class **classes);

// These call up into the JDK each time; runtime/resolve.c remembers their results.

typedef struct LinkedCall {
    Method *adapter;
    Ref member_name; // Keeps the adapter's class alive, or is null if that lives as long as the caller.
    Ref appendix;    // Or null.
} LinkedCall;

bool link_call_site(Thread *thread, const Edition *from, uint32_t index, LinkedCall *result);
bool link_polymorphic_call(Thread *thread, Class *from, Class *named, const Name *name,
                           const Name *descriptor, LinkedCall *result);

// A method type, a method handle or a dynamic constant. May be null without an exception.
Ref link_constant(Thread *thread, const Edition *from, uint32_t index);
