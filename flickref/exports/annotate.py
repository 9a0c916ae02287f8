"""A match, its highlights or one shot as a video that is fit to post."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, floor, prod
from pathlib import Path

from flickref.exports import cuts
from flickref.exports.clips import NO_REPLAYS, Progress, clip_frames, pictures_of, recording_of, shot_of, whole_span_s
from flickref.exports.cuts import Cut, EditList
from flickref.exports.match_json import calibration_at
from flickref.exports.overlay import story
from flickref.exports.overlay.panel import Corner, Panel
from flickref.exports.overlay.tracks import draw_tracks
from flickref.exports.sound import sound_of
from flickref.exports.video import HUGE_PIXELS, write_video
from flickref.exports.yuv import Canvas, Form
from flickref.store import Store, StoredMatch
from flickref.store.stored import Span
from referee.model.match import JudgedShot
from referee.model.observed import Calibrated
from referee.model.refusal import Refusal
from vision.frame import Frame
from vision.sources.prefetch import read_ahead
from vision.sources.recording import Recording

REPLAY_RATE = 30  # frames a second that a video of live play is said to have; each frame keeps its own time
AHEAD_FRAMES = 4
TRACKS_STAY_S = 2.5  # after the discs stop
LONGEST_NAME_BYTES = 180
_UNFIT_FOR_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]')


@dataclass(frozen=True)
class VideoOptions:
    cut: Cut = Cut.WHOLE
    corner: Corner = Corner.TOP_LEFT
    tracks: bool = False
    shot: int | None = None  # the id of the only shot to show


def title_of(stored: StoredMatch, options: VideoOptions) -> str:
    sides = " v ".join(" ".join(side.name.split()) for side in stored.result.sides)
    parts = [sides, stored.started.date().isoformat()]
    if options.shot is not None:
        parts.append(f"shot {stored.result.shots.index(shot_of(stored, options.shot)) + 1}")
    elif options.cut is not Cut.WHOLE:
        parts.append("highlights" if options.cut is Cut.HIGHLIGHTS else "every shot")
    return ", ".join(parts)


def file_name(stored: StoredMatch, options: VideoOptions) -> str:
    """The title, as any system lets a file be called. It has no ending."""
    name = _UNFIT_FOR_A_NAME.sub("_", title_of(stored, options))
    return name.encode()[-LONGEST_NAME_BYTES:].decode(errors="ignore").strip(". ")


def warning(stored: StoredMatch, options: VideoOptions) -> str:
    """What a person should know before posting the video, if anything."""
    unsure = sum(shot.unsure for shot in stored.result.shots)
    if not unsure or options.shot is not None:
        return ""
    calls = "One call is" if unsure == 1 else f"{unsure} calls are"
    return f"{calls} unsure, so the score may be wrong. Check on the match's page before you post the video."


def annotate(store: Store, match_id: str, options: VideoOptions, target: Path, progress: Progress) -> None:
    stored = store.load(match_id)
    shots = _chosen(stored, options)
    said = story.captions(stored.result, whole_span_s(stored)[1])
    captions = [caption for caption in said if any(caption.shot == shot.id for shot in shots)]
    heard = None
    if stored.video:
        recording = Recording(recording_of(stored))
        edit_list = _edit_list(stored, recording, options, shots, captions)
        parts, rate = [recording.part(*span) for span in edit_list.spans], recording.rate
        frames = (frame for part in parts for frame in _frames_in(part))
        heard = sound_of(parts) if recording.has_sound else None
    else:
        kept = _kept_spans(store, stored, shots)
        shots, rate = [shot for shot, _ in kept], REPLAY_RATE
        edit_list = EditList(tuple(span for _, span in kept))
        frames = (frame for shot, span in kept for frame in _kept_frames(store, stored, shot, span))

    def canvases() -> Iterator[tuple[float, Canvas]]:
        painter = None
        for frame in frames:
            painter = painter or _Painter(stored, shots, captions, options, Form.like(frame))
            place_s = edit_list.place_s(frame.t)
            progress(place_s / edit_list.length_s)
            yield place_s, painter.paint(frame)

    chapters = cuts.chapters(stored.result, shots, edit_list)
    write_video(target, canvases(), rate, heard, chapters, title_of(stored, options))


def _chosen(stored: StoredMatch, options: VideoOptions) -> Sequence[JudgedShot]:
    match = stored.result
    if options.shot is not None:
        return [shot_of(stored, options.shot)]
    if not match.shots:
        raise Refusal(f"Match {stored.id} has no shots to show.")
    if options.cut is not Cut.HIGHLIGHTS:
        return match.shots
    if shots := cuts.highlights(match):
        return shots
    raise Refusal(f"No shot of match {stored.id} scored, so it has no highlights. Choose another cut.")


def _edit_list(
    stored: StoredMatch,
    recording: Recording,
    options: VideoOptions,
    shots: Sequence[JudgedShot],
    captions: Sequence[story.Caption],
) -> EditList:
    rate, (from_s, last_frame_s) = recording.rate, whole_span_s(stored)
    whole = from_s, min(last_frame_s + 1 / rate, recording.length_s())
    spans = [whole] if options.cut is Cut.WHOLE and options.shot is None else cuts.around(shots, captions, whole)
    # Cuts fall between frames, so that the video keeps a steady rate.
    return EditList(
        tuple((floor(from_s * rate + 0.01) / rate, ceil(to_s * rate - 0.01) / rate) for from_s, to_s in spans)
    )


def _frames_in(part: Recording) -> Iterator[Frame]:
    slack_s = 0.1 / part.rate  # files round their frames' times
    huge, wanted = prod(part.size_px) > HUGE_PIXELS, part.part(max(0.0, part.from_s - slack_s), part.to_s - slack_s)
    return pictures_of(
        read_ahead(wanted.read("SLICE" if huge else "AUTO", full_size=True), 1 if huge else AHEAD_FRAMES)
    )


def _kept_spans(store: Store, stored: StoredMatch, shots: Sequence[JudgedShot]) -> list[tuple[JudgedShot, Span]]:
    """The shots of a live match whose replays are still kept, with the stretch that each adds."""
    kept: list[tuple[JudgedShot, Span]] = []
    for shot in shots:
        if clip := store.replays.frames(stored.id, shot.t):
            from_s, to_s = max(clip[0][0], kept[-1][1][1] if kept else 0.0), clip[-1][0] + 1 / REPLAY_RATE
            if from_s < to_s:
                kept.append((shot, (from_s, to_s)))
    if not kept:
        raise Refusal(NO_REPLAYS)
    return kept


def _kept_frames(store: Store, stored: StoredMatch, shot: JudgedShot, span: Span) -> Iterator[Frame]:
    clip = [(t, jpeg) for t, jpeg in store.replays.frames(stored.id, shot.t) if t >= span[0]]
    return clip_frames(clip, calibration_at(stored.log, shot.t))


class _Painter:
    def __init__(
        self,
        stored: StoredMatch,
        shots: Sequence[JudgedShot],
        captions: Sequence[story.Caption],
        options: VideoOptions,
        form: Form,
    ) -> None:
        self._log, self._captions, self._form = stored.log, captions, form
        self._bugs, self._tracked = story.bugs(stored.result), shots if options.tracks else ()
        self._panel = lru_cache(maxsize=1)(lambda bug, caption: Panel(bug, caption, options.corner, form))

    def paint(self, frame: Frame) -> Canvas:
        canvas, t = Canvas(frame, self._form), frame.t
        shot = next((shot for shot in reversed(self._tracked) if shot.t <= t < shot.rest_t + TRACKS_STAY_S), None)
        if shot and shot.calibration is not None and isinstance(calibrated := self._log[shot.calibration], Calibrated):
            draw_tracks(canvas, shot, calibrated, t)
        _, bug = self._bugs[bisect_right(self._bugs, t, key=lambda state: state[0]) - 1]
        caption = next((caption for caption in self._captions if caption.from_s <= t < caption.to_s), None)
        self._panel(bug, caption).paint(canvas)
        return canvas
