#include "runtime/dormant.h"

#include "base/imaged.h"
#include "base/scoped_lock.h"
#include "runtime/class_build.h"
#include "runtime/resolve.h"
#include "runtime/thread.h"

static IMAGED Map classes; // By Name. Fixed once they sleep.
static _Atomic uint32_t waking_count, woken_count;
static atomic_bool are_discarded; // Those that were still asleep.

static BootFile file_of(const Name *name)
{
    const Name *module = module_java_base()->name;
    return (BootFile){boot_path_peek(module->text, name->text), module, NULL};
}

static bool has_bytes_of_jdk(const Class *class)
{
    Bytes own = class->file->bytes, jdk = file_of(class->name).bytes;
    return own.length == jdk.length && memcmp(own.data, jdk.data, own.length) == 0;
}

static bool supertypes_can_be(const Class *class)
{
    for (uint32_t i = 0; i < class->interface_count; i++)
        if (!dormant_can_be(class->interfaces[i]))
            return false;
    return !class->super || dormant_can_be(class->super);
}

static bool extends(const Class *class, KnownClass known)
{
    return known_classes[known] && class_is_subtype(class, known_classes[known]);
}

// Calls of method handles and VarHandles are linked to adapters that live outside the image.
static bool is_candidate(const Class *class)
{
    return class->file && !class->is_transformed && class->package->module == module_java_base() &&
           !extends(class, CLASS_MethodHandle) && !extends(class, CLASS_VarHandle);
}

bool dormant_can_be(const Class *class)
{
    return is_candidate(class) && has_bytes_of_jdk(class) && supertypes_can_be(class);
}

uint32_t dormant_count_candidates(void)
{
    SCOPED_LOCK(&loading_lock);
    uint32_t count = 0;
    MAP_EACH (entry, loader_boot()->classes)
        count += !map_get(&classes, entry->key) && is_candidate(entry->value);
    return count;
}

void dormant_define(const Name *name)
{
    Class *class = class_derive_from_boot_path(NULL, name, file_of(name));
    CHECK(class);
    loader_record(NULL, loader_boot(), class, release_identify(name));
}

void dormant_put_to_sleep(void)
{
    Map *loaded = &loader_boot()->classes;
    classes.arena = &loader_boot()->space.arena;
    MAP_EACH (entry, *loaded) {
        Class *class = entry->value;
        class->is_dormant = true;
        class->nest_host = NULL;
        resolve_suspend(class);
        map_put(&classes, entry->key, class);
    }
    map_free(loaded);
    for (size_t i = 0; i < KNOWN_CLASS_COUNT; i++)
        known_classes[i] = NULL;
}

Class *dormant_find(const Name *name)
{
    Class *class = map_get(&classes, (uintptr_t)name);
    return class && are_discarded && class->is_dormant ? NULL : class;
}

// The supertypes load in the order in which a definition asks for them.
static Class *wake(Thread *thread, Class *class)
{
    for (uint32_t i = 0; i < class->interface_count; i++)
        if (!dormant_wake(thread, class->interfaces[i]))
            return NULL;
    if (class->super && !dormant_wake(thread, class->super))
        return NULL;
    return class_publish_from_boot_path(thread, class, (BootFile){.module = module_java_base()->name});
}

Class *dormant_wake(Thread *thread, Class *class)
{
    if (!class->is_dormant)
        return class;
    waking_count++;
    class = wake(thread, class);
    waking_count--;
    return class;
}

bool dormant_claim(Class *class)
{
    if (dormant_find(class->name) != class)
        return true;
    bool is_first = atomic_exchange(&class->is_dormant, false);
    woken_count += is_first;
    return is_first;
}

static void forget_sleepers(Class *class, void (*forget)(Method *method))
{
    for (uint32_t i = 0; i < class->method_count; i++)
        forget(&class->methods[i]);
    resolve_forget_dormant(class);
}

// A class that is half awake may have supertypes that are not, so then all must wake.
bool dormant_discard(Thread *thread, void (*forget)(Method *method))
{
    if (are_discarded || !classes.count)
        return true;
    world_stop(thread);
    if (!waking_count) {
        MAP_EACH (entry, classes)
            if (!((Class *)entry->value)->is_dormant)
                forget_sleepers(entry->value, forget);
        are_discarded = true;
    }
    world_resume(thread);
    MAP_EACH (entry, classes)
        if (!are_discarded && !dormant_wake(thread, entry->value))
            return false;
    return true;
}

void dormant_for_each(void (*visit)(Class *class, void *context), void *context)
{
    MAP_EACH (entry, classes)
        if (((const Class *)entry->value)->is_dormant && !are_discarded)
            visit(entry->value, context);
}

DormantCounts dormant_counts(void)
{
    return (DormantCounts){classes.count, woken_count};
}
