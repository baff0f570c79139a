"""Choosing the precision and the cores. torch is imported only if the answer depends on it."""

from numba.core import config

from engine.embed.int8.tiles import IS_SUPPORTED as CPU_HAS_INT8
from engine.kernels.device import setting
from index_config.errors import ModelError
from index_config.models import DEFAULT_MODEL

MOST_CORES = 32
_FLOAT_TYPES = ("float32", "bfloat16", "float16")
_PRECISIONS = (*_FLOAT_TYPES, "int8")
# int8 can ruin a model, so it is automatic only where its error has been measured.
_FAITHFUL_IN_INT8 = frozenset({DEFAULT_MODEL})


def choose_precision(device: str, model: str) -> str:
    """`PICTOLEX_PRECISION` if it is set, or else the fastest that the device has natively."""
    if name := setting("PICTOLEX_PRECISION"):
        if name not in _PRECISIONS:
            raise ModelError(f'PICTOLEX_PRECISION is "{name}": use {", ".join(_PRECISIONS)}.')
        if name == "int8" and not (device == "cpu" and CPU_HAS_INT8):
            raise ModelError(
                'PICTOLEX_PRECISION is "int8", which needs an x86 CPU with AVX2 as the device.'
            )
        return name
    if device == "cpu" and model in _FAITHFUL_IN_INT8 and CPU_HAS_INT8:
        return "int8"
    return native_precision(device)


def native_precision(device: str) -> str:
    """As `choose_precision`, among the floating-point types alone."""
    if (name := setting("PICTOLEX_PRECISION")) in _FLOAT_TYPES:
        return name
    if device != "cpu":
        return "float16"
    import torch

    # oneDNN's own test also passes where bfloat16 is emulated, and slower than float32.
    return "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"


def embedding_cores() -> int:
    """`OMP_NUM_THREADS`, as for torch, or else as many as the search kernels use."""
    asked = setting("OMP_NUM_THREADS")
    return min(int(asked.isdecimal() and asked) or int(config.NUMBA_NUM_THREADS), MOST_CORES)
