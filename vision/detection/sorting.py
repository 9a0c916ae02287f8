"""Sorts the discs of one picture into crokinole's sides or carrom's kinds, knowing nothing of the sets beforehand."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Array
from referee.model.board import Colour
from referee.text.colours import CROKINOLE_COLOURS
from vision.detection.colours import gaps, middles, split
from vision.detection.found import Sighting
from vision.detection.opening import FULL_SET

UNMISTAKABLE = 34.0  # a gap between two groups that no light explains
TORN = 0.7  # a disc is in doubt if its set's colour is no nearer than this share of the way to the next
DARK_SET = 45.0  # the L* under which the only set in view is taken for the darker of the two
STRIKER_SIZE = 1.14  # in coins: the smallest striker
SAME_SIZE = 0.95
LONE_COIN_MM = 16.5  # the radius to go by when there are few other pieces to compare
QUEEN_REDNESS = 0.16
TWO_WOODS = 13.0  # brown and black coins can be this alike
ONE_SET = 11  # coins, with a spare and a misread; more are of two colours, however alike
CLEAN = 0.9  # the share of the variance that a split into two tight sets explains
LIGHTNESS_STEP = 40.0  # makes a ratio of lightness count like a difference in hue
ODD_HUE = 22.0  # no coin is this green or this blue
PATTERNED = 16.0  # nor has so unlike a middle and border
BLACK_SHARE = 0.56  # of the surface's lightness: coins of one colour are black if darker than this


@dataclass(frozen=True)
class Sorted:
    colours: list[Colour]  # one for each disc
    doubtful: list[bool]
    looks: dict[Colour, Array]  # the Lab colour of each set that was seen


def sort_sides(discs: Sequence[Sighting], spare: Sequence[Sighting] = ()) -> Sorted:
    """Crokinole's sets, the lightest first. `spare` discs, as in the ditch, help where those in play leave doubt."""
    labs = _labs(discs)
    groups = split(labs)
    if len(groups) == 2 and gaps(*middles(groups)).item() > UNMISTAKABLE:
        thirds = [split(group) for group in groups]
        groups = next(([*two, groups[1 - at]] for at, two in enumerate(thirds) if _two_more_sets(two)), groups)
    elif spare and len(wider := split(_labs([*discs, *spare]))) >= len(groups):
        groups = wider
    looks = sorted(middles(groups), key=lambda lab: -lab[0]) if len(groups[0]) else []
    alone_and_dark = len(looks) == 1 and bool(looks[0][0] < DARK_SET)
    return _nearest(labs, dict(zip(CROKINOLE_COLOURS[alone_and_dark:], looks, strict=False)))


def sort_kinds(discs: Sequence[Sighting], surface_lab: Array) -> Sorted:
    """Carrom's striker by its size, the queen by her redness, and white as the lighter or browner of the rest."""
    labs = _labs(discs)
    named = dict.fromkeys(_strikers(discs), Colour.STRIKER)
    coins = [index for index in range(len(discs)) if index not in named]
    if coins:
        reds = redness(labs[coins])
        tint = np.median(np.maximum(reds, -0.05)) if len(coins) > 2 else 0  # a pink light reddens every coin
        if reds.max() - tint > QUEEN_REDNESS:
            named[coins.pop(int(reds.argmax()))] = Colour.QUEEN
    rest = _nearest(labs[coins], _white_and_black(labs[coins], surface_lab))
    if len(coins) == FULL_SET - 1 and 2 * rest.colours.count(Colour.WHITE) != len(coins):
        rest = _halved(labs[coins], rest)
    colours = dict(zip(coins, rest.colours, strict=True)) | named
    doubtful = dict(zip(coins, rest.doubtful, strict=True))
    looks = rest.looks | {colour: labs[index] for index, colour in named.items()}
    everyone = range(len(discs))
    return Sorted([colours[index] for index in everyone], [doubtful.get(index, False) for index in everyone], looks)


def redness(lab: Array) -> Array:
    """About the same for a red in any light, and near zero for brown."""
    return (lab[..., 1] - 0.8 * np.maximum(lab[..., 2], 0)) / (lab[..., 0] + 30)


def _labs(discs: Sequence[Sighting]) -> Array:
    return np.reshape([disc.even_lab for disc in discs], (-1, 3))


def _two_more_sets(groups: list[Array]) -> bool:
    """One odd disc is more likely in glare than of a third set."""
    return len(groups) == 2 and min(map(len, groups)) > 1 and gaps(*middles(groups)).item() > UNMISTAKABLE


def _nearest(labs: Array, looks: dict[Colour, Array]) -> Sorted:
    if not len(labs):
        return Sorted([], [], looks)
    apart = gaps(labs, list(looks.values()))
    ranked = np.sort(np.column_stack([apart, np.full(len(labs), np.inf)]))
    colours = [list(looks)[index] for index in apart.argmin(axis=1)]
    return Sorted(colours, (ranked[:, 0] > np.minimum(TORN * ranked[:, 1], UNMISTAKABLE)).tolist(), looks)


def _strikers(discs: Sequence[Sighting]) -> list[int]:
    """The one that is larger than the rest, or failing that the one that looks as no coin does."""
    if not discs:
        return []
    labs, radii = _labs(discs), np.array([disc.radius_mm for disc in discs])
    others = np.sort(radii)[:-1]
    size = radii / np.median(others if len(others) > 2 else [*others, max(others.max(initial=0), LONE_COIN_MM)])
    large = (size > STRIKER_SIZE) & (radii > SAME_SIZE * radii.max())  # each player may have brought one
    nearest_gap = (gaps(labs, labs) + np.diag(np.full(len(labs), np.inf))).min(axis=1)
    odd = np.maximum(-labs[:, 1], -labs[:, 2]) > ODD_HUE
    odd |= np.array([disc.pattern for disc in discs]) > PATTERNED
    odd |= (size > (1 + STRIKER_SIZE) / 2) & (radii == radii.max()) & (len(others) > 3)
    return np.flatnonzero(large if large.any() else odd & (nearest_gap > TWO_WOODS))[:2].tolist()


def _parted(values: Array) -> tuple[float, Array]:
    """Otsu's split into low and high: the share of the variance that it explains, and which values are high."""
    splits = [values > value for value in np.unique(values)[:-1]]
    between = [high.var() * (values[high].mean() - values[~high].mean()) ** 2 for high in splits]
    if not splits:
        return 0.0, np.ones(len(values), bool)
    return float(max(between) / values.var()), splits[int(np.argmax(between))]


def _keys(labs: Array) -> tuple[Array, Array]:
    """Two measures by which white coins lie above black ones: fairness, and brownness."""
    lightness, ruddiness, warmth = labs.T
    return LIGHTNESS_STEP * np.log(lightness + 16) + warmth, warmth + ruddiness / 2


def _halved(labs: Array, by_look: Sorted) -> Sorted:
    """A whole set has as many white coins as black, unless they plainly say otherwise."""
    if max(_parted(key)[0] for key in _keys(labs)) > CLEAN:
        return by_look
    key = max(_keys(labs), key=lambda each: np.abs(each - np.median(each)).mean() / (each.std() + 1e-9))
    lighter = key > np.median(key)
    if not lighter.any():
        return by_look
    colours = [Colour.WHITE if light else Colour.BLACK for light in lighter]
    doubtful = [ours is not theirs for ours, theirs in zip(colours, by_look.colours, strict=True)]
    return Sorted(
        colours,
        doubtful,
        dict(zip((Colour.WHITE, Colour.BLACK), middles([labs[lighter], labs[~lighter]]), strict=True)),
    )


def _white_and_black(labs: Array, surface_lab: Array) -> dict[Colour, Array]:
    """Dirt and glare spread each set widely, so they are parted where the step from coin to coin is largest."""
    if not len(labs):
        return {}
    warmth, (fairness, brownness) = labs[:, 2], _keys(labs)
    cleanness, lighter = max(map(_parted, (fairness, brownness)), key=lambda each: each[0])
    if (len(labs) > ONE_SET and not lighter.all()) or (cleanness > CLEAN and 2 < lighter.sum() < len(labs) - 2):
        white, black = middles([labs[lighter], labs[~lighter]])
        if len(labs) > ONE_SET or gaps(white, black).item() > TWO_WOODS:
            return {Colour.WHITE: white, Colour.BLACK: black}
    darker = np.arange(1, len(labs))
    evenness = np.minimum(darker, darker[::-1]) ** 0.25  # one odd piece doesn't make a set while there are two
    # Brown and grey sets can be equally light, and then only warmth parts them.
    key = max(fairness, warmth, key=lambda each: (np.diff(np.sort(each)) * evenness).max(initial=0))
    order, steps = np.argsort(key), np.diff(np.sort(key))
    if steps.max(initial=0) > TWO_WOODS:
        black, white = middles(np.split(labs[order], [np.argmax(steps * evenness) + 1]))
        if white[0] > BLACK_SHARE * surface_lab[0] or white[2] - black[2] > TWO_WOODS / 2:
            return {Colour.WHITE: white, Colour.BLACK: black}
    look = np.median(labs, axis=0)
    return {Colour.BLACK if look[0] < BLACK_SHARE * surface_lab[0] else Colour.WHITE: look}
