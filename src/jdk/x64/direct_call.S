// The stubs of jdk/direct_call.h. Compiled code expects no register to survive, so those that C preserves are
// free for what a stub needs after its call.
#include "jit/x64/stubs.inc"
#include "jdk/direct_call.h"

// Writes the CompiledExit of a frame of `size` bytes. Leaves its caller in rbx, that one's top in r14, its own
// address in r11, and zero in xmm8.
.macro write_exit size
        mov     rbx, [r15 + THREAD_FRAME]
        mov     r14, [rbx + FRAME_TOP]
        xorps   xmm8, xmm8
        lea     r11, [rsp + \size]
        mov     [rsp + CALL_EXIT], rbx
        movups  [rsp + CALL_EXIT + FRAME_METHOD], xmm8
        mov     [rsp + CALL_EXIT + EXIT_RETURN_ADDRESS], r11
        movq    [rsp + CALL_EXIT + EXIT_RETURN_ADDRESS + 8], xmm8
        lea     r11, [rsp + CALL_EXIT]
.endm

// Calls r10 in a safe region. Goes to `unusual` if there is a request or an exception.
.macro call_safely unusual
        mov     dword ptr [r15 + THREAD_IS_SAFE], 1
        cmp     dword ptr [r15 + THREAD_REQUESTS], 0
        jne     8f
7:      call    r10
        mov     dword ptr [r15 + THREAD_IS_SAFE], 0
        mov     ecx, [r15 + THREAD_REQUESTS]
        or      ecx, [r15 + THREAD_EXCEPTION]
        jnz     \unusual
        .subsection 1
8:      call    acknowledge
        jmp     7b
        .subsection 0
.endm

// Preserves the arguments and r10.
acknowledge:
        sub     rsp, INCOMING_SIZE
        arguments save
        mov     [rsp + INCOMING_SIZE - 8], r10
        mov     rdi, r15
        call    safepoint_acknowledge
        mov     r10, [rsp + INCOMING_SIZE - 8]
        arguments restore
        add     rsp, INCOMING_SIZE
        ret

resume_elsewhere:
        resume

// ---- JNI ----

// Stores the reference at r13, and replaces it by that address.
.macro make_local wide, narrow
        mov     [r13], \narrow
        mov     \wide, r13
        add     r13, 4
.endm

.macro make_local_if bit, wide, narrow
        test    r14b, \bit
        jz      1f
        test    \narrow, \narrow
        jz      1f
        make_local \wide, \narrow
1:
.endm

.macro jni_stub name, is_static, result
stub    \name
        mov     r10, [rax + METHOD_FUNCTION]
        test    r10, r10
        jz      stub_call_interpreter
        sub     rsp, CALL_SIZE
        write_exit CALL_SIZE
        mov     [rsp + CALL_FRAME], r11
        mov     [rsp + CALL_FRAME + FRAME_METHOD], rax
        movq    [rsp + CALL_FRAME + FRAME_LOCALS], xmm8
        mov     [rsp + CALL_FRAME + FRAME_TOP], r14
        movq    [rsp + CALL_FRAME + FRAME_PC], xmm8
        lea     r11, [rsp + CALL_FRAME]
        mov     [r15 + THREAD_FRAME], r11

        mov     r12, [r15 + THREAD_LOCAL_FRAME]
        mov     rbp, [r15 + THREAD_LOCALS_TOP]
        mov     [rsp + CALL_LOCALS], r12
        mov     [rsp + CALL_LOCALS + LOCALS_BASE], rbp
        movups  [rsp + CALL_LOCALS + LOCALS_DELETED], xmm8
        mov     byte ptr [rsp + CALL_LOCALS + LOCALS_IS_PUSHED], 0
        movzx   r14d, word ptr [rax + METHOD_ARGUMENT_FACTS]
        .if     \is_static
        test    r14d, r14d
        jz      2f
        .endif
        mov     r13, rbp
        make_local_if 1, rdi, edi
        make_local_if 2, rsi, esi
        cmp     r14d, 4
        jb      3f
        make_local_if 4, rdx, edx
        make_local_if 8, rcx, ecx
        make_local_if 16, r8, r8d
        make_local_if 32, r9, r9d
3:      mov     [r15 + THREAD_LOCALS_TOP], r13
2:      lea     r13, [rsp + CALL_LOCALS]
        mov     [r15 + THREAD_LOCAL_FRAME], r13

        .if     \is_static
        mov     [rsp + 8], r9
        mov     [rsp], r8
        mov     r9, rcx
        mov     r8, rdx
        mov     rcx, rsi
        mov     rdx, rdi
        mov     rsi, [rax + METHOD_HOLDER]
        mov     esi, [rsi + CLASS_MIRROR]
        .else
        mov     [rsp], r9
        mov     r9, r8
        mov     r8, rcx
        mov     rcx, rdx
        mov     rdx, rsi
        mov     rsi, rdi
        .endif
        lea     rdi, [r15 + THREAD_ENV]
        call_safely finish_jni

        .ifc    \result, converted
        jmp     finish_jni
        .else
        mov     ecx, [r15 + THREAD_CRITICAL_DEPTH]
        xor     r13, [r15 + THREAD_LOCAL_FRAME]
        or      rcx, [rsp + CALL_LOCALS + LOCALS_DELETED]
        or      rcx, r13
        jnz     finish_jni
        mov     [r15 + THREAD_LOCALS_TOP], rbp
        mov     [r15 + THREAD_LOCAL_FRAME], r12
        mov     [r15 + THREAD_FRAME], rbx
        .ifc    \result, word
        mov     eax, eax
        .endif
        add     rsp, CALL_SIZE
        ret
        .endif
.endm

finish_jni:
        mov     rdi, r15
        mov     rsi, rsp
        mov     rdx, rax
        call    jni_finish_call
        return_outcome CALL_SIZE

        .irp    result, word, whole, converted
        jni_stub stub_call_jni_\result, 0, \result
        jni_stub stub_call_static_jni_\result, 1, \result
        .endr

// ---- java.lang.foreign ----

// The arguments stay in their registers. Those that may be the entry point are also where an IncomingCall has them.
stub    stub_link_to_native
        sub     rsp, INCOMING_SIZE
        movzx   eax, word ptr [rax + METHOD_ARGUMENT_FACTS]
        mov     [rsp + 8], rsi
        mov     [rsp + 16], rdx
        mov     [rsp + 24], rcx
        mov     [rsp + 32], r8
        mov     [rsp + 40], r9
        mov     r12d, [rsp + 8 * rax]
        mov     rbp, [rip + downcall_plan_place]
        imul    rbp, r12
        add     rbp, [rip + downcall_plan_place + 8]
        mov     rbp, [rbp]
        cmp     byte ptr [rbp + PLAN_IS_PLAIN], 0
        je      by_plan

        mov     r10, rdi
        mov     rdi, rsi
        mov     rsi, rdx
        mov     rdx, rcx
        mov     rcx, r8
        mov     r8, r9
        mov     r9, [rsp + INCOMING_SIZE + 8]
        mov     r13, [rbp] // The mask of the result.
        cmp     byte ptr [rbp + PLAN_IS_CRITICAL], 0
        jne     critical
        write_exit INCOMING_SIZE
        mov     [rsp + CALL_EXIT + FRAME_TOP], r14
        mov     [r15 + THREAD_FRAME], r11
        call_safely finish_downcall
        mov     [r15 + THREAD_FRAME], rbx
        and     rax, r13
        add     rsp, INCOMING_SIZE
        ret

critical:
        call    r10
        and     rax, r13
        add     rsp, INCOMING_SIZE
        ret

finish_downcall:
        and     r13, rax
        movq    rbp, xmm0
        mov     rdi, r15
        lea     rsi, [rsp + CALL_EXIT]
        call    downcall_finish
        test    al, al
        jnz     resume_elsewhere
        mov     rax, r13
        movq    xmm0, rbp
        add     rsp, INCOMING_SIZE
        ret

by_plan:
        mov     [rsp], rdi
        float_arguments save
        mov     rdi, r15
        mov     rsi, rbp
        mov     rdx, rsp
        mov     ecx, r12d
        call    downcall_by_plan
        return_outcome INCOMING_SIZE
