import struct
import threading
from fractions import Fraction
from itertools import pairwise

import av
import cv2
import numpy as np
import pytest

from referee.model.observed import Gap
from referee.model.refusal import Refusal
from tests.vision.sources import clips
from tests.vision.sources.clips import HEIGHT, RATE, WIDTH, looks_right, number_of, picture, write
from vision.sources import unpack, video_file
from vision.sources.recording import Recording


def read(*arguments):
    items = list(Recording(*arguments))
    return [each for each in items if not isinstance(each, Gap)], [each for each in items if isinstance(each, Gap)]


def assert_reads_as(path, numbers):
    frames, gaps = read(path)
    assert [number_of(frame) for frame in frames] == list(numbers)
    assert [frame.t for frame in frames] == pytest.approx([number / RATE for number in numbers], abs=0.002)
    assert looks_right(frames[-1].colour())
    assert frames[0].size_px == (WIDTH, HEIGHT)
    assert not gaps


FORMS = {
    "plain.mp4": {},
    "Finale à Québec 100%d (决赛).mkv": {},
    "late-start.ts": {"first": 600 * RATE},
    "no-duration.webm": {"codec": "libvpx-vp9", "mux": {"live": "1"}, "options": {"deadline": "realtime"}},
    "av1.mp4": {"codec": "libsvtav1", "options": {"preset": "12"}},
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj422p"},
    "reordered.avi": {"options": {"x264-params": "bframes=2:b-adapt=0"}},
    "bt709.mp4": {"colorspace": 1},
    "full-range.mp4": {"color_range": 2},
    "ten-bits.mov": {"pixels": "yuv420p10le"},
    "rgb.mov": {"codec": "png", "pixels": "rgb24"},
    "packed.avi": {"codec": "rawvideo", "pixels": "yuyv422"},
    "narrow-pixels.mp4": {
        "stored": lambda number: cv2.resize(picture(number), (WIDTH * 3 // 4, HEIGHT)),
        "sample_aspect_ratio": Fraction(4, 3),
    },
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_reads_like_the_plain_file(tmp_path, name):
    assert_reads_as(write(tmp_path / name, range(12), **FORMS[name]), range(12))


@pytest.mark.parametrize("numbers", [range(0, 30, 2), [0, 1, 2, 5, 6, 12, 13, 14, 20]], ids=["15 a second", "variable"])
def test_times_are_the_files_own(tmp_path, numbers):
    assert_reads_as(write(tmp_path / "clip.mp4", numbers), numbers)


@pytest.mark.parametrize(
    ("store", "matrix"),
    [
        (np.rot90, (0, 1, -1, 0)),
        (lambda bgr: np.rot90(bgr, 2), (-1, 0, 0, -1)),
        (lambda bgr: np.rot90(bgr, 3), (0, -1, 1, 0)),
        (np.fliplr, (-1, 0, 0, 1)),
    ],
)
def test_a_turn_stored_in_the_header_is_applied(tmp_path, store, matrix):
    path = write(tmp_path / "phone.mov", range(5), stored=lambda number: store(picture(number)))
    data, (a, b, c, d) = bytearray(path.read_bytes()), (entry << 16 for entry in matrix)
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(data)

    assert_reads_as(path, range(5))


def test_each_field_of_an_interlaced_file_is_a_frame(tmp_path):
    def woven(number):
        both = picture(number)
        both[::2] = picture(number + 1)[::2]
        return both

    options = {"x264-params": "bff=1"}
    frames, _ = read(write(tmp_path / "camcorder.ts", range(0, 20, 2), stored=woven, options=options))

    assert [number_of(frame) for frame in frames[:-1]] == list(range(19))
    assert [frame.t for frame in frames[:16]] == pytest.approx(np.arange(16) / RATE, abs=0.002)


def test_a_huge_picture_is_kept_at_half_size_and_shown_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(unpack, "MOST_KEPT_PIXELS", WIDTH * HEIGHT // 2)
    path = write(tmp_path / "large.mp4", range(3))

    assert_reads_as(path, range(3))
    assert read(path)[0][0].grey().shape == (HEIGHT // 2, WIDTH // 2)


def test_times_go_on_through_files_joined_end_to_end(tmp_path):
    joined = tmp_path / "joined.ts"
    joined.write_bytes(2 * write(tmp_path / "part.ts").read_bytes())

    times = [frame.t for frame in read(joined)[0]]

    assert min(np.diff(times)) > 0
    assert times[-1] > 1.5


@pytest.mark.parametrize("name", ["clip.mp4", "clip.ts", "clip.mkv"])
def test_a_part_keeps_the_whole_files_times(tmp_path, name):
    path = write(tmp_path / name, range(90), first=300, options={"g": "40"})

    frames, gaps = read(path, 1.5, 2.0)

    assert [number_of(frame) for frame in frames] == list(range(45, 61))
    assert (frames[0].t, gaps) == (pytest.approx(1.5), [])
    assert Recording(path).duration_s == pytest.approx(3, abs=0.1)
    assert Recording(path, 1.5, 2.0).share_done(1.75) == pytest.approx(0.5)


@pytest.mark.parametrize("name", ["clip.mp4", "clip.ts", "clip.mkv"])
def test_damage_is_left_out_and_marked(tmp_path, name):
    path = write(tmp_path / name, range(120), mux={"cluster_time_limit": "300"})
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 1000] = bytes(1000)
    path.write_bytes(data)

    frames, gaps = read(path)

    assert all(number_of(frame) == round(frame.t * RATE) and looks_right(frame.colour()) for frame in frames)
    assert len(frames) > 80
    assert number_of(frames[-1]) == 119
    missing = set(range(120)) - {number_of(frame) for frame in frames}
    assert missing
    assert all(any(gap.t < number / RATE < gap.end_t for gap in gaps) for number in missing)


@pytest.mark.parametrize(("name", "mux"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.ts", {})])
def test_a_file_cut_short_gives_what_it_has_and_says_where_it_ends(tmp_path, name, mux):
    path = write(tmp_path / name, range(180), mux=mux)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])

    frames, [gap] = read(path)

    assert len(frames) > 25
    assert (gap.t, gap.cause) == (frames[-1].t, "The recording is cut short here.")


def test_a_long_hole_is_a_gap(tmp_path):
    _, [gap] = read(write(tmp_path / "paused.mp4", [*range(30), *range(90, 120)]))

    assert (gap.t, gap.end_t) == pytest.approx((29 / RATE, 3))


def test_a_harmless_flaw_in_every_picture_is_not_damage(tmp_path):
    """Cheap network cameras write a note into each picture that is shorter than it claims."""
    plain, flawed = write(tmp_path / "plain.h264", options={"bf": "0"}), tmp_path / "flawed.h264"
    with av.open(plain) as container:
        packets = [bytes(packet) for packet in container.demux() if packet.size]
    flawed.write_bytes(b"".join(b"\0\0\0\1\x06\x05\x40short\x80" + packet for packet in packets))

    frames, gaps = read(flawed)

    assert ([number_of(frame) for frame in frames], gaps) == (list(range(30)), [])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda clip: b"", "is empty"),
        (lambda clip: b"round one: 45 to 20\n", "not a video"),
        (lambda clip: clip.read_bytes()[:2000], "never finished"),
        (lambda clip: clips.jpeg(0), "flickref score"),
        (lambda clip: f"ffconcat version 1.0\nfile {clip.name}\n".encode(), "not a video"),
    ],
)
def test_a_file_that_cant_be_read_says_why(tmp_path, content, words):
    (tmp_path / "bad.mp4").write_bytes(content(write(tmp_path / "good.mp4")))

    with pytest.raises(Refusal, match=words):
        Recording(tmp_path / "bad.mp4")


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.ts"])
def test_a_garbled_file_is_read_or_refused(tmp_path, name):
    path, random, outcomes = write(tmp_path / name, range(12)), np.random.default_rng(1), set()
    whole = np.frombuffer(path.read_bytes(), np.uint8)
    for count in [1, 10, 300] * 8:
        garbled = whole.copy()
        garbled[random.integers(len(whole), size=count)] = random.integers(256, size=count)
        path.write_bytes(garbled)
        try:
            assert all(a.t < b.t for a, b in pairwise(read(path)[0]))
            outcomes.add("read")
        except Refusal:
            outcomes.add("refused")

    assert outcomes == {"read", "refused"}


def test_other_calls_that_cant_work_say_why(tmp_path, monkeypatch):
    clip = write(tmp_path / "clip.mp4")
    for arguments, words in [
        ((tmp_path / "absent.mp4",), "no file"),
        ((tmp_path,), "folder"),
        ((clip, 5), "only 1 s long"),
        ((clip, 0.5, 0.2), "ends before it starts"),
    ]:
        with pytest.raises(Refusal, match=words):
            Recording(*arguments)
    monkeypatch.setattr(video_file, "MOST_VIDEO_PIXELS", WIDTH * HEIGHT - 1)
    with pytest.raises(Refusal, match="Scale it down"):
        Recording(clip)


def test_the_decoder_ends_when_the_reader_stops(tmp_path):
    before = set(threading.enumerate())
    frames = iter(Recording(write(tmp_path / "clip.mp4", range(90))))
    next(frames)
    [decoder] = set(threading.enumerate()) - before

    frames.close()

    assert not decoder.is_alive()
