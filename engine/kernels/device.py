"""Choosing the device. torch is imported only if the answer depends on it."""

import ctypes
import os
import sys
from pathlib import Path

from index_config.errors import ModelError


def choose_device() -> str:
    """`PICTOLEX_DEVICE` if it is set, or else the first of CUDA, MPS and the CPU."""
    name = setting("PICTOLEX_DEVICE")
    if name == "cpu" or not (name or _may_have_gpu()):
        return "cpu"
    import torch

    if not name:
        if torch.cuda.is_available():
            return "cuda"
        return "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.zeros(1, device=name).cpu()
    except Exception as error:  # Each missing back end raises its own type.
        raise ModelError(
            f'PICTOLEX_DEVICE is "{name}", which is not a device that works here: '
            "use cpu, cuda, cuda:N or mps."
        ) from error
    return "cpu" if name.startswith("cpu") else name


def setting(variable: str) -> str:
    value = os.environ.get(variable, "").strip().lower()
    return "" if value == "auto" else value


def _may_have_gpu() -> bool:
    """On Linux there is none without AMD's device, WSL's, or NVIDIA's driver."""
    if sys.platform != "linux" or Path("/dev/kfd").exists() or Path("/dev/dxg").exists():
        return True
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True
