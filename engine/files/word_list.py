"""A list of words: one a line, or a table's column named `word`, or else its first of words."""

from pathlib import Path

from engine.files.columns import HEADER_WITHIN_ROWS, first_worded
from engine.files.rows import DEFAULT_ENCODING, read_rows
from engine.files.table import column_name
from engine.files.totals import without_totals
from index_config.errors import InputError
from index_config.layout import File
from index_config.words import spelling

_HEADINGS = ("word", "words", "headword", "lemma", "term")


def read_word_list(path: File, encoding: str = DEFAULT_ENCODING) -> list[str]:
    _, rows = read_rows(Path(path), encoding, spaces=False)
    rows = list(without_totals(rows))
    for number, (_, cells) in enumerate(rows[:HEADER_WITHIN_ROWS]):
        names = list(map(column_name, cells))
        named = [names.index(heading) for heading in _HEADINGS if heading in names]
        # Further down a single column, "word" is a word, unless a gap sets a title apart from it.
        set_apart = number == 0 or rows[number - 1][0] + 1 < rows[number][0]
        all_headings = len(cells) > 1 and not any(cell[:1].isdigit() for cell in cells)
        if named and (set_apart or all_headings):
            column = named[0]
            rows = [row for row in rows[number + 1 :] if len(cells) == 1 or row[1] != cells]
            break
    else:
        column = first_worded(rows)
    words = dict.fromkeys(spelling(cells[column]) for _, cells in rows if column < len(cells))
    if not (listed := [word for word in words if word]):
        raise InputError(f"{path} lists no words.")
    return listed
