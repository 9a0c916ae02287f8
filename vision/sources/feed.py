"""What a camera, a stream, a phone and a played file have in common."""

import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol

import av

from vision.frame import Frame

FROZEN_S = 2.0  # a sensor's noise makes every picture differ, so this long without a change is a fault
TIME_BASE = Fraction(1, 1_000_000)


class Decodes(Protocol):
    def decode(self, packets: Iterable[Any], /) -> Iterator[Frame | None]:
        """Frames on the match's timeline. None, going in or coming out, stands for something lost."""


@dataclass(frozen=True)
class Packet:
    """One picture, not yet decoded."""

    t: float  # on the match's timeline, in the order of decoding
    content: object
    size_bytes: int
    decoder: Decodes  # one for each connection
    missed: str | None = None  # why what came just before it is missing


Packets = Generator[Packet, None, None]


class Lost(Exception):
    """A feed has failed, and is worth another try. The message says why, and what a player can do."""


class Feed(ABC):
    frozen_s = FROZEN_S  # how long its picture may stay exactly the same
    may_hang = True  # it waits in native code, which only the end of the process can interrupt
    when_silent = "No picture is coming from the camera. Check its cable or its Wi-Fi."
    when_slow = ""  # what to do about a low frame rate
    board_found = False  # set by the reader, from any thread

    @abstractmethod
    def packets(self) -> Packets:
        """Connect, and yield packets as they come. Raises `Lost`; ends only if there is no more."""


def timed_packet(t: float, content: av.Packet, decoder: Decodes, shown_after_s: float = 0.0) -> Packet:
    """Stamps FFmpeg's packet with the match's time, which its frame then gets."""
    content.time_base = TIME_BASE
    content.dts, content.pts = round(t / TIME_BASE), round((t + shown_after_s) / TIME_BASE)
    return Packet(t, content, content.size, decoder)


def packet_of(data: bytes, key: bool) -> av.Packet:
    packet = av.Packet(len(data))  # a copy, with the padding that decoders read into
    packet.update(data)
    packet.is_keyframe = key
    return packet


def now_s() -> float:
    """A steady clock that all processes share. It runs on while the laptop sleeps, which `time.monotonic` does not."""
    if sys.platform == "win32":
        return time.perf_counter()
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))
