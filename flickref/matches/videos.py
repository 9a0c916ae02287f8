"""A stored match's recording, and the videos that are made from it."""

import hashlib
import re
from pathlib import Path
from urllib.parse import quote
from zlib import crc32

from flickref.exports.annotate import VideoOptions, annotate, file_name, warning
from flickref.exports.cases.of_check import CheckFootage, save_check_case
from flickref.exports.cases.of_match import save_case, why_no_case
from flickref.exports.chapters import description_of
from flickref.exports.clips import Progress, frame_at, recording_of, whole_span_s, with_progress
from flickref.exports.match_json import Json
from flickref.exports.video import plays_as_it_is, write_plain
from flickref.matches.receipts import Receipt, edit_id, once
from flickref.matches.reviews import typed_path
from flickref.review.jobs import Jobs
from flickref.review.relink import files_for
from flickref.store import Store, StoredMatch
from flickref.store.codec import structure
from flickref.store.errors import explained
from flickref.store.files import FileKind
from flickref.store.stored import Span
from referee.model.refusal import Refusal
from vision.sources.recording import Recording

MADE_CAP_BYTES = 2 * 10**9  # of converted and annotated videos, which can all be made again


class VideoService:
    def __init__(self, store: Store, jobs: Jobs) -> None:
        self._store, self._jobs = store, jobs
        self._made = store.folder / "made"

    def playback(self, match_id: str, convert: bool) -> Json:
        stored = self._store.load(match_id)
        recording = Recording(videos := recording_of(stored))
        if not convert and len(videos) == 1 and plays_as_it_is(recording.path):
            return {"url": f"/matches/{stored.id}/video", "offset_s": 0, "rate": recording.rate}
        span_s = whole_span_s(stored)
        target = self._target(videos, [video.stat().st_mtime_ns for video in videos], span_s)
        if target.exists():
            address = _address(target, f"{videos[0].stem}.mp4")
            return {**address, "offset_s": frame_at(recording, span_s[0]).t, "rate": recording.rate}
        return {"job": self._jobs.start("Preparing the video", _convert, videos, span_s, target).view()}

    def recording(self, match_id: str) -> Path:
        """Opening it proves that it is a video: a match that an earlier release imported could name any file."""
        return Recording(recording_of(self._store.load(match_id))[0]).path

    def made_video(self, name: str) -> Path:
        if not (re.fullmatch(r"[0-9a-f]{32}\.(mp4|zip)", name) and (self._made / name).is_file()):
            raise Refusal("That file has made way for newer ones. Ask for it again.")
        return self._made / name

    def annotate(
        self, match_id: str, shot_id: int | None, cut: str = "whole", corner: str = "top-left", tracks: bool = False
    ) -> Json:
        """Start a job. Its result has the video's `url` and `name`, the text of its `chapters`, and a `warning`."""
        stored = self._store.load(match_id)
        chosen = {"cut": cut, "corner": corner, "tracks": tracks, "shot": shot_id}
        options = structure(chosen, VideoOptions, "The video's options")
        made_from = stored.uid, stored.revision, len(stored.log), stored.result.sides, stored.started, stored.videos
        target = self._target(made_from, options)
        return self._jobs.start("Making the video", _annotate, self._store.folder, match_id, options, target).view()

    def why_no_case(self, stored: StoredMatch) -> str | None:
        return why_no_case(self._store, stored)

    def save_case(self, match_id: str) -> Json:
        """Start a job that saves a checked match as a test case. Its result has a `url`, a `name` and a `warning`."""
        stored = self._store.load(match_id)
        if why := self.why_no_case(stored):
            raise Refusal(why)
        target = self._target(stored.uid, stored.revision, len(stored.log), stored.videos, ending=".zip")
        return self._jobs.start("Making the test case", _save_case, self._store.folder, match_id, target).view()

    def save_check_case(self, footage: CheckFootage) -> Json:
        """The same, of a table's check."""
        target = self._target([crc32(still.jpeg) for still in footage.stills], list(footage.replays), ending=".zip")
        return self._jobs.start("Making the test case", _save_check_case, footage, target).view()

    def find_video(self, key: str, match_id: str, path: str) -> Receipt:
        videos = files_for(self._store.load(match_id), typed_path(path))

        def write() -> Receipt:
            with self._store.edits.recording("choosing the recording") as edit:
                self._store.update(match_id, videos=videos)
            return Receipt(edit_id(edit.id), "The recording is found.", match_id)

        return once(self._store, key, write)

    def _target(self, *made_from: object, ending: str = ".mp4") -> Path:
        """Where a video is kept. The older ones make way for it."""
        target = self._made / f"{hashlib.sha256(ascii(made_from).encode()).hexdigest()[:32]}{ending}"
        files = self._store.files
        if not target.exists() and target not in files.of_kind(FileKind.MADE_VIDEO):
            with explained(self._made), self._store.together():
                self._made.mkdir(exist_ok=True)
                for path in files.of_kind(FileKind.MADE_VIDEO):  # their sizes were not known when they were listed
                    files.add(path, FileKind.MADE_VIDEO, path.stat().st_size if path.exists() else 0)
                for path in (target.with_name(f"{target.name}.part"), target):  # a cancelled job leaves the first
                    files.add(path, FileKind.MADE_VIDEO)
                files.trim(FileKind.MADE_VIDEO, MADE_CAP_BYTES)
        return target


def _address(made: Path, name: str) -> Json:
    """A made video is kept under a hash. `name` is what a browser should save it as."""
    return {"url": f"/videos/{made.name}?name={quote(name, errors='replace')}", "name": name}


def _convert(videos: tuple[Path, ...], span_s: Span, target: Path, progress: Progress) -> Json:
    recording = Recording(videos, *span_s)
    write_plain(recording, target, with_progress(recording, progress))
    return {}


def _save_case(folder: Path, match_id: str, target: Path, progress: Progress) -> Json:
    with Store(folder) as store:
        lacks = save_case(store, store.load(match_id), target, progress)
    return _address(target, f"test-case-{match_id}.zip") | {"warning": lacks}


def _save_check_case(footage: CheckFootage, target: Path, _: Progress) -> Json:
    save_check_case(footage, target)
    return _address(target, "test-case-of-a-table.zip")


def _annotate(folder: Path, match_id: str, options: VideoOptions, target: Path, progress: Progress) -> Json:
    with Store(folder) as store:
        stored = store.load(match_id)
        if not target.exists():
            annotate(store, match_id, options, target, progress)
    return _address(target, f"{file_name(stored, options)}.mp4") | {
        "chapters": description_of(target),
        "warning": warning(stored, options),
    }
