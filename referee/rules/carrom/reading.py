"""From the camera's record of a carrom stroke to the facts that the rules ask for."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import dist

from referee.log.amendments import counts, still_there
from referee.log.timeline import Discs, Play
from referee.model.board import CarromBoard, Colour
from referee.model.observed import Certainty, Shot, Way
from referee.model.settings import Offence
from referee.rules.carrom.geometry import backward_hit, first_hit, weak_break
from referee.rules.carrom.stroke import COINS, Stroke
from referee.rules.crokinole.zones import CLOSE_SIGMAS
from referee.text import wording

UNSURE_WHAT_FELL = "It is not certain what went down."
PUT_BACK = "A coin seemed to go down and was put back, so it was taken to have jumped off the board."
STAYED_OFF = "A coin seemed to jump off and was not put back, so it was counted as pocketed."


@dataclass(frozen=True)
class StrokeReading:
    stroke: Stroke
    jumped: tuple[Colour, ...] = ()
    doubtful: tuple[Offence, ...] = ()  # too near to tell
    doubts: tuple[str, ...] = ()
    open_questions: tuple[str, ...] = ()  # doubts that go if the players carry on as the ruling says

    def offending(self, offence: Offence, sure: bool, possible: bool, doubt: str) -> "StrokeReading":
        if sure:
            return replace(self, stroke=replace(self.stroke, offences=(*self.stroke.offences, offence)))
        return replace(self, doubtful=(*self.doubtful, offence), doubts=(*self.doubts, doubt)) if possible else self


def pieces_only(discs: Discs) -> Discs:
    return tuple(disc for disc in discs if disc.colour is not Colour.STRIKER)


def just_in_time(shot: Shot) -> Discs:
    """Pieces that were put back so late that the camera first saw them when the stroke was over."""
    extra, known = counts(shot.after) - counts(shot.before), {disc.id for disc in shot.before}
    return tuple(disc for disc in shot.after if extra[disc.colour] and disc.id not in known)


def read_stroke(shot: Shot, later: Discs | None, board: CarromBoard, due_back: Counter[Colour]) -> StrokeReading:
    """`later` is the latest board after the stroke, which settles what went down if the stroke itself does not.

    `due_back` should have been put back before the stroke, and may have been put back during it.
    """
    colours = {disc.id: disc.colour for disc in shot.before} | {shot.disc.id: Colour.STRIKER}
    lying = {disc.id for disc in shot.after}
    exits = sorted((e for e in shot.exits if e.disc in colours and e.disc not in lying), key=lambda e: e.t)
    before, after = counts(pieces_only(shot.before)), counts(pieces_only(shot.after))
    gone = before - (after if later is None else after | counts(later))
    doubts, doubtful, open_questions = [], [], []
    unaccounted = before + due_back - after
    ways: dict[int, Way] = {}
    for exit_ in sorted(exits, key=lambda e: e.certainty is Certainty.POSSIBLE):
        colour, unsure = colours[exit_.disc], exit_.certainty is Certainty.POSSIBLE
        if colour is Colour.STRIKER:
            if unsure and exit_.way is not Way.JUMPED:
                doubts.append("The striker may have gone down, or been picked up.")
                doubtful.append(Offence.STRIKER_POCKETED)
            else:
                ways[exit_.disc] = exit_.way
        elif not unaccounted[colour]:
            open_questions.append(UNSURE_WHAT_FELL)
        else:
            unaccounted[colour] -= 1
            if unsure:
                open_questions.append(UNSURE_WHAT_FELL)
            stayed_down = gone[colour] > sum(colours[id_] is colour for id_ in ways)
            if not unsure or stayed_down or exit_.way is Way.JUMPED:
                ways[exit_.disc] = exit_.way
    left_by = [(colours[exit_.disc], ways.pop(exit_.disc)) for exit_ in exits if exit_.disc in ways]
    pocketed = tuple(colour for colour, way in left_by if way is not Way.JUMPED)
    jumped = tuple(colour for colour, way in left_by if way is Way.JUMPED)
    if vanished := gone - Counter(pocketed + jumped):
        open_questions.append("A piece went out of sight, and was counted as pocketed.")
        pocketed += tuple(vanished.elements())
    if hanging := _dropped_late(shot, later, board):
        doubts.append("A piece seemed to stop at a pocket and then went, so it was counted as pocketed.")
        pocketed += hanging
    seen = [c for c in shot.contacts if c.certainty is not Certainty.POSSIBLE]
    shifted = [disc for disc in shot.before if not still_there(disc, shot.after)]
    hit = first_hit(shot)
    stroke = Stroke(
        pocketed,
        touched=bool(seen or shifted),
        red_first=hit is not None and hit[1].colour is Colour.QUEEN,
        struck=frozenset(disc.colour for disc in shifted),
    )
    return StrokeReading(stroke, jumped, tuple(doubtful), tuple(doubts), tuple(dict.fromkeys(open_questions)))


def _dropped_late(shot: Shot, later: Discs | None, board: CarromBoard) -> tuple[Colour, ...]:
    """A piece that lies in a pocket's net, in full view, may be read as on the board until it is lifted out."""
    if later is None:
        return ()
    gone = counts(pieces_only(shot.after)) - counts(later)
    at_pocket = (
        disc
        for disc in shot.after
        if min(dist(disc.at_mm, pocket_mm) for pocket_mm in board.pockets_mm) < board.pocket_radius_mm
        and not still_there(disc, shot.before)
        and not still_there(disc, later)
    )
    return tuple((counts(at_pocket) & gone).elements())


def with_another_exit(reading: StrokeReading) -> Iterator[StrokeReading]:
    """The readings in which one coin jumped off and was not pocketed, or the other way about. They can look alike."""

    def without(colours: tuple[Colour, ...], coin: Colour) -> tuple[Colour, ...]:
        return colours[: colours.index(coin)] + colours[colours.index(coin) + 1 :]

    stroke, jumped = reading.stroke, reading.jumped
    for coin in COINS:
        if coin in stroke.pocketed:
            other = replace(stroke, pocketed=without(stroke.pocketed, coin))
            yield replace(reading, stroke=other, jumped=(*jumped, coin), doubts=(*reading.doubts, PUT_BACK))
        if coin in jumped:
            other = replace(stroke, pocketed=(*stroke.pocketed, coin))
            yield replace(reading, stroke=other, jumped=without(jumped, coin), doubts=(*reading.doubts, STAYED_OFF))


def with_vortex_fouls(
    reading: StrokeReading, shot: Shot, board: CarromBoard, breaking: bool, up_from_deg: float | None
) -> StrokeReading:
    """`up_from_deg` is the shooter's seat, if the stroke had to go up the table."""
    untouched = not reading.stroke.touched
    reading = reading.offending(Offence.OFF_THE_BOARD, bool(reading.jumped), False, "")
    reading = reading.offending(
        Offence.NO_TOUCH, untouched and not shot.contacts, untouched, "Too close to tell whether it touched."
    )
    if breaking:
        sure, possible = (weak_break(shot, board, errors) for errors in (-CLOSE_SIGMAS, CLOSE_SIGMAS))
        reading = reading.offending(
            Offence.WEAK_BREAK, sure, possible, "Too close to tell whether two pieces left the circle."
        )
    if up_from_deg is not None:
        sure, possible = (backward_hit(shot, up_from_deg, board, errors) for errors in (-CLOSE_SIGMAS, CLOSE_SIGMAS))
        reading = reading.offending(Offence.BACKWARD_HIT, sure, possible, "It may have been a direct backward hit.")
    return reading


def as_called(reading: StrokeReading, play: Play) -> tuple[StrokeReading, str]:
    """The stroke as a person says it went, and what they said if that overturns the camera."""
    stroke, said = reading.stroke, ""
    if play.pocketed is not None:
        stroke = replace(
            stroke, pocketed=play.pocketed, touched=stroke.touched or bool(set(play.pocketed) - {Colour.STRIKER})
        )
    if play.verdict and stroke.fouls:
        said = wording.OVERTURNED[True]
        pocketed = tuple(colour for colour in stroke.pocketed if colour is not Colour.STRIKER)
        stroke = replace(stroke, pocketed=pocketed, offences=())
    elif play.foul is Offence.STRIKER_POCKETED:
        stroke = stroke if stroke.striker else replace(stroke, pocketed=(*stroke.pocketed, Colour.STRIKER))
    elif play.foul or (not play.valid_by_hand and not stroke.fouls):
        stroke = replace(stroke, offences=tuple(dict.fromkeys((*stroke.offences, play.foul or Offence.CALLED))))
    return replace(
        reading, stroke=stroke, doubtful=() if play.verdict or play.pocketed is not None else reading.doubtful
    ), said
