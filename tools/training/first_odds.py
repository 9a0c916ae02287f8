"""The tables of log odds that the fit starts from, and is drawn back to where the clips say little.

They are judgements. Simulated players seldom do what would most fool a camera, such as pushing a dead disc hard across
the board, so a fit from nothing learns no reason against it.
"""

from vision.shots.odds import Decision, Table


def _flag(odds: float) -> Table:
    return [1], [odds]


FIRST_ODDS: dict[Decision, dict[str, Table]] = {
    Decision.FLICK: {
        "prior": _flag(-3),  # most discs that move are moved by hand
        "hit": ([0, 2], [0, 4]),  # the log odds that it set a resting disc going
        "reach": ([30, 60, 120, 250], [-4, 0, 4, 6]),  # how far it was seen from its start, clear of any hand
        "followed": ([0.4, 0.8], [0, -6]),
        "hidden start": ([2, 10], [0, -6]),
        "along an arm": ([140, 260], [0, -5]),  # an arm that reaches so far in is tidying
        "off the base": ([30, 70], [0, -8]),
        "off the line": ([30, 100, 200], [0, -2, -6]),  # a start inside crokinole's line is a foul, but it happens
        "a knuckle": _flag(-3),
        "left by a carrom shot": _flag(-5),  # nobody had set it down to be shot
        "left by a crokinole shot": _flag(-13),
        "lined up": _flag(2),
        "carrom speed": ([400, 1300], [-5, 1]),  # a striker is often slid across to the next player
        "crokinole speed": ([120, 400], [-5, 0]),
        "never seen": _flag(-2.5),
        "depth": ([30, 75], [-6, 0]),
        "pocketed": _flag(2),  # nobody slides the striker into a pocket
        "passed on": _flag(-6),
        "no striker": _flag(-13),
        "inward": ([-0.1, 0.3, 0.7], [-8, -2, 0]),
        "rests out of reach": _flag(3),
        "rests under a head": _flag(3),
        "was hit": _flag(-4),
    },
    Decision.HOLE: {
        "prior": _flag(0),
        "finder": ([0, 0.3, 1], [-2, -1, 1]),
        "finder's rise": ([-0.5, 0, 0.5], [-1, 0, 1]),
        "change": ([0.02, 0.06, 0.15, 0.4], [-6, -2, 2, 5]),
        "change, if disturbed": ([0.03, 0.1, 0.4], [-5, -1, 0]),
        "spill": ([0.2, 0.6], [0, -7]),
        "unlike its usual look": ([0.03, 0.1, 0.4], [-1, 0, 1]),
    },
}
