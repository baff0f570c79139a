"""Starting a dictionary, and adding and editing its words, in a real browser."""
# ruff: noqa: F811

import re

import pytest

from cli.web.endpoints import MAX_UPLOAD_BYTES
from ingest.sources.uploads import NewWord, Upload
from ingest.starting import EmptyIndex
from tests.support.browser import browser, expect, names, open_page, press  # noqa: F401
from tests.support.gallery import SCRIPT, Paintings, blank, held, painting, serving  # noqa: F401

CAT, HAMMER, CARROT, HOUSE = 0, 3, 6, 9
DROP = """(bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "image.png", { type: "image/png" }));
    document.body.dispatchEvent(new DragEvent("drop", { bubbles: true, dataTransfer }));
}"""


@pytest.fixture
def page(open_page, blank):
    with serving(blank) as client:
        yield open_page(client.url)


@pytest.fixture
def gaelic(blank):
    blank.ingest(EmptyIndex(), "gd")
    blank.name_language("Gàidhlig", "gd")
    return blank


def photo(concept, style=0, name="image.png"):
    return {"name": name, "mimeType": "image/png", "buffer": painting(concept, style)}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def fill_in(page, word, *photos):
    page.get_by_label("Word", exact=True).fill(word)
    page.get_by_label("Choose photographs").set_input_files(photos)


def shape(index, word):
    return [(each.part_of_speech, len(each.pictures)) for each in index.entry(word, "gd").senses]


def test_from_nothing_to_glossed_words_in_a_language_without_a_code(page, blank):
    page.visit("/review")
    page.get_by_role("link", name="Start a dictionary").click()
    page.get_by_label("Your language’s name or code").fill("gd")
    expect(page.get_by_label("Scottish Gaelic")).to_be_checked()
    page.get_by_label("Your language’s name or code").fill("<b>Valley</b>")
    expect(page.get_by_label("<b>Valley</b>")).to_be_checked()
    button(page, "Start").click()
    expect(page.get_by_label("Word", exact=True)).to_be_focused()
    assert (blank.models_asked, blank.language_names()) == (["accurate"], {"qaa": "<b>Valley</b>"})

    fill_in(page, SCRIPT, photo(CAT), photo(HOUSE, name="wrong.png"))
    button(page, "Leave out wrong.png").click()
    page.evaluate(DROP, list(painting(CAT, 3)))
    expect(page.locator(".chosen li")).to_have_count(2)
    button(page, "Add the word").click()
    expect(page.locator(".suggestions li").first).to_contain_text("catGloss")
    assert len(blank.entry(SCRIPT, "qaa").images) == 2

    page.get_by_role("link", name="Look up").click()
    expect(page.get_by_label("From").locator("option")).to_have_text(["<b>Valley</b>"])
    expect(button(page, "Swap the languages")).to_be_disabled()
    page.locator(".word").click()
    expect(page.get_by_role("heading", name="English glosses")).to_be_visible()
    expect(names(page).first).to_have_text("cat")
    expect(page.locator(".badge.gloss")).to_have_count(10)
    page.get_by_role("link", name="By picture").click()
    page.get_by_label("Drop, paste or choose a picture").set_input_files(photo(HOUSE))
    expect(page.locator(".languages h2")).to_have_text(["English glosses", "<b>Valley</b>"])
    expect(page.locator(".languages li li").first).to_contain_text("house")
    assert not page.locator("body script, b").count()

    # English now has pictures, but none of a cat.
    blank.ingest(Paintings({"hammer": [HAMMER], "house": [HOUSE]}, [1, 2]), "en")
    page.visit("/", word=SCRIPT, from_="qaa")
    expect(page.locator(".lists h3")).to_have_text(["English glosses", "In English"])
    expect(page.locator(".name:has(.gloss) strong").first).to_have_text("cat")
    expect(page.locator("summary .gloss")).to_have_count(0)


def test_a_phone_names_a_known_language_and_uses_its_camera(open_page, blank):
    with serving(blank, "a-token-for-tests-only") as client:
        page = open_page(client.url, viewport={"width": 390, "height": 700}, has_touch=True)
        page.visit("/add")
        page.get_by_label("Token").fill("a-token-for-tests-only")
        press(page, "Enter")
        page.get_by_label("Your language’s name or code").fill("Gàidhlig")
        expect(page.get_by_label("Scottish Gaelic")).to_be_checked()
        page.get_by_label("Quick").check()
        button(page, "Start").click()
        page.get_by_label("Word", exact=True).fill("taigh")
        # The page may be dropped while the camera is open.
        page.reload()
        camera = page.get_by_label("Take a photograph")
        expect(camera).to_have_attribute("capture", "environment")
        camera.set_input_files(photo(HOUSE))
        camera.set_input_files(photo(HOUSE, 3))
        page.get_by_label("English").fill("home")
        button(page, "Add the word").click()
        expect(page.locator(".suggestions li").first).to_contain_text("house")
        expect(page.locator(".suggestions li").first).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert (blank.models_asked, shape(blank, "taigh")) == (["default"], [("", 2)])
    assert blank.standing("taigh", "gd").accepted == ("home",)


def test_a_folder_is_shown_and_then_added_with_progress(page, gaelic, tmp_path, monkeypatch):
    # A word's pictures fall into several batches.
    monkeypatch.setattr("cli.web.api.MAX_FILES", 2)
    (folder := tmp_path / "photos" / "òrd").mkdir(parents=True)
    for style, (name, concept) in enumerate(
        {"cat.png": CAT, "cat2.png": CAT, "cat (3).png": CAT, "òrd/IMG_0001.png": HAMMER}.items()
    ):
        (folder.parent / name).write_bytes(painting(concept, style))
    for name in ("IMG_0002.png", "words.xlsx", "broken.png", ".DS_Store"):
        (folder.parent / name).write_bytes(b"no picture")
    with (folder.parent / "huge.png").open("wb") as file:
        file.truncate(MAX_UPLOAD_BYTES + 1)
    page.visit("/add")
    page.get_by_label("Choose a folder").set_input_files(folder.parent)
    expect(page.get_by_text("5 photographs for 3 words: broken, cat, òrd")).to_be_visible()
    causes = {"not an image", "named by a camera, not for a word", "over the limit of 32 MiB"}
    assert set(page.locator(".left-out dd").all_inner_texts()) == causes
    assert not gaelic.languages()

    with held(gaelic, "ingest"):
        button(page, "Add 3 words").click()
        expect(page.get_by_role("progressbar")).to_have_attribute("value", "0.2")
        page.get_by_role("link", name="Browse").click()
    expect(page.locator("#status")).to_have_text("The folder has been added.")
    page.get_by_role("link", name="Add", exact=True).click()
    expect(page.locator(".outcome h2")).to_have_text("Added 4 photographs")
    expect(page.locator(".outcome dt").last).to_have_text("broken.png (broken)")
    expect(page.locator(".suggestions strong")).to_have_text(["cat", "hammer"])
    assert (gaelic.words("gd"), shape(gaelic, "cat")) == (["cat", "òrd"], [("", 3)])


def test_a_dropped_connection_and_a_restart_neither_lose_nor_double_a_sense(open_page, gaelic):
    gaelic.ingest(NewWord("bata", [Upload("a.png", painting(HAMMER, 0))]), "gd")
    lost = []

    def lose_the_reply(route):
        lost.append(route.fetch().status)
        route.abort()

    with serving(gaelic) as client:
        page = open_page(client.url)
        page.visit("/add", word="bata", sense="new")
        expect(page.get_by_label("This word is already here")).to_have_value("new")
        page.get_by_label("Choose photographs").set_input_files(photo(CARROT))
        page.get_by_label("English").fill("root")
        page.route("**/api/uploads", lambda route: route.abort(), times=1)
        page.route("**/api/entries", lose_the_reply)
        button(page, "Add to the word").dblclick()
        while len(lost) < 2:
            page.wait_for_timeout(50)
        expect(page.get_by_text("The connection has dropped")).to_be_visible()
        page.route("**/api/entries", lambda route: route.abort())
    with serving(gaelic, port=int(client.host.split(":")[1])):
        page.unroute("**/api/entries")
        expect(page.locator(".suggestions li").first).to_contain_text("carrot")
    assert (set(lost), shape(gaelic, "bata")) == ({200}, [("", 1), ("", 1)])
    assert [each.translation for each in gaelic.reviews()] == ["root"]


def test_a_refusal_keeps_the_form_and_a_known_word_is_not_pooled_unasked(page, gaelic):
    page.visit("/add")
    fill_in(page, "òrd", photo(HAMMER), {"name": "b.png", "mimeType": "", "buffer": b"text"})
    button(page, "Add the word").click()
    expect(page.get_by_role("alert")).to_contain_text('Cannot add the picture "b.png"')
    assert not gaelic.languages()
    button(page, "Leave out b.png").click()
    gaelic.ingest(NewWord("òrd", part_of_speech="verb"), "gd")
    press(page, "Enter")
    expect(page.get_by_label("This word is already here")).to_be_focused()
    page.get_by_label("This word is already here").select_option("new")
    page.get_by_label("Part of speech").fill("noun")
    press(page, "Enter")
    expect(page.locator(".outcome h2")).to_have_text("Added to “òrd”")
    assert shape(gaelic, "òrd") == [("verb", 0), ("noun", 1)]


def test_senses_are_edited_and_a_word_is_renamed(page, gaelic):
    gaelic.ingest(Paintings({"bata": [HAMMER, CARROT], "cat": [CAT]}, [0]), "gd")
    page.visit("/browse", word="bata")
    button(page, "Move picture 2").click()
    press(page, "Tab Tab Enter")
    expect(page.locator(".entry-sense h3")).to_have_text(["Sense 1", "Sense 2"])
    button(page, "Part of speech and label of sense 2").click()
    page.keyboard.type("noun")
    page.get_by_label("Label").fill("to eat")
    press(page, "Enter")
    expect(page.locator(".entry-sense h3").last).to_have_text("Sense 2 · noun · to eat")
    assert shape(gaelic, "bata") == [("", 1), ("noun", 1)]

    button(page, "Rename the word").click()
    page.get_by_role("textbox", name="Spelling").fill("cat")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text('"cat" is already a Gàidhlig word')
    page.get_by_role("textbox", name="Spelling").fill("bàta")
    page.route("**/entries/rename", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Enter")
    expect(page.locator(".headword h2")).to_have_text("bàta")
    page.get_by_role("link", name="Translate").click()
    expect(page.locator(".glance strong")).to_have_text(["hammer", "carrot"])

    page.visit("/browse", word="cat")
    button(page, "Remove picture 1").click()
    button(page, "Remove").click()
    expect(page.get_by_text("It has no picture yet")).to_be_visible()
    assert shape(gaelic, "cat") == [("", 0)]


def test_a_removal_takes_only_what_it_named(page, gaelic):
    gaelic.ingest(Paintings({"bata": [HAMMER], "cat": [CAT]}, [0, 3]), "gd")
    gaelic.ingest(NewWord("bata", [Upload("a.png", painting(CARROT, 0))], new_sense=True), "gd")
    gaelic.accept("bata", "mallet", "gd", sense=1)
    losses = page.locator(".losses li")
    page.visit("/browse", word="bata")
    # Both clicks land before the server has answered the first.
    button(page, "Remove the word").focus()
    button(page, "Remove the word").evaluate("(each) => { each.click(); each.click(); }")
    mallet = re.compile("accepted English translation “mallet”")
    expect(losses).to_have_text(["2 senses", "3 pictures", mallet, "1 review decision"])
    # Enter is on Cancel.
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator(".region:not([aria-busy]) :focus")).to_have_text("Remove the word")
    button(page, "Remove sense 2").click()
    expect(losses).to_have_text(["1 picture"])
    button(page, "Remove").dblclick()
    expect(page.locator(".entry-sense")).to_have_count(1)

    button(page, "Remove the word").click()
    expect(losses).to_have_count(3)
    gaelic.accept("bata", "hammer", "gd")
    button(page, "Remove").click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was removed")
    expect(losses.nth(2)).to_contain_text("hammer")
    assert shape(gaelic, "bata") == [("", 2)]
    button(page, "Remove").click()
    expect(page.locator(".word strong")).to_have_text(["cat"])
    assert not gaelic.reviews()
    page.locator(".word").click()
    button(page, "Remove the word").click()
    button(page, "Remove").click()
    expect(page.get_by_role("heading", name="Add words")).to_be_visible()
