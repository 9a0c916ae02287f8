"""`vortex`, a house game: all your colour, then the red."""

from referee.model.board import Colour
from referee.model.settings import Bonus, CarromRules, RedFirst
from referee.rules.carrom.stroke import Position, Stroke, StrokeOutcome


def rule(position: Position, stroke: Stroke, rules: CarromRules) -> StrokeOutcome:
    own = tuple(colour for colour in stroke.pocketed if colour is position.own)
    if stroke.queen:
        before_red = stroke.pocketed[: stroke.pocketed.index(Colour.QUEEN)]
        if before_red.count(position.own) < position.left[position.own]:
            return StrokeOutcome(not stroke.fouls, "The red went down too soon, which loses the game.", totals=(0, 1))
        if not stroke.fouls:
            return StrokeOutcome(True, "That wins the game.", totals=(1, 0))
    if any(foul in rules.hard_fouls for foul in stroke.fouls):
        return StrokeOutcome(False, "That is a hard foul.", back=own, dues=int(position.down > 0), vortex=True)
    if stroke.fouls:
        return StrokeOutcome(False, "That is a soft foul.", vortex=True)
    if not (stroke.red_first and _earns_bonus(position, stroke, rules.red_first)):
        return StrokeOutcome(True, again=bool(own))
    return StrokeOutcome(
        True, "Striking the red first earns a bonus.", again=True, vortex=rules.red_first_bonus is Bonus.VORTEX
    )


def _earns_bonus(position: Position, stroke: Stroke, result: RedFirst) -> bool:
    return {
        RedFirst.NEVER: False,
        RedFirst.ALWAYS: True,
        RedFirst.OWN_POCKETED: position.own in stroke.pocketed,
        RedFirst.OPPOSING_POCKETED: position.opposing in stroke.pocketed,
        RedFirst.OWN_STRUCK: position.own in stroke.struck,
    }[result]
