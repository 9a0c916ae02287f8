"""What is known of this table between two episodes: its discs, how each set looks, and how fast discs slow."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from calibration.arrays import Array
from referee.model.board import Board, Colour, Disc
from referee.model.observed import Observation, Palette, Settled, Shot
from vision.state.colours import MOST_COST, Sets
from vision.state.reading import DETECTION

CERTAIN = 20.0  # the log odds that a disc which has been seen to move is one
ONE_TOO_MANY = 5.0  # the log odds against a tenth coin of a colour, or a second queen
LOST_ONE = 3.0  # by which a new disc is likelier while one of its set is lost
REMEMBERED = 4  # places at which a disc's look is kept
CARROM_SET = {Colour.WHITE: 9, Colour.BLACK: 9, Colour.QUEEN: 1}


@dataclass(frozen=True, eq=False)
class KnownDisc:
    """A disc in play."""

    disc: Disc
    looks: Array  # of DETECTION: at its last few resting places, the latest last
    odds: float = CERTAIN  # the log odds that it is a disc at all
    placed: bool = False  # no shot left it here, and it was not on the first board: it may be about to be shot
    told: dict[Colour, float] = field(default_factory=dict)  # the log odds against each set, by other things than looks

    def seen_at(self, detection: Array, moved: bool) -> "KnownDisc":
        """With its latest look. A second opinion is kept through later readings of the same place."""
        latest = np.array([detection], DETECTION)
        if not moved and not latest["chances"].any():
            latest["chances"] = self.looks["chances"][-1]
        return replace(self, looks=np.concatenate([self.looks[: None if moved else -1], latest])[-REMEMBERED:])


class Inventory:
    def __init__(self, board: Board, log: Sequence[Observation] = ()) -> None:
        """As a log left it."""
        palette = next((entry.colours for entry in reversed(log) if isinstance(entry, Palette)), ())
        boards = [e.after if isinstance(e, Shot) else e.discs for e in log if isinstance(e, Shot | Settled)]
        shot_discs = [entry.disc for entry in log if isinstance(entry, Shot)]
        unknown = np.zeros(1, DETECTION)
        unknown["look_error"], unknown["radius_mm"] = 1, board.disc_radius_mm
        self.sets = Sets(board, palette)
        self.discs = [
            KnownDisc(disc, unknown, told={each: MOST_COST * (each is not disc.colour) for each in Colour})
            for disc in (boards[-1] if boards else ())
            if disc.colour in self.sets.traits and disc.colour is not Colour.STRIKER
        ]
        self.lost: Counter[Colour] = Counter()  # pieces that went from view on the board, or jumped off it
        self.slowings: list[float] = []  # the latest measures of the table's, in mm/s²
        self.ids = itertools.count(1 + max((disc.id for disc in itertools.chain(shot_discs, *boards)), default=0))

    @property
    def in_play(self) -> tuple[Disc, ...]:
        return tuple(each.disc for each in self.discs)

    def forget_places(self) -> None:
        """The view has changed, and the board may have turned in it."""
        self.discs, self.lost = [], Counter()
        self.sets.forget_seats()

    def colour_costs(self, discs: Sequence[KnownDisc], is_grey: bool = False) -> Array:
        """(discs, sets in question): the log odds against each being of each set, by all that has been seen of it."""
        sets = self.sets.in_question
        looks = [known.looks[index : index + 1] for known in discs for index in range(len(known.looks))]
        costs = np.zeros((len(discs), len(sets)))
        owners = np.repeat(np.arange(len(discs)), [len(known.looks) for known in discs])
        np.add.at(costs, owners, self.sets.costs(looks, is_grey))
        for row, known in zip(costs, discs, strict=True):
            row += [known.told.get(each, 0) if each in self.sets.traits else np.inf for each in sets]
        return np.minimum(costs - costs.min(axis=1, keepdims=True), np.where(np.isfinite(costs), 2 * MOST_COST, np.inf))

    def newcomer_costs(self) -> Array:
        """For each set in question, what its count adds to the log odds against one more of it."""
        counts = Counter(each.disc.colour for each in self.discs)
        sets = self.sets.in_question
        full = [counts[each] >= CARROM_SET.get(each, np.inf) for each in sets]
        return (
            self.sets.meeting_costs()
            + ONE_TOO_MANY * np.array(full)
            - LOST_ONE * np.array([self.lost[each] > 0 for each in sets])
        )

    def sorted_into_sets(self, discs: Sequence[KnownDisc], is_grey: bool) -> list[KnownDisc]:
        """Each with its likeliest colour, and without those that more likely are none. A set has only so many."""
        if not discs:
            return []
        sets = self.sets.in_question
        costs = self.colour_costs(discs, is_grey)
        # A disc keeps its colour until there is a plain reason to change it.
        costs += [[2.0 * (colour is not each.disc.colour) for colour in sets] for each in discs]
        chosen = [
            sets[column] if each.odds > 0 else None for each, column in zip(discs, costs.argmin(axis=1), strict=True)
        ]
        if any(count > CARROM_SET.get(colour, np.inf) for colour, count in Counter(filter(None, chosen)).items()):
            chosen = self._within_the_set(discs, costs)
        return [
            replace(each, disc=replace(each.disc, colour=colour))
            for each, colour in zip(discs, chosen, strict=True)
            if colour
        ]

    def _within_the_set(self, discs: Sequence[KnownDisc], costs: Array) -> list[Colour | None]:
        from scipy.optimize import linear_sum_assignment  # see `vision.tracking.flow` on importing it here

        sets = self.sets.in_question
        places = [(colour, 0.0) for colour in sets for _ in range(CARROM_SET.get(colour, 1))]
        places += [(colour, 1.5 * MOST_COST) for colour in sets for _ in discs]  # a spare coin, or a second set
        kept = costs[:, [sets.index(colour) for colour, _ in places]] + [extra for _, extra in places]
        dropped = np.tile([[each.odds] for each in discs], len(discs))
        columns = linear_sum_assignment(np.hstack([np.minimum(kept, 1e3), dropped]))[1]
        return [places[column][0] if column < len(places) else None for column in columns.tolist()]
