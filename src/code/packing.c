// A packed unit is its numbers, the lengths of its arrays, and then the arrays. None of them has padding,
// through which stray memory could reach a file.

#include "code/unit.h"

#define UNIT_NUMBERS(X) \
    X(frame_size) X(entry_bci) X(effort) X(bytecode_size) X(lacks_constants) X(holds_constants) X(is_of_jdk)

// Those that binding reads come first, and those that only a walk of the stack or a report reads last.
#define UNIT_ARRAYS(X)                          \
    X(facts, fact_count)                        \
    X(fingerprints, symbol_count)               \
    X(symbols, symbol_count)                    \
    X(relocations, relocation_count)            \
    X(code.data, code.length)                   \
    X(sites.index, sites.site_count)            \
    X(sites.positions, sites.position_count)    \
    X(sites.data, sites.data_size)              \
    X(notes.data, notes.length)

_Static_assert(sizeof(Unit) == 144, "each field of a unit is in one of the lists above");

#define ALIGNMENT 8

static size_t header_size(void)
{
    size_t words = 0;
#define X(...) words++;
    UNIT_NUMBERS(X)
    UNIT_ARRAYS(X)
#undef X
    return align_up(words * sizeof(uint32_t), ALIGNMENT);
}

size_t unit_packed_size(const Unit *unit)
{
    size_t size = header_size();
#define X(items, count) size += align_up(unit->count * sizeof *unit->items, ALIGNMENT);
    UNIT_ARRAYS(X)
#undef X
    return size;
}

static char *pack_array(char *at, const void *items, size_t size)
{
    if (size)
        memcpy(at, items, size);
    return at + align_up(size, ALIGNMENT);
}

void unit_pack(const Unit *unit, void *zeroed)
{
    uint32_t *word = zeroed;
    char *at = (char *)zeroed + header_size();
#define X(number) *word++ = unit->number;
    UNIT_NUMBERS(X)
#undef X
#define X(items, count)    \
    *word++ = unit->count; \
    at = pack_array(at, unit->items, unit->count * sizeof *unit->items);
    UNIT_ARRAYS(X)
#undef X
    ASSERT(at == (char *)zeroed + unit_packed_size(unit));
}

Unit unit_unpack(const void *packed)
{
    Unit unit = {0};
    const uint32_t *word = packed;
    const char *at = (const char *)packed + header_size();
#define X(number) unit.number = *word++;
    UNIT_NUMBERS(X)
#undef X
#define X(items, count)             \
    unit.count = *word++;           \
    unit.items = (const void *)at;  \
    at += align_up(unit.count * sizeof *unit.items, ALIGNMENT);
    UNIT_ARRAYS(X)
#undef X
    ASSERT(at == (const char *)packed + unit_packed_size(&unit));
    return unit;
}
