"""Files with a synset's id, such as n02084071, at the start of each line."""

import re
from collections.abc import Iterator
from pathlib import Path

from engine.files.rows import DEFAULT_ENCODING, read_lines
from engine.wordnet.version import check_heading, check_landmark
from index_config.errors import InputError
from index_config.layout import File

WNID, GAP = r"n[0-9]{8}", r'[\s,;|"]'
HEADER_LINES = 5


def id_rows(
    path: Path, encoding: str, pattern: str, expected: str
) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The line number and groups of each row, below any title and header."""
    row, headers, found = re.compile(rf"{GAP}*+{pattern}{GAP}*", re.DOTALL), 0, False
    for number, line in enumerate(read_lines(path, encoding), start=1):
        if match := row.fullmatch(line.lower()):
            found = True
            check_landmark(match[1], path, number)
            yield number, match.groups()
        elif not re.fullmatch(rf"{GAP}*", line):
            check_heading(line, path, number)
            if line.startswith("#"):
                continue
            if found or (headers := headers + 1) > HEADER_LINES or re.search(r"\d{5}", line):
                raise malformed(path, number, line, expected)
    if not found:
        raise InputError(f"{path} has no line with {expected}.")


def malformed(path: Path, number: int, line: str, expected: str) -> InputError:
    shown = " ".join(line[:60].split())
    return InputError(f'{path}, line {number}: expected {expected}, not "{shown}".')


def read_synsets(path: File, encoding: str = DEFAULT_ENCODING) -> list[str]:
    """Whatever follows an id on its line is ignored."""
    rows = id_rows(Path(path), encoding, rf"({WNID})(?:{GAP}.*+)?", "an id such as n02084071")
    return list(dict.fromkeys(synset for _, (synset,) in rows))


def read_counts(path: File, encoding: str = DEFAULT_ENCODING) -> dict[str, int]:
    """Each synset's number of images."""
    counts: dict[str, int] = {}
    pattern, expected = (
        rf"({WNID}){GAP}+([0-9]{{1,12}})",
        'an id and a count, as in "n02084071 1603"',
    )
    for number, (synset, count) in id_rows(Path(path), encoding, pattern, expected):
        if counts.setdefault(synset, int(count)) != int(count):
            raise InputError(f"{path}, line {number}: {synset} already has another count.")
    return counts
