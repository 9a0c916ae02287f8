"""A checked match is saved as a test case, and the benchmark reviews it afresh."""

import json
import zipfile
from dataclasses import replace

import av
import numpy as np
import pytest
from playwright.sync_api import expect

from flickref.exports.cases import of_match
from flickref.exports.cases.of_match import save_case, why_no_case
from flickref.jpegs import RecentFrames, jpeg
from flickref.review.recording import ReviewRequest, read_recording
from flickref.store import Store
from referee.corrections.sign_off import result_of
from referee.model.log import AddShot, EndMatch, Names, Setup, SetVerdict, SignOff, TypedResult
from referee.model.observed import Gap, Shot
from referee.model.settings import RULE_SETS
from referee.replay import replay
from referee.rules.house_rules import as_house_rules, parse_rules
from tests.flickref.exports.test_video import clock
from tests.flickref.live.puppet import GREY, simulated
from tests.flickref.matches.kit import ONE_ROUND, SAMPLE, SAMPLE_SHOTS, short_log, shots_of
from tests.webui.browser import tap
from tools.benchmark.cases import marks_for, videos_in
from vision.sources.recording import Recording

NAMES = Names(("Annabel", "Bogdan"))
ONE_DISC = Setup(replace(ONE_ROUND, name="Annabel's club"), 2, 1)  # so the sample's first two shots are a match
END_T = SAMPLE_SHOTS[1]["rest_t"] + 1


def checked(*log):
    return [*log, SignOff(result_of(replay(log)))]


def with_replays(store, log, skipping=0):
    stored = store.load(store.create(checked(*log)))
    for shot in stored.result.shots[skipping:]:
        store.replays.keep(stored.id, shot.t, [(shot.t, GREY)])
    return stored


def unpacked(folder):
    [video] = videos_in(folder, folder / "unpacked")
    return video, json.loads(video.with_suffix(".json").read_text())


@pytest.fixture(scope="module")
def seen():
    return read_recording(ReviewRequest(SAMPLE, ONE_DISC, to_s=END_T), lambda _: None).log


@pytest.fixture
def saved(store, monkeypatch, tmp_path):
    """Gives what a match's case is said to lack, and its answers, without making its video."""

    def save(stored):
        written = []
        monkeypatch.setattr(of_match, "write_case", lambda *given: written.append(given[4]))
        return save_case(store, stored, tmp_path / "case.zip", lambda _: None), written[0]

    return save


def test_a_recorded_match_is_marked_right_when_its_case_is_reviewed_afresh(flickref, seen, tmp_path):
    with Store() as store:
        store.create(checked(*seen, NAMES), "Annabel.mp4", SAMPLE, span_s=(0, END_T))
    (tmp_path / "cases").mkdir()
    assert flickref("export", 1, "--out", "cases/mine.zip").status == 0
    assert b"Annabel" not in (tmp_path / "cases/mine.zip").read_bytes()  # it is stored, and not compressed
    video, answers = unpacked(tmp_path / "cases")
    assert [(shot["side"], shot["valid"]) for shot in shots_of(answers)] == [
        (shot["side"], shot["valid"]) for shot in SAMPLE_SHOTS[:2]
    ]
    picture, whole = (next(iter(Recording(each))).colour() for each in (video, SAMPLE))
    assert np.ptp(picture[:, :100]) <= 2 < np.ptp(whole[:, :100])
    marks = marks_for(video)
    assert (marks.faults, marks.counts["calls"], marks.counts["exact"]) == ([], 2, 1)


def test_a_live_match_is_saved_from_its_replays_on_its_page_and_marked_right(site, page, seen, tmp_path):
    match_id = site.store.create([*seen, NAMES])
    for shot in (entry for entry in seen if isinstance(entry, Shot)):
        recent = RecentFrames()
        for frame in Recording(SAMPLE, shot.t - 1, shot.rest_t + 0.3):
            recent.in_shot = frame.t > shot.t
            recent.add(frame)
        site.store.replays.keep(match_id, shot.t, [(frame.t, jpeg(frame)) for frame in recent.of(shot)])
    page.goto(f"{site.url}/matches/{match_id}")
    tap(page, "Export")
    page.locator("#test-case summary").click()
    expect(page.locator("#test-case")).to_contain_text("Check this match first")
    page.keyboard.press("Escape")
    for name in ("Check this match", "That's right", "Sign it off", "Back to the match", "Export"):
        tap(page, name)
    page.locator("#test-case summary").click()
    tap(page, "Make a test case")
    with page.expect_download(timeout=180_000) as download:
        page.get_by_role("link", name="Save the test case").click(timeout=180_000)
    download.value.save_as(tmp_path / "cases" / download.value.suggested_filename)
    marks = marks_for(unpacked(tmp_path / "cases")[0])
    assert (marks.faults, marks.counts["calls"], marks.counts["exact"]) == ([], 2, 1)


def test_a_case_has_no_sound_no_date_and_no_picture_of_a_stretch_with_the_board_out_of_view(store, tmp_path):
    log = [Setup(ONE_ROUND, 2, 1), *simulated(discs=1)]
    first = replay(log).shots[0]
    log.insert(first.id + 1, Gap(first.rest_t, first.rest_t + 1, "The board was out of view."))
    recording = clock(tmp_path / "Annabel.mov", 0, 12)
    save_case(store, store.load(store.create(checked(*log), video=recording)), tmp_path / "case.zip", lambda _: None)
    with zipfile.ZipFile(tmp_path / "case.zip") as archive:
        assert {member.date_time[0] for member in archive.infolist()} == {1980}
    video, answers = unpacked(tmp_path)
    with av.open(video) as file:
        assert [stream.type for stream in file.streams] == ["video"]
        assert not {"title", "creation_time", "location"} & {*file.metadata, *file.streams[0].metadata}
    rest_t = shots_of(answers)[0]["rest_t"]
    in_view, lost = (next(iter(Recording(video, rest_t + later_s))).grey() for later_s in (-0.5, 0.4))
    assert np.ptp(lost) <= 2 < np.ptp(in_view)


def test_the_answers_are_the_corrected_ones_and_say_which_those_are(store, saved):
    log = short_log("A", "B")
    shot = replay(log).shots[2]
    lacks, answers = saved(with_replays(store, [*log, SetVerdict(shot.id, not shot.valid)]))
    assert (lacks, shots_of(answers)[2]["valid"]) == ("", not shot.valid)
    assert [each["plot"] for each in shots_of(answers)[1:3]] == ["as-called", "corrected"]


def test_rounds_whose_replays_have_gone_are_left_out_and_the_next_opener_is_side_0(store, saved):
    stored = with_replays(store, [Setup(replace(ONE_ROUND, rounds=2), 2, 3), *simulated(rounds=2, discs=3)], skipping=1)
    second = stored.result.rounds[1]
    lacks, answers = saved(stored)
    assert (second.shots[0].side, "6 of the match's 12 shots" in lacks) == (1, True)
    assert [shot["side"] for shot in shots_of(answers)] == [0, 1] * 3
    assert [round_["totals"] for round_ in answers["rounds"]] == [list(second.totals[::-1])]


@pytest.mark.parametrize("ending", [[EndMatch()], [AddShot(twenty=True)]], ids=["cut short", "a missed shot"])
def test_totals_that_the_footage_could_not_give_are_left_out(store, saved, ending):
    log = short_log()
    _, answers = saved(with_replays(store, [*log[: replay(log).shots[-1].id], *ending]))
    assert (len(shots_of(answers)), "totals" in answers["rounds"][0]) == (5, False)


def test_a_match_with_no_footage_says_why(store, tmp_path):
    matches = {
        "No camera saw": store.create(checked(Setup(RULE_SETS["nca"], 2), TypedResult((5, 3)))),
        "only its shots' replays": store.create(checked(*short_log())),
        "no longer at": store.create(checked(*short_log()), video=tmp_path / "gone.mp4"),
    }
    for said, match_id in matches.items():
        assert said in why_no_case(store, store.load(match_id))


@pytest.mark.parametrize("name", RULE_SETS)
def test_house_rules_go_with_a_case_without_their_name(name):
    rules = replace(RULE_SETS[name], name="Annabel's", target=13, clock_s=9)
    assert replace(parse_rules(as_house_rules(rules)), name=rules.name) == rules
    assert "Annabel" not in as_house_rules(rules)
