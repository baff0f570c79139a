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

_OFFSET, _ENGLISH = re.compile(r"([0-9]{8})-([nvasr])"), re.compile(rf"({WNID})[\t ](.+)")
_KIND = re.compile(r"(?:([a-z]{2,3}(?:-[\w-]+)?):)?(lemma$)?[\w:-]*")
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
        if offset and len(cells) > 1 and (kind := _KIND.fullmatch(cells[1].lower())):
            if offset[2] != "n" or not kind[2]:
                continue
            synset, language, words = f"n{offset[1]}", kind[1], cells[2:3]
        elif cells[0].startswith("#"):
            check_heading(" ".join(cells), path, number)
            languages += cells[1:2] if number == 1 else ()
            continue
        elif english := _ENGLISH.fullmatch("\t".join(cells)):
            synset, language, words = english[1], "en", english[2].split(", ")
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
    plain = _DIRECTION_MARKS.sub("", lemma).replace("_", " ").lstrip("!")
    return spelling(_LIGATURES.sub(_spelt_out, plain))


def _spelt_out(ligature: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", ligature[0])
