"""Measures how well discs that slide straight, rebound and slow evenly would explain what was seen."""

import numpy as np

from calibration.arrays import Array
from referee.model.board import Board, CarromBoard
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import distances, from_segments_mm, from_starting_line_mm, lengths, off_cushions
from vision.tracking.ends import courses
from vision.tracking.episode import Episode
from vision.tracking.models import Measures, scaled

RAY_MM = np.array([0, 15, 30, 50, 75, 100, 135, 175, 220, 280, 350, 450, 600])  # the points of a course that are tried


def link_measures(episode: Episode, tails: Array, heads: Array, vacated: Array, slowing: float) -> Measures:
    """For pairs of a last sighting and a later first one.

    `vacated` has the ends of the discs that lay at rest and have left. `slowing` is the table's, in mm/s², or NaN.
    """
    board, times = episode.board, episode.times
    start, stop = _complex(tails["at_mm"]), _complex(heads["at_mm"])
    gap_s, frames = times[heads["frame"]] - times[tails["frame"]], heads["frame"] - tails["frame"]
    onward, backward = (_complex(each["velocity"]) * gap_s for each in (tails, heads))
    streaks = [_complex(each["streak_mm"]) for each in (tails, heads)]
    way, apart_mm = stop - start, np.abs(stop - start)
    middle_mm = (tails["at_mm"] + heads["at_mm"]) / 2
    measures = {
        "carrom": isinstance(board, CarromBoard),
        "apart": scaled(apart_mm),
        "frames": np.log1p(frames),
        "frames in view": np.log1p(np.maximum(heads["frame"] - tails["until"], 0)),
        "stride": scaled(apart_mm / np.maximum(heads["frame"] - tails["until"], 1)),
        "gap against the last step": np.log((gap_s + tails["step_s"] / 100) / tails["step_s"]),
        "look": np.log1p(look_gaps(tails, heads)),
        "radius": np.abs(np.log(tails["radius_mm"] / heads["radius_mm"])),
        "clear between": scaled(episode.hands.clear_mm(middle_mm, (tails["frame"] + heads["frame"]) // 2)),
        "clear at the start": scaled(episode.hands.clear_mm(tails["at_mm"], heads["frame"])),
        "clear at the stop": scaled(episode.hands.clear_mm(heads["at_mm"], tails["frame"])),
        "turn": np.real(courses(tails) * courses(heads).conj()),
        "one turn misses": scaled(from_segments_mm(_points(way), _points(onward), _points(backward))[0]),
        "slides on": np.log((np.abs(_complex(tails["velocity"])) ** 2 / 2 / slowing + 10) / (apart_mm + 10)),
        "through a disc": scaled(_past_vacated_mm(tails, heads, vacated)),
    }
    rebounds = _rebounds(board, start, stop, onward, backward, streaks)
    sides = zip(("tail", "head"), (tails, heads), (onward, backward), streaks, rebounds, strict=True)
    for side, ends, expected, streak, rebound in sides:
        measures |= {f"{side} {name}": value for name, value in end_measures(board, ends).items()}
        for name, run in (("", way), (" by a cushion", rebound)):
            measures |= {
                f"{side} misses{name}": scaled(np.abs(expected - run)),
                f"{side} angle{name}": np.sqrt(np.abs(np.angle(expected * run.conj()))),
                f"{side} pace{name}": np.log((np.abs(run) + 4) / (np.abs(expected) + 4)),
                f"{side} streak across{name}": np.abs(np.imag(streak * run.conj()))
                / ((np.abs(streak) + 6) * (np.abs(run) + 1)),
            }
    return measures


def end_measures(board: Board, ends: Array) -> Measures:
    return {
        "at rest": ends["blobs"] == 0,
        "seen once": ends["blobs"] == 1,
        "blobs": ends["blobs"],
        "odds": ends["odds"].clip(-3, 6),
        "moving": ends["moving"].clip(-6, 6),
        "held": ends["held"].clip(-6, 6),
        "streak": scaled(lengths(ends["streak_mm"])),
        "step": scaled(lengths(ends["velocity"]) * ends["step_s"]),
        "look error": np.log(ends["look_error"]),
        "clear": scaled(ends["clear_mm"]),
        "from the edge": scaled(beyond_edge_mm(board, ends["at_mm"])),
    }


def look_gaps(these: Array, those: Array) -> Array:
    """How far apart the looks of pairs of blobs are, in their errors."""
    return lengths(these["look"] - those["look"]) / np.hypot(these["look_error"], those["look_error"])


def source_measures(episode: Episode, heads: Array) -> Measures:
    """For first sightings: of a disc having come from a hand, or having lain there unnoticed."""
    board, at_mm, frames = episode.board, heads["at_mm"], heads["frame"]
    rays_mm = course_mm(board, heads, backwards=True)
    clear_mm = episode.hands.clear_mm(rays_mm, np.maximum(frames - 1, 0)[:, None, None])
    to_the_line_mm = from_starting_line_mm(board, rays_mm)
    earlier, before = episode.start.detections, episode.frames[0].blobs
    return {
        **end_measures(board, heads),
        "carrom": isinstance(board, CarromBoard),
        "first frame": frames == 0,
        "frames before": np.log1p(frames),
        "no board before": episode.start.hidden.mask.all(),
        "radius": heads["radius_mm"] / board.disc_radius_mm,
        "from the line": scaled(from_starting_line_mm(board, at_mm)),
        "clear behind": scaled(clear_mm.min(axis=(1, 2))),
        "a hand at the line behind": scaled((np.maximum(clear_mm, 0) + to_the_line_mm).min(axis=(1, 2))),
        "clear just before": scaled(episode.least_clear_mm(at_mm, frames - 2, frames)),
        "clear ever": scaled(episode.least_clear_mm(at_mm, 0, frames)),
        "clear when read": scaled(episode.start.hidden.clear_mm(at_mm)),
        "read before": scaled(distances(at_mm, earlier["at_mm"]).min(axis=1, initial=200)),
        "blob before": scaled(distances(at_mm, before["at_mm"]).min(axis=1, initial=200)),
    }


def fate_measures(episode: Episode, tails: Array, hole_odds: float, slowing: float) -> Measures:
    """For last sightings: of each way in which a disc can be lost to view."""
    board, at_mm, frames, last = episode.board, tails["at_mm"], tails["frame"], len(episode.frames) - 1
    rays_mm, (hole, hole_miss_mm, to_hole_mm) = course_mm(board, tails), nearest_hole(board, tails)
    next_clear_mm = episode.hands.clear_mm(rays_mm, np.minimum(frames + 1, last)[:, None, None])
    end_clear_mm, near = episode.end.hidden.clear_mm(rays_mm), RAY_MM <= 100
    holes, before = episode.holes[:, hole].clip(-6, 6), np.arange(last + 1)[:, None] <= frames
    sunk, found = episode.newly_sunk, episode.end.detections
    sunk_looks = lengths(tails["look"][:, None] - sunk["look"]) / np.hypot(
        tails["look_error"][:, None], sunk["look_error"]
    )
    to_edge_mm = np.where(beyond_edge_mm(board, course_mm(board, tails, cushions=False)) > -8, RAY_MM, 800).min(
        axis=(1, 2)
    )
    slide_mm, step_mm = lengths(tails["velocity"]) ** 2 / 2 / slowing, lengths(tails["velocity"]) * tails["step_s"]
    step_mm = np.fmax(step_mm, lengths(tails["streak_mm"]))
    return {
        **end_measures(board, tails),
        "carrom": isinstance(board, CarromBoard),
        "in motion": episode.in_motion,
        "first frame": frames == 0,
        "contrast": np.log(lengths(tails["look"]) + 0.1),
        "frames left": np.log1p(last - frames),
        "frames in view left": np.log1p(last - tails["until"]),
        "frames hidden": np.log1p(tails["until"] - frames),
        "from the line": scaled(from_starting_line_mm(board, at_mm)),
        "clear as it went": scaled(episode.least_clear_mm(at_mm, frames, tails["until"] + 1)),
        "clear since": scaled(episode.least_clear_mm(at_mm, frames)),
        "clear at the end": scaled(episode.end.hidden.clear_mm(at_mm)),
        "clear just ahead": scaled(next_clear_mm[..., near].min(axis=(1, 2))),
        "clear ahead": scaled(next_clear_mm.min(axis=(1, 2))),
        "clear just ahead at the end": scaled(end_clear_mm[..., near].min(axis=(1, 2))),
        "clear ahead at the end": scaled(end_clear_mm.min(axis=(1, 2))),
        "hidden at the end": np.sqrt(episode.end.hidden.mask.mean()),
        "found there": scaled(distances(at_mm, found["at_mm"]).min(axis=1, initial=200)),
        "to the edge": scaled(to_edge_mm),
        "steps to the edge": np.log((to_edge_mm + 8) / (step_mm + 2)),
        "slides to the edge": np.log((slide_mm + 10) / (to_edge_mm + 10)),
        "misses the hole": scaled(hole_miss_mm),
        "to the hole": scaled(to_hole_mm),
        "steps to the hole": np.log((to_hole_mm + 8) / (step_mm + 2)),
        "hole before": holes[np.maximum(frames - 1, 0), np.arange(len(tails))],
        "hole since": np.where(before, -6, holes).max(axis=0),
        "hole at the end": holes[-1],
        "most that a hole gained": (episode.holes.clip(-6, 6) - episode.holes[0].clip(-6, 6)).max(),
        "hole odds": hole_odds,
        "newly sunk": min(len(sunk), 3),
        "newly sunk alike": np.log1p(sunk_looks.min(axis=1, initial=20)),
        "newly sunk ahead": scaled(
            distances(rays_mm, sunk["at_mm"]).min(axis=1, initial=400).reshape(rays_mm.shape[:3]).min(axis=(1, 2))
        ),
    }


def course_mm(board: Board, ends: Array, backwards: bool = False, cushions: bool = True) -> Array:
    """(ends, 2, steps, 2): points along each disc's course. One seen only as a streak has two, the others one twice."""
    course = courses(ends) * (-1 if backwards else 1)
    streak = _complex(ends["streak_mm"])
    along = streak / (np.abs(streak) + 1e-9) * (np.abs(streak) > board.disc_radius_mm / 2)
    ways = np.where(np.isnan(course)[:, None], along[:, None] * (1, -1), course[:, None])
    points_mm = _points(_complex(ends["at_mm"])[:, None, None] + ways[..., None] * RAY_MM)
    return off_cushions(board, points_mm) if cushions else points_mm


def nearest_hole(board: Board, ends: Array) -> tuple[Array, Array, Array]:
    """For each disc, the index of the hole or pocket that its course passes nearest, by how much, and how far off."""
    holes_mm = np.array(board.pockets_mm if isinstance(board, CarromBoard) else [(0.0, 0.0)])
    rays_mm = course_mm(board, ends)[:, None]
    misses_mm = from_segments_mm(holes_mm[:, None, None], rays_mm[..., :-1, :], rays_mm[..., 1:, :])[0]
    misses_mm = (misses_mm + RAY_MM[:-1] / 20).min(axis=(2, 3))  # a course is less sure the further it runs
    hole = misses_mm.argmin(axis=1)
    return hole, misses_mm.min(axis=1), lengths(holes_mm[hole] - ends["at_mm"])


def _rebounds(
    board: Board, start: Array, stop: Array, onward: Array, backward: Array, streaks: list[Array]
) -> tuple[Array, Array]:
    """The way from start to stop by the likeliest cushion, straightened out as seen from each end. NaN in crokinole."""
    if not isinstance(board, CarromBoard):
        return (np.full(len(start), np.nan + 0j),) * 2
    normals = 1j ** np.arange(4)[:, None]
    walls = 2 * (board.edge_mm - board.disc_radius_mm) * normals
    outward = walls - normals**2 * stop.conj() - start
    inward = stop - (walls - normals**2 * start.conj())
    costs = np.abs(outward) / 300
    for run, expected, streak in zip((outward, inward), (onward, backward), streaks, strict=True):
        costs += np.nan_to_num(np.abs(np.angle(expected * run.conj()))) * (np.abs(expected) > board.disc_radius_mm)
        costs += np.abs(np.imag(streak * run.conj())) / ((np.abs(streak) + 20) * (np.abs(run) + 1))
    best = costs.argmin(axis=0), np.arange(len(start))
    return outward[best], inward[best]


def _past_vacated_mm(tails: Array, heads: Array, vacated: Array) -> Array:
    """How near the way passes a disc that set off just then. After a full hit, that runs on as the other came."""
    gaps_mm = from_segments_mm(vacated["at_mm"], tails["at_mm"][:, None], heads["at_mm"][:, None])[0]
    then = (vacated["frame"] < heads["frame"][:, None]) & (vacated["until"] >= tails["frame"][:, None] - 1)
    return np.where(then & (distances(tails["at_mm"], vacated["at_mm"]) > 0), gaps_mm, 200).min(axis=1, initial=200)


def _complex(points: Array) -> Array:
    return points[..., 0] + 1j * points[..., 1]


def _points(numbers: Array) -> Array:
    return np.stack([numbers.real, numbers.imag], axis=-1)
