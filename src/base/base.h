// What every file needs: integer types, assertions, and allocation that cannot fail.
#pragma once

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define KB ((size_t)1 << 10)
#define MB ((size_t)1 << 20)
#define GB ((size_t)1 << 30)

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// Reports a broken invariant of the VM and aborts. Bad input never ends here.
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1);

// Reports why the VM cannot start or go on, and exits with status 1.
_Noreturn void exit_with_error(const char *format, ...) PRINTF_LIKE(1);

// CHECK holds in every build; ASSERT is evaluated only in builds with HEARTH_CHECKS.
#define CHECK(condition) (LIKELY(condition) ? (void)0 : fatal("%s:%d: %s", __FILE_NAME__, __LINE__, #condition))
#define ASSERT(condition) (HEARTH_CHECKS ? CHECK(condition) : (void)0)
#define UNREACHABLE() fatal("%s:%d: unreachable", __FILE_NAME__, __LINE__)

// These exit with an error when the process is out of memory. Release with free().
void *must_allocate(size_t size);                           // Zeroed.
void *must_allocate_aligned(size_t alignment, size_t size); // Not zeroed.
void *must_reallocate(void *memory, size_t size);
char *must_format(const char *format, ...) PRINTF_LIKE(1);
char *must_format_list(const char *format, va_list arguments);
void *must_have(void *memory); // For the result of any other allocator.

// `AUTO_FREE char *text = ...` frees it at the end of the scope.
#define AUTO_FREE __attribute__((cleanup(free_indirect)))
static inline void free_indirect(void *variable)
{
    free(*(void **)variable);
}

typedef struct Bytes {
    const uint8_t *data;
    uint32_t length;
} Bytes;

// `alignment` is a power of two.
static inline size_t align_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline size_t align_down(size_t value, size_t alignment)
{
    return value & ~(alignment - 1);
}

// The least n with value <= 2^n.
static inline unsigned log2_ceiling(size_t value)
{
    return value <= 1 ? 0 : 64 - (unsigned)__builtin_clzll(value - 1);
}

// Big-endian, as in class files.
static inline uint16_t read_u16(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t read_u32(const uint8_t *at)
{
    return (uint32_t)read_u16(at) << 16 | read_u16(at + 2);
}
