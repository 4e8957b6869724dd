// The JDK's own bootstrap methods, done by the VM: lambdas, string concatenation and the methods of records.
//
// To link the first such call site, the JDK starts java.lang.invoke and generates dozens of classes. Here
// a site costs at most one small class, and no Java runs but that of class loaders.
//
// Only sites that are sure to link are taken. All others are declined and go to the real bootstrap method,
// so its errors and its odd cases remain the JDK's. The classes that a site names are resolved in the
// order in which that method's arguments would be, so a program cannot tell which way was taken.
#pragma once

#include "classfile/writer.h"
#include "runtime/method_handle.h"

// Returns false if it declines the call site at pool entry `index`, or if loading or initializing threw.
bool bootstrap_link(Thread *thread, const Edition *from, uint32_t index, LinkedCall *result);

// ---- What the files of this folder share. Each function that can fail does so as bootstrap_link does. ----

typedef struct MethodType {
    const Name *descriptor;
    Class **parameters;
    Class *result;
    uint32_t count;
} MethodType;

typedef struct DynamicSite {
    Thread *thread;
    Class *from;
    const Edition *edition; // Of that class.
    Arena *arena;
    const Name *name;
    MethodType type;
    const uint8_t *arguments; // The pool indices of the static arguments that are not yet taken.
    uint32_t argument_count;
} DynamicSite;

bool link_lambda(DynamicSite *site, LinkedCall *result);
bool link_lambda_with_flags(DynamicSite *site, LinkedCall *result);
bool link_concatenation(DynamicSite *site, LinkedCall *result);
bool link_record_method(DynamicSite *site, LinkedCall *result);

// The contents of the next static argument's pool entry. NULL unless there is one, and it has this tag.
const uint8_t *site_take(DynamicSite *site, ConstantTag tag);
Class *site_take_class(DynamicSite *site);

bool site_resolve_type(DynamicSite *site, const Name *descriptor, MethodType *type);

// Forgets an exception that the real bootstrap method will meet again. Returns false.
bool site_decline(DynamicSite *site);

// Defines and initializes a hidden class beside `host`, which it has the rights of if `is_nestmate`.
// Any other is exempt from access checks. Declines if it cannot be linked.
Class *site_define(DynamicSite *site, ClassWriter *writer, Class *host, bool is_nestmate);

// The first method of the class called `name` that all sites share, which `write` is asked for once.
Method *site_shared_adapter(DynamicSite *site, const Name *name,
                            void (*write)(DynamicSite *site, ClassWriter *writer));

// For a generated method that does no more than the JDK's method handles would, which are always inlined.
void method_force_inline(Method *method);
