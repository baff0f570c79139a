"""What each of a sheet's columns holds, by its heading."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import product
from pathlib import Path

from engine.files.columns import TRANSLATION_HEADINGS, WORD_HEADINGS
from index_config.errors import InputError
from index_config.languages import kinship, language_code, readings
from index_config.variants import unaccented
from index_config.words import folded
from ingest.tables.rows import IMAGE_COLUMNS, WORD_COLUMNS


class Role(StrEnum):
    WORD = "word"
    SENSE = "sense"
    GLOSS = "gloss"
    PART_OF_SPEECH = "pos"
    PHOTO = "photo"
    PAGE_URL = "page_url"
    PAGE_TEXT = "page_text"
    LICENCE = "licence"
    AUTHOR = "author"
    IGNORED = "ignore"


def _plain(heading: str) -> str:
    """Without case, accents or punctuation: "Part-of-Speech:" is "part of speech"."""
    return " ".join(re.sub(r"[_\W]+", " ", unaccented(folded(heading)).replace("(s)", "")).split())


def _names(*lists: Sequence[str] | str) -> frozenset[str]:
    names = (each.split(", ") if isinstance(each, str) else each for each in lists)
    return frozenset(_plain(name).replace(" ", "") for own in names for name in own)


_PICTURES = (
    "photo, photograph, picture, pic, image, illustration, foto, imagen, imagem, bild, gambar"
)
# Surest first: a column of a later tier is used only if no earlier one is there. The two-letter
# names are the field markers of Toolbox.
_TIERS: dict[Role, Sequence[frozenset[str]]] = {
    Role.WORD: (
        _names(WORD_HEADINGS[0], "lx"),
        _names(
            WORD_HEADINGS[1], "lexeme form, citation form, lexical entry, lexical item, vedette"
        ),
        *map(_names, WORD_COLUMNS[1:]),
        _names("form, orthography"),
    ),
    Role.SENSE: (
        _names("sense, sense label, sn, sens, sentido, acepción, homonym, homograph, hm"),
    ),
    Role.GLOSS: (
        _names(*TRANSLATION_HEADINGS[:3], "ge, glose, glosa, significado, bedeutung")
        - {"target", "candidate"},
        _names("definition, def, definición, definição"),
    ),
    Role.PART_OF_SPEECH: (
        _names(
            "pos, ps, part of speech, parts of speech, word class, grammatical category, "
            "grammatical info, gram cat, lexical category, word type, upos, partie du discours, "
            "catégorie grammaticale, categoría gramatical, classe gramatical, wortart, kelas kata"
        ),
    ),
    Role.PHOTO: (_names(_PICTURES, "pc"), *map(_names, IMAGE_COLUMNS[1:]), _names("file, media")),
    Role.PAGE_URL: (_names("page url"),),
    Role.PAGE_TEXT: (_names("page text"),),
    Role.LICENCE: (_names("licence, license, photo licence, photo license"),),
    Role.AUTHOR: tuple(map(_names, ("photographer", "author", "photo credit, photo by", "credit"))),
    Role.IGNORED: (_names("ignore"),),
}
_SEVERAL = Role.SENSE, Role.GLOSS, Role.PHOTO, Role.IGNORED
_TRAILERS = {
    Role.SENSE: re.compile(r"(number|num|no|nr|id)$"),
    Role.PHOTO: re.compile(r"(file)?(name|path|url|link)?$"),
}
_LINKS = frozenset(["in", "into"])
LONGEST_HEADING = 60


@dataclass(frozen=True)
class Column:
    """`language` is that of a gloss. `given` says that the user named the column's role."""

    at: int
    heading: str
    role: Role
    language: str = ""
    tier: int = 0
    given: bool = False


Roles = dict[tuple[Role, str], list[str]]
"""The headings that the user gave to each role, and for a gloss, to each language."""


def named_roles(
    columns: Mapping[str, str | Sequence[str]], word: str | None, image: str | None
) -> Roles:
    """The keys of `columns` are roles, such as "word" or "gloss:fr"."""
    roles: Roles = {}
    for key, headings in (*columns.items(), ("word", word or ()), ("photo", image or ())):
        name, _, language = key.partition(":")
        if not (role := role_named(name)) or (language and role != Role.GLOSS):
            raise InputError(f'"{key}" is no role for a column. Use {", ".join(Role)}.')
        if listed := [headings] if isinstance(headings, str) else list(headings):
            roles.setdefault((role, language and language_code(language)), []).extend(listed)
    return roles


class Headings:
    def __init__(self, source: str, target: str, roles: Roles) -> None:
        self._source, self._target = source, target
        self._given = {
            _key(each): (role, code, each) for (role, code), own in roles.items() for each in own
        }

    def is_header(self, cells: Sequence[str]) -> bool:
        roles = {each.role for each in self._candidates(cells)} - {Role.IGNORED}
        return Role.WORD in roles and len(roles) > 1

    def is_partly_header(self, cells: Sequence[str]) -> bool:
        return sum(map(bool, cells)) > 1 and bool(self._candidates(cells))

    def missing(self, cells: Sequence[str]) -> list[str]:
        """The headings that the user named, and that are not there."""
        present = set(map(_key, cells))
        return [typed for key, (_, _, typed) in self._given.items() if key not in present]

    def columns(self, cells: Sequence[str], path: Path) -> list[Column]:
        """Those that are used."""
        found = self._candidates(cells)
        best: dict[tuple[Role, str], int] = {}
        for each in found:
            key = each.role, each.language
            best[key] = min(each.tier, best.get(key, each.tier))
        used = [each for each in found if each.tier == best[each.role, each.language]]
        for role in set(Role).difference(_SEVERAL):
            if len(rivals := [each.heading for each in used if each.role == role]) > 1:
                raise InputError(
                    f'{path} has more than one column for "{role}": {", ".join(rivals)}. '
                    "Name the one to use with `columns`."
                )
        return [each for each in used if each.role != Role.IGNORED]

    def _candidates(self, cells: Sequence[str]) -> list[Column]:
        found = (self._column(at, cell) for at, cell in enumerate(cells) if cell)
        return [each for each in found if each]

    def _column(self, at: int, cell: str) -> Column | None:
        if given := self._given.get(_key(cell)):
            role, code, _ = given
            if role == Role.GLOSS:
                named = _meaning(cell)
                code = code or (named and named[2]) or self._target
            return Column(at, cell, role, code, tier=-1, given=True)
        if len(cell) > LONGEST_HEADING or not (meaning := _meaning(cell)):
            return None
        named_role, tier, code = meaning
        if named_role == Role.IGNORED:
            return None
        own = bool(code) and kinship(code, self._source) > 0
        if named_role is None:
            # A language's name alone: the words, or their glosses.
            return (
                Column(at, cell, Role.WORD, tier=len(_TIERS[Role.WORD]))
                if own
                else Column(at, cell, Role.GLOSS, code)
            )
        if named_role == Role.WORD and code and not own:
            return Column(at, cell, Role.GLOSS, code)
        if named_role == Role.GLOSS:
            return None if own else Column(at, cell, named_role, code or self._target, tier)
        return Column(at, cell, named_role, tier=tier)


def role_named(name: str) -> Role | None:
    found = _role(_plain(name).replace(" ", ""))
    return found[0] if found else None


def _key(heading: str) -> str:
    return _plain(heading) or heading.strip()


def _role(name: str) -> tuple[Role, int] | None:
    for role, tiers in _TIERS.items():
        bare = re.sub(r"\d+$", "", name) if role in (Role.GLOSS, Role.PHOTO) else name
        forms = [bare, bare.removesuffix("s"), bare.removesuffix("es")]
        for form, (tier, names) in product(forms, enumerate(tiers)):
            if form in names:
                return role, tier
        # Beside "Image", an "Image URL" is where the same picture came from.
        if role in _TRAILERS and any(_TRAILERS[role].sub("", each) in tiers[0] for each in forms):
            return role, len(tiers) if role == Role.PHOTO else 0
    return None


@lru_cache(1024)
def _meaning(heading: str) -> tuple[Role | None, int, str] | None:
    """Its role and tier, and any language that it names, as in "Gloss (French)" or "French"."""
    parts = _plain(heading).split()
    if found := _role("".join(parts)):
        return *found, ""
    words = [each for each in re.split(r"[\s_():.,/]+", heading) if each and not each.isdecimal()]
    for cut in range(1, len(words)):
        for name, rest in ((words[:cut], words[cut:]), (words[cut:], words[:cut])):
            found = _role(_plain(" ".join(name)).replace(" ", ""))
            language = " ".join(each for each in rest if each.lower() not in _LINKS)
            if found and found[0] in (Role.WORD, Role.GLOSS) and (code := _language(language, 2)):
                return *found, code
    if code := _language(" ".join(words), 4):
        return None, 0, code
    # A remark in brackets.
    bare = re.sub(r"\s*[(\[].*[)\]]\W*$", "", heading)
    return _meaning(bare) if bare and bare != heading else None


def _language(text: str, shortest: int) -> str:
    """Only a widely written one: "Tag", "Note" and "Date" are all some language's name or code."""
    if len(text) < shortest or text.casefold() in ("id", "no"):
        return ""
    return next((code for code in readings(text) if len(code.partition("-")[0]) == 2), "")
