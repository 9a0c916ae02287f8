"""A whole match as JSON: what scripts read, and beside it the log from which `import` makes the match again."""

import json
import math
import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any

from calibration.camera import Camera
from flickref.exports.match_json import Json, match_json
from flickref.store import Store, StoredMatch
from flickref.store.codec import decode, encode, structure
from flickref.store.stored import Span
from flickref.store.summaries import rows_for
from referee.checks import check
from referee.log import Entry, Names, Rejudge, Setup
from referee.match import Match
from referee.observed import Calibrated, Palette
from referee.refusal import Refusal
from vision.sources.decode import MOST_VIDEO_PIXELS

FORMAT = 1
MOST_BYTES = 64 * 2**20  # a long match is 2 MiB
NOT_OURS = "This is not a match from flickref. Give a file written by `flickref export ID --format json`."


class Arrival(StrEnum):
    ADDED = "added"
    UPDATED = "brought up to date"
    KNOWN = "already there"
    DIFFERENT = "already there with other corrections, which were kept"


@dataclass(frozen=True)
class _Record:
    format: int
    uid: str
    started: str
    source: str
    video: str | None
    span_s: Span | None
    log: tuple[Any, ...]


def archive_json(stored: StoredMatch) -> Json:
    record = {
        "format": FORMAT,
        "uid": stored.uid,
        "started": stored.started.isoformat(),
        "source": stored.source,
        "video": stored.video and str(stored.video).encode(errors="replace").decode(),
        "span_s": stored.span_s,
        "log": [encode(entry) for entry in stored.log],
    }
    return {**match_json(stored), "record": record}


def read_archive(content: bytes) -> list[StoredMatch]:
    """The matches in a file that holds one, or a list of them. They have no ids yet."""
    if len(content) > MOST_BYTES:
        raise Refusal(f"The file is over the limit of {MOST_BYTES // 2**20} MiB. Give one match in each file.")
    try:
        data = json.loads(content)  # which allows for a byte-order mark, and for the UTF-16 that PowerShell writes
    except json.JSONDecodeError as fault:
        raise Refusal(f"The JSON is broken or cut short at line {fault.lineno}. Export the match again.") from None
    except (ValueError, RecursionError):
        raise Refusal(NOT_OURS) from None
    return [_read_match(match) for match in (data if data and isinstance(data, list) else [data])]


def take_in(store: Store, match: StoredMatch) -> tuple[str, Arrival]:
    with store.together():
        match_id = store.find(match.uid)
        if match_id is None:
            return store.create(
                match.log, match.source, match.video, match.started, match.uid, match.span_s
            ), Arrival.ADDED
        known = store.load(match_id)
        store.restore(match_id)
        if known.log[: len(match.log)] == match.log:
            return match_id, Arrival.ADDED if known.deleted else Arrival.KNOWN
        if match.log[: len(known.log)] != known.log:
            return match_id, Arrival.DIFFERENT
        store.append(match_id, *match.log[len(known.log) :])
        return match_id, Arrival.UPDATED


def _read_match(data: object) -> StoredMatch:
    if not (isinstance(data, dict) and isinstance(data.get("record"), dict)):
        raise Refusal(NOT_OURS)
    if isinstance(version := data["record"].get("format"), int) and version > FORMAT:
        raise Refusal("This match was written by a newer flickref. Upgrade flickref, and import it again.")
    record = structure(data["record"], _Record, "The match's record")
    log = tuple(_sound(decode(entry)) for entry in record.log)
    try:
        started = datetime.fromisoformat(record.started)
        video = Path(record.video) if record.video and "\0" not in record.video else None
        match = StoredMatch("", record.uid, started, record.source, video, record.span_s, deleted=False, log=log)
        json.dumps(match_json(match), allow_nan=False)
        rows_for(match)
    except Exception as fault:  # the referee trusts a log's sense, so one that it can't follow must not get in
        raise Refusal(f"The match's log makes no sense ({fault}). Export it again, and don't edit it.") from None
    return match


def _sound(entry: Entry) -> Entry:
    """Refuses what would pass the referee, and then fail on a page."""
    match entry:
        case Palette() if not all(re.fullmatch(r"#[0-9a-fA-F]{6}", colour) for _, colour in entry.colours):
            raise Refusal('A disc colour in the log is not of the form "#rrggbb". Export the match again.')
        case Calibrated() if not _is_camera(entry.camera):
            raise Refusal("A camera in the log is not one that flickref measured. Export the match again.")
        case Names() | Setup() | Rejudge():
            check(entry, Match())
    return entry


def _is_camera(numbers: tuple[float, ...]) -> bool:
    try:
        camera = Camera.from_numbers(numbers)
    except (ValueError, TypeError):
        return False
    return min(*camera.size_px, camera.focal_px) > 0 and math.prod(camera.size_px) <= MOST_VIDEO_PIXELS
