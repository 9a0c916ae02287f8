"""Recordings as cameras, screen recorders and failing cards leave them."""

import os
import shutil
import time
from datetime import UTC, datetime

import av
import cv2
import numpy as np
import pytest

from referee.model.observed import Gap
from tests.vision.sources.clips import RATE, looks_right, number_of, picture, write
from vision.sources.chapters import fingerprint, grouped, with_later_chapters
from vision.sources.dates import recorded_at
from vision.sources.recording import Recording
from vision.sources.video_file import VideoFile

HEVC = {"codec": "libx265", "options": {"preset": "ultrafast", "x265-params": "log-level=0:wpp=0:open-gop=0"}}


def read(*arguments):
    items = list(Recording(*arguments))
    return [each for each in items if not isinstance(each, Gap)], [each for each in items if isinstance(each, Gap)]


def tagged(path, seconds=6, first=0, handler="VideoHandler", **tags):
    with av.open(str(path), "w", options={"movflags": "use_metadata_tags"} if path.suffix == ".mov" else {}) as file:
        file.metadata.update(tags)
        stream = file.add_stream("libx264", 5, options={"preset": "ultrafast"})
        stream.width = stream.height = 64
        stream.metadata["handler_name"] = handler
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


@pytest.mark.parametrize(
    ("name", "when"),
    [
        ("VID-20250331-WA0004", "2025-03-31 12:00"),
        ("PXL_20250331_190533123", "2025-03-31 19:05"),
        ("DJI_20250331190533_0001_D", "2025-03-31 19:05"),
        ("WhatsApp Video 2025-03-31 at 19.05.33", "2025-03-31 19:05"),
        ("Screen Recording 2025-03-31 at 7.05.33\u202fPM", "2025-03-31 19:05"),
        ("ScreenRecording_03-31-2025 19-05-33_1", "2025-03-31 19:05"),
        ("video_2025_3_31", "2025-03-31 12:00"),
        ("Finale 04.03.2025", "2025-03-04 12:00"),
        ("club night 31st March 2025", "2025-03-31 12:00"),
        ("Mar 31, 2025 board 2", "2025-03-31 12:00"),
        ("2025-03-31/19/hall/05.10", "2025-03-31 12:00"),
        ("2025033119/05", "2025-03-31 12:00"),
        ("final 03-04-2025", "2024-02-02 09:00"),  # March or April
        ("IMG_20991231", "2024-02-02 09:00"),
        ("received_920250331123456", "2024-02-02 09:00"),
        ("Backup 2025-03-31/IMG_2031", "2024-02-02 09:00"),
    ],
)
def test_with_no_date_in_the_header_one_in_the_name_is_taken(tmp_path, name, when):
    (path := tmp_path / f"{name}.mov").parent.mkdir(parents=True, exist_ok=True)
    os.utime(tagged(path, 1), (0, datetime(2024, 2, 2, 9).timestamp()))
    assert f"{recorded_at(VideoFile(path)):%Y-%m-%d %H:%M}" == when


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="sets the time zone")
@pytest.mark.parametrize(("handler", "when"), [("GoPro AVC  ", "03-04 02:00"), ("VideoHandler", "03-03 18:00")])
def test_a_gopros_header_has_local_time(tmp_path, handler, when):
    path = tagged(tmp_path / "clip.mov", 1, handler=handler, creation_time="2025-03-04T02:00:00Z")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "PST8")
        time.tzset()
        recorded = recorded_at(VideoFile(path))
    time.tzset()
    assert f"{recorded:%m-%d %H:%M}" == when


def test_a_cameras_short_files_are_one_recording_if_their_pictures_run_on(tmp_path):
    starts = {"8": 0, "9": 20, "10": 40, "11": 100, "12": 120}
    paths = [
        write(tmp_path / f"part{name}.mp4", range(20), stored=lambda number, start=start: picture(start + number))
        for name, start in starts.items()
    ]
    assert names(grouped(paths)) == ["part8 part9 part10", "part11 part12"]


def with_broken_clock(tmp_path, name):
    """Three seconds of numbered pictures, in a file whose timestamps are missing or start again."""
    path = tmp_path / name
    if path.stem == "raw":
        return write(path, range(90))
    parts = [
        write(tmp_path / f"{n}{path.suffix}", range(45), stored=lambda k, n=n: picture(45 * n + k), first=first)
        for n, first in enumerate((9000, 0) if path.stem == "wrapped" else (0, 0))
    ]
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


@pytest.mark.parametrize("name", ["joined.ts", "wrapped.ts", "joined.mkv", "joined.mpg", "raw.h264"])
def test_a_file_has_one_clock_wherever_it_is_read_from(tmp_path, name):
    path = with_broken_clock(tmp_path, name)
    whole = {frame.t: number_of(frame) for frame in read(path)[0]}
    part = {frame.t: number_of(frame) for frame in read(path, 1.75, 2.5)[0]}

    assert [round(t * RATE) for t in whole] == list(whole.values()) == list(range(90))
    assert part == {t: number for t, number in whole.items() if 1.75 <= t <= 2.5}
    assert Recording(path).length_s() == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize("streamed", [(), (0,), (0, 1, 2, 3)], ids=["files", "a stream and files", "streams"])
@pytest.mark.parametrize("name", ["joined.mkv", "with, a comma.mkv"])
def test_any_number_of_matroska_files_may_be_joined_end_to_end(tmp_path, streamed, name):
    parts = [
        write(tmp_path / f"{n}.mkv", range(20), stored=lambda k, n=n: picture(20 * n + k), mux={"live": str(live)})
        for n, live in enumerate(int(n in streamed) for n in range(4))
    ]
    (path := tmp_path / name).write_bytes(b"".join(part.read_bytes() for part in parts))

    frames, gaps = read(path)

    assert ([number_of(frame) for frame in frames], gaps) == (list(range(80)), [])
    assert [frame.t for frame in frames] == pytest.approx(np.arange(80) / RATE, abs=0.005)
    assert [number_of(frame) for frame in read(path, 2.45)[0]] == list(range(74, 80))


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
