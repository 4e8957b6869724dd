// A method's records in the cache are its History, which only a compilation needs, and the list of its
// versions, from the best to the worst:
//
//   | Listing | packed unit | Listing | Listing | packed unit | ...
//
// A large unit lies apart, in a record of its own. So it is read only to be tried, and is written only once.
#pragma once

#include "jit/bind.h"
#include "jit/saved.h"
#include "runtime/class.h"

typedef enum __attribute__((packed)) {
    VERSION_UNTRIED,
    VERSION_WAITS,
    VERSION_STALE,
    VERSION_USED
} VersionState;

typedef struct Listing {
    uint64_t stamp; // Part of the key of a unit that lies apart; else 0.
    uint32_t size : 30;
    uint32_t effort : 1;
    uint32_t is_of_jdk : 1;
    uint32_t entry_bci;
} Listing;

_Static_assert(sizeof(Listing) == 16 && EFFORT_COUNT == 2, "no stray memory reaches a file");

struct Version {
    Version *_Atomic next; // The next worse.
    const void *packed;    // If it is new. Otherwise it is read when it is needed,
    uint32_t offset;       // perhaps from here in the list.
    uint16_t polls;        // Since it began to wait.
    VersionState state;
    atomic_bool is_lost; // Its record was damaged, or dropped for want of use.
    Obstacle obstacle;   // Of one that waits.
    Listing listing;
};

// The lists change under the JIT's lock. Versions are only ever added, so they are read without it.
typedef struct SavedMethod {
    Method *method;
    Version *_Atomic versions;
    uint64_t checksum; // Of the list of its versions.
    _Atomic bool has_read_history;
    struct SavedMethod *next_changed[SHELF_COUNT];
    bool is_changed[SHELF_COUNT];
    bool has_new_code[SHELF_COUNT];
    uint8_t added_count;
    atomic_flag is_binding; // Whoever sets it may change the state of the versions.
} SavedMethod;

static inline Digest saved_key(const Method *method)
{
    return digest_add_number(method->holder->identity, symbol_fingerprint(SYMBOL_METHOD, method));
}

static inline Digest saved_history_key(const Method *method)
{
    return digest_add_text(saved_key(method), "history");
}

static inline Digest saved_unit_key(const Method *method, const Version *version)
{
    return digest_add_number(saved_key(method), version->listing.stamp);
}

// A line of -verbose:cache. There may be no obstacle.
void saved_report(const char *event, const Method *method, const Unit *unit, const Obstacle *obstacle);

// NULL if the cache has nothing, unless it `is_needed`. `bytes` is empty, and may be left with the record.
SavedMethod *saved_method(Method *method, bool is_needed, ByteVector *bytes);

// Of a version that does not lie apart. Reads the list if it is still empty. NULL if the file has been
// damaged since.
const void *saved_listed_unit(const SavedMethod *saved, const Version *version, ByteVector *list);

void saved_start_writing(void (*when_due)(Thread *thread));
