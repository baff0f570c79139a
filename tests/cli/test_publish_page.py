"""The Publish page, in a real browser."""
# ruff: noqa: F811

from engine.results.lexicon import BookSettings
from tests.support.browser import browser, expect, open_page, page, query_of, url  # noqa: F401
from tests.support.downloads import READERS, download, downloaded_pairs
from tests.support.gallery import Paintings, gallery, opened_gallery  # noqa: F401
from tests.support.reviewers import arrived, click, lose_decisions


def mark_bad(index, word, count=None):
    for each in index.pictures(word, "qaa")[:count]:
        index.judge_picture(word, each.content_hash, "qaa", good=False, reviewer="B")


def test_only_the_confirmed_pictures_go_and_their_words_are_named(page, gallery):
    gallery.ingest(Paintings({"one": [0], "two": [1], "three": [2], "four": [3]}, [8, 9]), "qaa")
    accepted = gallery.accept("two", "catfish", "qaa")
    mark_bad(gallery, "one")
    page.visit("/publish", from_="qaa", to="en")
    remove = page.get_by_role("button", name="bad pictures")
    expect(remove).to_have_text("Remove 2 bad pictures…")
    mark_bad(gallery, "two")
    mark_bad(gallery, "three", 1)
    remove.dblclick()
    expect(page.get_by_role("heading", name="Remove 5 bad pictures?")).to_be_visible()
    expect(page.locator(".going strong")).to_have_text(["one"])
    expect(page.locator(".kept strong")).to_have_text(["two"])

    # "two" would now go too, which nobody has confirmed.
    gallery.undo_review(accepted.id)
    click(page, "Remove")
    expect(page.locator("#status.failed")).to_contain_text("two")
    assert len(gallery.rejected_pictures("qaa")) == 5

    gallery.accept("two", "catfish", "qaa")
    page.get_by_role("button", name="Remove 5 bad pictures").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    mark_bad(gallery, "three")
    mark_bad(gallery, "four")
    decisions = gallery.reviews()
    page.get_by_role("button", name="Remove", exact=True).dblclick()
    expect(page.locator("#status")).to_have_text("Removed 5 pictures and 1 word.")
    assert gallery.reviews() == decisions
    expect(remove).to_have_text("Remove 3 bad pictures…")
    left = {each.word: each.images for each in gallery.browse("qaa").words}
    assert left == {"two": 0, "three": 1, "four": 2}


def test_a_double_click_undoes_one_decision_and_a_late_page_is_the_last(page, gallery):
    for number in range(23):
        gallery.accept("猫", f"gloss {number}", "ja", reviewer="A")
    page.visit("/publish", from_="ja", to="en", page=99)
    expect(page.locator(".decisions li")).to_have_count(3)
    expect(page.locator(".decisions li").first).to_contain_text("gloss 2A")
    assert query_of(page)["page"] == "2"
    undo = page.get_by_role("button", name="Undo").first
    undo.scroll_into_view_if_needed()
    place = undo.bounding_box()
    undo.dblclick()
    expect(page.locator(".undone")).to_be_focused()
    page.mouse.click(place["x"] + 5, place["y"] + 5)
    expect(page.get_by_role("button", name="Undo")).to_have_count(2)
    assert len(gallery.reviews()) == 22


def test_no_file_is_made_without_decisions_that_wait(page, gallery):
    page.visit("/publish", from_="ja", to="en")
    expect(page.get_by_text("No translation has been accepted yet")).to_be_visible()
    gallery.accept("猫", "cat", "ja")
    lose_decisions(page)
    page.get_by_role("link", name="Start reviewing").click()
    arrived(page)
    page.keyboard.press("a")
    page.get_by_role("link", name="Publish").click()
    page.get_by_role("button", name="Spreadsheet").click()
    expect(page.locator("#status")).to_contain_text("the file would lack them")
    expect(page.locator(".saving")).to_be_visible()
    assert not page.locator("main code").count()


def test_the_book_has_the_title_name_alphabet_and_paper_that_were_typed(page, gallery):
    gallery.ingest(Paintings({"aa": [0], "ŋa": [1], "za": [2]}, [8]), "qaa")
    for word in gallery.words("qaa"):
        gallery.accept(word, "thing", "qaa")
    page.visit("/publish", from_="qaa", to="en")
    page.get_by_label("Title").fill("<b>Our words</b>")
    page.reload()
    expect(page.get_by_label("Title")).to_have_value("<b>Our words</b>")
    page.get_by_label("Alphabet").fill("z z")
    page.get_by_label("Paper").select_option("letter")
    expect(page.locator(".book .problem")).to_contain_text("Not saved")
    expect(page.get_by_label("Alphabet")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("Alphabet").fill("z ŋ a")
    page.get_by_label("Name of the language").fill("Zaŋa")
    book = download(page, "Picture dictionary")
    assert gallery.book_settings("qaa") == BookSettings(
        "<b>Our words</b>", "Zaŋa", "", "z ŋ a", "letter"
    )
    assert "&lt;b&gt;Our words" in book.read_text()
    assert [word for word, _ in READERS["Picture dictionary"](book)] == ["za", "ŋa", "aa"]
    gallery.set_book_settings("qaa", title="", language_name="", alphabet="", paper="a4")


def test_every_format_holds_the_same_words_with_guesses_or_without(page, gallery):
    gallery.ingest(Paintings({"one": [0], "two": [1], "three": [10], "odd": [20]}, [8, 9]), "qaa")
    gallery.accept("one", "pet, small", "qaa")
    gallery.accept("two", "catfish", "qaa")
    mark_bad(gallery, "two")
    gallery.prune("qaa", gallery.rejected_pictures("qaa"))
    expected = {("one", "pet, small"), ("two", "catfish")}
    page.visit("/publish", from_="qaa", to="en")
    assert downloaded_pairs(page) == dict.fromkeys(READERS, expected)
    page.get_by_label("confident guesses").check()
    assert downloaded_pairs(page) == dict.fromkeys(READERS, expected | {("three", "house")})
