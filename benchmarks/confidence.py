"""Fits confidence on some real pictures, and shows how reliable it is on others.

It is fitted on half of the photographs' words, and on half of the meanings of the Indonesian and
German keywords. It is reported on the other halves, with other seeds and other languages, and on
the demo's drawings and a second model, of which it saw nothing.
"""

import argparse
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import confidence_tasks as tasks
from benchmarks.confidence_tasks import MISSING, Gold, Task, Vocabulary, is_for_fitting
from benchmarks.real_data import RealData
from engine import Index, SourceWord, Words
from engine.arrays import Doubles, Floats, Mask
from engine.files.dictionary import read_dictionary
from engine.methods.base import Method, Pair, Ranker
from engine.methods.confidence import (
    ANY_METHOD,
    FEATURES,
    NO_PICTURES,
    RIVALS,
    WEIGHTS_FILE,
    Best,
    Weights,
    fitted_weights,
)
from engine.methods.fusion import Blend
from engine.methods.registry import find_method
from engine.methods.witness import CLUES
from engine.results.lookups import DOUBTFUL_BELOW
from index_config.words import folded, word_hash
from ingest import Folder, Options
from ingest.demo.pack import DemoPack
from ingest.sources.demo import Demo

FITTED_LANGUAGES, REPORTED_LANGUAGES = ("id", "de"), ("fr", "es")
FITTED_SEEDS, REPORTED_SEEDS = (100, 101), (0, 1)
OWN_WEIGHTS = ("likely", "calibrated", "avgmax", "maxmax", "edit", "combined")
POOLED = ("centroid", "csls", "avgmax", "edit", "chance")
# Only these methods' scores mean the same under every model.
ABSOLUTE_SCORES = ("edit", "combined")
SOFTNESSES = (0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0, 1.5, 2.0)
MOST_RERANKED = 300
BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.9)


def chance(word: SourceWord, candidates: Words) -> Doubles:
    """A user's method that knows nothing."""
    return np.random.default_rng(word_hash(word.word)).random(len(candidates))


def distance(word: SourceWord, candidates: Words) -> Floats:
    """A user's method that nothing was fitted on, with scores on a scale of its own."""
    own = word.images.mean(axis=0)
    return 1000 * (2 * candidates.means @ own - np.einsum("ij,ij->i", *[candidates.means] * 2))


METHODS = [*map(find_method, (*OWN_WEIGHTS, "centroid", "csls", chance, distance))]


@dataclass(frozen=True)
class Seen:
    """What a method did in a task. `right` and `confidences` have a column for each rival."""

    shape: str
    missing: float
    method: str
    features: Doubles
    gaps: Doubles
    confidences: Doubles
    right: Mask
    answerable: Mask


def observe(
    task: Task, method: Method, pair: Pair, ranker: Ranker, asked: Sequence[SourceWord]
) -> Seen:
    shortlists = list(ranker.shortlists(asked, RIVALS))
    rivals, words = [Best.of(each, RIVALS) for each in shortlists], shortlists[0].words
    offered = {folded(words[slot]) for slot in shortlists[0].rescorer.slots.tolist()}
    right, confidences = np.zeros((len(asked), RIVALS), bool), np.zeros((len(asked), RIVALS))
    judged = zip(
        task.gold.values(), rivals, method.confidence(pair)(asked, rivals, rivals), strict=True
    )
    for at, (gold, best, own) in enumerate(judged):
        right[at, : len(own)] = [folded(words[slot]) in gold for slot in best.slots.tolist()]
        confidences[at, : len(own)] = own
    answerable = np.array([bool(gold & offered) for gold in task.gold.values()])
    features, gaps = pair.regression(method.name).features(asked, rivals)
    return Seen(
        task.shape, task.missing, method.name, features, gaps, confidences, right, answerable
    )


def run(index: Index, some: Iterable[Task], methods: Sequence[Method] = METHODS) -> Iterator[Seen]:
    reader = index._reader
    for task in some:
        with TemporaryDirectory() as scratch:
            source = target = tasks.language_of("en", task.target, Path(scratch))
            if task.code:
                source = tasks.language_of(task.code, task.source, Path(scratch))
                asked = [source.asked(source.find(word)) for word in task.gold]
            else:
                asked = [
                    SourceWord(w, [], task.source[w].astype(np.float32), None) for w in task.gold
                ]
            pair = Pair(reader, source, reader.searcher(target), sourceless=not task.code)
            for method in methods:
                yield observe(task, method, pair, method.ranker(pair), asked)


def photographs(real: RealData, model: str = "default", most: int | None = None) -> Vocabulary:
    name = "photos-index" if model == "default" else f"photos-{model}-index"
    with Index(real.work / name) as index:
        index.ingest(Folder(real.unpacked("photos"), Options(max_images=most)), "qab", model=model)
        return tasks.vocabulary_of(index._reader.language("qab"))


def half(photos: Vocabulary, fitting: bool) -> Vocabulary:
    return {word: images for word, images in photos.items() if is_for_fitting(word) == fitting}


def keywords(
    real: RealData, index: Index, code: str, fitting: bool
) -> tuple[Vocabulary, Vocabulary, Gold]:
    source, english = map(index._reader.language, (code, "en"))
    evaluated = index.eval(real.dictionary(code), code, method="edit").word_results
    gold = {
        source.asked(source.find(each.word)).word: set(map(folded, each.gold)) for each in evaluated
    }
    own = {word: right for word, right in gold.items() if is_for_fitting(min(right)) == fitting}
    return tasks.vocabulary_of(source), tasks.vocabulary_of(english), own


def drawings(real: RealData) -> Iterator[Task]:
    pack, random = DemoPack(), np.random.default_rng(0)
    sources = {code: Demo(pack, pack.concepts(False), code) for code in ("fr", "en")}
    with Index(real.work / "demo-index") as index:
        for code, source in sources.items():
            index.ingest(source, code)
        french, english = (tasks.vocabulary_of(index._reader.language(code)) for code in sources)
    gold = {word: {folded(other)} for word, other in sources["fr"].dictionary("en").pairs}
    for count in (None, 40):
        yield from tasks.cut(
            "the demo's drawings", (french, english, gold), random, count, code="fr"
        )


def reranked(real: RealData, index: Index, fitting: bool) -> Iterator[Seen]:
    """Only French has word vectors here, so it is both fitted on and reported, by halves."""
    reader, method, random = index._reader, find_method("reranked"), np.random.default_rng(fitting)
    source, dictionary = reader.language("fr"), real.dictionary("fr")
    french, english = (real.data / "word-vectors" / f"{each}.vec.gz" for each in ("fr", "en"))
    pair = Pair(reader, source, reader.searcher(reader.language("en")))
    gold: dict[str, set[str]] = {}
    for word, translation in read_dictionary(dictionary).pairs:
        if folded(word) != folded(translation):
            gold.setdefault(folded(word), set()).add(folded(translation))
    chances = dict(zip(gold, random.random(len(gold)), strict=True))

    for name, given in (("a dictionary", dictionary), ("no dictionary", None)):
        index.train_reranker(given, "fr", source_vectors=french, target_vectors=english)
        ranker, trained = method.ranker(pair), set(method.trained_words(reader, "fr", "en"))
        assert isinstance(ranker, Blend)
        words = [word for word in gold if is_for_fitting(min(gold[word])) == fitting]
        words = [word for word in random.permutation(words).tolist() if word not in trained]
        pictured = [word for word in words if source.matching(word)][:MOST_RERANKED]
        others = [word for word in words if ranker.knows(word) and not source.matching(word)]
        groups = {
            "with pictures": {word: source.asked(source.find(word)) for word in pictured},
            "without pictures": {
                word: SourceWord(word, [], source.images([]), None)
                for word in others[:MOST_RERANKED]
            },
        }
        for missing in MISSING:
            gone = set().union(*(gold[word] for word in gold if chances[word] < missing))
            kept = [slot for slot in ranker.candidates if folded(ranker.words[slot]) not in gone]
            without = replace(ranker, candidates=np.array(kept))
            for kind, asked in groups.items():
                if not asked:
                    continue
                shape = f"French by word vectors, {name}, words {kind}"
                task = Task(shape, missing, {}, {}, {word: gold[word] for word in asked})
                yield observe(task, method, pair, without, list(asked.values()))


def gather(real: RealData, fitting: bool) -> Iterator[Seen]:
    languages = FITTED_LANGUAGES if fitting else REPORTED_LANGUAGES
    seeds, photos = FITTED_SEEDS if fitting else REPORTED_SEEDS, half(photographs(real), fitting)
    with real.keywords("fr", *languages) as index:
        for seed, code in zip(seeds, languages, strict=True):
            yield from run(index, tasks.photograph_tasks(photos, seed))
            yield from run(
                index, tasks.keyword_tasks(keywords(real, index, code, fitting), code, seed)
            )
        yield from reranked(real, index, fitting)
        if not fitting:
            yield from run(index, drawings(real))
            others = half(photographs(real, "accurate", 4), fitting)
            yield from run(index, tasks.model_tasks(others, "accurate", seeds[0]))


def joined(seen: Sequence[Seen]) -> Seen:
    columns = ("features", "gaps", "confidences", "right", "answerable")
    arrays = {name: np.concatenate([getattr(each, name) for each in seen]) for name in columns}
    return replace(seen[0], **arrays)


def fit(seen: Sequence[Seen], names: Sequence[str], pictured: bool = True) -> dict[str, float]:
    whole = joined(seen)
    rows = np.isnan(whole.features[:, -1]) != pictured
    features, gaps, right = np.nan_to_num(whole.features[rows]), whole.gaps[rows], whole.right[rows]
    used = [FEATURES.index(name) for name in names]
    regression = LogisticRegression(C=30, fit_intercept=False, solver="newton-cholesky")
    weights = np.zeros(len(FEATURES))
    weights[used] = regression.fit(features[:, used], right[:, 0]).coef_[0].round(2)

    def loss(softness: float) -> float:
        model = Weights(weights, softness)
        if_tied = model.if_tied(model.best(features), gaps)
        others = (if_tied[:, None] * np.exp(-gaps[:, 1:] / softness)).clip(1e-6)
        return float(-np.log(np.where(right[:, 1:], others, 1 - others)).sum())

    most = np.quantile(Weights(weights, 1).best(features), 0.995)
    fitted = dict(zip(names, weights[used].tolist(), strict=True))
    return fitted | {"softness": min(SOFTNESSES, key=loss), "most": round(float(most), 2)}


def fit_all(seen: Sequence[Seen]) -> dict[str, dict[str, float]]:
    def of(*methods: str) -> list[Seen]:
        return [each for each in seen if each.method in methods]

    relative = [name for name in FEATURES if name != "score"]
    fitted = {
        name: fit(of(name), FEATURES if name in ABSOLUTE_SCORES else relative)
        for name in OWN_WEIGHTS
    }
    # The reranker is seen on one pair of languages, so nothing is learnt of how pairs differ.
    own = [name for name in relative if name not in CLUES[CLUES.index("few_sources") :]]
    return fitted | {
        "reranked": fit(of("reranked"), own),
        ANY_METHOD: fit(of(*POOLED), relative),
        NO_PICTURES: fit(of("reranked"), [name for name in relative if name not in CLUES], False),
    }


def sure(seen: Sequence[Seen]) -> tuple[int, int, int]:
    """How many first translations are not doubtful, how many of those are right, and how many
    words have a right answer to find."""
    whole = joined(seen)
    kept = whole.confidences[:, 0] >= DOUBTFUL_BELOW
    return int(kept.sum()), int(whole.right[kept, 0].sum()), int(whole.answerable.sum())


def grouped(seen: Iterable[Seen], key: Callable[[Seen], str]) -> dict[str, list[Seen]]:
    groups: dict[str, list[Seen]] = {}
    for each in seen:
        groups.setdefault(key(each), []).append(each)
    return groups


def print_sure(title: str, groups: Mapping[str, Sequence[Seen]]) -> None:
    print(
        f"\n{title}: right of those at {DOUBTFUL_BELOW} or more (share of the answerable words)\n"
    )
    print(f"| | {' | '.join(f'{each:.0%} missing' for each in MISSING)} |\n{'|---' * 4}|")
    for name, own in groups.items():
        counts = (sure([each for each in own if each.missing == missing]) for missing in MISSING)
        cells = (f"{right} of {kept} ({right / max(1, able):.0%})" for kept, right, able in counts)
        print(f"| {name} | {' | '.join(cells)} |")


def print_reliability(title: str, groups: Mapping[str, Sequence[Seen]], ranks: slice) -> None:
    print(f"\n{title}: the share that is right (of how many), by confidence\n")
    print(f"| | {' | '.join(f'from {low}' for low in BANDS)} |\n{'|---' * (1 + len(BANDS))}|")
    for name, own in groups.items():
        whole = joined(own)
        bands = np.digitize(whole.confidences[:, ranks], BANDS) - 1
        rights = (whole.right[:, ranks][bands == band] for band in range(len(BANDS)))
        cells = (f"{each.mean():.0%} ({len(each):,})" if len(each) else "-" for each in rights)
        print(f"| {name} | {' | '.join(cells)} |")


def report(seen: Sequence[Seen]) -> None:
    first, methods = slice(1), grouped(seen, lambda each: each.method)
    print_sure("likely", grouped(methods["likely"], lambda each: each.shape))
    by_shape = grouped(methods["reranked"], lambda each: each.shape)
    print_sure("reranked", by_shape)
    print_reliability("reranked, first translations", by_shape, first)
    for domain, own in grouped(seen, lambda each: each.shape.partition(",")[0]).items():
        by_method = grouped(own, lambda each: each.method)
        print_sure(domain, by_method)
        print_reliability(f"{domain}, first translations", by_method, first)
        if "likely" in by_method:
            by_missing = grouped(by_method["likely"], lambda each: f"{each.missing:.0%} missing")
            print_reliability(f"{domain}, likely", by_missing, first)
    print_reliability("Every task, second to tenth translations", methods, slice(1, None))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a folder for pictures and indexes, which is kept")
    parser.add_argument("--fit", action="store_true", help=f"first write {WEIGHTS_FILE.name} anew")
    arguments = parser.parse_args()
    real = RealData(arguments.data, arguments.work)
    if arguments.fit:
        WEIGHTS_FILE.write_text(json.dumps(fit_all(list(gather(real, True))), indent=1) + "\n")
        fitted_weights.cache_clear()
    report(list(gather(real, False)))


if __name__ == "__main__":
    main()
