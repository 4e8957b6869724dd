// What the VM asks of Linux: memory, time, futexes and the size of the machine.
#pragma once

#include "base/base.h"

#define OS_HUGE_PAGE_SIZE (2 * MB)

// Maps zeroed memory that costs nothing until it is touched.
void *os_reserve(size_t size); // NULL on failure.
void *os_reserve_at(uintptr_t address, size_t size, bool executable,
                    const char *purpose); // Exits on failure.
void os_release(void *memory, size_t size);

// Gives whole pages back. They read as zero afterwards.
void os_discard(void *memory, size_t size);
void os_prefer_huge_pages(void *memory, size_t size);

int64_t os_monotonic_nanos(void);
int64_t os_wall_nanos(void); // Since 1970.
int64_t os_thread_cpu_nanos(void);

// Sleeps while *word == expected, until woken or until os_monotonic_nanos() reaches the
// deadline. May return early.
#define OS_NO_DEADLINE INT64_MAX
void os_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline);
void os_futex_wake(_Atomic uint32_t *word, int count);

// One turn of a loop that waits for another processor. On most Arm cores `yield` takes no time at all.
static inline void os_spin_once(void)
{
#if defined(__aarch64__)
    __asm__ volatile("isb");
#else
    __builtin_ia32_pause();
#endif
}

// Waits without touching memory. A turn takes some 20 ns.
static inline void os_spin(int turns)
{
    for (int i = 0; i < turns; i++)
        os_spin_once();
}

// Returns when every thread has dropped the instructions that its processor had fetched. The preparation is
// quick while the process has one thread, and takes milliseconds after that.
void os_prepare_refetching(void);
void os_refetch_instructions(void);

// The second runs a full fence in each thread of the process, and fails unless the first has succeeded. That
// does nothing once there are several threads, because it would then take tens of milliseconds.
bool os_prepare_fences(void);
bool os_fence_all_threads(void);

// Starts a detached thread that the VM's runtime knows nothing of. False if the system refuses.
bool os_start_thread(void *(*run)(void *), void *argument, size_t stack_size);

// After the first is called, the others count only what control groups allow this process.
void os_respect_cgroups(void);
int os_processor_count(void);
size_t os_physical_memory(void);
