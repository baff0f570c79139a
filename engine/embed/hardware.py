"""Choosing the device and the precision."""

import os

import torch

from index_config.errors import ModelError
from index_config.models import DEFAULT_MODEL

# Each precision, and the type of the activations under it.
FLOAT_TYPES = {
    "float32": torch.float32,
    "bfloat16": torch.bfloat16,
    "float16": torch.float16,
    "int8": torch.float32,
}
# int8 can ruin a model, so it is automatic only where its error has been measured.
_FAITHFUL_IN_INT8 = frozenset({DEFAULT_MODEL})


def choose_device() -> torch.device:
    """`PICTOLEX_DEVICE` if it is set, or else the first of CUDA, MPS and the CPU."""
    name = _setting("PICTOLEX_DEVICE")
    if not name:
        if torch.cuda.is_available():
            return torch.device("cuda")
        return torch.device("mps" if torch.backends.mps.is_available() else "cpu")
    try:
        torch.zeros(1, device=name).cpu()
    except Exception as error:  # Each missing back end raises its own type.
        raise ModelError(
            f'PICTOLEX_DEVICE is "{name}", which is not a device that works here: '
            "use cpu, cuda, cuda:N or mps."
        ) from error
    return torch.device(name)


def choose_precision(device: torch.device, model: str) -> str:
    """`PICTOLEX_PRECISION` if it is set, or else the fastest that the device has natively."""
    if name := _setting("PICTOLEX_PRECISION"):
        if name not in FLOAT_TYPES:
            raise ModelError(f'PICTOLEX_PRECISION is "{name}": use {", ".join(FLOAT_TYPES)}.')
        if name == "int8" and not (device.type == "cpu" and _cpu_has_int8()):
            raise ModelError(
                'PICTOLEX_PRECISION is "int8", which needs an x86 CPU with AVX2 as the device.'
            )
        return name
    if device.type != "cpu":
        return "float16"
    if _cpu_has_bfloat16():
        return "bfloat16"
    return "int8" if model in _FAITHFUL_IN_INT8 and _cpu_has_int8() else "float32"


def _setting(variable: str) -> str:
    value = os.environ.get(variable, "").strip().lower()
    return "" if value == "auto" else value


def _cpu_has_bfloat16() -> bool:
    # oneDNN's own test also passes where bfloat16 is emulated, and slower than float32.
    return torch.cpu._is_avx512_bf16_supported()


def _cpu_has_int8() -> bool:
    return torch.cpu._is_avx2_supported() and hasattr(torch.ops.onednn, "qlinear_pointwise")
