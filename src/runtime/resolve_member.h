// The two halves of resolving a member, which runtime/resolve.c puts a cache between: finding it
// depends on the pool entry alone, and binding it on the instruction.
#pragma once

#include "runtime/resolve.h"

// A member as a class names it. `from` is NULL if nothing is to be checked.
typedef struct MemberReference {
    Class *from;
    Class *named;
    const Name *name;
    const Name *descriptor;
} MemberReference;

Field *member_find_field(Thread *thread, const MemberReference *reference);
bool member_check_field_use(Thread *thread, const Field *field, Opcode opcode);

// `in_interface` is what the reference expects of the named class.
Method *member_find_method(Thread *thread, const MemberReference *reference, bool in_interface);
bool member_bind_call(Thread *thread, Class *from, Class *named, Method *method, Opcode opcode,
                      CallTarget *target);

// Whether it is declared to take any arguments (JVMS 2.9.3).
bool method_is_polymorphic(const Method *method);
