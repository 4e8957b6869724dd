// The doors from compiled code into C. Each saves the registers that matter as one of the
// structures in jit/stubs.h, and calls a function of jit/routines.c.
#include "jit/x64/stubs.inc"

#define SAVED_FLOATS 128
#define SAVED_SIZE 264

// All but the stack pointer, the scratch register and the thread, by their numbers.
.macro all_registers direction, floats
        move_integer \direction, rax, 0
        move_integer \direction, rcx, 8
        move_integer \direction, rdx, 16
        move_integer \direction, rbx, 24
        move_integer \direction, rbp, 40
        move_integer \direction, rsi, 48
        move_integer \direction, rdi, 56
        .irp    n, 8, 9, 10, 12, 13, 14
        move_integer \direction, r\n, (8*\n)
        .endr
        .if     \floats
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        move_float \direction, \n, SAVED_FLOATS
        .endr
        .else
        move_float \direction, 0, SAVED_FLOATS // Deoptimization may leave the call's result there.
        .endif
.endm

.macro call_with_incoming function
        sub     rsp, INCOMING_SIZE
        arguments save
        mov     rdi, r15
        mov     esi, eax
        mov     rdx, rsp
        call    \function
.endm

stub    stub_continue_frames
1:      push    qword ptr [rsi + 8 * rdx - 8]
        dec     rdx
        jnz     1b
        call_with_incoming routine_continue_callee
        jmp     .Lreturn

stub    stub_call_interpreter
        call_with_incoming routine_call_interpreter
.Lreturn:
        return_outcome INCOMING_SIZE

stub    stub_call_selector
        call_with_incoming routine_select_method
        test    rax, rax
        jz      resume_elsewhere
        arguments restore
        add     rsp, INCOMING_SIZE
        jmp     qword ptr [rax]

// The scratch register holds the Routine.
.macro call_routine floats
        sub     rsp, SAVED_SIZE
        all_registers save, \floats
        mov     rdi, r15
        mov     esi, r11d
        mov     rdx, rsp
        call    routine_run
        test    al, al
        all_registers restore, \floats
        jnz     resume_elsewhere
        add     rsp, SAVED_SIZE
        ret
.endm

stub    stub_call_routine
        call_routine 1

stub    stub_call_routine_without_floats
        call_routine 0

resume_elsewhere:
        resume
