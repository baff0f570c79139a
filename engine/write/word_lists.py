"""A language's own candidates: words that have no pictures, kept with their text vectors."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.arrays import PRODUCTS_PER_BLOCK, Doubles
from engine.embed import TextEncoder
from engine.glosses import Glosser, Names, own_names
from engine.npz import bundle, unbundle
from engine.progress import Progress
from index_config.documents import Documents, word_list_language, word_list_name
from index_config.errors import DamageError, IndexFormatError

Listing = tuple[str, str]
"""A word, and the text that is embedded for it: an English gloss, or else the word itself."""
Files = Mapping[str, Sequence[Listing]]
"""What each ingested list gave, by its origin."""


@dataclass(frozen=True, eq=False)
class Meanings:
    """Distinct texts, as the `words` of `names`, each rated like the nearest English name."""

    names: Names
    concreteness: Doubles

    @classmethod
    def embedded(
        cls, texts: Sequence[str], encoder: TextEncoder, english: Names, progress: Progress
    ) -> Self:
        names = own_names(texts, encoder, english, progress=progress)
        step = max(1, PRODUCTS_PER_BLOCK // len(english))
        blocks = np.split(names.vectors, range(step, len(names), step))
        nearest = np.concatenate([(each @ english.vectors.T).argmax(axis=1) for each in blocks])
        return cls(names, Glosser(english).concreteness[nearest])

    def __add__(self, other: "Meanings") -> "Meanings":
        return Meanings(self.names + other.names, np.append(self.concreteness, other.concreteness))

    def of(self, listings: Sequence[Listing]) -> "Meanings":
        """A row for each listing, under its word."""
        places, own = {text: row for row, text in enumerate(self.names.words)}, self.names
        rows = [places[text] for _, text in listings]
        names = replace(
            own,
            words=[word for word, _ in listings],
            texts=[own.texts[row] for row in rows],
            vectors=own.vectors[rows],
            kinds=own.kinds[rows],
            priors=own.priors[rows],
        )
        return Meanings(names, self.concreteness[rows])


@dataclass(frozen=True, eq=False)
class OwnWords:
    """One language's lists. A word may be listed with several glosses."""

    files: Files
    meanings: Meanings

    @property
    def listings(self) -> list[Listing]:
        return _listings(self.files)

    @property
    def words(self) -> set[str]:
        return {word for word, _ in self.listings}

    def to_bytes(self) -> bytes:
        # One archive inside another would let a file that was cut short pass for the inner one.
        about, arrays = unbundle(self.meanings.names.to_bytes(), "list of words")
        arrays["concreteness"] = self.meanings.concreteness
        return bundle(about | {"files": self.files}, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            about, arrays = unbundle(data, "list of words")
            files = {file: list(map(tuple, rows)) for file, rows in about.pop("files").items()}
            concreteness = arrays.pop("concreteness")
            return cls(files, Meanings(Names.from_bytes(bundle(about, arrays)), concreteness))
        except (IndexFormatError, KeyError):
            raise DamageError("A list of words in the index is damaged") from None


def listed_languages(documents: Documents) -> list[str]:
    return sorted(filter(None, map(word_list_language, documents.names())))


def read_own(documents: Documents, code: str) -> OwnWords | None:
    data = documents.read(word_list_name(code))
    return None if data is None else OwnWords.from_bytes(data)


def store(
    documents: Documents,
    code: str,
    files: Files,
    held: Meanings | None,
    embed: Callable[[list[str]], Meanings] | None = None,
) -> None:
    """Make these the language's lists. `embed` is given just the texts that are not `held`."""
    if not (files := {file: rows for file, rows in files.items() if rows}):
        documents.delete(word_list_name(code))
        return
    texts = dict.fromkeys(text for _, text in _listings(files))
    known = set(held.names.words if held else ())
    if new := [text for text in texts if text not in known]:
        assert embed
        held = held + embed(new) if held else embed(new)
    assert held
    own = OwnWords(files, held.of([(text, text) for text in texts]))
    documents.write(word_list_name(code), own.to_bytes())


def remove_listed(documents: Documents, code: str, words: Collection[str]) -> None:
    if (own := read_own(documents, code)) and not own.words.isdisjoint(words):
        going = set(words)
        files = {
            file: [each for each in rows if each[0] not in going]
            for file, rows in own.files.items()
        }
        store(documents, code, files, own.meanings)


def merge_word_lists(destination: Documents, code: str, data: bytes) -> None:
    """Add another index's lists. The destination keeps its own reading of a file that both have."""
    theirs, ours = OwnWords.from_bytes(data), read_own(destination, code)
    if ours is None:
        destination.write(word_list_name(code), data)
    elif theirs.files.keys() - ours.files.keys():
        store(destination, code, {**theirs.files, **ours.files}, theirs.meanings + ours.meanings)


def _listings(files: Files) -> list[Listing]:
    """In an order that owes nothing to the index's history."""
    return sorted({each for rows in files.values() for each in rows})
