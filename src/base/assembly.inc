// What the stubs of both targets share.

// Begins a function that only the VM can name.
.macro stub name
        .globl  \name
        .hidden \name
        .type   \name, %function
        .p2align 6
\name:
.endm
