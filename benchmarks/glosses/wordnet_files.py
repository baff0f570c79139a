"""WordNet 3.0's senses and their counts, from its `dict` folder, as wndb(5) lays it out."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

HYPERNYM, INSTANCE, USAGE = "@", "@i", ";u"


@dataclass(frozen=True)
class Synset:
    file: int
    """The lexicographer's file, such as 5 for animals: see lexnames(5)."""
    lemmas: tuple[str, ...]
    pointers: tuple[tuple[str, int], ...]
    definition: str

    def targets(self, symbol: str) -> list[int]:
        return [offset for each, offset in self.pointers if each == symbol]


@dataclass(frozen=True)
class Sense:
    noun: int | None
    """The synset's offset, or None for another part of speech."""
    number: int
    count: int


class WordnetFiles:
    def __init__(self, folder: Path) -> None:
        lines = (folder / "data.noun").read_text("utf-8").splitlines()
        self.nouns = {int(line[:8]): _synset(line) for line in lines if line[0] != " "}
        self.senses: dict[str, list[Sense]] = defaultdict(list)
        for line in (folder / "index.sense").read_text("utf-8").splitlines():
            key, offset, number, count = line.split()
            lemma, _, kind = key.partition("%")
            sense = Sense(int(offset) if kind[0] == "1" else None, int(number), int(count))
            self.senses[lemma.replace("_", " ")].append(sense)
        self.ancestors = cache(self._ancestors)

    def noun(self, name: str) -> int:
        """The offset of a sense that is written as "dog.1"."""
        lemma, _, number = name.rpartition(".")
        [offset] = [s.noun for s in self.senses[lemma] if s.noun and s.number == int(number)]
        return offset

    def _ancestors(self, offset: int) -> dict[int, int]:
        """The synset and all that it is a kind of, each with the fewest steps up to it."""
        steps = {offset: 0}
        for parent in self.nouns[offset].targets(HYPERNYM):
            for ancestor, count in self.ancestors(parent).items():
                steps[ancestor] = min(count + 1, steps.get(ancestor, count + 1))
        return steps


def _synset(line: str) -> Synset:
    head, _, definition = line.partition(" | ")
    fields = head.split()
    end = 4 + 2 * int(fields[3], 16)
    pointers = zip(fields[end + 1 :: 4], map(int, fields[end + 2 :: 4]), strict=True)
    lemmas = tuple(lemma.replace("_", " ") for lemma in fields[4:end:2])
    return Synset(int(fields[1]), lemmas, tuple(pointers), definition.strip())
