"""The match report, advice, a player's shots by kind, and drills, as a player meets them."""

import json
import os
from dataclasses import replace
from functools import cache

import pytest
from playwright.sync_api import expect

import flickref
from referee.analysis.drills.catalogue import DRILLS
from referee.model.board import CrokinoleBoard
from referee.model.log import AddShot, Names, Setup
from referee.model.observed import Settled, Shot
from referee.model.settings import RULE_SETS
from tests.flickref.matches.kit import posted, rows_of, shots_of
from tests.referee.analysis.flicks import flicked
from tests.referee.analysis.test_drills import laid
from tests.referee.kit import BLUE
from tests.webui.browser import LAPTOP, PHONE, as_a_phone, settle, stop_the_clock, tap
from tests.webui.test_layout import CUT_OFF
from tools.analysis.matches import play_matches

NAMES = ("Maximiliane Featherstonehaugh", "=Bo")
RULES = {"crokinole": replace(RULE_SETS["nca"], rounds=2), "carrom": replace(RULE_SETS["traditional"], rounds=1)}


@cache
def log_of(game):
    return (*play_matches(RULES[game], 1, RULES[game].rounds, seed=1, with_paths=True)[0].log, Names(NAMES))


def look(page, name):
    """Nothing is cut off on a phone or a laptop. Set SCREENSHOTS to a folder to see them."""
    expect(page.locator(":not(:defined)")).to_have_count(0)
    for size in (PHONE, LAPTOP):
        page.set_viewport_size(size)
        if folder := os.environ.get("SCREENSHOTS"):
            whole = not page.locator("dialog[open]").count()
            page.screenshot(path=f"{folder}/{size['width']}-{name}.png", full_page=whole)
        assert page.evaluate(CUT_OFF) == []


@pytest.mark.parametrize("game", RULES)
def test_from_the_costliest_shot_to_its_advice_and_on_to_all_such_shots(site, page, game):
    match_id = site.store.create(log_of(game))
    page.goto(f"{site.url}/matches/{match_id}")
    expect(page.locator(".chances")).to_contain_text("an estimate")
    settle(page)
    page.locator(".ranked", has_text="Costliest").locator(".swing-row").first.click()
    expect(page.locator(".shot-swing")).to_contain_text("chance")
    look(page, f"report-{game}")
    tap(page, "What was better?")
    expect(page.locator(".advice figcaption").first).to_contain_text("Yours:")
    look(page, f"advice-{game}")

    page.goto(f"{site.url}/club/player?player={NAMES[0]}")
    look(page, f"player-{game}")
    stop_the_clock(page)
    page.locator(".kinds tr", has_text="Hit and stay" if game == "crokinole" else "Cut of").get_by_role(
        "link"
    ).first.click()
    expect(page.locator(".play")).to_have_text("Pause")
    while page.locator(".play").text_content() == "Pause":
        page.clock.run_for(500)
    page.clock.run_for(1000)
    expect(page.locator(".shot-row").nth(1)).to_have_attribute("aria-current", "true")  # it played on by itself
    page.get_by_label("Play on to the next").uncheck()
    look(page, f"reel-{game}")


def test_no_advice_or_chances_are_shown_during_a_match_that_counts(night):
    night.camera().play(iter(log_of("crokinole")[1:]), shots=12)
    shot = f"/matches/1/shots/{night.store.load('1').result.shots[4].id}"
    assert "no advice during a match" in night.client.get(f"{shot}/advice").text
    assert "Chance of winning" not in night.client.get("/matches/1").text
    assert "What was better" not in night.client.get(shot).json["call"]
    posted(night.client, "/matches/1", do="leave-out")
    assert "no advice during a match" not in night.client.get(f"{shot}/advice").text
    assert "Chance of winning" in night.client.get("/matches/1").text


def test_a_drill_is_set_up_by_camera_and_scored(night, page):
    drill, camera = DRILLS["through-the-pegs"], night.camera()
    camera.show(*log_of("crokinole")[1:3])
    page.goto(night.url)
    tap(page, "More")
    tap(page, "Drills")
    page.get_by_label("Player").fill("Ann")
    look(page, "drills")
    tap(page, drill.title)
    expect(page.locator("#step")).to_contain_text("Put a piece on each dashed ring")
    look(page, "drill-placing")
    for number in range(1, 11):
        discs = laid(drill, 10 * number)
        camera.show(Settled(10 * number - 2, tuple(discs)))
        if number < 3:
            expect(page.locator("#step")).to_contain_text(f"The position is set. Take try {number} of 10.")
        at = -155j - 45 * (number % 2)
        camera.show(flicked(CrokinoleBoard(), discs, BLUE, 304.8j, at, 1100, 10 * number, 10 * number + 9))
    expect(page.locator("#step")).to_contain_text("5 of 10. You lean")
    expect(page.locator("#tries")).to_contain_text("mm left")
    look(page, "drill-over")
    assert "50%" in night.client.get("/matches").text
    tap(page, "Ten more")
    expect(page.get_by_role("heading", level=1)).to_have_text(drill.title)
    tap(page, "Stop the drill")
    expect(page.locator("#scoreboard")).to_be_visible()
    assert not night.manager.board(1).stored.result.practice


def test_practising_a_position_asks_before_it_leaves_a_match_and_needs_the_right_board(night):
    night.camera().play(iter(log_of("crokinole")[1:]), shots=3)

    def position(game):
        match_id = night.store.create(log_of(game))
        return f"/drills?match={match_id}&shot={night.store.load(match_id).result.shots[5].id}"

    carrom, crokinole, form = position("carrom"), position("crokinole"), {"board": 1, "drill": "position"}
    assert "needs a camera on a carrom board" in night.client.get(carrom).text
    assert night.client.post(carrom, data=form).status_code == 400
    asked = night.client.post(crokinole, data=form)
    assert asked.status_code == 409
    assert (
        night.client.post(crokinole, data=form | {"agreed": asked.json["error"], "name": "x" * 99}).status_code == 400
    )
    assert night.match()["id"] == "1"
    posted(night.client, crokinole, **form, agreed=asked.json["error"])
    assert "The position at" in night.client.get("/boards/1").text
    assert len(night.store.load("1").result.shots) == 3
    as_a_phone(night)
    assert night.client.post("/drills/1", data={"match": night.match()["id"], "stop": 1}).status_code == 401


@pytest.mark.parametrize("game", RULES)
def test_tracks_are_the_same_in_python_in_the_json_and_in_a_players_csv(site, game):
    match_id = site.store.create(log_of(game))
    assert [each["id"] for each in flickref.list_matches(player=NAMES[1], game=game, data=site.store.folder)] == ["1"]
    shots = shots_of(flickref.read_match(match_id, data=site.store.folder))
    assert shots == shots_of(site.client.get("/matches/1/export.json").json)
    logged = next(entry for entry in log_of(game) if isinstance(entry, Shot) and entry.contacts)
    track = next(shot["track"] for shot in shots if shot["track"]["disc"] == logged.disc.id)
    assert track.keys() == flickref.Track.__required_keys__
    assert [each["on"] for each in track["contacts"]] == [each.on for each in logged.contacts]
    rows = rows_of(site.client.get("/club/player/shots.csv", query_string={"player": NAMES[1]}).data)
    assert [json.loads(row["paths"]) for row in rows] == [shot["track"]["paths"] for shot in shots if shot["seat"] == 1]
    assert {row["player"] for row in rows} == {"'=Bo"}


def test_a_match_with_no_camera_and_addresses_that_name_nothing(site):
    site.store.create([Setup(RULE_SETS["nca"], 2), Names(NAMES), AddShot(twenty=True)])
    assert shots_of(site.client.get("/matches/1/export.json").json)[0]["track"] is None
    assert rows_of(site.client.get(f"/club/player/shots.csv?player={NAMES[0]}").data)[0]["paths"] == ""
    posted(site.client, "/matches/1", do="leave-out")
    assert "didn&#39;t see this shot" in site.client.get("/matches/1/shots/2/advice").text
    assert [site.client.get(path).status_code for path in ("/matches/1", "/matches/1/shots/2")] == [200, 200]
    for path in (
        "/matches/1/shots/99/advice",
        "/club/player/shots",
        "/club/player/shots?player=Nobody&kind=open-20",
        "/club/player/shots?player=Nobody&kind=trick",
        "/club/player/shots.csv?player=Nobody",
        "/drills",
        "/drills?match=1&shot=99",
    ):
        assert site.client.get(path).status_code in (400, 404), path
