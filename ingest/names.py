"""The words that photographs are named for, as in `cù.jpg` and `cù (2).jpg`."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from index_config.words import spelling
from ingest.archives import is_picture_name
from ingest.litter import is_litter

UNNAMED = "named by a camera, not for a word"
# What Windows, macOS and browsers add to tell a second file from the first.
_COPY = re.compile(r"(\s*\(\d+\)| - copy| copy( \d+)?)+$", re.IGNORECASE)
_NUMBER = re.compile(r"(?P<word>.*?\D)(?P<gap>[\s_.-]*)(?<!\d)(?P<number>\d{1,3})")
_CAMERA = re.compile(
    r"(_?(img|dsc[a-z]?|pxl|mvimg|dcim|imag|pict|gopr|dji|sam|cimg|p|photo)[\s_-]*e?\d{4,}.*"
    r"|(whatsapp image|screenshot|screen shot|signal)[\s_-]+\d{4}.*|\d{8}[_-]\d{4,}.*|\d{10,}"
    r"|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})",
    re.IGNORECASE,
)


def listed(text: str) -> list[str]:
    """The distinct items of "madadh-ruadh; sionnach", or of a cell with one on each line."""
    items = (spelling(each) for each in re.split(r"[;；؛\r\n]", text))
    return list(dict.fromkeys(" ".join(each.split("\t")) for each in items if each))


def stem(name: str) -> str:
    """Without its ending, or the two that it gets where the system hides the first."""
    while is_picture_name(name) and "." in name[1:]:
        name = name.rpartition(".")[0]
    return spelling(name)


def words_of_files(names: Iterable[str], known: Collection[str] = ()) -> dict[str, list[str]]:
    """The words that each file of one folder is named for, which a camera's name has none of.

    A number at the end may be part of the word, as in "covid-19" or the tone of "ma3". So it is
    dropped only where the other names, or the `known` words, show it to count pictures.
    """
    stems = {name: _COPY.sub("", stem(name)) or stem(name) for name in names}
    plain = set(stems.values())
    numbered = {text: found for text in plain if (found := _NUMBER.fullmatch(text))}
    series = Counter(found["word"] for found in numbered.values() if found["gap"])

    def word(text: str) -> str:
        if not (found := numbered.get(text)) or text in known:
            return text
        bare = found["word"]
        counts = found["gap"] and (series[bare] > 1 or int(found["number"]) == 1)
        return bare if counts or bare in plain or (found["gap"] and bare in known) else text

    return {
        name: [] if _CAMERA.fullmatch(text) else listed(word(text)) for name, text in stems.items()
    }


@dataclass(frozen=True)
class SortedFiles:
    """By file name: the `words` of each picture, and the cause for each file that is `left_out`."""

    words: dict[str, list[str]]
    left_out: dict[str, str]


def sort_files(names: Iterable[str], known: Collection[str] = ()) -> SortedFiles:
    """Of a folder's files, named from inside it: `cù (2).jpg`, or `cù/1.jpg`. Litter is dropped."""
    files = [name for name in names if not any(map(is_litter, name.split("/")))]
    pictures = list(filter(is_picture_name, files))
    words = words_of_files((name for name in pictures if "/" not in name), known)
    words |= {name: [spelling(name.partition("/")[0])] for name in pictures if "/" in name}
    causes = {name: UNNAMED if name in words else "not an image" for name in files}
    return SortedFiles(
        {name: words[name] for name in pictures if words[name]},
        {name: cause for name, cause in causes.items() if not words.get(name)},
    )
