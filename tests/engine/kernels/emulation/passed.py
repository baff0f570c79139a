"""Which source of the CPU kernels last passed under emulation. While it stands, they are not rerun.

Run this file to emulate them now and, if every variant passes, to record that.
"""

import hashlib
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
RECORD, ROOT = HERE / "passed.txt", HERE.parents[3]


def digest() -> str:
    kernels = [each for each in ROOT.glob("engine/kernels/*.py") if "gpu" not in each.name]
    sources = (each.read_text("utf-8") for each in sorted(kernels))
    return hashlib.sha256("".join(sources).encode()).hexdigest()


def is_current() -> bool:
    return RECORD.exists() and RECORD.read_text().strip() == digest()


if __name__ == "__main__":
    RECORD.unlink(missing_ok=True)
    command = [sys.executable, "-m", "pytest", "-q", HERE.parent / "test_emulated_kernels.py"]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, cwd=ROOT)
    if done.returncode or "skipped" in done.stdout:
        sys.exit(done.stdout)
    RECORD.write_text(digest() + "\n")
