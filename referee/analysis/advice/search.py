"""Looks for the shots that would have done best, for a player who misses by their own scatter.

It starts from the aims that geometry suggests, and plays each a few times. The better ones are varied and played more
often, round after round. The odds that are shown come from new tries, so a lucky streak doesn't flatter them.
"""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from referee.analysis.advice.outcomes import GOALS, Outcomes, Scorer
from referee.analysis.advice.replays import Table
from referee.analysis.physics.records import Records, imagined_disc, places_of
from referee.analysis.physics.slides import SURFACE_FIELDS, Array, Slides, surface_rows
from referee.analysis.physics.surface import DROP_SPEED_MM_S, GENTLEST_MM_S, HARDEST_MM_S, Surface
from referee.analysis.physics.vectors import dot, place, point, unit
from referee.analysis.shots import aims
from referee.analysis.shots.goals import TITLES
from referee.analysis.shots.scatter import Scatter
from referee.analysis.shots.situations import CarromSituation, CrokinoleSituation, Situation
from referee.model.drill import Goal
from referee.model.observed import Path, Shot

MOST_OPTIONS = 3
STARTS = 15  # along the shooter's line
MOST_AIMS = 1500
ROUNDS = ((MOST_AIMS, 1, 6), (120, 3, 20), (24, 4, 60), (12, 3, 160))  # flicks kept, versions of each, and tries
FINALISTS, FINAL_TRIES = 7, 500
MOST_WORK = 12e6  # of `Slides.work` for a search: about a second. In a crowded position, fewer flicks are kept.
WIDER = 1.12  # the scatter is widened so, for what the physics leaves out; without it the odds ran 6 points high
CLEARLY_BETTER = 2.5  # standard errors
LEAST_GAIN = {CrokinoleSituation: 1.5, CarromSituation: 0.1}  # points; a smaller one is not worth a player's attention
LEAST_SHARE_OF_BEST = 0.5  # nor is an option that gains less than this share of what the best one does
OFFSETS = (0.0, 0.2, -0.2, 0.4, -0.4, 0.65, -0.65)  # from a crokinole disc's centre, in shares of the touching distance
ONWARD_MM = (60, 250, 700, 2000)  # how much further a crokinole disc would slide if it hit nothing
SPARE_SPEEDS = (1.15, 1.5, 2.1)  # times the least that pockets a coin
# A shot is named for the goal with the largest product of its odds and this.
AMBITION = {
    Goal.TAKEOUT_AND_TWENTY: 3.5,
    Goal.DOUBLE_TAKEOUT: 2.5,
    Goal.TWENTY: 3.0,
    Goal.TAKEOUT_AND_STAY: 1.3,
    Goal.TAKEOUT: 1.0,
    Goal.HIT: 0.35,
    Goal.STAY: 0.3,
    Goal.TWO_COINS: 1.6,
    Goal.QUEEN: 1.5,
    Goal.COIN: 1.0,
    Goal.NO_FOUL: 0.08,
}


@dataclass(frozen=True)
class Option:
    title: str  # such as "Takeout from the left"
    pace: str  # "gently", "firmly" or "hard"
    goal: Goal
    start: complex
    velocity: complex
    odds: float  # of meeting the goal
    points: float  # the mean swing
    played_odds: float  # of meeting the same goal, with the flick that was played
    example: Shot  # how it goes when it works, with its paths


@dataclass(frozen=True)
class Advice:
    options: tuple[Option, ...]  # the best first; none if nothing was clearly better
    played_points: float  # the mean swing of the flick that was played, at the same scatter


class Search:
    def __init__(self, situation: Situation, seat: complex, table: Table, scatter: Scatter) -> None:
        self.situation, self.seat, self.scatter = situation, seat, scatter
        self.surface, self.surface_errors = table.surface, table.errors
        self.scorer, self.rng = Scorer(situation, seat), np.random.default_rng(0)
        self.work_per_flick = 1.0

    def better_than(self, start: complex, velocity: complex) -> Advice:
        flicks = np.vstack([self._finalists(), [[start, velocity]]])  # the one that was played comes last
        tried = self._play(flicks, FINAL_TRIES)
        points, odds, gains = tried.points.mean(axis=1), tried.met.mean(axis=1), tried.value - tried.value[-1]
        gain, luck = gains.mean(axis=1), gains.std(axis=1) / sqrt(FINAL_TRIES)
        better = (gain > CLEARLY_BETTER * luck) & (points >= points[-1] + LEAST_GAIN[type(self.situation)])
        better &= gain >= LEAST_SHARE_OF_BEST * gain[better].max(initial=0)
        by_title: dict[str, Option] = {}
        for number in sorted(better.nonzero()[0], key=lambda number: -gain[number]):
            option = self._option(flicks[number], float(points[number]), odds[number], odds[-1])
            by_title.setdefault(option.title, option)
        return Advice(tuple(by_title.values())[:MOST_OPTIONS], float(points[-1]))

    def _option(self, flick: Array, points: float, odds: Array, played_odds: Array) -> Option:
        """The odds are those of each of GOALS."""
        start, velocity = flick.tolist()
        chosen = int((odds * [AMBITION[goal] for goal in GOALS]).argmax())
        example, banked = self._example(start, velocity, goal := GOALS[chosen])
        own, played = float(odds[chosen]), float(played_odds[chosen])
        title = self._title(goal, start, banked)
        return Option(title, self._pace(velocity), goal, start, velocity, own, points, played, example)

    def _finalists(self) -> Array:
        """Flicks of shape (flicks, 2), each a start and a velocity."""
        flicks = self._first_flicks()
        if not len(flicks):
            return flicks
        self._play(flicks[:: 1 + len(flicks) // 40], 1)  # to learn what a flick costs here
        planned = sum(kept * versions * tries for kept, versions, tries in ROUNDS) + FINALISTS * FINAL_TRIES
        share = min(1.0, MOST_WORK / (planned * self.work_per_flick))
        for kept, versions, tries in ROUNDS:
            flicks = self._varied(flicks[: max(3, int(kept * share))], versions)
            flicks = self._ranked(flicks, self._play(flicks, tries).value.mean(axis=1))
        return flicks[: max(2, int(FINALISTS * share))]

    def _first_flicks(self) -> Array:
        """The most promising first."""
        situation, surface, found = self.situation, self.surface, []
        starts = aims.legal_starts(situation, self.seat, STARTS)
        if isinstance(situation, CarromSituation):
            board, bounce = situation.board, surface.frame_bounce
            every = [aim for start in starts for aim in aims.carrom_aims(board, start, situation.targets, bounce)]
            every.sort(key=lambda aim: -aims.leeway_rad(aim, board))
            for aim in sorted(every[:MOST_AIMS], key=lambda aim: not aims.is_clear(aim, situation)):
                least = aim.heading * aims.least_speed_mm_s(aim, surface)
                found += [(aim.start, least * spare) for spare in SPARE_SPEEDS]
            return np.array(found).reshape(-1, 2)
        touch_mm, slowing = 2 * situation.board.disc_radius_mm, surface.slowing_mm_s2
        for start in () if situation.targets else starts:
            for arrival_mm_s in (0.2 * DROP_SPEED_MM_S, 0.45 * DROP_SPEED_MM_S, 0.7 * DROP_SPEED_MM_S):
                found.append((start, -unit(start) * sqrt(2 * slowing * abs(start) + arrival_mm_s**2)))
        own = [disc for disc in situation.discs if disc not in situation.targets]
        for offset, discs in [*((offset, situation.targets) for offset in OFFSETS), *((o, own) for o in OFFSETS)]:
            for start, at in ((start, place(disc)) for start in starts for disc in discs):
                heading = unit(at + 1j * unit(at - start) * offset * touch_mm - start)
                found += [(start, heading * sqrt(2 * slowing * (abs(at - start) + more))) for more in ONWARD_MM]
        return np.array(found).reshape(-1, 2)

    def _varied(self, flicks: Array, versions: int) -> Array:
        """Each flick as it is, and with its aim and speed changed by about the player's scatter."""
        varied = flicks.repeat(versions, axis=0)
        changes = self.rng.normal(0, 0.5 * self.scatter.aim_rad, len(varied)) * 1j + self.rng.normal(
            0, 0.1, len(varied)
        )
        changes[::versions] = 0
        velocities = varied[:, 1] * np.exp(changes)
        varied[:, 1] = velocities / abs(velocities) * abs(velocities).clip(GENTLEST_MM_S, HARDEST_MM_S)
        return varied

    def _ranked(self, flicks: Array, values: Array) -> Array:
        """The best first, except that the best of each family comes before the second best of any other good one.

        A family starts from one part of the line, and first hits the same disc.
        """
        order = np.argsort(-values, kind="stable")
        flicks = flicks[order]
        first_hit = self._slide(flicks[:, 0], flicks[:, 1], self.surface).first_hit.tolist()
        families = [(self._side(start), hit) for start, hit in zip(flicks[:, 0].tolist(), first_hit, strict=True)]
        leaders = sorted({family: number for number, family in reversed(list(enumerate(families)))}.values())[
            :FINALISTS
        ]
        return np.vstack([flicks[leaders], np.delete(flicks, leaders, axis=0)])

    def _play(self, flicks: Array, tries: int) -> Outcomes:
        """With shapes (flicks, tries). Every flick meets the same errors, so that luck favours none."""
        errors, surfaces = self._errors(tries)
        starts, velocities = flicks[:, 0].repeat(tries), np.outer(flicks[:, 1], errors).ravel()
        slides = self._slide(starts, velocities, np.tile(surfaces, (len(flicks), 1)))
        self.work_per_flick = slides.work / len(starts)
        outcomes = self.scorer.outcomes(slides, starts)
        return Outcomes(*(each.reshape(len(flicks), tries, *each.shape[1:]) for each in outcomes))

    def _errors(self, tries: int) -> tuple[Array, Array]:
        """What to multiply a velocity by, and a surface, for each try. They come in opposite pairs."""
        draws = self.rng.normal(size=((tries + 1) // 2, 2 + len(SURFACE_FIELDS)))
        draws = np.vstack([draws, -draws])[:tries] / np.sqrt((draws**2).mean(axis=0))
        surfaces = surface_rows([self.surface]) + draws[:, 2:] * self.surface_errors
        surfaces[:, 1:] = surfaces[:, 1:].clip(0, 1)
        return np.exp(WIDER * (self.scatter.speed * draws[:, 0] + 1j * self.scatter.aim_rad * draws[:, 1])), surfaces

    def _slide(self, starts: Array, velocities: Array, surfaces: Surface | Array, keep_legs: bool = False) -> Slides:
        places = places_of(starts, [self.situation.discs])
        return Slides(self.situation.board, places, velocities, surfaces).to_rest(keep_legs)

    def _example(self, start: complex, velocity: complex, goal: Goal) -> tuple[Shot, bool]:
        """The try nearest to the flick itself that meets the goal, and whether it came off the frame or a peg first."""
        errors = np.append(1, self._errors(60)[0])
        starts = np.full(len(errors), start)
        slides = self._slide(starts, velocity * errors, self.surface, keep_legs=True)
        met = self.scorer.outcomes(slides, starts).met[:, GOALS.index(goal)]
        off = np.hypot(np.log(abs(errors)) / self.scatter.speed, np.angle(errors) / self.scatter.aim_rad)
        flick, records = int((off - 1000 * met).argmin()), Records(slides)
        discs = imagined_disc(self.situation.shot_colour, start), *self.situation.discs
        paths: dict[int, list[tuple[float, float, float]]] = {}
        for leg in records.legs(flick):
            path = paths.setdefault(discs[leg.disc].id, [(leg.t, *point(leg.start))])
            path.append((leg.t + leg.seconds, *point(leg.place_after(leg.seconds))))
        shot = records.shot(flick, discs[0], discs[1:], self.seat)
        return replace(shot, paths=tuple(Path(id_, tuple(path)) for id_, path in paths.items())), slides.banked[flick]

    def _title(self, goal: Goal, start: complex, banked: bool) -> str:
        off = "the frame" if isinstance(self.situation, CarromSituation) else "a peg"
        return f"{TITLES[goal]} from the {self._side(start)}{f', off {off}' if banked else ''}"

    def _side(self, start: complex) -> str:
        """As the shooter sees it."""
        right = dot(start, -1j * self.seat) / self.situation.board.edge_mm
        return "middle" if abs(right) < 0.2 else "right" if right > 0 else "left"

    def _pace(self, velocity: complex) -> str:
        widths = abs(velocity) ** 2 / (2 * self.surface.slowing_mm_s2) / (2 * self.situation.board.edge_mm)
        return "gently" if widths < 1 else "firmly" if widths < 3 else "hard"  # by how far it would slide
