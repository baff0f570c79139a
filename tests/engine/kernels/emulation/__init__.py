"""Runs the machine code that Numba generates for other CPUs, under Bochs and QEMU."""
