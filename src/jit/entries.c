// The entries of the stubs and routines, at the start of the code heap.
#include "compiler/machine.h"
#include "jit/library.h"
#include "jit/stubs.h"
#include "runtime/stubs.h"

// The assembly of the stubs relies on this.
_Static_assert(offsetof(ThreadAbi, resume_sp) == 8 && offsetof(ThreadAbi, resume_pc) == 16,
               "RESUME_SP, RESUME_PC");

void stub_call_interpreter(void);
void stub_call_selector(void);
void stub_call_routine(void);
void stub_call_routine_without_floats(void);

uintptr_t routine_entries[ROUTINE_ENTRY_COUNT];

static uint8_t *next;

static uintptr_t add_veneer(Routine routine, uintptr_t target)
{
    patch_write_veneer(next, routine, target);
    next += VENEER_SIZE;
    return (uintptr_t)next - VENEER_SIZE;
}

static void add_slow_entries(Routine routine)
{
    routine_entries[routine] = add_veneer(routine, (uintptr_t)stub_call_routine);
    routine_entries[routine + WITHOUT_FLOATS] =
        add_veneer(routine, (uintptr_t)stub_call_routine_without_floats);
}

static uintptr_t near_entry(void (*function)(void))
{
    return patch_can_call((uintptr_t)function) ? (uintptr_t)function : add_veneer(0, (uintptr_t)function);
}

uintptr_t stubs_add_entry(void (*stub)(void))
{
    uint8_t *start = next;
    uintptr_t entry = near_entry(stub);
    patch_flush(start, (size_t)(next - start));
    patch_synchronize();
    return entry;
}

void stubs_init(uint8_t *memory, size_t size)
{
    library_features = machine_detect_features();
    patch_init();
    next = memory;
    stub_interpreter_entry = add_veneer(0, (uintptr_t)stub_call_interpreter);
    stub_selector_entry = add_veneer(0, (uintptr_t)stub_call_selector);
#define X(name, ...) add_slow_entries(ROUTINE_##name);
    SLOW_ROUTINES(X)
#undef X
#define X(name, ...) routine_entries[ROUTINE_##name] = near_entry(leaf_functions[ROUTINE_##name]);
    LEAF_ROUTINES(X)
#undef X
    stub_null_check_entry = routine_entries[ROUTINE_DEOPTIMIZE];
    CHECK(next <= memory + size);
    patch_flush(memory, (size_t)(next - memory));
}
