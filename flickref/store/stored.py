"""A match as the store holds it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from referee.corrections.sign_off import is_checked
from referee.model.log import Entry
from referee.model.match import Match
from referee.replay import replay

Span = tuple[float, float]
# An imported match's recording is named as if it were here, in the data folder. This folder is never made.
NOT_FOUND = Path("not-imported")


@dataclass(frozen=True)
class StoredMatch:
    id: str
    uid: str  # the same in every store that the match is imported into
    started: datetime  # when it was played
    source: str  # the recording's or the camera's name
    video: Path | None
    span_s: Span | None  # the part of the recording that it came from
    deleted: bool
    log: tuple[Entry, ...]
    revision: int = 0  # changes when the log is replaced, and with it the ids of the shots
    replaced_by: str | None = None  # the match that this one has become part of
    counted: bool = True  # False keeps it out of the standings
    fingerprint: str | None = None  # of its recording
    more_videos: tuple[Path, ...] = ()  # the files in which the recording goes on
    pairing_id: int | None = None  # in an event
    series_id: str | None = None  # the first game of its best of three, if this is a later one
    imported: bool = False  # so its play may be in the store twice

    @property
    def videos(self) -> tuple[Path, ...]:
        return (self.video, *self.more_videos) if self.video else ()

    @property
    def gone(self) -> bool:
        return self.deleted or self.replaced_by is not None

    @cached_property
    def result(self) -> Match:
        return replay(self.log)

    @property
    def checked(self) -> bool:
        """A person has signed off the result that it has."""
        return is_checked(self.log, self.result)
