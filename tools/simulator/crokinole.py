"""Crokinole players, under `nca`, `classic` or `three-player`."""

from cmath import rect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf, radians, sqrt
from random import Random

from referee.analysis.physics.surface import DROP_REACH_MM, GENTLEST_MM_S
from referee.analysis.physics.vectors import place, point, unit
from referee.model.board import Colour, CrokinoleBoard, Disc
from referee.model.observed import Way
from tools.simulator import gestures, habits
from tools.simulator.habits import Habit
from tools.simulator.physics import Flick, Outcome, lifelike_speed
from tools.simulator.players import Call, Players, Script

RULES = ("nca", "classic", "three-player")
COLOURS = (Colour.FIRST, Colour.SECOND, Colour.THIRD)
CLEAR_MM = 2.0  # no disc is left nearer than this to a line call
OPEN_HOPES = {"twenty": 3.0, "stays": 5.0, "short": 1.0}
HITTING_HOPES = {"takeout": 6.0, "hit_and_stay": 5.0, "miss": 1.5, "own_only": 1.0, "combination": 0.5, "on_line": 0.3}
LIFELIKE_HOPES = {"miss": 2.5, "double": 3.0}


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
        " roll leaner double"
    )
    SETS = COLOURS

    def __init__(self, script: Script, board: CrokinoleBoard, rng: Random) -> None:
        super().__init__(script, board, rng)
        self.board, self.is_nca = board, script.rules == "nca"
        self.discs = script.discs or (8 if self.sides == 3 or (self.is_nca and script.players == 2) else 12)
        self.shots, self.twenties = 0, [0] * self.sides
        self.in_hole: int | None = None  # a 20 that is left there through the next shot
        self.spares: list[list[int]] = [[] for _ in range(script.players)]
        self.last: tuple[float, Outcome] | None = None  # when the last shot stopped, if it left nothing to tidy

    def begin(self) -> None:
        if Habit.SPARES in self.habits and not self.shots:
            self._lay_spares()
        self.last = None
        super().begin()

    def between_shots(self) -> None:
        if not self.shots and self.inclined(Habit.PRACTICE, rarity=0.5):
            with self.showing(Habit.PRACTICE):
                self._practise()
        began = self.table.t
        super().between_shots()
        if self.table.t > began:
            self.last = None

    def asides(self) -> dict[str, Callable[[], None]]:
        return super().asides() | {"wax": lambda: gestures.wax(self.table, self.seat, COLOURS[self.side])}

    def hopes(self) -> dict[str, float]:
        if self._lying(own=False):
            rare = {"bounce_back": Habit.BOUNCE, "roll": Habit.ROLL, "miss": Habit.LATE_VOID}
            hopes = HITTING_HOPES | (LIFELIKE_HOPES if self.script.lifelike else {})
            return hopes | {plot: 8 * self.script.often for plot, habit in rare.items() if habit in self.habits}
        return OPEN_HOPES | ({"leaner": 8 * self.script.often} if Habit.LEANER in self.habits else {})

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
        elif plot == "double":
            if len(opposing) < 2:
                return None
            target, then = map(place, self.rng.sample(opposing, 2))
            # Either the first disc is driven at the second, or the shooter glances off toward it.
            way = unit(then - target) * self.rng.choice((1, 1j, -1j))
            target += complex(uniform(-5, 5), uniform(-5, 5)) - way * 2 * self.board.disc_radius_mm
        elif opposing and plot != "void_twenty":
            wide = self.rng.choice((-1, 1)) * uniform(40, 60) if plot == "miss" else uniform(-24, 24)
            target = place(self.rng.choice(opposing))
            target += 1j * unit(target - start) * wide
        else:
            spread, share = (6, uniform(1.0, 1.2)) if "twenty" in plot else (35, uniform(0.3, 1.3))
            if plot == "leaner":
                spread, share = 12, uniform(0.85, 1.1)
            target = complex(uniform(-spread, spread), uniform(-spread, spread))
            if plot != "bounce_back":
                speed = sqrt(2 * self.table.surface.slowing_mm_s2 * abs(target - start) * share)
        if self.script.lifelike:
            speed = self._lifelike_speed(plot, abs(target - start), speed)
        disc = Disc(self.table.next_id, COLOURS[self.side], point(start))
        return Flick(disc, speed * unit(target - start), lively=plot == "bounce_back", rolls=plot == "roll")

    def plots(self, outcome: Outcome) -> set[str]:
        shot, holed = outcome.flick.disc.id, outcome.gone(Way.HOLE)
        ruling, opposing = self._rule(outcome), {disc.id for disc in self._lying(own=False)}
        leans = shot in outcome.after and self._leans(outcome.after[shot])
        doubtful = [i for i in outcome.moved & set(outcome.after) if self._in_doubt(outcome.after[i])]
        if doubtful == [shot] and leans and ruling.valid and not holed and self.in_hole is None:
            return {"leaner"}
        if doubtful or not self._can_restore(ruling, outcome) or (holed and self._hole_is_taken(outcome)):
            return set()
        if self._bad_start(outcome.flick.disc):
            return {"bad_start"} if outcome.contacts or not opposing else set()
        moved, ditched = outcome.moved - {shot}, set(outcome.gone(Way.DITCH))
        has = {
            "twenty": ruling.valid and shot in holed,
            "void_twenty": not ruling.valid and shot in holed,
            "stays": not opposing and ruling.valid and not holed,
            "short": not opposing and not ruling.valid,
            "takeout": ruling.valid and bool(opposing & ditched),
            "double": ruling.valid and len(opposing & ditched) > 1,
            "hit_and_stay": ruling.valid and bool(opposing) and not ditched,
            "miss": bool(opposing) and not moved,
            "own_only": bool(opposing and moved) and not moved & opposing,
            "combination": bool(moved & opposing) and not self._touched(outcome) & opposing,
            "on_line": ruling.valid
            and any(points(self.board, outcome.after[i]) == 0 for i in moved & set(outcome.after)),
            "bounce_back": bool(ditched & set(outcome.after)),
            "roll": outcome.rolled in outcome.after,
        }
        return {plot for plot, holds in has.items() if holds}

    def take_turn(self, plot: str, outcome: Outcome) -> Call:
        table, seat, side, ruling = self.table, self.seat, self.side, self._rule(outcome)
        start = place(outcome.flick.disc)
        shifts = [at for turn in (0.08, -0.05) if table.is_free(at := start * rect(1, turn), COLOURS[side], 16)]
        shifts = shifts if self.tempted() else []
        self._bring_disc([*shifts, start][0])
        if self.inclined(Habit.DITCH) and not self.chores:
            self._empty_ditch((seat - 1) % self.script.players)
        shot = self.aim_and_shoot(outcome, shifts, linger_s=0.8)
        if self.inclined(Habit.FLY) and habits.fly_off(table, shot):
            self.shown.append((Habit.FLY, shot.t, shot.rest_t))
        twenties = [0] * self.sides
        for disc in outcome.gone(Way.HOLE) if ruling.valid else ():
            twenties[COLOURS.index(table.colours[disc])] += 1
        self._carry_out(ruling, outcome)
        self.last = (shot.rest_t, outcome) if table.t == shot.rest_t and not self.chores else None
        self.twenties = [had + new for had, new in zip(self.twenties, twenties, strict=True)]
        self.shots, self.seat = self.shots + 1, (seat + 1) % self.script.players
        if self.shots == self.discs * self.sides:
            self._count()
        return Call(shot.t, shot.rest_t, seat, side, plot, ruling.valid, twenties=tuple(twenties))

    def next_round(self) -> None:
        table, totals = self.table, self.rounds[-1].totals or []
        if self.tempted():
            gestures.point_out(table, self.seat)
        if self.inclined(Habit.CANCEL, rarity=0.3):
            with self.showing(Habit.CANCEL):
                worth = {disc.id: points(self.board, disc) for disc in table.pieces()}
                habits.cancel_and_sweep(table, self.seat, worth)
        for disc in list(table.discs):
            gestures.to_ditch(table, self.seat, disc, push=self.tempted())
        for disc, at in list(table.ditch.items()):  # both players scoop theirs up without waiting for each other
            seat = table.nearest_seat(at)
            table.reach(seat, table.tracks[disc].poses[-1], disc, seconds=0.25)
            table.tracks[disc].end_t = table.t
            table.withdraw(seat)
        later = [(self.starter + step) % self.script.players for step in range(self.script.players)]
        self.starter = later[1] if self.is_nca else min(later, key=lambda seat: totals[seat % self.sides])
        self.seat, self.shots, self.twenties = self.starter, 0, [0] * self.sides
        self.last = None
        if Habit.SPARES in self.habits:
            self._lay_spares()

    def _lifelike_speed(self, plot: str, distance_mm: float, usual_mm_s: float) -> float:
        """Shots at the hole keep their usual speed, which is what it takes to get there."""
        if plot != "bounce_back" and ("twenty" in plot or not self._lying(own=False)):
            overshoots = plot == "short" and self.rng.random() < 0.3
            return max(usual_mm_s, GENTLEST_MM_S) * (self.rng.uniform(1.3, 3) if overshoots else 1)
        hard_share = {"double": 0.9, "bounce_back": 1.0, "hit_and_stay": 0.15}.get(plot, 0.55)
        return lifelike_speed(self.rng, sqrt(2 * self.table.surface.slowing_mm_s2 * distance_mm), hard_share)

    def _lay_spares(self) -> None:
        for seat in range(self.script.players):
            count = self.discs * self.sides // self.script.players
            self.spares[seat] = habits.lay_in_ditch(self.table, seat, COLOURS[seat % self.sides], count)

    def _bring_disc(self, at: complex) -> None:
        table, seat, now = self.table, self.seat, self.table.t
        if self.last and self.inclined(Habit.EARLY):
            rest_t, last = self.last
            if all(abs(passed - at) > 80 for trail in last.trails.values() for _, passed in trail):
                table.t = rest_t - min(0.6 * last.seconds, 0.9)
                self.shown.append((Habit.EARLY, table.t, rest_t))
        if self.spares[seat]:
            disc = habits.fetch_spare(table, seat, self.spares[seat].pop())
        else:
            disc = gestures.fetch(table, seat, COLOURS[self.side])
        gestures.set_down(table, seat, disc, at)
        table.t = max(table.t, now)

    def _empty_ditch(self, seat: int) -> None:
        table = self.table
        dead = [disc for disc in table.ditch if not any(disc in spares for spares in self.spares)]
        if dead:
            with table.meanwhile(table.t), self.showing(Habit.DITCH):
                gestures.take_away(table, seat, min(dead, key=lambda disc: abs(table.lies(disc) - table.rest(seat).at)))

    def _practise(self) -> None:
        """Flick one disc twice at the hole, and fetch it back each time."""
        table, seat = self.table, self.rng.randrange(self.script.players)
        disc = gestures.fetch(table, seat, COLOURS[seat % self.sides])
        for again in (True, False):
            start = table.seats[seat] * rect(self.board.rings_mm[2], radians(self.rng.uniform(-30, 30)))
            speed = sqrt(2 * table.surface.slowing_mm_s2 * abs(start) * self.rng.uniform(0.7, 1.1))
            flick = Flick(Disc(disc, table.colours[disc], point(start)), -speed * unit(start))
            habits.try_flick(table, seat, flick)
            (gestures.lift if again else gestures.take_away)(table, seat, disc)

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

    def _leans(self, disc: Disc) -> bool:
        return DROP_REACH_MM + 1 < abs(place(disc)) < self.board.hole_radius_mm - 3

    def _hole_is_taken(self, outcome: Outcome) -> bool:
        resting = [disc for disc in self.table.pieces() if disc.id not in outcome.moved]
        return self.in_hole is not None or any(map(self._leans, resting))

    def _in_doubt(self, disc: Disc) -> bool:
        board, out_mm = self.board, abs(place(disc))
        touch_mm = board.disc_radius_mm + board.line_width_mm / 2
        calls_mm = [board.rings_mm[0] + touch_mm, *(ring - touch_mm for ring in board.rings_mm)]
        leans = out_mm < board.hole_radius_mm + CLEAR_MM or out_mm > board.rings_mm[2] + board.disc_radius_mm / 2
        return leans or any(abs(out_mm - call) < CLEAR_MM for call in calls_mm)

    @staticmethod
    def _touched(outcome: Outcome) -> set[int]:
        shot = outcome.flick.disc.id
        out_t = min((each.t for each in outcome.exits if each.disc == shot), default=inf)
        return {disc for c in outcome.contacts if shot in (c.by, c.on) and c.t < out_t for disc in (c.by, c.on)}

    @staticmethod
    def _struck_in_play(outcome: Outcome) -> set[int]:
        """A disc that has come back from the ditch is out, so what it moves has not been hit."""
        struck = {outcome.flick.disc.id}
        for contact in outcome.contacts:
            out = {each.disc for each in outcome.exits if each.t <= contact.t}
            if {contact.by, contact.on} & (struck - out):
                struck |= {contact.by, contact.on}
        return struck

    def _rule(self, outcome: Outcome) -> Ruling:
        shot, opposing = outcome.flick.disc.id, {disc.id: disc for disc in self._lying(own=False)}
        moved, bounced = outcome.moved, set(outcome.gone(Way.DITCH)) & set(outcome.after)
        reach_mm = self.board.rings_mm[0] + self.board.disc_radius_mm + self.board.line_width_mm / 2
        central = {i for i, disc in outcome.after.items() if abs(place(disc)) < reach_mm} - bounced
        central |= set(outcome.gone(Way.HOLE))
        if opposing:
            valid = bool(set(opposing) & (self._struck_in_play(outcome) if self.is_nca else self._touched(outcome)))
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
        out, holed = sorted(ruling.out - {disc.id for disc in ruling.restored}), outcome.gone(Way.HOLE)
        if self.in_hole is not None:
            holed, self.in_hole = [self.in_hole], None
        elif self.shots + 1 < self.discs * self.sides:
            self._put_off(ruling, out, holed)
        if not (out or ruling.restored or holed):
            return
        table.wait(0.9, 1.3)
        for disc in out:
            gestures.to_ditch(table, seat, disc, push=self.tempted())
        for disc in sorted({*holed, *(disc.id for disc in ruling.restored)}):
            gestures.take_away(table, seat, disc)
        for was in ruling.restored:
            gestures.put_back(table, seat, was.colour, place(was))
        table.withdraw(seat)

    def _put_off(self, ruling: Ruling, out: list[int], holed: list[int]) -> None:
        """Strike off these lists what the players leave until later, or forget."""
        table, seat = self.table, self.seat
        if holed and self.inclined(Habit.LATE_20, rarity=0.5):
            self.chores.append((Habit.LATE_20, partial(gestures.take_away, table, seat, holed.pop())))
        elif holed and ruling.valid and self.inclined(Habit.LEFT_20, rarity=0.5):
            self.in_hole = holed.pop()
            self.shown.append((Habit.LEFT_20, table.t, table.t + 3))
        if ruling.valid or ruling.restored or not out:
            return
        if self.inclined(Habit.LATE_VOID, rarity=0.5):
            disc = out.pop()
            table.lingering[disc] = place(table.discs.pop(disc))
            self.chores.append((Habit.LATE_VOID, partial(gestures.take_away, table, seat, disc)))
        elif len(out) == 1 and points(self.board, table.discs[out[0]]) and self.inclined(Habit.FORGOTTEN):
            out.clear()
            self.shown.append((Habit.FORGOTTEN, table.t, table.t + 1))

    def _count(self) -> None:
        totals = [20 * twenties for twenties in self.twenties]
        for disc in self.table.pieces():
            totals[COLOURS.index(disc.colour)] += points(self.board, disc)
        if self.is_nca:
            awarded = [1 if totals[0] == totals[1] else 2 * (total == max(totals)) for total in totals]
        else:
            awarded = [sum(max(0, total - other) for other in totals) for total in totals]
        self.rounds[-1].totals, self.rounds[-1].awarded = totals, awarded
