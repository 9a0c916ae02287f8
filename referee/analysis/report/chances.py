"""An estimate of each side's chance of winning the round. A tie counts as a share of a win.

Each side's strength is a weighted sum of features of the situation, and the chances are the strengths' softmax: with
two sides, that is logistic regression. `python -m tools.analysis.fit_chances` fits the weights on simulated matches.
"""

from math import dist, exp, log, sqrt

from referee.analysis.report.weights import WEIGHTS
from referee.analysis.shots.situations import CarromSituation, CrokinoleSituation, Situation
from referee.model.board import Colour
from referee.model.match import Queen
from referee.model.settings import Style
from referee.rules.carrom.points import WORTH
from referee.rules.crokinole.zones import RING_POINTS

Features = dict[str, float]

STAGES = (1, 2, 4, 8)  # crokinole has weights for up to this many shots left in the round, and for more
NEAR_POCKET_MM = 130.0


def chances(situation: Situation) -> tuple[float, ...]:
    if situation.is_over:
        return shares_of_the_win(situation)
    model, each_side = features(situation)
    strengths = [sum(WEIGHTS[model][name] * amount for name, amount in side.items()) for side in each_side]
    odds = [exp(strength - max(strengths)) for strength in strengths]
    return tuple(each / sum(odds) for each in odds)


def shares_of_the_win(over: Situation) -> tuple[float, ...]:
    totals = over.totals
    if isinstance(over, CarromSituation) and over.result and over.rules.style is not Style.POINTS:
        totals = over.result
    return tuple(1 / totals.count(total) if total == max(totals) else 0.0 for total in totals)


def features(situation: Situation) -> tuple[str, list[Features]]:
    """The name of the weights that apply, and each side's features."""
    sides = range(len(situation.totals))
    if isinstance(situation, CrokinoleSituation):
        most = next((most for most in STAGES if sum(situation.left) <= most), None)
        model = f"crokinole, up to {most} left" if most else "crokinole, early"
        return model, [_crokinole(situation, side) for side in sides]
    if None in situation.ledger.colours:
        return "carrom, for points", [_carrom_points(situation, side) for side in sides]
    return "carrom", [_carrom_race(situation, side) for side in sides]


def _crokinole(situation: CrokinoleSituation, side: int) -> Features:
    """What is still to come adds up as a random walk does, so every feature is over the root of the shots left."""
    worth, to_play = situation.worth[side], side == situation.side
    opposing = [points for other, theirs in enumerate(situation.worth) if other != side for points in theirs]
    counts = {
        "20s": situation.twenties[side],
        **{f"{points}s": worth.count(points) for points in RING_POINTS},
        "discs left": situation.left[side],  # with the next, this tells who has the hammer
        "to play": to_play,
        "to play at an open board": to_play and not opposing,
        "to play at a 15": to_play and RING_POINTS[0] in opposing,
    }
    return {name: count / sqrt(sum(situation.left)) for name, count in counts.items()}


def _carrom_race(situation: CarromSituation, side: int) -> Features:
    ledger, to_play = situation.ledger, side == situation.side
    needed = [ledger.left[colour] + owed for colour, owed in zip(ledger.colours, ledger.owed, strict=True) if colour]
    own = [disc for disc in situation.discs if disc.colour is ledger.colours[side]]
    near = sum(any(dist(disc.at_mm, at) < NEAR_POCKET_MM for at in situation.board.pockets_mm) for disc in own)
    spread = sqrt(1 + sum(needed) + ledger.left[Colour.QUEEN])
    return {
        "coins to pocket": needed[side] / spread,
        "log of coins to pocket": log(1 + needed[side]),
        "coins near a pocket": near / spread,
        "to play": to_play / spread,
        "to play at the last coin": to_play and needed[side] <= 1 and ledger.queen is not Queen.ON_BOARD,
        "to play at the queen": to_play and needed[side] <= 1 and ledger.queen is Queen.ON_BOARD,
    }


def _carrom_points(situation: CarromSituation, side: int) -> Features:
    ledger, to_play = situation.ledger, side == situation.side
    queen = 0 if ledger.queen is Queen.COVERED else situation.rules.queen_points
    spread = sqrt(1 + sum(worth**2 * ledger.left[coin] for coin, worth in WORTH.items()) + queen**2)
    return {
        "points": situation.totals[side] / spread,
        "to play": to_play / spread,
        "to cover the queen": (to_play and ledger.queen is Queen.TO_COVER) * queen / spread,
    }
