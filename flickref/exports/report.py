"""A wrong call as one small file, so that it can be looked into later: the shot's pictures, and the logs."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from flickref import log_file
from flickref.exports.archive import archive_json, read_archive, without_names
from flickref.exports.clips import clip_frames, frames_of, shot_of
from flickref.exports.match_json import calibration_at
from flickref.jpegs import CLIP_SIDE_PX, jpeg
from flickref.store import Store
from flickref.store.replays import Clip, read_clip, write_clip
from referee.model.log import Entry
from referee.model.observed import Gap, Observation
from referee.model.refusal import Refusal
from vision.frame import Frame
from vision.sources.files import head_of
from vision.sources.frames import PictureFrame

MATCH_NAME = "match.json"
MOST_BYTES = 512 * 2**20  # unpacked; ten seconds of 4K are half of that
NEAR_S = 0.3  # every frame this near to the shot is kept, and further off one in each such span
STILL_S = 2.0  # each end of the clip is held this long, for the pipeline to see the board at rest
STEP_S = 1 / 30
MOVING_STEPS = 4  # frames nearer together than this are a slow camera's, and must not be made to stutter


def report_file(store: Store, match_id: str, shot_id: int) -> bytes:
    """A zip that shows one wrong call. It holds no player's name, password or path, so that it can be passed on."""
    stored = store.load(match_id)
    shot = shot_of(stored, shot_id)
    anonymous = replace(stored, source="", video=None, more_videos=(), log=without_names(stored.log))
    clip: Clip = []
    for frame in frames_of(store, stored, [shot]):
        if shot.t - NEAR_S <= frame.t <= shot.rest_t + NEAR_S or not clip or frame.t >= clip[-1][0] + NEAR_S:
            clip.append((frame.t, jpeg(frame, CLIP_SIDE_PX)))
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MATCH_NAME, json.dumps(archive_json(anonymous)))
        archive.writestr(log_file.NAME, log_file.redacted(store.folder, store.players.labels().values()))
        write_clip(archive, clip)
    return content.getvalue()


def is_report(path: Path) -> bool:
    return head_of(path).startswith(b"PK\3\4")


def read_report(path: Path) -> tuple[tuple[Entry, ...], Iterable[Frame | Gap]]:
    """The log up to the reported shot, and the frames from which to referee that shot again."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise Refusal(f"{path.name} unpacks to over {MOST_BYTES // 2**20} MiB, which no report does.")
            [match] = read_archive(archive.read(MATCH_NAME))
        clip = read_clip(path)
        began_t = clip[0][0]
    except (zipfile.BadZipFile, zlib.error, LookupError, ValueError, RuntimeError, EOFError):
        raise Refusal(f"{path.name} is a zip file, but not a whole flickref report. Unpack any video in it.") from None
    earlier = tuple(takewhile(lambda entry: not (isinstance(entry, Observation) and entry.t > began_t), match.log))
    last_t = max((getattr(entry, "rest_t", entry.t) for entry in earlier if isinstance(entry, Observation)), default=0)
    frames = clip_frames([frame for frame in clip if frame[0] >= last_t] or clip, calibration_at(match.log, began_t))
    return earlier, held(frames, max(last_t, began_t - STILL_S))


def held(frames: Iterator[PictureFrame], from_t: float) -> Iterator[PictureFrame]:
    """Repeats frames through each still stretch, of which a live replay keeps one, as the pipeline expects them."""
    shown = next(frames)
    yield (shown := replace(shown, t=min(from_t, shown.t)))
    for frame in frames:
        yield from _repeated(shown, min(frame.t - shown.t, 2 * STILL_S))
        yield (shown := frame)
    yield from _repeated(shown, STILL_S)


def _repeated(frame: PictureFrame, for_s: float) -> Iterator[PictureFrame]:
    steps = round(for_s / STEP_S)
    return (replace(frame, t=frame.t + step * STEP_S) for step in range(1, steps if steps > MOVING_STEPS else 0))
