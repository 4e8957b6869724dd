// Installed machine code. Callers hold the JIT's lock, or have stopped the world, to change it.
#pragma once

#include "code/site.h"
#include "runtime/runtime.h"

// Lies in low memory, apart from the instructions: a write near those stalls the processor.
typedef struct Code {
    uint8_t *start;
    Method *method;
    SiteTables sites;
    LowPointer *symbols; // By SymbolId. An object's is the address of its root.
    LowPointer *roots;   // Weak: of its objects, and of the mirrors of classes that may be unloaded.
    uint32_t symbol_count;
    uint32_t root_count;
    uint32_t size;
    uint32_t frame_size;
    uint32_t entry_bci;
    uint32_t active_in; // The last code_epoch in which it had a frame.

    _Atomic uint32_t stored_frames;   // In continuations that have yielded.
    atomic_bool is_stored;            // It has had some since the last collection.
    atomic_bool has_recent_positions; // code_position may remember some of its.

    // The JIT's.
    bool is_retired;     // Nothing will enter it again.
    bool is_invalidated; // Its frames deoptimize when they are returned to.
    Effort effort;
    uint8_t generation; // How many codes of this effort and entry it has replaced.
    uint8_t heat;       // From samples,
    uint8_t lingering;  // and from those since it went out of date.
    bool lacks_constants;
    bool checks_scopes; // It names a method that accesses the memory of segments.
    uint32_t samples;   // That landed in it.
    uint32_t trap_count, exception_count;
    uint32_t link_count;
    struct Link *links;
    struct Version *version;
    struct Code *next; // Among its method's loops, or among the retired.
} Code;

// Counts collections.
extern uint32_t code_epoch;

// Returns the place for stubs, which has CODE_STUBS_SIZE bytes.
#define CODE_STUBS_SIZE (8 * KB)
uint8_t *code_heap_init(void);

// Returns NULL if the heap is full.
Code *code_allocate(uint32_t size);
void code_free(Code *code);
size_t code_heap_bytes_in_use(void);
size_t code_heap_capacity(void);

// The world is stopped. `visit` frees no code.
void code_for_each(void (*visit)(Code *code, const void *context), const void *context);

// `code->roots` must have room for it. Returns the root's address.
LowPointer code_add_root(Code *code, Ref object);
void code_visit_weak_roots(RefVisitor *visitor);

// After a collection: calls `discard` for code that has lost an object, perhaps more than once.
void code_find_orphans(void (*discard)(Code *code));

// Counts a frame that leaves the stacks, or with -1 one that returns. Thread-safe; no safepoint.
void code_count_stored_frame(Code *code, int change);

// Calls `visit` for the code that has such frames. The world is stopped.
void code_find_stored(void (*visit)(Code *code));

// The rest is safe in a signal handler.

Code *code_containing(uintptr_t address); // Or NULL.
Site code_site(const Code *code, uintptr_t return_address);
uint32_t code_position(Code *code, uintptr_t return_address); // That site's, and usually without a search.

// If `pc` is a memory access that stands for a null check, returns where the thread is to
// continue as if the instruction at pc + 1 had called it. Else 0.
uintptr_t code_null_check_handler(uintptr_t pc);

// From the word that holds a return address into `code` to the one that its frame returns through.
static inline uintptr_t *code_caller(const Code *code, uintptr_t *return_address)
{
    return return_address + 1 + code->frame_size / sizeof(uintptr_t);
}

static inline Method *code_method_at(const Code *code, uint32_t position)
{
    return low_address(code->symbols[code->sites.positions[position].method]);
}
