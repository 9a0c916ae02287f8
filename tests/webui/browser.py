"""Fixtures for tests that drive the pages in the system's Chromium. Import them into a conftest."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
PHONE, TABLET, TV = ({"width": width, "height": height} for width, height in ((360, 740), (768, 1024), (1920, 1080)))
LAPTOP = {"width": 1366, "height": 768}
REPLACES_A_SHEET = "node => Number(node.matches('dialog[data-url] [data-replace]'))"
PATIENCE_MS = 60_000  # only a failing test waits this long
# A toast goes after some seconds, as does a busy button whose next page is late. No test should have to be quicker.
NOTHING_EXPIRES = """{
  const later = setTimeout;
  window.setTimeout = (task, ms, ...more) => (ms >= 5000 ? 0 : later(task, ms, ...more));
}"""


def tap(page, name):
    """Press a button, or a link that looks like one: in the top sheet, if one is open. Waits for what that does."""
    settle(page)
    scope = page.locator("dialog[open]").last if page.locator("dialog[open]").count() else page
    exact = isinstance(name, str)
    named = scope.get_by_role("button", name=name, exact=exact).or_(scope.get_by_role("link", name=name, exact=exact))
    opens = named.first.evaluate("node => node.matches('[data-sheet], .disc')")
    sheets = page.locator("dialog[data-url]").count() - named.first.evaluate(REPLACES_A_SHEET)
    named.first.click()
    if opens:
        expect(page.locator("dialog[data-url]")).to_have_count(sheets + 1)
    settle(page)


def answer(page, yes):
    """Agree to the next warning, or decline it. Gives a list that will hold its words."""
    asked = []
    page.once("dialog", lambda box: (asked.append(box.message), box.accept() if yes else box.dismiss()))
    return asked


def settle(page):
    """A button is busy until its answer is shown, or until the page that it leads to has come, with its scripts."""
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.wait_for_load_state()
    expect(page.locator(":not(:defined)")).to_have_count(0)


def stop_the_clock(page):
    """The page's timers and animation now move only with `page.clock`, so a test can look at any moment of them."""
    page.clock.install(time=0)
    page.clock.pause_at(3600)


def as_a_phone(night):
    """From now on, requests come from another machine."""
    served = night.app.wsgi_app
    night.app.wsgi_app = lambda environ, respond: served({**environ, "REMOTE_ADDR": "192.0.2.7"}, respond)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("Chromium is not on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser):
    """A laptop's page. A script's error, a server's, or anything that the content policy blocks, fails the test."""
    faults = []
    with browser.new_context(viewport=LAPTOP, ignore_https_errors=True) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(NOTHING_EXPIRES)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        context.on("response", lambda reply: reply.status == 500 and faults.append(reply.url))
        yield context.new_page()
    assert not faults, faults


def type_result(page, site, *sides):
    """Fills in a result's form with each side's name and points, and leaves it unsaved."""
    page.goto(f"{site.url}/matches")
    tap(page, "Type in a result")
    for number, (name, points) in enumerate(sides, 1):
        page.get_by_role("group", name=f"Side {number}").get_by_label("Player").fill(name)
        page.get_by_role("group", name=f"Side {number}").get_by_label("Points").fill(points)
