"""The call on a crokinole shot: its verdict both ways, settled by what the players did, or by a person."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import hypot

from referee.log.amendments import counts, still_there
from referee.log.timeline import Discs, Play
from referee.model.doubt import Reason, Topic
from referee.model.observed import Certainty, Way
from referee.model.settings import Offence
from referee.rules.crokinole.later_boards import shows
from referee.rules.crokinole.ruling import Ruling, ShotReading, carry_out, holed, holed_by_rebound, moved
from referee.rules.crokinole.zones import CLOSE_SIGMAS, zone
from referee.rules.starts import Placing
from referee.text import wording

LEANING_MM = 5.0  # a disc this near the centre may be flat in the hole


@dataclass(frozen=True)
class ShotCall:
    valid: bool
    reason: str
    ruling: Ruling
    doubts: tuple[str, ...] = ()


def camera_call(reading: ShotReading, start: Placing, start_fault: str, later: Sequence[Discs]) -> ShotCall:
    """`later` are the boards that show what the players made of the shot."""
    valid, reason = reading.verdict()
    lenient = ShotCall(valid, reason, carry_out(reading, valid))
    strict = replace(reading, generous=False)
    surely_valid, objection = strict.verdict()
    if not valid or (surely_valid and start is Placing.GOOD):
        return _with_doubtful_places(lenient, reading, later)
    harsh = ShotCall(False, objection if start is Placing.GOOD else start_fault, carry_out(strict, valid=False))
    differ = harsh.ruling.discs != lenient.ruling.discs
    if start is Placing.BAD:
        played_on = harsh.ruling.off != lenient.ruling.off and later and shows(lenient.ruling, later[-1])
        return replace(lenient, doubts=(wording.PLAYED_ON,)) if played_on else harsh
    penalised = differ and any(shows(harsh.ruling, board) for board in later)
    doubt = (
        Reason(Topic.FOUL, "Too close to tell whether it hit.")
        if reading.opposing
        else Reason(Topic.FOUL, "Too close to tell whether it reached the 15.")
    )
    call = harsh if penalised else _with_doubtful_places(lenient, reading, later)
    return replace(call, doubts=(*call.doubts, wording.START_IN_DOUBT if surely_valid else doubt))


def lenient_call(reading: ShotReading, later: Sequence[Discs]) -> ShotCall:
    """The call when the camera is to call no fouls: whatever the shot did, it stands."""
    valid, reason = reading.verdict()
    call = ShotCall(True, reason if valid else wording.NO_FOULS_CALLED, carry_out(reading, valid=True))
    return _with_doubtful_places(call, reading, later)


def persons_call(play: Play, reading: ShotReading, camera: ShotCall) -> ShotCall:
    if play.foul and (play.foul is not Offence.WRONG_TURN or reading.rules.wrong_turn_invalid):
        return ShotCall(False, wording.OFFENCES[play.foul], carry_out(reading, valid=False))
    if play.verdict in (None, camera.valid):
        return camera
    return ShotCall(not camera.valid, wording.OVERTURNED[not camera.valid], carry_out(reading, not camera.valid))


def _with_doubtful_places(call: ShotCall, reading: ShotReading, later: Sequence[Discs]) -> ShotCall:
    """A disc may or may not be in the hole, or on the shooting line."""
    shot, ruling, doubts = reading.shot, call.ruling, []
    played = {shot.disc.id, *(disc.id for disc in moved(shot))}
    for disc in (disc for disc in shot.after if disc.id in played and call.valid):
        place = zone(reading.board, disc.at_mm, disc.error_mm)
        if place.close and hypot(*disc.at_mm) > reading.board.rings_mm[1] and not reading.rules.line_discs_stay:
            doubts.append(Reason(Topic.PIECE, "Too close to tell whether a disc touches the shooting line."))
        elif hypot(*disc.at_mm) < LEANING_MM + CLOSE_SIGMAS * disc.error_mm and not (
            later and still_there(disc, later[-1])
        ):
            doubts.append(Reason(Topic.HOLE, "A disc may be flat in the hole."))
            stay = tuple(other for other in ruling.stay if other is not disc)
            if later and counts(later[-1]) == counts(stay):
                ruling = replace(ruling, stay=stay, twenties=(*ruling.twenties, disc.colour))
    if not call.valid and holed_by_rebound(shot):
        doubts.append(
            Reason(
                Topic.HOLE, "A disc came back from the ditch and made a 20. The rules are unclear on this after a miss."
            )
        )
    unseen = {e.disc for e in shot.exits if e.way is Way.HOLE and e.certainty is Certainty.POSSIBLE}
    if (call.valid or ruling.twenties) and unseen.intersection(holed(shot)):
        doubts.append(wording.MAYBE_NO_TWENTY)
        found = counts(later[-1]) - counts(ruling.stay) if later else ()
        ruling = replace(ruling, twenties=tuple(colour for colour in ruling.twenties if colour not in found))
    return replace(call, ruling=ruling, doubts=tuple(dict.fromkeys(doubts)))
