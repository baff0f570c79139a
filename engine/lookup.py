"""Lookups: translations of a word, words for a picture, and the evidence behind a word."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from pathlib import Path

import numpy as np

from engine.embed import Embedder
from engine.results import Entry, Lookup, PictureWord, ReverseLookup, StoredImage, Translation
from engine.search.options import Method, Search
from engine.search.searcher import Searcher
from engine.store.pictures import Pictures
from engine.vocabulary import Vocabulary
from index_config.errors import UnknownWordError
from index_config.schema import content_hash


def translate(
    words: Iterable[str],
    source: Vocabulary,
    searcher: Searcher,
    method: Method,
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
    queries = (source.images(each[1]) for each in ahead if isinstance(each, tuple))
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
            images=len(proposal.images),
            concreteness=source.concreteness(slots),
            concreteness_source=concreteness_source,
            method=method.value,
            search=proposal.search.value,
            translations=tuple(
                Translation(pack.words[slot], score, score, float(pack.concreteness[slot]))
                for slot, score in searcher.ranking(proposal, k)
            ),
        )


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
        (proposal,) = searcher.proposals([query], search, k)
        words += [
            PictureWord(pack.words[slot], language, score, float(pack.concreteness[slot]))
            for slot, score in searcher.ranking(proposal, k)
        ]
    words.sort(key=lambda word: -word.score)
    return ReverseLookup("" if isinstance(image, bytes) else os.fspath(image), tuple(words))


def entries(word: str, vocabulary: Vocabulary, concreteness_source: str) -> tuple[Entry, ...]:
    found = []
    for slot in vocabulary.find(word):
        (points,) = vocabulary.pack.points(np.array([slot]))
        evidence = zip(points.hashes, points.origins, points.ranks.tolist(), strict=True)
        found.append(
            Entry(
                word=points.words[0],
                lang=vocabulary.language,
                concreteness=float(points.concreteness[0]),
                concreteness_source=concreteness_source,
                images=tuple(StoredImage(key.tobytes().hex(), *rest) for key, *rest in evidence),
            )
        )
    return tuple(found)
