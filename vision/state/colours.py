"""Learns how each set of discs looks on this table, and says how well something fits each.

A set has *traits*: the motion net's look (log brightness and two hues, against the surface), the Lab colour of a disc
at rest, and its size. Each trait is known to within an error, which shrinks with every clear look at one of its discs.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Array
from referee.model.board import Board, CarromBoard, Colour
from vision.detection.colours import from_code, to_code, to_lab
from vision.state.reading import COLOURS

LOOK, LAB, SIZE = (
    slice(0, 3),
    slice(3, 6),
    slice(6, 7),
)  # the last is the logarithm of the radius, against the usual one

# How far one set's discs scatter: half as much again as on simulated tables, since real light is less even.
LOOK_SCATTER = np.array([0.9, 0.5, 0.5])  # in the errors that the net gives
REST_SCATTER = np.array([5.0, 2.5, 2.5, 0.04])  # of Lab, and of the size that is fitted to a disc at rest
FREEDOM = 4  # of Student's distribution: glare can make any disc look like any other
DRIFT = 0.03  # by which a set may change between two looks at it, as a share of how much sets differ
MOST_COST = 10.0  # of any one look
SEAT_DEG = 44.0  # shots whose bearings differ by less are one player's
OTHER_SEAT = 4.0  # the log odds against a player shooting another set than last time, or the next player the same set
NEW_SET = (0.0, 0.5, 8.0)  # the log odds against meeting a first, a second and a third set
SWAPPED = 6.0  # and against a set having been swapped for other discs


@dataclass(frozen=True)
class Traits:
    means: Array
    errors: Array  # standard deviations; infinite for what was not seen

    def with_seen(self, seen: "Traits") -> "Traits":
        """A Kalman filter's step."""
        own = self.errors**2 + (DRIFT * UNMET.errors) ** 2
        gains = own / (own + seen.errors**2)
        return Traits(self.means + gains * (seen.means - self.means), np.sqrt(own * (1 - gains)))


UNMET = Traits(np.array([-0.5, 0.1, 0, 42, 10, 8, 0]), np.array([0.6, 0.35, 0.35, 24, 24, 24, 0.06]))
CARROM_SETS = {  # roughly, before any coin has been seen
    Colour.WHITE: Traits(np.array([0.0, 0, 0, 70, 5, 18, 0]), UNMET.errors * 0.6),
    Colour.BLACK: Traits(np.array([-1.0, -0.1, 0.15, 20, 2, 2, 0]), UNMET.errors * 0.6),
    Colour.QUEEN: Traits(np.array([-0.5, 0.55, 0.05, 42, 45, 22, 0]), UNMET.errors * 0.6),
    Colour.STRIKER: Traits(np.array([*UNMET.means[:-1], 0.27]), np.array([*UNMET.errors[:-1], 0.12])),
}
CROKINOLE_SETS = (Colour.FIRST, Colour.SECOND, Colour.THIRD)


class Sets:
    def __init__(self, board: Board, palette: Sequence[tuple[Colour, str]] = ()) -> None:
        self.is_carrom, self._radius_mm = isinstance(board, CarromBoard), board.disc_radius_mm
        self.traits = dict(CARROM_SETS) if self.is_carrom else {}
        self.labs: dict[Colour, Array] = {}  # for showing, of each set that has been seen
        for colour, code in palette:
            self.labs[colour], seen = to_lab(from_code(code)), Traits(np.zeros(7), np.full(7, np.inf))
            seen.means[LAB], seen.errors[LAB] = self.labs[colour], REST_SCATTER[:3]
            self.traits[colour] = self.traits.get(colour, UNMET).with_seen(seen)
        self._seats: list[tuple[float, Colour]] = []  # the bearing of each, and what it last shot; the latest first

    @property
    def in_question(self) -> list[Colour]:
        """The sets that a disc may be of: those that have been met, and in crokinole the next."""
        return list(self.traits) if self.is_carrom else list(CROKINOLE_SETS[: len(self.traits) + 1])

    def palette(self) -> tuple[tuple[Colour, str], ...]:
        return tuple((colour, to_code(lab)) for colour, lab in self.labs.items())

    def forget_seats(self) -> None:
        self._seats = []

    def costs(self, sightings: Sequence[Array], is_grey: bool = False) -> Array:
        """(sightings, sets in question): the log odds against each being of each set, less those of its likeliest.

        A sighting is some blobs of one disc, or its detection.
        """
        sets = [self.traits.get(colour, UNMET) for colour in self.in_question]
        costs = self._misfits([self._traits_of(each, is_grey) for each in sightings], sets)
        columns = [COLOURS.index(colour) for colour in self.in_question]
        for row, each in zip(costs, sightings, strict=True):
            if self.is_carrom and "chances" in (each.dtype.names or ()) and each["chances"].any():
                row -= np.log(each["chances"][0, columns] + np.exp(-MOST_COST / 2))
        return np.minimum(costs - costs.min(axis=1, keepdims=True), MOST_COST)

    def meeting_costs(self) -> Array:
        """For each set in question, the log odds against a new disc being the first of it."""
        return np.array([0 if each in self.traits else NEW_SET[len(self.traits)] for each in self.in_question])

    def learn(self, colour: Colour, sighting: Array, afresh: bool = False) -> None:
        """From some blobs of a disc of this set, or its detection."""
        unmet = CARROM_SETS.get(colour, UNMET)
        seen = self._traits_of(sighting, is_grey=False)
        self.traits[colour] = (unmet if afresh else self.traits.get(colour, unmet)).with_seen(seen)
        if np.isfinite(seen.errors[LAB]).all():
            self.labs[colour] = self.traits[colour].means[LAB]

    def teach(self, detections: Array) -> None:
        """Learn the sets from the large net's word. Carrom's are learned afresh from a board with enough to compare."""
        kinds, first_board = detections["chances"].argmax(axis=1), not self.labs
        for colour in CARROM_SETS if self.is_carrom else CROKINOLE_SETS[: 2 * first_board]:
            own = detections[(kinds == COLOURS.index(colour)) & (detections["chances"].max(axis=1) > 0.5)]
            if len(own) and (colour not in self.labs or (colour is not Colour.STRIKER and len(detections) > 12)):
                usual = np.abs(own["lab"] - np.median(own["lab"], axis=0)).sum(axis=1).argsort()
                for number, index in enumerate(usual[: len(own) // 2 + 1].tolist()):
                    self.learn(colour, own[[index]], afresh=number == 0)

    def shot_costs(
        self, sighting: Array, bearing_deg: float, lying: Collection[Colour], is_grey: bool
    ) -> dict[tuple[Colour, bool], float]:
        """The log odds against each set for a crokinole shot's disc, by its look and its seat.

        Each key also says whether the set would have been swapped for other discs, which it can't be while some of
        it is `lying` on the board.
        """
        options = [(each, False) for each in self.in_question]
        options += [(each, True) for each in self.traits if each not in lying]
        sets = [UNMET if swapped else self.traits.get(colour, UNMET) for colour, swapped in options]
        misfits = self._misfits([self._traits_of(sighting, is_grey)], sets)[0]
        own = next((colour for seat_deg, colour in self._seats if _is_one_seat(seat_deg, bearing_deg)), None)
        last = self._seats[0][1] if self._seats else None
        may_be_third = own is None and len(self._seats) == 2
        costs = {}
        for (colour, swapped), cost in zip(options, misfits.tolist(), strict=True):
            if colour not in self.traits:
                cost += NEW_SET[len(self.traits)] / (2 if may_be_third else 1)
            is_unusual = colour is not own if own else colour is last
            if is_unusual and len(self.traits) == 1 and own is None:
                cost += OTHER_SEAT  # however alike the two sets look, the second player has the other
            costs[colour, swapped] = cost + (SWAPPED if swapped else 0) + (OTHER_SEAT if is_unusual else 0)
        return {option: cost - min(costs.values()) for option, cost in costs.items()}

    def note_seat(self, bearing_deg: float, colour: Colour) -> None:
        """A new player who seems to have the last player's set was more likely misread, and gets no habit of it."""
        others = [seat for seat in self._seats if not _is_one_seat(seat[0], bearing_deg)]
        if others != self._seats or not others or others[0][1] is not colour:
            self._seats = [(bearing_deg, colour), *others]

    def _traits_of(self, sighting: Array, is_grey: bool) -> Traits:
        """The errors of a disc's blobs are much alike, so the plainest one counts."""
        errors = sighting["look_error"] * np.where(sighting["held"] > -1, 2, 1)  # fingers shade a disc, and tint it
        blob = sighting[errors.argmin()]
        error, seen = float(errors.min()), Traits(np.zeros(7), np.full(7, np.inf))
        seen.means[LOOK], seen.errors[LOOK] = blob["look"], error * LOOK_SCATTER
        seen.means[SIZE], seen.errors[SIZE] = np.log(blob["radius_mm"] / self._radius_mm), REST_SCATTER[3] + error / 3
        if "lab" in (sighting.dtype.names or ()) and blob["lab"][0] > 0:
            # What makes the net unsure of a look, such as glare or a finger, spoils the picture's colour too.
            seen.means[LAB], seen.errors[LAB] = blob["lab"], REST_SCATTER[:3] * max(1.0, 7 * error)
            seen.means[SIZE], seen.errors[SIZE] = np.log(blob["fitted_radius_mm"] / self._radius_mm), REST_SCATTER[3]
        if is_grey:
            seen.errors[[1, 2, 4, 5]] = np.inf
        return seen

    def _misfits(self, seen: Sequence[Traits], sets: Sequence[Traits]) -> Array:
        """(seen, sets): negative log likelihoods. A look and a Lab colour say much the same, so they share one vote."""
        means, errors = (np.reshape([getattr(each, name) for each in seen], (-1, 1, 7)) for name in ("means", "errors"))
        known = np.isfinite(errors)
        variances = np.where(known, errors**2 + np.array([each.errors for each in sets]) ** 2, 1)
        squares = known * (means - np.array([each.means for each in sets])) ** 2 / variances

        def cost(part: slice) -> Array:
            freedom = FREEDOM + known[..., part].sum(axis=-1)
            return (
                np.log(variances[..., part]).sum(axis=-1)
                + freedom * np.log1p(squares[..., part].sum(axis=-1) / FREEDOM)
            ) / 2

        colour = np.where(known[..., LAB.start], (cost(LOOK) + 2 * cost(LAB)) / 2.5, cost(LOOK))
        return colour + cost(SIZE) if self.is_carrom else colour


def _is_one_seat(one_deg: float, other_deg: float) -> bool:
    return abs((one_deg - other_deg + 180) % 360 - 180) < SEAT_DEG
