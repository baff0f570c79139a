"""What looking up and browsing keep as the reader moves about, in a real browser."""
# ruff: noqa: F811

import re

from ingest.sources.uploads import NewWord, Upload
from tests.support.browser import (  # noqa: F401
    browser,
    expect,
    names,
    open_page,
    page,
    press,
    query_of,
    url,
)
from tests.support.gallery import Paintings, gallery, held, opened_gallery, painting  # noqa: F401

CAT = "قطة"


def settled(page, word):
    expect(page.locator(".region:not([aria-busy]) .headword h2")).to_have_text(word)


def slide(page, least):
    page.get_by_role("slider").fill(f"{least:g}")


def test_the_slider_keeps_exactly_the_words_that_are_shown_with_its_rating(page, gallery):
    # The less alike a word's pictures are, the less concrete it is.
    for style in (21, 24, 27):
        gallery.ingest(Paintings({f"w{style}": [0]}, [0, style]), "qaa")
    page.visit("/", word=CAT, from_="ar", to="qaa")
    settled(page, CAT)
    ratings = page.locator(".stat:last-child > span:last-child").all_inner_texts()
    shown = dict(zip(names(page).all_inner_texts(), map(float, ratings), strict=True))
    rounded_up = [w for w in shown if gallery.entry(w, "qaa").concreteness < shown[w] - 0.005]
    assert rounded_up
    for least in (shown[rounded_up[0]], shown[rounded_up[0]] + 0.1, 5):
        slide(page, least)
        expect(names(page)).to_have_text([w for w in shown if shown[w] >= least - 1e-6])
    expect(page.get_by_text("word is that concrete")).to_be_visible()


def test_the_typed_word_the_method_and_the_slider_outlast_changes_and_links(page):
    page.visit("/", word="cat", from_="en", to="ja")
    settled(page, "cat")
    box, method = page.get_by_role("combobox", name="Word"), page.get_by_label("Method")
    box.fill("house")
    method.select_option("avgmax")
    settled(page, "house")
    box.fill("catfis")
    slide(page, 1.1)
    expect(page.get_by_text("“catfis” is not among")).to_be_visible()

    def follow(name, word):
        page.get_by_role("link", name=name, exact=True).click()
        settled(page, word)
        expect(method).to_have_value("avgmax")
        expect(page.get_by_role("slider")).to_have_value("1.1")

    follow("catfish", "catfish")
    follow("Translate it back", "ナマズ")
    page.get_by_role("link", name="Edit and sources").click()
    follow("Translate", "ナマズ")
    page.get_by_role("link", name="Look up").click()
    expect(method).to_have_value("avgmax")
    page.locator(".word", has_text="猫").click()
    settled(page, "猫")
    assert {"method": "avgmax", "min_concreteness": "1.1"}.items() <= query_of(page).items()

    # Japanese to English has no reranker.
    page.visit("/", word="猫", from_="ja", method="reranked", k="x", min_concreteness="x")
    expect(names(page).first).to_have_text("cat")
    expect(page.locator("#status")).to_contain_text("their usual one is used")


def test_a_double_click_on_swap_swaps_back(page, gallery):
    page.visit("/", word=CAT, from_="ar", to="en")
    settled(page, CAT)
    with held(gallery, "translate_senses"):
        page.get_by_role("button", name="Swap the languages").dblclick()
    settled(page, CAT)
    assert query_of(page) == {"word": CAT, "from": "ar", "to": "en"}


def test_back_returns_to_the_place_and_closes_a_dialog(page):
    page.set_viewport_size({"width": 390, "height": 500})
    page.visit("/browse", lang="en", order="alphabetical")
    (last := page.locator(".word", has_text="tree")).scroll_into_view_if_needed()
    last.hover()
    assert (place := page.evaluate("scrollY")) > 500
    last.click()
    page.get_by_role("link", name="Translate").click()
    page.locator("summary").nth(2).click()
    page.locator(".match .picture").last.click()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.go_forward()
    expect(page.locator("details[open]")).to_have_count(2)
    page.go_back()
    page.go_back()
    expect(last).to_be_in_viewport()
    assert page.evaluate("scrollY") == place


def test_following_an_english_word_leaves_the_usual_languages(page):
    page.visit("/", from_="ja", to="en")
    page.get_by_role("link", name="By picture").click()
    picture = {"name": "a.png", "mimeType": "image/png", "buffer": painting(0, 9)}
    page.get_by_label("Drop, paste or choose a picture").set_input_files(picture)
    page.get_by_role("link", name="cat", exact=True).click()
    expect(names(page).first).to_have_text("猫")
    page.reload()
    settled(page, "cat")
    page.visit("/", word=CAT, from_="ar")
    expect(names(page).first).to_have_text("cat")


def test_every_spelling_that_matches_has_its_own_translation_and_sources(page, gallery):
    gallery.ingest(Paintings({"Polish": [0], "polish": [10]}, [8]), "qaa")
    page.visit("/", word="POLISH", from_="qaa", to="en")
    expect(page.locator(".translations li:first-child .name strong")).to_have_text(["cat", "house"])
    page.visit("/browse", word="POLISH", lang="qaa")
    expect(page.locator(".headword h2")).to_have_text(["Polish", "polish"])
    expect(page.locator(".sources dd:first-of-type")).to_have_text(["0-8.png", "10-8.png"])


def test_each_sense_is_translated_from_its_own_pictures(page, gallery):
    for pictures, part in (([0], "noun"), ([10], ""), ([], "verb")):
        uploads = [Upload("a.png", painting(concept, 8)) for concept in pictures]
        gallery.ingest(NewWord("both", uploads, new_sense=True, part_of_speech=part), "qaa")
    gallery.accept("both", "dwell", "qaa", sense=3)
    page.visit("/", word="both", from_="qaa", to="en")
    expect(page.locator(".glance strong")).to_have_text(["cat", "house", "dwell"])
    titles = ["Sense 1 · noun", "Sense 2", "Sense 3 · verb"]
    expect(page.locator(".of-sense > h3")).to_have_text(titles)
    expect(page.locator(".translations li:first-child .name strong")).to_have_text(["cat", "house"])
    page.get_by_role("link", name="Browse").click()
    expect(page.locator(".word")).to_contain_text("2 pictures · 3 senses")


def test_pictures_of_two_things_get_a_translation_each_and_unrelated_ones_are_no_sense(
    page, gallery
):
    gallery.ingest(Paintings({"two": [0, 10]}, [8, 9]), "qaa")
    page.visit("/", word="two", from_="qaa", to="en")
    expect(page.locator(".found .sense")).to_have_text(["Sense 1", "Sense 2"])
    assert set(page.locator(".found li:first-child strong").all_inner_texts()) == {"cat", "house"}
    gallery.ingest(Paintings({"odd": [0, 2, 4, 7, 10]}, [8]), "qaa")
    page.visit("/", word="odd", from_="qaa", to="en")
    expect(page.locator(".senses")).to_contain_text("do not look alike")
    expect(page.locator("main")).not_to_contain_text("Sense 1")


def test_odd_addresses_give_a_page_that_names_languages(page):
    page.visit("/browse/", lang="ja", page=99, order="none")
    expect(page.locator(".word")).to_have_count(3)
    assert page.evaluate("location.pathname") == "/browse"
    assert page.visit("/browse/words").status == 404
    expect(page.get_by_role("heading", name="There is no such page")).to_be_visible()
    page.visit("/", word="chat", from_="fr", to="en")
    expect(page.get_by_role("alert")).to_contain_text("no French words. It has Arabic, English")
    page.visit("/", word="cat", from_="en", to="fr")
    expect(page.get_by_role("alert")).to_contain_text("French")
    expect(page.get_by_role("alert")).not_to_contain_text(re.compile(r"`|engine|\(fr\)"))
