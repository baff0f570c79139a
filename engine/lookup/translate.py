"""Lookups: the translations of a word, and the words for a picture."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from pathlib import Path

import numpy as np

from engine.arrays import Floats
from engine.embed import Embedder
from engine.methods.avgmax import AvgMax
from engine.methods.base import Method, Ranker
from engine.methods.confidence import ranking
from engine.options import Search
from engine.pack.catalogue import Catalogue
from engine.pack.language import Language, SourceWord
from engine.results.lookups import Lookup, PictureWord, ReverseLookup, Translation
from engine.search.query import Query
from engine.search.searcher import Searcher
from engine.search.shortlist import Shortlist
from engine.store.pictures import Pictures
from index_config.errors import UnknownWordError
from index_config.schema import content_hash


def translate(
    words: Iterable[str],
    source: Language,
    target: Language,
    ranker: Ranker,
    method: Method,
    k: int,
    concreteness_source: str,
) -> Iterator[Lookup | UnknownWordError]:
    def ask(word: str) -> tuple[str, SourceWord] | UnknownWordError:
        if ranker.knows(word) and not source.matching(word):
            return word, SourceWord(word, [], source.images([]), None)
        try:
            return word, source.asked(source.find(word))
        except UnknownWordError as error:
            return error

    found, ahead = tee(map(ask, words))
    shortlists = ranker.shortlists((each[1] for each in ahead if isinstance(each, tuple)), k)
    for each in found:
        if isinstance(each, UnknownWordError):
            yield each
            continue
        (word, asked), shortlist = each, next(shortlists)
        yield Lookup(
            word=word,
            source=source.code,
            target=target.code,
            matched=tuple(source.catalogue.words[slot] for slot in asked.slots),
            images=len(asked.images),
            concreteness=asked.concreteness,
            concreteness_source=concreteness_source,
            method=method.name,
            search=shortlist.search.value,
            translations=_translations(target.catalogue, shortlist, asked.images, method, k),
        )


def _translations(
    pack: Catalogue, shortlist: Shortlist, images: Floats, method: Method, k: int
) -> tuple[Translation, ...]:
    ranked = ranking(shortlist, k)
    pictured = np.array([each.slot for each in ranked if each.slot < len(pack.words)], np.int64)
    concreteness = dict(zip(pictured.tolist(), pack.concreteness[pictured].tolist(), strict=True))
    avgmaxes = {each.slot: each.score for each in ranked} if len(images) else {}
    if not isinstance(method, AvgMax) and len(images):
        scores = Query(pack, images).exact(pictured).tolist()
        avgmaxes = dict(zip(pictured.tolist(), scores, strict=True))
    return tuple(
        Translation(
            word=shortlist.words[each.slot],
            score=_cosine(each.score) if method.gives_cosines else each.score,
            avgmax=_cosine(avgmaxes[each.slot]) if each.slot in avgmaxes else None,
            confidence=each.confidence,
            concreteness=concreteness.get(each.slot),
        )
        for each in ranked
    )


def _cosine(score: float) -> float:
    """Rounding to float16 can take a cosine just past one."""
    return min(1.0, max(-1.0, score))


def reverse(
    image: str | os.PathLike[str] | bytes,
    pictures: Pictures,
    load_embedder: Callable[[], Embedder],
    is_loaded: bool,
    searchers: Sequence[Searcher],
    search: Search,
    k: int,
) -> ReverseLookup:
    from engine.embed.images.decode import decode_image, read_image_file

    data = image if isinstance(image, bytes) else read_image_file(Path(image))
    stored = pictures.vector(content_hash(data))
    if stored is None:
        if not is_loaded:
            # A quick decoding refuses a bad file before the model takes its seconds to load.
            decode_image(data, 1)
        embedder = load_embedder()
        query = embedder.embed([embedder.prepare(decode_image(data, embedder.input_size))])
    else:
        query = stored.astype(np.float32)[None]

    words = []
    for searcher in searchers:
        language, pack = searcher.target.code, searcher.target.catalogue
        (shortlist,) = searcher.shortlists([Query(pack, query)], search, k)
        words += [
            PictureWord(pack.words[slot], language, _cosine(score), float(pack.concreteness[slot]))
            for slot, score in zip(*(each.tolist() for each in shortlist.best(k)), strict=True)
        ]
    words.sort(key=lambda word: -word.score)
    return ReverseLookup("" if isinstance(image, bytes) else os.fspath(image), tuple(words))
