"""The right winner, whatever is tapped: colours belong to boards, and what is on screen is what counts."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from flickref.live.phones import _screen
from flickref.matches.photo_fixes import Photo
from referee.model.log import Names, Setup
from referee.model.observed import Calibrated, Settled
from referee.model.settings import RULE_SETS
from tests.flickref.live.puppet import GREY, simulated
from tests.flickref.matches.test_photo_fixes import READING
from tests.webui.browser import PHONE, answer, tap

NCA = Setup(RULE_SETS["nca"])


@pytest.fixture
def won_board(night):
    """A live carrom match, between its first board and its second."""
    night.camera().show(*simulated("traditional"))
    [board] = night.store.load("1").result.rounds
    assert board.finished
    return board


def test_who_played_white_is_asked_about_a_named_board_with_its_picture(night, page, won_board):
    page.goto(night.url)
    tap(page, "Who is playing?")
    expect(page.get_by_alt_text("White's first stroke")).not_to_have_js_property("naturalWidth", 0)
    page.get_by_label("Who played White on board 1?").fill("Wanda")
    page.get_by_label("Who played Black on board 1?").fill("Blake")
    tap(page, "Save")
    winner = "Wanda" if won_board.awarded[won_board.white] else "Blake"
    expect(page.locator("#end .summary")).to_contain_text(f"{winner} wins the board")
    expect(page.locator(".side", has_text="Wanda").locator(".badges")).to_contain_text("Black next")


def test_a_coin_added_while_a_boards_card_is_up_changes_its_points(night, page, won_board):
    night.camera().show(Settled(night.store.load("1").result.t + 5, ()))
    loser = won_board.awarded.index(0)
    page.goto(night.url)
    expect(page.locator("#drawing .disc")).to_have_count(len(won_board.shots[-1].discs))
    page.locator("#drawing .surface").click(position={"x": 60, "y": 60})
    tap(page, won_board.colours[loser].capitalize())
    expect(page.locator("#end .awarded").nth(1 - loser)).to_have_text(str(max(won_board.awarded) + 1))


def test_ending_a_match_in_mid_round_says_first_what_the_score_will_be(night, playing):
    for yes in (False, True):
        asked = answer(playing, yes)
        if not playing.locator("dialog[open]").count():
            tap(playing, "More")
        tap(playing, "End the match")
        assert (
            "Round 1 is not over, and would be scored as it stands. The score would be Red 2 and Black 0." in asked[0]
        )
        assert night.match()["finished"] == yes


def test_a_foul_from_a_sheet_that_was_left_open_hits_no_older_shot(night, playing, entries):
    tap(playing, "Fix")
    night.camera().play(entries, shots=1)
    before = night.shots()
    tap(playing, "Call a foul on Black's shot 2")
    expect(playing.locator(".toast")).to_contain_text("Nothing was changed: Red has played since")
    assert night.shots() == before


def test_a_lost_camera_offers_typing_the_totals(night, playing):
    night.camera().pulse("The camera is unplugged.")
    expect(playing.locator(".state")).to_contain_text("Camera lost")
    tap(playing, "Type the totals")
    for field, points in zip(playing.get_by_label("Points on the board").all(), ("5", "40"), strict=True):
        field.fill(points)
    tap(playing, "Save round 1")
    expect(playing.locator(".score")).to_have_text(["0", "2"])


def test_a_photos_swap_keeps_its_20s_holds_for_the_next_and_back_saves_nothing_twice(site, page):
    def photograph(token, after):
        site.services.photos._hold(token, Photo(GREY, replace(READING, discs=READING.discs[:2])))
        page.goto(f"{site.url}/photo/{token}?match=1&save=/matches/1/rounds&after={after}")

    site.services.matches.start_game("start", NCA, ["Ann", "Bo"])
    page.set_viewport_size(PHONE)
    totals = page.locator("#photo-totals > div > b")
    photograph("first", 0)
    tap(page, "Add a 20 for Ann")
    tap(page, "Swap the colours")
    expect(totals).to_have_text(["30", "15"])
    tap(page, "Save round 1")
    page.go_back()
    expect(page.get_by_role("heading", name="Round 1 is saved already")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("^Save"))).to_have_count(0)
    photograph("second", 1)
    expect(totals).to_have_text(["10", "15"])
    assert [round_.totals for round_ in site.store.load("1").result.rounds] == [(30, 15)]


@pytest.mark.parametrize(
    ("rules", "sent", "warning"),
    [
        ("icf", {"left": [2, 5], "queen": ""}, "Both sides have coins left"),
        ("nca", {"points": [0, 0], "twenties": [10, 0]}, "more than 8 discs can score"),
    ],
)
def test_an_unlikely_round_is_saved_only_once_its_warning_is_agreed_to(site, rules, sent, warning):
    site.services.matches.start_game("start", Setup(RULE_SETS[rules]), ["Ann", "Bo"])
    asked = site.client.post("/matches/1/rounds", data={"after": 0, **sent})
    assert (asked.status_code, warning in asked.json["error"], site.store.load("1").result.rounds) == (409, True, ())
    site.client.post("/matches/1/rounds", data={"after": 0, "agreed": asked.json["error"], **sent})
    assert len(site.store.load("1").result.rounds) == 1


def test_a_deleted_game_takes_no_rounds(site):
    site.services.matches.start_game("start", NCA, ["Ann", "Bo"])
    site.services.matches.delete("delete", "1")
    assert "deleted" in site.client.post("/matches/1/rounds", data={"after": 0, "points": [30, 5]}).json["error"]
    assert "Save round" not in site.client.get("/games/1").text


def test_a_board_taken_for_the_other_game_keeps_its_players_and_gets_its_rules_back(night):
    night.services.matches.set_up("set", "1", Setup(RULE_SETS["icf"], relaxed=True), Names(("Ann", "Bo")))
    for rules in ("nca", "icf"):
        night.camera().show(next(entry for entry in simulated(rules) if isinstance(entry, Calibrated)))
        match = night.manager.board(1).stored.result
        assert (match.rules.name, match.relaxed, [seat.name for seat in match.seats]) == (rules, True, ["Ann", "Bo"])


def test_only_success_gets_a_tick(night):
    night.camera().show(*simulated("traditional"))
    page = night.client.get("/matches/1").text
    assert "✓ 1 coin" in page
    assert "No coin" in page
    assert not re.search("✓ (No coin|Opponent)", page)


def test_the_camera_phone_is_told_the_rounds_totals_who_fouled_and_what_to_do(night, entries):
    night.camera().play(entries, shots=2)
    night.correct("call-foul", shot=night.store.load("1").result.shots[-1].id)
    shown = _screen(night.manager.board(1))
    assert [side["round"] for side in shown["sides"]] == ["This round: 20", "This round: 0"]
    assert (shown["call"]["headline"], shown["call"]["todo"]) == ("Black: Invalid shot.", "Remove the black disc.")


def test_the_demo_says_that_it_is_one_and_how_to_leave(site, page):
    page.goto(site.url)
    tap(page, "Crokinole")
    expect(page.locator("#demo")).to_contain_text("Demo")
    tap(page, "Leave the demo")
    expect(page.get_by_role("heading", name="See the demo")).to_be_visible()
