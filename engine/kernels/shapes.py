"""What the kernel and the code that lays out its input must agree on. It imports no Numba."""

GROUP_IMAGES = 16
