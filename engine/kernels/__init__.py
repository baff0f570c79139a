"""Compiled AvgMax: one register tile, a dot-product step per CPU, and the loops around them.

Numba is slow to import, so `avgmax`, `products` and `threads` load it only when they are called.
"""
