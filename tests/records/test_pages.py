import json
import re
from pathlib import Path

import av
import pytest
from playwright.sync_api import expect

from tests.live.puppet import GREY, simulated
from tests.records.matches import SAMPLE, UNTIL_INVALID, first_shot_clip, rows_of, short_log, shots_of
from tests.sources import clips

REVIEW_MS = 180_000  # a job gives way to everything else on the machine


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click(timeout=REVIEW_MS)
    return Path(download.value.path())


def video_time(page):
    return page.locator("video").evaluate("video => video.currentTime")


def test_a_sample_is_reviewed_and_an_overturned_call_changes_the_score_statistics_and_exports(site, page):
    invalid = UNTIL_INVALID[-1]
    page.goto(f"{site.url}/matches")
    press(page, "Review a recording")
    page.get_by_text("Rules, players, or only a part").click()
    page.get_by_role("dialog").get_by_label("To", exact=True).fill(str(int(invalid["rest_t"] + 2)))
    page.get_by_label("Or read it where it is").fill(str(SAMPLE))
    press(page, "Review")
    page.get_by_role("link", name="Open the match").click(timeout=REVIEW_MS)
    expect(page.locator("video")).to_be_visible()

    page.get_by_label("Kind of shot").select_option(label="Invalid")
    expect(page.locator(".shot-row")).to_have_count(1)
    page.locator("h1").click()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".call")).to_contain_text("Invalid")
    expect(page.locator(".screen .mark.take-off")).to_have_count(1)
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    stopped_t = video_time(page)
    assert invalid["rest_t"] < stopped_t < invalid["rest_t"] + 2
    page.keyboard.press(",")
    assert int(video_time(page) * 30) == int(stopped_t * 30) - 1

    page.reload()  # the address is now the shot's own
    expect(page.locator(".call")).to_contain_text("Invalid")
    expect(page.locator("video")).to_be_visible()
    page.locator(".board .disc").first.click()
    expect(page.get_by_role("img", name="The disc, enlarged")).to_be_visible()
    page.keyboard.press("Escape")
    press(page, "Correct…")
    press(page, "End the round")
    press(page, "Match…")
    press(page, "Judge it again")
    page.get_by_role("dialog").get_by_label("Rules").select_option("gross")
    press(page, "Judge again")
    expect(page.locator(".match-head")).to_contain_text("gross")
    score = page.locator(".score-chip b").nth(invalid["side"])
    share = page.locator("article").nth(invalid["seat"]).locator(".figure", has_text="Invalid shots")
    before = int(score.text_content())
    expect(share).to_contain_text("1 of")

    press(page, "Overturn")
    expect(share).to_contain_text("0 of")
    assert int(score.text_content()) > before
    press(page, "Export")
    assert [row["valid"] for row in rows_of(downloaded(page, "Shots as CSV").read_bytes())] == ["1"] * len(
        UNTIL_INVALID
    )
    match = json.loads(downloaded(page, "The whole match as JSON").read_bytes())
    assert (shots_of(match)[-1]["valid"], match["score"][invalid["side"]]) == (True, int(score.text_content()))
    press(page, "This shot")
    with av.open(str(downloaded(page, re.compile("Save match-1-shot")))) as video:
        assert video.streams.video[0].name == "h264"


def test_a_recording_is_reviewed_again_with_a_fit_by_hand(site, page, tmp_path):
    page.goto(f"{site.url}/matches")
    press(page, "Review a recording")
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(first_shot_clip(tmp_path / "final.mp4"))
    page.get_by_role("link", name="Open the match").click(timeout=REVIEW_MS)
    site.client.post("/matches/1/corrections", json={"kind": "names", "names": ["A", "B"]})
    press(page, "Match…")
    press(page, "Mark the board by hand")
    page.locator(".grip").first.press("Shift+ArrowLeft")
    press(page, "Use this fit")
    page.wait_for_url("**/matches/2", timeout=REVIEW_MS)
    expect(page.locator(".shot-row")).to_contain_text(["A"])
    assert site.store.load("1").deleted


def test_a_codec_that_browsers_lack_is_converted_and_plays(site, page, tmp_path):
    site.store.create(short_log()[:3], video=clips.write(tmp_path / "webcam.avi", codec="mjpeg", pixels="yuvj420p"))
    page.goto(f"{site.url}/matches/1")
    expect(page.locator("video")).to_be_visible(timeout=REVIEW_MS)
    press(page, "Play")
    expect(page.locator(".time")).not_to_have_text("0:00.00")


@pytest.mark.parametrize("live", [True, False], ids=["kept replays", "video moved"])
def test_a_match_with_no_recording_still_replays(site, page, tmp_path, live):
    match_id = site.store.create(short_log("<b>x</b>", "B"), video=None if live else tmp_path / "gone.mp4")
    shot = site.store.load(match_id).result.shots[2]
    site.store.replays.keep(match_id, shot.t, [(shot.t, GREY)])
    page.goto(f"{site.url}/matches/{match_id}#shot-{shot.id}")
    expect(page.locator(".call")).to_contain_text("<b>x</b>")
    expect(page.locator(".board .trail").first).to_be_visible()
    expect(page.locator(".screen image") if live else page.get_by_text("The recording has moved")).to_be_visible()
    press(page, "Match…")
    press(page, "Delete the match")
    press(page, "Undo the deletion")
    expect(page.get_by_text("This match is deleted")).to_be_hidden()


def test_a_night_runs_from_pairings_to_a_players_page(site, page):
    page.goto(f"{site.url}/night")
    press(page, "Plan the night")
    page.get_by_label("Who is here").fill("<b>x</b>\nB")
    press(page, "Make the pairings")
    page.get_by_role("button", name="Result of").click()
    for side, points in (("<b>x</b>", "6"), ("B", "2")):
        page.get_by_role("group", name=side, exact=True).get_by_label("Points").fill(points)
    press(page, "Save")
    expect(page.get_by_role("heading", name="Final table")).to_be_visible()
    page.get_by_role("link", name="Club").click()
    expect(page.locator("tbody tr").first).to_have_text(re.compile("1<b>x</b>.*6"))
    page.get_by_role("link", name="<b>x</b>").click()
    press(page, "Rename or merge")
    page.get_by_label("Name", exact=True).fill("A & Co")
    press(page, "Rename")
    expect(page.locator("h1")).to_have_text("A & Co")
    page.locator(".match-row").click()
    expect(page.locator(".match-head")).to_contain_text("A & Co won")


def test_the_carrom_sheet_gives_coins_left_and_the_queen(site, page):
    match_id = site.store.create(simulated("traditional"))
    [board] = site.store.load(match_id).result.rounds
    page.goto(f"{site.url}/matches/{match_id}/sheet")
    cells = [(board.coins_left[side], "✓" * (board.queen == side), board.awarded[side]) for side in (0, 1)]
    expect(page.locator("tbody td")).to_have_text([str(cell) for side in cells for cell in side])
    assert board.queen is not None
