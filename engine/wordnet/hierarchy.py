"""Which noun is a kind of which: from ImageNet's is_a file, or from a WordNet 3.0 folder."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from pathlib import Path

from engine.files.rows import DEFAULT_ENCODING, read_lines
from engine.wordnet.synsets import GAP, WNID, id_rows, malformed
from engine.wordnet.version import ENTITY, check_heading, check_landmark
from index_config.errors import InputError

NOUNS = "data.noun"
_SYNSET = re.compile(r"([0-9]{8}) [0-9]{2} n ([^|]*)\|")
# Named things have "@i" pointers instead, which ImageNet's file leaves out too.
_HYPERNYM = re.compile(r" @ ([0-9]{8}) n ")
_Links = Mapping[str, Sequence[str]]
_Edges = Iterator[tuple[int, tuple[str, ...]]]


class Hierarchy:
    def __init__(self, path: Path, encoding: str = DEFAULT_ENCODING) -> None:
        if path.is_dir():
            files = (folder / NOUNS for folder in (path, path / "dict"))
            if not (nouns := next(filter(Path.is_file, files), None)):
                raise InputError(f"{path} is no WordNet folder: it has no {NOUNS}.")
            path = nouns
        parents, children = defaultdict(list), defaultdict(list)
        for number, (parent, child) in _edges(path, encoding):
            if child == ENTITY:
                raise InputError(
                    f'{path}, line {number}: "entity" is given a parent. The parent comes first.'
                )
            check_landmark(child, path, number)
            parents[child].append(parent)
            children[parent].append(child)
        if not parents:
            raise InputError(f"{path} gives no synset a parent.")
        self.parents: _Links = dict(parents)
        self._children: _Links = dict(children)
        try:
            inner = TopologicalSorter({each: parents.get(each, ()) for each in children})
            self._top_down = list(inner.static_order())
        except CycleError as error:
            link = tuple(error.args[1][:2])
            line = next(number for number, edge in _edges(path, encoding) if edge == link)
            raise InputError(f"{path}, line {line}: {link[0]} is its own ancestor.") from None

    def upwards(self, synset: str) -> Iterator[set[str]]:
        """The synset, its parents, theirs, and so on. An ancestor can stand at several levels."""
        return _levels({synset}, self.parents)

    def descendants(self, synset: str) -> set[str]:
        return set().union(*_levels({synset}, self._children)) - {synset}

    def levels_of(self, marked: Container[str], synsets: Iterable[str]) -> dict[str, int]:
        """For each synset, bit `n` says whether a marked one stands at level `n` above it."""
        bits: dict[str, int] = {}
        for synset in chain(self._top_down, synsets):
            above = 0
            for parent in self.parents.get(synset, ()):
                above |= bits[parent]
            bits[synset] = above << 1 | (synset in marked)
        return bits


def _levels(level: set[str], links: _Links) -> Iterator[set[str]]:
    while level:
        yield level
        level = {linked for each in level for linked in links.get(each, ())}


def _edges(path: Path, encoding: str) -> _Edges:
    if path.name == NOUNS:
        return _pointers(path, encoding)
    expected = 'a parent and a child, as in "n02083346 n02084071"'
    return id_rows(path, encoding, rf"({WNID}){GAP}+({WNID})", expected)


def _pointers(path: Path, encoding: str) -> _Edges:
    for number, line in enumerate(read_lines(path, encoding), start=1):
        if synset := _SYNSET.match(line):
            for parent in _HYPERNYM.findall(synset[2]):
                yield number, (f"n{parent}", f"n{synset[1]}")
        elif line[0].isspace():
            check_heading(line, path, number)
        else:
            raise malformed(path, number, line, "a noun's offset, words, pointers and gloss")
