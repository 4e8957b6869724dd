// The few instructions that are written outside the compiler. x86-64 keeps its instruction caches
// coherent, and fetches an aligned word whole, so nothing needs flushing.

#include "compiler/machine.h"
#include "jit/library.h"
#include "jit/stubs.h"
#include "runtime/array_copy.h"
#include "runtime/stubs.h"

// The assembly of the stubs relies on these.
_Static_assert(offsetof(ThreadAbi, resume_sp) == 8 && offsetof(ThreadAbi, resume_pc) == 16,
               "RESUME_SP, RESUME_PC");
_Static_assert(offsetof(IncomingCall, return_address) == 120, "INCOMING_SIZE");
_Static_assert(offsetof(SavedRegisters, return_address) == 264, "SAVED_SIZE");

void stub_call_interpreter(void);
void stub_call_selector(void);
void stub_call_routine(void);
void stub_call_routine_without_floats(void);

uintptr_t routine_entries[ROUTINE_ENTRY_COUNT];

// Leads to a function that needs to know the routine, or that is too far away for a direct call.
typedef struct __attribute__((packed)) Veneer {
    uint8_t move[2]; // mov r11d, routine
    uint32_t routine;
    uint8_t jump[6]; // jmp [target]
    uint8_t padding[12];
    uintptr_t target;
} Veneer;

// The VM's library asks to be loaded there, but the system is free to put it elsewhere.
static bool is_near(uintptr_t address)
{
    return address < LOW_MEMORY_END;
}

static uintptr_t add_veneer(Veneer **next, Routine routine, uintptr_t target)
{
    **next = (Veneer){{0x41, 0xBB}, routine, {0xFF, 0x25, sizeof(*next)->padding}, {0xCC}, target};
    if (is_near(target)) {
        (*next)->jump[0] = 0xE9;
        patch_call_target((*next)->jump + 1, target);
    }
    return (uintptr_t)(*next)++;
}

static void add_slow_entries(Veneer **next, Routine routine)
{
    routine_entries[routine] = add_veneer(next, routine, (uintptr_t)stub_call_routine);
    routine_entries[routine + WITHOUT_FLOATS] =
        add_veneer(next, routine, (uintptr_t)stub_call_routine_without_floats);
}

static uintptr_t leaf_entry(Veneer **next, Routine routine)
{
    uintptr_t function = (uintptr_t)leaf_functions[routine];
    return is_near(function) ? function : add_veneer(next, 0, function);
}

void stubs_init(uint8_t *memory, size_t size)
{
    library_features = machine_detect_features();
    moves_have_avx2 = library_features & CPU_AVX2;
    Veneer *next = (Veneer *)memory;
    stub_interpreter_entry = add_veneer(&next, 0, (uintptr_t)stub_call_interpreter);
    stub_selector_entry = add_veneer(&next, 0, (uintptr_t)stub_call_selector);
#define X(name, ...) add_slow_entries(&next, ROUTINE_##name);
    SLOW_ROUTINES(X)
#undef X
#define X(name, ...) routine_entries[ROUTINE_##name] = leaf_entry(&next, ROUTINE_##name);
    LEAF_ROUTINES(X)
#undef X
    stub_null_check_entry = routine_entries[ROUTINE_DEOPTIMIZE];
    CHECK((uint8_t *)next <= memory + size);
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
