"""Progress, on stderr."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from cli.output import warn
from engine.progress import Progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each stage on a terminal. In a log, a line now and then for stages that last."""
    if not sys.stderr.isatty():
        yield _ProgressLines()
        return
    from rich import progress as bars
    from rich.console import Console

    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[count]}"),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    tasks: dict[str, bars.TaskID] = {}

    def report(stage: str, done: int, total: int | None) -> None:
        if stage not in tasks:
            tasks[stage] = display.add_task(stage, total=None, count="")
        display.update(tasks[stage], completed=done, total=total, count=_count(done, total))
        if done == total:
            display.remove_task(tasks.pop(stage))

    with display:
        yield report


class _ProgressLines:
    SECONDS_APART = 10

    def __init__(self) -> None:
        self._last = time.monotonic()

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() - self._last >= self.SECONDS_APART and done != total:
            self._last = time.monotonic()
            warn(f"{stage} {_count(done, total)}")


def _count(done: int, total: int | None) -> str:
    return f"{done:,}/{total:,}" if total else f"{done:,}" if done else ""
