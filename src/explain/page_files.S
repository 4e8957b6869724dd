// The fixed parts of the HTML report, as C strings.

.macro embed name, path
    .globl \name
    .hidden \name
\name:
    .incbin "\path"
    .byte 0
.endm

    .section .rodata
    embed page_html, explain/page.html
    embed page_css, explain/page.css
    embed page_js, explain/page.js

    .section .note.GNU-stack, "", %progbits
