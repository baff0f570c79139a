"""Writing to the terminal. Users' text is never read as markup or as control codes."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence

# Control codes, line separators and the overrides that reorder a line.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """Control characters spelt out, in a form that is also valid inside a JSON string."""
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def say(text: str = "") -> None:
    print(inert(text), flush=True)


def warn(text: str) -> None:
    print(inert(text), file=sys.stderr, flush=True)


def say_json(fields: Mapping[str, object]) -> None:
    sys.stdout.buffer.write(inert(json.dumps(fields, ensure_ascii=False)).encode() + b"\n")
    sys.stdout.buffer.flush()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def figure(value: float | None, places: int = 2) -> str:
    return "-" if value is None else f"{value:.{places}f}"


def say_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1
) -> None:
    """Columns of text, then columns of figures. No cell is ever cut short."""
    from rich.cells import cell_len

    lines = [[inert(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, cells in enumerate(lines):
        padded = [
            cell + gap if column < text_columns else gap + cell
            for column, (cell, width) in enumerate(zip(cells, widths, strict=True))
            for gap in [" " * (width - cell_len(cell))]
        ]
        line = "  " + "  ".join(padded).rstrip()
        print(f"\x1b[1m{line}\x1b[0m" if number == 0 and sys.stdout.isatty() else line)
