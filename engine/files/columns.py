"""Which of a dictionary's columns hold its words and their translations."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from engine.files.contents import Contents
from engine.files.rows import Row
from index_config.errors import InputError
from index_config.languages import kinship, readings
from index_config.words import folded

HEADER_WITHIN_ROWS = 5
SCORED = (
    "holds scored pairs, which are a system's guesses and no dictionary. If people have checked "
    "them, keep just the words and translations."
)

# Surest first. A column that is headed by its language's name outranks them all.
WORD_HEADINGS = (
    ("word", "headword", "mot", "palabra", "palavra", "parola", "wort", "woord", "kata", "слово"),
    ("lemma", "lexeme", "term", "entry", "vernacular"),
    ("source", "src", "foreign", "original"),
)
TRANSLATION_HEADINGS = (
    ("translation", "target", "tgt", "trg", "traduction", "traducción", "tradução", "traduzione"),
    ("übersetzung", "vertaling", "terjemahan", "перевод", "equivalent", "candidate"),
    ("gloss", "meaning", "arti"),
    ("definition", "foreign", "original"),
)
_SCORE = re.compile(r"score|similarity|confidence|probability|\b(?:prob|sim|cos|cosine|avgmax)\b")
_NOTE = re.compile(
    r"\b(?:pos|speech|tag|class|category|domain|gender|plural|note|comment|remark|example|sentence"
    r"|id|no|nr|number|index|rank|freq|frequency|count|concreteness|ipa|pronunciation|phonetic"
    r"|image|picture|photo|audio|url|date|author|speaker|status|dialect|source)s?\b|^(?:#|lang|language)$"
)


class Role(Enum):
    WORD = auto()
    TRANSLATION = auto()


@dataclass(frozen=True)
class Columns:
    """`turned` says that the header puts the word after its translation."""

    header_line: int
    word: int
    translations: list[int]
    turned: bool = False


def find_columns(rows: Sequence[Row], languages: tuple[str, str] | None, path: Path) -> Columns:
    """By the header if there is one, and otherwise by what the columns hold."""
    full = [row for row in rows if sum(map(bool, row[1])) > 1]
    width = max((len(cells) for _, cells in full), default=2)
    for at, (line, cells) in enumerate(full[:HEADER_WITHIN_ROWS]):
        header = _Header(cells, languages, Contents(full[at + 1 :], width))
        if header.is_one(first=at == 0):
            return header.columns(line, path)
    body = Contents(full, width)
    word, *translations = body.worded(range(width))
    others = (at for at in range(width) if at not in (word, *translations))
    if any(body.has_fractions(at) or (at > word and body.grades(at, word)) for at in others):
        raise InputError(f"{path} {SCORED} If the numbers are no scores, name them in a header.")
    return Columns(0, word, translations)


def first_worded(rows: Sequence[Row]) -> int:
    """The first column of a table without a header, or its second if the first numbers the rows."""
    body = Contents(rows, 2)
    return int(body.has_numbers(0) and bool(body.cells(1)) and not body.has_numbers(1))


class _Header:
    def __init__(self, cells: list[str], languages: tuple[str, str] | None, body: Contents) -> None:
        self._cells, self._languages, self._body = cells, languages, body
        self._names = [heading(cell) for cell in cells]

    def is_one(self, first: bool) -> bool:
        """Below the first row it takes both headings, lest a row such as "mot, word" pass."""
        known = [at for side in self._sides.values() for at in side]
        if len(self._sides) == len(Role):
            return len({self._names[at] for at in known}) > 1
        if not first or len(set(self._names)) < len(self._names) - self._names.count(""):
            return False
        others = [name for at, name in enumerate(self._names) if at not in known]
        notes = sum(bool(_NOTE.fullmatch(name) or _SCORE.fullmatch(name)) for name in others)
        # "en" is also a French word, and "inggris, English" an entry.
        spelt_out = [at for at, name in enumerate(self._names) if len(name) > 3]
        ours = [at for at in spelt_out if any(self._merit(at, role)[0] for role in Role)]
        if (known and notes) or (len(ours) == 1 and self._body.rows):
            return True
        languages = [
            at for at in spelt_out if self._cells[at].istitle() and readings(self._names[at])
        ]
        return not self._languages and len(languages) > 1

    def columns(self, line: int, path: Path) -> Columns:
        sides = self._sides
        taken = {at for side in sides.values() for at in side}
        free = [
            at
            for at, name in enumerate(self._names)
            if name and at not in taken and not (_NOTE.search(name) or _SCORE.search(name))
        ]
        lacking = [role for role in Role if role not in sides]
        if lacking and len(free := self._body.worded(free, len(lacking))) != len(lacking):
            raise InputError(
                f"{path}, line {line}: cannot tell which column holds the "
                f'{lacking[0].name.lower()}s. Head it "{lacking[0].name.lower()}".'
            )
        sides = sides | {role: [at] for role, at in zip(lacking, free, strict=False)}
        word, translations = sides[Role.WORD][0], sides[Role.TRANSLATION]
        if any(self._is_scored(at, word) for at in range(len(self._names)) if at not in taken):
            raise InputError(f"{path} {SCORED}")
        # Further translations may run on, under no heading.
        unheaded = []
        for at in range(translations[-1] + 1, self._body.width):
            if at < len(self._names) and self._names[at]:
                break
            unheaded.append(at)
        more = self._body.worded(unheaded, 0)
        return Columns(line, word, [*translations, *more], translations[0] < word)

    @cached_property
    def _sides(self) -> dict[Role, list[int]]:
        """The best column for each role. Numbered translations, such as "gloss 2", go together."""
        claims = [
            (merit, at, role)
            for at in range(len(self._names))
            for role in Role
            if any(merit := self._merit(at, role))
        ]
        claims.sort(key=lambda claim: claim[0], reverse=True)
        sides: dict[Role, list[int]] = {}
        for _, at, role in claims:
            if role not in sides and not any(at in side for side in sides.values()):
                sides[role] = [at]
        # Under "word, English", the words are the translations if English is the source.
        if len(sides) == 1 and any(merit[0] > 1 for merit, _, _ in claims):
            [(role, [taken])] = sides.items()
            other = Role.WORD if role == Role.TRANSLATION else Role.TRANSLATION
            spare = [at for _, at, _ in claims if at != taken and self._plain(at, role)]
            sides |= {other: spare[:1]} if spare else {}
        if best := sides.get(Role.TRANSLATION):
            sides[Role.TRANSLATION] = [
                at
                for at, name in enumerate(self._names)
                if name == self._names[best[0]] and [at] != sides.get(Role.WORD)
            ]
        return sides

    def _merit(self, at: int, role: Role) -> tuple[int, int]:
        """By a language's name; by a plain heading; and last by a code, since "id" and "no" are
        also headings of row numbers."""
        name, side = self._names[at], 0 if role == Role.WORD else 1
        numbers = self._body.has_numbers(at) and name not in ("word", "translation")
        if not name or numbers or self._is_citation(at):
            return 0, 0
        if (plain := self._plain(at, role)) or not self._languages:
            return 0, plain
        own, other = self._languages[side], self._languages[1 - side]
        # "English 2" is a heading, but "en2" is not.
        spelt = [self._cells[at], *(each for each in (name, _without_role(name)) if len(each) > 3)]
        spelt += [name] if self._cells[at].casefold().endswith("word") else []
        codes = next(filter(None, map(readings, spelt)), [])
        closeness, rival = (
            max((kinship(c, each) for c in codes), default=0) for each in (own, other)
        )
        if not closeness or closeness < rival:
            return 0, 0
        return (1 + closeness, 0) if len(name) > 3 or not _NOTE.search(name) else (0, closeness)

    def _is_citation(self, at: int) -> bool:
        """Under "Lamaholot, English, source", the last column says where an entry came from."""
        before = [name for name in self._names[:at] if name and not _NOTE.search(name)]
        return self._names[at] == "source" and len(before) > 1 and "target" not in self._names

    def _plain(self, at: int, role: Role) -> int:
        tiers = WORD_HEADINGS if role == Role.WORD else TRANSLATION_HEADINGS
        return next((10 - n for n, tier in enumerate(tiers) if _is_among(self._names[at], tier)), 0)

    def _is_scored(self, at: int, word: int) -> bool:
        name, body = self._names[at], self._body
        if not body.has_numbers(at):
            # A lexicon's scores are empty where a person added the translation.
            return name == "avgmax"
        if _SCORE.search(name) and not _NOTE.search(name):
            return "confidence" not in name or body.has_fractions(at)
        ranks = name == "rank" and body.cells(at).count("1") > 1
        unknown = not _NOTE.search(name) and body.has_fractions(at)
        return (ranks or unknown) and body.varies_within_words(at, word)


def heading(cell: str) -> str:
    """In lower case, without a number or a remark in brackets: "Source_word 2" is "source"."""
    name = re.sub(r"[\s_]+", " ", folded(cell))
    return re.sub(r"(?<=\S)(?:[ -]words?)?(?:[ -]*\d+| ?\(.*\))?[:*]?$", "", name, count=1)


def _is_among(name: str, headings: Container[str]) -> bool:
    return name in headings or name.removesuffix("s") in headings


def _without_role(name: str) -> str:
    """The language in "English gloss" or "word in English"."""
    roles = {each for tier in (*WORD_HEADINGS, *TRANSLATION_HEADINGS) for each in tier} | {"in"}
    return " ".join(part for part in name.split() if not _is_among(part, roles))
