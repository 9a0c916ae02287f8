import json
import re
from dataclasses import replace
from pathlib import Path

import av
import pytest
from playwright.sync_api import expect

from referee.model.log import Names
from referee.model.settings import RULE_SETS
from referee.rules.house_rules import TITLES
from tests.flickref.live.puppet import GREY, simulated
from tests.flickref.matches.kit import SAMPLE, UNTIL_INVALID, first_shot_clip, rows_of, short_log, shots_of
from tests.vision.sources import clips
from tests.webui.browser import PHONE, stop_the_clock, tap, type_result

REVIEW_MS = 180_000  # a job gives way to everything else on the machine


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click(timeout=REVIEW_MS)
    assert not re.search("[0-9a-f]{32}", download.value.suggested_filename)
    return Path(download.value.path())


def video_time(page):
    return page.locator("video").evaluate("video => video.currentTime")


def test_a_sample_is_reviewed_and_an_overturned_call_changes_the_score_statistics_and_exports(site, page):
    invalid = UNTIL_INVALID[-1]
    page.goto(f"{site.url}/matches")
    tap(page, "Review a recording")
    page.get_by_text("Rules, players, or only a part").click()
    page.get_by_label("To", exact=True).fill(str(int(invalid["rest_t"] + 2)))
    page.get_by_label("Or read a file").fill(str(SAMPLE))
    tap(page, "Review")
    page.get_by_role("link", name="Open the match").click(timeout=REVIEW_MS)
    expect(page.locator("video")).to_be_visible()

    page.get_by_label("Kind of shot").focus()  # and it keeps the focus, as after a click
    page.get_by_label("Kind of shot").select_option(label="Invalid")
    expect(page.locator(".shot-row")).to_have_count(1)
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
    page.locator(".above .disc").first.click()
    expect(page.get_by_role("img", name="The disc, enlarged")).to_be_visible()
    page.keyboard.press("Escape")
    tap(page, "Fix")
    page.get_by_text("Something else").click()
    tap(page, "End the round")
    tap(page, "More")
    tap(page, "Players and rules")
    page.get_by_role("dialog").get_by_text("More", exact=True).click()
    page.locator("[value=gross]").check()
    tap(page, "Save")
    expect(page.locator(".match-head")).to_contain_text(TITLES["gross"])
    score = page.locator(".score-chip b").nth(invalid["side"])
    share = page.locator("article").nth(invalid["seat"]).locator(".rates > div", has_text="Invalid shots")
    before = int(score.text_content())
    expect(share).to_contain_text("1 of")

    tap(page, "Fix")
    tap(page, "It was valid")
    expect(share.filter(has_text="1 of")).to_have_count(0)
    assert int(score.text_content()) > before
    tap(page, "Export")
    assert [row["valid"] for row in rows_of(downloaded(page, "Shots as CSV").read_bytes())] == ["1"] * len(
        UNTIL_INVALID
    )
    match = json.loads(downloaded(page, "The whole match as JSON").read_bytes())
    assert (shots_of(match)[-1]["valid"], match["score"][invalid["side"]]) == (True, int(score.text_content()))
    page.keyboard.press("Escape")
    tap(page, "Make a clip")
    with av.open(str(downloaded(page, "Save the video"))) as video:
        assert video.streams.video[0].name == "h264"


def test_a_recording_is_reviewed_again_with_a_fit_by_hand(site, page, tmp_path, monkeypatch):
    page.goto(f"{site.url}/matches")
    tap(page, "Review a recording")
    page.locator("video-upload:defined input").set_input_files(first_shot_clip(tmp_path / "final.mp4"))
    page.get_by_role("link", name="Open the match").click(timeout=REVIEW_MS)
    site.services.matches.correct("names", "1", Names(("A", "B")))
    tap(page, "More")
    tap(page, "Mark the board by hand")
    page.locator(".grip").first.press("Shift+ArrowLeft")
    tap(page, "Use these marks")
    expect(page.locator("#jobs .work")).to_have_count(2)
    expect(page.get_by_text("✓ Reviewed")).to_have_count(2, timeout=REVIEW_MS)
    page.get_by_role("link", name="Open the match").last.click()
    expect(page.locator(".shot-row")).to_contain_text(["A"])
    assert [match.id for match in site.services.matches.all()] == ["1"]

    reviews = site.services.reviews
    monkeypatch.setattr(reviews, "_start_queued", lambda: None)
    reviews.set_speed("speed", "1", 2)
    [slowed] = reviews._queue().values()
    assert (slowed.slow_motion, len(slowed.marked.points_px)) == (2, 4)
    site.services.undo("undo", site.services.matches.undoable("1").id)
    assert site.store.hand_marks("1") is None


def test_a_codec_that_browsers_lack_is_converted_and_plays(site, page, tmp_path):
    site.store.create(short_log()[:3], video=clips.write(tmp_path / "webcam.avi", codec="mjpeg", pixels="yuvj420p"))
    page.goto(f"{site.url}/matches/1")
    expect(page.locator("video")).to_be_visible(timeout=REVIEW_MS)
    page.locator(".play").click()
    expect(page.locator(".time")).not_to_have_text("00:00.00")


@pytest.mark.parametrize("live", [True, False], ids=["kept replays", "video moved"])
def test_a_match_with_no_recording_still_replays(site, page, tmp_path, live):
    match_id = site.store.create(short_log("<b>x</b>", "B"), video=None if live else tmp_path / "gone.mp4")
    shot = site.store.load(match_id).result.shots[2]
    site.store.replays.keep(match_id, shot.t, [(shot.t, GREY)])
    page.goto(f"{site.url}/matches/{match_id}#shot-{shot.id}")
    expect(page.locator(".call")).to_contain_text("<b>x</b>")
    expect(page.locator(".above .trail").first).to_be_visible()
    expect(page.locator(".screen image[href]") if live else page.get_by_text("The recording has moved")).to_be_visible()
    tap(page, "More")
    tap(page, "Delete the match")
    tap(page, "Bring it back")
    expect(page.get_by_text("This match is deleted")).to_be_hidden()


def test_on_a_phone_a_tapped_shot_plays_in_sight_and_space_then_plays_the_match(site, page):
    page.set_viewport_size(PHONE)
    stop_the_clock(page)
    page.goto(f"{site.url}/matches/{site.store.create(short_log())}")
    page.locator(".above .drawing").wait_for()
    page.locator(".shot-row").nth(1).click()
    expect(page.locator(".above")).to_be_in_viewport(ratio=0.9)
    expect(page.locator(".play")).to_have_text("Pause")
    page.clock.run_for(2000)
    expect(page.locator(".play")).to_have_text("Play")
    expect(page.locator(".shot-row").nth(1)).to_have_attribute("aria-current", "true")
    page.keyboard.press("Space")
    page.clock.fast_forward(5000)  # the phone stalls, and that skips no shot
    page.clock.run_for(2000)
    expect(page.locator(".shot-row").nth(2)).to_have_attribute("aria-current", "true")
    expect(page.locator(".play")).to_have_text("Pause")


def test_a_race_is_set_shown_and_cleared_in_the_one_form_which_asks_who_is_red(site, page):
    page.goto(f"{site.url}/matches/{site.store.create(simulated())}")

    def form():
        tap(page, "More")
        tap(page, "Players and rules")

    form()
    page.get_by_label("Who is Red?").fill("Zoé")
    page.get_by_role("spinbutton", name="Race to").fill("13")
    page.mouse.click(5, 5)  # outside the sheet
    tap(page, "Save")
    expect(page.locator(".match-head")).to_contain_text(re.compile("Zoé.*race to 13", re.DOTALL))
    form()
    expect(page.get_by_role("spinbutton", name="Race to")).to_have_value("13")
    page.locator("[value=nca]").check()
    tap(page, "Save")
    expect(page.locator(".match-head > p")).not_to_contain_text("race")
    assert site.store.load("1").result.rules == RULE_SETS["nca"]

    form()
    page.get_by_role("dialog").get_by_text("More", exact=True).click()
    tap(page, "Make house rules")
    page.get_by_label("What you call these rules").fill('The "club"')
    page.get_by_label("Rounds in a game").fill("6")
    tap(page, "Save these rules")
    page.get_by_role("radio", name='The "club"').check()
    tap(page, "Save")
    expect(page.locator(".match-head")).to_contain_text('The "club"')
    assert site.store.load("1").result.rules == replace(RULE_SETS["nca"], name='The "club"', rounds=6)


def test_a_typed_result_is_checked_fixed_and_followed_to_a_players_page(site, page):
    type_result(page, site, ("<b>x</b>", "62"), ("B", "2"))
    tap(page, "Save")
    expect(page.locator(".refusal")).to_contain_text("8 points")
    page.get_by_label("Points").first.fill("6")
    tap(page, "Save")
    expect(page.locator("[name=player] option")).to_have_text(["Everyone", "<b>x</b>", "B"])

    page.locator(".match-row").click()
    tap(page, "Fix the result")
    page.get_by_label("How it ended").select_option("forfeit-1")
    tap(page, "Save")
    expect(page.locator(".score-chip b")).to_have_text(["0", "8"])

    page.get_by_role("link", name="Club").click()
    expect(page.locator("tbody tr").first).to_have_text(re.compile(r"1\s+B.*8", re.DOTALL))
    page.get_by_role("link", name="<b>x</b>").click()
    tap(page, "Rename or merge")
    page.get_by_label("Name", exact=True).fill("A & Co")
    tap(page, "Rename")
    expect(page.locator("h1")).to_have_text("A & Co")


def test_the_carrom_sheet_gives_coins_left_and_the_queen(site, page):
    match_id = site.store.create(simulated("traditional"))
    [board] = site.store.load(match_id).result.rounds
    page.goto(f"{site.url}/matches/{match_id}/sheet")
    cells = [(board.coins_left[side], "✓" * (board.queen == side), board.awarded[side]) for side in (0, 1)]
    expect(page.locator("tbody td")).to_have_text([str(cell) for side in cells for cell in side])
    assert board.queen is not None
