// The few instructions that are written outside the compiler. x86-64 keeps its instruction caches
// coherent, and fetches an aligned word whole, so nothing needs flushing.

#include "compiler/machine.h"
#include "jit/stubs.h"
#include "runtime/array_copy.h"

// The assembly of the stubs relies on these.
_Static_assert(offsetof(IncomingCall, return_address) == 120, "INCOMING_SIZE");
_Static_assert(offsetof(SavedRegisters, return_address) == 264, "SAVED_SIZE");

typedef struct __attribute__((packed)) Veneer {
    uint8_t move[2]; // mov r11d, routine
    uint32_t routine;
    uint8_t jump[6]; // jmp [target]
    uint8_t padding[12];
    uintptr_t target;
} Veneer;

_Static_assert(sizeof(Veneer) == VENEER_SIZE, "it is padded");

void patch_init(void)
{
    moves_have_avx2 = machine_detect_features() & CPU_AVX2;
}

// The VM's library asks to be loaded there, but the system is free to put it elsewhere.
bool patch_can_call(uintptr_t target)
{
    return target < LOW_MEMORY_END;
}

void patch_write_veneer(uint8_t *at, Routine routine, uintptr_t target)
{
    Veneer *veneer = (Veneer *)at;
    *veneer = (Veneer){{0x41, 0xBB}, routine, {0xFF, 0x25, sizeof veneer->padding}, {0xCC}, target};
    if (patch_can_call(target)) {
        veneer->jump[0] = 0xE9;
        patch_call_target(veneer->jump + 1, target);
    }
}

void patch_relocate(uint8_t *field, RelocationKind kind, uintptr_t address)
{
    uint32_t value;
    memcpy(&value, field, sizeof value);
    bool is_relative = kind == RELOCATE_CALL || kind == RELOCATE_ROUTINE;
    value += (uint32_t)(address - (is_relative ? (uintptr_t)field + sizeof value : 0));
    memcpy(field, &value, sizeof value);
}

void patch_flush(UNUSED uint8_t *start, UNUSED size_t size)
{
}

void patch_synchronize(void)
{
}

void patch_call_target(uint8_t *field, uintptr_t target)
{
    typedef volatile uint32_t __attribute__((aligned(1))) Displacement;
    atomic_thread_fence(memory_order_release);
    *(Displacement *)field = (uint32_t)(target - (uintptr_t)(field + sizeof(uint32_t)));
}

void patch_in_call(uint8_t *at, uintptr_t target)
{
    at[0] = 0xE8;
    patch_call_target(at + 1, target);
}
