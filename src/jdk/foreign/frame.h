// A call between Java and C as the machine sees it, and the stubs that make and take one.
//
// The JDK knows each platform's calling convention, and tells the VM in which register or stack word each
// value travels. So the stubs only load and store all the registers that may hold one.
#pragma once

// Of a ForeignFrame, for the assembly.
#define FOREIGN_FLOATS 80
#define FOREIGN_TARGET 144
#define FOREIGN_STACK_WORDS 168
#define FOREIGN_LINKAGE 176
#define FOREIGN_STACK 192

#define TRAMPOLINE_CODE_SIZE 16

#ifndef __ASSEMBLER__

#include "base/base.h"

// A result comes back in the place of its register.
typedef struct ForeignFrame {
    uint64_t integers[10];                          // By the hardware's numbers.
    uint64_t floats[8];                             // Their low halves.
    uint64_t target, return_buffer, captured_state; // In the order of the JDK's StubLocations.
    uint64_t stack_words;
    uint64_t linkage[2]; // In an upcall: the frame pointer and the return address.
    uint64_t stack[];
} ForeignFrame;

_Static_assert(offsetof(ForeignFrame, floats) == FOREIGN_FLOATS &&
                   offsetof(ForeignFrame, target) == FOREIGN_TARGET &&
                   offsetof(ForeignFrame, stack_words) == FOREIGN_STACK_WORDS &&
                   offsetof(ForeignFrame, linkage) == FOREIGN_LINKAGE &&
                   offsetof(ForeignFrame, stack) == FOREIGN_STACK,
               "the layout of a ForeignFrame");

// The types of the JDK's VMStorage.
enum {
    STORAGE_INTEGER,
    STORAGE_VECTOR,
#if defined(__x86_64__)
    STORAGE_X87, // Only for `long double`, which has no layout.
#endif
    STORAGE_STACK,
    STORAGE_PLACEHOLDER,
};

// Calls the frame's target.
void stub_downcall(ForeignFrame *frame);

// A copy of this code goes to the function whose address follows it, with its own address in a scratch
// register.
extern const uint8_t trampoline_code[TRAMPOLINE_CODE_SIZE];

// That function. It calls the next.
void stub_upcall(void);
struct Trampoline;
void upcall_run(const struct Trampoline *trampoline, ForeignFrame *frame);

#endif
