"""Evidence, browsing, reviews and the dictionaries that they lead to."""
# ruff: noqa: F811

import csv
import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser
from typer.testing import CliRunner

from cli.main import app
from engine import Index
from engine.files.dictionary import Dictionary, read_dictionary
from engine.lookup import senses
from engine.results.reviews import Standing
from engine.review.quality import quality_table
from index_config.errors import InputError, UnknownWordError
from index_config.schema import content_hash
from ingest.demo.pack import DemoPack
from ingest.sources.demo import Demo
from tests.support import add, oracle
from tests.support.gallery import (  # noqa: F401
    ARABIC,
    ENGLISH,
    ODD,
    SCRIPT,
    Paintings,
    gallery,
    opened_gallery,
    painting,
)

CAT, HOUSE = "قطة", "بَيْت"
PRINTED = {word.replace("\x1f", r"\u001f"): ENGLISH[own[0]] for word, own in ARABIC.items()}


def engine(index, *arguments):
    done = CliRunner().invoke(app, [*map(str, arguments), "--index", index.place])
    if done.exception:
        raise done.exception
    return done.stdout


def engine_json(index, *arguments):
    return [json.loads(line) for line in engine(index, *arguments, "--json").splitlines()]


def hash_of(concept, style):
    return content_hash(painting(concept, style)).hex()


def translations(index, word, **options):
    return [each.translation for each in index.lexicon("ar", **options) if each.word == word]


def test_evidence_finds_planted_senses_and_adds_up_to_avgmax(index, monkeypatch):
    random = np.random.default_rng(0)
    meanings = random.standard_normal((60, 96))

    def images(*ideas):
        return (2 + meanings[list(ideas)] + 0.7 * random.standard_normal((len(ideas), 96))).astype(
            "f4"
        )

    words = {f"w{n}": images(*[n] * 5) for n in range(50)}
    words |= {"bat": images(*[0] * 20, *[1] * 12, 52, 53, 54), "lone": images(3)}
    add(index, "en", words)
    row_of = {
        image.content_hash: row for row, image in enumerate(index.entries("bat", "en")[0].images)
    }
    lookup = index.translate("bat", "en", k=3, method="avgmax")
    # The second time, only a sample is clustered and the other pictures join it.
    for most in (500, 20):
        monkeypatch.setattr(senses, "MOST_CLUSTERED", most)
        found = index.explain(lookup)
        rows = [
            sorted(row_of[image.content_hash] for image in each.images) for each in found.senses
        ]
        assert rows == [list(range(20)), list(range(20, 32)), [32, 33, 34]]
        assert [each.coherent for each in found.senses] == [True, True, False]

    assert [each.translation for each in found.evidence] == ["bat", "w0", "w1"]
    for translation, evidence in zip(lookup.translations, found.evidence, strict=True):
        cosines = oracle.unit(words["bat"]) @ oracle.unit(words[translation.word]).T
        theirs = index.entries(translation.word, "en")[0].images
        for own, sense in zip(rows, evidence.senses, strict=True):
            assert sense.avgmax == pytest.approx(cosines[own].max(axis=1).mean(), abs=1e-3)
            for match in sense.matches:
                row = cosines[row_of[match.image.content_hash]]
                assert row[theirs.index(match.nearest)] == pytest.approx(row.max(), abs=1e-3)
        matches = [match.cosine for sense in evidence.senses for match in sense.matches]
        assert np.mean(matches) == pytest.approx(translation.avgmax, abs=1e-4)
    assert len(index.explain(index.translate("lone", "en", method="avgmax")).senses) == 1


def test_translate_explains_itself(gallery):
    asked = "translate", "رمز", "--from", "ar", "-k", 2, "--explain"
    (line,) = engine_json(gallery, *asked)
    assert [len(each["images"]) for each in line["senses"]] == [3, 3]
    assert [each["translation"] for each in line["evidence"]] == [
        each["word"] for each in line["translations"]
    ]
    shown = engine(gallery, *asked)
    assert re.search(r"Sense \d: 3 images\n.*\n +bat \(.*folder/4-\d.png +folder/4-\d.png", shown)
    assert re.search(r"Sense \d: 3 images\n.*\n +club \(", shown)


def test_words_complete_and_are_listed(gallery):
    assert gallery.complete("CA", "en") == ["cat", "Café", "catfish", "bobcat"]
    assert gallery.complete("cafe", "English") == ["Café"]
    assert gallery.complete("بيت", "ar") == [HOUSE]
    assert gallery.complete("ﾅﾏ", "ja") == ["ナマズ"]
    assert gallery.complete(" ", "en") == []

    page = gallery.browse("en", containing="cat", offset=1, k=1)
    assert (page.total, page.words[0].word, page.words[0].cover) == (3, "cat", hash_of(0, 0))
    ratings = [each.concreteness for each in gallery.browse("ar", order="concrete").words]
    assert ratings == sorted(ratings, reverse=True)
    assert gallery.browse("ar", order="abstract").words[0].word == "رمز"
    (picture,) = gallery.pictures("CAT", "en", [hash_of(0, 3)])
    assert (picture.word, picture.origin, picture.licence) == (
        "cat",
        "/private/folder/0-3.png",
        "CC0",
    )


def test_the_demo_credits_every_picture():
    records = Demo(pack := DemoPack(), ["1f408"], "id").records(None)
    credits = {
        each.origin: each.credit for each in [*records, *Demo(pack, ["1f408"], "en").records(None)]
    }
    assert len(set(credits.values())) == 6
    assert "Ranks.com" in credits["demo:emojione/1f408.webp"].author
    assert credits["demo:openmoji/1f408.webp"].licence == "CC BY-SA 4.0"


def test_reviews_override_the_lexicon_and_nothing_else(gallery):
    gold = Dictionary(tuple((word, ENGLISH[own[0]]) for word, own in ARABIC.items()))

    def scores():
        results = gallery.eval(gold, "ar").word_results
        return results, gallery.translate(CAT, "ar", search="scan")

    before, plain, ranked = scores(), list(gallery.lexicon("ar")), translations(gallery, CAT, k=7)
    gallery.reject(CAT, ranked[0].upper(), "Arabic")
    assert translations(gallery, CAT) == ranked[1:6]
    gallery.correct(CAT, ranked[1], "kitty cat", "ar")
    gallery.accept(CAT, ranked[4], "ar")
    assert translations(gallery, CAT) == ["kitty cat", ranked[4], ranked[2], ranked[3], ranked[5]]
    assert translations(gallery, CAT, k=1, min_confidence=0.99) == ["kitty cat", ranked[4]]
    typed, offered = gallery.lexicon("ar", reviews="only")
    assert (typed.rank, typed.confidence, typed.score, typed.accepted) == (1, 1, None, True)
    assert offered.score == pytest.approx(before[1].translations[4].score)

    others = [each for each in gallery.lexicon("ar") if each.word != CAT]
    assert others == [each for each in plain if each.word != CAT]
    assert list(gallery.lexicon("ar", reviews="ignore")) == plain
    assert not any(each.accepted for each in gallery.lexicon("ar", "ja"))
    assert scores() == before


def test_decisions_last_and_can_be_undone_in_any_order(gallery):
    first = gallery.accept(CAT, "cat", "ar")
    gallery.judge_picture(CAT, hash_of(0, 1), "ar", good=False)
    gallery.correct(CAT, "cat", "tomcat", "ar")
    with Index(gallery.place) as other:
        assert other.standing(CAT, "ar") == Standing(
            CAT, ("tomcat",), ("cat",), (), (hash_of(0, 1),)
        )
        assert other.undo_review().correction == "tomcat"
    assert gallery.standing(CAT, "ar").accepted == ("cat",)
    assert gallery.undo_review(first.id) == first
    assert [each.verdict for each in gallery.reviews("ar", "en")] == ["bad"]
    with pytest.raises(InputError, match="undone already"):
        gallery.undo_review(first.id)


def test_people_who_review_one_word_at_once_lose_nothing(gallery):
    def review(who):
        with Index(gallery.place) as own:
            return [own.accept(CAT, f"{who} {n}", "ar").translation for n in range(5)]

    with ThreadPoolExecutor(4) as pool:
        made = [word for words in pool.map(review, "abcd") for word in words]
    assert sorted(gallery.standing(CAT, "ar").accepted) == made


def test_a_later_decision_stands_although_its_clock_is_behind(gallery, monkeypatch):
    gallery.accept(CAT, "cat", "ar")
    monkeypatch.setattr("engine.review.log.time.time_ns", lambda: 0)
    gallery.reject(CAT, "cat", "ar")
    assert gallery.standing(CAT, "ar").rejected == ("cat",)


def test_mistaken_decisions_are_refused(gallery, tmp_path):
    (kept := tmp_path / "kept.html").write_text("earlier work")
    for message, attempt in {
        "no word": lambda: gallery.accept(CAT, " ", "ar"),
        "one line": lambda: gallery.accept(CAT, "a\tb", "ar"),
        "correct itself": lambda: gallery.correct(CAT, "cat", "cat", "ar"),
        "no picture": lambda: gallery.judge_picture(CAT, hash_of(1, 1), "ar", good=True),
        "no decision to undo": gallery.undo_review,
        "accepted yet": lambda: gallery.publish(kept, "ar", reviews="only"),
    }.items():
        with pytest.raises(InputError, match=message):
            attempt()
    with pytest.raises(UnknownWordError):
        gallery.accept("nothing", "cat", "ar")
    assert (gallery.reviews(), kept.read_text()) == ([], "earlier work")


def test_the_queue_passes_over_words_with_an_accepted_translation(gallery):
    order = gallery.review_progress("ja").waiting
    gallery.reject(order[2], "tree", "ja")
    gallery.accept(order[1], "tree", "ja")
    progress = gallery.review_progress("ja", after=order[0])
    assert (progress.words, progress.reviewed, progress.translated) == (3, 1, 1)
    assert progress.waiting == (order[2],)
    assert gallery.review_progress("ja", after=order[2]).waiting == (order[0],)


@pytest.mark.parametrize("ending", ["tsv", "csv"])
def test_accepted_pairs_export_as_a_dictionary(gallery, tmp_path, ending):
    pairs = {(word, ENGLISH[ARABIC[word][0]]) for word in [*ODD, CAT]}
    for word, other in pairs:
        engine(gallery, "review", "correct", word, "tree", other, "--from", "ar")
    engine(gallery, "review", "accept", CAT, "house", "--from", "ar")
    engine(gallery, "review", "reject", HOUSE, "cat", "--from", "ar")
    mistake = engine_json(gallery, "review", "list", "--from", "ar")[-2]
    assert "house" in engine(gallery, "review", "undo", mistake["id"])

    engine(gallery, "review", "export", "--from", "ar", "-o", file := tmp_path / f"gold.{ending}")
    assert set(read_dictionary(file, ("ar", "en")).pairs) == pairs
    assert gallery.eval(file, "ar").evaluated == len(pairs)
    with file.open(encoding="utf-8-sig", newline="") as opened:
        rows = list(csv.reader(opened, delimiter="," if ending == "csv" else "\t"))
    assert ["'=1+1", "'@sum", "1", "", ""] in rows

    engine(gallery, "lexicon", "--from", "ar", "-o", file)
    header = ["word", "translation", "rank", "confidence", "score", "avgmax", "concreteness"]
    header += ["doubtful", "sense", "sense_label", "part_of_speech", "gloss"]
    assert re.split("[,\t]", file.read_text("utf-8-sig").split("\n")[0]) == header


def test_quality_is_tabulated_by_bucket():
    words = [Standing("a", good=("1",), bad=("2", "3", "4")), Standing("b", good=("1", "2"))]
    words += [replace(words[1], word="c"), Standing("d", bad=("1",))]
    table = quality_table("en", words, {"a": 1.0, "b": 2.0, "c": 5.0, "d": 4.0})
    assert [(row.bucket, row.words, row.judged, row.share_good) for row in table] == [
        ("1-2", 1, 4, 0.25),
        ("2-3", 1, 2, 1),
        ("3-4", 0, 0, None),
        ("4-5", 2, 3, 2 / 3),
        ("all", 4, 9, 5 / 9),
    ]


def test_rejected_pictures_go_from_their_word_alone_and_stay_in_the_table(gallery):
    gallery.ingest(Paintings({"one": [0], "twin": [0], "two": [0, 1]}, [0]), "qaa")
    assert gallery.browse("en", order="health").words[0].shared_images == 1
    for word, concept, verdict in (("one", 0, "bad"), ("two", 0, "bad"), ("two", 1, "good")):
        engine(
            gallery, "review", "picture", word, hash_of(concept, 0), f"--{verdict}", "--lang", "qaa"
        )
    assert len(engine_json(gallery, "review", "prune", "--lang", "qaa", "--dry-run")) == 2
    assert "removed 2 images and 1 word" in engine(gallery, "review", "prune", "--lang", "qaa")
    left = {
        (each.word, each.content_hash) for each in gallery.pictures(gallery.words("qaa"), "qaa")
    }
    assert left == {("twin", hash_of(0, 0)), ("two", hash_of(1, 0))}
    total = engine_json(gallery, "review", "quality")[-1]
    assert (total["lang"], total["words"], total["judged"], total["good"]) == ("qaa", 2, 3, 1)


@pytest.fixture
def reviewed(gallery):
    gallery.accept("رمز", "bat", "ar")
    gallery.judge_picture(CAT, hash_of(0, 7), "ar", good=True)
    for style in (1, 4, 7):
        gallery.judge_picture(HOUSE, hash_of(10, style), "ar", good=False)
    return gallery


def test_the_picture_dictionary_is_self_contained_and_credited(reviewed, tmp_path):
    (summary,) = engine_json(reviewed, "lexicon", "--from", "ar", "-o", file := tmp_path / "d.html")
    assert (summary["words"], summary["accepted"], summary["pictures"]) == (10, 1, 9)
    page = LexborHTMLParser(text := file.read_text())
    shown = {
        each.css_first("h3").text(): each.css_first("p").text() for each in page.css("article")
    }
    assert shown == {word: other + "\xa0*" * (other != "bat") for word, other in PRINTED.items()}
    assert not page.css("script, link")
    assert page.css_first("section").attributes["dir"] == "rtl"
    assert [each.attributes["src"][:15] for each in page.css("img")] == ["data:image/jpeg"] * 9
    (credit,) = page.css("footer li")
    assert credit.text().split() == [
        "Synthetic",
        "Arabic",
        "art.",
        "CC",
        "BY",
        "4.0.",
        "https://example.org/art",
    ]
    reviewed.publish(file, "en", "ja")
    assert not re.search("secret|/private|javascript|<b>", text + file.read_text())


def test_lift_holds_each_word_with_the_picture_of_its_sense(reviewed, tmp_path):
    reviewed.publish(file := tmp_path / "d.lift", "ar")
    root = ElementTree.parse(file).getroot()
    entries = {each.findtext("lexical-unit/form[@lang='ar']/text"): each for each in root}
    glosses = {
        word: each.findtext("sense/gloss[@lang='en']/text") for word, each in entries.items()
    }
    assert (root.get("version"), glosses) == ("0.13", PRINTED)
    pictures = {word: each.find("sense/illustration") for word, each in entries.items()}
    assert pictures.pop(HOUSE) is None
    assert hash_of(0, 7) in pictures[CAT].get("href")
    assert any(hash_of(4, style) in pictures["رمز"].get("href") for style in (1, 4, 7))
    files = {f"pictures/{each.get('href')}" for each in pictures.values()} | {"d.lift", "pictures"}
    assert {str(each.relative_to(tmp_path)) for each in tmp_path.rglob("*")} == files


def test_anki_imports_the_deck_and_a_newer_one_updates_it(reviewed, tmp_path, monkeypatch):
    anki = pytest.importorskip("anki.collection")
    collection, deck = anki.Collection(str(tmp_path / "user.anki2")), tmp_path / "d.apkg"

    def imported():
        reviewed.publish(deck, "ar")
        collection.import_anki_package(anki.ImportAnkiPackageRequest(package_path=str(deck)))
        cards = [collection.get_card(each) for each in collection.find_cards("card:Recognise")]
        assert not any(card.question_av_tags() for card in cards)
        sides = [LexborHTMLParser(card.answer()) for card in cards]
        assert not any(side.css("script, img[onerror]") for side in sides)
        return dict([each.text() for each in side.css("div")] for side in sides)

    try:
        assert imported() == PRINTED
        media = collection.media.check()
        assert (list(media.missing), list(media.unused)) == ([], [])
        assert len(list(tmp_path.glob("user.media/*.jpg"))) == 9
        reviewed.correct(SCRIPT, PRINTED[SCRIPT], "script", "ar")
        # Anki tells the newer note by its second.
        monkeypatch.setattr("engine.export.anki.time.time", lambda: deck.stat().st_mtime + 2)
        assert imported() == PRINTED | {SCRIPT: "script"}
        assert collection.card_count() == 2 * len(PRINTED)
    finally:
        collection.close()
