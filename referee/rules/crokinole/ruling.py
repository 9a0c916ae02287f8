"""The verdict on one crokinole shot, from its record alone."""

from dataclasses import dataclass, replace
from math import atan2, degrees, dist, hypot, radians, sin

from referee.log.amendments import still_there, unmoved
from referee.log.seats import apart_deg
from referee.log.timeline import Discs
from referee.model.board import Colour, CrokinoleBoard, Disc
from referee.model.observed import Certainty, Contact, Shot, Way
from referee.model.settings import CrokinoleRules, Start
from referee.rules.crokinole.zones import CLOSE_SIGMAS, RING_POINTS, Zone, short_of_fifteen_mm


@dataclass(frozen=True)
class ShotReading:
    """One way to read a shot: with every doubt in the shooter's favour, or with none."""

    shot: Shot
    own: Colour
    board: CrokinoleBoard
    rules: CrokinoleRules
    generous: bool

    def verdict(self) -> tuple[bool, str]:
        return self._verdict_on_hit() if self.opposing else self._verdict_on_open_board()

    @property
    def opposing(self) -> set[int]:
        return {d.id for d in in_play(self.shot.before, self.board, self.rules) if d.colour is not self.own}

    @property
    def contacts(self) -> list[set[int]]:
        """Without those that a disc made on its way back from the ditch."""
        later = by_rebound(self.shot)
        return [{c.by, c.on} for c in self.shot.contacts if self._believed(c.certainty) and c not in later]

    @property
    def struck(self) -> set[int]:
        """The shot disc and every disc that it set going. One that left the board was struck, seen or not."""
        explained = {id_ for contact in self.shot.contacts for id_ in (contact.by, contact.on)}
        gone = {exit_.disc for exit_ in self.shot.exits if self._believed(exit_.certainty)}
        shifted = {disc.id for disc in moved(self.shot)} if self.generous else set()
        return {self.shot.disc.id}.union(*self.contacts, (gone | shifted) - explained)

    def _believed(self, certainty: Certainty) -> bool:
        return self.generous or certainty is not Certainty.POSSIBLE

    def _verdict_on_hit(self) -> tuple[bool, str]:
        opposing, struck, shot_disc = self.opposing, self.struck, self.shot.disc.id
        if not struck & opposing:
            return False, "Must hit an opposing disc" + (", not only your own." if len(struck) > 1 else ".")
        if struck - opposing == {shot_disc} or any(shot_disc in pair and pair & opposing for pair in self.contacts):
            return True, "Hit an opposing disc."
        if self.rules.combinations:
            return True, "Drove one of their own discs into an opposing one."
        return False, "The shot disc itself must hit an opposing disc."

    def _verdict_on_open_board(self) -> tuple[bool, str]:
        shot_disc = self.shot.disc.id
        if self._reached_fifteen(shot_disc):
            if shot_disc in holed(self.shot):
                return True, "Went into the hole."
            return True, "Reached the 15 circle."
        if self.rules.any_disc_to_fifteen and any(map(self._reached_fifteen, self.struck)):
            return True, "A disc that it hit reached the 15 circle."
        if any(map(self._reached_fifteen, self.struck)):
            return False, "The shot disc itself must reach the 15 circle."
        return False, "Must reach the 15 circle."

    def _reached_fifteen(self, id_: int) -> bool:
        doubt = CLOSE_SIGMAS if self.generous else -CLOSE_SIGMAS
        places = [(disc.at_mm, disc.error_mm) for disc in resting(self.shot) if disc.id == id_]
        if not self.rules.finish_in_fifteen:
            places += [((x, y), 0.0) for path in self.shot.paths if path.disc == id_ for _, x, y in path.points]
        return id_ in holed(self.shot) or any(
            short_of_fifteen_mm(self.board, at_mm) <= doubt * error_mm for at_mm, error_mm in places
        )


@dataclass(frozen=True)
class Ruling:
    """What a verdict does to the board."""

    stay: Discs  # in play, and where they belong
    off: Discs  # lying on the surface, to be taken off
    back: Discs  # to be put back, as they lay before the shot
    twenties: tuple[Colour, ...]

    @property
    def discs(self) -> Discs:
        return self.stay + self.back


def carry_out(reading: ShotReading, valid: bool) -> Ruling:
    shot, rules = reading.shot, reading.rules
    standing = in_play(resting(shot), reading.board, rules, giving_benefit=False)
    colours = {disc.id: disc.colour for disc in shot.before} | {shot.disc.id: reading.own}
    back: Discs = ()
    if not valid:
        struck = replace(reading, generous=False).struck | {disc.id for disc in moved(shot)}
        opposing = set() if rules.struck_discs_out else reading.opposing & struck
        back = tuple(disc for disc in shot.before if disc.id in opposing and not still_there(disc, shot.after))
        out = struck - reading.opposing if rules.struck_discs_out else {shot.disc.id}
        standing = tuple(disc for disc in standing if disc.id not in out | {moved_.id for moved_ in back})
    kept = {disc.id for disc in standing + back}
    lay_dead = {disc.id for disc in shot.before if not in_play((disc,), reading.board, rules)}
    off = tuple(disc for disc in shot.after if disc.id not in kept | lay_dead)
    counted = holed(shot)
    if not valid:
        counted = [id_ for id_ in holed_by_rebound(shot) if rules.rebound_twenty and id_ in reading.opposing]
        if not rules.struck_discs_out:  # only the disc that was shot is lost, so the shooter's earlier ones score
            counted += [id_ for id_ in holed(shot) if id_ != shot.disc.id and id_ not in reading.opposing]
        back = tuple(disc for disc in back if disc.id not in counted)
    return Ruling(standing, off, back, tuple(colours[id_] for id_ in counted if id_ in colours))


def in_play(discs: Discs, board: CrokinoleBoard, rules: CrokinoleRules, giving_benefit: bool = True) -> Discs:
    """Without those that are out on the shooting line. One too near to tell, and left there, has the benefit."""
    if rules.line_discs_stay:
        return tuple(disc for disc in discs if hypot(*disc.at_mm) < board.edge_mm)
    limit_mm = board.rings_mm[2] - board.line_width_mm / 2 - board.disc_radius_mm
    return tuple(
        disc for disc in discs if hypot(*disc.at_mm) < limit_mm + giving_benefit * CLOSE_SIGMAS * disc.error_mm
    )


def holed(shot: Shot) -> list[int]:
    lying = {disc.id for disc in shot.after}
    return list(dict.fromkeys(e.disc for e in shot.exits if e.way is Way.HOLE and e.disc not in lying))


def by_rebound(shot: Shot) -> list[Contact]:
    """The contacts that a disc made on its way back from the ditch, and those of the discs that it set going."""
    out_t = {exit_.disc: exit_.t for exit_ in shot.exits if exit_.way is Way.DITCH}
    fair, later = {shot.disc.id}, []
    for contact in shot.contacts:
        if contact.t > out_t.get(contact.by, contact.t):
            later.append(contact)
            if contact.on not in fair:
                out_t.setdefault(contact.on, contact.t)
        else:
            fair.add(contact.on)
    return later


def holed_by_rebound(shot: Shot) -> list[int]:
    struck = {contact.on for contact in by_rebound(shot)}
    return [id_ for id_ in holed(shot) if id_ in struck]


def resting(shot: Shot) -> Discs:
    """The discs on the surface afterwards, but for any that bounced back from the ditch."""
    out = {e.disc for e in shot.exits if e.way is Way.DITCH and e.certainty is not Certainty.POSSIBLE}
    return tuple(disc for disc in shot.after if disc.id not in out)


def moved(shot: Shot) -> Discs:
    after = {disc.id: disc for disc in shot.after}
    return tuple(disc for disc in shot.before if disc.id in after and not unmoved(disc, after[disc.id]))


def start_fault(
    disc: Disc, seat_deg: float, slack_deg: float, board: CrokinoleBoard, rules: CrokinoleRules
) -> tuple[float, str]:
    """How far the start was outside the legal place, and in what way."""
    from_centre_mm, radius_mm = hypot(*disc.at_mm), board.disc_radius_mm
    half_share_deg, share = (60, "third") if rules.sides == 3 else (45, "quadrant")
    over_deg = apart_deg(degrees(atan2(disc.at_mm[1], disc.at_mm[0])), seat_deg) - half_share_deg - slack_deg
    over_mm = from_centre_mm * sin(radians(max(-90, min(over_deg, 90))))
    outside = f"Must shoot from your own {share}."
    if rules.start is Start.ON_LINE:
        off_line_mm = board.rings_mm[2] - board.line_width_mm / 2 - radius_mm - from_centre_mm
        return max((over_mm - radius_mm, outside), (off_line_mm, "The disc must start touching the shooting line."))
    inside_mm = board.rings_mm[1] + radius_mm - from_centre_mm
    return max((over_mm + radius_mm, outside), (inside_mm, "The disc must start in the outer ring."))


def way_is_clear(shot: Shot, board: CrokinoleBoard) -> bool:
    """No disc lies between the start and the hole."""
    x, y = shot.disc.at_mm

    def from_line_mm(disc: Disc) -> float:
        along = min(1.0, max(0.0, (disc.at_mm[0] * x + disc.at_mm[1] * y) / (x * x + y * y or 1.0)))
        return dist(disc.at_mm, (along * x, along * y))

    return all(from_line_mm(disc) > 2 * board.disc_radius_mm for disc in shot.before)


def value(place: Zone, rules: CrokinoleRules) -> int:
    """The worth of a disc that is in play: where discs on the shooting line go out, one that stayed is off it."""
    return place.points if rules.line_discs_stay else max(place.points, RING_POINTS[-1])
