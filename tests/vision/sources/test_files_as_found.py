"""Recordings as cameras, screen recorders and failing cards leave them."""

import os
import shutil
from datetime import UTC, datetime

import av
import cv2
import numpy as np
import pytest

from referee.model.observed import Gap
from tests.vision.sources.clips import RATE, looks_right, number_of, picture, write
from vision.sources.chapters import fingerprint, grouped, recorded_at, with_later_chapters
from vision.sources.recording import Recording
from vision.sources.video_file import VideoFile

HEVC = {"codec": "libx265", "options": {"preset": "ultrafast", "x265-params": "log-level=0:wpp=0:open-gop=0"}}


def read(*arguments):
    items = list(Recording(*arguments))
    return [each for each in items if not isinstance(each, Gap)], [each for each in items if isinstance(each, Gap)]


def tagged(path, seconds=6, first=0, **tags):
    with av.open(str(path), "w", options={"movflags": "use_metadata_tags"} if path.suffix == ".mov" else {}) as file:
        file.metadata.update(tags)
        stream = file.add_stream("libx264", 5, options={"preset": "ultrafast"})
        stream.width = stream.height = 64
        for number in range(5 * seconds):
            frame = av.VideoFrame.from_ndarray(np.zeros((96, 64), np.uint8), "yuv420p")
            frame.pts = 5 * first + number
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def names(recordings):
    return [" ".join(path.stem for path in paths) for paths in recordings]


@pytest.mark.parametrize(
    "first", [{"path": "a.mp4"}, {"path": "a.mkv", "mux": {"live": "1"}}], ids=["mp4", "no length"]
)
def test_several_files_are_one_timeline(tmp_path, first):
    paths = [
        write(tmp_path / first["path"], range(20), mux=first.get("mux")),
        write(tmp_path / "b.mp4", range(25), stored=lambda number: picture(20 + number)),
    ]

    frames, gaps = read(paths)

    assert ([number_of(frame) for frame in frames], gaps) == (list(range(45)), [])
    assert [frame.t for frame in frames] == pytest.approx(np.arange(45) / RATE, abs=0.002)
    assert Recording(paths).duration_s == pytest.approx(1.5, abs=0.002)
    assert [number_of(frame) for frame in read(paths, 0.59, 0.75)[0]] == [18, 19, 20, 21, 22]
    assert [number_of(frame) for frame in read(paths, 1.39)[0]] == [42, 43, 44]


@pytest.mark.parametrize(
    "recordings",
    [
        ["GX010007 GX020007 GX030007", "GX010008 GX020008"],
        ["GOPR0123 GP010123 GP020123", "GOPR0124"],
        ["DJI_0004_001 DJI_0004_002", "DJI_0005"],
        ["GH010007", "GH030007"],
        ["match_001", "match_002"],
    ],
)
def test_chapters_are_known_by_their_names(tmp_path, recordings):
    clip = tagged(tmp_path / "clip.mov", seconds=1)
    paths = [shutil.copyfile(clip, tmp_path / f"{name}.MP4") for name in " ".join(recordings).split()]

    assert names(grouped(reversed(paths))) == recordings
    assert names([with_later_chapters(paths[0])]) == recordings[:1]


@pytest.mark.parametrize(("second", "joined"), [("19:00:06", True), ("19:00:09", True), ("19:00:20", False)])
def test_chapters_are_known_by_when_they_were_opened_or_closed(tmp_path, second, joined):
    paths = [
        tagged(tmp_path / "MVI_0101.mp4", 6, creation_time="2025-03-04T19:00:00Z"),
        tagged(tmp_path / "MVI_0102.mp4", 10, creation_time=f"2025-03-04T{second}Z"),
    ]
    assert len(grouped(paths)) == (1 if joined else 2)


def test_chapters_are_known_by_a_time_in_their_names_or_a_clock_that_runs_on(tmp_path):
    by_name = [tagged(tmp_path / f"2025-03-04 19-00-{second}.mkv") for second in ("00", "06", "30")]
    by_clock = [tagged(tmp_path / f"0000{number}.ts", first=first) for number, first in enumerate((10, 16, 10))]
    assert [len(paths) for paths in grouped(by_name + by_clock)] == [2, 1, 2, 1]


@pytest.mark.parametrize(
    ("tags", "day"),
    [
        ({"creation_time": "2025-03-04T12:00:00Z"}, "2025-03-04"),
        (
            {"creation_time": "2025-06-01T12:00:00Z", "com.apple.quicktime.creationdate": "2025-03-04T13:00:00+0100"},
            "2025-03-04",
        ),
        ({}, "2024-02-02"),
        ({"creation_time": "2000-01-01T00:03:00Z"}, "2024-02-02"),
        ({"date": "last Tuesday"}, "2024-02-02"),
    ],
)
def test_the_date_is_the_headers_or_else_the_files(tmp_path, tags, day):
    path = tagged(tmp_path / "clip.mov", 1, **tags)
    os.utime(path, (0, datetime(2024, 2, 2, 12, tzinfo=UTC).timestamp()))
    assert recorded_at(VideoFile(path)).astimezone(UTC).date().isoformat() == day


def test_a_copy_has_the_same_fingerprint(tmp_path):
    first, other = write(tmp_path / "a.mp4", range(5)), write(tmp_path / "b.mp4", range(1, 6))
    assert fingerprint([first]) == fingerprint([shutil.copy(first, tmp_path / "c.mov")]) != fingerprint([other])


def test_a_still_stretch_that_a_screen_recorder_left_out_is_no_gap(tmp_path):
    def waits_twice(number):
        return picture(3 * (min(number, 9) + min(max(number - 99, 0), 5) + max(number - 119, 0)))

    frames, gaps = read(
        write(tmp_path / "screen.mp4", [*range(10), *range(100, 105), *range(120, 130)], stored=waits_twice)
    )

    assert not gaps
    assert [frame.t for frame in frames] == pytest.approx(np.arange(130) / RATE, abs=0.002)
    assert {number_of(frame) for frame in frames[9:100]} == {27}


def test_a_hole_in_which_a_disc_came_is_a_gap_though_something_else_moves_on(tmp_path):
    def with_a_disc(number):
        return picture(number) if number < 10 else cv2.circle(picture(number - 90), (250, 100), 5, (0, 0, 0), -1)

    _, [gap] = read(write(tmp_path / "screen.mp4", [*range(10), *range(100, 110)], stored=with_a_disc))

    assert (gap.t, gap.end_t) == pytest.approx((9 / RATE, 100 / RATE))


@pytest.fixture(scope="module")
def hevc(tmp_path_factory):
    grain = np.random.default_rng(0).integers(0, 60, (24, 320, 3), np.uint8)

    def textured(number):
        bgr = picture(number)
        bgr[70:94] += grain
        return bgr

    return write(tmp_path_factory.mktemp("hevc") / "clip.mp4", range(40), stored=textured, **HEVC)


@pytest.mark.parametrize("filling", [bytes(200), np.random.default_rng(1).bytes(200)], ids=["zeros", "garbage"])
@pytest.mark.parametrize("cores", [1, 2, 3, 4])
def test_damage_inside_hevc_is_left_out_and_marked(tmp_path, monkeypatch, hevc, filling, cores):
    monkeypatch.setattr("os.cpu_count", lambda: cores)
    with av.open(hevc) as container:
        key = [packet for packet in container.demux() if packet.is_keyframe][1]
    data, at = bytearray(hevc.read_bytes()), key.pos + key.size // 3
    data[at : at + len(filling)] = filling
    (tmp_path / "bad.mp4").write_bytes(data)

    frames, [gap] = read(tmp_path / "bad.mp4")

    assert not read(hevc)[1]
    assert gap.cause == "The recording is damaged here."
    assert all(number_of(frame) == round(frame.t * RATE) and looks_right(frame.colour(), 12) for frame in frames)
    assert number_of(frames[-1]) == 39
