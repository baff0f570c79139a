"""Compiled AvgMax: one register tile, a dot-product step per CPU, and the loops around them."""
