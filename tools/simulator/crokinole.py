"""Crokinole players, under `nca`, `classic` or `three-player`."""

from cmath import rect
from collections.abc import Callable
from dataclasses import dataclass
from math import radians, sqrt
from random import Random

from referee.board import Colour, CrokinoleBoard, Disc, Game
from referee.observed import Way
from tools.simulator import gestures
from tools.simulator.physics import SLOWING_MM_S2, Flick, Outcome, place, point, unit
from tools.simulator.players import Call, Players, Script

RULES = ("nca", "classic", "three-player")
COLOURS = (Colour.FIRST, Colour.SECOND, Colour.THIRD)
CLEAR_MM = 2.0  # no disc is left nearer than this to a line call
OPEN_HOPES = {"twenty": 3.0, "stays": 5.0, "short": 1.0}
HITTING_HOPES = {"takeout": 6.0, "hit_and_stay": 5.0, "miss": 1.5, "own_only": 1.0, "combination": 0.5, "on_line": 0.3}


def points(board: CrokinoleBoard, disc: Disc) -> int:
    furthest_mm = abs(place(disc)) + board.disc_radius_mm + board.line_width_mm / 2
    return 5 * sum(furthest_mm < ring for ring in board.rings_mm)


@dataclass(frozen=True)
class Ruling:
    valid: bool
    out: set[int]  # of the discs left on the surface
    restored: list[Disc]  # as they lay before


class CrokinolePlayers(Players):
    PLOTS = (
        "twenty stays short takeout hit_and_stay miss own_only combination void_twenty on_line bounce_back bad_start"
    )

    def __init__(self, script: Script, board: CrokinoleBoard, rng: Random) -> None:
        super().__init__(script, board, rng)
        self.board, self.is_nca = board, script.rules == "nca"
        self.discs = script.discs or (8 if self.sides == 3 or (self.is_nca and script.players == 2) else 12)
        self.shots, self.twenties = 0, [0] * self.sides

    def habits(self) -> dict[str, Callable[[], None]]:
        return super().habits() | {"wax": lambda: gestures.wax(self.table, self.seat, COLOURS[self.side])}

    def hopes(self) -> dict[str, float]:
        return HITTING_HOPES if self._lying(own=False) else OPEN_HOPES

    def aim(self, plot: str) -> Flick | None:
        uniform, start = self.rng.uniform, self._start(plot)
        own, opposing = self._lying(own=True), self._lying(own=False)
        speed = uniform(1900, 2800) if plot == "bounce_back" else uniform(600, 2400)
        if plot in ("own_only", "combination"):
            if not (own and opposing):
                return None
            target, then = place(self.rng.choice(own)), place(self.rng.choice(opposing))
            target -= unit(then - target) * 2 * self.board.disc_radius_mm * (plot == "combination")
            target += complex(uniform(-8, 8), uniform(-8, 8))
        elif opposing and plot != "void_twenty":
            wide = self.rng.choice((-1, 1)) * uniform(40, 60) if plot == "miss" else uniform(-24, 24)
            target = place(self.rng.choice(opposing))
            target += 1j * unit(target - start) * wide
        else:
            spread, share = (6, uniform(1.0, 1.2)) if "twenty" in plot else (35, uniform(0.3, 1.3))
            target = complex(uniform(-spread, spread), uniform(-spread, spread))
            if plot != "bounce_back":
                speed = sqrt(2 * SLOWING_MM_S2[Game.CROKINOLE] * abs(target - start) * share)
        disc = Disc(self.table.next_id, COLOURS[self.side], point(start))
        return Flick(disc, speed * unit(target - start), lively=plot == "bounce_back")

    def plots(self, outcome: Outcome) -> set[str]:
        shot, holed = outcome.flick.disc.id, outcome.gone(Way.HOLE)
        ruling, opposing = self._rule(outcome), {disc.id for disc in self._lying(own=False)}
        if any(map(self._in_doubt, outcome.after.values())) or not self._can_restore(ruling, outcome):
            return set()
        if self._bad_start(outcome.flick.disc):
            return {"bad_start"} if outcome.contacts or not opposing else set()
        moved, ditched = set(outcome.trails) - {shot}, set(outcome.gone(Way.DITCH))
        has = {
            "twenty": ruling.valid and shot in holed,
            "void_twenty": not ruling.valid and shot in holed,
            "stays": not opposing and ruling.valid and not holed,
            "short": not opposing and not ruling.valid,
            "takeout": ruling.valid and bool(opposing & ditched),
            "hit_and_stay": ruling.valid and bool(opposing) and not ditched,
            "miss": bool(opposing) and not moved,
            "own_only": bool(opposing and moved) and not moved & opposing,
            "combination": bool(moved & opposing) and not self._touched(outcome) & opposing,
            "on_line": ruling.valid
            and any(points(self.board, outcome.after[i]) == 0 for i in moved & set(outcome.after)),
            "bounce_back": bool(ditched & set(outcome.after)),
        }
        return {plot for plot, holds in has.items() if holds}

    def take_turn(self, plot: str, outcome: Outcome) -> Call:
        table, seat, side, ruling = self.table, self.seat, self.side, self._rule(outcome)
        start = place(outcome.flick.disc)
        shifts = [at for turn in (0.08, -0.05) if table.is_free(at := start * rect(1, turn), COLOURS[side], 16)]
        shifts = shifts if self.tempted() else []
        gestures.set_down(table, seat, gestures.fetch(table, seat, COLOURS[side]), [*shifts, start][0])
        gestures.line_up(table, seat, outcome.flick, shifts)
        shot = table.shoot(seat, outcome, linger_s=(outcome.seconds + 0.8) * self.tempted())
        twenties = [0] * self.sides
        for disc in outcome.gone(Way.HOLE) if ruling.valid else ():
            twenties[COLOURS.index(table.colours[disc])] += 1
        self._carry_out(ruling, outcome)
        self.twenties = [had + new for had, new in zip(self.twenties, twenties, strict=True)]
        self.shots, self.seat = self.shots + 1, (seat + 1) % self.script.players
        if self.shots == self.discs * self.sides:
            self._count()
        return Call(shot.t, shot.rest_t, seat, side, plot, ruling.valid, twenties=tuple(twenties))

    def next_round(self) -> None:
        table, totals = self.table, self.rounds[-1].totals or []
        if self.tempted():
            gestures.point_out(table, self.seat)
        for disc in list(table.discs):
            gestures.to_ditch(table, self.seat, disc, push=self.tempted())
        for disc, at in list(table.ditch.items()):  # both players scoop theirs up without waiting for each other
            seat = min(range(len(table.seats)), key=lambda seat: abs(table.seats[seat] - unit(at)))
            table.reach(seat, table.tracks[disc].poses[-1], disc, seconds=0.25)
            table.tracks[disc].end_t = table.t
            table.withdraw(seat)
        later = [(self.starter + step) % self.script.players for step in range(self.script.players)]
        self.starter = later[1] if self.is_nca else min(later, key=lambda seat: totals[seat % self.sides])
        self.seat, self.shots, self.twenties = self.starter, 0, [0] * self.sides

    def _lying(self, own: bool) -> list[Disc]:
        return [disc for disc in self.table.pieces() if (disc.colour is COLOURS[self.side]) == own]

    def _start(self, plot: str) -> complex:
        line_mm, uniform = self.board.rings_mm[2], self.rng.uniform
        out_mm = line_mm + (uniform(-6, 6) if self.is_nca else -self.board.disc_radius_mm - uniform(6, 22))
        if plot == "bad_start":  # well in from the outer ring
            out_mm = self.board.rings_mm[1] - uniform(25, 40)
        return self.table.seats[self.seat] * rect(out_mm, radians(uniform(-35, 35)))

    def _bad_start(self, disc: Disc) -> bool:
        return abs(place(disc)) < self.board.rings_mm[1]

    def _in_doubt(self, disc: Disc) -> bool:
        board, out_mm = self.board, abs(place(disc))
        touch_mm = board.disc_radius_mm + board.line_width_mm / 2
        calls_mm = [board.rings_mm[0] + touch_mm, *(ring - touch_mm for ring in board.rings_mm)]
        leans = out_mm < board.hole_radius_mm + CLEAR_MM or out_mm > board.rings_mm[2] + board.disc_radius_mm / 2
        return leans or any(abs(out_mm - call) < CLEAR_MM for call in calls_mm)

    @staticmethod
    def _touched(outcome: Outcome) -> set[int]:
        shot = outcome.flick.disc.id
        return {disc for c in outcome.contacts if shot in (c.by, c.on) for disc in (c.by, c.on)}

    def _rule(self, outcome: Outcome) -> Ruling:
        shot, opposing = outcome.flick.disc.id, {disc.id: disc for disc in self._lying(own=False)}
        moved, bounced = set(outcome.trails), set(outcome.gone(Way.DITCH)) & set(outcome.after)
        reach_mm = self.board.rings_mm[0] + self.board.disc_radius_mm + self.board.line_width_mm / 2
        central = {i for i, disc in outcome.after.items() if abs(place(disc)) < reach_mm} - bounced
        central |= set(outcome.gone(Way.HOLE))
        if opposing:
            valid = bool(set(opposing) & (moved if self.is_nca else self._touched(outcome)))
        else:
            valid = bool(central & (moved if self.is_nca else {shot}))
        valid = valid and not self._bad_start(outcome.flick.disc)
        void = moved - set(opposing) if self.is_nca else {shot}
        out = bounced | (set() if valid else void)
        if self.is_nca:
            out |= {i for i, disc in outcome.after.items() if points(self.board, disc) == 0}
        restored = [] if valid or self.is_nca else [disc for i, disc in opposing.items() if i in moved]
        return Ruling(valid, out & set(outcome.after), restored)

    def _can_restore(self, ruling: Ruling, outcome: Outcome) -> bool:
        leaving = ruling.out | {disc.id for disc in ruling.restored}
        staying = [place(disc) for i, disc in outcome.after.items() if i not in leaving]
        return all(abs(place(d) - at) > 2 * self.board.disc_radius_mm for d in ruling.restored for at in staying)

    def _carry_out(self, ruling: Ruling, outcome: Outcome) -> None:
        table, seat = self.table, self.seat
        if not (ruling.out or ruling.restored or outcome.gone(Way.HOLE)):
            return
        table.wait(0.9, 1.3)
        for disc in sorted(ruling.out - {disc.id for disc in ruling.restored}):
            gestures.to_ditch(table, seat, disc, push=self.tempted())
        for disc in sorted({*outcome.gone(Way.HOLE), *(disc.id for disc in ruling.restored)}):
            gestures.take_away(table, seat, disc)
        for was in ruling.restored:
            gestures.put_back(table, seat, was.colour, place(was))
        table.withdraw(seat)

    def _count(self) -> None:
        totals = [20 * twenties for twenties in self.twenties]
        for disc in self.table.pieces():
            totals[COLOURS.index(disc.colour)] += points(self.board, disc)
        if self.is_nca:
            awarded = [1 if totals[0] == totals[1] else 2 * (total == max(totals)) for total in totals]
        else:
            awarded = [sum(max(0, total - other) for other in totals) for total in totals]
        self.rounds[-1].totals, self.rounds[-1].awarded = totals, awarded
