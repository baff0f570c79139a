"""What the benchmarks share: the machine's description, and a command's time and memory."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import llvmlite.binding
import psutil

from engine.kernels.loops import VARIANT

ENGINE = (sys.executable, "-m", "cli")


class Cost(NamedTuple):
    """Of a command and its children together. `peak` is private (anonymous) bytes."""

    seconds: float
    peak: int
    cpu_seconds: float


def machine() -> str:
    cpu = llvmlite.binding.get_host_cpu_name()
    return f"{os.cpu_count()} cores, {cpu} ({platform.machine()}), kernel {VARIANT.name}"


def require_fair_blas() -> None:
    if {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"} & os.environ.keys():
        sys.exit("Unset OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE: they slow the baseline.")


def private_bytes(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        family = [each.memory_info() for each in (process, *process.children(recursive=True))]
        return sum(each.rss - getattr(each, "shared", 0) for each in family)
    return 0


def disk_bytes(folder: Path) -> int:
    """Blocks in use, since Qdrant's files are sparse."""
    return sum(512 * file.stat().st_blocks for file in folder.rglob("*"))


def run_measured(command: Sequence[object]) -> Cost:
    started, before, peak = time.perf_counter(), os.times(), 0
    process = psutil.Popen([str(part) for part in command], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, private_bytes(process))
        time.sleep(min(0.25, 0.01 + (time.perf_counter() - started) / 200))
    if process.returncode:
        sys.exit(f"{command} ended with status {process.returncode}")
    after = os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    return Cost(time.perf_counter() - started, peak, cpu)
