"""What the players of both games share: following a script, and finding a flick that has the wanted result.

They know the rules from the rule book and not from `referee`, so that each checks the other.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from random import Random
from typing import ClassVar

from referee.analysis.physics.vectors import place
from referee.model.board import Board, Colour, Disc, Game
from referee.model.log import Setup
from referee.model.observed import Shot
from referee.model.settings import RULE_SETS
from tools.simulator import gestures, habits
from tools.simulator.habits import Habit
from tools.simulator.physics import SLOWING_MM_S2, Flick, Outcome, UnevenSurface, first_wanted, random_surface
from tools.simulator.table import Table

# Flicks tried, batch by batch, for a shot that is only hoped for, and for one that a script needs.
FREE_TRIES, SCRIPTED_TRIES = (10, 50), (10, 50, 140, 300)
LEAST_NUDGE_MM = 3.0  # a struck disc that moves less leaves the truth in doubt, so such flicks are not played
CLUSTER_CONTACTS = 5  # in a cluster some coin always barely stirs, so there only the first one struck must move
REPLAY_S = 2.5
QUICK_PACE = 0.5


class Cue(StrEnum):
    """What happens to the picture."""

    LIGHTS = "lights"
    GREY = "grey"  # the camera goes over to its night mode, or back
    OTHER_DISCS = "other-discs"  # those that come on from now are of other colours
    BUMP = "bump"  # the camera is knocked
    SHOVE = "shove"  # the board is
    ZOOM = "zoom"
    CUT = "cut"  # to a camera on another side
    REPLAY = "replay"  # of the last shot, slowly, from another camera
    AWAY = "away"  # a title card hides the table
    BACK = "back"


class Unplayable(Exception):
    """No flick that was tried has the result that the script asks for."""


@dataclass(frozen=True)
class Script:
    """What is played. `steps` holds the names of plots, asides and cues; "any" is a shot of the players' choosing."""

    rules: str = "nca"
    seed: int = 0
    steps: str = ""  # separated by spaces; what comes before a "|" is played with the camera off
    rounds: int = 0  # after the steps, play goes on until this many rounds have ended
    players: int = 2
    discs: int | None = None  # for each side; the rule set's own number unless given
    untidy: float = 0.0  # the chance, at each shot, of waxing, pointing, leaning, lingering and sliding a disc about
    habits: str = ""  # names of `Habit`s, separated by spaces
    often: float = 0.4  # the chance of each of those, each time that it could happen
    any_surface: bool = False  # the seed also draws the friction and the bounce
    slowing_mm_s2: float | None = None  # in place of the usual friction, or of the one that the seed draws
    lifelike: bool = False  # flicks are as gentle and as hard as real ones, fingers cover the disc, and the hand stays

    @property
    def setup(self) -> Setup:
        """What the referee is told of the match."""
        return Setup(RULE_SETS[self.rules], self.players, self.discs)


@dataclass(frozen=True)
class Call:
    """The truth about one shot."""

    t: float
    rest_t: float
    seat: int
    side: int
    plot: str
    valid: bool
    twenties: tuple[int, ...] = ()
    pocketed: tuple[Colour, ...] = ()
    discs: tuple[Disc, ...] = ()  # in play once the ruling is carried out
    speed_mm_s: float = 0.0  # of the flick


@dataclass
class Round:
    calls: list[Call] = field(default_factory=list)
    totals: list[int] | None = None  # none until it ends
    awarded: list[int] | None = None
    partial: bool = False


class Players(ABC):
    PLOTS: ClassVar[str]  # their names, separated by spaces
    SETS: ClassVar[tuple[Colour, ...]]  # the colours that the sides play

    def __init__(self, script: Script, board: Board, rng: Random) -> None:
        self.script, self.rng = script, rng
        first_deg = 90 * rng.randrange(4)
        bearings_deg = [first_deg + 360 * seat / script.players for seat in range(script.players)]
        surface = UnevenSurface(SLOWING_MM_S2[board.game])
        if script.any_surface:
            surface = random_surface(board.game, Random(script.seed))
        surface = replace(surface, slowing_mm_s2=script.slowing_mm_s2 or surface.slowing_mm_s2)
        self.table = Table(board, bearings_deg, rng, surface, script.lifelike)
        self.habits = {Habit(name) for name in script.habits.split()}
        self.shown: list[tuple[Habit, float, float]] = []  # each habit that was shown, from when and until when
        self.chores: list[tuple[Habit, Callable[[], None]]] = []  # put off until the next disc is on the line
        self.sides = 3 if script.players == 3 else 2
        self.seat = self.starter = 0
        self.rounds = [Round()]
        self.cues: list[tuple[float, Cue]] = []

    @property
    def side(self) -> int:
        return self.seat % self.sides

    @abstractmethod
    def hopes(self) -> dict[str, float]:
        """The plots that may be tried now, with their weights."""

    @abstractmethod
    def aim(self, plot: str) -> Flick | None:
        """A random flick that might have that plot."""

    @abstractmethod
    def plots(self, outcome: Outcome) -> set[str]:
        """The plots that an outcome has; none if the truth about it would be in doubt."""

    @abstractmethod
    def take_turn(self, plot: str, outcome: Outcome) -> Call:
        """Play the flick, carry out the ruling, and pass the turn or end the round."""

    @abstractmethod
    def next_round(self) -> None:
        """Put away what the last round left, and set up."""

    def asides(self) -> dict[str, Callable[[], None]]:
        """What may be done between two shots, by the name of its step."""
        return {
            "point": lambda: gestures.point_out(self.table, self.seat),
            "lean": lambda: gestures.lean_over(self.table, (self.seat + 1) % self.script.players),
        }

    def tempted(self) -> bool:
        return self.rng.random() < self.script.untidy

    def inclined(self, habit: Habit, rarity: float = 1.0) -> bool:
        return habit in self.habits and self.rng.random() < self.script.often**rarity

    @contextmanager
    def showing(self, habit: Habit) -> Iterator[None]:
        began = self.table.t
        yield
        self.shown.append((habit, began, self.table.t))

    def do_chores(self) -> None:
        while self.chores:
            habit, chore = self.chores.pop(0)
            with self.showing(habit):
                chore()

    def aim_and_shoot(self, outcome: Outcome, shifts: list[complex], linger_s: float) -> Shot:
        """From the disc being set down until all is at rest. The hand may stay until `linger_s` after that."""
        table, seat, start = self.table, self.seat, place(outcome.flick.disc)
        if self.inclined(Habit.FIDGET):
            with self.showing(Habit.FIDGET):
                habits.fidget(table, seat, outcome.flick.disc.id)
        if self.inclined(Habit.SLIDE):
            with self.showing(Habit.SLIDE):
                habits.slide_along(table, seat, outcome.flick.disc.id)
        if self.chores:
            table.withdraw(seat)
            table.t += 0.5
            self.do_chores()
            gestures.grasp(table, seat, outcome.flick.disc.id)
        if self.inclined(Habit.HEAD):
            with self.showing(Habit.HEAD):
                habits.bend_over(table, seat, 0.75 * start)
                table.wait(0.6, 1.2)
                habits.sit_back(table, seat)
        began, hidden, covered = table.t, self.inclined(Habit.HEAD_STAYS), self.inclined(Habit.THUMB)
        if hidden:
            habits.bend_over(table, seat, start * (self.rng.uniform(0.5, 1) if table.lifelike else 0.95))
        arm = None
        if self.inclined(Habit.ARM):
            arm = table.other_hand(self.rng.choice((seat, seat, (seat + 1) % self.script.players)))
            with table.meanwhile(table.t - 0.4):
                habits.lay_arm_over(table, arm, outcome.flick)
        gestures.line_up(table, seat, outcome.flick, shifts, covered)
        shot = table.shoot(seat, outcome, linger_s=(outcome.seconds + linger_s) * self.tempted())
        if hidden:
            with table.meanwhile(min(table.t, shot.t + self.rng.uniform(0.2, 1.0))):
                habits.sit_back(table, seat)
                self.shown.append((Habit.HEAD_STAYS, began, table.t))
        if arm is not None:
            with table.meanwhile(shot.t + self.rng.uniform(0.2, 1.5)):
                table.reach(arm, table.rest(arm))
                self.shown.append((Habit.ARM, began, table.t))
        if covered:
            self.shown.append((Habit.THUMB, began, shot.t))
        return shot

    def begin(self) -> None:
        """Start the film."""
        self.table.restart_clock()
        self.cues, self.shown = [], []
        self.table.pace = 1.0
        if Habit.REST in self.habits:
            habits.rest_other_hands(self.table)
        self.table.wait(1.5)
        if Habit.QUICK in self.habits:
            self.table.pace = QUICK_PACE

    def play(self) -> None:
        if Habit.PILES in self.habits:
            habits.lay_piles(self.table, [self.SETS[seat % self.sides] for seat in range(self.script.players)])
        self.begin()
        for step in self._steps():
            if step == "|":
                self.rounds = [Round(partial=True)]
                self.do_chores()
                self.begin()
            elif step == "clear":
                self._clear()
            elif step == "pause":
                self.table.wait(2.0)
            elif step in list(Cue):
                self.cues.append((self.table.t, Cue(step)))
                self.table.wait(1.2 + REPLAY_S * (step == Cue.REPLAY))
            elif step in self.asides():
                self.asides()[step]()
            elif step == "any" or step in self.PLOTS.split():
                self._shoot(step)
            else:
                raise ValueError(f'There is no step "{step}". The shots are: {self.PLOTS}.')
        self.do_chores()
        self.table.t += 1.0
        self.shown += [(habit, 0.0, self.table.t) for habit in sorted(self.habits & habits.LASTING)]
        self.rounds = [round_ for round_ in self.rounds if round_.calls]
        if not self.rounds:
            raise ValueError("The script has no shot.")

    def _steps(self) -> Iterator[str]:
        yield from self.script.steps.split()
        while sum(round_.totals is not None for round_ in self.rounds) < self.script.rounds:
            if self.rounds[-1].totals is None and self.tempted():
                yield self.rng.choice(list(self.asides()))
            yield "any"
        if self.script.rounds and self.table.board.game is Game.CROKINOLE:
            yield "clear"  # only this shows that the round was not one of more discs

    def _clear(self) -> None:
        self.do_chores()
        self.table.wait(1.5)
        self.next_round()
        self.rounds.append(Round())
        self.table.wait(1.0)
        self.table.log_board()

    def _shoot(self, plot: str) -> None:
        if self.rounds[-1].totals is not None:
            self._clear()
        self.between_shots()
        plot, outcome = self._choose(plot)
        call = replace(self.take_turn(plot, outcome), speed_mm_s=abs(outcome.flick.velocity))
        self.table.wait(0.5, 0.8)
        self.table.log_board()
        self.rounds[-1].calls.append(replace(call, discs=self.table.pieces()))

    def between_shots(self) -> None:
        table, other = self.table, (self.seat + 1) % self.script.players
        if Habit.REST in self.habits:
            habits.shift_other_hand(table, other)
        if self.chores:
            return
        for habit, act in habits.ASIDES.items():
            if table.pieces() and self.rounds[-1].calls and self.inclined(habit, rarity=2):
                with self.showing(habit):
                    act(table, other)
        if self.inclined(Habit.NUDGE, rarity=2):
            with self.showing(Habit.NUDGE):
                self.cues.append((table.t, Cue.SHOVE))
                table.t += 0.4

    def _choose(self, plot: str) -> tuple[str, Outcome]:
        hopes = self.hopes()
        wishes = self.rng.choices(list(hopes), list(hopes.values()), k=20) if plot == "any" else [plot]
        for wish in wishes:
            for count in FREE_TRIES if plot == "any" else SCRIPTED_TRIES:
                if outcome := self._try_flicks(wish, count):
                    return wish, outcome
        raise Unplayable(f'No flick was found for the step "{plot}" under {self.script.rules}.')

    def _try_flicks(self, plot: str, count: int) -> Outcome | None:
        """The random numbers go on from the flick that is taken, so the play doesn't depend on how many were tried."""
        table, states = self.table, {}
        for _ in range(count):
            flick = self.aim(plot)
            if flick and table.is_free(place(flick.disc), flick.disc.colour):
                states[flick] = self.rng.getstate()

        def is_wanted(outcome: Outcome) -> bool:
            return self._is_plain(outcome) and plot in self.plots(outcome)

        outcome = first_wanted(table.board, table.pieces(), list(states), table.surface, is_wanted) if states else None
        if outcome:
            self.rng.setstate(states[outcome.flick])
        return outcome

    def _is_plain(self, outcome: Outcome) -> bool:
        """Whether each disc struck moves far enough for anyone watching to know."""
        struck = [contact.on for contact in outcome.contacts if contact.on in self.table.discs]
        if len(struck) > CLUSTER_CONTACTS:
            del struck[1:]
        stayed = set(struck) & set(outcome.after) - {outcome.flick.disc.id}
        return all(abs(place(outcome.after[i]) - place(self.table.discs[i])) > LEAST_NUDGE_MM for i in stayed)
