// The address map. Everything that compiled code names lies below 2 GB, so a pointer to it
// fits an instruction's 32-bit immediate, an object header and a method table entry.
//
//   0           192 MB       256 MB   320 MB   576 MB      1976 MB          2 GB
//   | unmapped  | libjvm.so  | cards  | code   | metadata  | roots of code  | Java heap ...
#pragma once

#include "base/base.h"

#define LOW_CARDS_START (256 * MB)
#define LOW_CARDS_SIZE (64 * MB)
#define LOW_CODE_START (LOW_CARDS_START + LOW_CARDS_SIZE)
#if defined(__aarch64__)
#define LOW_CODE_SIZE (128 * MB) // As far as a call reaches.
#else
#define LOW_CODE_SIZE (256 * MB)
#endif
#define LOW_METADATA_START (LOW_CODE_START + 256 * MB)
#define LOW_METADATA_SIZE (1400 * MB)
#define LOW_CODE_ROOTS_START (LOW_METADATA_START + LOW_METADATA_SIZE)
#define LOW_CODE_ROOTS_SIZE (64 * MB)
#define LOW_MEMORY_END (2 * GB)

// The address of something in low memory, or 0.
typedef uint32_t LowPointer;

static inline LowPointer low_pointer(const void *address)
{
    ASSERT((uintptr_t)address < LOW_MEMORY_END);
    return (LowPointer)(uintptr_t)address;
}

static inline void *low_address(LowPointer pointer)
{
    return (void *)(uintptr_t)pointer;
}

// Zeroed metadata, aligned to 16 bytes. Sizes are rounded up by as much as a quarter, so small
// things of one lifetime belong in an arena. Thread-safe; never waits for a safepoint.
void *low_allocate(size_t size);
void low_free(void *memory, size_t size);

// Has another processor fault in the metadata that every run needs. For the booting thread alone.
void low_memory_prepare(void);

// All metadata lies below it, and what follows is zero. For the booting thread alone.
uint8_t *low_memory_frontier(void);

size_t low_bytes_in_use(void);
