"""The Look up, By picture and Browse pages, in a real browser."""
# ruff: noqa: F811

from cli.web.endpoints import MAX_UPLOAD_BYTES
from engine import register_method
from engine.methods import registry
from tests.support.browser import browser, expect, names, open_page, page, press, query_of, url  # noqa: F401
from tests.support.gallery import (  # noqa: F401
    ARABIC,
    ENGLISH,
    ODD,
    SCRIPT,
    Paintings,
    gallery,
    held,
    opened_gallery,
    painting,
    serving,
)

CAT = "قطة"
HAND_OVER = """([type, bytes]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], "a.png", { type: "image/png" }));
    const options = { bubbles: true, clipboardData: transfer, dataTransfer: transfer };
    document.body.dispatchEvent(new (type === "paste" ? ClipboardEvent : DragEvent)(type, options));
}"""


def test_a_lookup_by_keyboard_alone(page, gallery):
    page.visit("/", from_="ar", to="en")
    expect(page.get_by_role("combobox", name="Word")).to_be_focused()
    page.keyboard.type("بَي")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(["بَيْت"])
    assert page.evaluate("getComputedStyle(document.activeElement).direction") == "rtl"
    press(page, "ArrowDown Enter")
    found = gallery.translate("بَيْت", "ar").translations
    expect(names(page)).to_have_text([each.word for each in found])
    figures = f"{found[0].confidence:.2f}", f"{found[0].score:.3f}", f"{found[0].concreteness:.1f}"
    expect(page.locator("summary").first.locator(".stat > span:not(.meter)")).to_have_text(
        list(figures)
    )
    expect(page.locator(".match")).to_have_count(3)
    expect(page.locator("#credits")).to_contain_text("Synthetic Arabic art (CC BY 4.0)")

    # Past the button to the method, and then to the slider.
    press(page, "Tab Tab ArrowDown Tab End")
    expect(page.locator(".slider output")).to_have_text("5.0 or more")
    asked = {"word": "بَيْت", "from": "ar", "to": "en", "method": "calibrated"}
    assert query_of(page) == asked | {"min_concreteness": "5"}
    press(page, "Home")
    by_pictures = gallery.translate("بَيْت", "ar", method="calibrated").translations
    expect(names(page)).to_have_text([each.word for each in by_pictures])
    press(page, "Tab Tab Tab Tab Enter")
    expect(page.get_by_role("dialog")).to_contain_text("CC BY 4.0")
    press(page, "Escape")
    page.get_by_role("button", name="More translations").press("Enter")
    expect(page.locator("summary").nth(10)).to_be_focused()
    press(page, "Enter")
    expect(page.locator(".match")).to_have_count(6)

    page.reload()
    expect(page.get_by_label("Method")).to_have_value("calibrated")
    expect(names(page)).to_have_count(12)
    page.go_back()
    expect(page.get_by_label("Method")).to_have_value("likely")


def test_the_methods_and_the_default_come_from_the_server(page, monkeypatch):
    def backwards(word, candidates):
        return -(candidates.means @ word.images.mean(axis=0))

    backwards.label = "<b>Least alike</b>"
    monkeypatch.setattr(registry, "_METHODS", dict(registry._METHODS))
    register_method(backwards)
    page.visit("/", word=CAT, from_="ar", to="en")
    expect(page.get_by_label("Method")).to_have_value("likely")
    expect(names(page).first).to_have_text("cat")
    expect(page.locator("summary").first).not_to_contain_text("Doubtful")
    expect(page.locator("summary").nth(1)).to_contain_text("Doubtful")
    expect(page.get_by_text("Even the best guess is doubtful")).to_have_count(0)

    page.get_by_label("Method").select_option(label=backwards.label)
    expect(page.get_by_text("Even the best guess is doubtful")).to_be_visible()
    expect(page.locator("summary").first).to_contain_text("Doubtful")
    page.get_by_label("Method").select_option("likely")
    expect(names(page).first).to_have_text("cat")
    assert "method" not in query_of(page)


def test_cjk_words_and_input_methods(page):
    page.visit("/", word="cat", from_="en", to="ja")
    expect(names(page).first.locator("bdi[lang=ja]")).to_have_text("猫")
    page.get_by_role("button", name="Swap the languages").click()
    expect(names(page).first).to_have_text("cat")
    box = page.get_by_role("combobox", name="Word")
    box.fill("ナ")
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    assert query_of(page)["word"] == "猫"
    page.get_by_role("option", name="ナマズ").click()
    expect(names(page).first).to_have_text("catfish")


def test_odd_words_stay_text_in_every_section(page, gallery):
    page.visit("/browse", lang="ar")
    for word in ODD[:3]:
        page.locator(".word", has_text=word).click()
        page.get_by_role("link", name="Translate").click()
        expect(names(page).first).to_have_text(ENGLISH[ARABIC[word][0]])
        expect(page.locator(".headword h2")).to_have_text(word)
        assert not page.locator("body script, i, b, [onerror], [href^=javascript]").count()
        page.get_by_role("link", name="Browse").click()


def test_a_picture_is_chosen_dropped_or_pasted(page, tmp_path):
    def best_are(*words):
        for word in words:
            expect(page.locator(".languages li li:first-child a", has_text=word)).to_be_visible()

    page.visit("/picture")
    chooser = page.get_by_label("Drop, paste or choose a picture")
    chooser.set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": painting(0, 9)})
    best_are("cat", CAT, "猫")
    page.evaluate(HAND_OVER, ["drop", list(painting(1, 9))])
    best_are("catfish", "ナマズ")
    page.get_by_role("link", name="ナマズ").click()
    expect(page.locator(".headword h2")).to_have_text("ナマズ")
    page.evaluate(HAND_OVER, ["paste", list(painting(10, 9))])
    best_are("house", "家")

    page.evaluate(HAND_OVER, ["drop", list(b"words")])
    expect(page.get_by_role("alert")).to_contain_text("not an image")
    with (large := tmp_path / "large.png").open("wb") as file:
        file.truncate(MAX_UPLOAD_BYTES + 1)
    chooser.set_input_files(large)
    expect(page.get_by_role("alert")).to_contain_text("over the limit of 32 MiB")


def test_browsing_shows_order_health_and_sources(page, gallery):
    page.visit("/browse", lang="ar")
    words = page.locator(".word strong")
    expect(words.last).to_have_text("رمز")
    page.get_by_label("Order").select_option("health")
    expect(page.locator(".word", has_text=CAT)).to_contain_text("few pictures")
    page.get_by_label("Containing").fill("nothing")
    expect(page.get_by_text("No word has that in it")).to_be_visible()
    page.get_by_label("Containing").fill("قط")
    expect(words).to_have_text([CAT])
    words.click()
    expect(page.locator(".sources li").first.locator("dd")).to_have_text(
        ["0-1.png", "CC BY 4.0", "Synthetic Arabic art", "example.org/art"]
    )


def test_loading_unknown_and_failed_states(page, gallery):
    with held(gallery, "translate_senses"):
        page.visit("/", word="hous", from_="en", to="ja")
        expect(page.locator(".loading")).to_contain_text("Calibrating these languages")
    expect(page.get_by_text("“hous” is not among the English words")).to_be_visible()
    page.route("**/api/**", lambda route: route.abort())
    page.get_by_role("link", name="house").click()
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.unroute("**/api/**")
    page.get_by_role("button", name="Try again").click()
    expect(names(page)).to_have_count(3)


def test_a_token_is_asked_for_and_an_empty_index_says_so(page, gallery, monkeypatch):
    with serving(gallery, "a-token-for-tests-only") as client, monkeypatch.context() as patch:
        patch.setattr(gallery, "languages", list)
        page.goto(f"{client.url}/?word=cat&from=en&to=ja")
        page.get_by_label("Token").fill("wrong")
        press(page, "Enter")
        expect(page.get_by_role("alert")).to_have_text("That is not this server's token.")
        page.get_by_label("Token").fill("a-token-for-tests-only")
        press(page, "Enter")
        expect(page.get_by_text("There are no words yet")).to_be_visible()
        patch.undo()
        expect(names(page).first).to_have_text("猫")


def test_every_section_fits_a_phone(page, gallery):
    gallery.accept(SCRIPT, "a" * 80, "ar")
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    pair = {"from_": "ar", "to": "en"}
    for path, query, last in (
        ("/", pair | {"word": SCRIPT}, ".match"),
        ("/picture", {}, ".dropzone"),
        ("/", pair | {"word": "رمز"}, ".sense"),
        ("/add", {"lang": "ar", "word": SCRIPT}, ".photographs"),
        ("/add", {"language": "new"}, ".starting"),
        ("/browse", {"lang": "ar", "word": SCRIPT}, ".credit"),
        ("/browse", {"lang": "ar", "order": "health"}, ".word"),
        ("/browse", {"lang": "ar", "word": CAT}, ".credit"),
    ):
        page.visit(path, **query)
        expect(page.locator(last).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path
