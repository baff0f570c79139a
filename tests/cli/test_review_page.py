"""The Review and Publish pages, in a real browser."""
# ruff: noqa: F811

from tests.support.browser import browser, expect, names, open_page, page, press, url  # noqa: F401
from tests.support.gallery import SCRIPT, Paintings, gallery, opened_gallery  # noqa: F401


def test_a_review_by_keyboard_alone_to_its_end(page, gallery):
    first, second, third = gallery.review_progress("ja").waiting
    offered = [each.word for each in gallery.translate(first, "ja", k=5).translations]
    pictures = gallery.explain(gallery.translate(first, "ja")).senses[0].images

    def arrive(word):
        expect(page.locator(".region:not([aria-busy]) .headword h2")).to_have_text(word)

    page.visit("/review", from_="ja", to="en")
    arrive(first)
    press(page, "a ArrowDown r c")
    page.keyboard.type("a bug")
    press(page, "Enter g b n")
    arrive(second)
    standing = gallery.standing(first, "ja")
    assert (standing.accepted, standing.rejected) == ((offered[0], "a bug"), tuple(offered[1:3]))
    assert standing.good + standing.bad == tuple(each.content_hash for each in pictures)

    # Undoing outlasts a reload, goes back to the word, and spares other people's decisions.
    gallery.accept(third, "theirs", "ja")
    page.reload()
    arrive(second)
    press(page, "u")
    arrive(first)
    press(page, "Control+z u")
    expect(page.locator(".candidates .badge")).to_have_text(["Accepted", "Rejected"])
    assert [each.translation for each in gallery.reviews()] == [*offered[:2], "theirs"]

    press(page, "n")
    arrive(second)
    press(page, "t Escape p")
    arrive(first)
    press(page, "n")
    arrive(second)
    # The key that is A on a Latin keyboard, as an Arabic one reports it.
    page.locator("body").dispatch_event("keydown", {"key": "ش", "code": "KeyA"})
    expect(page.locator(".progress")).to_have_text("3 of 3 words reviewed")
    press(page, "n")
    page.get_by_role("link", name="Publish the dictionary").press("Enter")
    with page.expect_download() as download:
        page.get_by_role("button", name="Picture dictionary").press("Enter")
    assert download.value.suggested_filename == "ja-en.html"
    assert download.value.path().read_text().count("<article>") == 3


def test_bad_pictures_are_tabulated_and_removed(page, gallery):
    page.visit("/publish", from_="ja", to="en")
    expect(page.get_by_text("No translation has been accepted yet")).to_be_visible()
    gallery.ingest(Paintings({"one": [0]}, [8, 9]), "qaa")
    page.get_by_role("link", name="Review", exact=True).click()
    expect(names(page)).to_have_count(5)
    page.get_by_label("From").select_option("qaa")
    expect(page.locator(".headword h2")).to_have_text("one")
    for name in ("Good", "Bad", "Reject cat"):
        page.get_by_role("button", name=name, exact=True).click()
    expect(page.locator(".candidates .badge")).to_have_text(["Rejected"])
    page.get_by_role("link", name="Publish").click()
    page.get_by_role("button", name="Undo one cat").click()
    expect(page.locator(".decisions li")).to_have_count(2)
    expect(page.get_by_role("row").last).to_contain_text("50%")
    page.get_by_role("button", name="Remove 1 bad picture").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.locator("#status")).to_have_text("Removed 1 picture and 0 words.")
    assert len(gallery.pictures("one", "qaa")) == 1


def test_a_decision_that_is_not_saved_says_so(page):
    page.visit("/review", word="house", from_="en", to="ja")
    expect(page.locator(".candidates > li").first).to_be_focused()
    page.route("**/api/reviews/*", lambda route: route.abort())
    press(page, "a")
    expect(page.locator("#status")).to_contain_text("Your decision on “house” was not saved")
    expect(page.locator(".candidates .badge")).to_have_count(0)


def test_odd_words_stay_text(page, gallery):
    gallery.correct(SCRIPT, "cat", "<i>x</i>", "ar")
    page.visit("/review", word=SCRIPT, from_="ar", to="en")
    expect(page.locator("[data-verdict=accepted] strong")).to_have_text("<i>x</i>")
    expect(page.locator("#credits")).to_contain_text("<b>Synthetic English art</b>")
    assert not page.locator("body script, i, b, [onerror], [href^=javascript]").count()
    page.get_by_role("link", name="Publish").click()
    expect(page.locator(".subject")).to_have_text(f"{SCRIPT}cat<i>x</i>")


def test_both_sections_fit_a_phone(page, gallery):
    gallery.accept(SCRIPT, "a" * 80, "ar")
    page.set_viewport_size({"width": 320, "height": 640})
    for path, query, last in (
        ("/review", {"word": SCRIPT}, ".choices"),
        ("/publish", {}, ".subject"),
    ):
        page.visit(path, from_="ar", to="en", **query)
        expect(page.locator(last).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path
