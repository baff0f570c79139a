"""Ways to damage a file, and a search of every file's bytes."""

import shutil
import subprocess

import numpy as np


def zero(file, start=0, count=4096):
    with file.open("r+b") as opened:
        opened.seek(start)
        opened.write(bytes(max(0, min(count, file.stat().st_size - start))))


def truncate(file):
    with file.open("r+b") as opened:
        opened.truncate(file.stat().st_size // 2)


def empty(file):
    file.write_bytes(b"")


def delete(file):
    shutil.rmtree(file) if file.is_dir() else file.unlink()


def clone(index, to):
    """Unlike `copytree`, this leaves the holes in Qdrant's files."""
    subprocess.run(["cp", "-a", index, to], check=True, timeout=120)
    return to


def files_holding(folder, *needles):
    found = set()
    for file in filter(lambda each: each.is_file(), folder.rglob("*")):
        data = file.read_bytes()
        # Most of a large file is zeros at its end.
        used = np.flatnonzero(np.frombuffer(data, np.uint64, len(data) // 8) != 0)
        data = data[: 8 * (used[-1] + 2)] if len(used) else data[:8]
        if any(needle in data for needle in needles):
            found.add(file.relative_to(folder).as_posix())
    return found
