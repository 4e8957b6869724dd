// Spaces, and the unloading of classes.
//
// Whatever points into a space from outside keeps it alive: an instance through its class's
// layout, a mirror or a class loader through a hidden field, and another loader through a root
// that it takes when it first records a class of this one. A class's supertypes and its resolved
// constants were all recorded so. A selector lives with the class that it names, and only that
// class's subtypes have it in their tables. What points weakly is purged when a space dies:
// the JIT's tables and profiles, identities, the notes for reading ahead, loader constraints and the edges of
// the module graph.

#include "base/imaged.h"
#include "base/options.h"
#include "base/scoped_lock.h"
#include "runtime/class_build.h"
#include "runtime/constraint.h"
#include "runtime/hooks.h"
#include "runtime/identity.h"
#include "runtime/read_ahead.h"
#include "runtime/thread.h"

#include <stdio.h>

static IMAGED Space *_Atomic spaces;
static _Atomic size_t loaded_count, unloaded_count;

void space_init(Space *space, Loader *loader)
{
    root_set_register(&space->roots, true);
    pthread_mutex_init(&space->lock, NULL);
    space->arena.low = true;
    space->loader = loader;
    space->next = spaces;
    while (!atomic_compare_exchange_weak(&spaces, &space->next, space))
        continue;
}

void space_allow_unloading(Space *space)
{
    space->roots.permanent = false;
}

void *space_allocate(Space *space, size_t size)
{
    SCOPED_LOCK(&space->lock);
    return arena_allocate(&space->arena, size);
}

void space_add_class(Class *class)
{
    identity_register(class);
    SCOPED_LOCK(&class->space->lock);
    class->next_in_space = class->space->classes;
    class->space->classes = class;
    loaded_count += class->file != NULL;
}

void classes_for_each(void (*visit)(Class *class, void *context), void *context)
{
    for (Space *space = spaces; space; space = space->next)
        for (Class *class = space->classes; class; class = class->next_in_space)
            visit(class, context);
}

static void list_if_alive(Class *class, void *list)
{
    if (!class->space->roots.dead)
        VECTOR_PUSH(NULL, *(ClassList *)list, class);
}

ClassList classes_pin_all(Thread *thread)
{
    ClassList classes = {0};
    world_stop(thread);
    classes_for_each(list_if_alive, &classes);
    VECTOR_EACH (class, classes)
        handle_new(thread, class_mirror(*class));
    world_resume(thread);
    return classes;
}

size_t classes_loaded_count(void)
{
    return loaded_count;
}

size_t classes_unloaded_count(void)
{
    return unloaded_count;
}

size_t spaces_unloadable_bytes(void)
{
    size_t bytes = 0;
    for (const Space *space = spaces; space; space = space->next)
        bytes += space->roots.permanent ? 0 : sizeof *space + space->arena.size;
    return bytes;
}

// The loader that starts with this space, or NULL for the space of a hidden class.
static Loader *owning_loader(Space *space)
{
    return (void *)space == (void *)space->loader ? space->loader : NULL;
}

static void count_unloaded(const Space *space)
{
    for (const Class *class = space->classes; class; class = class->next_in_space) {
        unloaded_count += class->file != NULL;
        if (options.verbose_class && class->file) {
            AUTO_FREE char *name = class_external_name(class);
            dprintf(1, "[info][class,unload] unloading class %s\n", name);
        }
    }
}

static void free_space(Space *space)
{
    Loader *loader = owning_loader(space);
    if (loader) {
        Map *maps[] = {&loader->classes, &loader->packages, &loader->modules, &loader->constraints,
                       &loader->kept_loaders};
        for (size_t i = 0; i < COUNT_OF(maps); i++)
            map_free(maps[i]);
    }
    map_free(&space->selectors);
    map_free(&space->call_sites);
    root_set_release(&space->roots);
    arena_free(&space->arena);
    pthread_mutex_destroy(&space->lock);
    low_free(space, loader ? sizeof(Loader) : sizeof(Space));
}

static void purge_dead_loaders(void)
{
    modules_purge();
    for (Space *space = spaces; space; space = space->next)
        if (owning_loader(space))
            constraints_purge(space->loader);
}

void spaces_unload_dead(void)
{
    bool any_dead = false, any_dead_loader = false;
    for (Space *space = spaces; space; space = space->next) {
        if (space->roots.dead) {
            any_dead = true;
            any_dead_loader |= owning_loader(space) != NULL;
            count_unloaded(space);
        }
    }
    if (!any_dead)
        return;
    if (hooks.classes_unloading)
        hooks.classes_unloading();
    identities_forget_dead();
    read_ahead_forget_dead();
    if (any_dead_loader)
        purge_dead_loaders();

    Space *first = spaces;
    for (Space **link = &first; *link;) {
        Space *space = *link;
        if (space->roots.dead) {
            *link = space->next;
            free_space(space);
        } else {
            link = &space->next;
        }
    }
    spaces = first;
}
