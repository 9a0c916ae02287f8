"""`flickref export` of a match whose recording is a clock, in picture and in sound."""

import math
from dataclasses import replace
from datetime import datetime
from fractions import Fraction

import av
import numpy as np
import pytest

from flickref.cli.commands.export import CORNERS, CUTS
from flickref.exports.annotate import VideoOptions, annotate, file_name
from flickref.exports.cuts import Cut
from flickref.exports.overlay.panel import Corner
from flickref.store import Store
from referee.model.log import Names, Setup
from referee.model.settings import RULE_SETS
from tools.simulator.play import exact_log, play
from tools.simulator.players import Script

RATE, HEARD_RATE, WIDTH, HEIGHT = 5, 8000, 320, 180
PLAYERS = play(Script("nca", 0, "twenty pause pause pause pause stays", rounds=2, discs=2))
LOG = [Setup(replace(RULE_SETS["nca"], rounds=2), 2, 2), *exact_log(PLAYERS), Names(("Ann/Marie", "李"))]
SECONDS = math.ceil(PLAYERS.table.t)


def clock(path, from_s, to_s):
    """Both the bar along the bottom and the tone's loudness grow with the time."""
    with av.open(str(path), "w") as file:
        video = file.add_stream("libx264", RATE, options={"preset": "ultrafast", "g": "10"})
        video.width, video.height = WIDTH, HEIGHT
        sound, count = file.add_stream("pcm_s16le", HEARD_RATE, layout="mono"), HEARD_RATE // RATE
        for number in range(from_s * RATE, to_s * RATE):
            planes = np.full((HEIGHT * 3 // 2, WIDTH), 128, np.uint8)
            planes[HEIGHT - 16 : HEIGHT, :number] = 230
            tone = np.sin(np.arange(count) * math.tau / 20) * 32768 * number / WIDTH
            heard = av.AudioFrame.from_ndarray(tone.astype(np.int16)[None], "s16", "mono")
            heard.sample_rate, heard.time_base = HEARD_RATE, Fraction(1, HEARD_RATE)
            heard.pts = (number - from_s * RATE) * count
            file.mux([*video.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")), *sound.encode(heard)])
        file.mux([*video.encode(), *sound.encode()])
    return path


@pytest.fixture(scope="module")
def chapters(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clock")
    return clock(folder / "a.mov", 0, 3), clock(folder / "b.mov", 3, SECONDS)


@pytest.fixture
def store(tmp_path):
    """The one that the `flickref` fixture uses."""
    with Store(tmp_path / "data") as opened:
        yield opened


@pytest.fixture
def stored(store, chapters):
    span_s, started = (0, SECONDS - 1 / RATE), datetime(2025, 3, 4, 12).astimezone()
    return store.load(store.create(LOG, "a.mov", chapters[0], started, span_s=span_s, more_videos=chapters[1:]))


def watched(path):
    """The number that each frame shows, and that which is heard with it."""
    with av.open(path) as file:
        frames = list(file.decode(video=0))
    with av.open(path) as file:
        sound = np.concatenate([frame.to_ndarray().mean(axis=0) for frame in file.decode(audio=0)])
    assert (frames[0].width, frames[0].height) == (WIDTH, HEIGHT)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(len(frames)) / RATE, abs=0.001)
    shown = [int((frame.to_ndarray()[HEIGHT - 8] > 180).sum()) for frame in frames]
    return shown, [2 * WIDTH * sound[int((frame.time + 0.05) * 48000) :][:4800].std() for frame in frames]


@pytest.mark.parametrize("cut", Cut)
def test_each_cut_holds_its_shots_with_the_sound_in_step(flickref, stored, cut):
    answer = flickref("export", stored.id, "--cut", cut, "--out", "made.mp4")

    shown, heard = watched("made.mp4")
    assert heard == pytest.approx(shown, abs=3)
    seen = [{*range(int(shot.t * RATE), int(shot.rest_t * RATE))} <= {*shown} for shot in stored.result.shots]
    # The highlights are the miss that lost the first round, the 20 after it, the takeout, and the match's last shot.
    held = [2, 3, 6, 7] if cut is Cut.HIGHLIGHTS else list(range(8))
    assert [number for number, whole in enumerate(seen) if whole] == held
    assert (shown == list(range(SECONDS * RATE))) == (cut is Cut.WHOLE)
    with av.open("made.mp4") as file:
        first, second = file.chapters()
    assert [each["metadata"]["title"] for each in (first, second)] == ["Round 1", "Round 2"]
    opening = shown[round(second["start"] * second["time_base"] * RATE)] / RATE
    assert stored.result.rounds[0].shots[-1].rest_t < opening < stored.result.rounds[1].shots[-1].t
    assert answer.out.startswith("Ann/Marie v 李, 2025-03-04")
    assert "\n0:00 Round 1" in answer.out


@pytest.mark.parametrize("cut", [Cut.WHOLE, Cut.PLAY])
def test_a_file_whose_timestamps_start_again_is_exported_whole_and_in_step(flickref, store, tmp_path, cut):
    parts = clock(tmp_path / "a.mkv", 0, 4), clock(tmp_path / "b.mkv", 4, SECONDS)
    (joined := tmp_path / "joined.mkv").write_bytes(b"".join(part.read_bytes() for part in parts))
    match_id = store.create(LOG, joined.name, joined, span_s=(0, SECONDS - 1 / RATE))
    flickref("export", match_id, "--cut", cut, "--out", "made.mp4")

    shown, heard = watched("made.mp4")
    assert heard == pytest.approx(shown, abs=3)
    assert all(int(shot.t * RATE) in shown for shot in store.load(match_id).result.shots)
    assert (shown == list(range(SECONDS * RATE))) == (cut is Cut.WHOLE)


def test_the_score_goes_in_the_chosen_corner_and_nothing_else_is_drawn(flickref, stored):
    flickref("export", stored.id, "--shot", 2, "--no-tracks", "--corner", "top-right", "--out", "shot.mp4")
    with av.open("shot.mp4") as file:
        drawn = (
            np.max([np.abs(frame.to_ndarray()[: HEIGHT - 20] - 128.0) for frame in file.decode(video=0)], axis=0) > 20
        )
    assert drawn[:60, WIDTH // 2 :].mean() > 0.5
    assert not drawn[:, : WIDTH // 2].any()


def test_an_export_that_is_stopped_leaves_no_file(store, stored, tmp_path):
    shares = []

    def stop_halfway(share):
        shares.append(share)
        if share > 0.1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        annotate(store, stored.id, VideoOptions(), tmp_path / "made.mp4", stop_halfway)
    assert (shares[0], shares == sorted(shares), list(tmp_path.glob("made*"))) == (0, True, [])


def test_the_file_is_named_for_its_players_and_day(stored):
    assert file_name(stored, VideoOptions(Cut.HIGHLIGHTS)) == "Ann_Marie v 李, 2025-03-04, highlights"


def test_options_that_cannot_work_say_why(flickref, stored):
    assert (tuple(Cut), tuple(Corner)) == (CUTS, CORNERS)
    for options, words in [
        (("--cut", "play"), "--cut is for a video"),
        (("--cut", "play", "--shot", 1, "--out", "a.mp4"), "only one"),
        (("--format", "mp4", "--out", stored.videos[1]), "own recording"),
        (("--out", "no/such/folder/a.mp4"), "no/such/folder"),
    ]:
        answer = flickref("export", stored.id, *options)
        assert (answer.status, words in answer.last_line) == (2, True)
