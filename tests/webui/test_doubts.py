"""Doubts on the live page and on a match's, and the taps that settle them."""

from playwright.sync_api import expect

from referee.model.board import Colour, Disc
from referee.model.observed import Calibrated, Certainty, Change, Exit, Settled, Shot, Unexplained, Way
from tests.flickref.live.puppet import simulated
from tests.webui.browser import tap


def test_a_flick_that_was_left_out_is_counted_and_another_doubt_is_dismissed(night, page):
    lying, shot_disc = Disc(1, Colour.SECOND, (40, 30)), Disc(2, Colour.FIRST, (304.8, 0))
    night.camera().show(
        next(entry for entry in simulated() if isinstance(entry, Calibrated)),
        Unexplained(1.0, 2.0, Change.APPEARED, (lying,)),
        Settled(2.0, (lying,)),
        Shot(
            5.0,
            6.0,
            shot_disc,
            0.0,
            (lying,),
            (lying,),
            exits=(Exit(6.0, 2, Way.DITCH),),
            certainty=Certainty.POSSIBLE,
            odds=-1.0,
        ),
    )
    page.goto(night.url)
    expect(page.locator(".doubt-notice")).to_have_count(2)
    tap(page, "It was a shot")
    expect(page.locator(".shot-row")).to_have_count(1)

    page.goto(f"{night.url}/matches/1")
    expect(page.locator("#notices .doubt-notice")).to_contain_text("0:01 Something came on to the board")
    tap(page, "Dismiss")
    expect(page.locator(".doubt-notice")).to_have_count(0)
