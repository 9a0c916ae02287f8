"""The discs that are known to lie on the board."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from calibration.arrays import Array
from referee.model.board import Board, Colour, Disc
from referee.model.observed import Observation, Palette, Settled, Shot
from vision.geometry import as_points, lengths
from vision.motion.foreground import Foreground
from vision.state.colours import Colours, colours_for

NO_ID = 0  # of a disc that has not come into play


@dataclass(frozen=True, eq=False)
class TrackedDisc:
    """A disc, and how it looks where it lies. Its place, error and visibility are in `disc`."""

    disc: Disc
    lab: Array
    radius_mm: float
    score: float = 1.0  # when it was last found in a new place
    placed: bool = True  # a hand put it here, and not a shot
    held: bool = False  # not in play: the striker, a disc that awaits its shot, or something at a hand's fingertips
    overlooked: int = 0  # readings in a row that had it in view and didn't find it
    colour_costs: Mapping[Colour, float] = field(default_factory=dict)  # against each set, over its resting places
    patch: Array | None = None  # see `Foreground.patches`; none until it has been in plain view here


class BoardState:
    def __init__(self, colours: Colours, discs: Sequence[TrackedDisc], first_id: int) -> None:
        self.colours, self.discs = colours, list(discs)
        self.contrasts: dict[Colour, Array] = {}  # how each set stands out from this board
        self.ids = itertools.count(first_id)

    @classmethod
    def resumed(cls, board: Board, log: Sequence[Observation]) -> "BoardState":
        """The board as a log left it."""
        palette = next((entry.colours for entry in reversed(log) if isinstance(entry, Palette)), ())
        boards = [e.after if isinstance(e, Shot) else e.discs for e in log if isinstance(e, Shot | Settled)]
        shot_discs = [entry.disc for entry in log if isinstance(entry, Shot)]
        colours = colours_for(board, palette)
        discs = [
            TrackedDisc(disc, colours.looks[disc.colour], board.disc_radius_mm, placed=False)
            for disc in (boards[-1] if boards else ())
            if disc.colour in colours.looks and disc.colour is not Colour.STRIKER
        ]
        return cls(colours, discs, 1 + max((disc.id for disc in itertools.chain(shot_discs, *boards)), default=NO_ID))

    @property
    def in_play(self) -> tuple[Disc, ...]:
        return tuple(each.disc for each in self.discs if not each.held)

    @property
    def faintest_contrast(self) -> float:
        """Of any set against this board; none until two sets are known."""
        return float(lengths(list(self.contrasts.values())).min()) if len(self.contrasts) > 1 else 0.0

    def places_mm(self) -> Array:
        return as_points([each.disc.at_mm for each in self.discs])

    def forget_places(self) -> None:
        """The view has changed, and the board may have turned in it."""
        self.discs = []
        self.colours.forget_seats()

    def remember_looks(self, seen: Foreground, in_view: Array) -> None:
        """Note how each disc in view stands out from the background as it now is."""
        places_mm, by_set = self.places_mm(), defaultdict(list)
        self.discs = [
            replace(each, patch=patch) if shows else each
            for each, patch, shows in zip(self.discs, seen.patches(places_mm), in_view, strict=True)
        ]
        for each, contrast, shows in zip(self.discs, seen.face_contrast(places_mm), in_view, strict=True):
            if shows and each.disc.id != NO_ID:
                by_set[each.disc.colour].append(contrast)
        self.contrasts |= {colour: np.median(contrasts, axis=0) for colour, contrasts in by_set.items()}
