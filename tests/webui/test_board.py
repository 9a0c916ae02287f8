"""A simulated match, driven from the browser."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from flickref.live import manager
from flickref.live.probe import CameraProbe
from referee.model.board import Colour, Disc, Game
from referee.model.log import Setup
from referee.model.observed import Calibrated, Contact, Exit, Settled, Shot, Way
from referee.model.settings import RULE_SETS
from tests.flickref.live.puppet import GREY, simulated
from tests.webui.browser import PHONE, as_a_phone, tap
from vision.sources.cameras import CameraInfo
from vision.status import Activity, Status
from webui.listeners import LOOPBACK, port_near
from webui.tls import HttpsListener


def end_the_round(night):
    """With one disc each, the two shots are a whole round."""
    night.services.matches.set_up("one disc", "1", Setup(discs=1))


def round_totals(page):
    return page.locator(".side .figure:first-child > b")


def test_from_choosing_a_camera_to_named_players_whose_names_stay_text(open_night, page, entries, monkeypatch):
    monkeypatch.setattr(manager, "list_cameras", lambda: [CameraInfo(0, "Webcam", "Webcam #00000a", "", {})])
    monkeypatch.setattr(manager, "probe_camera", lambda _: CameraProbe(GREY))
    night = open_night(sources=[])
    page.goto(night.url)
    tap(page, re.compile("^Start a game"))
    tap(page, re.compile("^Use a webcam"))
    expect(page.get_by_alt_text("What Webcam sees")).to_be_visible()
    tap(page, "Use this camera")
    expect(page.locator(".state")).to_contain_text("Looking for the board")

    night.camera().show(next(entries), next(entries))
    expect(page.locator(".state")).to_contain_text("Ready")
    tap(page, "Who is playing?")
    page.get_by_label("Player at the bottom").fill("<b>x</b>")
    page.get_by_label("Player at the top").fill("Player 2")
    page.get_by_role("radio", name=re.compile("^Home")).check()
    tap(page, "Save")
    expect(page.locator(".side h2")).to_have_text(["<b>x</b>", "Player 2"])
    assert night.match()["rules"] == "classic"
    expect(page.locator("#undo")).to_contain_text("players")

    tap(page, "More")
    tap(page, "Swap sides")
    expect(page.locator(".side h2")).to_have_text(["Player 2", "<b>x</b>"])
    for path in ("/play", "/boards/1/overlay"):
        page.goto(night.url + path)
        expect(page.locator(".brief .name")).to_have_text(["Player 2", "<b>x</b>"])
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgba(0, 0, 0, 0)"


def test_dragging_the_handles_fits_a_board_that_was_not_found(night, page):
    page.goto(night.url)
    tap(page, "Mark the board by hand")
    page.get_by_role("radio", name="Carrom").check()
    picture = page.locator(".handles image").bounding_box()
    pockets_px = [(400, 60), (1000, 60), (1000, 660), (400, 660)]
    for grip, (x, y) in zip(page.locator(".grip").all(), pockets_px, strict=True):
        grip.hover()
        page.mouse.down()
        page.mouse.move(picture["x"] + x * picture["width"] / 1280, picture["y"] + y * picture["height"] / 720)
        page.mouse.up()
    tap(page, "Use these marks")
    page.wait_for_url("**/boards/1")
    fit = night.camera().config.fit
    assert fit.board.game is Game.CARROM
    assert fit.camera.to_px((0, 0)) == pytest.approx((700, 360), abs=3)

    night.camera().show(Calibrated(1, fit.board, fit.camera.numbers()))
    night.client.post("/boards/1?do=rematch")
    assert night.camera().config.fit == fit


def test_an_invalid_shot_is_called_replayed_and_overturned(night, playing, entries):
    night.camera().play(entries, shots=1)
    expect(playing.locator("#call.invalid")).to_contain_text("Must hit an opposing disc")
    tap(playing, "Replay or fix")
    expect(playing.locator("dialog .screen image[href]")).to_have_attribute("href", re.compile("^data:image/jpeg"))
    expect(playing.locator("dialog .drawing .trail").first).to_be_attached()
    playing.get_by_text("Something else").click()
    expect(playing.get_by_role("link", name="Save as a wrong call")).to_be_visible()
    tap(playing, "It was valid")
    expect(playing.locator("#call.valid")).to_be_attached()
    assert night.shots()[-1]["valid"]


def test_a_close_call_is_enlarged_with_its_gap_and_an_unsure_one_waits_in_a_list(night, page):
    calibrated, palette, *_ = simulated()
    disc = Disc(1, Colour.FIRST, (0, 304), error_mm=0.6)
    shot = Shot(3, 4, disc, 90, (), (replace(disc, at_mm=(0, 84.4)),), doubts=("A hand hid the shot.",))
    night.camera().show(calibrated, palette, Settled(1, ()), shot)
    page.goto(night.url)
    expect(page.locator(".shot-row")).to_have_count(1)
    page.locator(".unsure-list .shot-row").click()
    expect(page.get_by_role("img", name="The disc, enlarged")).to_be_visible()
    expect(page.locator(".close-up")).to_contain_text("0.4 mm clear of the line, ± 0.6 mm")
    tap(page, "That's right")
    expect(page.locator(".unsure-list")).to_have_count(0)


def test_each_correction_takes_two_taps_at_most_and_can_be_undone_and_redone(night, playing):
    black, first, second = map(re.compile, ("Black disc, 15", r"^1\s*Red", r"^2\s*Black"))
    outcomes = {
        ("Replay or fix", "It was invalid"): lambda match: not match.shots[1].valid,
        (black, "10"): lambda match: match.rounds[0].totals == (20, 10),
        (black, "Red"): lambda match: match.rounds[0].totals == (35, 0),
        (black, "Remove it"): lambda match: match.rounds[0].totals == (20, 0),
        ("Fix", "Add a red disc worth 5"): lambda match: match.rounds[0].totals == (25, 15),
        ("Add a 20 for Black",): lambda match: match.rounds[0].totals == (20, 35),
        ("Remove a 20 for Red",): lambda match: match.rounds[0].totals == (0, 15),
        ("Fix", "A 20"): lambda match: len(match.shots) == 3 and match.now.twenties == (2, 0),
        ("Fix", "Call a foul on Black's shot 2"): lambda match: not match.shots[1].valid,
        ("Fix", "Black"): lambda match: match.now.side == 1,
        ("Fix", "End the round"): lambda match: match.score == (2, 0),
        ("Pause",): lambda match: match.now.paused,
        ("More", "Discard warm-up"): lambda match: not match.shots,
        (first, "It was no shot"): lambda match: len(match.shots) == 1,
        (second, "5"): lambda match: match.rounds[0].totals == (20, 5),
        (first, "It was invalid"): lambda match: match.rounds[0].totals == (0, 15),
    }
    untouched = night.match()

    def after(*taps):
        version = playing.locator("main").get_attribute("data-version")
        for name in taps:
            tap(playing, name)
        expect(playing.locator("main")).not_to_have_attribute("data-version", version)
        expect(playing.locator("[aria-busy]")).to_have_count(0)
        playing.keyboard.press("Escape")
        expect(playing.locator("dialog[open]")).to_have_count(0)
        return night.store.load("1").result

    for taps, holds in outcomes.items():
        assert holds(after(*taps)), taps
        said = playing.locator("#undo small").text_content()
        assert not holds(after(f"Undo {said}")), taps
        assert night.match() == untouched
    assert holds(after(f"Redo {said}"))


def test_a_disc_that_a_person_adds_and_the_camera_later_finds_counts_once_until_it_is_knocked_off(night, playing):
    drawing = playing.locator("#drawing .surface").bounding_box()
    playing.mouse.click(drawing["x"] + drawing["width"] / 2, drawing["y"] + drawing["height"] * 0.1)
    playing.get_by_role("dialog").get_by_role("button", name="Red").click()
    expect(round_totals(playing)).to_have_text(["25", "15"])

    match = night.store.load("1").result
    added, black = sorted(match.now.discs, key=lambda disc: disc.id)
    found, lying = (
        Disc(50, added.colour, (added.at_mm[0] + 4, added.at_mm[1])),
        Disc(black.id, black.colour, black.at_mm),
    )
    night.camera().show(Settled(match.t + 1, (found, lying)))
    expect(playing.locator('#drawing [data-disc="50"]')).to_be_visible()
    expect(round_totals(playing)).to_have_text(["25", "15"])

    t, shooter = match.t + 3, match.shots[0].observed
    disc = replace(shooter.disc, id=51)
    contacts, exits = (Contact(t, 51, 50), Contact(t, 51, lying.id)), (Exit(t, 50, Way.DITCH), Exit(t, 51, Way.DITCH))
    night.camera().show(Shot(t, t + 1, disc, shooter.bearing_deg, (found, lying), (lying,), contacts, exits))
    expect(round_totals(playing)).to_have_text(["20", "15"])


def test_a_round_ends_on_a_card_whose_20s_can_be_mended(night, playing):
    end_the_round(night)
    card = playing.locator(".end")
    expect(card.locator(".awarded")).to_have_text(["2", "0"])
    card.get_by_role("button", name="Add a 20 for Black").click()
    expect(card.locator(".awarded")).to_have_text(["0", "2"])
    tap(playing, "That's right")
    expect(card).to_have_count(0)
    playing.reload()
    expect(playing.locator("#side")).to_be_visible()
    expect(card).to_have_count(0)


def test_totals_typed_while_a_rounds_card_is_up_fix_that_round(night, playing):
    end_the_round(night)
    expect(playing.locator(".end")).to_be_visible()
    tap(playing, "Fix")
    tap(playing, "Fewer 20s for Red")
    tap(playing, "Save round 1")
    expect(playing.locator(".score")).to_have_text(["0", "2"])
    assert [round_["totals"] for round_ in night.match()["rounds"]] == [[0, 15]]


def test_with_the_camera_gone_a_match_is_finished_by_hand_and_a_rematch_is_one_tap(night, playing):
    night.camera().pulse("No picture is coming from the camera.")
    expect(playing.locator(".state")).to_contain_text("Camera lost")
    for number, score in enumerate(("2", "4", "6", "8"), 1):
        playing.locator("#tools").get_by_role("link", name="Fix").click()
        playing.get_by_label("Points on the board").first.fill("60")
        playing.get_by_label("Points on the board").last.fill("25")
        tap(playing, f"Save round {number}")
        expect(playing.locator(".score").first).to_have_text(score)
    expect(playing.locator(".end h2")).to_have_text("Red won")
    tap(playing, "Rematch")
    expect(playing.locator(".score")).to_have_text(["0", "0"])


def test_carrom_shows_a_foul_with_its_due_the_clock_and_what_went_down(night, page):
    entries = iter(simulated("icf", seed=2, steps="break pocket pocket striker", rounds=0))
    night.services.matches.set_up("icf", "1", Setup(RULE_SETS["icf"]))
    night.camera().play(entries, shots=4)
    page.goto(night.url)
    expect(page.locator("#call.invalid")).to_contain_text("Pocketed the striker")
    expect(page.locator("#drawing .mark.put-back")).to_be_visible()
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"\d+ s|Time"))
    tap(page, "Replay or fix")
    tap(page, "Remove a pocketed striker")
    expect(page.locator("#call.invalid")).to_have_count(0)


def test_a_correction_can_be_made_by_keyboard_alone(playing):
    playing.locator("#drawing .disc").focus()
    playing.keyboard.press("Enter")
    expect(playing.get_by_role("dialog")).to_be_visible()
    while playing.evaluate("document.activeElement.textContent") != "5":
        playing.keyboard.press("Tab")
    playing.keyboard.press("Enter")
    expect(round_totals(playing)).to_have_text(["20", "5"])
    expect(playing.locator("#drawing .disc")).to_be_focused()


def test_a_phone_watches_but_is_refused_until_it_gives_the_code(night, page, entries, request):
    as_a_phone(night)
    night.server.access.secure_port = port_near(99999, [LOOPBACK])
    secure = HttpsListener(
        night.app, [LOOPBACK], night.server.access.secure_port, night.store.folder / "phones.pem", 2**20
    )
    request.addfinalizer(secure.close)
    night.camera().play(entries, shots=2)
    page.set_viewport_size(PHONE)
    page.goto(night.url)
    expect(round_totals(page)).to_have_text(["20", "15"])
    expect(page.locator("canvas, [name=entry]")).to_have_count(0)
    assert page.request.post(f"{night.url}/matches/1/fix", form={"entry": '{"kind": "end-round"}'}).status == 401

    tap(page, "Keep score from here")
    expect(page.get_by_label("Scorer's code")).to_have_count(0)
    tap(page, "Go on")
    expect(page).to_have_url(re.compile("^https:"))
    page.get_by_label("Scorer's code").fill("wrong")
    tap(page, "Unlock")
    expect(page.locator(".refusal")).to_contain_text("not the scorer's code")
    page.get_by_label("Scorer's code").fill(night.server.access.code)
    tap(page, "Unlock")
    tap(page, "Replay or fix")
    tap(page, "It was invalid")
    expect(round_totals(page)).to_have_text(["20", "0"])
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_seven_tabs_of_one_browser_all_follow_the_play(night, playing):
    tabs = [playing, *(playing.context.new_page() for _ in range(6))]
    for tab in tabs[1:]:
        tab.goto(night.url)
    night.camera().show(Status(Activity.BLOCKED, ("Move the cap off the board.",)))
    for tab in tabs:
        expect(tab.locator(".state")).to_contain_text("View blocked")


def test_the_caller_speaks_only_once_it_is_switched_on(night, playing, entries):
    playing.evaluate("window.said = []; speechSynthesis.speak = ({text}) => { said.push(text) }; 0")
    end_the_round(night)
    expect(playing.locator(".end")).to_be_visible()
    night.correct("undo")
    expect(playing.locator(".end")).to_have_count(0)
    tap(playing, "More")
    playing.get_by_label("Sound").check()
    playing.keyboard.press("Escape")
    night.camera().play(entries, shots=1)
    expect(playing.locator("#call.invalid")).to_be_visible()
    assert [words.split(".")[0] for words in playing.evaluate("said")] == ["The sound is on", "Invalid shot"]
