"""Which shots of a practice were tries at its drill, and which of those were made."""

from collections import Counter
from dataclasses import dataclass, replace

from referee.analysis.drills.placing import Placing, placing
from referee.analysis.shots.goals import goals_met
from referee.analysis.shots.situations import CarromSituation, CrokinoleSituation, Situation, seat_at
from referee.model.board import Board, CarromBoard, Colour, Disc
from referee.model.drill import Drill, Goal
from referee.model.match import JudgedShot, Match
from referee.model.observed import Shot
from referee.model.settings import CarromRules, CrokinoleRules
from referee.rules.carrom.ledger import new_ledger
from referee.rules.carrom.stroke import COINS
from referee.rules.crokinole.ruling import in_play

TRIES = 10
SEAT_SLACK_DEG = 10  # a shot from the very end of the line may seem to come from the next seat


@dataclass(frozen=True)
class Attempt:
    shot: JudgedShot
    counts: bool  # the position was set up
    made: bool = False
    placed: Placing | None = None  # of a try that the camera saw


def attempts(match: Match) -> list[Attempt]:
    """Up to the last try. There are none in a match that is no drill."""
    found: list[Attempt] = []
    for shot in match.shots:
        if match.drill and match.board and match.board.game is match.drill.game:
            found.append(_attempt(match.drill, shot, match.board))
        if sum(attempt.counts for attempt in found) == TRIES:
            break
    return found


def lying(board: Board, discs: tuple[Disc, ...]) -> tuple[Disc, ...]:
    """Without crokinole's spare discs, which may wait on the shooting line."""
    return discs if isinstance(board, CarromBoard) else in_play(discs, board, CrokinoleRules())


def _attempt(drill: Drill, shot: JudgedShot, board: Board) -> Attempt:
    seen = shot.observed
    if seen is None:  # a person added it, and said how it went
        return Attempt(shot, True, _as_called(drill, shot, shot.valid))
    seats = (seat_at(seen.bearing_deg + slack_deg) for slack_deg in (0, SEAT_SLACK_DEG, -SEAT_SLACK_DEG))
    placings = (placing(drill, lying(board, seen.before), seat) for seat in seats)
    placed = next((each for each in placings if each.is_ready), None)
    if placed is None:
        return Attempt(shot, False)
    before = situation_of(drill, board, placed)
    seen = _as_in_the_drill(seen, before)
    made = drill.goal in goals_met(before, seen, *before.after(seen))
    return Attempt(shot, True, _as_called(drill, shot, made), placed)


def _as_called(drill: Drill, shot: JudgedShot, seemed_made: bool) -> bool:
    """The referee's call holds people's corrections, so it outranks the camera's record wherever it tells."""
    told = {
        Goal.TWENTY: any(shot.twenties) and (seemed_made or shot.corrected),
        Goal.COIN: drill.own in shot.pocketed,
        Goal.QUEEN: Colour.QUEEN in shot.pocketed,
    }
    return shot.valid and told.get(drill.goal, seemed_made)


def situation_of(drill: Drill, board: Board, placed: Placing) -> Situation:
    discs = placed.set_down
    if not isinstance(board, CarromBoard):
        colours = drill.own, next((disc.colour for disc in discs if disc.colour is not drill.own), None)
        return CrokinoleSituation(CrokinoleRules(), board, (), 0, colours, (), (0, 0), (1, 1)).with_discs(discs)
    # As if more coins lay elsewhere, so that none of these is a last one, with its special rules.
    left = Counter([*(disc.colour for disc in discs), *COINS])
    ledger = new_ledger((drill.own, COINS[drill.own is Colour.WHITE]), left, from_break=False)
    return CarromSituation(CarromRules(), board, discs, 0, ledger, (0, 0))


def _as_in_the_drill(seen: Shot, situation: Situation) -> Shot:
    """With the colours that the drill gives its discs."""
    colours = {disc.id: disc.colour for disc in situation.discs} | {seen.disc.id: situation.shot_colour}
    after = tuple(replace(disc, colour=colours[disc.id]) for disc in seen.after if disc.id in colours)
    return replace(seen, disc=replace(seen.disc, colour=situation.shot_colour), before=situation.discs, after=after)
