// Loader constraints as disjoint sets (union-find).
//
// Each loader maps a name to a node. Loaders that must agree on the name have nodes with one root,
// which holds their class once any of them has loaded it. A node counts the loaders and nodes
// that point to it, and goes when the last of them does.

#include "runtime/constraint.h"

#include "base/scoped_lock.h"
#include "runtime/loader.h"

typedef struct Constraint {
    struct Constraint *parent;
    Class *class;
    uint32_t references;
} Constraint;

static Constraint *root_of(Constraint *node)
{
    while (node && node->parent)
        node = node->parent;
    return node;
}

static Constraint *find(const Loader *loader, const Name *name)
{
    return root_of(map_get(&loader->constraints, (uintptr_t)name));
}

static void join(Loader *loader, const Name *name, Constraint *root)
{
    root->references++;
    map_put(&loader->constraints, (uintptr_t)name, root);
}

// Returns the root of both.
static Constraint *merge(Constraint *first, Constraint *second)
{
    if (first->references < second->references)
        return merge(second, first);
    if (first != second) {
        second->parent = first;
        first->references++;
    }
    return first;
}

static Class *meaning(const Loader *loader, const Name *name, const Constraint *root)
{
    return root && root->class ? root->class : map_get(&loader->classes, (uintptr_t)name);
}

static bool constrain(const Name *name, Loader *first, Loader *second, bool may_add)
{
    SCOPED_LOCK(&loading_lock);
    Constraint *first_root = find(first, name), *second_root = find(second, name);
    Class *first_class = meaning(first, name, first_root), *second_class = meaning(second, name, second_root);
    if (first_class && second_class && first_class != second_class)
        return false;
    if (!first_root && !second_root && first_class && second_class)
        return true; // Both have recorded it, and records never change.
    if (!may_add)
        return (first_root && first_root == second_root) ||
               (map_get(&first->classes, (uintptr_t)name) && map_get(&second->classes, (uintptr_t)name));

    Constraint *root = first_root && second_root ? merge(first_root, second_root)
                       : first_root              ? first_root
                                                 : second_root;
    if (!root)
        root = must_allocate(sizeof *root);
    if (!first_root)
        join(first, name, root);
    if (!second_root)
        join(second, name, root);
    root->class = first_class ? first_class : second_class;
    return true;
}

// Classes under java/ need none, since only the JDK's two loaders can define them, and they define different
// packages.
const Name *constraints_add(const Name *descriptor, Loader *first, Loader *second, bool is_early)
{
    first = first->resolver;
    second = second->resolver;
    if (first == second)
        return NULL;
    // The JDK's own loaders delegate so that they always agree.
    bool may_add = !is_early || (first->space.roots.permanent && second->space.roots.permanent);
    for (const char *type = descriptor->text; (type = descriptor_next_outside_java(type));
         type = strchr(type, ';')) {
        const Name *name = descriptor_class_name(type);
        if (!constrain(name, first, second, may_add))
            return name;
    }
    return NULL;
}

Class *constraint_settle(Loader *loader, Class *class)
{
    Constraint *root = find(loader, class->name);
    if (!root)
        return NULL;
    if (!root->class)
        root->class = class;
    return root->class == class ? NULL : root->class;
}

static void release(Constraint *node)
{
    while (node && --node->references == 0) {
        Constraint *parent = node->parent;
        free(node);
        node = parent;
    }
}

void constraints_purge(Loader *loader)
{
    MAP_EACH (entry, loader->constraints) {
        Constraint *root = root_of(entry->value);
        if (root->class && root->class->space->roots.dead)
            root->class = NULL;
        if (loader->space.roots.dead)
            release(entry->value);
    }
}

Disagreement disagreement_describe(const Name *type, const Class *first, const Class *second)
{
    return (Disagreement){
        {class_external_name(first), loader_description(first->loader), class_describe_place(first, true)},
        {class_external_name(second), loader_description(second->loader), class_describe_place(second, true)},
        descriptor_format_class(type->text),
    };
}

void disagreement_free(Disagreement *disagreement)
{
    char *texts[] = {disagreement->first.name,  disagreement->first.loader,  disagreement->first.place,
                     disagreement->second.name, disagreement->second.loader, disagreement->second.place,
                     disagreement->type};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
}
