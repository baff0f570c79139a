"""A language's words for each noun: an Open Multilingual Wordnet file, or ImageNet's words.txt."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from engine.files.rows import read_lines, split_rows
from engine.wordnet.synsets import WNID, malformed
from engine.wordnet.version import check_heading, check_landmark
from index_config.errors import InputError
from index_config.words import spelling

_OFFSET, _WNID = re.compile(r"([0-9]{8})-([nvasr])"), re.compile(WNID)
_KIND = re.compile(r"(?:([a-z]{2,3}(?:-[\w-]+)?):)?(lemma$)?[a-z_:-]*")
_GAPS = {"GAP!", "PSEUDOGAP!"}
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_LIGATURES = re.compile("[\ufb50-\ufdff\ufe70-\ufefc]")
_EXPECTED = "an offset such as 02084071-n, a row type and a word, with tabs between them"


@dataclass(frozen=True)
class Lexicon:
    """`languages` are the codes in its header, rows and name, which can disagree."""

    path: Path
    lemmas: dict[str, list[str]]
    languages: list[str]


def read_lexicon(path: Path, encoding: str) -> Lexicon:
    lemmas: dict[str, list[str]] = {}
    languages = re.findall(r"^wn-\w+-([a-z]{3})\.tab$", path.name)
    for number, cells in split_rows(read_lines(path, encoding), "\t", path):
        offset = _OFFSET.fullmatch(cells[0])
        kind = _KIND.fullmatch(cells[1].lower()) if len(cells) > 1 else None
        if offset and kind and (len(cells) > 2 or kind[1] or kind[2]):
            if offset[2] != "n" or not kind[2]:
                continue
            synset, language, words = f"n{offset[1]}", kind[1], cells[2:3]
        elif cells[0].startswith("#"):
            check_heading(" ".join(cells), path, number)
            languages += cells[1:2] if number == 1 else ()
            continue
        elif len(cells) > 1 and _WNID.fullmatch(cells[0]):
            synset, language, words = cells[0], "en", cells[1].split(", ")
        else:
            raise malformed(path, number, " ".join(cells), _EXPECTED)
        check_landmark(synset, path, number)
        if language and language not in languages:
            languages.append(language)
        for word in words:
            if word not in _GAPS and (lemma := _tidied(word)):
                lemmas.setdefault(synset, []).append(lemma)
    if not lemmas:
        raise InputError(f"{path} has no lemma for any noun.")
    return Lexicon(path, lemmas, languages)


def _tidied(lemma: str) -> str:
    """As a person would type it. Hebrew Wordnet puts "!" before many lemmas."""
    plain = " ".join(_DIRECTION_MARKS.sub("", lemma).replace("_", " ").lstrip("!").split())
    return spelling(_LIGATURES.sub(_spelt_out, plain))


def _spelt_out(ligature: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", ligature[0])
