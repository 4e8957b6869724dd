// New objects and copies of objects, the errors for when there is no room for them, and identity hashes.
#include "runtime/allocate.h"

#include "runtime/array_copy.h"
#include "runtime/collect.h"
#include "runtime/exception.h"
#include "runtime/hooks.h"
#include "runtime/invoke.h"
#include "runtime/java_string.h"
#include "runtime/ordering.h"

// As HotSpot's.
#define MAX_ARRAY_LENGTH (INT32_MAX - 2)

typedef enum { SHORTAGE_HEAP, SHORTAGE_ARRAY_LENGTH, SHORTAGE_COUNT } Shortage;

static const char *const shortage_messages[SHORTAGE_COUNT] = {
    "Java heap space",
    "Requested array size exceeds VM limit",
};

// They have no stack trace, and being unconstructed they accept no cause or suppressed exception.
static Handle reserved_errors[SHORTAGE_COUNT];

// While a thread makes an OutOfMemoryError it lives on what is left, and does not collect again.
static _Thread_local bool is_making_error;

static Ref make_error(Thread *thread, Handle message)
{
    Ref error = allocate_instance(thread, known_classes[CLASS_OutOfMemoryError]);
    if (error)
        SET_REF(error, Throwable, detailMessage, *message);
    return error;
}

bool allocation_reserve_errors(Thread *thread)
{
    HANDLE_SCOPE(thread);
    Class *class = known_class(thread, CLASS_OutOfMemoryError);
    if (!class || !class_initialize(thread, class))
        return false;
    for (int shortage = 0; shortage < SHORTAGE_COUNT; shortage++) {
        Handle message = handle_new(thread, string_from_utf8(thread, shortage_messages[shortage]));
        Ref error = *message ? make_error(thread, message) : 0;
        if (!error)
            return false;
        reserved_errors[shortage] = global_handle_new(error, false);
    }
    return true;
}

// Runs no Java code. Returns 0.
static Ref throw_out_of_memory(Thread *thread, Shortage shortage)
{
    Handle reserved = reserved_errors[shortage];
    if (!reserved)
        exit_with_error("Error occurred during initialization of VM\njava.lang.OutOfMemoryError: %s",
                        shortage_messages[shortage]);
    if (!is_making_error)
        hooks.out_of_memory(thread, shortage_messages[shortage]);
    HANDLE_SCOPE(thread);
    Handle error = handle_new(thread, 0);
    if (!is_making_error) {
        is_making_error = true;
        exception_take(thread);
        *error = make_error(thread, handle_new(thread, GET(Ref, *reserved, Throwable, detailMessage)));
        if (*error)
            backtrace_fill(thread, *error);
        is_making_error = false;
    }
    thread->abi.exception = *error ? *error : *reserved;
    return 0;
}

static NOINLINE Ref allocate_slowly(Thread *thread, size_t size)
{
    Ref object =
        is_making_error ? heap_allocate(&thread->abi.buffer, size) : collector_allocate(thread, size);
    return object ? object : throw_out_of_memory(thread, SHORTAGE_HEAP);
}

static inline Ref allocate(Thread *thread, const Class *class, size_t size)
{
    Ref object = buffer_allocate(&thread->abi.buffer, size);
    if (UNLIKELY(!object) && !(object = allocate_slowly(thread, size)))
        return 0;
    object_header(object)->class_id = low_pointer(class);
    return object;
}

static inline Ref publish(Ref object)
{
    fence_before_publishing();
    return object;
}

Ref allocate_instance(Thread *thread, Class *class)
{
    return publish(allocate(thread, class, class->abi.layout.size));
}

static bool check_length(Thread *thread, int32_t length)
{
    if (length < 0)
        throw_new(thread, CLASS_NegativeArraySizeException, "%d", length);
    return length >= 0;
}

Ref allocate_array(Thread *thread, Class *array_class, int32_t length)
{
    if (UNLIKELY((uint32_t)length > MAX_ARRAY_LENGTH))
        return check_length(thread, length) ? throw_out_of_memory(thread, SHORTAGE_ARRAY_LENGTH) : 0;
    Ref array = allocate(thread, array_class, array_size(&array_class->abi.layout, length));
    if (array)
        FIELD(int32_t, array, ARRAY_LENGTH_OFFSET) = length;
    return publish(array);
}

Ref allocate_from_reserve(Thread *thread, Class *class, int32_t length)
{
    enum { ATTEMPTS = 16 }; // Other threads may use up that room, but each collection brings it back.
    bool is_array = class_is_array(class);
    size_t size = is_array ? array_size(&class->abi.layout, length) : class->abi.layout.size;
    Ref object = 0;
    for (int attempt = 0; !object; attempt++) {
        if (attempt == ATTEMPTS)
            exit_with_error("java.lang.OutOfMemoryError: Java heap space: no room to leave compiled code");
        object = collector_allocate(thread, size);
        object = object ? object : heap_allocate(&thread->abi.buffer, size);
    }
    object_header(object)->class_id = low_pointer(class);
    if (is_array)
        FIELD(int32_t, object, ARRAY_LENGTH_OFFSET) = length;
    return object;
}

Ref allocate_multi_array(Thread *thread, Class *array_class, const int32_t *lengths, int count)
{
    HANDLE_SCOPE(thread);
    Handle array = handle_new(thread, allocate_array(thread, array_class, lengths[0]));
    if (!*array || count == 1)
        return *array;
    // The lengths below an empty dimension are never used, but are checked all the same.
    for (int i = 1; i < count && lengths[0] == 0; i++) {
        if (!check_length(thread, lengths[i]))
            return 0;
    }
    for (int32_t i = 0; i < lengths[0]; i++) {
        Ref element = allocate_multi_array(thread, class_element(array_class), lengths + 1, count - 1);
        if (!element)
            return 0;
        array_store_ref(*array, i, element);
    }
    return *array;
}

Ref allocate_mirror(Thread *thread, uint32_t size, uint32_t static_ref_count)
{
    size = (uint32_t)align_up(size, (size_t)1 << heap_shift);
    Ref mirror = allocate(thread, known_classes[CLASS_Class], size);
    if (mirror) {
        FIELD(uint32_t, mirror, MIRROR_SIZE_OFFSET) = size;
        FIELD(uint32_t, mirror, MIRROR_REF_COUNT_OFFSET) = static_ref_count;
    }
    return publish(mirror);
}

void object_register_finalizer(Thread *thread, Ref object)
{
    HANDLE_SCOPE(thread);
    Handle handle = handle_new(thread, object);
    INVOKE_KNOWN(thread, METHOD_Finalizer_register, {.ref = *handle});
}

// The collector alone may link a Reference, so one is never copied.
static bool is_cloneable(Ref object)
{
    const Class *class = object_class(object);
    return class_is_array(class) ||
           (object_is(object, CLASS_Cloneable) && class->abi.layout.strength == STRENGTH_STRONG);
}

static bool check_cloneable(Thread *thread, Ref object)
{
    const Class *class = object_class(object);
    if (is_cloneable(object))
        return true;
    AUTO_FREE char *name = class_external_name(class);
    throw_new(thread, CLASS_CloneNotSupportedException, "%s", name);
    return false;
}

// What comes from the buffer is young, and needs no barrier.
Ref object_try_clone(Thread *thread, Ref object)
{
    size_t size = object_size(object), body_size = size - OBJECT_HEADER_SIZE;
    if (body_size >= HUGE_MOVE_SIZE || object_class(object)->abi.has_finalizer || !is_cloneable(object))
        return 0;
    Ref copy = buffer_allocate(&thread->abi.buffer, size);
    if (!copy)
        return 0;
    object_header(copy)->class_id = object_header(object)->class_id;
    bytes_move(&FIELD(char, copy, OBJECT_HEADER_SIZE), &FIELD(char, object, OBJECT_HEADER_SIZE), body_size);
    return publish(copy);
}

Ref object_clone(Thread *thread, Ref object)
{
    if (!check_cloneable(thread, object))
        return 0;
    HANDLE_SCOPE(thread);
    Handle original = handle_new(thread, object);
    const Class *class = object_class(object);
    size_t size = object_size(object);
    Handle copy = handle_new(thread, allocate(thread, class, size));
    if (!*copy)
        return 0;

    Ref *to = &FIELD(Ref, *copy, OBJECT_HEADER_SIZE);
    const Ref *from = &FIELD(Ref, *original, OBJECT_HEADER_SIZE);
    if (class->abi.layout.kind == LAYOUT_PRIMITIVE_ARRAY)
        memcpy(to, from, size - OBJECT_HEADER_SIZE);
    else
        refs_move(to, from, (size - OBJECT_HEADER_SIZE) / sizeof(Ref));
    publish(*copy);

    if (class->abi.has_finalizer) {
        object_register_finalizer(thread, *copy);
        if (thread_has_exception(thread))
            return 0;
    }
    return *copy;
}

// Marsaglia's xorshift. A thread that inherits no seed gets one in the order of first hashes, so a run
// repeats its hashes.
static uint32_t next_hash(Thread *thread)
{
    static _Atomic uint32_t seeded_count;
    uint32_t state = thread->hash_seed;
    do {
        if (!state)
            state = ++seeded_count * 0x9e3779b9U;
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    } while (!(state >> STATUS_HASH_SHIFT));
    thread->hash_seed = state;
    return state >> STATUS_HASH_SHIFT;
}

int32_t object_identity_hash(Thread *thread, Ref object)
{
    _Atomic uint32_t *status = &object_header(object)->status;
    uint32_t seen = atomic_load_explicit(status, memory_order_relaxed);
    uint32_t hash = 0;
    // Other threads may be changing the lock bits, or assigning a hash of their own.
    while (!(seen >> STATUS_HASH_SHIFT)) {
        hash = hash ? hash : next_hash(thread);
        if (atomic_compare_exchange_weak(status, &seen, seen | hash << STATUS_HASH_SHIFT))
            return (int32_t)hash;
    }
    return (int32_t)(seen >> STATUS_HASH_SHIFT);
}

void identity_hashes_inherit(Thread *created, Thread *creator)
{
    next_hash(creator);
    created->hash_seed = creator->hash_seed * 0x9e3779b9U;
}
