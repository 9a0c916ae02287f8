"""Goes through a judged match, and gives each shot with the situations before and after it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from referee.analysis.shots.motion import Launch, launch
from referee.analysis.shots.situations import CarromSituation, CrokinoleSituation, Situation, lead, seat_at
from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Disc
from referee.model.match import JudgedShot, Match, Now, Piece, Round
from referee.model.observed import Shot, Way
from referee.model.rack import racked
from referee.model.settings import CarromRules, CrokinoleRules, Offence, Style
from referee.rules.carrom.geometry import rack
from referee.rules.carrom.ledger import new_ledger
from referee.rules.carrom.stroke import Stroke
from referee.rules.crokinole.rounds import LONG_ROUND, SHORT_ROUND


@dataclass(frozen=True)
class Turn:
    round: Round
    shot: JudgedShot
    seen: Shot | None  # the camera's record, as people have corrected it
    before: Situation
    after: Situation

    @property
    def points(self) -> int:
        """The swing: how much the shot added to the lead of the shooter's side."""
        return lead(self.after, self.shot.side) - lead(self.before, self.shot.side)

    @cached_property
    def launch(self) -> Launch | None:
        return launch(self.seen) if self.seen else None

    @property
    def seat(self) -> complex:
        """The direction from the centre to the middle of the shooter's quadrant, third or base."""
        bearing_deg = self.shot.seat_deg
        if bearing_deg is None or len(self.before.totals) == 1:  # one who practises may move round the board
            bearing_deg = self.seen.bearing_deg if self.seen else 0.0
        thirds = isinstance(self.before, CrokinoleSituation) and self.before.rules.sides == 3
        return 1j ** (bearing_deg / 90) if thirds else seat_at(bearing_deg)


class RoundInMatch(NamedTuple):
    """A round, with all that its turns depend on and no more, so that two are equal unless the round has changed."""

    round: Round
    score: tuple[int, ...]  # before it
    match: Match  # without its rounds


def turns(match: Match) -> list[Turn]:
    return [turn for each in rounds_in(match) for turn in turns_of(each)]


def rounds_in(match: Match) -> Iterator[RoundInMatch]:
    score = (0,) * len(match.sides)
    terms = Match(
        rules=match.rules, board=match.board, discs_each=match.discs_each, sides=match.sides, practice=match.practice
    )
    for round_ in match.rounds:
        yield RoundInMatch(round_, score, terms if round_.finished else replace(terms, now=Now(side=match.now.side)))
        score = _added(score, round_.awarded)


def turns_of(each: RoundInMatch) -> Iterator[Turn]:
    round_, score, match = each
    if isinstance(match.rules, CrokinoleRules):
        yield from _crokinole_turns(match, match.rules, round_)
    elif match.rules:
        yield from _carrom_turns(match, match.rules, round_, score)


def _crokinole_turns(match: Match, rules: CrokinoleRules, round_: Round) -> Iterator[Turn]:
    board = match.board if isinstance(match.board, CrokinoleBoard) else CrokinoleBoard()
    sides, zeros = range(len(match.sides)), (0,) * len(match.sides)
    most = max(Counter(shot.side for shot in round_.shots).values(), default=0)
    each = max(most, match.discs_each or rules.discs or (SHORT_ROUND if most <= SHORT_ROUND else LONG_ROUND))
    colours = tuple(side.discs for side in match.sides)
    before = CrokinoleSituation(rules, board, (), 0, colours, ((),) * len(sides), zeros, (each,) * len(sides))
    for shot, seen, next_side in _in_order(match, round_):
        twenties = shot.twenties or zeros
        # A 20 that a person adds later hangs on the latest shot. If that is another side's, it had no part in it.
        holed = seen is not None and any(exit_.way is Way.HOLE for exit_ in seen.exits)
        late = tuple(0 if holed or side == shot.side else twenties[side] for side in sides)
        before = replace(before, side=shot.side, discs=seen.before if seen else before.discs)
        if seen and match.practice:  # one who practises may use discs of either colour
            before = replace(before, colours=(seen.disc.colour,))
        elif seen and shot is round_.shots[0]:
            before = before.with_discs(seen.before)
        after = replace(
            before,
            discs=_discs(shot.discs),
            side=next_side,
            worth=tuple(tuple(d.points for d in shot.discs if d.side == side and not match.practice) for side in sides),
            twenties=_added(before.twenties, twenties),
            left=tuple(before.left[side] - (side == shot.side) for side in sides),
        )
        yield Turn(round_, shot, seen, replace(before, twenties=_added(before.twenties, late)), after)
        before = after


def _carrom_turns(match: Match, rules: CarromRules, round_: Round, score: tuple[int, ...]) -> Iterator[Turn]:
    board = match.board if isinstance(match.board, CarromBoard) else CarromBoard()
    colours = round_.colours
    if match.practice:  # any coin may be pocketed, as in the family game
        rules, colours = CarromRules(style=Style.POINTS), (None,)
    before, last_side = None, None
    for shot, seen, next_side in _in_order(match, round_):
        discs = seen.before if seen else before.discs if before else rack(board)
        ledger = before.ledger if before else new_ledger(colours, _counts(discs), racked(discs, board))
        before = CarromSituation(
            rules, board, discs, shot.side, ledger.agreeing_with(_counts(discs), shot.side, last_side), score
        )
        other_foul = not shot.valid and Colour.STRIKER not in shot.pocketed
        touched = seen is None or bool(seen.contacts or seen.exits)
        stroke = Stroke(shot.pocketed, (Offence.CALLED,) if other_foul else (), touched)
        after = before.after_stroke(stroke, _discs(shot.discs))[1]
        ends = round_.finished and shot is round_.shots[-1]
        after = replace(after, side=next_side, result=round_.totals if ends and after.is_over else None)
        yield Turn(round_, shot, seen, before, after)
        before, last_side = after, shot.side


def _in_order(match: Match, round_: Round) -> Iterator[tuple[JudgedShot, Shot | None, int]]:
    """Each shot, its corrected record, and the side that played next."""
    shots = round_.shots
    for number, shot in enumerate(shots):
        if number + 1 < len(shots):
            next_side = shots[number + 1].side
        elif round_.finished or match.now.side is None:
            next_side = (shot.side + 1) % len(match.sides)
        else:
            next_side = match.now.side
        yield shot, corrected_record(shot, shots[number - 1] if number and not match.practice else None), next_side


def corrected_record(shot: JudgedShot, previous: JudgedShot | None) -> Shot | None:
    """What the camera saw of a shot, with the discs, 20s and pocketed pieces as people have corrected them."""
    seen = shot.observed
    if seen is None:
        return None
    before = [disc for disc in seen.before if disc.colour is not Colour.STRIKER]
    after, exits = list(seen.after), list(seen.exits)
    if previous:
        real = {disc.id for disc in (*previous.discs, *shot.discs)} | {path.disc for path in seen.paths}
        real |= {each.disc for each in exits} | {contact.on for contact in seen.contacts}
        false = {disc.id for disc in before} - real
        added = list(_discs(disc for disc in previous.discs if disc.id < 0 and disc.seen and disc in shot.discs))
        before, after = ([disc for disc in discs if disc.id not in false] + added for discs in (before, after))
    if shot.corrected and seen.disc.colour is Colour.STRIKER:
        colours = {disc.id: disc.colour for disc in (seen.disc, *seen.before)}
        down = Counter(shot.pocketed)
        for exit_ in seen.exits:
            if exit_.way is Way.POCKET and exit_.disc in colours:
                down[colours[exit_.disc]] -= 1
                if down[colours[exit_.disc]] < 0:
                    exits.remove(exit_)
    elif shot.corrected and shot.valid and not any(shot.twenties):
        exits = [exit_ for exit_ in exits if exit_.way is not Way.HOLE]
    return replace(seen, before=tuple(before), after=tuple(after), exits=tuple(exits))


def _discs(pieces: Iterable[Piece]) -> tuple[Disc, ...]:
    return tuple(Disc(piece.id, piece.colour, piece.at_mm, piece.error_mm, piece.seen) for piece in pieces)


def _counts(discs: Iterable[Disc]) -> Counter[Colour]:
    return Counter(disc.colour for disc in discs)


def _added(numbers: tuple[int, ...], more: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(number + extra for number, extra in zip(numbers, more, strict=True))
