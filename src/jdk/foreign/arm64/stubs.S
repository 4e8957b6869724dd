// The stubs of jdk/foreign/frame.h.
#include "base/assembly.inc"
#include "jdk/foreign/frame.h"

.macro function name
        stub    \name
        .cfi_startproc
        stp     x29, x30, [sp, -16]!
        mov     x29, sp
        .cfi_def_cfa x29, 16
        .cfi_offset x29, -16
        .cfi_offset x30, -8
.endm

.macro end_function
        mov     sp, x29
        ldp     x29, x30, [sp], 16
        .cfi_def_cfa sp, 0
        ret
        .cfi_endproc
.endm

// `pair` is ldp or stp.
.macro results pair, frame
        \pair   x0, x1, [\frame]
        \pair   d0, d1, [\frame, FOREIGN_FLOATS]
        \pair   d2, d3, [\frame, FOREIGN_FLOATS + 16]
.endm

.macro arguments pair, frame
        results \pair, \frame
        \pair   x2, x3, [\frame, 16]
        \pair   x4, x5, [\frame, 32]
        \pair   x6, x7, [\frame, 48]
        \pair   x8, x9, [\frame, 64]
        \pair   d4, d5, [\frame, FOREIGN_FLOATS + 32]
        \pair   d6, d7, [\frame, FOREIGN_FLOATS + 48]
.endm

function stub_downcall
        str     x0, [sp, -16]!
        mov     x10, x0
        ldr     x1, [x10, FOREIGN_STACK_WORDS] // An even number.
        cbz     x1, 2f
1:      add     x2, x10, x1, lsl 3
        ldp     x3, x4, [x2, FOREIGN_STACK - 16]
        stp     x3, x4, [sp, -16]!
        subs    x1, x1, 2
        b.ne    1b
2:      arguments ldp, x10
        ldr     x16, [x10, FOREIGN_TARGET]
        blr     x16
        ldr     x10, [x29, -16]
        results stp, x10
end_function

function stub_upcall
        sub     sp, sp, FOREIGN_LINKAGE
        arguments stp, sp
        mov     x0, x17
        mov     x1, sp
        bl      upcall_run
        results ldp, sp
end_function

stub trampoline_code
1:      adr     x17, 1b
        ldr     x16, [x17, TRAMPOLINE_CODE_SIZE]
        br      x16
        .org    1b + TRAMPOLINE_CODE_SIZE, 0
