"""A table's check as a test case: a still of each layout with what was drawn for it, and the replays of its shots."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from calibration.camera import Camera
from flickref.exports.cases.of_match import shot_answers
from flickref.exports.cases.writer import write_case
from flickref.exports.clips import clip_frames
from flickref.exports.match_json import Json, calibration_at
from flickref.exports.report import STEP_S, STILL_S, held
from flickref.store import StoredMatch
from flickref.store.replays import Clip
from referee.model.board import Colour, Point
from referee.model.log import Setup
from referee.model.observed import Calibrated, Observation
from referee.model.settings import DEFAULT_RULES
from vision.frame import Frame

NOTE = (
    "A table's check. Each of `layouts` is what the players were asked to lay out, which they did by eye, from any "
    "seat. The shots are as flickref called them, and nobody has checked them."
)


@dataclass(frozen=True)
class Still:
    step: str
    jpeg: bytes
    calibrated: Calibrated
    layout: tuple[tuple[Colour, Point], ...]


@dataclass
class CheckFootage:
    stills: list[Still] = field(default_factory=list)
    log: list[Observation] = field(default_factory=list)  # from the last still on
    replays: dict[float, Clip] = field(default_factory=dict)  # by the time of each one's shot


def save_check_case(footage: CheckFootage, target: Path) -> None:
    rules = DEFAULT_RULES[footage.stills[0].calibrated.board.game]
    log = Setup(rules, players=1), *footage.log
    stored = StoredMatch("", "", datetime.now(), "", None, None, False, log)
    shots = [shot for shot in stored.result.shots if shot.t in footage.replays]
    parts = [([(0.0, still.jpeg)], still.calibrated) for still in footage.stills]
    parts += [(footage.replays[shot.t], calibration_at(log, shot.t) or parts[-1][1]) for shot in shots]
    clips, calibrations, shifts_s, end_t = [], [], [], 0.0
    for clip, calibrated in parts:
        shifts_s.append(end_t + STILL_S - clip[0][0])
        clips.append([(t + shifts_s[-1], jpeg) for t, jpeg in clip])
        calibrations.append(replace(calibrated, t=end_t))
        end_t = clips[-1][-1][0] + STILL_S + STEP_S

    def frames() -> Iterator[Frame]:
        for clip, calibrated in zip(clips, calibrations, strict=True):
            yield from held(clip_frames(clip, calibrated), calibrated.t)

    shot_shifts_s = shifts_s[len(footage.stills) :]
    answers = {
        "options": ["--rules", rules.name, "--players", "1"],
        "note": NOTE,
        "layouts": [_layout_answers(still, t) for still, t in zip(footage.stills, shifts_s, strict=False)],
        "rounds": [{"shots": [shot_answers(s, stored, 0, by_s) for s, by_s in zip(shots, shot_shifts_s, strict=True)]}],
    }
    write_case(target, frames(), 1 / STEP_S, calibrations, answers)


def _layout_answers(still: Still, t: float) -> Json:
    camera, height_mm = Camera.from_numbers(still.calibrated.camera), still.calibrated.board.disc_height_mm
    discs = [
        {"kind": kind, "mm": [round(mm, 1) for mm in at_mm], "px": camera.to_px(at_mm, height_mm).round(1).tolist()}
        for kind, at_mm in still.layout
    ]
    return {"step": still.step, "t": round(t, 3), "discs": discs}
