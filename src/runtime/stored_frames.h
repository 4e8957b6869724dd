// The frames that a continuation keeps in the heap: all of them once it has yielded, and while it runs, those
// that it has not returned to yet. They form a stack of pieces, one for each frame.
//
//   long[]     | Chunk | piece | piece ...
//   a piece    | image | a bit for each word with a reference | Piece |
//   Object[]   | the references of each piece in turn | the lock stack of a thread that has yielded |
//
// To the collector both are ordinary arrays, so the references in an image are out of date.
// Nothing here reaches a safepoint.
#pragma once

#include "runtime/class.h"
#include "runtime/monitor.h"

typedef struct Piece {
    LowPointer method; // Of compiled code, the one that it was compiled for.
    // In words. An interpreted frame's image has the locals, the locked object and the operands. A compiled
    // one's starts with the return address that leads into it, and ends with its own.
    uint32_t size;
    uint32_t ref_count; // As its bits say, and any mirror that keeps an interpreted frame's class loaded.
    uint16_t bci;
    uint16_t argument_count : 15; // Of a compiled frame: the words of stack arguments that follow.
    uint16_t is_compiled : 1;
} Piece;

typedef struct Chunk {
    uint32_t size, ref_count; // Of all its pieces.

    // These hold from a yield until the continuation goes on.
    uint8_t lock_count;
    ResumePoint resume_point;
    Monitor *owned;
    Waiter *waiter; // If it cannot go on without a monitor.

    uint64_t words[];
} Chunk;

// Where a continuation runs. On the C stack.
typedef struct ContinuationEntry {
    struct ContinuationEntry *outer;
    Handle continuation;
    Frame *frame; // Its stored frames count as lying just above this one.
} ContinuationEntry;

// NULL until the continuation first yields.
static inline Chunk *continuation_chunk(Ref continuation)
{
    Ref tail = GET(Ref, continuation, Continuation, tail);
    return tail ? ELEMENTS(Chunk, GET(Ref, tail, StackChunk, vm_words)) : NULL;
}

static inline Ref continuation_refs(Ref continuation)
{
    return GET(Ref, GET(Ref, continuation, Continuation, tail), StackChunk, vm_refs);
}

static inline uint32_t piece_image_words(const Piece *piece)
{
    return piece->size + piece->argument_count;
}

static inline uint32_t piece_words(const Piece *piece)
{
    uint32_t image = piece_image_words(piece);
    return image + (image + 63) / 64 + (uint32_t)(sizeof *piece / sizeof(uint64_t));
}

static inline Piece *piece_ending_at(Chunk *chunk, uint32_t end)
{
    return (Piece *)(chunk->words + end) - 1;
}

static inline uint64_t *piece_image(Piece *piece)
{
    return (uint64_t *)(piece + 1) - piece_words(piece);
}

static inline Ref *piece_ref_in(const Piece *piece, uint64_t *word)
{
    return piece->is_compiled ? (Ref *)word : &((Slot *)word)->ref;
}

// Brings the image up to date from the piece's references, and returns it.
static inline uint64_t *piece_refresh(Piece *piece, const Ref *refs)
{
    uint64_t *image = piece_image(piece), *first = image;
    for (const uint64_t *bits = image + piece_image_words(piece); bits < (uint64_t *)piece;
         bits++, first += 64)
        for (uint64_t mask = *bits; mask; mask &= mask - 1)
            *piece_ref_in(piece, first + __builtin_ctzll(mask)) = *refs++;
    return image;
}
