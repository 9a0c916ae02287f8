"""From the camera's record of a carrom stroke to the facts that the rules ask for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from referee.log.amendments import counts, unmoved
from referee.log.changes import changes
from referee.log.timeline import Discs, Play
from referee.model.board import CarromBoard, Colour
from referee.model.doubt import Reason, Topic
from referee.model.observed import Certainty, Exit, Shot, Way
from referee.model.settings import Offence
from referee.rules.carrom.geometry import backward_hit, first_hit, weak_break
from referee.rules.carrom.stroke import Stroke
from referee.rules.crokinole.zones import CLOSE_SIGMAS
from referee.text import wording


@dataclass(frozen=True)
class StrokeReading:
    stroke: Stroke
    jumped: tuple[Colour, ...] = ()
    doubtful: tuple[Offence, ...] = ()  # too near to tell
    doubts: tuple[str, ...] = ()

    def offending(self, offence: Offence, sure: bool, possible: bool, doubt: str) -> "StrokeReading":
        if sure:
            return replace(self, stroke=replace(self.stroke, offences=(*self.stroke.offences, offence)))
        return replace(self, doubtful=(*self.doubtful, offence), doubts=(*self.doubts, doubt)) if possible else self


def pieces_only(discs: Discs) -> Discs:
    return tuple([disc for disc in discs if disc.colour is not Colour.STRIKER])


def just_in_time(shot: Shot) -> Discs:
    """Pieces that were put back so late that the camera first saw them when the stroke was over."""
    extra, known = counts(shot.after) - counts(shot.before), {disc.id for disc in shot.before}
    return tuple(disc for disc in shot.after if extra[disc.colour] and disc.id not in known)


def fallen(shot: Shot, after: Discs, exits: Sequence[Exit]) -> tuple[tuple[Colour, ...], tuple[Colour, ...]]:
    """The pieces of a stroke that were pocketed, and those that jumped off, each in order, if it ended like this."""
    if not exits:
        return (), ()
    colours = {disc.id: disc.colour for disc in shot.before} | {shot.disc.id: Colour.STRIKER}
    lying = {disc.id for disc in after}
    ways = {e.disc: e.way for e in sorted(exits, key=lambda e: e.t) if e.disc in colours and e.disc not in lying}
    pocketed = tuple(colours[id_] for id_, way in ways.items() if way is not Way.JUMPED)
    return pocketed, tuple(colours[id_] for id_, way in ways.items() if way is Way.JUMPED)


def read_stroke(shot: Shot) -> StrokeReading:
    pocketed, jumped = fallen(shot, shot.after, shot.exits)
    seen = [contact for contact in shot.contacts if contact.certainty is not Certainty.POSSIBLE]
    changed = changes(shot.before, shot.after)
    shifted = [*changed.gone, *(was for was, now in changed.pairs if not unmoved(was, now))]
    hit = first_hit(shot)
    stroke = Stroke(
        pocketed,
        touched=bool(seen or shifted),
        red_first=hit is not None and hit[1].colour is Colour.QUEEN,
        struck=frozenset(disc.colour for disc in shifted),
    )
    return StrokeReading(stroke, jumped)


def with_vortex_fouls(
    reading: StrokeReading, shot: Shot, board: CarromBoard, breaking: bool, up_from_deg: float | None
) -> StrokeReading:
    """`up_from_deg` is the shooter's seat, if the stroke had to go up the table."""
    untouched = not reading.stroke.touched
    reading = reading.offending(Offence.OFF_THE_BOARD, bool(reading.jumped), False, "")
    reading = reading.offending(
        Offence.NO_TOUCH,
        untouched and not shot.contacts,
        untouched,
        Reason(Topic.FOUL, "Too close to tell whether it touched."),
    )
    if breaking:
        sure, possible = (weak_break(shot, board, errors) for errors in (-CLOSE_SIGMAS, CLOSE_SIGMAS))
        reading = reading.offending(
            Offence.WEAK_BREAK,
            sure,
            possible,
            Reason(Topic.FOUL, "Too close to tell whether two pieces left the circle."),
        )
    if up_from_deg is not None:
        sure, possible = (backward_hit(shot, up_from_deg, board, errors) for errors in (-CLOSE_SIGMAS, CLOSE_SIGMAS))
        reading = reading.offending(
            Offence.BACKWARD_HIT, sure, possible, Reason(Topic.FOUL, "It may have been a direct backward hit.")
        )
    return reading


def as_called(reading: StrokeReading, play: Play) -> tuple[StrokeReading, str]:
    """The stroke as a person says it went, and what they said if that overturns the camera."""
    if not play.ruled_by_hand:
        return reading, ""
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
