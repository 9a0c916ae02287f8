"""Learns the sets' colours from the play."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from copy import deepcopy
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from referee.model.board import Board, CarromBoard, Colour
from vision.detection.colours import gaps as lab_gaps
from vision.detection.colours import middles, split, to_code, to_lab
from vision.detection.found import LIKELY, Sighting
from vision.detection.opening import FULL_SET
from vision.detection.sorting import STRIKER_SIZE, sort_kinds
from vision.frame import Frame

MEMORY = 0.2  # the weight of each new sample
OTHER_SET = 24.0  # a disc this far from every known colour belongs to a new set
OTHER_SET_NEW_SEAT = 10.0  # far less will do for the first shot from a new seat
THIRD_SET = 22.0
GLARE_LAB, WASHED_SHARES = np.array([100.0, 0, 0]), (0, 0.15, 0.3, 0.45, 0.6)  # of the way to it
SEAT_DEG = 44.0  # shots whose bearings differ by less are one player's
SEAT_HABIT = 12.0  # the colour gap that a seat's last colour is worth; twice that for a disc seen only on the move
AIM_WEIGHT = 0.4  # of a look at the aim, where fingers shade the disc, against one at rest, which may be in glare
FEWEST_TO_MEASURE = 4  # pieces, of which most must be coins
COLOURLESS_LEVELS = 2.5  # between the channels of nine pixels in ten: a score bug may keep its colour
NO_STRIKER = 8.0  # the colour gap that a coin-sized disc has to overcome to be the striker


def colour_gaps(these: Sequence[ArrayLike | None], those: Sequence[ArrayLike]) -> Array:
    """Between Lab colours; none from a colour that is not known."""
    return np.nan_to_num(
        lab_gaps(np.array([np.full(3, np.nan) if lab is None else lab for lab in these]), np.array(those))
    )


class Colours(ABC):
    USUAL_SETS: int

    def __init__(self, board: Board, palette: Sequence[tuple[Colour, str]]) -> None:
        self._radius_mm = board.disc_radius_mm
        self.looks = {colour: _lab_of(code) for colour, code in palette}
        self._seats: list[tuple[float, Colour]] = []  # the bearing of each, and what it last shot; the latest first
        self._played, self._closed = set(self.looks), False
        self._in_colour: dict[Colour, Array] | None = None  # the looks, kept while the camera is grey

    def forget_seats(self) -> None:
        self._seats = []

    def without_new_sets(self) -> Self:
        """A copy that sorts discs only into the sets that have been met."""
        other = deepcopy(self)
        other._closed = True
        return other

    def palette(self) -> tuple[tuple[Colour, str], ...]:
        return tuple((colour, to_code(lab)) for colour, lab in (self.looks | (self._in_colour or {})).items())

    @property
    def is_grey(self) -> bool:
        return self._in_colour is not None

    def set_grey(self, is_grey: bool) -> None:
        """The camera has gone over to its night mode, or come back."""
        if is_grey and self._in_colour is None:
            self._in_colour, self.looks = self.looks, {colour: _grey_of(lab) for colour, lab in self.looks.items()}
        elif not is_grey and self._in_colour is not None:
            self.looks |= self._in_colour
            self._in_colour = None

    def meet_shot(self, rest_lab: Array, aim_lab: Array | None, bearing_deg: float, lying: Collection[Colour]) -> None:
        """Learn a set afresh if this disc shows that it has been swapped. `lying` are the sets on the board."""
        return None

    def meet_board(self, sightings: Sequence[Sighting]) -> None:
        """Forget the sets if this board shows that they have been swapped."""
        return None

    def learn(self, colour: Colour, lab: ArrayLike) -> None:
        look = self.looks.get(colour, np.array(lab))
        self.looks[colour] = look + MEMORY * (np.array(lab) - look)

    def gaps(self, lab: ArrayLike | None) -> dict[Colour, float]:
        return dict(zip(self.looks, colour_gaps([lab], list(self.looks.values()))[0].tolist(), strict=True))

    def may_be_a_disc(self, sighting: Sighting) -> bool:
        """Whether something new on the board has the colour of a set, the striker's size, or a set still to be met."""
        met_all = len(self.looks.keys() - {Colour.STRIKER}) >= self.USUAL_SETS
        return not met_all or self.is_striker(sighting) or min(self.gaps(sighting.even_lab).values()) < OTHER_SET

    def is_striker(self, sighting: Sighting) -> bool:
        return sighting.radius_mm > STRIKER_SIZE * self._radius_mm

    @abstractmethod
    def sort(self, sightings: Sequence[Sighting], known: Sequence[Colour | None], surface_lab: Array) -> list[Colour]:
        """The set of each disc on a board at rest, given those that are known already."""

    @abstractmethod
    def nearest(self, sighting: Sighting) -> Colour:
        """The set of one disc at rest."""

    @abstractmethod
    def of_shot(
        self, lab: Array | None, clear: bool, bearing_deg: float, aim_lab: Array | None = None
    ) -> tuple[Colour, bool]:
        """The set of a shot disc, and whether that is sure.

        `clear`: its colour was taken at rest, and not blurred. `aim_lab` is a second look, from before the flick.
        """


class CrokinoleColours(Colours):
    USUAL_SETS = 2
    SETS = (Colour.FIRST, Colour.SECOND, Colour.THIRD)

    def __init__(self, board: Board, palette: Sequence[tuple[Colour, str]]) -> None:
        super().__init__(board, palette)
        self._blurred: set[Colour] = set()  # seen only on the move so far, mixed with the surface

    def sort(self, sightings: Sequence[Sighting], known: Sequence[Colour | None], surface_lab: Array) -> list[Colour]:
        if sightings and not self.looks:
            sets = split(np.array([each.even_lab for each in sightings]), OTHER_SET)
            self.looks = dict(zip(self.SETS, middles(sets), strict=False))
        return [colour or self.nearest(s) for s, colour in zip(sightings, known, strict=True)]

    def of_shot(
        self, lab: Array | None, clear: bool, bearing_deg: float, aim_lab: Array | None = None
    ) -> tuple[Colour, bool]:
        near = [seat for seat in self._seats if _is_one_seat(seat[0], bearing_deg)]
        habit, gaps = near[0][1] if near else None, self.gaps(lab)
        gap, unplayed = min(gaps.values(), default=np.inf), [each for each in gaps if each not in self._played]
        if len(gaps) == 2 and unplayed and habit is None and clear and gap > OTHER_SET:
            colour, sure = min(unplayed, key=lambda each: gaps[each]), True  # that set was misread at rest
            del self.looks[colour]
        elif not self._closed and self._is_new_set(lab, gap, clear, new_seat=habit is None):
            colour, sure = self.SETS[len(self.looks)], lab is not None
        else:
            bonus = SEAT_HABIT * (1 if clear else 2)
            earlier = gaps if aim_lab is None else self.gaps(aim_lab)
            colour = min(
                gaps, key=lambda each: gaps[each] + AIM_WEIGHT * (earlier[each] - gaps[each]) - bonus * (each is habit)
            )
            sure = clear or (colour is habit if habit else lab is not None)
        if colour in self.looks and self._expects_second_set(new_seat=habit is None):
            return colour, sure  # it may yet prove to be of a set that looks much the same, so it teaches nothing
        if lab is not None and clear and colour in self._blurred:
            self._blurred.remove(colour)
            del self.looks[colour]
        elif not clear and colour not in self.looks:
            self._blurred.add(colour)
        if lab is not None and (clear or colour not in self.looks):
            self.learn(colour, lab)
        self.looks.setdefault(colour, np.array([50.0, 0, 0]))
        self._played.add(colour)
        self._seats = [(bearing_deg, colour), *(seat for seat in self._seats if seat not in near)]
        return colour, sure

    def meet_shot(self, rest_lab: Array, aim_lab: Array | None, bearing_deg: float, lying: Collection[Colour]) -> None:
        if len(self.looks) != self.USUAL_SETS or self._closed:
            return
        gap = min(min(self.gaps(lab).values()) for lab in (rest_lab, aim_lab) if lab is not None)
        # Glare may change one look at a disc, but not two in different places.
        if aim_lab is None and self._gap_in_glare(rest_lab) < OTHER_SET / 2:
            return
        own = [colour for seat_deg, colour in self._seats if _is_one_seat(seat_deg, bearing_deg)]
        may_be_third = not own and len(self._seats) >= self.USUAL_SETS
        free = [colour for colour in (*own, *self.looks) if colour not in lying]
        if gap > OTHER_SET and free and not may_be_third:
            self.looks[free[0]] = rest_lab

    def _gap_in_glare(self, lab: Array | None) -> float:
        washed = [look + share * (GLARE_LAB - look) for look in self.looks.values() for share in WASHED_SHARES]
        return float(colour_gaps([lab], washed).min())

    def _expects_second_set(self, new_seat: bool) -> bool:
        """Whether only one set has been met, and this shot comes from another seat than those before it."""
        return len(self.looks) == 1 and new_seat and bool(self._seats)

    def _is_new_set(self, lab: Array | None, gap: float, clear: bool, new_seat: bool) -> bool:
        if self._expects_second_set(new_seat):
            return gap > OTHER_SET_NEW_SEAT or not clear or bool(self._blurred)
        if len(self.looks) == 2:
            # In doubles the third seat is a partner's, whose disc may have stopped in glare.
            gap = self._gap_in_glare(lab)
            return new_seat and len(self._seats) == 2 and gap > THIRD_SET * (1 if clear else 1.6)
        return len(self.looks) < 2 and gap > OTHER_SET * (1 if clear else 1.6)

    def nearest(self, sighting: Sighting) -> Colour:
        lab = sighting.even_lab
        gaps = self.gaps(lab)
        if len(gaps) < 2 and min(gaps.values(), default=np.inf) > OTHER_SET:
            self.learn(self.SETS[len(gaps)], lab)
            gaps = self.gaps(lab)
        return min(gaps, key=lambda colour: gaps[colour])


class CarromColours(Colours):
    USUAL_SETS = 3

    def __init__(self, board: Board, palette: Sequence[tuple[Colour, str]]) -> None:
        super().__init__(board, palette)
        self._learned_from = FULL_SET if palette else 0  # the more coins there are to compare, the surer their kinds

    def meet_board(self, sightings: Sequence[Sighting]) -> None:
        coins = [each for each in sightings if each.score > LIKELY]
        if len(coins) >= FULL_SET - 1 and np.mean([self.may_be_a_disc(each) for each in coins]) < 2 / 3:
            self.looks, self._learned_from = {}, 0

    def sort(self, sightings: Sequence[Sighting], known: Sequence[Colour | None], surface_lab: Array) -> list[Colour]:
        if len(sightings) >= FEWEST_TO_MEASURE:
            self._radius_mm = float(np.median([each.radius_mm for each in sightings]))
        coins = sum(not self.is_striker(sighting) for sighting in sightings)
        one_colour = coins > 1 and not {Colour.WHITE, Colour.BLACK} <= self.looks.keys()
        if self._learned_from < min(coins, FULL_SET) or one_colour:
            kinds = sort_kinds(sightings, surface_lab)
            self.looks, self._learned_from = self.looks | kinds.looks, coins
            return kinds.colours
        return [colour or self.nearest(s) for s, colour in zip(sightings, known, strict=True)]

    def of_shot(
        self, lab: Array | None, clear: bool, bearing_deg: float, aim_lab: Array | None = None
    ) -> tuple[Colour, bool]:
        if lab is not None and clear:
            self.learn(Colour.STRIKER, lab)
        return Colour.STRIKER, True

    def nearest(self, sighting: Sighting) -> Colour:
        if self.is_striker(sighting):
            return Colour.STRIKER
        gaps = self.gaps(sighting.even_lab)
        return min(gaps, key=lambda colour: gaps[colour] + NO_STRIKER * (colour is Colour.STRIKER))


def colours_for(board: Board, palette: Sequence[tuple[Colour, str]] = ()) -> Colours:
    return (CarromColours if isinstance(board, CarromBoard) else CrokinoleColours)(board, palette)


def code_gap(one: str, other: str) -> float:
    return colour_gaps([_lab_of(one)], [_lab_of(other)]).item()


def is_colourless(frame: Frame) -> bool:
    return float(np.percentile(np.ptp(frame.colour(shrink=8)[::2, ::2], axis=2), 90)) < COLOURLESS_LEVELS


def _is_one_seat(one_deg: float, other_deg: float) -> bool:
    return abs((one_deg - other_deg + 180) % 360 - 180) < SEAT_DEG


def _grey_of(lab: Array) -> Array:
    bgr = cv2.cvtColor(np.array([[lab]], np.float32), cv2.COLOR_Lab2BGR)
    return to_lab(np.full(3, 255 * cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY).item()))


def _lab_of(code: str) -> Array:
    return to_lab(list(bytes.fromhex(code[1:]))[::-1])
