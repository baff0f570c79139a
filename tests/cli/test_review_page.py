"""The Review page, in a real browser."""
# ruff: noqa: F811

import pytest

from ingest.sources.uploads import NewWord, Upload
from tests.support.browser import browser, expect, names, open_page, press, query_of  # noqa: F401
from tests.support.gallery import gallery, held, opened_gallery, painting, serving  # noqa: F401
from tests.support.reviewers import (
    DESKTOP,
    PHONE,
    arrived,
    click,
    give_name,
    lose_answers,
    lose_decisions,
    reconnect,
    row,
    saved,
    shows,
)

CAT = "猫"


@pytest.fixture
def sit(open_page, gallery):
    """Opens Review for one more person. Each test has a server, so no word is still held."""
    pages = []

    def seated(name="", word=CAT, source="ja", **options):
        pages.append(page := open_page(client.url, **options))
        page.visit("/review", word=word, from_=source, to="en")
        arrived(page, word)
        if name:
            give_name(page, name)
        return page

    with serving(gallery) as client:
        yield seated
        for page in pages:
            page.context.close()


def stored(index):
    return [(each.verdict, each.correction or each.translation) for each in index.reviews()]


def test_a_review_by_keyboard_alone_to_its_end(sit, gallery):
    first, second, third = gallery.review_progress("ja").waiting
    page = sit("A", word="")
    arrived(page, first)
    offered = names(page).all_inner_texts()
    assert offered == [each.word for each in gallery.translate(first, "ja", k=5).translations]
    press(page, "a ArrowDown r c")
    page.keyboard.type("a bug")
    press(page, "Enter g b n")
    arrived(page, second)
    standing = gallery.standing(first, "ja")
    assert (standing.accepted, standing.rejected) == ((offered[0], "a bug"), tuple(offered[1:3]))
    assert standing.good + standing.bad == gallery.entry(first, "ja").senses[0].pictures

    # Undoing outlasts a reload, goes back to the word, and spares other people's decisions.
    gallery.accept(third, "theirs", "ja")
    page.reload()
    arrived(page, second)
    press(page, "u")
    arrived(page, first)
    press(page, "Control+z u")
    expect(page.locator(".candidates .badge")).to_have_text(["Accepted", "Rejected"])
    saved(page)
    assert [each.translation for each in gallery.reviews()] == [*offered[:2], "theirs"]

    press(page, "n")
    arrived(page, second)
    press(page, "t Escape p")
    arrived(page, first)
    press(page, "n")
    arrived(page, second)
    press(page, "r n")
    expect(page.get_by_role("heading", name="1 word to go")).to_be_visible()
    expect(page.locator(".progress")).to_have_text("2 of 3 words reviewed")
    page.get_by_role("link", name=second).press("Enter")
    arrived(page, second)
    # The key that is A on a Latin keyboard, as an Arabic one reports it.
    page.locator("body").dispatch_event("keydown", {"key": "ش", "code": "KeyA"})
    expect(page.locator(".progress")).to_have_text("3 of 3 words reviewed")
    press(page, "n")
    page.get_by_role("link", name="Publish the dictionary").press("Enter")
    with page.expect_download() as download:
        page.get_by_role("button", name="Picture dictionary").press("Enter")
    assert download.value.suggested_filename == "ja-en.html"
    assert all(word in download.value.path().read_text() for word in (first, second, third))


def test_two_people_get_different_words_see_each_other_and_settle(sit, gallery):
    one, other = sit("<b>A</b>", word=""), sit(word="")
    word, best = arrived(one), names(one).first.inner_text()
    assert arrived(other) != word
    other.visit("/review", word=word, from_="ja", to="en")
    arrived(other, word)
    expect(other.locator(".company")).to_have_text("Also open for <b>A</b>")

    press(one, "a g")
    expect(row(other, best)).to_contain_text("Accepted by <b>A</b>")
    press(other, "r b")
    for page in (one, other):
        shows(page, best, "disputed")
        expect(page.get_by_text("Reviewers disagree on picture 1")).to_be_visible()
        expect(page.get_by_role("link", name="Disagreement on 1 word")).to_be_visible()
    expect(row(one, best)).to_contain_text("Rejected by Guest")
    assert not list(gallery.lexicon("ja", reviews="only"))

    click(one, f"Settle as accepted : {best}")
    click(other, "Settle as bad : picture 1")
    shows(other, best, "accepted")
    expect(one.locator(".disputes, .dispute:visible")).to_have_count(0)
    standing = gallery.standing(word, "ja")
    assert (standing.accepted, len(standing.bad)) == ((best,), 1)


def test_decisions_wait_through_a_reload_and_a_second_tab_and_are_stored_once(sit, gallery):
    page = sit("A")
    first, second = names(page).all_inner_texts()[:2]
    with held(gallery, "reject"):
        press(page, "r a g")
        expect(page.locator(".saving")).to_have_text("Saving 3 decisions…")
        lose_decisions(page)
        page.reload()
        expect(page.locator(".saving")).to_contain_text("3 decisions not saved yet")
        shows(page, second, "accepted")

    page.context.unroute_all()
    lose_answers(page)
    tab = page.context.new_page()
    tab.goto(page.url)
    arrived(tab)
    press(tab, "ArrowRight b")
    expect(page.locator(".saving")).to_contain_text("4 decisions not saved yet")
    reconnect(page)
    saved(page)
    saved(tab)
    assert stored(gallery) == [("rejected", first), ("accepted", second), ("good", ""), ("bad", "")]
    assert {each.reviewer for each in gallery.reviews()} == {"A"}


def test_the_next_word_comes_when_the_network_is_back(sit, gallery):
    page = sit()
    page.context.set_offline(True)
    press(page, "a n")
    expect(page.get_by_role("alert")).to_be_visible()
    press(page, "r")
    page.context.set_offline(False)
    assert arrived(page) != CAT
    saved(page)
    assert stored(gallery) == [("accepted", "cat")]


@pytest.mark.parametrize("fail", [lose_decisions, lose_answers])
def test_undo_after_a_failed_save_takes_back_that_decision_alone(sit, gallery, fail):
    page = sit()
    press(page, "a")
    saved(page)
    fail(page)
    press(page, "r")
    expect(page.locator(".saving")).to_contain_text("not saved yet")
    press(page, "u")
    reconnect(page)
    saved(page)
    shows(page, "cat", "accepted")
    assert stored(gallery) == [("accepted", "cat")]


def test_what_is_said_twice_counts_once(sit, gallery):
    page = sit()
    press(page, "g a a")
    saved(page)
    press(page, "u")
    shows(page, "cat", "")
    saved(page)
    assert stored(gallery) == [("good", "")]

    page.get_by_role("button", name="Correct cat", exact=True).dblclick()
    page.keyboard.type("kity\nckitty\n")
    saved(page)
    expect(page.locator("[data-verdict=accepted] .name strong")).to_have_text(["kitty"])
    assert gallery.standing(CAT, "ja").accepted == ("kitty",)

    page.get_by_role("button", name="Undo").dblclick()
    saved(page)
    assert stored(gallery) == [("good", ""), ("corrected", "kity")]
    page.get_by_role("button", name="Picture 1").click()
    page.get_by_role("button", name="Bad", exact=True).dblclick()
    saved(page)
    assert len(gallery.standing(CAT, "ja").bad) == 1


def test_keys_typed_ahead_of_a_word_decide_nothing(sit, gallery):
    page = sit()
    # The page's clock moves only when it is told to, so the keys are one run on any machine.
    page.clock.install()
    page.clock.pause_at("2100-01-01")
    with held(gallery, "translate_senses") as asked:
        press(page, "n g a r")
        assert asked.wait(60)
    expect(page.locator(".headword h2")).not_to_have_text(CAT)
    page.clock.run_for(300)
    second = arrived(page)
    page.keyboard.type("bage can")
    expect(page.locator("#status")).to_contain_text("decided nothing")
    assert arrived(page) == second

    page.clock.run_for(1000)
    page.keyboard.type("horse")
    page.clock.run_for(1000)
    with held(gallery, "translate_senses"):
        page.keyboard.type("ntgarb")
    box = page.get_by_role("combobox", name="The right word")
    expect(box).to_be_focused()
    page.keyboard.type("age\n")
    saved(page)
    assert stored(gallery) == [("accepted", "garbage")]
    assert gallery.reviews()[0].word not in (CAT, second)


def test_letters_never_change_the_languages(sit, gallery):
    page = sit()
    page.get_by_label("From").focus()
    press(page, "a")
    saved(page)
    page.get_by_role("button", name="Swap").focus()
    press(page, "Shift+Tab e r")
    expect(page.locator("#status")).to_contain_text("arrow keys")
    assert query_of(page)["from"] == "ja"
    assert stored(gallery) == [("accepted", "cat")]

    page.get_by_label("From").click()
    page.get_by_label("From").select_option("ar")
    expect(page.locator(".candidates > li").first).to_be_focused()


def test_typed_text_outlasts_a_reload_another_word_and_a_refusal(sit, gallery):
    gallery.ingest(NewWord("one"), "qaa")
    gallery.ingest(NewWord("two", [Upload("two.png", painting(1, 9))]), "qaa")
    page = sit(word="one", source="qaa")
    box = page.get_by_role("combobox", name="The right word")
    page.keyboard.type("ta long gloss")
    page.reload()
    expect(box).to_have_value("a long gloss")
    click(page, "Next word")
    arrived(page, "two")
    expect(box).to_have_count(0)
    click(page, "Back")
    expect(box).to_have_value("a long gloss")

    lose_decisions(page)
    box.press("Enter")
    gallery.remove_entry("one", "qaa")
    reconnect(page)
    expect(page.locator(".refusals")).to_contain_text("a long gloss accepted for one")
    gallery.ingest(NewWord("one"), "qaa")
    page.reload()
    page.locator(".refusals").get_by_role("button", name="Try again").click()
    saved(page)
    assert stored(gallery) == [("accepted", "a long gloss")]


def test_each_sense_has_its_own_pictures_guesses_and_verdicts(sit, gallery):
    def add(concepts, **sense):
        pictures = [Upload(f"{each}.png", painting(each, 9)) for each in concepts]
        gallery.ingest(NewWord("bank", pictures, **sense), "qaa")

    add([0], part_of_speech="noun", label="pet")
    add([10], new_sense=True, part_of_speech="verb")
    page = sit(word="bank", source="qaa")
    for best, facts in (("cat", "noun1 picture"), ("house", "verb1 picture")):
        expect(names(page).first).to_have_text(best)
        arrived(page)
        expect(page.locator(".facts")).to_contain_text(facts)
        press(page, "a n" if best == "cat" else "a")
    # A sense that someone adds appears by itself.
    add([], new_sense=True)
    page.get_by_role("button", name="Sense 3").click()
    expect(page.locator(".facts")).to_contain_text("No pictures")
    arrived(page)
    page.keyboard.type("tto rely\n")
    expect(page.locator(".progress")).to_have_text("1 of 1 word reviewed")
    accepted = [each.accepted for each in gallery.standings("bank", "qaa")]
    assert accepted == [("cat",), ("house",), ("to rely",)]


@pytest.mark.parametrize("screen", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_save_stores_what_was_typed_and_the_next_headword_is_in_view(sit, gallery, screen):
    page = sit(word="بَيْت", source="ar", **screen)
    page.get_by_role("button", name="Correct").last.click()
    save = page.get_by_role("button", name="Save", exact=True)
    place = save.bounding_box()
    page.keyboard.type("ca")
    expect(page.get_by_role("option", name="catfish")).to_be_visible()
    page.mouse.click(place["x"] + place["width"] / 2, place["y"] + place["height"] / 2)
    saved(page)
    assert stored(gallery) == [("corrected", "ca")]

    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    click(page, "Next word")
    assert arrived(page) != "بَيْت"
    expect(page.locator(".headword h2")).to_be_in_viewport(ratio=1)
    expect(page.locator(".candidates > li").first).to_be_in_viewport(ratio=1)
