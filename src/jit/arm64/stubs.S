// The doors from compiled code into C. Each saves the registers that matter as one of the
// structures in jit/stubs.h, and calls a function of jit/routines.c.
#include "jit/arm64/stubs.inc"

#define SAVED_FLOATS 256
#define SAVED_SIZE 528

// Those that are allocated, by their numbers.
.macro all_registers pair, floats
        move_pairs \pair, x, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 19, 20, 21, 22, 23, 24, 25, 26, 28, 29
        move_pairs \pair, d, SAVED_FLOATS, 0, 1 // Deoptimization may leave the call's result there.
        .if     \floats
        move_pairs \pair, d, SAVED_FLOATS, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        move_pairs \pair, d, SAVED_FLOATS, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
        .endif
.endm

.macro call_with_incoming function
        arguments stp
        mov     x0, x28
        mov     w1, w8
        mov     x2, sp
        bl      \function
.endm

// The words are an even number. They go below the return address, and start with the innermost one.
stub    stub_continue_frames
        sub     x9, sp, 8
        sub     x10, sp, x2, lsl 3
        sub     sp, x10, INCOMING_SIZE
        str     x30, [x9]
        add     x1, x1, x2, lsl 3
1:      ldp     x10, x11, [x1, -16]!
        stp     x10, x11, [x9, -16]!
        subs    x2, x2, 2
        b.ne    1b
        call_with_incoming routine_continue_callee
        b       .Lreturn

stub    stub_call_interpreter
        enter   INCOMING_SIZE
        call_with_incoming routine_call_interpreter
.Lreturn:
        return_outcome INCOMING_SIZE

stub    stub_call_selector
        enter   INCOMING_SIZE
        call_with_incoming routine_select_method
        cbz     x0, resume_elsewhere
        mov     x8, x0
        arguments ldp
        leave   INCOMING_SIZE
        ldr     x16, [x8]
        br      x16

// The scratch register holds the Routine.
.macro call_routine floats
        dmb     ishst // The code may have put off the fence after an allocation.
        enter   SAVED_SIZE
        all_registers stp, \floats
        mov     x0, x28
        mov     w1, w16
        mov     x2, sp
        bl      routine_run
        mov     w16, w0
        all_registers ldp, \floats
        tbnz    w16, 0, resume_elsewhere
        return  SAVED_SIZE
.endm

stub    stub_call_routine
        call_routine 1

stub    stub_call_routine_without_floats
        call_routine 0

resume_elsewhere:
        resume
