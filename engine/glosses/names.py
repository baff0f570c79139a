"""A list of names with their text vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from itertools import compress
from typing import Protocol

import numpy as np

from engine.arrays import Bytes, Floats, Ints, Mask
from engine.npz import bundle, unbundle
from engine.progress import Progress
from index_config.errors import IndexFormatError


class Encoder(Protocol):
    def embed(self, texts: Sequence[str], progress: Progress = ...) -> Floats: ...


class Kind(IntEnum):
    THING = 0
    PERSON = 1
    PERSONAL = 2
    """A part of the body, or plain clothing."""
    ACTION = 3
    FEELING = 4
    QUALITY = 5
    COLOUR = 6
    DELICATE = 7
    """A thing that would be a guess or an insult beside a person: a veil, a temple, an ape."""
    OWN = 8
    """From a user's list."""
    MEDIUM = 9
    """How a picture was made, such as "clip art", which translates nothing that it shows."""


@dataclass(frozen=True, eq=False)
class Names:
    """Row `i` of each column is about `words[i]`. A link is a row of two such numbers."""

    words: list[str]
    texts: list[str]
    """What was embedded for each word, such as "a lamp" or "someone swimming"."""
    vectors: Floats
    kinds: Bytes
    priors: Floats
    """How readily a person says each word, as a log probability plus a constant."""
    broader: Ints
    """Links from a name to one that could be said in its place, as "lamp" for "table lamp"."""
    broader_weights: Floats
    synonyms: Ints
    """Links in both directions."""
    usual_picture: Floats
    """The model's mean vector for pictures of all kinds, or zeros where that is not known."""
    bias: Floats
    """Taken from every query, so that no name fits all pictures. Zeros where it is not known."""
    damping: Floats
    """The directions in which pictures vary most, scaled for `fits.damped`. It may have no rows."""
    prompts: Sequence[str]
    """The sentences that each text was put in. Its vector is their mean."""
    preset: str | None
    """None for any other model."""

    def __len__(self) -> int:
        return len(self.words)

    def joined(self, other: "Names") -> "Names":
        """These names and then the other's, which replace any that are spelt the same."""
        replaced = set(other.words)
        return self.only(np.array([word not in replaced for word in self.words], np.bool_)) + other

    def only(self, kept: Mask) -> "Names":
        rows = np.cumsum(kept) - 1
        broader, synonyms = (kept[links].all(axis=1) for links in (self.broader, self.synonyms))
        return replace(
            self,
            words=list(compress(self.words, kept)),
            texts=list(compress(self.texts, kept)),
            vectors=self.vectors[kept],
            kinds=self.kinds[kept],
            priors=self.priors[kept],
            broader=rows[self.broader[broader]],
            broader_weights=self.broader_weights[broader],
            synonyms=rows[self.synonyms[synonyms]],
        )

    def __add__(self, other: "Names") -> "Names":
        return replace(
            self,
            words=self.words + other.words,
            texts=self.texts + other.texts,
            vectors=np.concatenate((self.vectors, other.vectors)),
            kinds=np.concatenate((self.kinds, other.kinds)),
            priors=np.concatenate((self.priors, other.priors)),
            broader=np.concatenate((self.broader, other.broader + len(self))),
            broader_weights=np.concatenate((self.broader_weights, other.broader_weights)),
            synonyms=np.concatenate((self.synonyms, other.synonyms + len(self))),
        )

    def to_bytes(self) -> bytes:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        about = {key: arrays.pop(key) for key in ("words", "texts", "prompts", "preset")}
        return bundle(about, arrays | {"vectors": self.vectors.astype(np.float16)})

    @classmethod
    def from_bytes(cls, data: bytes | None) -> "Names":
        try:
            about, arrays = unbundle(data, "list of names")
            about.update(arrays, vectors=arrays["vectors"].astype(np.float32))
            return cls(**about)
        except (IndexFormatError, KeyError, TypeError):
            raise IndexFormatError("A stored list of names is missing or damaged.") from None
