"""The cost of the commands that read a file."""

import json
import signal
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from types import FrameType

import cv2

from flickref.exports.video import ENCODING
from flickref.review.recording import ReviewRequest, review
from flickref.store import Store
from referee.model.log import Setup
from tools.benchmark.marking import mark
from tools.benchmark.material import CARROM, CROKINOLE, ROOT, filmed, repeated, truth_of
from tools.benchmark.running import FLICKREF, Row, decode, run
from tools.simulator.__main__ import SAMPLES
from tools.simulator.film import Clip, Film
from tools.simulator.play import exact_log
from tools.simulator.players import Script
from tools.simulator.scenery import Style

REPEATS = 5
EXPORTED_S, EXPORTED_4K_S = 40, 4
SAMPLE_S = 0.005
STAGES = {
    "vision/sources": "converting frames",
    "calibration/straighten": "straightening",
    "calibration": "calibration",
    "vision/detection": "finding discs",
    "vision/motion": "finding motion",
    "vision/shots": "analysing shots",
    "vision/state": "reading the board",
    "referee": "refereeing",
    "flickref/store": "storing",
}
_HELPERS = ("calibration/camera", "referee/model/board")  # their time belongs to whoever called them


def help_(_: Path) -> Iterator[Row]:
    yield Row("flickref --help", f"{median(run(*FLICKREF, '--help').wall_s for _ in range(REPEATS)):.2f} s", "0.3 s")


def photo(scratch: Path) -> Iterator[Row]:
    for rules in ("nca", "traditional"):
        film = Film(Clip(Script(rules, 1, "any " * 8), Style.CLUB, size_px=(1920, 1080), tilt_deg=25))
        cv2.imwrite(path := str(scratch / "photo.jpg"), film.picture(film.seconds))
        cpu_s = median(run(*FLICKREF, "score", path, "--json").cpu_s for _ in range(REPEATS))
        yield Row(f"Score a 1080p {film.scene.board.game} photo", f"{cpu_s:.2f} s of CPU", "1.5 s")


def review_(_: Path) -> Iterator[Row]:
    for video in (CROKINOLE, CARROM):
        truth = truth_of(video)
        floor, cost = decode(video), run(*FLICKREF, "review", video, "--json")
        counts = mark(truth, json.loads(cost.output)).counts
        yield Row(
            f"Decode {truth['seconds']:.0f} s of {truth['game']}", f"{floor.wall_s:.1f} s, {floor.cpu_s:.1f} s of CPU"
        )
        yield Row("  review it", f"{cost.wall_s:.1f} s, {cost.cpu_s:.1f} s of CPU")
        yield Row("  over decoding", f"{cost.wall_s / floor.wall_s:.2f} times", "1.5")
        yield Row("  calls right", f"{counts['calls']} of {counts['shots']}", "98 %")
        yield Row("  peak memory", f"{cost.peak_mb:.0f} MB", "600 MB")


def stages(scratch: Path) -> Iterator[Row]:
    for video in (CROKINOLE, CARROM):
        with Store(scratch) as store:
            spent_s = _profile(store, video)
        yield Row(f"Stages of the {truth_of(video)['game']} review", f"{sum(spent_s.values()):.1f} s of CPU")
        yield from (
            Row(f"  {stage}", f"{seconds:.2f} s") for stage, seconds in sorted(spent_s.items(), key=lambda s: -s[1])
        )


def long(scratch: Path) -> Iterator[Row]:
    video = filmed(Clip(Script("nca", 1, rounds=1, discs=4), Style.CLUB))
    once, ten = (run(*FLICKREF, "review", each, "--json") for each in (video, repeated(video, 10, scratch / "ten.mp4")))
    yield Row(f"Ten times {truth_of(video)['seconds']:.0f} s: time", f"{ten.wall_s / once.wall_s:.1f} times", "11")
    yield Row("  memory", f"{ten.peak_mb / once.peak_mb:.2f} times", "1.2")


def export(scratch: Path) -> Iterator[Row]:
    video, made = scratch / "with-sound.mp4", scratch / "made.mp4"
    noise = ("-f", "lavfi", "-i", "anoisesrc=r=48000:a=0.1", "-ac", "2", "-t", str(EXPORTED_S))
    run("ffmpeg", "-v", "error", "-i", CROKINOLE, *noise, "-c:v", "copy", video)
    film = Film(SAMPLES[CROKINOLE.stem])
    with Store(scratch) as store:
        log = Setup(), *exact_log(film.players, film.views[0].camera)
        match_id = store.create(log, video=video, span_s=(0, EXPORTED_S))
    settings = [word for name, value in ENCODING.items() for word in (f"-{name}", value)]
    floor = run("ffmpeg", "-v", "error", "-i", video, "-c:v", "libx264", *settings, "-movflags", "faststart", made)
    cost = run(*FLICKREF, "export", match_id, "--out", made)
    yield Row(f"Transcode {EXPORTED_S} s with ffmpeg", f"{floor.wall_s:.1f} s, {floor.cpu_s:.1f} s of CPU")
    yield Row("  export it with the score", f"{cost.wall_s:.1f} s, {cost.cpu_s:.1f} s of CPU")
    over = f"{cost.wall_s / floor.wall_s:.2f} times, {cost.cpu_s / floor.cpu_s:.2f} in CPU"
    yield Row("  over transcoding", over, "1.5")
    yield Row("  peak memory", f"{cost.peak_mb:.0f} MB", "600 MB")


def _profile(store: Store, video: Path) -> dict[str, float]:
    """Sample the analysing thread's stack. What the other threads spend is decoding."""
    spent_s: dict[str, float] = defaultdict(float)
    began_s, last_s = time.process_time(), time.thread_time()

    def sample(_: int, frame: FrameType | None) -> None:
        nonlocal last_s
        now_s = time.thread_time()
        spent_s[_stage(frame)] += now_s - last_s
        last_s = now_s

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, SAMPLE_S, SAMPLE_S)
    try:
        review(store, ReviewRequest(video, setup=Setup()))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    spent_s["decoding"] = time.process_time() - began_s - sum(spent_s.values())
    return spent_s


def _stage(frame: FrameType | None) -> str:
    while frame:
        name = frame.f_code.co_filename.removeprefix(f"{ROOT}/")
        stage = next((stage for start, stage in STAGES.items() if name.startswith(start)), None)
        if stage and not name.startswith(_HELPERS):
            return stage
        frame = frame.f_back
    return "the rest"


def export_4k(scratch: Path) -> Iterator[Row]:
    video, made = scratch / "4k.mp4", scratch / "made.mp4"
    enlarged = ("-t", str(EXPORTED_4K_S), "-vf", "scale=3840:2160", "-c:v", "libx264", "-preset", "veryfast")
    run("ffmpeg", "-v", "error", "-i", CROKINOLE, *enlarged, video)
    with Store(scratch) as store:
        match_id = store.create(
            [Setup(), *exact_log(Film(SAMPLES[CROKINOLE.stem]).players)], video=video, span_s=(0, EXPORTED_4K_S)
        )
    cost = run(*FLICKREF, "export", match_id, "--out", made)
    yield Row(f"Export {EXPORTED_4K_S} s of 4K", f"{cost.peak_mb:.0f} MB, {cost.cpu_s:.1f} s of CPU", "600 MB")
