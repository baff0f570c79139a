import json
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pytest

from engine import Index
from engine.methods.confidence import ANY_METHOD, FEATURES, NO_PICTURES, WEIGHTS_FILE
from engine.methods.witness import CLUES, Witness
from engine.results.lookups import DOUBTFUL_BELOW
from tests.engine.methods.conftest import ANSWERED
from tests.support import add, oracle, run

BY_PICTURES = ("likely", "calibrated", "avgmax", "maxmax", "centroid", "csls", "combined")


def nearest_mean(word, candidates):
    return -np.linalg.norm(candidates.means - word.images.mean(axis=0), axis=1)


def confidences(lookup):
    return {each.word: each.confidence for each in lookup.translations}


def firsts(index, words, **options):
    return [each.translations[0] for each in index.translate_many(words, "id", k=1, **options)]


@pytest.mark.parametrize("method", [*BY_PICTURES, nearest_mean])
def test_a_word_with_no_answer_gets_none_of_these(gapped, vocabularies, method):
    found = firsts(gapped, vocabularies[1], method=method)
    assert all(each.doubtful for each in found[ANSWERED:])
    assert np.mean([each.confidence for each in found[ANSWERED:]]) < 0.15
    sure = {n: each.word for n, each in enumerate(found) if not each.doubtful}
    assert len(sure) >= 0.6 * ANSWERED
    assert all(word == f"en{n}" for n, word in sure.items())
    assert max(each.confidence for each in found) <= 0.99


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_a_methods_scale_does_not_matter(gapped, scale):
    scaled = gapped.translate("id4", "id", method=lambda *given: scale * nearest_mean(*given))
    plain = gapped.translate("id4", "id", method=nearest_mean)
    assert confidences(scaled) == pytest.approx(confidences(plain), abs=1e-4)


@pytest.mark.parametrize(
    "method",
    [
        lambda word, candidates: np.zeros(len(candidates)),
        lambda word, candidates: [each == "en0" for each in candidates.words],
        lambda word, candidates: [1 if each == "en0" else np.nan for each in candidates.words],
    ],
)
def test_a_method_that_is_sure_for_no_reason_is_not_believed(gapped, vocabularies, method):
    assert all(each.doubtful for each in firsts(gapped, list(vocabularies[1])[1:], method=method))


@pytest.mark.parametrize("method", [*BY_PICTURES, "edit", nearest_mean])
def test_only_the_pair_decides_its_confidence(gapped, vocabularies, method):
    words, options = list(vocabularies[1]), {"source": "id", "method": method}
    together = dict(zip(words, gapped.translate_many(words, k=1000, **options), strict=True))
    least = float(np.median([each.concreteness for each in together["id0"].translations]))
    for word in ("id1", "id2", "id3", "id50"):
        expected = confidences(together[word])
        assert list(expected.values()) == sorted(expected.values(), reverse=True)
        assert sum(list(expected.values())[:10]) <= 1 + 1e-9
        for asked in (
            {"k": 1},
            {"k": 3, "search": "neighbours"},
            {"k": 1, "min_concreteness": least},
            {"min_concreteness": least, "search": "neighbours"},
        ):
            found = confidences(gapped.translate(word, **options, **asked))
            assert found
            assert found.items() <= expected.items()


def test_a_server_gives_the_same_confidence_and_scores(gapped, server_url):
    gapped.copy(server_url)
    with Index(server_url) as remote:
        for method in (None, "avgmax", "csls", nearest_mean):
            for options in ({}, {"min_concreteness": 3, "search": "neighbours"}):
                ours, theirs = (
                    each.translate("id5", "id", method=method, **options)
                    for each in (gapped, remote)
                )
                assert confidences(theirs) == pytest.approx(confidences(ours), abs=2e-3)


def test_the_witness_follows_its_definitions(gapped, vocabularies):
    target, source = (
        np.array([oracle.unit(rows).mean(axis=0) for rows in side.values()])
        for side in vocabularies
    )

    def centred(own, other):
        few = 10 / (10 + len(own))
        return oracle.unit(own - (1 - few) * own.mean(axis=0) - few * other.mean(axis=0))

    native = centred(target, source)
    table = centred(source, target) @ native.T

    def lead(row, column):
        return max(0, table[row, column] - max(0, *np.delete(table[:, column], row)))

    foreign, english = map(gapped._reader.language, ("id", "en"))
    witness = Witness(foreign.catalogue, english.catalogue)
    for row, column in ((3, 3), (50, 7)):
        asked = foreign.asked(foreign.find(f"id{row}"))
        (clues,) = witness.clues([asked], np.array(english.find(f"en{column}")))
        cosine, few = table[row, column], 10 / 70
        assert dict(zip(CLUES, clues, strict=True)) == pytest.approx(
            {
                "cosine": cosine,
                "lead": lead(row, column),
                "claim": -np.log(np.exp((table[:, column] - cosine) / 0.05).sum()),
                "few_sources": few,
                "cosine_if_few": few * cosine,
                "usual_lead": (1 - few) * np.mean(list(map(lead, range(60), table.argmax(axis=1)))),
                "crowding": np.sort(native @ native.T)[:, -2].mean(),
            },
            abs=0.01,
        )


def test_a_synonym_or_another_spelling_is_no_rival(index, vocabularies):
    english, foreign = vocabularies
    add(index, "en", english)
    add(index, "id", foreign | {"twin": foreign["id2"], "Id5": foreign["id5"][:4]})
    for word in ("id2", "twin", "ID5"):
        assert not index.translate(word, "id").translations[0].doubtful


def test_every_stored_weight_belongs_to_a_feature():
    stored = json.loads(WEIGHTS_FILE.read_bytes())
    assert {ANY_METHOD, NO_PICTURES, "likely", "reranked"} <= stored.keys()
    assert all(each.keys() <= {*FEATURES, "softness", "most"} for each in stored.values())


def test_the_terminal_shows_doubt(gapped):
    shown = run(
        "translate",
        "id2",
        "id50",
        "--from",
        "id",
        "-k",
        1,
        "--search",
        "scan",
        "--index",
        gapped.place,
    )
    sure, unsure = shown.stdout.strip().split("\n\n")
    assert "Indonesian to English" in sure
    assert "doubtful" not in sure
    *_, row, line = unsure.splitlines()
    assert row.endswith(" doubtful")
    assert "none of these" in line


def test_dictionaries_show_doubt(gapped, tmp_path):
    entries = list(gapped.lexicon("id", k=1))
    doubted = {each.word for each in entries if each.confidence < DOUBTFUL_BELOW}
    assert 60 - ANSWERED <= len(doubted) < 60
    for ending in ("html", "apkg"):
        gapped.publish(tmp_path / f"a.{ending}", "id", doubtful=True)
    articles = (tmp_path / "a.html").read_text("utf-8").split("</main>")[0].split("<h3><bdi>")[1:]
    marked = {each.split("<")[0] for each in articles if "&nbsp;(?)" in each}
    assert marked == doubted
    with (
        zipfile.ZipFile(tmp_path / "a.apkg") as deck,
        closing(sqlite3.connect(":memory:")) as notes,
    ):
        notes.deserialize(deck.read("collection.anki2"))
        rows = notes.execute("select sfld, flds, tags from notes").fetchall()
    assert {word for word, fields, _ in rows if "(doubtful)" in fields} == doubted
    assert {word for word, _, tags in rows if "doubtful" in tags.split()} == doubted
