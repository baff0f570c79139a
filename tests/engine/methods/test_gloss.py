import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from engine import Index, PictolexError
from engine.glosses import Glosser
from engine.results.lookups import Lookup, Translation
from ingest import NewWord, Upload
from tests.support import ENVIRONMENT, add, clustered_words, picture, run, run_json
from tests.support.glossing import Reading, pictures_of, put, shipped

GAELIC = {"ailbhean": "elephant", "curran": "carrot", "òrd": "hammer", "bàta": "boat"}
OTHERS = "guitar", "umbrella", "tomato", "bicycle", "candle", "piano", "tractor", "owl"


def gaelic(index):
    put(index, "gd", {word: pictures_of(name) for word, name in GAELIC.items()})
    return index


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    with Index(tmp_path_factory.mktemp("alone") / "index") as index:
        yield gaelic(index)


@pytest.fixture(scope="module")
def beside(tmp_path_factory):
    """English has pictures of a carrot and a hammer, but of no elephant or boat."""
    with Index(tmp_path_factory.mktemp("beside") / "index") as index:
        names = "carrot", "hammer", *OTHERS
        english = {name: pictures_of(name, seed=1) for name in names}
        put(index, "en", english | {"zzyzx": pictures_of("desert")})
        put(index, "gd", {f"facal {name}": pictures_of(name) for name in OTHERS})
        yield gaelic(index)


@pytest.mark.parametrize("target", ["en", "en-GB"])
def test_gloss_is_the_default_where_english_has_no_pictures(alone, target):
    (choice,) = alone.method_choices("gd", target)
    assert (choice.name, choice.default) == ("gloss", True)
    for word, name in GAELIC.items():
        found = alone.translate(word, "gd", target, k=4)
        assert (found.method, found.target, found.glosses) == ("gloss", target, ())
        assert [each.gloss and each.avgmax is None for each in found.translations] == [True] * 4
        assert found.translations[0].word == name
    assert {e.word: e.translation for e in alone.lexicon("gd", target, k=1)} == GAELIC
    assert alone.translate_senses("òrd", "gd", target)[0].lookup.translations[0].word == "hammer"
    assert alone.targets() == ["en", "gd"]


def test_it_gives_the_glossers_own_scores_for_pictures_of_no_language(alone):
    images = pictures_of("owl")
    found = alone.translate_vectors(images, k=5)
    expected = Glosser(shipped()).best(images, 5)
    assert found.source == "und"
    assert [each.word for each in found.translations] == [each.word for each in expected]
    assert [e.score for e in found.translations] == pytest.approx([e.score for e in expected])


def test_the_concreteness_filter_applies(alone):
    happy = pictures_of("happy")
    assert min(e.concreteness for e in alone.translate_vectors(happy).translations) < 4.2
    kept = alone.translate_vectors(happy, min_concreteness=4.2).translations
    assert len(kept) == 10
    assert min(each.concreteness for each in kept) >= 4.2


def test_a_lookup_imports_no_torch(alone):
    code = (
        f"import sys, engine; engine.Index({alone.place!r}).translate('òrd', 'gd', split=True); "
        "assert not {'torch', 'scipy.cluster'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, env=ENVIRONMENT)


def test_what_cannot_be_done_says_what_to_do(alone, beside, index):
    with pytest.raises(
        PictolexError, match=r'no English \(en\) pictures.*"avgmax".*`method` gloss'
    ):
        alone.translate("òrd", "gd", method="avgmax")
    with pytest.raises(PictolexError, match=r"no English \(en\) pictures.*`method` gloss"):
        alone.eval(GAELIC, "gd", method="calibrated")
    with pytest.raises(PictolexError, match=r"no French \(fr\) words.*engine ingest words"):
        alone.translate("òrd", "gd", "fr")
    with pytest.raises(PictolexError, match=r"in English only.*engine ingest words"):
        beside.translate("owl", "en", "gd", method="gloss")
    add(index, "gd", clustered_words("gd", [2, 2], 16, seed=0))
    assert (index.methods("gd"), index.targets()) == ([], ["gd"])
    with pytest.raises(PictolexError, match=r'no English.*"synthetic" has no text tower'):
        index.translate("gd0", "gd")


def test_other_weights_do_not_get_the_shipped_vectors(index, monkeypatch):
    gaelic(index)
    other = replace(index._manifest(), weights="0" * 32)
    index._documents.write("pictolex.json", other.to_bytes())
    monkeypatch.setattr("engine.embed.loaded.load_text_encoder", lambda model: object())
    monkeypatch.setattr("engine.embed.loaded.weights_of", lambda model: "1" * 32)
    with pytest.raises(PictolexError, match="other weights"):
        index.translate("òrd", "gd")


def test_another_model_embeds_the_list_once_and_writes_nothing_to_the_index(tmp_path, direct):
    place, model, stages = tmp_path / "index", Reading(), set()
    with Index(place, model=model) as index:
        put(index, "gd", {"seabra": model.pictures_of("zebra")}, model)
        files, before = set(place.rglob("*.np?")), model.read
        first = index.translate("seabra", "gd", progress=lambda stage, *_: stages.add(stage))
        assert model.read - before == len(shipped())
        assert stages == {"Embedding the English list, once"}
        assert first.translations[0].word.endswith("zebra")
        assert index.reverse(picture(0), "en", k=1).words[0].word == first.translations[0].word
        both = index.reverse(picture(0), k=1)
        assert [(e.lang, e.gloss) for e in both.words + both.glosses] == [
            ("gd", False),
            ("en", True),
        ]
    with Index(place) as without_the_model:
        assert without_the_model.translate("seabra", "gd") == first
    assert set(place.rglob("*.np?")) == files

    namesake = Reading(salt=1)
    with Index(tmp_path / "other", model=namesake) as index:
        put(index, "gd", {"seabra": namesake.pictures_of("zebra")}, namesake)
        assert index.translate("seabra", "gd").translations[0].word.endswith("zebra")


def test_glosses_stand_beside_a_doubtful_answer_only(beside):
    fitting, lacking = (beside.translate(word, "gd", k=3) for word in ("òrd", "ailbhean"))
    assert (fitting.translations[0].word, fitting.glosses) == ("hammer", ())
    assert (
        lacking.translations == beside.translate("ailbhean", "gd", k=3, glosses=False).translations
    )
    assert not any(each.gloss for each in lacking.translations)
    assert (lacking.offered[0].word, lacking.offered[0].gloss) == ("elephant", True)
    alone = beside.translate("ailbhean", "gd", method="gloss").translations[0]
    assert lacking.offered[0].confidence <= alone.confidence

    entries = {each.word: each for each in beside.lexicon("gd", k=1)}
    assert {word: entries[word].translation for word in GAELIC} == GAELIC
    assert [word for word in GAELIC if entries[word].gloss] == ["ailbhean", "bàta"]
    assert not any(each.gloss for each in beside.lexicon("gd", method="calibrated"))


def test_batching_changes_no_gloss(alone, beside):
    for index in (alone, beside):
        words = index.words("gd")
        assert list(index.translate_many(words, "gd")) == [index.translate(w, "gd") for w in words]


def test_a_confident_lookup_does_not_load_the_list(beside, monkeypatch):
    monkeypatch.setattr("engine.embed.english.shipped_names", None)
    with Index(beside.place) as fresh:
        assert not fresh.translate("òrd", "gd").translations[0].doubtful


def test_a_word_in_both_lists_is_offered_once_and_confidence_adds_up_to_one_at_most():
    pictured = Translation("Cat", 2, 0.9, 0.5, 5), Translation("dog", 1, 0.8, 0.4, 5)
    glosses = tuple(
        Translation(w, 9, None, c, 4, gloss=True) for w, c in (("cat", 0.6), ("lynx", 0.3))
    )
    lookup = Lookup("", "", "", (), 1, 5, "", "", "", pictured + pictured[1:], glosses=glosses)
    shown = [(each.word, each.gloss, round(each.confidence, 6)) for each in lookup.offered]
    assert shown == [("Cat", False, 0.6), ("dog", False, 0.4), ("lynx", True, 0)]


def test_evaluation_ranks_as_the_glosser_does(alone, tmp_path):
    gold = GAELIC | {"òrd": "spoon", "bàta": "no such name"}
    found = alone.eval(gold, "gd", candidates="all", missing="wrong", max_images=2)
    glosser = Glosser(shipped())
    scores = glosser.scores(
        alone._reader.language("gd").images([alone._reader.language("gd").slots["òrd"]])[:2]
    )
    spoon = 1 + np.count_nonzero(scores > scores[glosser.words.index("spoon")])
    ranks = {each.word: each.rank for each in found.word_results}
    assert ranks == {"ailbhean": 1, "curran": 1, "òrd": spoon, "bàta": None}
    assert (found.method, found.candidates, found.top1) == ("gloss", len(shipped()), 0.5)

    outside = {word: {name: 1.0} for word, name in GAELIC.items()}
    report = alone.report({"gd": GAELIC}, scores=outside, by=["images", "candidates"])
    assert [(each.system, each.top1) for each in report.evaluations] == [
        ("gloss", 1),
        ("scores", 1),
    ]
    alone.write_html(report, page := tmp_path / "report.html")
    assert "<bdi>elephant</bdi></b> is the gold translation" in page.read_text("utf-8")


def test_gloss_beside_a_picture_method_changes_none_of_its_figures(beside):
    gold = {"curran": "carrot", "òrd": "hammer", "ailbhean": "zzyzx"}
    pictures, glosses = beside.report({"gd": gold}, methods=["calibrated", "gloss"]).evaluations
    assert pictures.word_results == beside.eval(gold, "gd").word_results
    assert [each.rank for each in glosses.word_results] == [1, 1, None]


def test_it_works_on_a_server(server_url):
    with Index(server_url) as index:
        gaelic(index)
        assert index.translate("òrd", "gd").translations[0].word == "hammer"
        assert {each.word: each.translation for each in index.lexicon("gd", k=1)} == GAELIC
        assert index.eval(GAELIC, "gd", candidates="all").top1 == 1


def test_the_terminal_labels_glosses(alone, beside, tmp_path):
    shown = run("translate", "ailbhean", "--from", "gd", "--index", beside.place).stdout
    assert "No pictured word fits well. Glosses: elephant (" in shown
    (tmp_path / "gold.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in GAELIC.items()), "utf-8")
    (line,) = run_json("eval", tmp_path / "gold.tsv", "--from", "gd", "--index", alone.place)
    assert (line["method"], line["top1"]) == ("gloss", 1)


def test_the_terminal_translates_each_declared_sense(tmp_path, direct):
    with Index(tmp_path / "index", model=Reading()) as index:
        index.ingest(NewWord("seabra", [Upload("1.png", picture(0))]), "gd")
        index.ingest(NewWord("seabra", [], new_sense=True, label="crossing"), "gd")
        gloss = index.translate("seabra", "gd").translations[0].word
    asked = "translate", "seabra", "--from", "gd", "--index", index.place
    first, second = run_json(*asked, PICTOLEX_CACHE=str(tmp_path / "cache"))
    assert (first["sense"]["number"], first["translations"][0]["word"]) == (1, gloss)
    assert (second["sense"]["label"], second["translations"]) == ("crossing", [])
    shown = run(*asked, PICTOLEX_CACHE=str(tmp_path / "cache")).stdout
    assert "seabra (gd), sense 1: 1 image" in shown
    assert "seabra, sense 2 (crossing): no picture to translate from." in shown
