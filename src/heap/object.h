// How objects are laid out and named.
//
// A reference is 32 bits everywhere: in objects, frames, registers and C. It is the object's
// address shifted right by heap_shift. Any safepoint may move objects, so C code holds a
// Handle, not a Ref or an address, across one.
//
//   0          4          8          12         16
//   | class id | status   | fields ...                      an instance
//   | class id | status   | length   | unused   | elements   an array
//
// The bytes that pad an array to a whole word stay zero, so that arrays can be compared by words.
//
//   status:  | identity hash: 26 | unused: 1 | age: 3 | lock: 2 |
#pragma once

#include "base/low_memory.h"

typedef uint32_t Ref;

// The address of a root that the collector updates. A null object may be a null Handle.
typedef Ref *Handle;

// A value of any Java type. Types narrower than int are widened to it.
typedef union Value {
    uint64_t bits;
    int32_t i;
    int64_t j;
    float f;
    double d;
    Ref ref;
} Value;

typedef struct ObjectHeader {
    LowPointer class_id; // The address of the class, which starts with its Layout.
    _Atomic uint32_t status;
} ObjectHeader;

enum {
    OBJECT_STATUS_OFFSET = 4,
    OBJECT_HEADER_SIZE = 8,
    ARRAY_LENGTH_OFFSET = 8,
    ARRAY_ELEMENTS_OFFSET = 16,

    STATUS_LOCK_MASK = 3,
    STATUS_UNLOCKED = 0,
    STATUS_LOCKED = 1,   // The object is on its owner's lock stack.
    STATUS_INFLATED = 2, // The object has a monitor in the side table.
    STATUS_BIASED = 3,   // Only the favored thread may lock it, and has if it is on its lock stack.
    STATUS_AGE_SHIFT = 2,
    STATUS_AGE_MASK = 7 << STATUS_AGE_SHIFT,
    STATUS_HASH_SHIFT = 6, // A hash of 0 means that none was assigned.
};

_Static_assert(sizeof(ObjectHeader) == OBJECT_HEADER_SIZE, "the header is one word");

typedef enum __attribute__((packed)) {
    LAYOUT_INSTANCE,
    LAYOUT_MIRROR, // A java.lang.Class object: an instance followed by its class's static fields.
    LAYOUT_REF_ARRAY,
    LAYOUT_PRIMITIVE_ARRAY,
} LayoutKind;

// A mirror describes its own static fields, of which the references come first, at Layout.size.
enum {
    MIRROR_SIZE_OFFSET = 8,       // uint32_t: the size of the whole object.
    MIRROR_REF_COUNT_OFFSET = 12, // uint32_t: the number of static references.
    MIRROR_FIELDS_OFFSET = 16,    // Where the fields of java.lang.Class begin.
};

// For subclasses of java.lang.ref.Reference.
typedef enum __attribute__((packed)) {
    STRENGTH_STRONG,
    STRENGTH_SOFT,
    STRENGTH_WEAK,
    STRENGTH_FINAL,
    STRENGTH_PHANTOM,
} Strength;

// Adjacent reference fields.
typedef struct RefRun {
    uint32_t offset;
    uint32_t count;
} RefRun;

// All that the collector knows of a class.
typedef struct Layout {
    uint32_t size; // Of an instance, rounded up to the object alignment.
    LayoutKind kind;
    uint8_t element_size_log2;
    Strength strength;
    uint32_t run_count;
    uint32_t owner_offset; // If not 0, of a LowPointer to a RootSet that the instance keeps alive.
    const RefRun *runs;    // All reference fields, `referent` and `discovered` included.
    struct RootSet *owner; // Kept alive by every instance. NULL if the class is never unloaded.
} Layout;

// Objects are aligned to 1 << heap_shift bytes. It is 3 unless the heap needs more.
extern unsigned heap_shift __attribute__((visibility("hidden")));

static inline void *ref_address(Ref ref)
{
    return (void *)((uintptr_t)ref << heap_shift);
}

static inline Ref ref_from_address(const void *address)
{
    return (Ref)((uintptr_t)address >> heap_shift);
}

static inline Ref handle_ref(const Ref *handle)
{
    return handle ? *handle : 0;
}

static inline ObjectHeader *object_header(Ref object)
{
    return ref_address(object);
}

static inline const Layout *object_layout(Ref object)
{
    return low_address(object_header(object)->class_id);
}

// A field or the elements of an array, as lvalues. References are stored by ref_store instead.
#define FIELD(Type, object, offset) (*(Type *)((char *)ref_address(object) + (offset)))
#define ELEMENTS(Type, array) (&FIELD(Type, array, ARRAY_ELEMENTS_OFFSET))

static inline int32_t array_length(Ref array)
{
    return FIELD(int32_t, array, ARRAY_LENGTH_OFFSET);
}

static inline size_t array_size(const Layout *layout, int32_t length)
{
    return align_up(ARRAY_ELEMENTS_OFFSET + ((size_t)length << layout->element_size_log2),
                    (size_t)1 << heap_shift);
}

static inline size_t object_size_with_layout(Ref object, const Layout *layout)
{
    if (layout->kind == LAYOUT_INSTANCE)
        return layout->size;
    if (layout->kind == LAYOUT_MIRROR)
        return FIELD(uint32_t, object, MIRROR_SIZE_OFFSET);
    return array_size(layout, array_length(object));
}

static inline size_t object_size(Ref object)
{
    return object_size_with_layout(object, object_layout(object));
}

// The write barrier. A card covers 64 alignment units, so one table size suits every heap.
// The card that is marked is the one of the field itself.
enum { CARD_UNITS_LOG2 = 6, CARD_CLEAN = 0, CARD_DIRTY = 1 };

static inline uint8_t *card_of(const void *address)
{
    return (uint8_t *)LOW_CARDS_START + ((uintptr_t)address >> (heap_shift + CARD_UNITS_LOG2));
}

static inline void ref_store(Ref *field, Ref value)
{
    *field = value;
    *card_of(field) = CARD_DIRTY;
}

static inline void object_store_ref(Ref object, size_t offset, Ref value)
{
    ref_store(&FIELD(Ref, object, offset), value);
}

static inline void array_store_ref(Ref array, int32_t index, Ref value)
{
    ref_store(&ELEMENTS(Ref, array)[index], value);
}

// The barrier for `size` bytes of references that were written in bulk.
static inline void cards_mark_range(const void *start, size_t size)
{
    if (size)
        memset(card_of(start), CARD_DIRTY,
               (size_t)(card_of((const char *)start + size - 1) - card_of(start)) + 1);
}
