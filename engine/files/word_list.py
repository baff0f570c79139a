"""A list of words: one a line, or a table's column named `word`, or else its first."""

from pathlib import Path

from engine.files.dictionary import HEADER_WITHIN_ROWS, read_rows
from engine.files.rows import DEFAULT_ENCODING
from engine.files.table import column_name
from index_config.errors import InputError
from index_config.words import spelling

_HEADINGS = {"word", "words", "headword", "lemma", "term"}


def read_word_list(path: Path, encoding: str = DEFAULT_ENCODING) -> list[str]:
    _, rows = read_rows(path, encoding, spaces=False)
    column = 0
    for number, (_, cells) in enumerate(rows[:HEADER_WITHIN_ROWS]):
        named = [at for at, cell in enumerate(cells) if column_name(cell) in _HEADINGS]
        # Further down a single column, "word" is a word, unless a gap sets a title apart from it.
        set_apart = number == 0 or rows[number - 1][0] + 1 < rows[number][0]
        all_headings = len(cells) > 1 and not any(cell[:1].isdigit() for cell in cells)
        if named and (set_apart or all_headings):
            column, rows = named[0], rows[number + 1 :]
            break
    words = dict.fromkeys(spelling(cells[column]) for _, cells in rows if column < len(cells))
    if not (listed := [word for word in words if word]):
        raise InputError(f"{path} lists no words.")
    return listed
