// Access control (JVMS 5.4.4).
#pragma once

#include "runtime/class.h"

// Never throws. No safepoint.
bool class_can_access(const Class *from, const Class *class);

// Why the module system hides a public class from `from`; NULL if the class is not public. The caller frees
// it.
char *access_describe_module_denial(Thread *thread, const Class *from, const Class *class);

// Whether one of the class's attributes that list classes, such as NestMembers, has this name.
bool class_attribute_lists(const Class *class, Bytes attribute, const Name *name);

// A class with a bad NestHost is its own host. With a NULL thread, NULL if the answer takes loading.
Class *class_nest_host(Thread *thread, Class *class);

// These throw IllegalAccessError. `named` is the class through which the member was found.
// With a NULL thread they also fail if the answer takes loading a nest host.
bool access_check_class(Thread *thread, const Class *from, const Class *class);
bool access_check_field(Thread *thread, Class *from, const Class *named, const Field *field);
bool access_check_method(Thread *thread, Class *from, const Class *named, const Method *method);
