"""Measures what the boards at rest show: which detections are discs, and whether a disc has dropped into the hole."""

import numpy as np

from calibration.arrays import Array
from referee.model.board import CarromBoard
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import distances, lengths
from vision.state.reading import NOT_FOUND
from vision.tracking.episode import Episode
from vision.tracking.models import Measures, scaled


def detection_measures(episode: Episode) -> Measures:
    """For each detection of the reading at the episode's end."""
    board, found = episode.board, episode.end.detections
    at_mm, holes_mm = found["at_mm"], board.pockets_mm if isinstance(board, CarromBoard) else [(0.0, 0.0)]
    strength = found["odds"] + found["finder"]
    apart_mm = distances(at_mm, at_mm)
    return {
        "motion net": found["odds"].clip(-5, 6),
        "finder": found["finder"],
        "finder missed it": found["finder"] == NOT_FOUND,
        "second opinion": np.nan_to_num(found["second"] - found["finder"]),
        "sunk": found["sunk"].clip(-4, 6),
        "bare seen": found["bare_seen"],
        "clear": scaled(episode.end.hidden.clear_mm(at_mm).clip(max=30)),
        "from the edge": scaled(beyond_edge_mm(board, at_mm).clip(-30)),
        "from a hole": scaled(distances(at_mm, holes_mm).min(axis=1).clip(max=50)),
        "from a plainer one": np.where(strength > strength[:, None], apart_mm, 48).min(axis=1, initial=48),
    }


def hole_measures(episode: Episode) -> Measures:
    """One row, for crokinole."""
    start, end, odds = episode.start, episode.end, episode.holes[:, 0].clip(-8, 8)
    centre_mm = np.zeros((1, 2))
    clear_mm = episode.hands.clear_mm(centre_mm, np.arange(len(odds)))
    in_view = odds[clear_mm > 0]
    change = np.nan if start.hole_look is None or end.hole_look is None else lengths(end.hole_look - start.hole_look)
    return {
        "before": odds[:1],
        "after": odds[-1],
        "most": odds.max(),
        "least in view": in_view.min(initial=8),
        "greatest rise": (in_view - np.minimum.accumulate(in_view)).max(initial=0),
        "finder before": start.hole_finder,
        "finder after": end.hole_finder,
        "change": np.log(np.median(change) + 0.01),
        "clear before": scaled(start.hidden.clear_mm(centre_mm)),
        "clear after": scaled(end.hidden.clear_mm(centre_mm)),
        "clear at the last frame": scaled(clear_mm[-1]),
        "clear throughout": scaled(clear_mm.min()),
        "in motion": episode.in_motion,
        "standing near before": scaled(_nearest_to_centre_mm(start.detections)),
        "standing near after": scaled(_nearest_to_centre_mm(end.detections)),
        "nearest blob": scaled(_nearest_to_centre_mm(episode.blobs[episode.blobs["moving"] > 0])),
    }


def _nearest_to_centre_mm(blobs: Array) -> float:
    return float(lengths(blobs["at_mm"][blobs["odds"] > 0]).min(initial=200))
