// What the stubs that compiled code calls share. patch.c and jit/entries.c check the numbers.
#include "base/assembly.inc"

#define RESUME_SP 8
#define RESUME_PC 16
#define INCOMING_FLOATS 48
#define INCOMING_SIZE 120

// In these, `direction` is save or restore.
.macro move_integer direction, register, offset
        .ifc    \direction, save
        mov     [rsp + \offset], \register
        .else
        mov     \register, [rsp + \offset]
        .endif
.endm

.macro move_float direction, number, offset
        .ifc    \direction, save
        movsd   [rsp + \offset + 8 * \number], xmm\number
        .else
        movsd   xmm\number, [rsp + \offset + 8 * \number]
        .endif
.endm

.macro float_arguments direction
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        move_float \direction, \n, INCOMING_FLOATS
        .endr
.endm

// As in an IncomingCall.
.macro arguments direction
        move_integer \direction, rdi, 0
        move_integer \direction, rsi, 8
        move_integer \direction, rdx, 16
        move_integer \direction, rcx, 24
        move_integer \direction, r8, 32
        move_integer \direction, r9, 40
        float_arguments \direction
.endm

// Ends a frame of `size` bytes as the CallOutcome says. Each file has a `resume` at that label.
.macro return_outcome size
        test    dl, dl
        jnz     resume_elsewhere
        movq    xmm0, rax
        add     rsp, \size
        ret
.endm

.macro resume
        mov     rsp, [r15 + RESUME_SP]
        jmp     qword ptr [r15 + RESUME_PC]
.endm
