"""The drills that flickref ships, and one made from the position of any shot."""

from referee.analysis.physics.vectors import place, point
from referee.analysis.shots.kinds import scored
from referee.analysis.shots.situations import CarromSituation
from referee.analysis.shots.turns import Turn
from referee.model.board import Colour, Game, Point
from referee.model.drill import Drill, Goal

OWN, OPPOSING = Colour.FIRST, Colour.SECOND
ON_THE_LINE, ON_THE_BASE_MM = (0.0, 304.8), 253.0


def _crokinole(title: str, goal: Goal, *opposing: Point, start_mm: Point = ON_THE_LINE) -> Drill:
    return Drill(Game.CROKINOLE, title, goal, OWN, tuple((OPPOSING, at_mm) for at_mm in opposing), start_mm)


def _carrom(title: str, coin: Point, start_x_mm: float) -> Drill:
    return Drill(Game.CARROM, title, Goal.COIN, Colour.WHITE, ((Colour.WHITE, coin),), (start_x_mm, ON_THE_BASE_MM))


DRILLS = {
    "open-20": _crokinole("Open 20", Goal.TWENTY),
    "hit-and-stay": _crokinole("Hit and stay", Goal.TAKEOUT_AND_STAY, (130, 90), start_mm=(104.2, 286.4)),
    "through-the-pegs": _crokinole("Takeout through the pegs", Goal.TAKEOUT, (0, -155)),
    "ricochet-20": _crokinole("Ricochet 20", Goal.TWENTY, (40, 20)),
    "double": _crokinole("Double takeout", Goal.DOUBLE_TAKEOUT, (130, 150), (175, 120)),
    "straight": _carrom("Straight shot", (-272, -152), -100),
    "cut": _carrom("Cut into the far pocket", (250, -250), 150),
    "along-the-frame": _carrom("Along the frame", (340, -120), 180),
    "from-the-centre": _carrom("From the centre", (0, 0), -150),
    "rebound": _carrom("Rebound into the near pocket", (70, -150), 0),
}


def drill_from(turn: Turn, title: str) -> Drill:
    """The position before a shot. The goal is a takeout, an open 20 or a coin; or the 20 or queen that it made."""
    situation, shot, to_bottom = turn.before, turn.shot, 1j / turn.seat

    def turned(at: complex) -> Point:
        x, y = point(at * to_bottom)
        return round(x, 1), round(y, 1)

    if isinstance(situation, CarromSituation):
        own = situation.ledger.colours[situation.side] or next((d.colour for d in situation.own_coins), Colour.WHITE)
        only_queen = all(disc.colour is Colour.QUEEN for disc in situation.targets)
        game, goal = (
            Game.CARROM,
            Goal.QUEEN if only_queen or (shot.valid and Colour.QUEEN in shot.pocketed) else Goal.COIN,
        )
    else:
        game, own = Game.CROKINOLE, situation.shot_colour
        goal = Goal.TAKEOUT if situation.targets and not scored(shot) else Goal.TWENTY
    return Drill(game, title, goal, own, tuple((disc.colour, turned(place(disc))) for disc in situation.discs))
