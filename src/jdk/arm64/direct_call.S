// The stubs of jdk/direct_call.h. Compiled code expects no register to survive, so those that C preserves are
// free for what a stub needs after its call.
#include "jit/arm64/stubs.inc"
#include "jdk/direct_call.h"

#define JNI_SIZE (CALL_SIZE + 8)

// Writes the CompiledExit of a frame of `size` bytes. Leaves its caller in x19, that one's top in x10, and its
// own address in x9.
.macro write_exit size
        ldr     x19, [x28, THREAD_FRAME]
        ldr     x10, [x19, FRAME_TOP]
        add     x9, sp, \size - 8
        stp     x19, xzr, [sp, CALL_EXIT]
        stp     xzr, x10, [sp, CALL_EXIT + FRAME_LOCALS]
        stp     x9, xzr, [sp, CALL_EXIT + EXIT_RETURN_ADDRESS]
        add     x9, sp, CALL_EXIT
.endm

// Calls x23 in a safe region. Goes to `unusual` if there is a request or an exception.
.macro call_safely unusual
        add     x24, x28, THREAD_IS_SAFE
        mov     w9, 1
        stlr    w9, [x24]
        ldr     w9, [x28, THREAD_REQUESTS]
        cbz     w9, 7f
        bl      acknowledge
7:      blr     x23
        str     wzr, [x24]
        add     x9, x28, THREAD_REQUESTS
        ldar    w9, [x9]
        ldr     w10, [x28, THREAD_EXCEPTION]
        orr     w9, w9, w10
        cbnz    w9, \unusual
.endm

// Preserves the arguments.
acknowledge:
        enter   INCOMING_SIZE
        arguments stp
        mov     x0, x28
        bl      safepoint_acknowledge
        arguments ldp
        return  INCOMING_SIZE

resume_elsewhere:
        resume

// ---- JNI ----

// Stores a reference at x10, and replaces it by that address.
.macro make_local n
        tbz     w9, \n, 1f
        cbz     w\n, 1f
        str     w\n, [x10]
        mov     x\n, x10
        add     x10, x10, 4
1:
.endm

.macro jni_stub name, is_static, result
stub    \name
        ldr     x23, [x8, METHOD_FUNCTION]
        cbnz    x23, 1f
        b       stub_call_interpreter
1:      enter   JNI_SIZE
        write_exit JNI_SIZE
        stp     x9, x8, [sp, CALL_FRAME]
        stp     xzr, x10, [sp, CALL_FRAME + FRAME_LOCALS]
        str     xzr, [sp, CALL_FRAME + FRAME_PC]
        add     x9, sp, CALL_FRAME
        str     x9, [x28, THREAD_FRAME]

        ldr     x20, [x28, THREAD_LOCAL_FRAME]
        ldr     x21, [x28, THREAD_LOCALS_TOP]
        stp     x20, x21, [sp, CALL_LOCALS]
        stp     xzr, xzr, [sp, CALL_LOCALS + LOCALS_DELETED]
        strb    wzr, [sp, CALL_LOCALS + LOCALS_IS_PUSHED]
        add     x22, sp, CALL_LOCALS
        str     x22, [x28, THREAD_LOCAL_FRAME]
        ldrh    w9, [x8, METHOD_ARGUMENT_FACTS]
        cbz     w9, 2f
        mov     x10, x21
        .irp    n, 0, 1, 2, 3, 4, 5
        make_local \n
        .endr
        str     x10, [x28, THREAD_LOCALS_TOP]
2:
        .if     \is_static
        mov     x7, x5
        mov     x6, x4
        mov     x5, x3
        mov     x4, x2
        mov     x3, x1
        mov     x2, x0
        ldr     x1, [x8, METHOD_HOLDER]
        ldr     w1, [x1, CLASS_MIRROR]
        .else
        mov     x6, x5
        mov     x5, x4
        mov     x4, x3
        mov     x3, x2
        mov     x2, x1
        mov     x1, x0
        .endif
        add     x0, x28, THREAD_ENV
        call_safely finish_jni

        .ifc    \result, converted
        b       finish_jni
        .else
        ldr     w9, [x28, THREAD_CRITICAL_DEPTH]
        ldr     x10, [sp, CALL_LOCALS + LOCALS_DELETED]
        ldr     x11, [x28, THREAD_LOCAL_FRAME]
        orr     x9, x9, x10
        eor     x11, x11, x22
        orr     x9, x9, x11
        cbnz    x9, finish_jni
        str     x21, [x28, THREAD_LOCALS_TOP]
        str     x20, [x28, THREAD_LOCAL_FRAME]
        str     x19, [x28, THREAD_FRAME]
        .ifc    \result, word
        mov     w0, w0
        .endif
        return  JNI_SIZE
        .endif
.endm

finish_jni:
        mov     x2, x0
        mov     x0, x28
        mov     x1, sp
        bl      jni_finish_call
        return_outcome JNI_SIZE

        .irp    result, word, whole, converted
        jni_stub stub_call_jni_\result, 0, \result
        jni_stub stub_call_static_jni_\result, 1, \result
        .endr

// ---- java.lang.foreign ----

// The arguments stay in their registers. The integers are also where an IncomingCall has them.
stub    stub_link_to_native
        enter   INCOMING_SIZE
        integer_arguments stp
        ldrh    w9, [x8, METHOD_ARGUMENT_FACTS]
        ldr     x20, [sp, x9, lsl 3]
        mov     w20, w20
        adrp    x9, downcall_plan_place
        add     x9, x9, :lo12:downcall_plan_place
        ldp     x9, x10, [x9]
        madd    x21, x20, x9, x10
        ldr     x21, [x21]
        ldrb    w9, [x21, PLAN_IS_PLAIN]
        cbz     w9, by_plan

        mov     x23, x0
        mov     x0, x1
        mov     x1, x2
        mov     x2, x3
        mov     x3, x4
        mov     x4, x5
        mov     x5, x6
        mov     x6, x7
        ldr     x7, [sp, INCOMING_SIZE]
        ldr     x22, [x21] // The mask of the result.
        ldrb    w9, [x21, PLAN_IS_CRITICAL]
        cbnz    w9, critical
        write_exit INCOMING_SIZE
        str     x9, [x28, THREAD_FRAME]
        call_safely finish_downcall
        str     x19, [x28, THREAD_FRAME]
        and     x0, x0, x22
        return  INCOMING_SIZE

critical:
        blr     x23
        and     x0, x0, x22
        return  INCOMING_SIZE

finish_downcall:
        and     x22, x22, x0
        fmov    x21, d0
        mov     x0, x28
        add     x1, sp, CALL_EXIT
        bl      downcall_finish
        tbnz    w0, 0, resume_elsewhere
        mov     x0, x22
        fmov    d0, x21
        return  INCOMING_SIZE

by_plan:
        float_arguments stp
        mov     x0, x28
        mov     x1, x21
        mov     x2, sp
        mov     w3, w20
        bl      downcall_by_plan
        return_outcome INCOMING_SIZE
