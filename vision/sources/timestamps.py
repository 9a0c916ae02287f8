"""Puts a video file's packets on one clock that never starts again, so that every reader of the file agrees on it.

Timestamps start again in files that were joined end to end, and are missing from a security camera's raw stream.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import av
import numpy as np
from av.container import InputContainer

from calibration.arrays import Array
from vision.sources.decode import BACK_STEP_S
from vision.sources.stills import LONGEST_HOLD_S

TRIAL_PACKETS = 8
HELD_PACKETS = 3
SOUND_APART_S = 2.0  # files store sound within this of its picture, so any further off is from across a join


@dataclass(frozen=True)
class PacketTimes:
    """What one pass over a file shows. Times are seconds on the mended clock."""

    pictures_s: Array  # (pictures,), ascending
    keys_s: Array  # (key frames,), in the file's order
    restarts: bool  # whether the file's own timestamps start again


def lacks_timestamps(container: InputContainer, video: av.VideoStream) -> bool:
    """Whether most of the first pictures have no time of their own. It reads from the container."""
    with suppress(av.FFmpegError):
        first = list(islice((packet for packet in container.demux(video) if packet.size), TRIAL_PACKETS))
        return len({shown_s(packet) for packet in first} - {None}) < len(first) / 2
    return False


class PacketClock:
    """Mends the timestamps of one pass over a file. With `counted`, pictures are put `interval_s` apart."""

    def __init__(self, interval_s: float, counted: bool) -> None:
        self._interval_s, self._counted = interval_s, counted
        self.offset_s = 0.0  # added to the file's own times since they last started again
        self._decoded_s: float | None = None  # the last picture's time of decoding, on the file's own clock
        self._latest_s = -math.inf  # the latest time at which a picture so far is shown

    def mended(self, packets: Iterable[av.Packet]) -> Iterator[av.Packet]:
        """The video's packets, and any of sound among them, with their timestamps changed in place."""
        held: deque[av.Packet] = deque()
        try:
            for packet in packets:
                offset_s = self.offset_s
                if packet.size and packet.stream.type == "video":
                    self._mend_picture(packet)
                elif offset_s and packet.pts is not None:
                    _shift(packet, offset_s)
                    if packet.size and abs(packet.pts * packet.time_base - self._latest_s) > SOUND_APART_S:
                        continue
                if self.offset_s != offset_s:  # FFmpeg takes the join for lost data in the packets just before it
                    for each in held:
                        each.is_corrupt = False
                held.append(packet)
                if len(held) > HELD_PACKETS:
                    yield held.popleft()
        except av.FFmpegError:
            yield from held
            raise
        yield from held

    def _mend_picture(self, packet: av.Packet) -> None:
        if self._counted:
            first_s = float((packet.dts or packet.pts or 0) * packet.time_base)
            self._latest_s = self._latest_s + self._interval_s if math.isfinite(self._latest_s) else first_s
            packet.pts = packet.dts = round(self._latest_s / packet.time_base)
            return
        if packet.dts is not None:
            last_s, self._decoded_s = self._decoded_s, float(packet.dts * packet.time_base)
            if last_s is not None and not -BACK_STEP_S < self._decoded_s - last_s < LONGEST_HOLD_S:
                self.offset_s = self._latest_s + self._interval_s - (shown_s(packet) or 0)
        if self.offset_s:
            _shift(packet, self.offset_s)
        if (t := shown_s(packet)) is not None:
            self._latest_s = max(self._latest_s, t)


def packet_times(packets: Iterable[av.Packet], interval_s: float, counted: bool) -> PacketTimes:
    """Takes one pass over all of a video's packets, without decoding them."""
    clock = PacketClock(interval_s, counted)
    pictures_s: list[float] = []
    keys_s: list[float] = []
    with suppress(av.FFmpegError):  # the file can be read no further
        for packet in clock.mended(packets):
            if packet.size and (t := shown_s(packet)) is not None:
                pictures_s.append(t)
                if packet.is_keyframe:
                    keys_s.append(t)
            elif packet.size and pictures_s:
                pictures_s.append(pictures_s[-1] + interval_s)
    return PacketTimes(np.sort(pictures_s), np.array(keys_s), bool(clock.offset_s))


def shown_s(packet: av.Packet) -> float | None:
    """When a packet's picture is shown, or else decoded, if it says."""
    stamp = packet.dts if packet.pts is None else packet.pts
    return None if stamp is None else float(stamp * packet.time_base)


def _shift(packet: av.Packet, by_s: float) -> None:
    ticks = round(by_s / packet.time_base)
    packet.pts, packet.dts = (None if stamp is None else stamp + ticks for stamp in (packet.pts, packet.dts))
