# A whole firmware for Bochs: from reset to 64-bit mode with its vector units on, then `main`.
# No exception has a handler, so any fault stops the emulator.
    .set ROM, 0xF0000
    .set TABLES, 0x1000
    .set STACK, 0x90000

    .section .rom, "ax"
    .code16
rom:
    mov $0x02, %al                      # Open the A20 gate.
    out %al, $0x92
    movl $TABLES + 0x1003, TABLES       # Three levels of tables map 32 MiB onto itself.
    movl $TABLES + 0x2003, TABLES + 0x1000
    .irp page, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movl $\page << 21 | 0x83, TABLES + 0x2000 + 8 * \page
    .endr
    mov $TABLES, %eax
    mov %eax, %cr3
    mov $0x40620, %eax                  # OSXSAVE, OSXMMEXCPT, OSFXSR and PAE.
    mov %eax, %cr4
    mov $0xC0000080, %ecx               # Long mode, in EFER.
    rdmsr
    or $0x100, %eax
    wrmsr
    lgdtl %cs:descriptors - rom
    lidtl %cs:no_handlers - rom
    mov $0x80000023, %eax               # Paging, protection and the FPU.
    mov %eax, %cr0
    ljmpl $8, $_start

descriptors:                            # The unused first entry holds the table's own address.
    .word 15
    .long ROM + descriptors - rom
    .word 0
    .quad 0x00209B0000000000
no_handlers:
    .quad 0

    .org 0xFFF0
    ljmp $ROM >> 4, $0
    .org 0x10000

    .text
    .code64
    .globl _start
_start:
    mov $STACK, %esp
    mov $0xD, %eax
    xor %ecx, %ecx
    cpuid
    and $0xE7, %eax                     # The x87, SSE, AVX and AVX-512 states that this CPU has.
    xor %ecx, %ecx
    xor %edx, %edx
    xsetbv
    call main
    mov $0xE9, %dx                      # Bochs copies this port to its standard output.
    mov $memory, %esi
    mov $report_size, %ecx
    rep outsb
    mov $0x8900, %dx
    mov $shutdown, %esi
    mov $8, %ecx
    rep outsb
shutdown:
    .ascii "Shutdown"
