// What all assembly files share.

        .section .note.GNU-stack, "", %progbits // The stack need not be executable.
        .text
#ifdef __x86_64__
        .intel_syntax noprefix
#endif

// Begins a function that only the VM can name.
.macro stub name
        .globl  \name
        .hidden \name
        .type   \name, %function
        .p2align 6
\name:
.endm
