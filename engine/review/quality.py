"""The image-quality table of Hewitt et al. (2018): good pictures by their word's concreteness."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from engine.results.reviews import ImageQuality, Standing

BUCKETS, CUTS = ("1-2", "2-3", "3-4", "4-5"), (2, 3, 4)


def quality_table(
    lang: str, words: Sequence[Standing], ratings: Mapping[str, float]
) -> list[ImageQuality]:
    """A rating on a boundary belongs to the higher bucket."""
    groups: dict[str, list[Standing]] = {bucket: [] for bucket in BUCKETS}
    for each in words:
        groups[BUCKETS[bisect_right(CUTS, ratings[each.word])]].append(each)
    return [_row(lang, name, group) for name, group in [*groups.items(), ("all", words)]]


def _row(lang: str, bucket: str, words: Sequence[Standing]) -> ImageQuality:
    good = sum(len(each.good) for each in words)
    judged = good + sum(len(each.bad) for each in words)
    return ImageQuality(lang, bucket, len(words), judged, good, good / judged if judged else None)
