// void register_call(Thread *thread, uintptr_t function, Method *method, RegisterCall *call)
//
// Compiled code preserves no register, so there can be no frame pointer. Instead the stack
// arguments get one of three fixed amounts of room, each with a call instruction of its own.
#include "base/assembly.inc"

#define FLOATS 64
#define STACK_WORDS 136
#define STACK 144
#define CARDS 0x10000001
#define FRAME_SIZE 176
#define CALL 160 // In the frame.

// `pair` is stp or ldp.
.macro move_pair pair, first, second, offset
        \pair   \first, \second, [sp, \offset]
        .ifc    \pair, stp
        .cfi_rel_offset \first, \offset
        .cfi_rel_offset \second, \offset + 8
        .endif
.endm

.macro preserved_registers pair
        move_pair \pair, x29, x30, 0
        move_pair \pair, x19, x20, 16
        move_pair \pair, x21, x22, 32
        move_pair \pair, x23, x24, 48
        move_pair \pair, x25, x26, 64
        move_pair \pair, x27, x28, 80
        move_pair \pair, d8, d9, 96
        move_pair \pair, d10, d11, 112
        move_pair \pair, d12, d13, 128
        move_pair \pair, d14, d15, 144
.endm

// Makes the call with room for `words` stack arguments, an even number.
.macro call_with_room words
        .if     \words
        sub     sp, sp, 8 * \words
        .cfi_adjust_cfa_offset 8 * \words
        add     x9, x9, STACK
1:      subs    x10, x10, 1
        ldr     x11, [x9, x10, lsl 3]
        str     x11, [sp, x10, lsl 3]
        b.ne    1b
        .endif
        blr     x16
        .if     \words
        add     sp, sp, 8 * \words
        .cfi_adjust_cfa_offset -8 * \words
        b       4b
        .endif
.endm

stub    register_call
        .cfi_startproc
        sub     sp, sp, FRAME_SIZE
        .cfi_adjust_cfa_offset FRAME_SIZE
        preserved_registers stp
        str     x3, [sp, CALL]
        mov     x28, x0
        mov     x16, x1
        mov     x8, x2
        mov     x9, x3
        movz    x27, CARDS & 0xffff
        movk    x27, CARDS >> 16, lsl 16
        ldp     x0, x1, [x9]
        ldp     x2, x3, [x9, 16]
        ldp     x4, x5, [x9, 32]
        ldp     x6, x7, [x9, 48]
        ldp     d0, d1, [x9, FLOATS]
        ldp     d2, d3, [x9, FLOATS + 16]
        ldp     d4, d5, [x9, FLOATS + 32]
        ldp     d6, d7, [x9, FLOATS + 48]
        ldr     w10, [x9, STACK_WORDS]
        cbnz    w10, 2f
        call_with_room 0
4:      ldr     x9, [sp, CALL]
        str     x0, [x9]
        str     d0, [x9, FLOATS]
        preserved_registers ldp
        add     sp, sp, FRAME_SIZE
        ret
2:      cmp     w10, 16
        b.hi    3f
        call_with_room 16
3:      call_with_room 258
        .cfi_endproc
        .size   register_call, . - register_call
