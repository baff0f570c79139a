"""Several reviewers, on a network that drops and repeats."""
# ruff: noqa: F811

import tarfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from engine import Index
from engine.review.log import Log
from index_config.documents import MANIFEST
from index_config.errors import InputError
from ingest import NewWord
from tests.engine.review.test_review import CAT, HOUSE, engine, hash_of, translations
from tests.support import ROOT
from tests.support.gallery import Paintings, gallery, opened_gallery  # noqa: F401


def test_a_disagreement_is_shown_and_kept_out_until_it_is_settled(gallery):
    gallery.accept(CAT, "cat", "ar", reviewer="A")
    gallery.reject(CAT, "cat", "ar", reviewer="B")
    standing = gallery.standing(CAT, "ar")
    assert (standing.accepted, standing.rejected, standing.disputed) == ((), (), ("cat",))
    assert [(each.reviewer, each.verdict) for each in standing.opinions] == [
        ("A", "accepted"),
        ("B", "rejected"),
    ]
    progress = gallery.review_progress("ar", k=20)
    assert (progress.reviewed, progress.disputed, CAT in progress.waiting) == (0, (CAT,), True)
    assert "cat" not in translations(gallery, CAT)

    settled = gallery.accept(CAT, "cat", "ar", reviewer="A", settle=True)
    assert gallery.review_progress("ar").reviewed == 1
    gallery.undo_review(settled.id)
    assert gallery.standing(CAT, "ar").disputed == ("cat",)
    gallery.accept(CAT, "cat", "ar", reviewer="B")
    assert gallery.reviewed_dictionary("ar").pairs == ((CAT, "cat"),)


def test_retries_and_repeats_are_one_decision_and_undoing_is_repeatable(gallery):
    earlier = gallery.accept(HOUSE, "house", "ar")
    with ThreadPoolExecutor(4) as pool:
        (made,) = set(pool.map(lambda _: gallery.accept(CAT, "cat", "ar", request_id="1"), "abcd"))
    assert gallery.accept(CAT, "Cat", "ar", request_id="2") == made
    rejected = gallery.reject(CAT, "cat", "ar", request_id="3")
    # Late retries overrule nothing.
    assert {gallery.accept(CAT, "cat", "ar", request_id=each) for each in "12"} == {made}
    assert gallery.reviews() == [earlier, made, rejected]

    undone = [gallery.withdraw_review(each) for each in ("3", "3", "2", "1", made.id, "unsent")]
    assert undone == [rejected, None, made, None, None, None]
    for request in ("1", "unsent"):
        with pytest.raises(InputError, match="has been undone"):
            gallery.accept(CAT, "cat", "ar", request_id=request)
    assert gallery.reviews() == [earlier]


def test_a_second_correction_replaces_the_first(gallery):
    gallery.correct(CAT, "bat", "cta", "ar")
    gallery.correct(CAT, "bat", "kitten", "ar", reviewer="B")
    second = gallery.correct(CAT, "bat", "cat", "ar")
    assert gallery.correct(CAT, "bat", "cat", "ar") == second
    assert gallery.standing(CAT, "ar").accepted == ("kitten", "cat")
    gallery.undo_review(second.id)
    assert gallery.standing(CAT, "ar").accepted == ("cta", "kitten")


def test_a_reviewer_learns_of_others_work_without_reading_every_decision(gallery, monkeypatch):
    first, second, third = gallery.review_progress("ja").waiting
    for word in (first, second, third):
        gallery.reject(word, "tree", "ja")
    assert gallery.review_progress("ja", skip=[first]).waiting == (second, third)
    cursor = gallery.review_changes("ja").cursor

    read, real = [], Log.of_topics
    with Index(gallery.place) as other:
        assert not gallery.review_changes("ja", since=cursor, words=[second]).changed
        other.accept(second, "house", "ja", reviewer="B")
    monkeypatch.setattr(Log, "of_topics", lambda log, own: read.extend(own) or real(log, own))
    assert [gallery.review_progress("ja").waiting for _ in "ab"] == [(first, third)] * 2
    assert len(read) == 1
    (standing,) = gallery.review_changes("ja", since=cursor, words=[second, "gone"]).standings
    assert standing.accepted == ("house",)


def test_pruning_removes_only_what_was_confirmed(gallery):
    gallery.ingest(Paintings({"one": [0], "two": [1, 2], "three": [3], "four": [4]}, [0]), "qaa")

    def judge(word, concept, reviewer, good=False):
        gallery.judge_picture(word, hash_of(concept, 0), "qaa", good=good, reviewer=reviewer)

    for word, concept in (("one", 0), ("two", 1), ("three", 3)):
        judge(word, concept, "A")
    decision = gallery.accept("one", "cat", "qaa")
    plan = gallery.prune_plan("qaa")
    assert (len(plan.pictures), plan.words_going, plan.words_kept) == (3, ("three",), ("one",))
    judge("four", 4, "B")
    judge("three", 3, "B", good=True)
    gallery.undo_review(decision.id)
    with pytest.raises(InputError, match="go too: one"):
        gallery.prune("qaa", plan.pictures, words_going=plan.words_going)
    assert gallery.prune("qaa", plan.pictures).images == 2
    assert gallery.words("qaa") == ["four", "three", "two"]
    assert "go too: four." in engine(gallery, "review", "prune", "--lang", "qaa", "--dry-run")


def test_the_commands_name_the_reviewer_and_the_disagreement(gallery):
    pair = CAT, "cat", "--from", "ar", "--sense", 1
    engine(gallery, "review", "accept", *pair, "--reviewer", "A")
    shown = engine(gallery, "review", "reject", *pair, "--reviewer", "B")
    assert "A says accepted, B says rejected" in " ".join(shown.split())
    assert "disputed" not in engine(gallery, "review", "reject", *pair, "--settle")
    assert gallery.standing(CAT, "ar").rejected == ("cat",)


def test_decisions_of_format_1_belong_to_the_first_sense(tmp_path):
    with tarfile.open(ROOT / "tests/formats/1-trained.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    (manifest,) = tmp_path.rglob(MANIFEST)
    with Index(manifest.parent) as index:
        old = next(each for each in index.reviews() if each.translation)
        about = old.word, old.source, old.target
        before = index.standing(*about)
        assert index.info().format_version == 1
        index.reject(old.word, "nothing", old.source, old.target, reviewer="A")
        assert index.info().format_version == 2
        index.ingest(NewWord(old.word, new_sense=True), old.source)
        first, second = index.standings(*about)
        assert first == replace(before, rejected=(*before.rejected, "nothing"))
        assert second.opinions == ()
