"""`points`, the family game: everyone pockets any coin."""

from collections.abc import Sequence

from referee.model.board import Colour
from referee.model.match import Queen
from referee.model.settings import CarromRules
from referee.rules.carrom.stroke import (
    COINS,
    Position,
    Stroke,
    StrokeOutcome,
    queen_after,
    queen_note,
    tries_again,
    uncovered,
)

WORTH = {Colour.BLACK: 1, Colour.WHITE: 2}


def rule(position: Position, stroke: Stroke, rules: CarromRules) -> StrokeOutcome:
    """Its `totals` only say that the board is empty: what each player has is counted by `total`."""
    coins = tuple(colour for colour in stroke.pocketed if colour in COINS)
    if stroke.fouls:
        return StrokeOutcome(False, queen=uncovered(position), back=coins, dues=1)
    whites_gone = not position.left[Colour.WHITE]
    covers = bool(coins) if rules.any_coin_covers or whites_gone else Colour.WHITE in coins
    queen = queen_after(position, stroke, covers, rules.cover_in_same_stroke)
    if not coins or len(coins) < sum(position.left[colour] for colour in COINS):
        return StrokeOutcome(
            True, queen_note(position, queen), bool(stroke.pocketed) or tries_again(position, stroke), queen
        )
    if queen is Queen.COVERED:
        return StrokeOutcome(True, "The board is empty.", queen=queen, totals=(0, 0))
    return StrokeOutcome(True, "The last coin may not go down before the queen is covered.", back=coins[-1:])


def total(haul: Sequence[Colour], queen: bool, rules: CarromRules) -> int:
    return sum(WORTH[coin] for coin in haul) + queen * rules.queen_points
