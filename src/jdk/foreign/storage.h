// Reading the JDK's VMStorage records, which say where a value travels. No safepoint.
#pragma once

#include "jdk/foreign/frame.h"
#include "runtime/class.h"

#define FOREIGN_ABI "jdk/internal/foreign/abi/"

// The most registers that hold one result, and the room that the JDK gives a vector register in a buffer.
enum { RESULT_PART_LIMIT = 4, VECTOR_BUFFER_WORDS = 2 };

// An index into a ForeignFrame, taken as an array of words.
typedef uint16_t FrameWord;

#define FRAME_WORD(member) ((FrameWord)(offsetof(ForeignFrame, member) / sizeof(uint64_t)))

static inline FrameWord storage_word(Ref storage)
{
    uint32_t index = GET(uint32_t, storage, VMStorage, indexOrOffset);
    switch (GET(int8_t, storage, VMStorage, type)) {
    case STORAGE_INTEGER: return FRAME_WORD(integers) + index;
    case STORAGE_VECTOR: return FRAME_WORD(floats) + index;
    case STORAGE_STACK: return FRAME_WORD(stack) + index / sizeof(uint64_t);
    case STORAGE_PLACEHOLDER: return FRAME_WORD(target) + index;
    default: UNREACHABLE();
    }
}

// A result in one register is a value of Java's. One in several passes through the return buffer.
typedef struct ResultPlaces {
    uint8_t count;
    uint8_t in_buffer[RESULT_PART_LIMIT]; // In words.
    FrameWord in_frame[RESULT_PART_LIMIT];
} ResultPlaces;

static inline ResultPlaces result_places(Ref storages)
{
    ResultPlaces places = {.count = (uint8_t)array_length(storages)};
    CHECK(places.count <= RESULT_PART_LIMIT);
    for (uint8_t i = 0, offset = 0; i < places.count; i++) {
        places.in_frame[i] = storage_word(ELEMENTS(Ref, storages)[i]);
        places.in_buffer[i] = offset;
        offset += places.in_frame[i] < FRAME_WORD(floats) ? 1 : VECTOR_BUFFER_WORDS;
    }
    return places;
}
