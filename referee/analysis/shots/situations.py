"""Where a round stands between two shots, and where a shot would leave it by the rules."""

from dataclasses import dataclass, replace

from referee.analysis.physics.vectors import dot, place
from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Disc
from referee.model.match import Queen
from referee.model.observed import Shot, Way
from referee.model.settings import CarromRules, CrokinoleRules, Offence, Style
from referee.rules.carrom import points
from referee.rules.carrom.ledger import RULE, Ledger
from referee.rules.carrom.stroke import COINS, Stroke
from referee.rules.crokinole.ruling import ShotReading, carry_out, value
from referee.rules.crokinole.zones import TWENTY, zone


@dataclass(frozen=True)
class CrokinoleSituation:
    """Every tuple but `discs` has an item for each side."""

    rules: CrokinoleRules
    board: CrokinoleBoard
    discs: tuple[Disc, ...]  # in play
    side: int  # to play
    colours: tuple[Colour | None, ...]
    worth: tuple[tuple[int, ...], ...]  # the value of each of a side's discs in play
    twenties: tuple[int, ...]
    left: tuple[int, ...]  # discs still to shoot

    @property
    def totals(self) -> tuple[int, ...]:
        return tuple(sum(worth) + TWENTY * twenties for worth, twenties in zip(self.worth, self.twenties, strict=True))

    @property
    def is_over(self) -> bool:
        return not any(self.left)

    @property
    def shot_colour(self) -> Colour:
        return self.colours[self.side] or Colour.FIRST

    @property
    def targets(self) -> tuple[Disc, ...]:
        """The opposing discs, one of which must be hit."""
        return tuple(disc for disc in self.discs if disc.colour is not self.shot_colour)

    def with_discs(self, discs: tuple[Disc, ...]) -> "CrokinoleSituation":
        """With these discs in play, each worth what its place gives."""
        values = [(disc.colour, value(zone(self.board, disc.at_mm), self.rules)) for disc in discs]
        worth = tuple(tuple(points for each, points in values if each is colour) for colour in self.colours)
        return replace(self, discs=discs, worth=worth)

    def after(self, shot: Shot, banked: bool = False) -> tuple[bool, "CrokinoleSituation"]:
        """Whether a shot from here is valid, and what it leaves. Coming off a peg changes nothing."""
        reading = ShotReading(shot, self.shot_colour, self.board, self.rules, generous=True)
        valid = reading.verdict()[0]
        ruling = carry_out(reading, valid)
        return valid, replace(
            self.with_discs(ruling.discs),
            side=(self.side + 1) % len(self.colours),
            twenties=tuple(
                had + sum(each is colour for each in ruling.twenties)
                for had, colour in zip(self.twenties, self.colours, strict=True)
            ),
            left=tuple(max(0, left - (side == self.side)) for side, left in enumerate(self.left)),
        )


@dataclass(frozen=True)
class CarromSituation:
    rules: CarromRules
    board: CarromBoard
    discs: tuple[Disc, ...]  # without the striker
    side: int  # to play
    ledger: Ledger
    score: tuple[int, ...]  # of the game, before this board
    result: tuple[int, ...] | None = None  # what the rules give for the board, once a stroke has ended it

    shot_colour = Colour.STRIKER

    @property
    def totals(self) -> tuple[int, ...]:
        """A point for each coin down, less each one owed, and the queen's worth for whoever covered her."""
        ledger, by_colour = self.ledger, self.rules.style is Style.POINTS
        queen = ledger.queen_side if ledger.queen is Queen.COVERED else None
        return tuple(
            (points.total(haul, False, self.rules) if by_colour else len(haul))
            - owed
            + (self.rules.queen_points if side == queen else 0)
            for side, (haul, owed) in enumerate(zip(ledger.hauls, ledger.owed, strict=True))
        )

    @property
    def is_over(self) -> bool:
        return self.result is not None

    @property
    def own_coins(self) -> tuple[Disc, ...]:
        own = self.ledger.colours[self.side]
        return tuple(disc for disc in self.discs if disc.colour in ((own,) if own else COINS))

    @property
    def targets(self) -> tuple[Disc, ...]:
        """The pieces that are worth pocketing now."""
        coins, style = self.own_coins, self.rules.style
        queens = tuple(disc for disc in self.discs if disc.colour is Colour.QUEEN)
        if style is Style.VORTEX:
            return coins or queens
        if queens and len(coins) == 1:
            return queens
        too_soon = style is Style.ICF and (self.side not in self.ledger.opened or self.ledger.owed[self.side])
        return coins if too_soon else coins + queens

    def after(self, shot: Shot, banked: bool = False) -> tuple[bool, "CarromSituation"]:
        """Whether a stroke from here is fair, and what it leaves. `banked`: the striker met the frame first."""
        colours = {disc.id: disc.colour for disc in (shot.disc, *shot.before)}
        struck = [colours[contact.on] for contact in shot.contacts if contact.on in colours]
        stroke = Stroke(
            pocketed=tuple(colours[e.disc] for e in shot.exits if e.way is Way.POCKET and e.disc in colours),
            offences=self._vortex_fouls(shot, banked) if self.rules.style is Style.VORTEX else (),
            touched=bool(struck),
            red_first=struck[:1] == [Colour.QUEEN],
            struck=frozenset(struck),
        )
        return self.after_stroke(stroke, tuple(disc for disc in shot.after if disc.colour is not Colour.STRIKER))

    def after_stroke(self, stroke: Stroke, discs: tuple[Disc, ...]) -> tuple[bool, "CarromSituation"]:
        outcome = RULE[self.rules.style](self.ledger.position(self.side, self.score), stroke, self.rules)
        return outcome.valid, replace(
            self,
            discs=discs,
            side=self.side if outcome.again else (self.side + 1) % len(self.score),
            ledger=self.ledger.after(self.side, stroke, outcome, self.rules)[0],
            result=outcome.totals and (outcome.totals[::-1] if self.side else outcome.totals),
        )

    def _vortex_fouls(self, shot: Shot, banked: bool) -> tuple[Offence, ...]:
        first = next((disc for contact in shot.contacts for disc in shot.before if disc.id == contact.on), None)
        if first is None:
            return (Offence.NO_TOUCH,)
        depth_mm = dot(place(first), seat_at(shot.bearing_deg)) + self.board.disc_radius_mm
        return (Offence.BACKWARD_HIT,) if depth_mm >= self.board.base_lines_mm[0] and not banked else ()


Situation = CrokinoleSituation | CarromSituation


def lead(situation: Situation, side: int) -> int:
    """A side's points, less those of every other side."""
    totals = situation.totals
    return 2 * totals[side] - sum(totals)


def seat_at(bearing_deg: float) -> complex:
    """The direction from the centre to the middle of the quadrant, or the base, that lies at this bearing."""
    return (1, 1j, -1, -1j)[round(bearing_deg / 90) % 4]
