import numpy as np
import pytest

from tests.vision.sources.clips import RATE, jpeg
from vision.sources import mjpeg, stream
from vision.sources.clock import spread_bursts
from vision.sources.mjpeg import NotMjpeg, split_jpegs

JPEGS = [jpeg(number) for number in range(3)]
HEADERS = b"Content-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
FRAMINGS = {
    "by the book": lambda data: b"--next\r\n" + HEADERS % len(data) + data + b"\r\n",
    "boundary after": lambda data: HEADERS % len(data) + data + b"--next\r\n",
    "a wrong length": lambda data: b"--next\r\nContent-Length: 7\r\n\r\n%b\r\n" % data,
    "bare newlines, no dashes": lambda data: b"next\ncontent-type:image/jpg\n\n%b\n" % data,
    "padded": lambda data: b"--next\r\n\r\n%b\0\0\0\0" % data,
    "no framing": lambda data: data,
}


def split(sent, chunk_bytes=10**6):
    return list(split_jpegs(sent[at : at + chunk_bytes] for at in range(0, len(sent), chunk_bytes)))


@pytest.mark.parametrize("chunk_bytes", [1, 1000, 10**6])
@pytest.mark.parametrize("framed", FRAMINGS.values(), ids=FRAMINGS)
def test_every_framing_gives_every_picture_without_waiting_for_the_next(framed, chunk_bytes):
    assert split(b"".join(map(framed, JPEGS)), chunk_bytes) == [(None, data) for data in JPEGS]


def test_a_thumbnail_is_no_picture_and_a_torn_picture_spoils_no_other():
    with_thumbnail = JPEGS[0][:2] + b"\xff\xe1" + (len(JPEGS[1]) + 2).to_bytes(2) + JPEGS[1] + JPEGS[0][2:]
    sent = [with_thumbnail, JPEGS[1][:-200], JPEGS[2]]
    assert [data for _, data in split(b"".join(sent), 100)] == sent


def test_endless_bytes_with_no_picture_are_refused(monkeypatch):
    monkeypatch.setattr(mjpeg, "MOST_BYTES", 1000)
    with pytest.raises(NotMjpeg):
        split(b"x" * 2000, 100)


@pytest.mark.parametrize(
    ("stamps", "wanted"),
    [
        ([b"7.250000", b"7.300000", b"7.350000"], [7.25, 7.3, 7.35]),
        ([b"0.000000"] * 3, [100, 100.03, 100.06]),
        ([b"7", b"8", b"8"], [100, 100.03, 100.06]),
        ([b"7250.0", b"7300.0", b"7350.0"], [100, 100.03, 100.06]),
    ],
    ids=["sound", "stuck", "whole seconds", "milliseconds"],
)
def test_the_cameras_timestamps_are_used_if_they_make_sense(monkeypatch, stamps, wanted):
    monkeypatch.setattr(stream, "now_s", iter([100, 100.03, 100.06]).__next__)
    sent = b"".join(b"--next\r\nX-Timestamp: %b\r\n\r\n%b\r\n" % each for each in zip(stamps, JPEGS, strict=True))
    assert [t for t, _ in stream._timed(iter(split(sent)))] == pytest.approx(wanted)


@pytest.mark.parametrize("rate", [15, RATE])
@pytest.mark.parametrize("sending", [0.05, 0.5], ids=["a quick network", "a slow one"])
def test_a_stall_each_second_leaves_the_times_of_capture(rate, sending):
    captured, arrived = np.arange(10 * rate) / rate, [-1]
    for t in captured:
        arrived.append(max(t + max(0, 0.5 - t % 1) if t % 1 > 0.25 else t, arrived[-1] + sending / rate))

    times, numbers = zip(*spread_bursts(zip(arrived[1:], range(len(captured)), strict=True)), strict=True)

    assert numbers == tuple(range(len(captured)))
    assert np.diff(times)[3 * rate :] == pytest.approx(1 / rate, rel=0.4)


def test_a_prompt_picture_never_waits_and_a_dropped_one_leaves_its_hole():
    arrivals = [number / RATE for number in range(60) if not 40 <= number < 45]
    source = iter(zip(arrivals, arrivals, strict=True))
    spread = spread_bursts(source)
    assert (next(spread)[0], next(spread)[0], next(source)[0]) == pytest.approx((0, 1 / RATE, 2 / RATE))
    assert all(t == pytest.approx(arrived) for t, arrived in spread)
