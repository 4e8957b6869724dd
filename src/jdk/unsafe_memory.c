// Unsafe's accesses to memory. A place is an object and an offset into it, or null and an address.
// Nothing here reaches a safepoint between finding an address and using it.
#include "jdk/fault.h"
#include "jdk/unsafe.h"

enum { PLACE_SLOTS = 3 };

typedef struct Access {
    void *address;
    const void *source; // Of a copy.
    size_t size;        // Of a copy or a fill.
    uint64_t value;     // What to store, and then what was loaded.
    uint64_t expected;
} Access;

static void *place_address(const Slot *place)
{
    return (void *)((uintptr_t)ref_address(place->ref) + (uintptr_t)slots_long(place + 1));
}

// Only memory outside the heap can fault.
ALWAYS_INLINE void perform(Thread *thread, bool in_heap, void (*operation)(void *), Access *access)
{
    if (in_heap)
        operation(access);
    else
        fault_guard_access(thread, operation, access);
}

// ---- Single values ----

// Plain accesses may be unaligned. An exchange leaves the value that it found.
#define OPERATIONS(Bits)                                                                            \
    typedef Bits __attribute__((aligned(1))) Unaligned_##Bits;                                      \
    static inline void load_##Bits(void *context)                                                   \
    {                                                                                               \
        Access *access = context;                                                                   \
        access->value = *(volatile Unaligned_##Bits *)access->address;                              \
    }                                                                                               \
    static inline void store_##Bits(void *context)                                                  \
    {                                                                                               \
        Access *access = context;                                                                   \
        *(volatile Unaligned_##Bits *)access->address = (Bits)access->value;                        \
    }                                                                                               \
    static inline void load_volatile_##Bits(void *context)                                          \
    {                                                                                               \
        Access *access = context;                                                                   \
        access->value = atomic_load((_Atomic Bits *)access->address);                               \
    }                                                                                               \
    static inline void store_volatile_##Bits(void *context)                                         \
    {                                                                                               \
        Access *access = context;                                                                   \
        atomic_store((_Atomic Bits *)access->address, (Bits)access->value);                         \
    }                                                                                               \
    UNUSED static inline void exchange_##Bits(void *context)                                        \
    {                                                                                               \
        Access *access = context;                                                                   \
        Bits found = (Bits)access->expected;                                                        \
        atomic_compare_exchange_strong((_Atomic Bits *)access->address, &found, (Bits)access->value); \
        access->value = found;                                                                      \
    }

OPERATIONS(uint8_t)
OPERATIONS(uint16_t)
OPERATIONS(uint32_t)
OPERATIONS(uint64_t)

ALWAYS_INLINE Value widen(BasicType type, uint64_t bits)
{
    switch (type) {
    case TYPE_BOOLEAN: return (Value){.bits = bits != 0};
    case TYPE_BYTE: return (Value){.bits = (uint32_t)(int8_t)bits};
    case TYPE_SHORT: return (Value){.bits = (uint32_t)(int16_t)bits};
    default: return (Value){.bits = bits};
    }
}

// The arguments are the Unsafe, a place, and `operand_count` values: the expected one, then the new one.
ALWAYS_INLINE Access access_value(Thread *thread, const Slot *arguments, BasicType type, int operand_count,
                                  void (*operation)(void *))
{
    const Slot *place = arguments + 1, *operands = place + PLACE_SLOTS;
    Value expected = operand_count == 2 ? slots_value(operands, type) : (Value){0};
    Value value = operand_count
                      ? slots_value(operands + (operand_count - 1) * (ptrdiff_t)type_slot_count(type), type)
                      : (Value){0};

    Access access = {.address = place_address(place), .value = value.bits, .expected = expected.bits};
    perform(thread, place->ref, operation, &access);
    if (type == TYPE_REF && operand_count && place->ref)
        *card_of(access.address) = CARD_DIRTY;
    return access;
}

#define ACCESSOR(name, type, operand_count, operation)                                                 \
    UNSAFE(name)                                                                                       \
    {                                                                                                  \
        return widen(type, access_value(thread, arguments, type, operand_count, operation).value);     \
    }

#define ACCESSORS(Name, type, Bits)                                 \
    ACCESSOR(get##Name, type, 0, load_##Bits)                       \
    ACCESSOR(put##Name, type, 1, store_##Bits)                      \
    ACCESSOR(get##Name##Volatile, type, 0, load_volatile_##Bits)    \
    ACCESSOR(put##Name##Volatile, type, 1, store_volatile_##Bits)

#define ATOMICS(Name, type, Bits)                                                     \
    ACCESSOR(compareAndExchange##Name, type, 2, exchange_##Bits)                      \
    UNSAFE(compareAndSet##Name)                                                       \
    {                                                                                 \
        Access access = access_value(thread, arguments, type, 2, exchange_##Bits);    \
        return (Value){.bits = access.value == access.expected};                      \
    }

ACCESSORS(Boolean, TYPE_BOOLEAN, uint8_t)
ACCESSORS(Byte, TYPE_BYTE, uint8_t)
ACCESSORS(Short, TYPE_SHORT, uint16_t)
ACCESSORS(Char, TYPE_CHAR, uint16_t)
ACCESSORS(Int, TYPE_INT, uint32_t)
ACCESSORS(Float, TYPE_FLOAT, uint32_t)
ACCESSORS(Reference, TYPE_REF, uint32_t)
ACCESSORS(Long, TYPE_LONG, uint64_t)
ACCESSORS(Double, TYPE_DOUBLE, uint64_t)

ATOMICS(Int, TYPE_INT, uint32_t)
ATOMICS(Reference, TYPE_REF, uint32_t)
ATOMICS(Long, TYPE_LONG, uint64_t)

UNSAFE(getUncompressedObject)
{
    return (Value){.bits = ref_from_address(*(void **)slots_long(arguments + 1))};
}

UNSAFE(loadFence)
{
    atomic_thread_fence(memory_order_acquire);
    return (Value){0};
}

UNSAFE(storeFence)
{
    atomic_thread_fence(memory_order_release);
    return (Value){0};
}

UNSAFE(fullFence)
{
    atomic_thread_fence(memory_order_seq_cst);
    return (Value){0};
}

// ---- Blocks ----

UNSAFE(allocateMemory0)
{
    return (Value){.bits = (uintptr_t)malloc((size_t)slots_long(arguments + 1))};
}

UNSAFE(reallocateMemory0)
{
    return (Value){
        .bits = (uintptr_t)realloc((void *)slots_long(arguments + 1), (size_t)slots_long(arguments + 3))};
}

UNSAFE(freeMemory0)
{
    free((void *)slots_long(arguments + 1));
    return (Value){0};
}

static void fill(void *context)
{
    Access *access = context;
    memset(access->address, (int)access->value, access->size);
}

UNSAFE(setMemory0)
{
    const Slot *place = arguments + 1, *size = place + PLACE_SLOTS;
    Access access = {
        .address = place_address(place), .size = (size_t)slots_long(size), .value = size[2].word};
    perform(thread, place->ref, fill, &access);
    return (Value){0};
}

static void copy(void *context)
{
    Access *access = context;
    memmove(access->address, access->source, access->size);
}

#define SWAP_ALL(bits, access)                                                       \
    for (Unaligned_uint##bits##_t *at = (access)->address, *end = at + (access)->size / sizeof *at; at < end; at++) \
    *at = __builtin_bswap##bits(*at)

// `value` is the size of an element.
static void copy_swapping(void *context)
{
    Access *access = context;
    copy(access);
    switch (access->value) {
    case 2: SWAP_ALL(16, access); break;
    case 4: SWAP_ALL(32, access); break;
    default: SWAP_ALL(64, access); break;
    }
}

static Value transfer(Thread *thread, const Slot *arguments, void (*operation)(void *), uint64_t element_size)
{
    const Slot *from = arguments + 1, *to = from + PLACE_SLOTS;
    Access access = {
        .address = place_address(to),
        .source = place_address(from),
        .size = (size_t)slots_long(to + PLACE_SLOTS),
        .value = element_size,
    };
    perform(thread, from->ref && to->ref, operation, &access);
    return (Value){0};
}

UNSAFE(copyMemory0)
{
    return transfer(thread, arguments, copy, 1);
}

UNSAFE(copySwapMemory0)
{
    return transfer(thread, arguments, copy_swapping,
                    (uint64_t)slots_long(arguments + 1 + 2 * PLACE_SLOTS + 2));
}

// The library calls these only if the VM has told it a cache line size for persistent memory.
#define NO_WRITEBACK(name)                                                                       \
    UNSAFE(name)                                                                                 \
    {                                                                                            \
        throw_new(thread, CLASS_UnsupportedOperationException, "writebackMemory not enabled!");  \
        return (Value){0};                                                                       \
    }

NO_WRITEBACK(writeback0)
NO_WRITEBACK(writebackPreSync0)
NO_WRITEBACK(writebackPostSync0)
