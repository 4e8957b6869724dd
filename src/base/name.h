// Interned strings: equal text is the same pointer. Names live as long as the process.
#pragma once

#include "base/base.h"

typedef struct Name {
    _Atomic(const void *) memo; // A parsed form of the text, for classfile/descriptor.c.
    uint32_t hash;              // Of the text alone, so it is the same in every run.
    uint32_t length;
    char text[]; // Terminated by a zero, which modified UTF-8 never contains.
} Name;

// Thread-safe, and they never wait for a safepoint.
const Name *name_intern(const void *text, size_t length);
const Name *name_of(const char *text);
const Name *name_format(const char *format, ...) PRINTF_LIKE(1);

static inline bool name_has_prefix(const Name *name, const char *prefix)
{
    return strncmp(name->text, prefix, strlen(prefix)) == 0;
}

// NAME("<init>") interns a literal on first use.
#define NAME(literal)                                                           \
    __extension__({                                                             \
        static _Atomic(const Name *) interned_;                                 \
        const Name *name_ = atomic_load_explicit(&interned_, memory_order_acquire); \
        LIKELY(name_) ? name_ : (interned_ = name_of(literal));                 \
    })
