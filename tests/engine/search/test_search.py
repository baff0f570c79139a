from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product

import numpy as np
import pytest

from engine import Index, UnknownWordError
from engine.backends.folder.edge_reader import EdgeReader
from engine.pack.pack import Pack
from engine.search import neighbours, searcher
from engine.search.query import Query
from engine.search.rescore import GoldRank, Rescorer
from index_config.errors import InputError
from tests.support import add, clustered_words, oracle

SEARCHES = ["neighbours", "scan"]


@pytest.fixture(scope="module")
def truth(corpus):
    _, english, foreign = corpus
    return {word: oracle.scores(images, english) for word, images in list(foreign.items())[:16]}


@pytest.mark.parametrize(("share", "search"), [*product([1, 0.6, 0.05], SEARCHES), (0.2, "gpu")])
def test_lookups_match_the_oracle(corpus, truth, search, share):
    path, english, _ = corpus
    with Index(path) as index:
        rating = {each.word: each.concreteness for each in index.browse("en", k=len(english)).words}
        # A rating that words really have, so the boundary itself is tested.
        least = None if share == 1 else sorted(rating.values())[-int(share * len(rating))]
        for word, scores in truth.items():
            lookup = index.translate(
                word, "id", method="avgmax", search=search, min_concreteness=least
            )
            assert lookup.search == search
            allowed = {
                each: score for each, score in scores.items() if rating[each] >= (least or 0)
            }
            oracle.assert_best(lookup, allowed, 10)


def test_bulk_and_threaded_lookups_equal_single_ones(corpus):
    with Index(corpus[0]) as index:
        words = index.words("id")
        single = [index.translate(word, "id", search="scan") for word in words]
        *bulk, unknown = index.translate_many([*words, "absent"], "id")
        assert bulk == single
        assert isinstance(unknown, UnknownWordError)
        translate = partial(index.translate, source="id", search="neighbours")
        expected = list(map(translate, words))
        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(translate, words)) == expected


def test_auto_asks_qdrant_only_where_a_scan_would_read_many_images(corpus, monkeypatch):
    with Index(corpus[0]) as index:
        small = index.translate("id2", "id", method="avgmax")
        monkeypatch.setattr(searcher, "MOST_IMAGES_SCANNED", 10_000)
        monkeypatch.setattr(searcher, "MOST_SCANNED_WHOLE", 5_000)
        large = index.translate("id2", "id", method="avgmax")
        assert index.translate("id2", "id").search == "scan"
    assert (small.search, large.search) == ("scan", "neighbours")
    assert small.translations == large.translations


def test_the_default_method_reads_the_images_of_few_words(corpus, monkeypatch):
    read, estimate = [], Pack.estimate
    monkeypatch.setattr(searcher, "MOST_SCANNED_WHOLE", 5_000)
    with Index(corpus[0]) as index:
        everything = index.translate("id5", "id", k=len(corpus[1])).translations
        monkeypatch.setattr(
            Pack, "estimate", lambda *given: read.extend(given[2]) or estimate(*given)
        )
        assert index.translate("id5", "id").translations == everything[:10]
    assert 10 < len(read) < len(corpus[1]) / 4


def test_the_filter_reaches_qdrant(corpus, monkeypatch):
    real, replies = EdgeReader.search, []
    monkeypatch.setattr(
        EdgeReader, "search", lambda *given: replies.append(real(*given)) or replies[-1]
    )
    with Index(corpus[0]) as index:
        lookup = index.translate("id2", "id", min_concreteness=4.5, search="neighbours")
        pack = index._reader.language("en").catalogue
    assert len(replies[0].offsets) - 1 == lookup.images == 65
    assert pack.concreteness.min() < 4.5 <= pack.concreteness[pack.slots_of(replies[0])].min()


@pytest.mark.parametrize("dimension", [1, 2, 3, 50, 700])
def test_any_dimension_in_either_direction(index, dimension):
    random = np.random.default_rng(dimension)
    words = {
        lang: {f"{lang}{n}": random.standard_normal((n, dimension)) for n in (1, 2, 7, 90)}
        for lang in ("fr", "tr")
    }
    for lang, vocabulary in words.items():
        add(index, lang, vocabulary)
    for source, target in (("fr", "tr"), ("tr", "fr")):
        for word, images in words[source].items():
            for search in SEARCHES:
                lookup = index.translate(word, source, target, k=99, method="avgmax", search=search)
                oracle.assert_best(lookup, oracle.scores(images, words[target]), 99)


def test_vectors_that_do_not_compress_are_still_ranked_right(index):
    random = np.random.default_rng(0)
    english = {f"en{n}": random.standard_normal((4, 1024), np.float32) for n in range(1500)}
    foreign = {f"id{n}": random.standard_normal((20, 1024), np.float32) for n in range(5)}
    add(index, "en", english)
    add(index, "id", foreign)
    for word, images in foreign.items():
        lookup = index.translate(word, "id", method="avgmax", search="scan")
        oracle.assert_best(lookup, oracle.scores(images, english), 10)


def test_copies_of_an_image_do_not_hide_the_best_word(index, monkeypatch):
    """Only Qdrant's hits can find `both`, since its centroid is far from the query."""
    monkeypatch.setattr(neighbours, "MOST_HITS", 16)
    random = np.random.default_rng(0)
    shared = oracle.unit(random.standard_normal((2, 64)))
    english = {f"copy{n}": [shared[n % 2]] for n in range(400)}
    english["both"] = [*(shared + 0.02 * random.standard_normal((2, 64))), *[-shared.sum(0)] * 1]
    english["both"] += list(-shared.sum(0) + 0.1 * random.standard_normal((20, 64)))
    add(index, "en", english)
    add(index, "id", {"query": shared})
    pack = index._reader.language("en").catalogue
    nearest = index._reader.searcher(index._reader.language("en")).nearest
    guesses = neighbours.promise(nearest, Query(pack, shared.astype(np.float32)), pack.candidates())
    assert pack.words[guesses.argmax()] == "both"


def test_a_tie_goes_to_the_word_that_is_more_alike_on_the_whole(index):
    cat, dog, fish = np.eye(3)
    add(index, "en", {"animal": [cat, dog, fish], "cat": [cat], "pet": [cat, dog]})
    add(index, "id", {"kucing": [cat]})
    lookup = index.translate("kucing", "id", method="avgmax")
    assert [(each.word, each.avgmax) for each in lookup.translations] == [
        ("cat", 1),
        ("pet", 1),
        ("animal", 1),
    ]


def test_the_rescorer_stops_early_and_is_right():
    random = np.random.default_rng(0)
    exact = random.standard_normal(20_000).astype(np.float32)
    estimates = exact - 5 + 0.1 * random.standard_normal(len(exact), np.float32)
    order, asked = np.argsort(-exact), []

    def rescorer():
        asked.clear()
        return Rescorer(np.arange(len(exact)), estimates, lambda s: asked.extend(s) or exact[s], 0)

    deep = rescorer().gold_rank(order[[5000]])
    assert deep.estimated
    assert deep.better == pytest.approx(5000, rel=0.1)
    assert set(rescorer().best(10)[0]) == set(order[:10])
    assert len(asked) < 400
    for rank in (0, 7, 19):
        assert rescorer().gold_rank(order[[rank, 9000]]) == GoldRank(order[rank], rank, 1, 1, False)
        assert len(asked) < 1000


@pytest.mark.parametrize(
    "options", [{"k": 0}, {"min_concreteness": 6}, {"min_concreteness": np.nan}, {"search": "x"}]
)
def test_bad_options_are_refused(corpus, options):
    with pytest.raises(InputError):
        Index(corpus[0]).translate("id0", "id", **options)


def test_a_filter_that_nothing_passes_gives_no_translations(index):
    add(index, "en", clustered_words("en", [3, 3], 8, seed=0))
    for search in SEARCHES:
        assert index.translate("en0", "en", search=search, min_concreteness=5).translations == ()
