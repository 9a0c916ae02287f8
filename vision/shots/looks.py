"""What it costs to believe that a run, or a disc at rest, belongs to each set. None stands for a set not yet met."""

from collections.abc import Sequence

import numpy as np

from calibration.arrays import Array
from referee.model.board import CarromBoard, Colour
from vision.detection.colours import gaps
from vision.detection.sorting import STRIKER_SIZE
from vision.geometry import lengths
from vision.shots.episode import Episode
from vision.shots.runs import Run

Sets = Sequence[Colour | None]

UNKNOWN = 1.5  # the cost where nothing is known of a set's look
MOST = 9.0  # glare, shade and blur can make any disc look like any other
CROSSWISE = 10.0  # of a run whose contrast is at right angles to the set's
TOO_PLAIN = 1.5  # times the set's contrast; blur makes a disc fainter, but nothing makes it plainer
OWN_SET_GAP = 16.0  # the colour gap from a set's look that costs 1
NEARER_SET_GAP = 9.0  # and the same beyond the gap to the nearest set, which tells even alike sets apart
PLAINLY, LEAST_SHARE = (
    0.3,
    0.5,
)  # the contrast from which a disc always makes a blob; and how much less a fainter one says
WRONG_SIZE = 4.0


def run_costs(episode: Episode, runs: Sequence[Run], sets: Sets) -> Array:
    """(runs, sets)"""
    costs = np.full((len(runs), len(sets)), UNKNOWN / 2)
    seen = np.reshape([np.median(run.contrasts, axis=0) for run in runs], (-1, 3))
    for column, colour in enumerate(sets):
        if colour is not None and (own := episode.contrasts.get(colour)) is not None:
            cosines = seen @ own / (lengths(seen) * lengths(own) + 1e-9)
            too_plain = np.log(np.maximum(lengths(seen) / (TOO_PLAIN * lengths(own) + 1e-9), 1))
            costs[:, column] = np.minimum(CROSSWISE * (1 - cosines + too_plain**2), MOST)
            if lengths(own) < PLAINLY:  # the blob of a pale disc may be its shadow
                costs[:, column] = np.minimum(costs[:, column], UNKNOWN + np.minimum(CROSSWISE * too_plain**2, MOST))
    return costs


def unseen_costs(episode: Episode, costs: Array, sets: Sets) -> Array:
    """For each set, what some costs of having moved unseen come to: a pale disc can go far without a blob."""
    sizes = [
        lengths(episode.contrasts[each]) if each is not None and each in episode.contrasts else PLAINLY for each in sets
    ]
    shares = np.clip(np.array(sizes) / PLAINLY, LEAST_SHARE, 1)
    return np.minimum(costs, UNKNOWN)[:, None] + np.maximum(costs - UNKNOWN, 0)[:, None] * shares


def disc_costs(episode: Episode, labs: Array, radii_mm: Array, sets: Sets) -> Array:
    """(discs, sets)"""
    nearest = gaps(labs, np.array(list(episode.labs.values()))).min(axis=1, initial=np.inf)
    # A disc that looks just like a known set is seldom of another.
    costs = np.tile(UNKNOWN * (1 + np.maximum(2 - (nearest[:, None] / NEARER_SET_GAP) ** 2, 0)), len(sets))
    for column, colour in enumerate(sets):
        if colour in episode.labs and colour is not None:
            gap = gaps(labs, episode.labs[colour])[:, 0]
            costs[:, column] = np.minimum((gap / OWN_SET_GAP) ** 2 + (gap**2 - nearest**2) / NEARER_SET_GAP**2, MOST)
        if isinstance(episode.board, CarromBoard):
            large = ((radii_mm / episode.board.disc_radius_mm - 1) / (STRIKER_SIZE - 1)).clip(0, 1) ** 2
            # Some play with a striker that is no larger than the coins.
            costs[:, column] += WRONG_SIZE * ((1 - large) / 2 if colour is Colour.STRIKER else large)
    return costs
