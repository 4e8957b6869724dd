// The runtime's few calls to the layers above it. They are set before the first class loads.
#pragma once

#include "base/digest.h"
#include "base/map.h"
#include "base/vector.h"
#include "runtime/monitor.h"

struct ClassDefinition;

typedef struct Hooks {
    // Runs a method whose arguments are at the top of the thread's interpreter stack.
    Value (*interpret)(Thread *thread, Method *method);

    // Runs a native method in the frame that was pushed for it, binding it first if need be.
    Value (*call_native)(Thread *thread, Method *method, Slot *arguments);

    // Takes the current virtual thread off its carrier until the waiter has its monitor. Returns only if it
    // cannot. NULL until there is a virtual thread that could.
    void (*unmount)(Thread *thread, const Waiter *waiter, ResumePoint resume_point);

    // Verifies a class that has no usable stack maps.
    bool (*verify_old_class)(Thread *thread, const Edition *edition);

    // These three are NULL until an agent asks for them. The first offers it the bytes of a class that is not
    // hidden, before they are parsed; see runtime/redefine.h. All may run Java code, but never throw.
    struct Transformed (*transform_class)(Thread *thread, const struct ClassDefinition *definition);
    void (*class_defined)(Thread *thread, Class *class);
    void (*class_linked)(Thread *thread, Class *class);

    // The world is stopped, and a redefinition has just replaced the methods that are the values of the map.
    void (*methods_replaced)(const Map *methods);

    // A class that overrides `method` is about to be published. Called after `overridden` is set,
    // with no lock held, for each override of a method that has a `jit` record. May reach a safepoint.
    void (*method_overridden)(Thread *thread, Method *method, const Class *newcomer);

    // Likewise for each further heir of a type that `is_watched`, after it is recorded.
    void (*heir_added)(Thread *thread, Class *type, const Class *newcomer);

    // The first class of a program is about to be initialized. Called at most once, if it is not NULL.
    void (*_Atomic launched)(Thread *thread);

    // The world is stopped, and the classes of the dead spaces are about to be freed.
    void (*classes_unloading)(void);

    // An OutOfMemoryError with this message is about to be thrown. May reach a safepoint.
    void (*out_of_memory)(Thread *thread, const char *message);

    // The world is stopped, and a collection has just ended.
    void (*collection_ended)(void);

    // The first replaces the contents of `out` by what an earlier run of this very build kept under the key.
    // It returns a checksum of that, or 0 if there is nothing. The second keeps a copy of the bytes for later
    // runs. Both are thread-safe and reach no safepoint. Each is NULL if the cache cannot do it.
    uint64_t (*cache_find)(Digest key, ByteVector *out);
    void (*cache_add)(Digest key, Bytes bytes);
} Hooks;

extern Hooks hooks;
