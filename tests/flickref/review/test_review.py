"""Recordings as people have them, from the file to the stored match. All are made from the sample's first two shots."""

import json
import shutil
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest

from flickref.review.relink import files_for
from flickref.review.slow_motion import slowness_of
from flickref.store import Store
from referee.model.refusal import Refusal
from tests.flickref.matches.kit import SAMPLE, SAMPLE_SHOTS, ended, posted, shots_of
from tools.simulator.film import Clip, Film
from tools.simulator.players import Script
from tools.simulator.scenery import Style
from vision.sources.recording import Recording

SHOTS = SAMPLE_SHOTS[:2]
SIZE_PX = (800, 450)
RATE = 30


@pytest.fixture(scope="module")
def pictures():
    frames = Recording(SAMPLE, 0, SHOTS[-1]["rest_t"] + 1.2)
    return [cv2.resize(frame.colour(), SIZE_PX, interpolation=cv2.INTER_AREA) for frame in frames]


def write(path, pictures, rate=RATE, **tags):
    """A picture that is None is left out."""
    with av.open(str(path), "w", options={"movflags": "use_metadata_tags"}) as file:
        file.metadata.update(tags)
        stream = file.add_stream("libx264", rate, options={"preset": "ultrafast", "crf": "20", "g": "30"})
        stream.height, stream.width = pictures[0].shape[:2]
        for number, picture in enumerate(pictures):
            if picture is not None:
                frame = av.VideoFrame.from_ndarray(cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420), "yuv420p")
                frame.pts = number
                file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def assert_called_rightly(match):
    calls = [(shot["t"], shot["side"], shot["valid"], shot["twenties"], shot["unsure"]) for shot in shots_of(match)]
    assert calls == [
        (pytest.approx(shot["t"], abs=0.3), shot["side"], shot["valid"], shot["twenties"], False) for shot in SHOTS
    ]
    assert match["warnings"] == []


@pytest.fixture(scope="module")
def card(tmp_path_factory, pictures):
    """Two chapters that meet in the middle of a shot."""
    folder, split = tmp_path_factory.mktemp("card"), round((SHOTS[1]["t"] + 0.2) * RATE)
    write(folder / "GX010007.MP4", pictures[:split], creation_time="2025-03-04T12:00:00Z")
    write(folder / "GX020007.MP4", pictures[split:])
    return folder


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory, card):
    import flickref

    data = tmp_path_factory.mktemp("data")
    [match] = flickref.review_video(card / "GX010007.MP4", data=data)
    with Store(data) as store:
        return match, store.load(match["id"])


def test_chapters_are_one_match_with_the_date_in_their_header(reviewed):
    match, stored = reviewed
    assert_called_rightly(match)
    assert ([video.name for video in stored.videos], stored.started.date().isoformat()) == (
        ["GX010007.MP4", "GX020007.MP4"],
        "2025-03-04",
    )


def test_the_same_play_again_says_so(flickref, store, card, reviewed, tmp_path):
    _, stored = reviewed
    first = store.create(stored.log, span_s=(0, 4), fingerprint=stored.fingerprint)
    copy = shutil.copytree(card, tmp_path / "copy")

    again = flickref("review", copy, "--to", 1, "--json")
    later = flickref("review", *copy.iterdir(), "--from", 5, "--to", 6, "--json")

    assert f"reviewed before, as match {first}" in again.last_line
    assert "reviewed before" not in later.err


def test_a_screen_recording_without_its_still_frames_has_the_same_calls(flickref, pictures, tmp_path):
    kept = [pictures[0]]
    for picture in pictures[1:-1]:
        last = next(each for each in reversed(kept) if each is not None)
        kept.append(picture if (cv2.absdiff(picture, last) > 25).sum() > 20 else None)
    write(tmp_path / "screen.mp4", [*kept, pictures[-1]])
    assert kept[1:40] == [None] * 39
    assert_called_rightly(json.loads(flickref("review", "screen.mp4", "--json").out))


def test_a_moved_recording_is_found_by_its_folder_or_its_first_file(reviewed, card, tmp_path):
    _, stored = reviewed
    moved = shutil.copytree(card, tmp_path / "moved")
    wanted = tuple(moved / video.name for video in stored.videos)
    assert files_for(stored, moved) == files_for(stored, wanted[0]) == wanted
    assert files_for(replace(stored, fingerprint=None), wanted[0]) == wanted


def test_a_smaller_copy_fits_and_other_videos_do_not(reviewed, pictures, tmp_path):
    _, stored = reviewed
    small = [cv2.resize(picture, (400, 226), interpolation=cv2.INTER_AREA) for picture in pictures]
    assert files_for(stored, write(tmp_path / "small.mp4", small)) == (tmp_path / "small.mp4",)
    for other, words in [
        (small[:60], "ends before the last shot"),
        ([picture[:, :226] for picture in small], "another shape"),
        (small[:1] * 45 + small, "don't move in it"),
    ]:
        with pytest.raises(Refusal, match=words):
            files_for(stored, write(tmp_path / "other.mp4", other))


@pytest.fixture(scope="module")
def filmed_fast():
    """One takeout, at 240 frames a second."""
    film = Film(Clip(Script("nca", 0, "stays | takeout"), Style.CLUB, size_px=(400, 400)))
    [call] = film.players.rounds[0].calls
    return call, [film.picture(t) for t in np.arange(call.t - 0.7, call.rest_t + 0.5, 1 / 240).tolist()]


def tagged(rate):
    return {"com.android.capture.fps": rate}


@pytest.mark.parametrize(
    ("every", "repeats", "tags", "options", "source"),
    [
        (2, 1, tagged("120.000000"), [], "as the camera noted"),
        (1, 1, {}, ["--slow-motion", "8x"], "as you asked"),
        (8, 5, tagged("240"), ["--slow-motion", "5"], "as you asked"),
    ],
    ids=["stated in the file", "by a flag", "repeated frames, and a flag over the tag"],
)
def test_slow_motion_has_the_same_calls(flickref, filmed_fast, tmp_path, every, repeats, tags, options, source):
    (call, frames), slowness = filmed_fast, 8 * repeats // every
    write(tmp_path / "slow.mp4", [frame for frame in frames[::every] for _ in range(repeats)], **tags)

    match = json.loads(flickref("review", "slow.mp4", "--game", "crokinole", "--json", *options).out)

    [shot] = shots_of(match)
    assert shot["t"] / slowness == pytest.approx(0.7, abs=0.1)
    assert (shot["valid"], len(shot["discs"])) == (True, len(call.discs))
    assert f"{slowness} times slower than the play, {source}" in match["warnings"][0]


@pytest.mark.parametrize("tags", [{}, *map(tagged, ("30", "60.000000", "99", "9000", "nan", "inf", "fast"))], ids=str)
def test_only_a_high_speed_tag_changes_the_clock(filmed_fast, tmp_path, tags):
    recording = Recording(write(tmp_path / "clip.mp4", filmed_fast[1][:3], **tags))
    assert slowness_of(recording, None) is None


def test_a_high_speed_file_that_plays_at_its_own_rate_keeps_its_clock(filmed_fast, tmp_path):
    recording = Recording(write(tmp_path / "clip.mp4", filmed_fast[1][:9], rate=120, **tagged("120")))
    assert slowness_of(recording, None) is None


def test_the_matchs_page_reviews_it_again_at_another_speed(site, client, filmed_fast, tmp_path):
    def warnings_after(url, **fields):
        posted(client, url, **fields)
        assert ended(client, site.services.reviews.reviews()[-1])["result"]["match_ids"] == ["1"]
        return " ".join(site.services.matches.load("1").result.warnings)

    video = write(tmp_path / "slow.mp4", filmed_fast[1][::2], **tagged("240"))
    assert "8 times slower" in warnings_after("/matches/review", path=str(video))
    assert '<option value="8" selected>' in client.get("/matches/1").text
    assert "4 times slower than the play, as you asked" in warnings_after("/matches/1/speed", slow_motion=4)
    assert [shot.valid for shot in site.services.matches.load("1").result.shots] == [True]
    assert "times slower" not in warnings_after("/matches/1/speed", slow_motion=1)
    assert client.post("/matches/1/speed", data={"slow_motion": 0}).status_code == 400


def test_a_slowed_film_is_not_guessed_at(flickref, filmed_fast, tmp_path):
    write(tmp_path / "slow.mp4", filmed_fast[1][::2])
    match = json.loads(flickref("review", "slow.mp4", "--game", "crokinole", "--json").out)
    assert not any("times slower" in warning for warning in match["warnings"])


@pytest.mark.parametrize("times", ["0.25", "0", "400", "nan", "1/4"])
def test_an_impossible_slow_motion_is_refused(flickref, times):
    answer = flickref("review", str(SAMPLE), "--slow-motion", times)
    assert answer.status == 2
    assert "how many times slower" in answer.last_line


def test_a_review_with_no_shot_says_what_it_saw_and_what_to_try(flickref, tmp_path):
    film = Film(Clip(Script("nca", 0, "stays | hit_and_stay"), Style.CLUB, size_px=(400, 400)))
    write(tmp_path / "still.mp4", [film.picture(0)] * 60)
    match = json.loads(flickref("review", "still.mp4", "--game", "crokinole", "--json").out)
    [warning] = match["warnings"]
    assert warning.startswith("No shot was found. A crokinole board was seen with 1 disc on it")
    assert "--slow-motion" in warning
