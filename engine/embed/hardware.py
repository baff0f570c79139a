"""Choosing the device and the precision."""

import os

import torch

from index_config.errors import ModelError

FLOAT_TYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}
PRECISIONS = (*FLOAT_TYPES,)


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


def choose_precision(device: torch.device) -> str:
    """`PICTOLEX_PRECISION` if it is set, or else the fastest that the device has natively."""
    if name := _setting("PICTOLEX_PRECISION"):
        if name not in PRECISIONS:
            raise ModelError(f'PICTOLEX_PRECISION is "{name}": use {", ".join(PRECISIONS)}.')
        return name
    if device.type != "cpu":
        return "float16"
    return "bfloat16" if _cpu_has_bfloat16() else "float32"


def _setting(variable: str) -> str:
    value = os.environ.get(variable, "").strip().lower()
    return "" if value == "auto" else value


def _cpu_has_bfloat16() -> bool:
    # oneDNN's own test also passes where bfloat16 is emulated, and slower than float32.
    return torch.cpu._is_avx512_bf16_supported()
