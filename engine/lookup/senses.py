"""Sorting a word's pictures by what they show.

Pictures that are plainly alike form groups. Groups then join unless they are as unlike as
strangers, so that two views of one thing stay one sense.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, spread, unit_rows
from engine.embed.english import preset_of
from engine.glosses import Names
from engine.pack.language import Language
from engine.progress import silent
from engine.reader import Reader

MOST_CLUSTERED, MOST_SENSES, SMALLEST_SHARE, FEW = 200, 6, 0.08, 8
# Among this many pictures, one that is like no other is a sense, and no mistake.
VERY_FEW = 4
# Compared by the names that fit them: those this many deviations above the usual one.
NAMES_ABOVE, USUAL_SHARE, NAMES_ALIKE, NAMES_RELATED = 2.0, 0.6, 0.45, 0.12
# Compared by their vectors: the share of pairs from different words that fall below each bar.
STRANGERS_ALIKE, STRANGERS_RELATED = 0.99, 0.85
# Nor is a bar below this share of the usual likeness within a word.
FELLOW_SHARE = 0.25
SAMPLED_WORDS, SAMPLED_IMAGES_A_WORD, FEWEST_FOR_A_CENTRE = 64, 8, 16


@dataclass(frozen=True)
class Likeness:
    """`features` gives unit rows. Pictures whose product reaches `alike` show the same thing, and
    those below `related` have nothing in common."""

    features: Callable[[Floats], Floats]
    alike: float
    related: float

    @property
    def fair(self) -> float:
        """Enough for a picture to belong with others."""
        return (self.alike + self.related) / 2


def likeness_in(reader: Reader, language: Language | None) -> Likeness | None:
    """None if nothing shows how alike strangers are: one word, of a model that is no preset."""
    if preset_of(reader.backend.manifest()):
        return by_names(reader.english.names(silent))
    pool = [language] if language else []
    if not language or len(language.slots) < FEWEST_FOR_A_CENTRE:
        pool = reader.languages()
    key = Likeness, language and language.code
    return reader.derived.get(key, lambda: by_strangers(pool), pool)


def by_names(names: Names) -> Likeness:
    """It needs no other word, and heeds what a picture shows more than how it looks."""

    def features(vectors: Floats) -> Floats:
        fits = (vectors - USUAL_SHARE * names.usual_picture) @ names.vectors.T
        fits -= fits.mean(axis=1, keepdims=True) + NAMES_ABOVE * fits.std(axis=1, keepdims=True)
        return unit_rows(fits.clip(min=0, out=fits))

    return Likeness(features, NAMES_ALIKE, NAMES_RELATED)


def by_strangers(languages: Sequence[Language]) -> Likeness | None:
    sampled = [
        (number, vectors[spread(len(vectors), SAMPLED_IMAGES_A_WORD)])
        for number, pack in enumerate(each.catalogue for each in languages)
        for points in pack.points(pack.shuffled[: max(2, SAMPLED_WORDS // len(languages))])
        for vectors in np.split(points.vectors, points.word_starts()[1:])
    ]
    sets = [vectors for _, vectors in sampled]
    if len(sets) < 2:
        return None
    vectors = np.concatenate(sets, dtype=np.float32)
    owners = np.repeat(np.arange(len(sets)), list(map(len, sets)))
    # The mean of a few words is mostly those words, and not what all pictures share.
    centre = vectors.mean(axis=0) * np.float32(len(sets) >= FEWEST_FOR_A_CENTRE)
    units = unit_rows(vectors - centre)
    table, strangers = units @ units.T, owners[:, None] < owners
    # Words of different languages may be translations, and so no strangers.
    spoken = np.array([number for number, _ in sampled])[owners]
    if (neighbours := strangers & (spoken[:, None] == spoken)).any():
        strangers = neighbours
    bars = np.quantile(table[strangers], (STRANGERS_ALIKE, STRANGERS_RELATED))
    # Where most strangers have nothing at all in common, a trace of likeness would pass the bars.
    if len(fellows := table[np.triu(owners[:, None] == owners, 1)]):
        bars = bars.clip(min=FELLOW_SHARE * np.median(fellows))
    alike, related = bars.tolist()
    return Likeness(lambda own: unit_rows(own - centre), alike, related)


def group(vectors: Floats, likeness: Likeness | None) -> tuple[list[Ints], Ints]:
    """The rows of each sense, largest sense and most typical row first; and the strays."""
    if len(vectors) < 2 or likeness is None:
        return [np.arange(len(vectors))], np.arange(0)
    sample = spread(len(vectors), MOST_CLUSTERED)
    units = likeness.features(vectors[sample])
    if not (members := _senses(units @ units.T, likeness)):
        return [], np.arange(len(vectors))

    means = np.array([units[rows].mean(axis=0) for rows in members]).T
    blocks = np.split(vectors, range(MOST_CLUSTERED, len(vectors), MOST_CLUSTERED))
    features = map(likeness.features, blocks) if len(blocks) > 1 else [units]
    fits = np.concatenate([each @ means for each in features])
    labels = np.where(fits.max(axis=1) >= likeness.fair, fits.argmax(axis=1), -1)
    for label, rows in enumerate(members):
        labels[sample[rows]] = label
    senses = [np.flatnonzero(labels == label) for label in range(len(members))]
    senses = [rows[np.argsort(-fits[rows, at], kind="stable")] for at, rows in enumerate(senses)]
    return sorted(senses, key=len, reverse=True), np.flatnonzero(labels < 0)


def _senses(products: Floats, likeness: Likeness) -> list[list[int]]:
    count = len(products)
    groups = _joined(products, [[row] for row in range(count)], likeness.alike)
    if count <= VERY_FEW and len(few := _joined(products, groups, likeness.fair)) <= 2:
        return _joined(products, few, likeness.related)
    # Among many pictures, two are alike by chance.
    fewest = max(2 if count <= FEW else 3, SMALLEST_SHARE * count)
    senses = _joined(products, [each for each in groups if len(each) >= fewest], likeness.related)
    return sorted(senses, key=len, reverse=True)[:MOST_SENSES]


def _joined(products: Floats, groups: list[list[int]], bar: float) -> list[list[int]]:
    """Average linkage, down to `bar`. Importing SciPy's would take longer than a whole lookup."""
    groups, shares = list(groups), np.zeros((len(groups), len(products)))
    for row, members in zip(shares, groups, strict=True):
        row[members] = 1 / len(members)
    table = shares @ products @ shares.T
    np.fill_diagonal(table, -np.inf)
    while table.size and table.flat[best := int(table.argmax())] >= bar:
        kept, gone = sorted(divmod(best, len(table)))
        sizes = len(groups[kept]), len(groups[gone])
        table[kept] = table[:, kept] = np.average(table[[kept, gone]], axis=0, weights=sizes)
        table[gone] = table[:, gone] = -np.inf
        groups[kept], groups[gone] = groups[kept] + groups[gone], []
    return [each for each in groups if each]
