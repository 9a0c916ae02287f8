"""The shapes and figures that the report and the advice are drawn with."""

from cmath import phase
from collections.abc import Sequence
from itertools import groupby
from math import degrees
from typing import NamedTuple

from referee.analysis.report.swings import Swing
from referee.model.match import Match
from webui import drawings
from webui.drawings import Json

WIDTH, HEIGHT = 1000, 100  # of the graph of chances, which the page stretches
EDGE_S = 1.0  # a round is drawn from this long before its first shot until this long after its last


class Band(NamedTuple):
    """One side's chance through one round."""

    side: int
    points: str  # of an SVG polygon


def chance_bands(swings: Sequence[Swing], span_s: tuple[float, float]) -> list[Band]:
    """Stacked, with the first side at the top. Each reaches down to the bottom, and the next is painted over it."""
    bands = []
    for _, of_round in groupby((swing for swing in swings if swing.before), lambda swing: swing.turn.round.id):
        own = list(of_round)
        steps = [(own[0].shot.t - EDGE_S, own[0].before)]
        for swing in own:
            steps += [(swing.shot.t, swing.before), (swing.shot.rest_t, swing.after)]
        steps.append((own[-1].shot.rest_t + EDGE_S, own[-1].after))
        across = [(graph_x(t, span_s), chances) for t, chances in steps if chances]
        for side in range(len(across[0][1])):
            top = [f"{x},{HEIGHT * sum(chances[:side]):.1f}" for x, chances in across]
            bands.append(Band(side, " ".join([f"{across[0][0]},{HEIGHT}", *top, f"{across[-1][0]},{HEIGHT}"])))
    return bands


def graph_x(t: float, span_s: tuple[float, float]) -> float:
    return round(WIDTH * min(max((t - span_s[0]) / (span_s[1] - span_s[0] or 1), 0), 1), 1)


def board_from_seat(match: Match, seat: complex) -> Json:
    """With the shooter at the bottom, so that their left is the page's."""
    return drawings.board(match) | {"seats": [], "turn_deg": 90 - degrees(phase(seat))}


def signed(number: float, decimals: int = 0) -> str:
    rounded = round(number, decimals)
    return f"{rounded:+.{decimals}f}".replace("-", "\N{MINUS SIGN}") if rounded else "0"


def odds(chance: float) -> str:
    """To the nearest 5 %, which is as fine as they are known. Nothing is called certain."""
    percent = 5 * round(20 * chance)
    return "under 5%" if percent == 0 else "over 95%" if percent == 100 else f"{percent}%"
