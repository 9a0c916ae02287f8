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
LAPTOP = {"width": 1366, "height": 768}
PATIENCE_MS = 20_000  # only a failing test waits this long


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
    """A laptop's page. A script's error, or anything that the content policy blocks, fails the test."""
    faults = []
    with browser.new_context(viewport=LAPTOP) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        yield context.new_page()
    assert not faults
