"""The words for a picture."""

from collections.abc import Iterable, Sequence

from engine.arrays import Floats
from engine.lookup.guessers import cosine
from engine.methods.base import Listed
from engine.options import Search
from engine.results.lookups import PictureWord
from engine.search.query import Query
from engine.search.searcher import Searcher


def by_pictures(
    query: Floats, searchers: Sequence[Searcher], search: Search, k: int
) -> tuple[PictureWord, ...]:
    words = []
    for searcher in searchers:
        language, pack = searcher.target.code, searcher.target.catalogue
        (shortlist,) = searcher.shortlists([Query(pack, query)], search, k)
        words += [
            PictureWord(pack.words[slot], language, cosine(score), float(pack.concreteness[slot]))
            for slot, score in zip(*(each.tolist() for each in shortlist.best(k)), strict=True)
        ]
    return tuple(sorted(words, key=lambda word: -word.score))


def from_lists(
    query: Floats, lists: Iterable[Listed], k: int, min_concreteness: float | None
) -> tuple[PictureWord, ...]:
    return tuple(
        PictureWord(
            each.word, listed.code, each.score, each.concreteness or 0, True, each.confidence
        )
        for listed in lists
        for each in next(listed.translations([query], k, min_concreteness))
    )
