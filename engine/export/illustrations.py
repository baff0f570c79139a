"""The picture that suits each sense, at the size that suits the book."""

import io
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.kernels.products import products
from engine.kernels.threads import overlapped
from engine.lookup.credits import public_text, web_link
from engine.lookup.evidence import points_by_word
from engine.pack.language import Language
from engine.progress import Progress
from engine.results.lexicon import LexiconEntry
from engine.results.reviews import Standing
from engine.results.words import Picture
from engine.store.points import Points, hex_list

SENSES_PER_READ, PICTURES_TRIED = 64, 3
PIXELS_A_MILLIMETRE = 300 / 25.4
LARGEST_MM, SMALLEST_MM = 42, 24
FULL_SIZE_PICTURES = 500


@dataclass(frozen=True)
class Credit:
    """A file's name is no credit, and on a card it would give the answer away."""

    author: str
    licence: str
    link: str

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.author, self.licence, self.link)))

    def __bool__(self) -> bool:
        return bool(str(self))


@dataclass(frozen=True)
class Illustration:
    picture: Picture
    thumbnail: bytes

    @property
    def file_name(self) -> str:
        return f"pictolex-{self.picture.content_hash}.jpg"

    @property
    def credit(self) -> Credit:
        picture = self.picture
        link = web_link(picture.page_url) or web_link(picture.origin)
        return Credit(public_text(picture.author), public_text(picture.licence), link)


@dataclass(frozen=True)
class Plate:
    jpeg: bytes
    width: int
    height: int


class Plates:
    """Makes a book's pictures as they are written, so that few are held at once.

    They have 300 pixels to the inch at `millimetres`, which is less in a book with many.
    `small` collects those whose best copy has under half of that.
    """

    def __init__(
        self, count: int, enlarged: Callable[[Picture, int], bytes | None], progress: Progress
    ) -> None:
        fitting = LARGEST_MM * math.sqrt(FULL_SIZE_PICTURES / max(count, FULL_SIZE_PICTURES))
        self.millimetres = max(SMALLEST_MM, int(fitting))
        self.small: set[str] = set()
        self._enlarged, self._progress = enlarged, progress

    def of(self, illustrations: Sequence[Illustration], scale: int = 1) -> Iterator[Plate]:
        from PIL import Image

        side = math.ceil(self.millimetres * PIXELS_A_MILLIMETRE)

        def made(each: Illustration) -> Plate:
            jpeg = self._enlarged(each.picture, scale * side) or each.thumbnail
            size = Image.open(io.BytesIO(jpeg)).size
            if 2 * max(size) < side:
                self.small.add(each.file_name)
            return Plate(jpeg, *size)

        for done, plate in enumerate(overlapped(lambda some: map(made, some), illustrations), 1):
            self._progress("Preparing pictures", done, len(illustrations))
            yield plate


def illustrate(
    senses: Iterable[LexiconEntry],
    source: Language | None,
    target: Language | None,
    judged: Mapping[str, Standing],
    thumbnail: Callable[[bytes], bytes | None],
    credited: Callable[[Points, int], Picture],
) -> Iterator[Illustration | None]:
    """One of each sense's own pictures. A sense is given as its first translation."""

    def chosen(sense: LexiconEntry, ours: Points, theirs: Points | None) -> Illustration | None:
        standing = judged.get(sense.word, Standing(sense.word))
        for row in _best_first(ours, set(sense.pictures), theirs, standing)[:PICTURES_TRIED]:
            if jpeg := thumbnail(ours.hashes[row].tobytes()):
                return Illustration(credited(ours, row), jpeg)
        return None

    remaining = iter(senses)
    while batch := list(islice(remaining, SENSES_PER_READ)):
        ours = points_by_word(source, (each.word for each in batch))
        theirs = points_by_word(target, (each.translation for each in batch))
        for each in batch:
            points = ours.get(each.word)
            yield chosen(each, points, theirs.get(each.translation)) if points else None


def _best_first(
    ours: Points, wanted: set[str], theirs: Points | None, standing: Standing
) -> list[int]:
    """Those judged good, then those most like the translation's pictures, or else like each other.

    Disputed ones come last, and none is judged bad.
    """
    hashes, usable = hex_list(ours.hashes), wanted.difference(standing.bad)
    rows = [row for row, image in enumerate(hashes) if image in usable]
    if len(rows) < 2:
        return rows
    examples = theirs.vectors if theirs else ours.vectors[rows]
    centre = examples.mean(axis=0, dtype=np.float32, keepdims=True)
    likeness = products(ours.vectors.astype(np.float32), centre)[:, 0]
    good, disputed = standing.good, standing.disputed_pictures
    return sorted(rows, key=lambda r: (hashes[r] not in good, hashes[r] in disputed, -likeness[r]))
