// java.lang.invoke.MemberName: a field or method as the JDK's method handles name it.
#pragma once

#include "runtime/class.h"

// Resolves a blank MemberName to exactly this method. Its name and type are filled in when the
// JDK asks for them. No safepoint.
void member_name_set_method(Ref member_name, const Method *method);

// Its modifiers, and the JDK's bits for what kind of member it is.
int32_t member_name_method_flags(const Method *method);
