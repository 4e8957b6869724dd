#include "runtime/edition.h"

#include "classfile/compare.h"
#include "runtime/loader.h"

atomic_bool jdk_is_instrumented;

Revisions *class_revisions(Class *class)
{
    Revisions *first = class->revisions;
    if (first)
        return first;
    if (class->loader == loader_boot())
        jdk_is_instrumented = true;
    Revisions *own = space_allocate(class->space, sizeof *own);
    own->latest = own->newest = &class->edition;
    return atomic_compare_exchange_strong(&class->revisions, &first, own) ? own : first;
}

const MethodInfo *edition_method_info(const Edition *edition, const Method *method)
{
    if (edition == method_edition(method))
        return method->info;
    return classfile_find_method(edition->file, method->info,
                                 (uint32_t)(method_original(method) - method->holder->methods));
}

typedef struct MethodVisitor {
    void (*visit)(Method *method);
} MethodVisitor;

static void visit_methods(Class *class, void *context)
{
    const MethodVisitor *visitor = context;
    for (uint32_t i = 0; i < class->method_count; i++)
        visitor->visit(&class->methods[i]);
    const Revisions *revisions = class->revisions;
    for (Replacement *other = revisions ? revisions->replacements : NULL; other; other = other->older)
        visitor->visit(&other->method);
}

void methods_for_each(void (*visit)(Method *method))
{
    classes_for_each(visit_methods, &(MethodVisitor){visit});
}
