"""Checking a table and teaching it, from the browser."""

import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

from flickref.live.messages import Glare
from referee.model.board import Colour
from referee.model.observed import Shot
from tests.flickref.live.puppet import simulated
from tests.flickref.live.tables import club_table, read
from tests.webui.browser import answer, tap
from tools.benchmark.table import laid_out
from vision.sources.health import Health
from vision.table.glare import Spot

GLARE = Glare((Spot((0, 0), 60),), "Glare covers the hole: move the lamp or the camera.")


def test_a_table_is_checked_and_nothing_of_the_check_counts(night, page):
    table, camera = club_table(marked=True), night.camera()
    read(camera, empty := table.still([]))
    page.goto(night.url)
    tap(page, "Check my table")
    tap(page, "The board is clear")
    read(camera, empty)
    expect(page.locator("#check-picture .mark.trouble")).to_have_count(1)
    tap(page, "It belongs there")
    expect(page.locator("#check-drawing .disc")).to_have_count(17)
    tap(page, "They are in place")
    read(camera, laid_out(table, camera.board.table.check.check))
    expect(page.locator("#seen")).to_have_text("0 of 5 seen.")
    camera.board.hear(GLARE)
    shots = [entry for entry in simulated(steps="stays " + "hit_and_stay " * 4, rounds=0) if isinstance(entry, Shot)]
    camera.show(*shots[:4])
    tap(page, "I have played five")

    expect(page.locator("#verdict")).to_have_text("21 of 22 right.")
    expect(page.locator("#step")).to_contain_text("Glare covers the hole")
    expect(page.locator("#step")).to_contain_text("A mark on the board looks like a disc")
    expect(page.locator("#check-picture .mark.trouble")).to_have_count(2)
    camera.show(shots[4])
    asked = answer(page, yes=False)
    tap(page, "Start playing")
    assert "would count" in asked[0]
    read(camera, empty)  # the board is cleared, and the worker starts on the match again
    read(camera, empty)
    expect(page.locator("#clear")).to_have_count(0)
    assert not night.match()["rounds"]
    assert not camera.board.stored.result.now.discs

    tap(page, "Make a test case")
    with page.expect_download() as download:
        tap(page, "Save the test case")
    with zipfile.ZipFile(download.value.path()) as archive:
        answers = json.loads(archive.read(next(name for name in archive.namelist() if name.endswith(".json"))))
    assert [(each["step"], len(each["discs"])) for each in answers["layouts"]] == [("empty", 0), ("spread", 17)]
    assert len(answers["rounds"][0]["shots"]) == 4

    page.goto(night.url)
    tap(page, "Start playing")
    expect(page.locator("#remembered")).to_contain_text("This table is remembered")
    expect(page.locator("#check-offer")).to_have_count(0)
    camera.show(shots[0])
    assert len(night.shots()) == 1


def test_a_disc_that_is_called_a_mark_stays_away_on_a_later_night_until_the_table_is_forgotten(open_night, page):
    table, night = club_table(marked=True), open_night()
    frame = table.still([(Colour.FIRST, (-150.0, 20.0), 0.0)])
    read(night.camera(), frame)
    page.goto(night.url)
    tap(page, "Skip")
    expect(page.locator("#drawing .disc")).to_have_count(2)
    tap(page, re.compile("^Black disc"))
    tap(page, "This is a mark, not a disc")
    night.camera().pulse()

    night.manager.board(1).recorder.forget()
    night = open_night()
    read(night.camera(), frame)
    assert night.match()["id"] == "2"
    page.goto(night.url)
    expect(page.locator("#remembered")).to_contain_text("This table is remembered")
    expect(page.locator("#drawing .disc")).to_have_count(1)

    tap(page, "More")
    answer(page, yes=True)
    tap(page, "Forget this table")
    read(night.camera(), frame)
    expect(page.locator("#drawing .disc")).to_have_count(2)
    expect(page.locator("#remembered, #check-offer")).to_have_count(0)


@pytest.mark.parametrize(
    ("report", "named"), [(GLARE, "Glare covers the hole"), (Health(size_px=(1280, 720), rate=8), "too few pictures")]
)
def test_glare_and_a_slow_camera_are_named_with_no_check(night, entries, report, named):
    night.camera().show(next(entries))
    assert "Play when you like" in night.client.get("/boards/1").text
    night.camera().board.hear(report)
    said = night.client.get("/boards/1").text
    assert named in said
    assert "Play when you like" not in said
    assert "Poor view" in night.client.get("/play").text
