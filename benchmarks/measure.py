"""What the benchmarks share: the machine's description, and a command's time and memory."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

import llvmlite.binding
import psutil

from engine.kernels.loops import VARIANT

ENGINE = (sys.executable, "-m", "cli")


def machine() -> str:
    cpu = llvmlite.binding.get_host_cpu_name()
    return f"{os.cpu_count()} cores, {cpu} ({platform.machine()}), kernel {VARIANT.name}"


def run_measured(command: Sequence[object]) -> tuple[float, int]:
    """Seconds, and the peak private (anonymous) bytes of the command and its children together."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([str(part) for part in command], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [each.memory_info() for each in (process, *process.children(recursive=True))]
            peak = max(peak, sum(each.rss - getattr(each, "shared", 0) for each in family))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{command} ended with status {process.returncode}")
    return time.perf_counter() - started, peak
