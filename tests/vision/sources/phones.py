"""What a phone's page sends."""

import struct
from fractions import Fraction

import av

from tests.vision.sources.clips import HEIGHT, RATE, WIDTH, picture

ENCODERS = {
    "h264": ("libx264", {"tune": "zerolatency", "preset": "ultrafast"}),
    "vp8": ("libvpx", {"lag-in-frames": "0"}),
}


def encoded(numbers, codec="h264", stored=picture):
    """(time of capture, key, data) for each picture."""
    name, options = ENCODERS[codec]
    encoder = av.CodecContext.create(name, "w")
    encoder.height, encoder.width = stored(0).shape[:2]
    encoder.pix_fmt, encoder.time_base, encoder.gop_size = "yuv420p", Fraction(1, RATE), 10
    encoder.options, encoder.thread_count, encoder.bit_rate = dict(options), 1, WIDTH * HEIGHT * RATE
    return [
        (number / RATE, packet.is_keyframe, bytes(packet))
        for number in numbers
        for packet in encoder.encode(av.VideoFrame.from_ndarray(stored(number), "bgr24"))
    ]


def packed(sent_s, chunks):
    return struct.pack(">d", sent_s) + b"".join(
        struct.pack(">d?I", t, key, len(data)) + data for t, key, data in chunks
    )
