"""The right to write to a folder, which one process has at a time."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from index_config.errors import IndexBusyError
from index_config.layout import Layout

PATIENCE_SECONDS = 1


@contextmanager
def locked(layout: Layout) -> Iterator[None]:
    lock = FileLock(layout.write_lock)
    try:
        lock.acquire(PATIENCE_SECONDS)
    except Timeout:
        holder = "Another process"
        with suppress(OSError):
            holder = layout.lock_holder.read_text("utf-8", "replace")[:200] or holder
        raise IndexBusyError(
            f"{holder} is writing to the index at {layout.root}. Try again when it ends."
        ) from None
    try:
        # Not its command line, which may hold a password.
        started = time.strftime("%Y-%m-%d %H:%M:%S %Z")
        holder = f"Process {os.getpid()} on {socket.gethostname()}, started {started},"
        with suppress(OSError):
            layout.lock_holder.write_text(holder, "utf-8")
        yield
    finally:
        with suppress(OSError):
            layout.lock_holder.unlink()
        lock.release()
