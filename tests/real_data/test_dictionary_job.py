"""A dictionary maker's whole job in Chromium, on real photographs and with the real model."""
# ruff: noqa: F811

import shutil

from engine import Index
from tests.support.browser import browser, expect, open_page, press  # noqa: F401
from tests.support.downloads import READERS, download, downloaded_pairs
from tests.support.gallery import serving
from tests.support.reviewers import (
    DESKTOP,
    PHONE,
    arrived,
    click,
    give_name,
    lose_answers,
    reconnect,
    row,
    saved,
    shows,
)

TOKEN = "a-token-for-tests-only"
# Scottish Gaelic words, and what their photographs show.
IN_THE_FOLDER = {"ubhal": "apple", "tuagh": "axe", "acair": "anchor", "seangan": "ant"}
DICTIONARY = {
    ("acair", "anchor"),
    ("bogsa", "accordion"),
    ("bogsa", "box"),
    ("tuagh", "felling axe"),
    ("ubhal", "apple"),
    ("uisge", "water"),
}


def test_from_an_empty_index_to_the_same_dictionary_in_every_format(real, open_page, tmp_path):
    photos = real.unpacked("photos")
    (folder := tmp_path / "photographs").mkdir()
    for word, thing in IN_THE_FOLDER.items():
        for number, name in enumerate((word, f"{word} (2)", f"{word} (3)"), start=1):
            shutil.copy(photos / thing / f"{number:02}.jpg", folder / f"{name}.jpg")

    with Index(tmp_path / "index") as index, serving(index, TOKEN) as server:
        desktop, phone = open_page(server.url, **DESKTOP), open_page(server.url, **PHONE)
        start(desktop, folder)
        add_words(phone, sorted((photos / "accordion").iterdir())[:3])
        review(desktop, phone)
        prune(desktop)

        desktop.get_by_label("Title").fill("Faclair beag")
        assert "Faclair beag" in download(desktop, "Picture dictionary").read_text("utf-8")
        phone.get_by_role("link", name="Publish", exact=True).click()
        for page in (desktop, phone):
            assert downloaded_pairs(page) == dict.fromkeys(READERS, DICTIONARY)
        assert phone.evaluate("document.documentElement.scrollWidth") <= 390

        signed = [(each.reviewer, each.verdict) for each in index.reviews()]
        on_the_phone = ["rejected", "corrected", "good", "accepted", "accepted"]
        assert [verdict for name, verdict in signed if name == "Phone"] == on_the_phone
        at_the_desk = ["accepted"] * 3 + ["bad"] * 6
        assert [verdict for name, verdict in signed if name == "Desktop"] == at_the_desk


def sign_in(page, path):
    page.visit(path)
    page.get_by_label("Token").fill(TOKEN)
    click(page, "Enter")


def start(page, folder):
    sign_in(page, "/")
    page.get_by_role("link", name="Start a dictionary").click()
    page.get_by_label("name or code").fill("Scottish Gaelic")
    page.get_by_role("radio", name="Its code is gd").check()
    page.get_by_role("radio", name="Quick").check()
    click(page, "Start")
    expect(page.get_by_role("heading", name="Add words")).to_be_visible(timeout=600_000)
    page.get_by_label("Choose a folder").set_input_files(folder)
    click(page, "Add 4 words")
    expect(page.locator(".outcome")).to_contain_text("apple")


def add_words(page, accordions):
    def add(word, button, gloss=""):
        page.get_by_label("English", exact=True).fill(gloss)
        click(page, button)
        expect(page.locator(".outcome")).to_contain_text(word)
        expect(box).to_have_value("")

    sign_in(page, "/add")
    box = page.get_by_label("Word", exact=True)
    box.fill("bogsa")
    page.get_by_label("Choose photographs").set_input_files(accordions)
    page.get_by_label("Part of speech").fill("noun")
    add("bogsa", "Add the word")
    box.fill("bogsa")
    page.get_by_label("already here").select_option(label="A new sense")
    add("bogsa", "Add to the word")
    box.fill("uisge")
    add("uisge", "Add the word", "water")


def go_to(page, word):
    page.get_by_role("combobox", name="Go to a word").fill(word)
    press(page, "Enter")
    arrived(page, word)


def review(desktop, phone):
    for page, name in ((desktop, "Desktop"), (phone, "Phone")):
        page.get_by_role("navigation").get_by_role("link", name="Review").click()
        arrived(page)
        give_name(page, name)
    assert arrived(desktop) != arrived(phone)

    # They disagree while the phone is cut off, see it when it is back, and settle it.
    for page in (desktop, phone):
        go_to(page, "ubhal")
    phone.context.set_offline(True)
    click(desktop, "Accept apple")
    row(phone, "apple").get_by_role("button", name="Reject").tap()
    expect(phone.locator(".saving")).to_contain_text("not saved yet")
    phone.context.set_offline(False)
    for page in (desktop, phone):
        shows(page, "apple", "disputed")
    desktop.get_by_role("button", name="Settle as accepted").click()
    shows(phone, "apple", "accepted")

    # The server's answers are lost, and the phone reloads before it sends the decisions again.
    go_to(phone, "tuagh")
    lose_answers(phone)
    phone.get_by_role("button", name="Correct").first.tap()
    phone.keyboard.type("felling axe")
    phone.get_by_role("button", name="Save", exact=True).tap()
    phone.get_by_role("button", name="Good", exact=True).tap()
    phone.reload()
    expect(phone.locator(".saving")).to_contain_text("2 decisions not saved yet")
    reconnect(phone)
    saved(phone)

    go_to(phone, "bogsa")
    phone.get_by_role("button", name="Accept accordion", exact=True).tap()
    phone.get_by_role("button", name="Next sense").tap()
    expect(phone.locator(".facts")).to_contain_text("No pictures")
    expect(phone.locator(".headword h2")).to_be_in_viewport(ratio=1)
    phone.get_by_role("button", name="Add a translation").tap()
    phone.keyboard.type("box\n")
    saved(phone)

    go_to(desktop, "acair")
    click(desktop, "Accept anchor")
    press(desktop, "b b b")
    go_to(desktop, "seangan")
    press(desktop, "b b b")
    saved(desktop)
    expect(phone.locator(".progress")).to_have_text("5 of 6 words reviewed")


def prune(page):
    page.get_by_role("link", name="Publish", exact=True).click()
    page.get_by_role("button", name="Remove 6 bad pictures").click()
    expect(page.locator(".going strong")).to_have_text(["seangan"])
    expect(page.locator(".kept strong")).to_have_text(["acair"])
    click(page, "Remove")
    expect(page.locator("#status")).to_have_text("Removed 6 pictures and 1 word.")
    expect(page.get_by_role("heading", name="Accepted for 5 of 5 words")).to_be_visible()
