// Linking (JVMS 5.4) and initialization (JVMS 5.5).
//
// Linking only checks, so threads that race may each do it. Initialization is claimed under a
// lock; other threads sleep on the class's state until the initializer has changed it.

#include "base/options.h"
#include "base/os.h"
#include "base/scoped_lock.h"
#include "runtime/box.h"
#include "runtime/class_build.h"
#include "runtime/constraint.h"
#include "runtime/exception.h"
#include "runtime/hooks.h"
#include "runtime/invoke.h"
#include "runtime/java_string.h"
#include "runtime/resolve.h"

#include <limits.h>

// ---- Linking ----

static void throw_override_violation(Thread *thread, const Class *class, const Method *selected,
                                     const Method *inherited, const Name *type)
{
    AUTO_FREE char *name = class_external_name(class);
    Disagreement text = disagreement_describe(type, selected->holder, inherited->holder);
    if (!class_is_subtype(class->super, inherited->holder)) {
        AUTO_FREE char *method = method_external_name(inherited);
        throw_new(
            thread, CLASS_LinkageError,
            "loader constraint violation in interface itable initialization for class %s: when selecting "
            "method '%s' the class loader %s for super interface %s, and the class loader %s of the "
            "selected method's %s, %s have different Class objects for the type %s used in the signature "
            "(%s; %s)",
            name, method, text.second.loader, text.second.name, text.first.loader,
            class_kind_name(selected->holder), text.first.name, text.type, text.second.place,
            text.first.place);
    } else {
        AUTO_FREE char *method = method_external_name(selected);
        throw_new(
            thread, CLASS_LinkageError,
            "loader constraint violation for class %s: when selecting overriding method '%s' the class "
            "loader %s of the selected method's type %s, and the class loader %s for its super type %s have "
            "different Class objects for the type %s used in the signature (%s; %s)",
            name, method, text.first.loader, text.first.name, text.second.loader, text.second.name, text.type,
            text.first.place, text.second.place);
    }
    disagreement_free(&text);
}

static bool constrain_override(Thread *thread, const Class *class, const Method *selected,
                               const Method *inherited)
{
    const Name *type = constraints_add(selected->info->descriptor, selected->holder->loader,
                                       inherited->holder->loader, false);
    if (type)
        throw_override_violation(thread, class, selected, inherited, type);
    return !type;
}

static bool constrain_implementations(Thread *thread, const Class *class, const Class *interface)
{
    for (uint32_t i = 0; i < interface->method_count; i++) {
        const Method *declared = &interface->methods[i];
        if (method_is(declared, ACC_STATIC | ACC_PRIVATE) || declared->signature->is_within_java)
            continue;
        const Method *selected = dispatch_select(class, declared->info->name, declared->info->descriptor);
        if (selected && !constrain_override(thread, class, selected, declared))
            return false;
    }
    return true;
}

// Callers and callees of an inherited method must agree on the classes in its descriptor (JVMS 5.4.2).
static bool constrain_overrides(Thread *thread, const Class *class)
{
    if (class->loader == loader_boot() || class_is_interface(class))
        return true;
    for (uint32_t i = 0; i < class->method_count; i++) {
        const Method *method = &class->methods[i];
        if (method->signature->is_within_java)
            continue;
        for (const Method *inherited = method; (inherited = method_next_overridden(method, inherited));)
            if (!constrain_override(thread, class, method, inherited))
                return false;
    }
    for (uint32_t i = 0; i < class->secondary_count; i++) {
        const Class *interface = low_address(class->secondaries[i]);
        if (class_is_interface(interface) && !constrain_implementations(thread, class, interface))
            return false;
    }
    return true;
}

bool class_check_stack(Thread *thread, const Class *class)
{
    return class->loader == loader_boot() || !throw_if_stack_is_full(thread);
}

bool class_link(Thread *thread, Class *class)
{
    if (LIKELY(class->abi.state != CLASS_LOADED))
        return true;
    if (!class_check_stack(thread, class) || (class->super && !class_link(thread, class->super)))
        return false;
    for (uint32_t i = 0; i < class->interface_count; i++)
        if (!class_link(thread, class->interfaces[i]))
            return false;
    bool is_trusted = class->is_generated && options.verify != VERIFY_ALL;
    if (!(is_trusted || class_verify(thread, &class->edition)) || !constrain_overrides(thread, class))
        return false;
    uint32_t loaded = CLASS_LOADED;
    if (atomic_compare_exchange_strong(&class->abi.state, &loaded, CLASS_LINKED) &&
        UNLIKELY(hooks.class_linked))
        hooks.class_linked(thread, class);
    return true;
}

// ---- Initialization ----

static pthread_mutex_t initialization_lock = PTHREAD_MUTEX_INITIALIZER;

typedef enum { CLAIM_GRANTED, CLAIM_NOT_NEEDED, CLAIM_MUST_WAIT, CLAIM_FAILED_BEFORE } Claim;

static Claim try_claim(Thread *thread, Class *class)
{
    SCOPED_LOCK(&initialization_lock);
    ClassState state = class->abi.state;
    if (state == CLASS_LINKED) {
        class->initializer = thread;
        class->abi.state = CLASS_INITIALIZING;
        return CLAIM_GRANTED;
    }
    if (state == CLASS_INITIALIZING && class->initializer != thread) {
        class->initialization_awaited = true;
        return CLAIM_MUST_WAIT;
    }
    return state == CLASS_FAILED ? CLAIM_FAILED_BEFORE : CLAIM_NOT_NEEDED;
}

static Claim claim(Thread *thread, Class *class)
{
    Claim result;
    while ((result = try_claim(thread, class)) == CLAIM_MUST_WAIT) {
        thread_enter_safe(thread);
        os_futex_wait(&class->abi.state, CLASS_INITIALIZING, OS_NO_DEADLINE);
        thread_leave_safe(thread);
    }
    return result;
}

static void finish(Class *class, ClassState state)
{
    SCOPED_LOCK(&initialization_lock);
    class->initializer = NULL;
    class->abi.state = state;
    if (class->initialization_awaited)
        os_futex_wake(&class->abi.state, INT_MAX);
}

static bool set_constant_value(Thread *thread, Class *class, const Field *field)
{
    uint32_t index = field->info->constant_value;
    if (field->type == TYPE_REF) {
        Handle string = resolve_constant(thread, &class->edition, index);
        if (string)
            object_store_ref(class_mirror(class), field->offset, *string);
        return string != NULL;
    }
    Value value = {.bits = pool_number_bits(&class->file->pool, index)};
    value_store(&FIELD(char, class_mirror(class), field->offset), field->type, value);
    return true;
}

// Those that have default methods, depth first.
static bool initialize_superinterfaces(Thread *thread, const Class *class)
{
    for (uint32_t i = 0; i < class->interface_count; i++) {
        const Class *direct = class->interfaces[i];
        for (uint32_t j = 0; j < direct->secondary_count; j++) {
            Class *interface = low_address(direct->secondaries[j]);
            if (interface->has_default_methods && !class_initialize(thread, interface))
                return false;
        }
    }
    return true;
}

static bool prepare_and_initialize_supertypes(Thread *thread, Class *class)
{
    for (uint32_t i = 0; i < class->field_count; i++)
        if (class->fields[i].info->constant_value && !set_constant_value(thread, class, &class->fields[i]))
            return false;
    if (class_is_interface(class) || !class->super)
        return true;
    return class_check_stack(thread, class) && class_initialize(thread, class->super) &&
           initialize_superinterfaces(thread, class);
}

// Keeps an account of the pending exception, as the cause of the errors that later uses will get.
static void remember_failure(Thread *thread, Class *class)
{
    HANDLE_SCOPE(thread);
    Handle thrown = handle_new(thread, exception_take(thread));
    AUTO_FREE char *type = class_external_name(object_class(*thrown));
    AUTO_FREE char *message = string_to_utf8(GET(Ref, *thrown, Throwable, detailMessage));
    AUTO_FREE char *thread_name =
        thread->abi.object ? string_to_utf8(GET(Ref, thread->abi.object, Thread, name)) : NULL;
    throw_new(thread, CLASS_ExceptionInInitializerError, "Exception %s%s%s [in thread \"%s\"]", type,
              message ? ": " : "", message ? message : "", thread_name ? thread_name : "");
    Ref account = exception_take(thread);
    if (object_is(account, CLASS_ExceptionInInitializerError)) {
        SET_REF(account, Throwable, backtrace, GET(Ref, *thrown, Throwable, backtrace));
        GET(int32_t, account, Throwable, depth) = GET(int32_t, *thrown, Throwable, depth);
        class->initialization_error = root_set_add(&class->space->roots, account);
    }
    thread->abi.exception = *thrown;
}

static void note_launch(Thread *thread)
{
    void (*launched)(Thread *) = atomic_exchange(&hooks.launched, NULL);
    if (launched)
        launched(thread);
}

static bool run_initialization(Thread *thread, Class *class)
{
    if (UNLIKELY(hooks.launched) && !class->loader->is_privileged)
        note_launch(thread);
    if (prepare_and_initialize_supertypes(thread, class)) {
        Method *initializer = class_declared_method(class, NAME("<clinit>"), NAME("()V"));
        if (initializer && method_is(initializer, ACC_STATIC))
            INVOKE(thread, initializer, {0});
    }
    if (!thread_has_exception(thread)) {
        finish(class, CLASS_INITIALIZED);
        return true;
    }
    remember_failure(thread, class);
    finish(class, CLASS_FAILED);
    if (!object_is(thread->abi.exception, CLASS_Error))
        throw_with_cause(thread, CLASS_ExceptionInInitializerError, exception_take(thread), NULL);
    return false;
}

bool class_initialize(Thread *thread, Class *class)
{
    if (LIKELY(class_is_initialized(class)) || class->initializer == thread)
        return true;
    if (!class_link(thread, class))
        return false;
    Claim result = claim(thread, class);
    if (result == CLAIM_FAILED_BEFORE) {
        AUTO_FREE char *name = class_external_name(class);
        throw_with_cause(thread, CLASS_NoClassDefFoundError, handle_ref(class->initialization_error),
                         "Could not initialize class %s", name);
        return false;
    }
    return result == CLAIM_NOT_NEEDED || run_initialization(thread, class);
}
