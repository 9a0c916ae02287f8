from itertools import islice
from queue import SimpleQueue

import numpy as np
import pytest

from referee.model.observed import Gap
from referee.model.refusal import Refusal
from tests.vision.sources.clips import HEIGHT, RATE, WIDTH, looks_right, number_of, picture
from tests.vision.sources.phones import encoded, packed
from vision.sources import phone
from vision.sources.live import open_live
from vision.sources.phone import MOST_CHUNKS, read_upload


@pytest.fixture
def received(monkeypatch):
    """Takes uploads as (our time, the page's time, its stream, chunks), and gives so many items."""

    def receive(count, *uploads, codec="h264"):
        queue = SimpleQueue()
        for ours_s, sent_s, stream, chunks in uploads:
            monkeypatch.setattr(phone, "now_s", lambda ours_s=ours_s: ours_s)
            queue.put(read_upload(stream, codec, packed(sent_s, chunks)))
        monkeypatch.setattr("vision.sources.live.CLOSE_S", 0)
        with open_live("Phone 1", 0, queue) as source:
            return list(islice(source, count))

    return receive


@pytest.mark.parametrize("codec", ["h264", "vp8"])
def test_a_long_stall_and_a_repeated_upload_lose_and_double_no_frame(received, codec):
    chunks = encoded(range(30), codec)
    uploads = (500.3, 0.3, "a", chunks[:10]), (525, 25, "a", chunks[10:20]), (531, 31, "a", chunks[10:])

    frames = received(30, *uploads, codec=codec)

    assert [(frame.t, number_of(frame)) for frame in frames] == [
        (pytest.approx(n / RATE, abs=1e-5), n) for n in range(30)
    ]
    assert looks_right(frames[-1].colour(), within=10)


@pytest.mark.parametrize("stream", ["a", "b"], ids=["a locked phone whose clock stood still", "a reloaded page"])
def test_after_a_break_time_runs_on_and_the_gap_is_marked(received, stream):
    before, after = encoded(range(10)), encoded(range(10, 20) if stream == "a" else range(10))

    items = received(21, (500.3, 0.3, "a", before), (540.3, after[-1][0], stream, after))

    assert items[10] == Gap(pytest.approx(0.3), pytest.approx(40), "The phone's camera was stopped.")
    assert np.diff([frame.t for frame in items[11:]]) == pytest.approx(1 / RATE, abs=1e-5)


def test_a_phone_can_be_turned(received):
    turned = encoded(range(10, 20), stored=lambda number: np.rot90(picture(number)).copy())
    frames = received(20, (1, 1, "a", encoded(range(10)) + turned))
    assert [frame.size_px for frame in frames] == [(WIDTH, HEIGHT)] * 10 + [(HEIGHT, WIDTH)] * 10


def test_rubbish_costs_only_the_frames_up_to_the_next_key_frame(received):
    chunks = encoded(range(20))
    chunks[5] = (*chunks[5][:2], b"rubbish")
    assert [number_of(frame) for frame in received(15, (1, 1, "a", chunks))] == [*range(5), *range(10, 20)]


@pytest.mark.parametrize(
    ("codec", "body"),
    [
        ("gif", packed(1, [])),
        ("h264", b""),
        ("h264", packed(1, [(0, True, b"data")])[:-1]),
        ("h264", packed(1, [(float("nan"), True, b"data")])),
        ("h264", packed(float("inf"), [(0, True, b"data")])),
        ("h264", packed(1, [(0, True, b"")])),
        ("h264", packed(1, [(0, True, b"data")] * (MOST_CHUNKS + 1))),
    ],
    ids=["codec", "empty", "cut", "no time", "endless time", "no picture", "too many"],
)
def test_a_malformed_upload_is_refused(codec, body):
    with pytest.raises(Refusal):
        read_upload("a", codec, body)
