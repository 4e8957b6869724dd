// Class loaders, and the memory of the classes that they define.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "runtime/module.h"

#include <pthread.h>

// Classes that are unloaded together: those of one loader, or one hidden class that is not
// bound to its loader. Lies in low memory.
struct Space {
    RootSet roots;
    Arena arena;
    pthread_mutex_t lock; // Of the arena, the maps and the list.
    Map selectors;        // Those that name a class of this space.
    Map call_sites;       // Linked invokedynamic instructions, by their address.
    Loader *loader;
    Class *classes;
    Space *next;
};

// Zeroed low memory that lives as long as the space. Thread-safe; no safepoint.
void *space_allocate(Space *space, size_t size);

// Calls `visit` for each class, those of dead spaces included. The world must be stopped.
void classes_for_each(void (*visit)(Class *class, void *context), void *context);

// The classes that are loaded now, each kept from unloading by a handle in the caller's scope. Stops the
// world for a moment. The caller frees the items.
typedef VECTOR(Class *) ClassList;
ClassList classes_pin_all(Thread *thread);

size_t spaces_unloadable_bytes(void); // The world is stopped.

// Frees the spaces that a full collection found dead, after hooks.classes_unloading. The world is stopped.
void spaces_unload_dead(void);

struct Loader {
    Space space;
    Handle object;    // Holds null for the boot loader.
    Loader *resolver; // Loads in its place: itself, or the parent of a loader of reflection's accessors.
    Module unnamed_module;
    bool is_privileged; // The boot or the platform loader.
    bool is_builtin;    // One of those, or the JDK's application loader.
    bool is_parallel;   // The VM does not lock it while it loads.

    // Under loading_lock. The first four are by Name.
    Map classes; // Defined or initiated.
    Map packages;
    Map modules;
    Map constraints;
    Map kept_loaders; // Those whose classes this one has initiated.
};

// Of every loader's tables, and of the module graph. Taken before a space's lock.
extern pthread_mutex_t loading_lock;

Loader *loader_boot(void);
Loader *loader_of(Ref class_loader); // The boot loader for null. No safepoint.

// Those that take a name accept array descriptors too.

// What this loader has already loaded or been recorded as initiating, or NULL. No safepoint.
Class *loader_find_loaded(Loader *loader, const Name *name);

// Loads with the boot loader, and throws nothing if there is no such class.
Class *loader_try_boot(Thread *thread, const Name *name);

// If there is no such class, throws ClassNotFoundException, as the loader did.
Class *loader_load(Thread *thread, Loader *loader, const Name *name);

// The same, but as resolution does it: throws NoClassDefFoundError.
Class *loader_resolve(Thread *thread, Loader *loader, const Name *name);

// The class of the field type, or "V", that starts at `type` in a descriptor.
Class *loader_resolve_type(Thread *thread, Loader *loader, const char *type);

typedef struct ClassDefinition {
    Loader *loader;
    const Name *name; // Or NULL to accept any.
    Bytes bytes;      // Copied.
    Handle protection_domain;
    const char *source; // For -verbose:class, or NULL.
    Class *lookup;      // Of a hidden class.
    Handle class_data;
    bool is_hidden, is_nestmate, is_strong, reads_hints;
} ClassDefinition;

Class *loader_define(Thread *thread, const ClassDefinition *definition);

// As HotSpot's messages name it: 'app'. The caller frees the result. No safepoint.
char *loader_description(const Loader *loader);

bool jdk_has_security_manager(void); // No safepoint.

size_t classes_loaded_count(void);
size_t classes_unloaded_count(void);
