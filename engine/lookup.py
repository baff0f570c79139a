"""Lookups: the translations of a word, and the words for a picture."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from pathlib import Path

import numpy as np

from engine.embed import Embedder
from engine.pack.pack import Pack
from engine.results import Lookup, PictureWord, ReverseLookup, Translation
from engine.search.options import Method, Search
from engine.search.ranking import ranking
from engine.search.scoring import Query, Scoring
from engine.search.searcher import Proposal, Searcher
from engine.store.pictures import Pictures
from engine.vocabulary import Vocabulary
from index_config.errors import UnknownWordError
from index_config.schema import content_hash


def translate(
    words: Iterable[str],
    source: Vocabulary,
    searcher: Searcher,
    method: Method,
    scoring: Scoring,
    search: Search,
    k: int,
    concreteness_source: str,
) -> Iterator[Lookup | UnknownWordError]:
    def find(word: str) -> tuple[str, list[int]] | UnknownWordError:
        try:
            return word, source.find(word)
        except UnknownWordError as error:
            return error

    pack = searcher.target.pack
    found, ahead = tee(map(find, words))
    queries = (scoring(source.images(each[1])) for each in ahead if isinstance(each, tuple))
    proposals = searcher.proposals(queries, search, k)
    for each in found:
        if isinstance(each, UnknownWordError):
            yield each
            continue
        (word, slots), proposal = each, next(proposals)
        yield Lookup(
            word=word,
            source=source.language,
            target=searcher.target.language,
            matched=tuple(source.pack.words[slot] for slot in slots),
            images=len(proposal.query.images),
            concreteness=source.concreteness(slots),
            concreteness_source=concreteness_source,
            method=method.value,
            search=proposal.search.value,
            translations=_translations(pack, proposal, method, k),
        )


def _translations(
    pack: Pack, proposal: Proposal, method: Method, k: int
) -> tuple[Translation, ...]:
    ranked, images = ranking(proposal, k), proposal.query.images
    avgmaxes = [each.score for each in ranked]
    if method != Method.AVGMAX:
        slots = np.array([each.slot for each in ranked], np.int64)
        avgmaxes = Query(pack, images).exact(slots).tolist()
    return tuple(
        Translation(
            word=pack.words[each.slot],
            score=each.score if method == Method.CALIBRATED else _cosine(each.score),
            avgmax=_cosine(avgmax),
            confidence=each.confidence,
            concreteness=float(pack.concreteness[each.slot]),
        )
        for each, avgmax in zip(ranked, avgmaxes, strict=True)
    )


def _cosine(score: float) -> float:
    """Rounding to float16 can take a cosine just past one."""
    return min(1.0, max(-1.0, score))


def reverse(
    image: str | os.PathLike[str] | bytes,
    pictures: Pictures,
    load_embedder: Callable[[], Embedder],
    searchers: Sequence[Searcher],
    search: Search,
    k: int,
) -> ReverseLookup:
    from engine.embed.decode import decode_image, read_image_file

    data = image if isinstance(image, bytes) else read_image_file(Path(image))
    stored = pictures.vector(content_hash(data))
    if stored is None:
        # A quick decoding refuses a bad file before the model takes its seconds to load.
        decode_image(data, 1)
        embedder = load_embedder()
        query = embedder.embed([embedder.prepare(decode_image(data, embedder.input_size))])
    else:
        query = stored.astype(np.float32)[None]

    words = []
    for searcher in searchers:
        language, pack = searcher.target.language, searcher.target.pack
        (proposal,) = searcher.proposals([Query(pack, query)], search, k)
        words += [
            PictureWord(each.word, language, each.score, each.concreteness)
            for each in _translations(pack, proposal, Method.AVGMAX, k)
        ]
    words.sort(key=lambda word: -word.score)
    return ReverseLookup("" if isinstance(image, bytes) else os.fspath(image), tuple(words))
