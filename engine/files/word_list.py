"""A list of words: one a line, or a table's column named `word`, or else its first of words."""

from pathlib import Path

from engine.files.columns import (
    HEADER_WITHIN_ROWS,
    TRANSLATION_HEADINGS,
    WORD_HEADINGS,
    first_worded,
    heading,
)
from engine.files.contents import Contents
from engine.files.rows import DEFAULT_ENCODING, read_rows
from engine.files.table import column_name
from engine.files.totals import without_totals
from index_config.errors import InputError
from index_config.languages import kinship, readings
from index_config.layout import File
from index_config.words import spelling

_HEADINGS = ("word", "words", "headword", "lemma", "term")
# In a list of candidates, these name the words themselves.
_NO_GLOSS = ("candidate", "foreign", "original")
_GLOSSES = [name for tier in TRANSLATION_HEADINGS for name in tier if name not in _NO_GLOSS]
_WORDS = [*_HEADINGS, *WORD_HEADINGS[0], *WORD_HEADINGS[1], "name", "common name", "candidate"]
_ROLES = {*_WORDS, *_GLOSSES, "in"}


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


def read_glossed_words(
    path: File, lang: str, encoding: str = DEFAULT_ENCODING
) -> list[tuple[str, str]]:
    """Each word, with its English gloss or empty text. Without a header, a gloss is whatever the
    next column of words holds."""
    _, rows = read_rows(Path(path), encoding, spaces=False)
    rows = list(without_totals(rows))
    full = [row for row in rows if sum(map(bool, row[1])) > 1]
    if not full:
        return [(word, "") for word in read_word_list(path, encoding)]
    width = max(len(cells) for _, cells in full)
    for number, (line, header) in enumerate(full[:HEADER_WITHIN_ROWS]):
        below = [row for row in rows if row[0] > line and row[1] != header]
        if columns := _headed(header, lang, Contents(below, width), is_first=number == 0):
            rows, (word, gloss) = below, columns
            break
    else:
        word, body = first_worded(rows), Contents(rows, width)
        gloss = next(filter(body.has_words, range(word + 1, width)), None)

    def cell(cells: list[str], at: int | None) -> str:
        return spelling(cells[at]) if at is not None and at < len(cells) else ""

    if not (pairs := [(cell(row, word), cell(row, gloss)) for _, row in rows if cell(row, word)]):
        raise InputError(f"{path} lists no words.")
    return pairs


def _headed(
    cells: list[str], lang: str, body: Contents, is_first: bool
) -> tuple[int, int | None] | None:
    """The columns of the words and of any glosses, if this row is a header."""
    names = list(map(heading, cells))

    def spoken(code: str) -> list[int]:
        """Those that name the language, as "English" and "English gloss" do."""
        bare = (" ".join(part for part in name.split() if part not in _ROLES) for name in names)
        return [
            at
            for at, name in enumerate(bare)
            if name == code or (len(name) > 3 and any(kinship(r, code) for r in readings(name)))
            if not body.has_numbers(at)
        ]

    def called(headings: list[str]) -> list[int]:
        return [
            at for each in headings for at, name in enumerate(names) if name in (each, f"{each}s")
        ]

    if kinship(lang, "en"):
        words, glosses = called(_WORDS) + spoken(lang), called(_GLOSSES) + spoken("en")
    else:
        words, glosses = spoken(lang) + called(_WORDS), spoken("en") + called(_GLOSSES)
    if is_first and glosses:
        words += [at for at in range(len(names)) if at not in glosses and body.has_words(at)]
    if not words:
        return None
    gloss = next((at for at in glosses if at != words[0]), None)
    return (words[0], gloss) if is_first or gloss is not None else None
