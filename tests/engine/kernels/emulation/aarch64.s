// A Linux program with no libc: call `main`, write the report to standard output, and exit.
    .text
    .globl _start
_start:
    bl main
    mov x0, 1
    ldr x1, =memory
    ldr x2, =report_size
    mov x8, 64
    svc 0
    mov x0, 0
    mov x8, 93
    svc 0
