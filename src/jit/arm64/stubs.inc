// What the stubs that compiled code calls share. patch.c and jit/entries.c check the numbers.
#include "base/assembly.inc"

#define RESUME_SP 8
#define INCOMING_FLOATS 64
#define INCOMING_SIZE 144

// A frame of `size` bytes has its return address in the last word.
.macro enter size
        sub     sp, sp, \size
        str     x30, [sp, \size - 8]
.endm

.macro leave size
        ldr     x30, [sp, \size - 8]
        add     sp, sp, \size
.endm

.macro return size
        leave   \size
        ret
.endm

// In these, `pair` is stp or ldp.
.macro move_pair pair, kind, first, second, offset
        \pair   \kind\first, \kind\second, [sp, \offset + 8 * \first]
.endm

.macro move_pairs pair, kind, offset, first, second, rest:vararg
        move_pair \pair, \kind, \first, \second, \offset
        .ifnb   \rest
        move_pairs \pair, \kind, \offset, \rest
        .endif
.endm

.macro integer_arguments pair
        move_pairs \pair, x, 0, 0, 1, 2, 3, 4, 5, 6, 7
.endm

.macro float_arguments pair
        move_pairs \pair, d, INCOMING_FLOATS, 0, 1, 2, 3, 4, 5, 6, 7
.endm

// As in an IncomingCall.
.macro arguments pair
        integer_arguments \pair
        float_arguments \pair
.endm

// Ends a frame of `size` bytes as the CallOutcome says. Each file has a `resume` at that label, as a test of a
// bit does not reach far.
.macro return_outcome size
        tbnz    w1, 0, resume_elsewhere
        fmov    d0, x0
        return  \size
.endm

// The new stack pointer is aligned, or else points at a return address, as if resume_pc had been called.
.macro resume
        ldp     x16, x17, [x28, RESUME_SP]
        ldr     x30, [x16], 8
        and     sp, x16, -16
        br      x17
.endm
