// The stubs of jdk/foreign/frame.h.
#include "base/assembly.inc"
#include "jdk/foreign/frame.h"

.macro function name
        stub    \name
        .cfi_startproc
        push    rbp
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset rbp, 0
        mov     rbp, rsp
        .cfi_def_cfa_register rbp
.endm

.macro end_function
        leave
        .cfi_def_cfa rsp, 8
        ret
        .cfi_endproc
.endm

function stub_downcall
        push    rdi
        push    rdi
        mov     r10, rdi
        mov     rcx, [r10 + FOREIGN_STACK_WORDS] // An even number.
        test    ecx, ecx
        jz      2f
1:      push    qword ptr [r10 + FOREIGN_STACK + 8 * rcx - 8]
        dec     ecx
        jnz     1b
2:      mov     rax, [r10]
        mov     rcx, [r10 + 8]
        mov     rdx, [r10 + 16]
        mov     rsi, [r10 + 48]
        mov     rdi, [r10 + 56]
        mov     r8, [r10 + 64]
        mov     r9, [r10 + 72]
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        movsd   xmm\n, [r10 + FOREIGN_FLOATS + 8 * \n]
        .endr
        call    qword ptr [r10 + FOREIGN_TARGET]
        mov     r10, [rbp - 8]
        mov     [r10], rax
        mov     [r10 + 16], rdx
        movsd   [r10 + FOREIGN_FLOATS], xmm0
        movsd   [r10 + FOREIGN_FLOATS + 8], xmm1
end_function

function stub_upcall
        sub     rsp, FOREIGN_LINKAGE
        mov     [rsp + 8], rcx
        mov     [rsp + 16], rdx
        mov     [rsp + 48], rsi
        mov     [rsp + 56], rdi
        mov     [rsp + 64], r8
        mov     [rsp + 72], r9
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        movsd   [rsp + FOREIGN_FLOATS + 8 * \n], xmm\n
        .endr
        mov     [rsp], rdi // A function that returns a structure in memory also returns its address.
        mov     rdi, r10
        mov     rsi, rsp
        call    upcall_run
        mov     rax, [rsp]
        mov     rdx, [rsp + 16]
        movsd   xmm0, [rsp + FOREIGN_FLOATS]
        movsd   xmm1, [rsp + FOREIGN_FLOATS + 8]
end_function

stub trampoline_code
.Ltrampoline:
        lea     r10, [rip + .Ltrampoline]
        jmp     qword ptr [r10 + TRAMPOLINE_CODE_SIZE]
        .org    .Ltrampoline + TRAMPOLINE_CODE_SIZE, 0xcc
