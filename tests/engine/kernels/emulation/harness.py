"""Records what `avgmax` hands to its kernels, and replays those calls on an emulated CPU.

All it knows of a kernel's signature: arguments are arrays or None, and the last takes the scores.
"""

import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np

from engine.arrays import Floats
from engine.kernels import avgmax, loops

HERE = Path(__file__).parent
KERNELS = ("score_codes", "score_halves")
EMULATORS = {"x86_64": "bochs", "aarch64": "qemu-aarch64"}
PACKAGES = {
    "x86_64": "bochs bochs-term vgabios binutils-x86-64-linux-gnu",
    "aarch64": "qemu-user binutils-aarch64-linux-gnu",
}
Call = tuple[str, tuple]


@dataclass(frozen=True)
class Target:
    """Numba compiles for `cpu` and `features`, and the emulator plays `model`."""

    architecture: str
    cpu: str
    features: str
    model: str

    def tool(self, name: str) -> str:
        return f"{self.architecture}-linux-gnu-{name}"

    def missing_programs(self) -> list[str]:
        programs = (EMULATORS[self.architecture], self.tool("ld"))
        return [program for program in programs if not shutil.which(program)]


@contextmanager
def recording() -> Iterator[list[Call]]:
    """Collect kernel calls instead of running them. One thread keeps each call in one piece."""
    calls: list[Call] = []

    def recorder(name: str):
        def record(*arguments) -> None:
            arguments[-1].fill(np.nan)
            calls.append((name, arguments))

        return record

    recorders = {name: recorder(name) for name in KERNELS}
    with (
        mock.patch.object(avgmax, "in_parallel", lambda work, _: work(slice(None))),
        mock.patch.multiple(loops, **recorders),
    ):
        yield calls


def build(target: Target, calls: list[Call], folder: Path) -> str:
    """Leave a linked `program` in the folder, and name the variant that the engine chose."""
    # This protocol keeps arrays read-only, which is part of their Numba type.
    (folder / "calls.pickle").write_bytes(pickle.dumps(calls, protocol=5))
    _run(
        folder,
        *(sys.executable, "-m", "tests.engine.kernels.emulation.build"),
        f"{target.architecture}-unknown-linux-gnu",
        PYTHONPATH=str(HERE.parents[3]),
        NUMBA_CACHE_DIR=str(folder / "cache"),
        NUMBA_CPU_NAME=target.cpu,
        NUMBA_CPU_FEATURES=target.features,
    )
    _run(folder, target.tool("as"), HERE / f"{target.architecture}.s", "memory.inc", "-ostart.o")
    objects = {path.stem: path.name for path in folder.glob("*.o")}
    for source in folder.glob("*.s"):
        objects[source.stem] = f"{source.stem}.emulated"
        _run(folder, target.tool("as"), source, "-o", objects[source.stem])
    layout = ["-Ttext=0x100000", "--section-start=.rom=0xF0000"]
    # Numba's objects also hold wrappers for Python, which nothing here calls.
    _run(
        folder,
        *(target.tool("ld"), "--unresolved-symbols=ignore-all", "-o", "program"),
        *(layout if target.architecture == "x86_64" else []),
        *objects.values(),
    )
    return (folder / "variant.txt").read_text()


def emulate(target: Target, calls: list[Call], folder: Path) -> list[Floats]:
    """Run the folder's program, and give each call's scores."""
    emulator = EMULATORS[target.architecture]
    if target.architecture == "aarch64":
        output = _run(folder, emulator, "-cpu", target.model, "program")
    else:
        _run(folder, target.tool("objcopy"), "-Obinary", "-j.rom", "program", "rom")
        _run(folder, target.tool("objcopy"), "-Obinary", "-R.rom", "program", "ram")
        # Bochs loads the image in one piece but gives out RAM in blocks, on first touch. Reading
        # it in order, from the debugger, puts each block where its part of the image is.
        offsets = range(0, (folder / "ram").stat().st_size, 0x10000)
        keys = "".join(f"xp {0x100000 + offset:#x}\n" for offset in offsets) + "c\nq\n"
        command = (emulator, "-q", "-f", HERE / "bochsrc")
        # Its status is 1 even after a clean shutdown.
        output = _run(folder, *command, keys=keys, ok=1, TERM="dumb", CPU_MODEL=target.model)
    assert b"REPORT" in output, f"The program stopped early: {output[-300:]!r}"
    report, offset, results = output[output.index(b"REPORT") :], 1, []
    for _, (*_, scores) in calls:
        offset += -offset % 64
        results.append(np.frombuffer(report, "<f4", scores.size, offset).reshape(scores.shape))
        offset += scores.nbytes
    return results


def _run(folder: Path, *command: str | Path, keys: str = "", ok: int = 0, **env: str) -> bytes:
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | env,
        input=keys.encode(),
        capture_output=True,
        timeout=60,
    )
    assert done.returncode in (0, ok), f"{command}:\n{done.stderr.decode(errors='replace')}"
    return done.stdout
