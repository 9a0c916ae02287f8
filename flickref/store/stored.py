"""A match as the store holds it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from referee.log import Entry
from referee.match import Match
from referee.replay import replay

Span = tuple[float, float]


@dataclass(frozen=True)
class StoredMatch:
    id: str
    uid: str  # the same in every store that the match is imported into
    started: datetime
    source: str  # the recording's or the camera's name
    video: Path | None
    span_s: Span | None  # the part of the recording that it came from
    deleted: bool
    log: tuple[Entry, ...]

    @cached_property
    def result(self) -> Match:
        return replay(self.log)
