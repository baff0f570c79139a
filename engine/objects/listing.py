"""From a corpus to its words for physical objects, and to a word list."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from engine.arrays import Doubles, Ints
from engine.files.corpus import read_tokens, tokens_of
from engine.files.rows import DEFAULT_ENCODING
from engine.files.word_list import read_word_list
from engine.files.write_rows import TABLE_FORMATS, ending_of, write_records
from engine.objects.census import Census
from engine.objects.defaults import BY_PATTERNS, LEAST_COUNT, PATTERNS, SEEDS
from engine.objects.patterns import read_patterns
from engine.objects.similarity import context_vectors, seed_similarity
from engine.progress import Progress, silent
from index_config.errors import InputError
from index_config.layout import File
from index_config.outputs import check_ending, writing

# The paper's 20,000 came from the web. A small corpus has far fewer objects than that.
BY_SIMILARITY, SIMILAR_SHARE, FEWEST_SIMILAR = 20_000, 0.1, 20
LEAST_MATCHES = 2
LIST_ENDINGS = (".txt", *map(ending_of, TABLE_FORMATS))
_ENGLISH, LEAST_ENGLISH_SHARE = ("the", "of", "and", "is", "was", "with", "that", "this"), 0.02


@dataclass(frozen=True)
class ObjectWord:
    """`pattern_score` is the share of its `count` that fills a slot. It is None unless the word was
    chosen by patterns, and so is `similarity` unless it was chosen by that."""

    word: str
    count: int
    pattern_score: float | None
    similarity: float | None


@dataclass(frozen=True)
class ObjectWords:
    """Those chosen by patterns come first. The corpus has `candidates` that are common enough, and
    `seeds` are among them. `inputs` are the files that were read."""

    words: tuple[ObjectWord, ...]
    tokens: int
    candidates: tuple[str, ...]
    seeds: tuple[str, ...]
    inputs: tuple[Path, ...] = field(default=(), compare=False, repr=False)


def object_words(
    corpus: File | Iterable[File],
    *,
    patterns: File | None = None,
    seeds: File | None = None,
    by_patterns: int = BY_PATTERNS,
    by_similarity: int | None = None,
    min_count: int = LEAST_COUNT,
    encoding: str = DEFAULT_ENCODING,
    progress: Progress = silent,
) -> ObjectWords:
    """`encoding` is the corpus's. The default patterns and seeds are used only on English."""
    if min(by_patterns, by_similarity or 0, min_count) < 0:
        raise InputError("`by_patterns`, `by_similarity` and `min_count` cannot be negative.")
    files = [Path(each) for each in ([corpus] if isinstance(corpus, str | os.PathLike) else corpus)]
    if absent := [file for file in files if not file.exists()]:
        raise InputError(f"There is no file {absent[0]}.")
    census = Census(read_patterns(Path(patterns or PATTERNS), DEFAULT_ENCODING))
    listed = [" ".join(tokens_of(word)) for word in read_word_list(Path(seeds or SEEDS))]
    _read(census, files, encoding, progress)

    follows, matches = census.totals()
    counts, tokens = follows.sum(axis=1), list(census.ids)
    common = np.flatnonzero(counts >= min_count).tolist()
    words = sorted(word for word in map(tokens.__getitem__, common) if _is_word(word))
    if not words:
        raise InputError(f"No word occurs {min_count} times: give more text, or lower `min_count`.")
    ids = np.array([census.ids[word] for word in words])
    rows = {word: row for row, word in enumerate(words)}
    english = counts[[census.ids[word] for word in _ENGLISH if word in census.ids]].sum()
    if english < LEAST_ENGLISH_SHARE * counts.sum():
        if not patterns and not seeds:
            raise InputError("The text is not English, so it needs your own `patterns` or `seeds`.")
        by_patterns, listed = by_patterns if patterns else 0, listed if seeds else []

    shares = matches[ids] / counts[ids]
    attested = (matches[ids] >= min(LEAST_MATCHES, min_count)) & (
        shares >= matches.sum() / counts.sum()
    )
    fitting = _best(shares * attested, by_patterns)
    known = [rows[word] for word in dict.fromkeys(listed) if word in rows]
    if seeds and not known:
        raise InputError(f"No seed in {seeds} occurs {min_count} times in the text.")
    known, similar = known or list(fitting), {}
    if by_similarity is None:
        by_similarity = min(BY_SIMILARITY, max(FEWEST_SIMILAR, int(SIMILAR_SHARE * len(words))))
    if known and by_similarity:
        scores = seed_similarity(context_vectors(follows, ids), np.array(known))
        similar = _best(scores.astype(np.float64), by_similarity)
    if not fitting and not similar:
        raise InputError("No word fits a pattern or resembles a seed: give more text.")
    chosen = tuple(
        ObjectWord(words[row], int(counts[ids[row]]), fitting.get(row), similar.get(row))
        for row in fitting | similar
    )
    inputs = tuple(Path(each).absolute() for each in (*files, patterns or PATTERNS, seeds or SEEDS))
    return ObjectWords(
        chosen, int(counts.sum()), tuple(words), tuple(words[row] for row in known), inputs
    )


def write_words(found: ObjectWords, path: File) -> None:
    """A table with the scores if the name asks for one, or else one word a line."""
    check_ending(path, *LIST_ENDINGS)
    if Path(path).suffix.lower() in map(ending_of, TABLE_FORMATS):
        write_records(path, ObjectWord, found.words, found.inputs)
        return
    with writing(path, found.inputs) as scratch:
        scratch.write_text("".join(f"{each.word}\n" for each in found.words), "utf-8")


def _read(census: Census, files: Sequence[Path], encoding: str, progress: Progress) -> None:
    done = 0

    def blocks(file: Path) -> Iterator[list[str]]:
        nonlocal done
        for tokens in read_tokens(file, encoding):
            progress("Reading tokens", done := done + len(tokens), None)
            yield tokens

    for file in files:
        census.read(blocks(file))
    progress("Reading tokens", done, done)


def _is_word(token: str) -> bool:
    """A letter alone is a word only in a script without case."""
    return token[:1].isalpha() and (len(token) > 1 or not token.islower())


def _best(scores: Doubles, most: int) -> dict[int, float]:
    order: Ints = np.argsort(-scores, kind="stable")[:most]
    return {int(row): float(scores[row]) for row in order if scores[row] > 0}
