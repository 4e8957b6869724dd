// The resolved entries of the constant pool.
//
// An entry holds, by its tag, a Class, a Field, a Method or the root of a constant. Its two low
// bits mark the other cases: a call that the JDK has linked, and a remembered error. It is written
// once, so threads that race all take the first result. Failures of field and method lookups need
// no remembering, as they would only be found again.
//
// With both bits set, a dormant class was resolved to the entry's contents. That stands once the class
// that the entry names has woken.

#include "runtime/resolve.h"

#include "base/scoped_lock.h"
#include "runtime/access.h"
#include "runtime/dormant.h"
#include "runtime/exception.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"
#include "runtime/method_handle.h"
#include "runtime/resolve_member.h"

typedef LowPointer Outcome; // 0 if there is none yet.

enum { OUTCOME_FAILURE = 1, OUTCOME_LINKED_SITE = 2, OUTCOME_SUSPENDED = 3, OUTCOME_MARKS = 3 };

typedef struct LinkedSite {
    Method *adapter;
    Handle appendix;
    Method *declared; // The signature-polymorphic method, or NULL for invokedynamic.
} LinkedSite;

// An exception without its stack trace, which would keep other classes alive.
typedef struct ThrownSummary {
    Class *class; // NULL if there is no exception.
    const char *message;
} ThrownSummary;

typedef struct Failure {
    ThrownSummary error, cause;
} Failure;

static void *outcome_address(Outcome outcome)
{
    return low_address(outcome & ~(Outcome)OUTCOME_MARKS);
}

// ---- Failures ----

static ThrownSummary summarize(Space *space, Ref thrown)
{
    if (!thrown)
        return (ThrownSummary){0};
    ThrownSummary summary = {.class = object_class(thrown)};
    if (summary.class->abi.layout.owner)
        root_set_add(&space->roots, class_mirror(summary.class));
    AUTO_FREE char *message = string_to_utf8(GET(Ref, thrown, Throwable, detailMessage));
    if (message)
        summary.message = memcpy(space_allocate(space, strlen(message) + 1), message, strlen(message));
    return summary;
}

// The outcome of a resolution that threw. Only linkage errors are final.
static Outcome failure_outcome(Thread *thread, const Edition *from)
{
    if (!thread || !object_is(thread->abi.exception, CLASS_LinkageError))
        return 0;
    Ref error = thread->abi.exception;
    Ref cause = GET(Ref, error, Throwable, cause);
    ((Edition *)from)->has_failures = true;
    Space *space = from->class->space;
    Failure *failure = space_allocate(space, sizeof(Failure));
    *failure = (Failure){summarize(space, error), summarize(space, cause == error ? 0 : cause)};
    return low_pointer(failure) | OUTCOME_FAILURE;
}

static void throw_again(Thread *thread, const Failure *failure)
{
    HANDLE_SCOPE(thread);
    Handle cause = handle_new(thread, 0);
    if (failure->cause.class) {
        throw_of_class(thread, failure->cause.class, failure->cause.message);
        *cause = exception_take(thread);
    }
    throw_of_class(thread, failure->error.class, failure->error.message);
    if (*cause && object_class(*cause) == failure->cause.class &&
        object_class(thread->abi.exception) == failure->error.class)
        SET_REF(thread->abi.exception, Throwable, cause, *cause);
}

// What an outcome holds, or NULL. A failure is thrown, unless it is being thrown already.
static void *unwrap(Thread *thread, Outcome outcome)
{
    if (LIKELY(!(outcome & OUTCOME_FAILURE)))
        return outcome_address(outcome);
    if (thread && !thread_has_exception(thread))
        throw_again(thread, outcome_address(outcome));
    return NULL;
}

// Another thread's outcome stands in place of this one's, even of an exception.
static Outcome defer_to(Thread *thread, Outcome first)
{
    if (thread)
        exception_take(thread);
    return first;
}

static bool is_suspended(Outcome outcome)
{
    return (outcome & OUTCOME_MARKS) == OUTCOME_SUSPENDED;
}

// The entry of the class in which a field or a method is looked up.
static uint32_t owner_index(const Edition *from, uint32_t index)
{
    return read_u16(pool_entry(&from->file->pool, index));
}

static bool wake_named_class(Thread *thread, const Edition *from, uint32_t index, Outcome suspended)
{
    if (pool_tag(&from->file->pool, index) != CONSTANT_CLASS)
        return resolve_class(thread, from, owner_index(from, index));
    Class *class = outcome_address(suspended);
    return !class->is_dormant || (thread && dormant_wake(thread, class));
}

// Still suspended if the class cannot wake now. Unless the thread is NULL, that has thrown.
static Outcome entry_outcome(Thread *thread, const Edition *from, uint32_t index)
{
    Outcome outcome = atomic_load_explicit(&from->resolved[index], memory_order_acquire);
    if (UNLIKELY(is_suspended(outcome)) && wake_named_class(thread, from, index, outcome)) {
        outcome -= OUTCOME_SUSPENDED;
        atomic_store_explicit(&from->resolved[index], outcome, memory_order_release);
    }
    return outcome;
}

static Outcome settle(Thread *thread, const Edition *from, uint32_t index, Outcome outcome)
{
    Outcome first = 0;
    if (!outcome || atomic_compare_exchange_strong(&from->resolved[index], &first, outcome))
        return outcome;
    return defer_to(thread, first);
}

// ---- Classes and constants ----

static Outcome find_class(Thread *thread, const Edition *from, uint32_t index)
{
    const Name *name = pool_class_name(&from->file->pool, index);
    Class *class = name == from->file->name ? from->class : loader_resolve(thread, from->class->loader, name);
    return class && access_check_class(thread, from->class, class) ? low_pointer(class)
                                                                   : failure_outcome(thread, from);
}

Class *resolve_class(Thread *thread, const Edition *from, uint32_t index)
{
    Outcome outcome = entry_outcome(thread, from, index);
    if (UNLIKELY(is_suspended(outcome)))
        return NULL;
    return unwrap(thread,
                  LIKELY(outcome) ? outcome : settle(thread, from, index, find_class(thread, from, index)));
}

static Outcome make_constant(Thread *thread, const Edition *from, uint32_t index)
{
    const ConstantPool *pool = &from->file->pool;
    Ref value = pool_tag(pool, index) == CONSTANT_STRING
                    ? string_intern_bytes(thread, pool_utf8(pool, read_u16(pool_entry(pool, index))))
                    : link_constant(thread, from, index);
    if (!thread_has_exception(thread))
        return low_pointer(root_set_add(&from->class->space->roots, value));
    Outcome outcome = failure_outcome(thread, from);
    Failure *failure = outcome_address(outcome);
    // When it is thrown again it has no trace of the bootstrap method, so at least name the constant.
    if (failure && !failure->error.message && pool_tag(pool, index) == CONSTANT_DYNAMIC)
        failure->error.message = pool_member(pool, index).name->text;
    return outcome;
}

Handle resolve_constant(Thread *thread, const Edition *from, uint32_t index)
{
    if (pool_tag(&from->file->pool, index) == CONSTANT_CLASS) {
        const Class *class = resolve_class(thread, from, index);
        return class ? low_address(class->abi.mirror) : NULL;
    }
    Outcome outcome = entry_outcome(thread, from, index);
    if (!outcome && thread)
        outcome = settle(thread, from, index, make_constant(thread, from, index));
    return unwrap(thread, outcome);
}

// ---- Fields ----

static bool read_reference(Thread *thread, const Edition *from, uint32_t index, MemberReference *reference)
{
    PoolMember member = pool_member(&from->file->pool, index);
    *reference = (MemberReference){from->class, resolve_class(thread, from, member.owner), member.name,
                                   member.descriptor};
    return reference->named != NULL;
}

static bool check_final_write(Thread *thread, const Method *from, const Field *field)
{
    bool is_static = field_is(field, ACC_STATIC);
    const Name *initializer = is_static ? NAME("<clinit>") : NAME("<init>");
    bool in_holder = from->holder == field->holder;
    if (in_holder && (from->info->name == initializer || method_file(from)->major_version < VERSION_JAVA_9))
        return true;

    const char *kind = is_static ? "static" : "non-static";
    AUTO_FREE char *holder = class_external_name(field->holder);
    AUTO_FREE char *writer = class_external_name(from->holder);
    if (in_holder)
        throw_new(thread, CLASS_IllegalAccessError,
                  "Update to %s final field %s.%s attempted from a different method (%s) than the "
                  "initializer method %s ",
                  kind, holder, field->info->name->text, from->info->name->text, initializer->text);
    else
        throw_new(thread, CLASS_IllegalAccessError,
                  "Update to %s final field %s.%s attempted from a different class (%s) than the field's "
                  "declaring class",
                  kind, holder, field->info->name->text, writer);
    return false;
}

Field *resolve_field(Thread *thread, Method *from, uint32_t bci)
{
    Opcode opcode = from->info->code[bci];
    uint32_t index = bytecode_pool_index(from->info->code, bci);
    const Edition *edition = method_edition(from);
    Outcome outcome = entry_outcome(thread, edition, index);
    if (UNLIKELY(is_suspended(outcome)))
        return NULL;
    Field *field = low_address(outcome);
    if (!field) {
        MemberReference reference;
        if (!read_reference(thread, edition, index, &reference) ||
            !(field = member_find_field(thread, &reference)))
            return NULL;
        atomic_store_explicit(&edition->resolved[index], low_pointer(field), memory_order_release);
    }
    bool writes_final = (opcode == BC_PUTFIELD || opcode == BC_PUTSTATIC) && field_is(field, ACC_FINAL);
    return member_check_field_use(thread, field, opcode) &&
                   (!writes_final || check_final_write(thread, from, field))
               ? field
               : NULL;
}

// ---- Calls ----

static Outcome site_outcome(Class *from, const LinkedCall *call, Method *declared)
{
    RootSet *roots = &from->space->roots;
    LinkedSite *site = space_allocate(from->space, sizeof(LinkedSite));
    *site =
        (LinkedSite){call->adapter, call->appendix ? root_set_add(roots, call->appendix) : NULL, declared};
    if (call->member_name)
        root_set_add(roots, call->member_name);
    return low_pointer(site) | OUTCOME_LINKED_SITE;
}

static bool bind_site(const LinkedSite *site, CallTarget *target)
{
    if (site)
        *target = (CallTarget){.kind = CALL_DIRECT, .method = site->adapter, .appendix = site->appendix};
    return site != NULL;
}

// Returns the instruction's outcome, after setting it to `offered` if it had none.
static Outcome offer_to_instruction(Space *space, const uint8_t *instruction, Outcome offered)
{
    SCOPED_LOCK(&space->lock);
    Outcome first = low_pointer(map_get(&space->call_sites, (uintptr_t)instruction));
    if (!first && offered)
        map_put(&space->call_sites, (uintptr_t)instruction, low_address(offered));
    return first ? first : offered;
}

// Each invokedynamic instruction is a call site of its own, even if several share an entry.
static LinkedSite *resolve_dynamic(Thread *thread, const Edition *from, const uint8_t *instruction)
{
    Outcome outcome = offer_to_instruction(from->class->space, instruction, 0);
    if (!outcome && thread) {
        LinkedCall call;
        Outcome own = link_call_site(thread, from, read_u16(instruction + 1), &call)
                          ? site_outcome(from->class, &call, NULL)
                          : failure_outcome(thread, from);
        outcome = offer_to_instruction(from->class->space, instruction, own);
        if (outcome != own)
            defer_to(thread, outcome);
    }
    return unwrap(thread, outcome);
}

static Outcome find_method(Thread *thread, const Edition *from, uint32_t index, Opcode opcode)
{
    MemberReference reference;
    if (!read_reference(thread, from, index, &reference))
        return 0;
    bool in_interface = pool_tag(&from->file->pool, index) == CONSTANT_INTERFACE_METHOD;
    if (class_is_interface(reference.named) != in_interface &&
        (opcode == BC_INVOKESTATIC || opcode == BC_INVOKESPECIAL)) {
        AUTO_FREE char *method = descriptor_format_method(reference.named->name->text, reference.name->text,
                                                          reference.descriptor->text);
        throw_new(thread, CLASS_IncompatibleClassChangeError, "Method '%s' must be %s constant", method,
                  in_interface ? "Methodref" : "InterfaceMethodref");
        return 0;
    }
    Method *method = member_find_method(thread, &reference, in_interface);
    if (!method || !method_is_polymorphic(method))
        return low_pointer(method);
    LinkedCall call;
    if (!thread || !link_polymorphic_call(thread, from->class, reference.named, reference.name,
                                          reference.descriptor, &call))
        return 0;
    return site_outcome(from->class, &call, method);
}

bool resolve_call(Thread *thread, Method *from, uint32_t bci, CallTarget *target)
{
    Class *class = from->holder;
    const Edition *edition = method_edition(from);
    const uint8_t *instruction = from->info->code + bci;
    Opcode opcode = *instruction;
    if (opcode == BC_INVOKEDYNAMIC)
        return bind_site(resolve_dynamic(thread, edition, instruction), target);

    uint32_t index = read_u16(instruction + 1);
    Outcome outcome = entry_outcome(thread, edition, index);
    if (UNLIKELY(is_suspended(outcome)))
        return false;
    if (!outcome && !(outcome = settle(thread, edition, index, find_method(thread, edition, index, opcode))))
        return false;
    Class *named = low_address(entry_outcome(thread, edition, owner_index(edition, index)));
    if (outcome & OUTCOME_LINKED_SITE) {
        const LinkedSite *site = outcome_address(outcome);
        return member_bind_call(thread, class, named, site->declared, opcode, target) &&
               bind_site(site, target);
    }
    if (!member_bind_call(thread, class, named, low_address(outcome), opcode, target))
        return false;

    // The verifier lets any reference pass for an interface, so it cannot vouch for this receiver.
    if (opcode == BC_INVOKESPECIAL && class_is_interface(class) &&
        target->method->info->name != NAME("<init>"))
        target->receiver_class = class;
    return true;
}

// ---- Dormant classes ----

// The access check of a nestmate's private member loads their host, which must happen in its turn.
static void *keep_unless_private(Class *class, uint32_t index, const Class *holder, unsigned access)
{
    if (holder != class && (access & ACC_PRIVATE))
        class->edition.resolved[index] = 0;
    return outcome_address(class->edition.resolved[index]);
}

void *resolve_ahead(Method *from, uint32_t bci)
{
    Class *class = from->holder;
    Opcode opcode = from->info->code[bci];
    uint32_t index = bytecode_pool_index(from->info->code, bci);
    if (pool_tag(&class->file->pool, index) == CONSTANT_CLASS)
        return resolve_class(NULL, &class->edition, index);
    if (opcode >= BC_GETSTATIC && opcode <= BC_PUTFIELD) {
        const Field *field = resolve_field(NULL, from, bci);
        return field ? keep_unless_private(class, index, field->holder, field->access) : NULL;
    }
    CallTarget target;
    return opcode >= BC_INVOKEVIRTUAL && opcode <= BC_INVOKEINTERFACE &&
                   resolve_call(NULL, from, bci, &target)
               ? keep_unless_private(class, index, target.method->holder, target.method->info->access)
               : NULL;
}

// The class that a resolved entry is, or in which it was looked up.
static const Class *named_class(const Edition *from, uint32_t index)
{
    bool is_class = pool_tag(&from->file->pool, index) == CONSTANT_CLASS;
    return outcome_address(from->resolved[is_class ? index : owner_index(from, index)]);
}

// A class's supertypes wake before it, so what it has found in those needs no suspending.
void resolve_suspend(Class *class)
{
    const ConstantPool *pool = &class->file->pool;
    for (uint32_t i = 0; i < pool->count; i++) {
        if (!class->edition.resolved[i] || pool_tag(pool, i) == CONSTANT_UTF8)
            continue;
        if (!class_is_subtype(class, named_class(&class->edition, i)))
            class->edition.resolved[i] |= OUTCOME_SUSPENDED;
    }
}

bool resolve_names_dormant(const Class *class, uint32_t index)
{
    return is_suspended(class->edition.resolved[index]) && named_class(&class->edition, index)->is_dormant;
}

// Members first, as they are told by their classes.
void resolve_forget_dormant(Class *class)
{
    for (int are_classes = 0; are_classes < 2; are_classes++)
        for (uint32_t i = 0; i < class->file->pool.count; i++)
            if ((pool_tag(&class->file->pool, i) == CONSTANT_CLASS) == are_classes &&
                resolve_names_dormant(class, i))
                class->edition.resolved[i] = 0;
}
