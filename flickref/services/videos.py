"""A stored match's recording, and the videos that are made from it."""

import hashlib
import re
from pathlib import Path

from flickref.exports.annotate import annotate
from flickref.exports.match_json import Json
from flickref.exports.video import plays_as_it_is, write_video
from flickref.review.clips import Progress, frame_at, pictures_of, recording_of, whole_span_s, with_progress
from flickref.review.jobs import Jobs
from flickref.services.receipts import Receipt, edit_id, once
from flickref.services.reviews import typed_path
from flickref.store import Store
from flickref.store.errors import explained
from flickref.store.files import FileKind
from referee.refusal import Refusal
from vision.sources.recording import Recording

MADE_CAP_BYTES = 2 * 10**9  # of converted and annotated videos, which can all be made again


class VideoService:
    def __init__(self, store: Store, jobs: Jobs) -> None:
        self._store, self._jobs = store, jobs
        self._made = store.folder / "made"

    def playback(self, match_id: str, convert: bool) -> Json:
        stored = self._store.load(match_id)
        video = self.recording(match_id)
        rate = Recording(video).rate
        if not convert and plays_as_it_is(video):
            return {"url": f"/matches/{stored.id}/video", "offset_s": 0, "rate": rate}
        from_s, to_s = whole_span_s(stored)
        target = self._target(video, video.stat().st_mtime_ns, from_s, to_s)
        if target.exists():
            return {**_address(target), "offset_s": frame_at(video, from_s).t, "rate": rate}
        return {"job": self._jobs.start("Preparing the video", _convert, video, from_s, to_s, target).view()}

    def recording(self, match_id: str) -> Path:
        """Opening it proves that it is a video: an imported match could name any file on the laptop."""
        return Recording(recording_of(self._store.load(match_id))).path

    def made_video(self, name: str) -> Path:
        if not (re.fullmatch(r"[0-9a-f]{32}\.mp4", name) and (self._made / name).is_file()):
            raise Refusal("That video has made way for newer ones. Ask for it again.")
        return self._made / name

    def annotate(self, match_id: str, shot_id: int | None) -> Json:
        stored = self._store.load(match_id)
        target = self._target(stored.uid, stored.revision, len(stored.log), stored.result.sides, shot_id)
        return self._jobs.start("Making the video", _annotate, self._store.folder, match_id, shot_id, target).view()

    def find_video(self, key: str, match_id: str, path: str) -> Receipt:
        video = Recording(typed_path(path)).path

        def write() -> Receipt:
            with self._store.edits.recording("choosing the recording") as edit:
                self._store.update(match_id, videos=(video,))
            return Receipt(edit_id(edit.id), "The recording is found.", match_id)

        return once(self._store, key, write)

    def _target(self, *made_from: object) -> Path:
        """Where a video is kept. The older ones make way for it."""
        target = self._made / f"{hashlib.sha256(ascii(made_from).encode()).hexdigest()[:32]}.mp4"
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


def _address(made: Path) -> Json:
    return {"url": f"/records/videos/{made.name}"}


def _convert(video: Path, from_s: float, to_s: float, target: Path, progress: Progress) -> Json:
    recording = Recording(video, from_s, to_s)
    write_video(target, ((frame.t, frame.colour()) for frame in pictures_of(with_progress(recording, progress))), video)
    return {}


def _annotate(folder: Path, match_id: str, shot_id: int | None, target: Path, progress: Progress) -> Json:
    if not target.exists():
        with Store(folder) as store:
            annotate(store, match_id, shot_id, target, progress)
    return _address(target)
