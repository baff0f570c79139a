"""A real browser, and pages in it that show the gallery."""

import os
import shutil
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from tests.support.gallery import serving

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)
# The tests' servers need no name, so Firefox is kept from looking up any of its own.
OFFLINE = {"network.dns.disabled": True, "network.proxy.type": 0}


@pytest.fixture(scope="module")
def browser():
    """Chromium, or the Firefox that PICTOLEX_FIREFOX names, which is driven by WebDriver BiDi.

    Firefox ESR 153 needs Playwright 1.58: version 1.66 sends it a command that it lacks.
    """
    firefox = os.environ.get("PICTOLEX_FIREFOX")
    if not (program := shutil.which(firefox or "chromium")):
        (pytest.fail if firefox else pytest.skip)(f"needs {firefox or 'chromium'} on PATH")
    with playwright.sync_playwright() as driver:
        if firefox:
            launched = driver.firefox.launch(
                channel="moz-firefox", executable_path=program, firefox_user_prefs=OFFLINE
            )
        else:
            launched = driver.chromium.launch(executable_path=program)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def url(opened_gallery):
    with serving(opened_gallery) as client:
        yield client.url


@pytest.fixture
def open_page(browser):
    """Opens a page for a server's address, as another person would: it shares no storage.

    No test may see a script fail, an alert, a breach of the policy or another host.
    """
    contexts, faults = [], []

    def opened(url, **options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        page.on("request", lambda each: "://127.0.0.1:" in each.url or faults.append(each.url))
        page.visit = lambda path, **query: page.goto(
            f"{url}{path}?{urlencode({k.rstrip('_'): v for k, v in query.items()})}"
        )
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(open_page, url, gallery):
    return open_page(url)


def query_of(page):
    return {name: value for name, (value,) in parse_qs(urlsplit(page.url).query).items()}


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def names(page):
    return page.locator(".name strong")
