#include "base/os.h"

#include "base/cgroup.h"

#include <errno.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NANOS_PER_SECOND 1000000000
#define LAZY_MAPPING (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

void *os_reserve(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, LAZY_MAPPING, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void *os_reserve_at(uintptr_t address, size_t size, bool executable, const char *purpose)
{
    int protection = PROT_READ | PROT_WRITE | (executable ? PROT_EXEC : 0);
    void *memory = mmap((void *)address, size, protection, LAZY_MAPPING | MAP_FIXED_NOREPLACE, -1, 0);
    if (memory != (void *)address)
        exit_with_error("Error occurred during initialization of VM\nCould not reserve %zu MB for %s: %s",
                        size / MB, purpose, strerror(errno));
    return memory;
}

void os_release(void *memory, size_t size)
{
    munmap(memory, size);
}

void os_discard(void *memory, size_t size)
{
    madvise(memory, size, MADV_DONTNEED);
}

// With larger pages a huge one has 32 or 512 MB, which the first touch would commit.
void os_prefer_huge_pages(void *memory, size_t size)
{
    if (getpagesize() == 4 * KB)
        madvise(memory, size, MADV_HUGEPAGE);
}

static int64_t clock_nanos(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NANOS_PER_SECOND + now.tv_nsec;
}

int64_t os_monotonic_nanos(void)
{
    return clock_nanos(CLOCK_MONOTONIC);
}

int64_t os_wall_nanos(void)
{
    return clock_nanos(CLOCK_REALTIME);
}

int64_t os_thread_cpu_nanos(void)
{
    return clock_nanos(CLOCK_THREAD_CPUTIME_ID);
}

bool os_prepare_fences(void)
{
    return __libc_single_threaded &&
           syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

bool os_fence_all_threads(void)
{
    return syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0;
}

void os_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline)
{
    struct timespec until = {deadline / NANOS_PER_SECOND, deadline % NANOS_PER_SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline == OS_NO_DEADLINE ? NULL : &until,
            NULL, FUTEX_BITSET_MATCH_ANY);
}

void os_futex_wake(_Atomic uint32_t *word, int count)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count);
}

void os_prepare_refetching(void)
{
    syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0);
}

void os_refetch_instructions(void)
{
    syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0);
}

typedef struct ThreadStart {
    void *(*run)(void *);
    void *argument;
    cpu_set_t processors; // Or none.
} ThreadStart;

static void *begin_thread(void *allocated)
{
    ThreadStart start = *(ThreadStart *)allocated;
    free(allocated);
    if (CPU_COUNT(&start.processors))
        sched_setaffinity(0, sizeof start.processors, &start.processors);
    return start.run(start.argument);
}

// Linux often puts a new thread on its maker's processor, and then lets the maker wait for milliseconds while
// another processor idles. So the thread may use that one only once it has begun.
bool os_start_thread(void *(*run)(void *), void *argument, size_t stack_size)
{
    ThreadStart *start = must_allocate(sizeof *start);
    start->run = run;
    start->argument = argument;
    sched_getaffinity(0, sizeof start->processors, &start->processors);
    cpu_set_t others = start->processors;
    CPU_CLR(sched_getcpu(), &others);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, MAX(stack_size, (size_t)PTHREAD_STACK_MIN));
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    if (CPU_COUNT(&others))
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    pthread_t thread;
    bool has_started = pthread_create(&thread, &attributes, begin_thread, start) == 0;
    pthread_attr_destroy(&attributes);
    if (!has_started)
        free(start);
    return has_started;
}

static CgroupLimits limits;

void os_respect_cgroups(void)
{
    limits = cgroup_limits("/proc/self/cgroup", "/sys/fs/cgroup");
}

int os_processor_count(void)
{
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                    : (int)sysconf(_SC_NPROCESSORS_ONLN);
    return limits.processors ? MIN(count, limits.processors) : count;
}

size_t os_physical_memory(void)
{
    size_t installed = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return limits.memory ? MIN(limits.memory, installed) : installed;
}
