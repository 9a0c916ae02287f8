"""What the pipeline had to decide in a clip, with the right answers."""

import pickle
from math import dist
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from calibration.fit import BoardNotFound
from referee.model.board import Point
from referee.model.observed import Observation, Shot
from tools.benchmark.marking import SAME_SHOT_S
from tools.simulator.film import Film
from tools.simulator.habits import Habit
from tools.training.clips import Axes, filmed
from vision.pipeline import observe
from vision.shots.analyse import analyse
from vision.shots.episode import Episode
from vision.shots.hole import HoleWatch
from vision.shots.hypotheses import Flick
from vision.shots.odds import Measures
from vision.sources.recording import Recording
from vision.state.observation import BoardObservation

SAME_PLACE_MM = 100.0  # a start may have been hidden
SAME_END_MM = 30.0

Question = list[tuple[Measures, bool]]  # the options, and whether each is right


class TrueFlick(NamedTuple):
    """In the pipeline's millimetres."""

    t: float
    start_mm: Point
    end_mm: Point


def write_shard(folder: Path, number: int) -> None:
    """One clip's episodes, each with its true flicks; and its looks at the hole."""
    clip = filmed(folder, number)
    (folder / f"{number:04}.decisions").write_bytes(pickle.dumps(_decisions(*clip) if clip else ([], [])))


def flick_question(episode: Episode, flicks: list[TrueFlick]) -> Question:
    """Of the accounts that have a flick's time and start, those that have its end too are right, if any does."""

    def merit(flick: Flick) -> int:
        track = flick.track
        near = [each for each in flicks if abs(each.t - track.start_t) < SAME_SHOT_S]
        near = [each for each in near if dist(each.start_mm, track.start_mm) < SAME_PLACE_MM]
        return max((1 + (dist(each.end_mm, track.end_mm) < SAME_END_MM) for each in near), default=0)

    options = analyse(episode).flicks
    best = max(map(merit, options), default=0)
    if flicks and not best:  # the tracks went astray, which says nothing of what a flick looks like
        return []
    return [(each.measures, merit(each) == best > 0) for each in options]


def _decisions(film: Film, video: Path) -> tuple[list[tuple[Episode, list[TrueFlick]]], list[Question]]:
    episodes: list[Episode] = []
    looks: list[tuple[float, Measures]] = []
    measure = HoleWatch.measures

    def note(self: HoleWatch, observation: BoardObservation, disturbed: bool) -> Measures:
        looks.append((observation.seen.t, measure(self, observation, disturbed)))
        return looks[-1][1]

    with patch.object(HoleWatch, "measures", note):
        try:
            seen = observe(Recording(video).read("NONE"), explain=lambda account, _: episodes.append(account.episode))
            axes = Axes(film, [entry for entry in seen if isinstance(entry, Observation)])
        except BoardNotFound:
            return [], []
    flicks = [_true_flick(axes, entry) for entry in film.players.table.log if isinstance(entry, Shot)]
    holes = []
    for t, measures in (each for each in looks if each[1]):
        start_t = max((each.times[0] for each in episodes if each.times[0] < t), default=t)
        holes.append([(measures, bool(_in_the_hole(film, t) - _in_the_hole(film, start_t)))])
    with_flicks = [
        (episode, [each for each in flicks if episode.times[0] - SAME_SHOT_S < each.t < episode.times[-1]])
        for episode in episodes
        if not _has_a_warm_up(film, episode)
    ]
    return with_flicks, holes


def _has_a_warm_up(film: Film, episode: Episode) -> bool:
    """Those are true flicks, which only the referee can leave out."""
    spans = ((t, end_t) for habit, t, end_t in film.players.shown if habit is Habit.PRACTICE)
    return any(t < episode.times[-1] and episode.times[0] < end_t for t, end_t in spans)


def _true_flick(axes: Axes, shot: Shot) -> TrueFlick:
    points = next(path.points for path in shot.paths if path.disc == shot.disc.id)
    start_mm, end_mm = axes.from_true_mm(shot.t, np.array(points)[[0, -1], 1:]).tolist()
    return TrueFlick(shot.t, tuple(start_mm), tuple(end_mm))


def _in_the_hole(film: Film, t: float) -> set[int]:
    poses = {disc: track.pose(t) for disc, track in film.players.table.tracks.items() if track.shows(t)}
    return {disc for disc, pose in poses.items() if pose.height_mm < 0 and abs(pose.at) < SAME_END_MM}
