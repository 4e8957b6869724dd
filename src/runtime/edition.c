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
    own->replacements.arena = &class->space->arena;
    own->latest = own->newest = &class->edition;
    return atomic_compare_exchange_strong(&class->revisions, &first, own) ? own : first;
}

uint32_t class_slot_count(const Class *class)
{
    return class->method_count + (class->revisions ? class->revisions->added.count : 0);
}

Method *class_method_in_slot(const Class *class, uint32_t slot)
{
    return slot < class->method_count ? &class->methods[slot]
                                      : class->revisions->added.items[slot - class->method_count];
}

Method *class_revised_method(const Class *class, const Name *name, const Name *descriptor)
{
    for (uint32_t slot = 0; slot < class_slot_count(class); slot++) {
        Method *method = class_method_in_slot(class, slot);
        if (method->info->name == name && method->info->descriptor == descriptor &&
            !method_is_deleted(method))
            return method;
    }
    return NULL;
}

Declaration method_declaration(const Method *method)
{
    const Edition *latest = class_latest(method->holder);
    const MethodInfo *info = latest != method_edition(method)
                                 ? classfile_find_method(latest->file, method->info, method_slot(method))
                                 : NULL;
    return info ? (Declaration){latest, info} : (Declaration){method_edition(method), method->info};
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
    if (revisions)
        MAP_EACH (entry, revisions->replacements)
            visitor->visit(entry->value);
}

void methods_for_each(void (*visit)(Method *method))
{
    classes_for_each(visit_methods, &(MethodVisitor){visit});
}
