from itertools import permutations

import numpy as np
import pytest

from engine import Index
from engine.evaluation.metrics import CUTOFFS, rank_and_metrics
from engine.files.dictionary import Dictionary
from index_config.errors import InputError
from tests.support import add, oracle


def figures(result):
    return [result.mrr, result.top1, result.top5, result.top10, result.top20]


def metrics_of(ranks):
    ranks = np.array(ranks)
    return [np.mean(1 / ranks), *(np.mean(ranks <= cutoff) for cutoff in CUTOFFS)]


@pytest.mark.parametrize(
    ("better", "tied", "gold"), [(0, 1, 1), (0, 6, 1), (2, 6, 2), (17, 7, 3), (3, 4, 4)]
)
def test_ties_count_as_the_mean_over_every_order(better, tied, gold):
    orders = permutations([True] * gold + [False] * (tied - gold))
    ranks = [better + 1 + order.index(True) for order in orders]
    for ties, counted in (("expected", ranks), ("best", [min(ranks)]), ("worst", [max(ranks)])):
        rank, metrics = rank_and_metrics(better, tied, gold, ties)
        np.testing.assert_allclose([rank, *metrics], [np.mean(counted), *metrics_of(counted)])


@pytest.mark.parametrize("search", ["scan", "neighbours"])
def test_accuracy_matches_exhaustive_ranking(corpus, search):
    path, english, foreign = corpus
    random, pairs, ranks = np.random.default_rng(0), [], []
    for word, images in list(foreign.items())[2:22]:
        scores = oracle.scores(images, english)
        order = sorted(scores, key=scores.get, reverse=True)
        rank = int(random.choice([1, 2, 3, 8, 15, 20]))
        pairs += [(word, order[rank - 1]), (word, order[300])]
        ranks.append(rank)
    with Index(path) as index:
        result = index.eval(
            Dictionary(tuple(pairs)), "id", method="avgmax", search=search, candidates="all"
        )
    np.testing.assert_allclose(figures(result), metrics_of(ranks), atol=1e-4)
    assert (result.protocol.search, result.candidates) == (search, len(english))


def test_the_protocol(index, tmp_path):
    a, b, c, d = np.eye(4)
    add(
        index,
        "en",
        {"Cat": [a], "dog": [b], "puppy": [b], "taxi": [c], "decoy": [c + d / 9], "cab": [c + d]},
    )
    add(
        index,
        "id",
        {"kucing": [a], "anjing": [b + c / 9], "taxi": [c], "taksi": [c + d / 9], "ikan": [d]},
    )
    file = tmp_path / "dict.id"
    file.write_text(
        "KUCING \tcat\tnot indexed\n"  # First, and shares an image.
        "anjing\tdog\n"  # Ties with puppy.
        "taxi\tTaxi\n"  # Dropped, so taxi is no candidate.
        "taksi\tcab\n"  # First of the dictionary's words, third of all.
        "no images\tpuppy\n"
        "ikan\tfish\n"
    )
    result = index.eval(file, "id", method="avgmax")
    assert (result.words, result.evaluated, result.coverage) == (5, 3, 0.6)
    assert (result.alike_pairs, result.gold_pairs, result.shared_image_pairs) == (1, 3, 1)
    assert result.candidates == 4
    assert figures(result) == pytest.approx([(1 + 0.75 + 1) / 3, 2.5 / 3, 1, 1, 1])
    everything = index.eval(file, "id", method="avgmax", candidates="all")
    assert figures(everything) == pytest.approx([(1 + 0.75 + 1 / 3) / 3, 1.5 / 3, 1, 1, 1])
    with pytest.raises(InputError, match="`swap`"):
        index.eval(file, "en", "id")


@pytest.fixture(scope="module")
def ladder(tmp_path_factory):
    """By AvgMax, `kata` ranks the English words a, b, c in that order. Only `a` has its image."""
    x, y, z = np.eye(3)
    with Index(tmp_path_factory.mktemp("ladder") / "index") as index:
        add(index, "en", {"a": [x, y], "b": [x + y / 2], "c": [z, x + y], "Kata": [z]})
        add(index, "id", {"kata": [x, x + z / 99]})
        add(index, "fr", {"mot": [z]})
        yield index


@pytest.mark.parametrize(
    ("options", "mrr"),
    [
        ({}, 1),
        ({"exact": True}, 1),
        ({"gold": "first"}, 1 / 2),
        ({"gold": "last"}, 1 / 3),
        ({"gold": "each"}, (1 / 2 + 1 + 1 / 3) / 3),
        ({"missing": "wrong"}, 1 / 2),
        ({"gold": "last", "keep_alike": True}, 1 / 4),
        ({"gold": "last", "match_case": True}, 1 / 4),
        ({"gold": "first", "drop_shared_images": True}, 1),
        ({"gold": "last", "keep_alike": True, "max_images": 1}, (1 / 3 + 1 / 4) / 2),
        ({"gold": "last", "keep_alike": True, "max_images": 1, "ties": "worst"}, 1 / 4),
    ],
)
def test_each_protocol_choice(ladder, options, mrr):
    pairs = (*(("kata", other) for other in ("b", "a", "c", "Kata")), ("absent", "a"))
    result = ladder.eval(Dictionary(pairs), "id", method="avgmax", **options)
    assert result.mrr == pytest.approx(mrr)
    assert result.coverage == 0.5


@pytest.mark.parametrize(
    ("pair", "advice"),
    [
        (("a", "kata"), "`swap`"),
        (("mot", "a"), "`source` fr"),
        (("kata", "mot"), "`target` fr"),
        (("kata", "KATA"), "`keep_alike`"),
        (("chien", "a"), r"0 of its 1 Indonesian \(id\) words and 1 of its 1 English \(en\) words"),
    ],
)
def test_no_overlap_names_its_likely_cause(ladder, pair, advice):
    with pytest.raises(InputError, match=advice):
        ladder.eval(Dictionary((pair,)), "id")


def test_a_swapped_dictionary_is_noticed_despite_a_chance_pair(index):
    for lang in ("en", "fr"):
        words = [f"{lang}{n}" for n in range(30)] + ["pain", "chat"]
        add(index, lang, dict(zip(words, np.eye(32)[:, None], strict=True)))
    pairs = (*((f"en{n}", f"fr{n}") for n in range(30)), ("pain", "chat"))
    with pytest.raises(InputError, match=r"Only 1 of .*`swap`"):
        index.eval(Dictionary(pairs), "fr")
