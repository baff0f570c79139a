"""People at the Review page."""

from tests.support.browser import expect

DESKTOP = {"viewport": {"width": 1366, "height": 650}}
PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True}


def arrived(page, word=None):
    """The word on the desk, once it takes keys."""
    headword = page.locator(".region:not([aria-busy]) .headword:not([inert]) h2")
    if word:
        expect(headword).to_have_text(word)
    return headword.inner_text()


def give_name(page, name):
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Your name").press("Enter")


def saved(page):
    expect(page.locator(".saving")).to_have_text("Saved")


def row(page, translation):
    name = page.locator(".name strong").get_by_text(translation, exact=True)
    return page.locator(".candidates > li", has=name)


def shows(page, translation, verdict):
    expect(row(page, translation)).to_have_attribute("data-verdict", verdict)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def _intercept(page, lose):
    page.context.route("**/api/reviews/*", lose)
    # A request sent just after a route is set can slip past it.
    while page.evaluate("fetch('/api/reviews/probe').then(() => true, () => false)"):
        page.wait_for_timeout(20)


def lose_answers(page):
    """Decisions reach the server, but its answers do not come back."""
    _intercept(page, lambda route: (route.fetch(), route.abort()))


def lose_decisions(page):
    _intercept(page, lambda route: route.abort())


def reconnect(page):
    page.context.unroute_all(behavior="wait")
    page.evaluate("dispatchEvent(new Event('online'))")
