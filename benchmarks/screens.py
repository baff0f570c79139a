"""CPU time of the Review and Publish screens in Chromium: the server's and the browser's together.

    python -m benchmarks.screens INDEX SOURCE [TARGET]

It works on a copy of the index, in which nine words in ten are given two synthetic decisions.
Someone else decides before each screen, so that no count can be reused as it is.
"""

import shutil
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Page, sync_playwright

from engine import Index
from tests.support.gallery import serving

ROUNDS = 7
DESK = ".region:not([aria-busy]) .headword:not([inert])"


def cpu_seconds() -> float:
    browsers = (each for each in psutil.Process().children(True) if "chrom" in each.name())
    return time.process_time() + sum(sum(each.cpu_times()[:2]) for each in browsers)


def print_costs(words: int, costs: dict[str, list[float]]) -> None:
    print(f"{words:,} words")
    for name, (first, *later) in costs.items():
        print(f"{name}: {1000 * statistics.median(later):.0f} ms ({1000 * first:.0f} ms at first)")


def screens(page: Page, url: str, pair: str) -> dict[str, Callable[[], object]]:
    def visit(path: str, last: str) -> None:
        page.goto(f"{url}{path}?{pair}")
        page.locator(last).first.wait_for()

    def press(key: str, last: str) -> None:
        with page.expect_response("**/review/watch"):
            page.keyboard.press(key)
        page.locator(last).wait_for()

    return {
        "Review": lambda: visit("/review", DESK),
        "a decision": lambda: press("r", "[data-state=saved]"),
        "next word": lambda: press("n", DESK),
        "Publish": lambda: visit("/publish", ".decisions li"),
    }


def decide(index: Index, word: str, source: str, target: str) -> None:
    index.accept(word, "synthetic", source, target, sense=1)
    index.judge_picture(word, index.entry(word, source).images[0].content_hash, source, good=True)


def main(place: str, source: str, target: str = "en") -> None:
    with TemporaryDirectory() as scratch, sync_playwright() as driver:
        with Index(copy := shutil.copytree(place, Path(scratch, "index"))) as index:
            words = index.words(source)
            for number, word in enumerate(words):
                if number % 10:
                    decide(index, word, source, target)
            # It calibrates the pair, which the index keeps.
            index.translate(words[0], source, target)
        with Index(copy) as index, serving(index) as server:
            page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            steps = screens(page, server.url, f"from={source}&to={target}")
            costs: dict[str, list[float]] = {name: [] for name in steps}
            for word in words[::10][: ROUNDS + 1]:
                for name, step in steps.items():
                    other = index.reject(word, name, source, target, sense=1)
                    start = cpu_seconds()
                    step()
                    page.wait_for_timeout(400)
                    costs[name].append(cpu_seconds() - start)
                    index.undo_review(other.id)
    print_costs(len(words), costs)


if __name__ == "__main__":
    main(*sys.argv[1:])
