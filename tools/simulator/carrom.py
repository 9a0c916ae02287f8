"""Carrom players, under `traditional`, `icf` or `vortex`.

They play no stroke whose ruling is rare or disputed, such as the queen with the striker, or an opponent's last coin.
"""

from cmath import rect
from collections import Counter
from dataclasses import dataclass
from functools import partial
from math import pi, sqrt, tau
from random import Random

from referee.analysis.physics.vectors import dot, place, point, unit
from referee.model.board import CarromBoard, Colour, Disc
from referee.model.observed import Way
from tools.simulator import gestures, habits
from tools.simulator.habits import Habit
from tools.simulator.physics import Flick, Outcome, lifelike_speed
from tools.simulator.players import Call, Players, Script, Unplayable
from tools.simulator.table import CARRY_MM
from tools.simulator.track import Pose

RULES = ("traditional", "icf", "vortex")
COINS = 9
QUEEN_POINTS, ICF_QUEEN_LIMIT = 3, 21
CLEAR_MM = 6.0  # nothing that a ruling hangs on is left nearer than this to its line
BAD_START_MM = 30.0  # from the line that the striker should touch
HOPES = {"pocket": 12.0, "hit": 4.0, "striker": 0.7, "nothing": 0.3, "opposing": 0.5}


@dataclass(frozen=True)
class Stroke:
    """An outcome in the rule book's terms."""

    down: Counter[Colour]
    jumped: list[Colour]
    faults: set[str]


class CarromPlayers(Players):
    PLOTS = (
        "break pocket queen opposing hit nothing striker "
        "striker_with_own jump bad_start weak_break backward from_circle roll"
    )
    SETS = Colour.WHITE, Colour.BLACK

    def __init__(self, script: Script, board: CarromBoard, rng: Random) -> None:
        super().__init__(script, board, rng)
        self.board, self.is_vortex = board, script.rules == "vortex"
        self.score = [0, 0]
        self.striker: int | None = None
        self.stacked: Counter[int] = Counter()  # how many coins lie on the frame at each seat
        self._reset()
        for colour, at in self._rack():
            self.table.lay(self.table.new_disc(colour, Pose(at)))

    @property
    def own(self) -> Colour:
        return Colour.WHITE if self.side == self.starter % 2 else Colour.BLACK

    @property
    def opposing(self) -> Colour:
        return Colour.BLACK if self.own is Colour.WHITE else Colour.WHITE

    def hopes(self) -> dict[str, float]:
        if not self.broken:
            return {"break": 1.0}
        needs_queen = self._left(self.own) <= (0 if self.is_vortex else 3) and self._left(Colour.QUEEN)
        rare = {"jump": Habit.JUMP, "roll": Habit.ROLL, "striker": Habit.LATE_DUE}
        wished = {plot: 8 * self.script.often for plot, habit in rare.items() if habit in self.habits}
        return HOPES | wished | ({"queen": 20.0} if needs_queen else {})

    def aim(self, plot: str) -> Flick | None:
        uniform, start = self.rng.uniform, self._start(plot)
        colours = {"queen": [Colour.QUEEN], "opposing": [self.opposing], "hit": [*Colour], "backward": [*Colour]}
        targets = [place(disc) for disc in self.table.pieces() if disc.colour in colours.get(plot, [self.own])]
        pocket, speed = complex(*self.rng.choice(self.board.pockets_mm)), uniform(900, 2000)
        if not self.broken:
            goal = complex(uniform(-15, 15), uniform(-15, 15))
            speed = uniform(650, 800) if plot == "weak_break" else uniform(2200, 3000)
        elif plot == "striker":
            goal = pocket
        elif plot == "backward":
            behind = [at for at in targets if dot(at, self.table.seats[self.seat]) > self.board.base_lines_mm[1]]
            if not behind:
                return None
            goal = self.rng.choice(behind)
        elif plot == "nothing" or not targets or self.rng.random() < 0.1:
            goal = start + rect(1, uniform(0, tau))
        else:
            target = self.rng.choice(targets)
            touch_mm = self.board.disc_radius_mm + self.board.striker_radius_mm
            goal = target - unit(pocket - target) * touch_mm
            fullness = dot(unit(goal - start), unit(pocket - target))
            if plot == "striker_with_own" and fullness < 0.99:  # only a full hit lets the striker follow the coin
                return None
            if plot in ("hit", "jump", "roll"):
                goal, speed = target + complex(uniform(-15, 15), uniform(-15, 15)), speed + 600 * (plot == "jump")
            elif fullness < 0.3:  # too fine a cut: come off the far side
                far = -self.table.seats[self.seat]
                beyond_mm = self.board.edge_mm - self.board.striker_radius_mm - dot(goal, far)
                goal, speed = goal + far * beyond_mm * (1 + 1 / self.table.surface.frame_bounce), speed + 900
        if self.script.lifelike and plot != "weak_break":
            least_mm_s = 1.4 * sqrt(2 * self.table.surface.slowing_mm_s2 * abs(goal - start))
            hard_share = 1.0 if plot in ("break", "jump") else 0.5 if plot == "hit" else 0.2
            speed = lifelike_speed(self.rng, least_mm_s, hard_share)
        disc = Disc(self.striker or self.table.next_id, Colour.STRIKER, point(start))
        return Flick(disc, speed * unit(goal - start), lively=plot == "jump", rolls=plot == "roll")

    def plots(self, outcome: Outcome) -> set[str]:
        stroke = self._read(outcome)
        down, faults = stroke.down, stroke.faults
        if len(faults) > 1 or self._is_rare(stroke):
            return set()
        if faults == {"striker"} and down[self.own]:
            return {"striker_with_own"}
        if faults:
            return faults
        has = {
            "break": not self.broken,
            "pocket": down[self.own] and not down[Colour.QUEEN],
            "queen": down[Colour.QUEEN],
            "opposing": down[self.opposing],
            "hit": not down,
            "from_circle": self.offered,
            "roll": outcome.rolled in outcome.after,
        }
        return {plot for plot, holds in has.items() if holds}

    def take_turn(self, plot: str, outcome: Outcome) -> Call:
        table, seat, side, stroke = self.table, self.seat, self.side, self._read(outcome)
        shifts = self._bring_striker(outcome.flick)
        caught = habits.cut_short(outcome) if self.inclined(Habit.CATCH) and not self.is_vortex else None
        shot = self.aim_and_shoot(caught or outcome, shifts, linger_s=0.5)
        if caught:
            catch_t = shot.t + caught.trails[shot.disc.id][-1][0]
            self.shown.append((Habit.CATCH, shot.t, catch_t))
            habits.catch(table, (seat + 1) % self.script.players, shot.disc.id, catch_t)
        striker = table.discs.get(shot.disc.id)
        self.striker = striker.id if striker else None
        self.stopped[side] = place(striker) if striker and not stroke.faults else None
        self.broken = True
        foul = bool(stroke.faults - (set() if self.is_vortex else {"nothing", "jump"}))
        back, again = self._rule_vortex(stroke) if self.is_vortex else self._rule(stroke, foul)
        table.wait(0.5, 0.8)
        self._empty_pockets([disc for disc in outcome.gone(Way.POCKET) if disc != shot.disc.id])
        self._put_back([*stroke.jumped, *back])
        self._count_if_over()
        if not again:
            self.seat = (seat - 1) % self.script.players  # to the right
        return Call(shot.t, shot.rest_t, seat, side, plot, not foul, pocketed=tuple(stroke.down.elements()))

    def next_round(self) -> None:
        table = self.table
        self.seat = self.starter = (self.starter - 1) % self.script.players
        for disc in list(table.discs):
            gestures.take_away(table, self.seat, disc)
        self.striker = None
        self._reset()
        for colour, at in self._rack():  # dealt from a handful
            table.reach(self.seat, Pose(at, CARRY_MM / 2))
            disc = table.new_disc(colour, Pose(at, CARRY_MM / 2))
            table.reach(self.seat, Pose(at), disc, seconds=0.08)
            table.lay(disc)
        table.withdraw(self.seat)

    def _reset(self) -> None:
        self.broken = self.offered = self.to_cover = False
        self.covered_by: int | None = None
        self.owed = {Colour.WHITE: 0, Colour.BLACK: 0}
        self.stopped: list[complex | None] = [None, None]

    def _rack(self) -> list[tuple[Colour, complex]]:
        step = self.table.seats[self.starter] * (2 * self.board.disc_radius_mm + 0.3)
        rack = [(Colour.QUEEN, 0j)]
        for sixth in range(6):
            out = step * rect(1, sixth * pi / 3)
            rack += [((Colour.WHITE, Colour.BLACK)[sixth % 2], out), (Colour.WHITE, 2 * out)]
            rack.append((Colour.BLACK, out + out * rect(1, pi / 3)))
        return rack

    def _left(self, colour: Colour) -> int:
        return sum(disc.colour is colour for disc in self.table.pieces())

    def _start(self, plot: str) -> complex:
        if plot == "from_circle":
            if self.board.striker_radius_mm > self.board.diagonal_circle_radius_mm - CLEAR_MM:
                raise Unplayable("This striker is too big for a vortex circle.")
            return complex(*self.rng.choice(self.board.diagonal_circles_mm))
        if self.is_vortex and not self._left(self.own) and not self.offered and (at := self.stopped[1 - self.side]):
            return at
        (inner_mm, outer_mm), radius_mm = self.board.base_lines_mm, self.board.striker_radius_mm
        out_mm = (inner_mm + outer_mm) / 2
        if plot == "bad_start":
            out_mm = (inner_mm if self.script.rules == "traditional" else outer_mm) - radius_mm - BAD_START_MM
        end_mm = self.board.base_half_length_mm - (outer_mm - inner_mm) - radius_mm - CLEAR_MM  # short of the circle
        along_mm = self.rng.uniform(-end_mm, end_mm)
        return self.table.seats[self.seat] * complex(out_mm, along_mm)

    def _bring_striker(self, flick: Flick) -> list[complex]:
        """Returns the places that it is still to be slid through."""
        table, seat, start = self.table, self.seat, place(flick.disc)
        along = [start + table.seats[seat] * 1j * mm for mm in range(0, 61, 10)]
        room = all(table.is_free(at, Colour.STRIKER) for at in along)
        shifts = [along[-1]] if room and self.tempted() else []
        if self.striker is None:
            gestures.set_down(table, seat, gestures.fetch(table, seat, Colour.STRIKER), [*shifts, start][0])
        elif (lies := place(table.discs[self.striker])) != start:
            goal = [*shifts, start][0]
            way = (lies + (goal - lies) * step / 30 for step in range(1, 31))
            if self.tempted() and all(table.is_free(at, Colour.STRIKER, 1) for at in way):
                gestures.pass_over(table, (seat + 1) % self.script.players, self.striker, goal)
                gestures.grasp(table, seat, self.striker)
            else:
                gestures.lift(table, seat, self.striker)
                gestures.set_down(table, seat, self.striker, goal)
        else:
            gestures.grasp(table, seat, self.striker)
        return shifts

    def _read(self, outcome: Outcome) -> Stroke:
        board, flick, seat = self.board, outcome.flick, self.table.seats[self.seat]
        colours = self.table.colours | {flick.disc.id: Colour.STRIKER}
        down = Counter(colours[disc] for disc in outcome.gone(Way.POCKET))
        jumped = [colours[disc] for disc in outcome.gone(Way.JUMPED)]
        off_base_mm = abs(dot(place(flick.disc), seat) - sum(board.base_lines_mm) / 2)
        roams = self.is_vortex and (self.offered or not self._left(self.own))
        has = {
            "striker": down[Colour.STRIKER],
            "jump": jumped,
            "nothing": not outcome.contacts and not down,
            "bad_start": off_base_mm > 1 and not roams,
        }
        if self.is_vortex and not self.broken:
            out_mm = sorted(abs(place(d)) for d in outcome.after.values() if d.colour is not Colour.STRIKER)
            past_mm = out_mm[-2] - board.outer_circle_radius_mm - board.disc_radius_mm
            has |= {"weak_break": past_mm < 0, "in_doubt": abs(past_mm) < CLEAR_MM}
        if self.is_vortex and off_base_mm <= 1 and outcome.contacts:
            back_mm = dot(place(self.table.discs[outcome.contacts[0].on]), seat) + board.disc_radius_mm
            if back_mm > board.base_lines_mm[1] + CLEAR_MM:
                has["backward"] = not outcome.banked
            elif not outcome.banked:
                has["in_doubt"] = back_mm > board.base_lines_mm[0] - CLEAR_MM
        return Stroke(down, jumped, {fault for fault, holds in has.items() if holds})

    def _is_rare(self, stroke: Stroke) -> bool:
        down, own_left = stroke.down, self._left(self.own)
        clears = down[self.own] == own_left
        if down[self.opposing] and down[self.opposing] == self._left(self.opposing):
            return True
        if down[Colour.QUEEN]:
            too_soon = own_left > 0 if self.is_vortex else own_left == COINS or self.owed[self.own] > 0
            return bool(stroke.faults) or too_soon
        if not self.broken and not self.is_vortex and stroke.faults:
            return True
        return not self.is_vortex and clears and bool(self._left(Colour.QUEEN) or stroke.faults or self.owed[self.own])

    def _rule(self, stroke: Stroke, foul: bool) -> tuple[list[Colour], bool]:
        """The pieces that go back, and whether the turn goes on."""
        own, queen = stroke.down[self.own], stroke.down[Colour.QUEEN]
        again = bool(own or queen) and not foul
        if stroke.faults == {"striker"} and own and self.script.rules == "icf":
            again = True
        back = []
        if own and not foul and (queen or self.to_cover):
            self.covered_by, self.to_cover = self.side, False
        elif self.to_cover and not again:
            back, self.to_cover = [Colour.QUEEN], False
        elif queen:
            self.to_cover = True
        self.owed[self.own] += foul * (1 + own)
        for colour, owed in self.owed.items():
            paid = min(owed, COINS - self._left(colour) - stroke.jumped.count(colour))
            self.owed[colour] -= paid
            back += [colour] * paid
        return back, again

    def _rule_vortex(self, stroke: Stroke) -> tuple[list[Colour], bool]:
        own, hard = stroke.down[self.own], bool(stroke.faults - {"nothing"})
        self.offered = bool(stroke.faults)
        pocketed = COINS - self._left(self.own) - stroke.jumped.count(self.own)
        return [self.own] * min(pocketed, hard * (1 + own)), bool(own) and not self.offered

    def _put_back(self, colours: list[Colour]) -> None:
        seat = (self.seat + 1) % self.script.players
        hand = self.table.other_hand(seat)  # the first may be holding the striker by the time of a late coin
        for colour in colours:
            at = gestures.free_spot(self.table, colour, self.board.outer_circle_radius_mm - self.board.disc_radius_mm)
            if at is None:
                raise Unplayable("The outer circle has no room for a piece.")
            if self.inclined(Habit.LATE_DUE, rarity=0.5):
                coin = habits.promise(self.table, colour, at)
                self.chores.append((Habit.LATE_DUE, partial(habits.deliver, self.table, hand, coin)))
            else:
                gestures.put_back(self.table, seat, colour, at)
                self.table.withdraw(seat)

    def _empty_pockets(self, coins: list[int]) -> None:
        table = self.table
        for coin in coins:
            if self.inclined(Habit.STACK):
                with self.showing(Habit.STACK):
                    habits.stack_on_frame(table, coin, self.stacked)
            elif self.inclined(Habit.NET, rarity=0.5):
                habits.leave_in_net(table, coin)
                self.shown.append((Habit.NET, table.t, table.t))

    def _count_if_over(self) -> None:
        if self._left(self.own) or self._left(Colour.QUEEN):
            return
        queen_counts = self.script.rules != "icf" or self.score[self.side] <= ICF_QUEEN_LIMIT
        won = self._left(self.opposing) + QUEEN_POINTS * (queen_counts and self.covered_by == self.side)
        totals = [(1 if self.is_vortex else won) * (side == self.side) for side in (0, 1)]
        self.score[self.side] += totals[self.side]
        self.rounds[-1].totals = self.rounds[-1].awarded = totals
