"""A whole match as JSON: what scripts read, and beside it the log from which `import` makes the match again."""

import codecs
import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path, PureWindowsPath
from typing import Any

from calibration.camera import Camera
from flickref.exports.match_json import Json, match_json
from flickref.store import Store, StoredMatch
from flickref.store.codec import decode, encode, structure
from flickref.store.migrations.exported import upgraded
from flickref.store.stored import NOT_FOUND, Span
from flickref.store.summaries import rows_for
from referee.corrections.checks import check
from referee.model.log import Entry, Names, Rejudge, Setup
from referee.model.match import Match
from referee.model.observed import Calibrated, Palette
from referee.model.refusal import Refusal
from vision.sources.chapters import fingerprint
from vision.sources.decode import MOST_VIDEO_PIXELS

FORMAT = 3
MOST_BYTES = 64 * 2**20  # a long match is 2 MiB
MOST_ENTRIES = 100_000  # a long match has a thousand
LEAST_CHARACTERS_A_VALUE = 5  # an export has 7 or more, even with its spaces taken out
MOST_VALUES_AN_ENTRY = 10_000  # on average; a carrom break with all its paths has about that
FEW_VALUES = 10**6  # so many are quick to parse, whatever they are
BLANK = b" \t\r\n\0" + codecs.BOM_UTF8 + codecs.BOM_UTF16
NOT_ASCII = bytes([0, *range(128, 256)])
NOT_OURS = "This is not a match from flickref. Give a file that flickref exported as JSON."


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
    more_videos: tuple[str, ...] = ()
    fingerprint: str | None = None
    counted: bool = True


def archive_json(stored: StoredMatch) -> Json:
    record = {
        "format": FORMAT,
        "uid": stored.uid,
        "started": stored.started.isoformat(),
        "source": stored.source,
        "video": stored.video and str(stored.video).encode(errors="replace").decode(),
        "more_videos": [str(video).encode(errors="replace").decode() for video in stored.more_videos],
        "fingerprint": stored.fingerprint,
        "counted": stored.counted,
        "span_s": stored.span_s,
        "log": [encode(entry) for entry in stored.log],
    }
    return {**match_json(stored, with_tracks=True), "record": record}


def read_archive(content: bytes, find_recordings: bool = False) -> list[StoredMatch]:
    """The matches in a file that holds one, or a list of them. They have no ids yet.

    A file can name any path, so only the names of its recordings are kept. With `find_recordings`, which is for
    someone at the laptop, a path is kept if the file that is there has the match's fingerprint.
    """
    if len(content) > MOST_BYTES:
        raise Refusal(f"The file is over the limit of {MOST_BYTES // 2**20} MiB. Give one match in each file.")
    _refuse_at_a_glance(content)
    try:
        data = json.loads(content)
    except json.JSONDecodeError as fault:
        raise Refusal(f"The JSON is broken or cut short at line {fault.lineno}. Export the match again.") from None
    except (ValueError, RecursionError):
        raise Refusal(NOT_OURS) from None
    return [_read_match(match, find_recordings) for match in (data if isinstance(data, list) else [data])]


def import_match(store: Store, match: StoredMatch) -> tuple[str, Arrival]:
    """In a short transaction of its own, so that a long import keeps nobody from scoring."""
    if store.find(match.uid) is None:
        store.foresee((), *match.log)
    with store.database.writing_in_turn():
        match_id = store.find(match.uid)
        if match_id is None:
            facts = match.source, match.video, match.started, match.uid, match.span_s
            added = store.create(
                match.log,
                *facts,
                fingerprint=match.fingerprint,
                more_videos=match.more_videos,
                counted=match.counted,
                imported=True,
            )
            return added, Arrival.ADDED
        known = store.load(match_id)
        if known.replaced_by:
            return known.replaced_by, Arrival.KNOWN
        store.update(match_id, deleted=False)
        ours, theirs = without_names(known.log), without_names(match.log)  # a player may have been renamed since
        if ours[: len(theirs)] == theirs:
            return match_id, Arrival.ADDED if known.deleted else Arrival.KNOWN
        if theirs[: len(ours)] != ours:
            return match_id, Arrival.DIFFERENT
        store.append(match_id, *match.log[len(ours) :])
        return match_id, Arrival.UPDATED


def without_names(log: Sequence[Entry]) -> tuple[Entry, ...]:
    return tuple(replace(e, names=("",) * len(e.names)) if isinstance(e, Names) else e for e in log)


def _refuse_at_a_glance(content: bytes) -> None:
    """Names the cause for what is plainly no export. Parsing junk of the largest size would take gigabytes."""
    marks = content.translate(None, NOT_ASCII)  # the quotes, brackets and commas, in whichever encoding it was saved
    if not content.strip(BLANK):
        raise Refusal("The file is empty. Export the match again.")
    if not re.match(rb'\s*(\[\s*)?\{\s*("|$)', marks):
        if re.match(rb"[^\n\[{]{0,200}[,;\t][^\n]*\n", marks[:2000]):
            raise Refusal("This is a CSV file, which doesn't hold the whole match. Export the match as JSON instead.")
        raise Refusal(NOT_OURS)
    values = marks.count(b"[") + marks.count(b"{") + marks.count(b",")
    most = min(len(marks) / LEAST_CHARACTERS_A_VALUE, MOST_VALUES_AN_ENTRY * marks.count(b'"kind"'))
    if values > FEW_VALUES and (values > most or b'"record"' not in marks):
        raise Refusal(NOT_OURS)


def _read_match(data: object, find_recordings: bool) -> StoredMatch:
    if not (isinstance(data, dict) and isinstance(data.get("record"), dict)):
        raise Refusal(NOT_OURS)
    if isinstance(version := data["record"].get("format"), int) and version > FORMAT:
        raise Refusal("This match was written by a newer flickref. Upgrade flickref, and import it again.")
    if isinstance(entries := data["record"].get("log"), list) and len(entries) > MOST_ENTRIES:
        raise Refusal(f"The match's log is over the limit of {MOST_ENTRIES} entries. Export the match again.")
    record = structure(data["record"], _Record, "The match's record")
    log = tuple(_read_entry(number, entry, record.format) for number, entry in enumerate(record.log))
    try:
        started = datetime.fromisoformat(record.started)
    except ValueError:
        raise Refusal("The match's record can't be used: its field \"started\" is not a date and time.") from None
    paths = [video for video in (record.video, *record.more_videos) if video and "\0" not in video]
    found = find_recordings and _hold_recording(paths, record.fingerprint)
    videos = [Path(path) if found else NOT_FOUND / (PureWindowsPath(path).name.strip(".") or "video") for path in paths]
    match = StoredMatch(
        *("", record.uid, started, record.source, videos[0] if videos else None, record.span_s, False, log),
        counted=record.counted,
        fingerprint=record.fingerprint,
        more_videos=tuple(videos[1:]),
    )
    try:
        json.dumps(match_json(match, with_tracks=True), allow_nan=False)
        rows_for(match, {seat.name: 0 for seat in match.result.seats})
    except Exception as fault:  # the referee trusts a log's sense, so one that it can't follow must not get in
        raise Refusal(f"The match's log makes no sense ({fault}). Export it again, and don't edit it.") from None
    return match


def _hold_recording(paths: Sequence[str], wanted: str | None) -> bool:
    """Whether local files are the very recording. A network path is not even looked at: Windows would log in there."""
    local = all(Path(path).is_absolute() and not re.match(r"[\\/][\\/?]", path) for path in paths)
    files = [Path(path) for path in paths]
    with suppress(OSError):
        return bool(wanted and files and local and all(map(Path.is_file, files))) and fingerprint(files) == wanted
    return False


def _read_entry(number: int, data: object, version: int) -> Entry:
    try:
        return _sound(upgraded(decode(data), version))
    except Refusal as refusal:
        raise Refusal(f"In record.log[{number}]: {refusal}") from None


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
