"""Examples of how each kind of piece looks on a table. They are heeded only where the pieces in view look like them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Array
from referee.model.board import Colour
from vision.state.reading import COLOURS

SCATTER = np.array([0.12, 0.05, 0.05, 0.04])  # of one set from match to match: log brightness, two hues and log radius
LIKE = 3.0  # in those: a piece that is further from every example is none of these pieces
SIDE_LIKE = 2.5  # and the same for the usual looks of two whole sides
LEAST_OF_A_SIDE = 3  # examples
MOST_ALIKE = 0.75  # of the pieces in view, for the examples to be of the set in use
LEAST_PIECES = 6  # fewer can't tell one set from another
LEAST_CHANCE = 0.02  # that the large net's answer is wrong however sure it seems
NET_WEIGHT = 0.7  # of the net's log odds beside the examples', which are of this very set
SIDES = {Colour.WHITE: Colour.BLACK, Colour.FIRST: Colour.SECOND}
OTHER_SIDE = SIDES | {second: first for first, second in SIDES.items()}
PLAINLY_DARKER = 0.75  # in log brightness: no set's white is so much darker than its black


@dataclass(frozen=True, eq=False)
class Examples:
    kinds: tuple[Colour, ...]
    looks: Array  # (examples, 4), as `looks_of` gives them
    lesson: str = ""  # names the correction that they come from, if the table's check did not give them

    def distances(self, looks: Array) -> Array:
        """(looks, examples), in the scatter of one set."""
        return unlikeness(looks[:, None], self.looks)

    def usual(self, kind: Colour) -> Array | None:
        own = self.looks[[each is kind for each in self.kinds]]
        return np.median(own, axis=0) if len(own) else None

    def are_of(self, looks: Array) -> bool:
        """Whether most of these pieces look like an example, and each side as a whole looks as it did.

        Sizes are left out, since a crowd spoils them.
        """
        distances = unlikeness(looks[:, None, :3], self.looks[:, :3])
        alike, kinds = distances.min(axis=1) < LIKE, np.array(self.kinds)[distances.argmin(axis=1)]
        sides = [side for side in OTHER_SIDE if self.kinds.count(side) >= LEAST_OF_A_SIDE and side in kinds]
        if alike.mean() < MOST_ALIKE or len(sides) < 2:
            return False
        now = np.array([np.median(looks[kinds == side], axis=0) for side in sides])
        then = np.array([self.usual(side) for side in sides])
        return bool((unlikeness(now[:, :3], then[:, :3]) < SIDE_LIKE).all())

    def chances(self, looks: Array, by_net: Array) -> Array:
        """The large net's chances of each kind, (pieces, COLOURS), after the examples have had their say.

        The net tells the sides apart better than it knows which is which, so they are first swapped if that fits.
        """
        likeness = np.exp(-(self.distances(looks) ** 2) / 2)
        own = np.array([[kind is each for each in COLOURS] for kind in self.kinds])
        votes = likeness @ (own / np.maximum(own.sum(axis=0), 1)) + np.exp(-(LIKE**2) / 2)
        votes /= votes.sum(axis=1, keepdims=True)
        swapped = by_net[:, [COLOURS.index(OTHER_SIDE.get(kind, kind)) for kind in COLOURS]]
        by_net = max(by_net, swapped, key=lambda each: float((each * votes).sum()))
        both = (by_net + LEAST_CHANCE) ** NET_WEIGHT * votes * (by_net.any(axis=0) | own.any(axis=0))
        return both / both.sum(axis=1, keepdims=True)


def looks_of(detections: Array) -> Array:
    """(detections, 4): each one's look against the surface, from which the light drops out; and its size."""
    return np.column_stack([detections["look"], np.log(detections["fitted_radius_mm"])]).astype(float)


def unlikeness(one: Array, other: Array) -> Array:
    """How far apart looks are, along the last axis, in the scatter of one set."""
    return np.linalg.norm((one - other) / SCATTER[: one.shape[-1]], axis=-1)


def as_corrected(read: Examples, corrected: Sequence[Colour], lesson: str) -> Examples:
    """The pieces of a board as the camera `read` them, with the kinds that people have given them.

    A piece that looks like the rest of its side, and is moved to the other, shows that the sides were swapped whole.
    """
    kinds = list(corrected)
    for was, now, look in zip(read.kinds, corrected, read.looks, strict=True):
        own, other = read.usual(was), read.usual(now)
        if now is OTHER_SIDE.get(was) and own is not None and other is not None:
            from_own, from_other = unlikeness(look, np.array([own, other]))
            darker_by = (other[0] - own[0]) * (1 if now in SIDES else -1)
            if from_own < LIKE / 2 and from_other > LIKE and darker_by < PLAINLY_DARKER:
                pairs = zip(read.kinds, corrected, strict=True)
                kinds = [OTHER_SIDE.get(one, one) if one is two else two for one, two in pairs]
    return Examples(tuple(kinds), read.looks, lesson)
