"""Linear layers in 8-bit integers, for x86 CPUs.

A few huge activations make plain rounding lose the rest. So inputs and weights are first turned by
the same orthogonal matrix, which leaves their product alone and spreads each outlier over a group
of channels. Every token has its own scale, so images in a batch do not affect each other.
"""
