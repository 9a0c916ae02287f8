"""Every page, with long names, on a phone, a tablet and a TV. Set SCREENSHOTS to a folder to look at them."""

import os
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from referee.model.log import AddTwenty, Names, Setup, TypedRound
from referee.model.settings import RULE_SETS
from tests.flickref.live.puppet import CAMERA, simulated
from tests.flickref.matches.kit import ONE_ROUND
from tests.webui.browser import PHONE, TABLET, TV

NAMES = ("Maximiliane Featherstonehaugh", "Venkatanarasimha Rajuvaripeta", "Zoé O'Shaughnessy-Villeneuve", "Bo")
PAGES = (
    "/play",
    "/play/new",
    "/cameras",
    "/boards/1",
    "/boards/2",
    "/boards/3",
    "/boards/1/overlay",
    "/boards/1/marks",
    "/games/5",
    "/photo",
    "/matches",
    "/matches/review",
    "/matches/4",
    "/matches/4/sheet",
    "/club",
    "/phones",
    f"/club/player?player={NAMES[0]}",
    "/matches/999",
)
SHEETS = {
    "/boards/1": "Replay or fix",
    "/boards/2": "Fix",
    "/matches": "Type in a result",
    "/games/5": "Players and rules",
}

# Text that is cut off or lies outside the screen. A list's row may shorten a name, and a wide table may scroll.
CUT_OFF = """() => [...document.querySelectorAll("body *")]
    .filter((node) => node.checkVisibility() && !node.closest("svg, .scrolls, .timeline, .who"))
    .filter((node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim()))
    .filter((node) => {
        const { left, right } = node.getBoundingClientRect();
        return left < 0 || right > innerWidth + 0.5 || (node.clientWidth && node.scrollWidth > node.clientWidth + 1);
    })
    .map((node) => node.textContent.trim())"""


@pytest.fixture
def busy(open_night):
    """Doubles with an invalid shot, carrom, a round's card, a stored match, and a game with no camera."""
    night = open_night(sources=[CAMERA, "Webcam #0a0b0d", "Webcam #0a0b0e"])
    matches = night.services.matches
    night.camera(1).play(iter(simulated(steps="twenty stays miss", rounds=0, players=4)), shots=3)
    matches.set_up("1", "1", Setup(), Names(NAMES))
    matches.correct("20", "1", AddTwenty(1))
    matches.set_up("2", "2", Setup(RULE_SETS["icf"]), Names(NAMES[:2]))
    night.camera(2).play(iter(simulated("icf", seed=2, steps="break pocket pocket striker", rounds=0)), shots=4)
    night.camera(3).play(iter(simulated()), shots=6)
    matches.correct("3", "3", Names(NAMES[1:3]), Setup(discs=3))
    night.store.create(
        [Setup(replace(ONE_ROUND, rounds=2)), *simulated(rounds=2), Names(NAMES[:2])], source="final.mp4"
    )
    game = matches.start_game("5", Setup(RULE_SETS["nca"]), NAMES[:2]).match_id
    matches.type_round("round", game, TypedRound((65, 30), (2, 0)))
    return night


def test_nothing_is_cut_off(busy, page):
    faults = {}
    emulator = page.context.new_cdp_session(page)

    def look(name):
        expect(page.locator(":not(:defined)")).to_have_count(0)
        for size in (TV, TABLET, PHONE):  # the next page then loads at the size that is quickest to paint
            # Unlike `set_viewport_size`, this resizes no window and waits for no painting.
            emulator.send("Emulation.setDeviceMetricsOverride", {**size, "deviceScaleFactor": 1, "mobile": False})
            assert page.evaluate("innerWidth") == size["width"]
            faults[name, size["width"]] = page.evaluate(CUT_OFF)
            if folder := os.environ.get("SCREENSHOTS"):
                page.set_viewport_size(size)
                file = f"{folder}/{size['width']}{re.sub(r'[^a-z0-9]+', '-', name.lower())[:30]}.png"
                page.screenshot(path=file, full_page=not page.locator("dialog[open]").count(), animations="disabled")

    page.set_viewport_size(PHONE)
    for path in PAGES:
        page.goto(busy.url + path)
        look(path)
        if path in SHEETS:
            page.get_by_role("link", name=SHEETS[path], exact=True).click()
            page.get_by_role("dialog").wait_for()
            look(f"{path} sheet")
    assert [(where, texts) for where, texts in faults.items() if texts] == []


@pytest.mark.parametrize("path", ["/play", "/boards/1", "/boards/1/overlay"])
def test_every_partner_is_named_in_full(busy, path):
    shown = busy.client.get(path).text.replace("&#39;", "'").replace("&amp;", "&")
    assert f">{NAMES[0]} & {NAMES[2]}<" in shown
