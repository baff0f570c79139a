"""CPU time of the screens that look up, add and edit words: the server's and Chromium's together.

    python -m benchmarks.word_screens INDEX SOURCE PHOTOGRAPHS

It works on a copy of the index. Each round adds a word with one of the folder's photographs, and
renames and removes it, so each screen is the first of its kind after a change.
"""

import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.screens import cpu_seconds, print_costs
from engine import Index
from tests.support.gallery import serving

ROUNDS = 3


def screens(page: Page, url: str, lang: str, word: str, photograph: Path) -> Iterator[str]:
    """It yields each screen's name once that is on show."""

    def visit(address: str, last: str) -> None:
        page.goto(url + address)
        page.locator(last).first.wait_for()

    visit(f"/add?lang={lang}", ".photographs")
    yield "Add"
    page.get_by_label("Word", exact=True).fill("synthetic")
    page.get_by_label("Choose photographs").set_input_files(photograph)
    page.get_by_role("button", name="Add the word").click()
    page.locator(".suggestions li").first.wait_for()
    yield "adding a word, with its suggestions"
    visit(f"/browse?lang={lang}&word=synthetic", ".entry")
    yield "an entry"
    page.get_by_role("button", name="Rename the word").click()
    page.get_by_role("textbox", name="Spelling").fill("renamed")
    page.keyboard.press("Enter")
    page.locator(".headword h2", has_text="renamed").wait_for()
    yield "renaming"
    page.get_by_role("button", name="Remove the word").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    page.locator(".word").first.wait_for()
    yield "removing, and then Browse"
    visit(f"/browse?lang={lang}&order=health", ".word")
    yield "Browse by health"
    visit(f"/?from={lang}&to=en", ".word")
    yield "Look up"
    page.get_by_role("combobox", name="Word").fill(word)
    page.get_by_role("listbox").get_by_role("option").first.click()
    page.locator(".translations").first.wait_for()
    yield "completing and translating a word"
    visit("/picture", ".dropzone")
    page.locator("[type=file]").set_input_files(photograph)
    page.locator(".languages").wait_for()
    yield "By picture"


def main(place: str, lang: str, folder: str) -> None:
    costs: dict[str, list[float]] = defaultdict(list)
    with (
        TemporaryDirectory() as scratch,
        sync_playwright() as driver,
        Index(shutil.copytree(place, Path(scratch, "index"))) as index,
        serving(index) as server,
    ):
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)
        words, photographs = index.words(lang), sorted(Path(folder).iterdir())
        for word, photograph in zip(words[-ROUNDS - 1 :], photographs, strict=False):
            start = cpu_seconds()
            for name in screens(page, server.url, lang, word, photograph):
                page.wait_for_timeout(300)
                costs[name].append(cpu_seconds() - start)
                start = cpu_seconds()
    print_costs(len(words), costs)


if __name__ == "__main__":
    main(*sys.argv[1:])
