// void register_call(Thread *thread, uintptr_t function, Method *method, RegisterCall *call)
//
// Compiled code preserves no register, so there can be no frame pointer. Instead the stack
// arguments get one of three fixed amounts of room, each with a call instruction of its own.
#include "base/assembly.inc"

#define FLOATS 48
#define STACK_WORDS 120
#define STACK 128

// Makes the call with room for `words` stack arguments, an even number.
.macro call_with_room words
        .if \words
        sub     rsp, 8 * \words
        .cfi_adjust_cfa_offset 8 * \words
1:      mov     rdx, [r10 + STACK + 8 * rcx - 8]
        mov     [rsp + 8 * rcx - 8], rdx
        dec     ecx
        jnz     1b
        .endif
        mov     rdi, [r10]
        mov     rsi, [r10 + 8]
        mov     rdx, [r10 + 16]
        mov     rcx, [r10 + 24]
        mov     r8, [r10 + 32]
        mov     r9, [r10 + 40]
        call    r11
        .if \words
        add     rsp, 8 * \words
        .cfi_adjust_cfa_offset -8 * \words
        .endif
        pop     rcx
        mov     [rcx], rax
        movsd   [rcx + FLOATS], xmm0
        .irp    register, r15, r14, r13, r12, rbp, rbx
        pop     \register
        .endr
        ret
.endm

stub    register_call
        .cfi_startproc
        .irp    register, rbx, rbp, r12, r13, r14, r15, rcx
        push    \register
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset \register, 0
        .endr
        mov     r15, rdi
        mov     r11, rsi
        mov     rax, rdx
        mov     r10, rcx
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        movsd   xmm\n, [r10 + FLOATS + 8 * \n]
        .endr
        mov     ecx, [r10 + STACK_WORDS]
        test    ecx, ecx
        jnz     2f
        call_with_room 0
2:      cmp     ecx, 16
        ja      3f
        call_with_room 16
3:      call_with_room 258
        .cfi_endproc
        .size   register_call, . - register_call
