// Sites: the places where a compiled frame can be looked at. Each tells where the frame holds
// references, which bytecode it is executing, and how to rebuild it as interpreted frames.
#pragma once

#include "classfile/descriptor.h"
#include "code/unit.h"

// How a value is held, in the compiler and in frames.
typedef enum __attribute__((packed)) {
    KIND_VOID,
    KIND_INT,
    KIND_LONG,
    KIND_FLOAT,
    KIND_DOUBLE,
    KIND_REF,
    KIND_VECTOR, // Never live at a safepoint.
} Kind;

typedef enum __attribute__((packed)) {
    SITE_CALL,    // After a Java call. Its state lacks the arguments; execution goes on after it.
    SITE_ROUTINE, // After a slow routine that returns. Execution goes on at the bytecode.
    SITE_TRAP,    // After ROUTINE_DEOPTIMIZE or ROUTINE_THROW, which do not return.
    SITE_FAULT,   // A memory access that stands for a null check: a fault there deoptimizes.
} SiteKind;

// Why compiled code hands a call over to the interpreter, and whether compiling again may help.
// Those before INVALIDATED are about the instruction where it happens.
#define TRAP_REASONS(X)                       \
    X(EXCEPTION,   "exception",        true)  \
    X(RARE_CASE,   "rare case",        false) \
    X(UNRESOLVED,  "unresolved",       true)  \
    X(UNREACHED,   "unreached",        true)  \
    X(HANDLER,     "handler",          true)  \
    X(TYPE_GUESS,  "type guess",       true)  \
    X(LOOP_GUESS,  "loop guess",       true)  \
    X(BOUND_GUESS, "bound guess",      true)  \
    X(BOLD_GUESS,  "bold loop guess",  true)  \
    X(VALUE_GUESS, "value guess",      true)  \
    X(ESCAPE,      "escape",           true)  \
    X(INVALIDATED, "invalidated",      false) \
    X(OUTDATED,    "outdated",         false) \
    X(RETARGETED,  "new call target",  true)  \
    X(BLOCKED,     "blocked",          false) \
    X(ARENA_CLOSED,"arena closed",     false) \
    X(STRESS,      "stress",           false)

typedef enum __attribute__((packed)) {
#define X(name, ...) TRAP_##name,
    TRAP_REASONS(X)
#undef X
        TRAP_REASON_COUNT
} TrapReason;

// The key of a site is the offset of its return address, or 1 + the offset of its faulting
// instruction, which cannot be a return address.
typedef struct Site {
    SiteKind kind;
    TrapReason reason;    // Of a trap or a fault.
    Kind result;          // Of a call.
    bool needs_unwinding; // Its frames have a handler or a lock. An exception that finds no landing
                          // pad then deoptimizes, and otherwise just pops the frame.
    bool has_objects;     // Its state starts with virtual objects.
    uint32_t landing_pad; // The offset where an exception continues, or 0. Registers there are as
                          // after a return, and the exception is in ThreadAbi.exception.
    uint32_t position;
    uint32_t ref_registers;   // A bit for each register with a live reference.
    uint32_t ref_slot_bytes;  // The length of `ref_slots`.
    const uint8_t *ref_slots; // Bit n: the word at sp + 8n holds a live reference in its low half.
    const uint8_t *state;
} Site;

bool site_find(const SiteTables *tables, uint32_t key, Site *site);
void site_at(const SiteTables *tables, uint32_t index, Site *site);

// ---- Frame states ----
//
// A state has a frame for each position in the site's chain, innermost first. A frame numbers
// its values as the interpreter does: the locals, then the object that a synchronized method
// has locked, then the operand stack. It lists only live ones; the others are rebuilt as zero.

typedef enum __attribute__((packed)) {
    PLACE_REGISTER, // `where` is its number.
    PLACE_STACK,    // The word at sp + 8 * where. Only its low half counts for a 32-bit kind.
    PLACE_CONSTANT, // `where` is the bits.
    PLACE_OBJECT,   // `where` is a SymbolId.
    PLACE_VIRTUAL,  // `where` is the name of one of the state's virtual objects.
} Place;

typedef struct StateValue {
    uint32_t slot;
    Kind kind;
    Place place;
    uint64_t where;
} StateValue;

typedef struct StateFrame {
    uint32_t stack_depth; // In slots.
    uint32_t value_count;
} StateFrame;

// These read at *cursor, which starts as Site.state, and advance it. Each frame is followed by its values.
StateFrame state_read_frame(const uint8_t **cursor);
StateValue state_read_value(const uint8_t **cursor);
void state_skip_frame(const uint8_t **cursor);

// ---- Virtual objects ----
//
// Objects that the code has not allocated come before the frames, in the form of one more frame. Its values
// are their parts, and its slots the tags of those: an offset and a type. Each object starts with its name,
// and its parts follow in order of tag. One that is missing is zero.

#define PART_TAG(offset, type) ((offset) << 4 | (type))

enum {
    PART_NAME = PART_TAG(0, TYPE_REF),
    PART_CLASS = PART_TAG(1, TYPE_INT), // A constant SymbolId. Without it the object is PART_OTHER, or null.
    PART_LENGTH = PART_TAG(2, TYPE_INT),
    PART_LOCKS = PART_TAG(3, TYPE_INT),  // How often the frames have locked it without the code doing so.
    PART_ABSENT = PART_TAG(4, TYPE_INT), // If not 0, the name stands for null.
    PART_OTHER = PART_TAG(5, TYPE_REF),  // If not null, the name stands for this real object.
    PART_CACHE = PART_TAG(6, TYPE_REF),  // Of a box: the array where valueOf looks for its one field's value.
    PART_TEXT = PART_TAG(7, TYPE_INT),   // See below. It comes right after the length.
    PART_FIRST_FIELD = PART_TAG(8, 0),
};

static inline uint32_t part_tag(uint32_t offset, BasicType type)
{
    return PART_TAG(offset, (uint32_t)type);
}

static inline uint32_t part_offset(uint32_t tag)
{
    return tag >> 4;
}

static inline BasicType part_type(uint32_t tag)
{
    return (BasicType)(tag & 15);
}

static inline bool part_is_field(uint32_t tag)
{
    return tag >= PART_FIRST_FIELD;
}

// A text is the byte array of a string builder. Its length is the capacity before the first append, and its
// fields are pairs: a piece, which is a byte array, a char or a long, and then the int where that ends.
enum { TEXT_PIECE_LIMIT = 4096 };

// The capacity after an append.
static inline int32_t text_grow(int32_t capacity, int32_t end)
{
    return end > capacity ? MAX(end, 2 * capacity + 2) : capacity;
}

// The value of the first box in a cache.
static inline int box_cache_start(BasicType type)
{
    return type == TYPE_CHAR ? 0 : INT8_MIN;
}

// ---- Writing ----
//
// These write at `at` and return the end. A site is followed by its state; Site.state is not read.

enum { SITE_SIZE_LIMIT = 32, STATE_ITEM_SIZE_LIMIT = 16 }; // A site takes its ref_slot_bytes besides.

uint8_t *site_write(uint8_t *at, const Site *site);
uint8_t *state_write_frame(uint8_t *at, StateFrame frame);
uint8_t *state_write_value(uint8_t *at, StateValue value);

// The landing pad of a written site, or NULL if it has none. It may be unaligned, and may be changed.
uint8_t *site_landing_pad_field(uint8_t *site);
