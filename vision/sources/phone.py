"""A phone's browser as the camera. `webui/static/camera/uplink.js` is the other half."""

import math
import struct
from dataclasses import dataclass, replace
from queue import SimpleQueue
from typing import cast

import av

from referee.model.refusal import Refusal
from vision.sources.clock import JUMP_S, MatchClock
from vision.sources.decode import PacketDecoder
from vision.sources.feed import Feed, Packets, now_s, packet_of, timed_packet

CODECS = ("h264", "vp8")
MOST_CHUNKS = 300  # in one upload
_UPLOAD = struct.Struct(">d")  # the phone's time as it sends
_CHUNK = struct.Struct(">d?I")  # the phone's time of capture, whether it is a key frame, and the length of what follows


@dataclass(frozen=True)
class Chunk:
    """One encoded picture."""

    phone_s: float  # when it was captured
    our_s: float  # the same moment on our clock, but for the time that the upload took
    key: bool
    data: bytes


@dataclass(frozen=True)
class Upload:
    stream: str  # changes whenever the phone's page is loaded, and with it the phone's clock
    codec: str
    chunks: tuple[Chunk, ...]


def read_upload(stream: str, codec: str, body: bytes) -> Upload:
    """Parses the body of a phone's upload. Call it as soon as that has come, since it notes the time."""
    if codec not in CODECS:
        raise Refusal(f"The video must be {' or '.join(CODECS)}.")
    chunks: list[Chunk] = []
    try:
        (sent_s,), at, arrived_s = _UPLOAD.unpack_from(body), _UPLOAD.size, now_s()
        while at < len(body):
            if len(chunks) == MOST_CHUNKS:
                raise Refusal(f"One upload can hold {MOST_CHUNKS} pictures at most.")
            phone_s, key, length = _CHUNK.unpack_from(body, at)
            at += _CHUNK.size + length
            if not (length and at <= len(body) and 0 <= phone_s < 1e9 and 0 <= sent_s < 1e9):
                raise struct.error
            chunks.append(Chunk(phone_s, arrived_s - max(0, sent_s - phone_s), key, body[at - length : at]))
    except struct.error:
        raise Refusal("The upload is not in flickref's format. Load the camera's page again.") from None
    return Upload(stream, codec, tuple(chunks))


class PhoneFeed(Feed):
    frozen_s = math.inf  # the page restarts a camera that stops
    may_hang = False
    when_silent = "No picture is coming from the phone. Unlock it, and keep its camera page open on this Wi-Fi."
    when_slow = "Add light, and keep the phone cool and near the Wi-Fi."

    def __init__(self, uploads: SimpleQueue[Upload], start_t: float) -> None:
        self._uploads, self._clock = uploads, MatchClock(start_t)

    def packets(self) -> Packets:
        stream, last = None, None
        while True:
            upload = self._uploads.get()
            if (upload.stream, upload.codec) != stream:
                stream, last = (upload.stream, upload.codec), None
                decoder = PacketDecoder(cast(av.VideoCodecContext, av.CodecContext.create(upload.codec, "r")), "NONE")
            for chunk in upload.chunks:
                if last and chunk.phone_s <= last.phone_s:
                    continue  # sent again, because our answer was lost
                # A locked phone's clock may stand still.
                broken = not last or chunk.our_s - last.our_s > JUMP_S
                if broken:
                    self._clock.connect()
                t, last = self._clock.time_of(chunk.phone_s, chunk.our_s), chunk
                packet = timed_packet(t, packet_of(chunk.data, chunk.key), decoder)
                yield replace(packet, missed="The phone's camera was stopped.") if broken else packet
