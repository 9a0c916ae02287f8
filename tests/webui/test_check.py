"""Signing a match off, the slim Fix sheet, and what a board says of its own troubles."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from referee.model.log import Names, Setup
from referee.model.observed import Calibrated, Shot
from tests.flickref.live.puppet import simulated
from tests.referee.kit import BLUE, DITCH, FIFTEEN, HOLE, RED, TEN, Crokinole
from tests.webui.browser import PHONE, tap

ON_THE_HOLE = ("It was hard to see which disc, if any, went into the hole.",)


@pytest.fixture
def four_rounds(night):
    """Ann, with blue, seems to win each round. Three doubts could change that, and one could not."""
    play = Crokinole(discs=3)
    for number, ends in enumerate(
        [(HOLE, DITCH, DITCH), (HOLE, DITCH, DITCH), (HOLE, HOLE, HOLE), (HOLE, DITCH, FIFTEEN)]
    ):
        for turn, end in enumerate(ends):
            for colour in (RED, BLUE) if number % 2 else (BLUE, RED):
                doubts = ON_THE_HOLE if colour is BLUE and turn == 0 else ()
                play.shoot(colour, end if colour is BLUE else DITCH, doubts=doubts)
        play.clear()
    night.services.matches.set_up("discs", "1", Setup(discs=3))
    night.camera().show(next(entry for entry in simulated() if isinstance(entry, Calibrated)), *play.log[2:])
    night.services.matches.correct("names", "1", Names(("Ann", "Bo")))
    assert (night.store.load("1").result.score, len(night.store.load("1").result.doubts)) == ((8, 0), 4)


def test_a_four_round_match_with_three_doubts_is_signed_off_in_at_most_ten_taps(night, page, four_rounds):
    taps = []

    def counted(name):
        expect(
            page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name))
        ).to_be_in_viewport()
        tap(page, name)
        taps.append(name)

    assert "Checked: 0 of 1" in night.client.get("/club").text
    page.set_viewport_size(PHONE)
    page.goto(f"{night.url}/matches/1")
    counted("Check this match")
    for number in range(1, 5):
        expect(page.get_by_role("heading", name=f"Round {number} of 4")).to_be_visible()
        expect(page.get_by_role("img", name="The round's last picture").locator("image")).to_be_attached()
        counted("That's right")
    for heading, said in (("3 questions to go", "Ann"), ("2 questions to go", "Bo"), ("The last question", "None")):
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
        expect(page.get_by_role("group", name="Did a disc go in?").get_by_role("button")).to_have_text(
            ["Ann", "Bo", "None"]
        )
        expect(page.locator("match-player[data-loop] .screen image[href]")).to_be_attached()
        counted(said)
    expect(page.locator("#sign-off")).to_contain_text("Ann won, 6 to 2")
    expect(page.locator("#sign-off")).to_contain_text("One other doubt is left")
    counted("Sign it off")
    expect(page.get_by_role("heading", name="Checked")).to_be_visible()
    assert len(taps) <= 10
    assert "Checked: 1 of 1" in night.client.get("/club").text
    assert "✓ Checked" in night.client.get("/matches").text


def test_a_question_that_two_scorers_answer_counts_once_and_back_shows_the_match_as_it_is(night, page, four_rounds):
    for round_ in night.store.load("1").result.rounds:
        night.correct("confirm-round", shot=round_.id)
    slower, left_behind = page.context.new_page(), page.context.new_page()
    left_behind.goto(f"{night.url}/matches/1")
    for device in (page, slower):
        device.goto(f"{night.url}/matches/1/check")
    tap(page, "Bo")
    answered = night.store.load("1")
    tap(slower, "Bo")
    expect(slower.locator(".toast")).to_contain_text("settled meanwhile")
    expect(slower.get_by_role("heading", name="2 questions to go")).to_be_visible()
    assert (night.store.load("1").log, answered.result.score) == (answered.log, (6, 2))

    left_behind.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(left_behind.locator(".score-chip b")).to_have_text(["6", "2"])


def test_fix_shows_the_few_controls_that_fit_and_the_rest_under_something_else(night, page, entries):
    night.camera().show(
        *(replace(e, doubts=ON_THE_HOLE) if isinstance(e, Shot) else e for e in [next(entries) for _ in range(4)])
    )
    page.goto(night.url)
    tap(page, "Replay or fix")
    controls = page.locator("dialog[open] button[form=act]:visible")
    expect(controls).to_have_text(["Red", "Black", "None"])
    page.get_by_text("Something else").click()
    tap(page, "It was invalid")
    expect(page.locator("#call.invalid")).to_be_visible()
    tap(page, "Replay or fix")
    assert controls.count() <= 12


def test_a_board_names_its_trouble_offers_a_way_round_and_shows_its_record(night, page):
    play = Crokinole()
    for colour in (BLUE, RED):
        play.shoot(colour, HOLE, doubts=ON_THE_HOLE)
    night.camera().show(next(entry for entry in simulated() if isinstance(entry, Calibrated)), *play.log[2:])
    page.goto(night.url)
    expect(page.locator("#offer")).to_contain_text("20s are hard to see here. Count them by hand each round?")
    tap(page, "Yes")
    expect(page.locator("#offer, .unsure-list")).to_have_count(0)
    tap(page, "Remove a 20 for Red")
    tap(page, "More")
    tap(page, "Keep score, call no fouls")
    tap(page, "More")
    tap(page, "Rematch")
    play.shoot(BLUE, TEN)
    night.camera().show(play.log[-1])
    expect(page.locator("#call")).to_contain_text("No fouls are being called.")
    expect(page.locator("#record")).to_have_text("Tonight: 3 calls, 1 corrected")
