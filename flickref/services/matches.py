"""Answers a stored match's page."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from flickref.exports.annotate import annotate
from flickref.exports.archive import archive_json
from flickref.exports.match_json import Json
from flickref.exports.report import report_file
from flickref.exports.sheets import shots_csv
from flickref.exports.video import plays_as_it_is, write_video
from flickref.review.clips import Progress, frame_at, has_video, pictures_of, recording_of, whole_span_s, with_progress
from flickref.review.jobs import Jobs
from flickref.rule_sets import rules_called
from flickref.services import editing, standings
from flickref.services.reviews import typed_path
from flickref.store import Store
from flickref.store.codec import structure
from flickref.store.errors import explained
from flickref.store.replays import trim
from referee.refusal import Refusal
from vision.sources.recording import Recording

MADE_CAP_BYTES = 2 * 10**9  # of converted and annotated videos, which can all be made again


@dataclass(frozen=True)
class _Change:
    rules: str | None = None
    target: int | None = None


class MatchService:
    def __init__(self, store: Store, jobs: Jobs) -> None:
        self._store, self._jobs = store, jobs
        self._made = store.folder / "made"

    def about(self, match_id: str) -> Json:
        stored = self._store.load(match_id)
        return {
            "started": stored.started.isoformat(),
            "source": stored.source,
            "deleted": stored.deleted,
            "video": stored.video and ("here" if has_video(stored) else "moved"),
            "span_s": whole_span_s(stored),
            "next": editing.next_match(self._store, match_id),
        }

    def statistics(self, match_id: str) -> list[Json]:
        return standings.match_statistics(self._store.load(match_id))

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
        target = self._target(stored.uid, len(stored.log), shot_id)
        return self._jobs.start("Making the video", _annotate, self._store.folder, match_id, shot_id, target).view()

    def export(self, match_id: str, form: str) -> bytes:
        stored = self._store.load(match_id)
        return shots_csv(stored) if form == "csv" else json.dumps(archive_json(stored)).encode()

    def report(self, match_id: str, shot_id: int) -> bytes:
        return report_file(self._store, match_id, shot_id)

    def find_video(self, match_id: str, path: str) -> None:
        self._store.move_video(match_id, Recording(typed_path(path)).path)

    def rejudge(self, match_id: str, change: Json) -> None:
        wanted = structure(change, _Change, "The change of rules")
        rules = rules_called(self._store, wanted.rules) if wanted.rules else None
        editing.rejudge(self._store, match_id, rules, wanted.target)

    def split(self, match_id: str, after_shot: int) -> str:
        return editing.split_match(self._store, match_id, after_shot)

    def join(self, match_id: str, next_id: str) -> str:
        return editing.join_matches(self._store, match_id, next_id)

    def set_deleted(self, match_id: str, deleted: bool) -> None:
        (self._store.delete if deleted else self._store.restore)(match_id)

    def _target(self, *made_from: object) -> Path:
        with explained(self._made):
            self._made.mkdir(exist_ok=True)
            trim(self._made, MADE_CAP_BYTES)
        return self._made / f"{hashlib.sha256(ascii(made_from).encode()).hexdigest()[:32]}.mp4"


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
