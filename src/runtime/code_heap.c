// The code heap is cut into granules, and a side table names the owner of each. That one table
// answers which code holds an address, and shows the allocator its holes.

#include "runtime/code_heap.h"

#include "base/options.h"
#include "base/os.h"
#include "base/scoped_lock.h"
#include "base/vector.h"
#include "runtime/stubs.h"

#include <stdio.h>

#define GRANULE_SIZE 64
#define GRANULE_COUNT (LOW_CODE_SIZE / GRANULE_SIZE)

// A launch needs less code than this, and so is spared the clearing of a huge page.
#define SMALL_PAGES_SIZE (192 * KB)
#define FIRST_GRANULE ((OS_HUGE_PAGE_SIZE - SMALL_PAGES_SIZE) / GRANULE_SIZE)
#define ROOT_CAPACITY (LOW_CODE_ROOTS_SIZE / sizeof(Ref))

// The search for room starts over when this share of what lies behind it has been freed.
#define REUSE_DIVISOR 4

_Static_assert(CODE_STUBS_SIZE <= FIRST_GRANULE * GRANULE_SIZE, "the stubs come first");
_Static_assert(GRANULE_SIZE % UNIT_ALIGNMENT == 0, "granules keep units aligned");

uintptr_t stub_interpreter_entry, stub_selector_entry, stub_null_check_entry;
uint32_t code_epoch;

static LowPointer *granule_owners;
static size_t end_granule = GRANULE_COUNT;
static size_t rover = FIRST_GRANULE;
static size_t freed_granules; // Since the search last started over.
static size_t used_granules;

// All code's roots are in one array, so that a collection visits them in one sweep.
static Ref *roots;
static LowPointer *root_owners;
static uint32_t root_count;
static VECTOR(uint32_t) free_roots;

uint8_t *code_heap_init(void)
{
    uint8_t *start = os_reserve_at(LOW_CODE_START, LOW_CODE_SIZE, true, "compiled code");
    roots = os_reserve_at(LOW_CODE_ROOTS_START, LOW_CODE_ROOTS_SIZE, false, "compiled code");
    granule_owners = os_reserve((GRANULE_COUNT + ROOT_CAPACITY) * sizeof(LowPointer));
    if (!granule_owners)
        exit_with_error("Error: there is not enough native memory for compiled code");
    root_owners = granule_owners + GRANULE_COUNT;
    if (options.max_code)
        end_granule = MIN(FIRST_GRANULE + options.max_code / GRANULE_SIZE, GRANULE_COUNT);
    os_prefer_huge_pages(start + OS_HUGE_PAGE_SIZE, LOW_CODE_SIZE - OS_HUGE_PAGE_SIZE);
    return start;
}

size_t code_heap_capacity(void)
{
    return (end_granule - FIRST_GRANULE) * GRANULE_SIZE;
}

static size_t granules_of(size_t size)
{
    return align_up(size, GRANULE_SIZE) / GRANULE_SIZE;
}

// Returns the first of `count` free granules, or 0.
static size_t find_room(size_t count)
{
    if (freed_granules > rover / REUSE_DIVISOR || (freed_granules >= count && rover + count > end_granule)) {
        rover = FIRST_GRANULE;
        freed_granules = 0;
    }
    for (size_t run = 0; rover < end_granule;) {
        run = granule_owners[rover++] ? 0 : run + 1;
        if (run == count)
            return rover - count;
    }
    return 0;
}

static void set_owner(const Code *code, LowPointer owner)
{
    size_t first = ((uintptr_t)code->start - LOW_CODE_START) / GRANULE_SIZE;
    for (size_t i = 0; i < granules_of(code->size); i++)
        granule_owners[first + i] = owner;
}

Code *code_allocate(uint32_t size)
{
    bool has_roots_to_spare = root_count - free_roots.count < ROOT_CAPACITY / 2;
    size_t first = has_roots_to_spare ? find_room(granules_of(size)) : 0;
    if (!first) {
        static atomic_flag has_warned = ATOMIC_FLAG_INIT;
        if (!atomic_flag_test_and_set(&has_warned))
            fprintf(
                stderr,
                "Hearth warning: the %zu KB for compiled code are full, so some methods stay interpreted\n",
                code_heap_capacity() / KB);
        return NULL;
    }
    Code *code = low_allocate(sizeof(Code));
    code->start = (uint8_t *)LOW_CODE_START + first * GRANULE_SIZE;
    code->size = size;
    set_owner(code, low_pointer(code));
    used_granules += granules_of(size);
    return code;
}

// A return address in the low half, and the position of its site in the high one.
static _Atomic uint64_t recent_positions[2048];

uint32_t code_position(Code *code, uintptr_t return_address)
{
    _Atomic uint64_t *entry =
        &recent_positions[(return_address ^ return_address >> 11) % COUNT_OF(recent_positions)];
    uint64_t recent = atomic_load_explicit(entry, memory_order_relaxed);
    if ((uint32_t)recent == return_address)
        return (uint32_t)(recent >> 32);
    uint32_t position = code_site(code, return_address).position;
    atomic_store_explicit(&code->has_recent_positions, true, memory_order_relaxed);
    atomic_store_explicit(entry, (uint64_t)position << 32 | return_address, memory_order_relaxed);
    return position;
}

static void forget_positions(const Code *code)
{
    for (size_t i = 0; i < COUNT_OF(recent_positions); i++)
        if ((uint32_t)atomic_load_explicit(&recent_positions[i], memory_order_relaxed) -
                (uintptr_t)code->start <=
            code->size)
            atomic_store_explicit(&recent_positions[i], 0, memory_order_relaxed);
}

void code_free(Code *code)
{
    if (code->has_recent_positions)
        forget_positions(code);
    for (uint32_t i = 0; i < code->root_count; i++) {
        uint32_t index = (uint32_t)((Ref *)low_address(code->roots[i]) - roots);
        roots[index] = 0;
        root_owners[index] = 0;
        VECTOR_PUSH(NULL, free_roots, index);
    }
    set_owner(code, 0);
    used_granules -= granules_of(code->size);
    freed_granules += granules_of(code->size);
    low_free(code, sizeof(Code));
}

size_t code_heap_bytes_in_use(void)
{
    return used_granules * GRANULE_SIZE;
}

void code_for_each(void (*visit)(Code *code, const void *context), const void *context)
{
    for (size_t at = FIRST_GRANULE, left = used_granules; left > 0;) {
        Code *code = low_address(granule_owners[at]);
        size_t count = code ? granules_of(code->size) : 0;
        at += MAX(count, 1);
        left -= count;
        if (code)
            visit(code, context);
    }
}

LowPointer code_add_root(Code *code, Ref object)
{
    uint32_t index = free_roots.count ? VECTOR_POP(free_roots) : root_count++;
    roots[index] = object;
    root_owners[index] = low_pointer(code);
    return code->roots[code->root_count++] = low_pointer(&roots[index]);
}

void code_visit_weak_roots(RefVisitor *visitor)
{
    if (root_count)
        visitor->visit(visitor, roots, root_count);
}

void code_find_orphans(void (*discard)(Code *code))
{
    for (uint32_t i = 0; i < root_count; i++)
        if (!roots[i] && root_owners[i])
            discard(low_address(root_owners[i]));
}

static pthread_mutex_t stored_lock = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(Code *) stored;

void code_count_stored_frame(Code *code, int change)
{
    atomic_fetch_add_explicit(&code->stored_frames, change, memory_order_relaxed);
    if (!code->is_stored && !atomic_exchange(&code->is_stored, true)) {
        SCOPED_LOCK(&stored_lock);
        VECTOR_PUSH(NULL, stored, code);
    }
}

void code_find_stored(void (*visit)(Code *code))
{
    uint32_t count = 0;
    VECTOR_EACH (code, stored) {
        (*code)->is_stored = (*code)->stored_frames > 0;
        if ((*code)->is_stored) {
            visit(*code);
            stored.items[count++] = *code;
        }
    }
    stored.count = count;
}

Code *code_containing(uintptr_t address)
{
    uintptr_t offset = address - LOW_CODE_START;
    return offset < LOW_CODE_SIZE ? low_address(granule_owners[offset / GRANULE_SIZE]) : NULL;
}

Site code_site(const Code *code, uintptr_t return_address)
{
    Site site;
    CHECK(site_find(&code->sites, (uint32_t)(return_address - (uintptr_t)code->start), &site));
    return site;
}

uintptr_t code_null_check_handler(uintptr_t pc)
{
    const Code *code = code_containing(pc);
    Site site;
    bool is_site = code && site_find(&code->sites, (uint32_t)(pc + 1 - (uintptr_t)code->start), &site);
    return is_site && site.kind == SITE_FAULT ? stub_null_check_entry : 0;
}
