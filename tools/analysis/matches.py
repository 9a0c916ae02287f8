"""Matches between players who aim at the easiest shot, and miss by their own scatter. All are played at once.

The simulator's players choose what is to happen and look for a flick that does it, so they have no skill to vary.
"""

from cmath import rect
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from math import exp, radians, sqrt
from random import Random

from referee.analysis.physics.records import Records, places_of
from referee.analysis.physics.surface import DROP_SPEED_MM_S, HARDEST_MM_S
from referee.analysis.physics.vectors import place, point, unit
from referee.analysis.shots import aims
from referee.analysis.shots.scatter import Scatter
from referee.analysis.shots.situations import CarromSituation, CrokinoleSituation, Situation
from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Disc, Game
from referee.model.log import Entry, Setup
from referee.model.observed import Calibrated, Palette, Path, Settled, Shot
from referee.model.settings import CarromRules, CrokinoleRules, Rules, Style
from referee.rules.carrom.geometry import rack
from referee.rules.carrom.ledger import new_ledger
from referee.rules.carrom.stroke import COINS
from referee.text.colours import CROKINOLE_COLOURS
from tools.simulator.physics import Flick, UnevenSlides, UnevenSurface, random_surface
from tools.simulator.play import OVERHEAD, PALETTES

AIM_SCATTER_DEG = {Game.CROKINOLE: (0.6, 3.5), Game.CARROM: (0.25, 1.5)}  # from a champion's to a beginner's
SPEED_SCATTER = (0.04, 0.2)
SLOWING_MM_S2 = (120.0, 1300.0)
MOST_STROKES = 250  # a board that lasts longer is left unfinished
FRAME_S, SEEN_SHARE, PATH_ERROR_MM, REST_ERROR_MM = 1 / 30, 0.7, 2.5, 0.5  # as the camera logs a shot

Request = tuple[Flick, tuple[Disc, ...], complex]  # a flick, the discs that it meets, and the shooter's seat


@dataclass
class Played:
    rules: Rules
    surface: UnevenSurface
    scatters: list[Scatter]  # of each side
    rng: Random
    log: list[Entry] = field(default_factory=list)
    velocities: dict[int, complex] = field(default_factory=dict)  # the true flick of each shot, by its id


def play_matches(rules: Rules, matches: int, rounds: int, seed: int, with_paths: bool = False) -> list[Played]:
    """The seed draws one surface for them all, and each player's skill."""
    rng, sides = Random(seed), rules.sides if isinstance(rules, CrokinoleRules) else 2
    surface = replace(random_surface(rules.game, rng), slowing_mm_s2=_between(*SLOWING_MM_S2, rng.random()))
    played = []
    for _ in range(matches):
        level = rng.random()  # people mostly play others of about their own level
        levels = [min(1, max(0, rng.gauss(level, 0.15))) for _ in range(sides)]
        scatters = [
            Scatter(radians(_between(*AIM_SCATTER_DEG[rules.game], each)), _between(*SPEED_SCATTER, each))
            for each in levels
        ]
        played.append(Played(rules, surface, scatters, Random(rng.random())))
    waiting = [(game, next(game)) for game in (_match(each, rounds) for each in played)]
    while waiting:
        flicks, boards, seats = zip(*(request for _, request in waiting), strict=True)
        slides = UnevenSlides(_board(rules), places_of([place(f.disc) for f in flicks], boards), flicks, surface)
        records, going_on = Records(slides.to_rest(keep_legs=with_paths)), []
        for row, (game, _) in enumerate(waiting):
            shot = records.shot(row, flicks[row].disc, boards[row], seats[row])
            try:
                going_on.append((game, game.send(_filmed(shot, records, row, rng) if with_paths else shot)))
            except StopIteration:
                continue
        waiting = going_on
    return played


def _match(played: Played, rounds: int) -> Generator[Request, Shot, None]:
    rules, sides, ids, t = played.rules, len(played.scatters), count(1), 0.0
    colours = PALETTES[rules.game][: sides if rules.game is Game.CROKINOLE else None]
    discs = (rules.discs or 8) if isinstance(rules, CrokinoleRules) else None
    log = played.log
    log += [Setup(rules, sides, discs), Calibrated(t, _board(rules), OVERHEAD.numbers()), Palette(t, colours)]
    for number in range(rounds):
        situation = _opening(rules, number % sides, ids)
        for _ in range(MOST_STROKES):
            log.append(Settled(t := t + 3, situation.discs))
            if situation.is_over:
                break
            seat = 1j * rect(1, radians(360 * situation.side / sides))
            start, velocity = _choose(situation, seat, played)
            scatter = played.scatters[situation.side]
            velocity *= rect(exp(played.rng.gauss(0, scatter.speed)), played.rng.gauss(0, scatter.aim_rad))
            shot = yield Flick(Disc(next(ids), situation.shot_colour, point(start)), velocity), situation.discs, seat
            played.velocities[len(log)] = velocity
            log.append(_at_time(shot, t := t + 3))
            t += shot.rest_t
            situation = situation.after(shot)[1]
            if isinstance(situation, CarromSituation) and not situation.is_over:
                situation = _with_pieces_put_back(situation, ids, played.rng)
        log.append(Settled(t := t + 3, ()))


def _opening(rules: Rules, side: int, ids: "count[int]") -> Situation:
    if isinstance(rules, CrokinoleRules):
        nothing, each = (0,) * rules.sides, (rules.discs or 8,) * rules.sides
        colours = CROKINOLE_COLOURS[: rules.sides]
        return CrokinoleSituation(rules, CrokinoleBoard(), (), side, colours, ((),) * rules.sides, nothing, each)
    discs = tuple(Disc(next(ids), disc.colour, point(1.01 * place(disc))) for disc in rack(CarromBoard()))
    coins = tuple(None if rules.style is Style.POINTS else COINS[each != side] for each in (0, 1))
    ledger = new_ledger(coins, Counter(disc.colour for disc in discs), from_break=True)
    return CarromSituation(rules, CarromBoard(), discs, side, ledger, (0, 0))


def _choose(situation: Situation, seat: complex, played: Played) -> tuple[complex, complex]:
    """Where the player starts, and the velocity that they mean to give."""
    rng, surface = played.rng, played.surface
    starts = aims.legal_starts(situation, seat, 15) or [seat * situation.board.edge_mm * 0.7]
    starts = rng.sample(starts, min(len(starts), 4))
    if isinstance(situation, CrokinoleSituation):
        choices = [aim for start in starts for aim in aims.crokinole_aims(situation, start)]
        choices.sort(key=lambda aim: abs(aim.way[0]) + aim.run_mm * rng.uniform(0, 0.6))
        aim = next((aim for aim in choices if aims.is_clear(aim, situation)), choices[0])
        least_mm_s = aims.least_speed_mm_s(aim, surface)
        if aim.target is None:
            return aim.start, aim.heading * sqrt(least_mm_s**2 + (DROP_SPEED_MM_S * rng.uniform(0.2, 0.5)) ** 2)
        speed = sqrt(least_mm_s**2 + 2 * surface.slowing_mm_s2 * _between(250, 2500, rng.random()))
        return aim.start, speed * unit(aim.way[0] + 1j * aim.heading * rng.gauss(0, 5) - aim.start)
    board, targets = situation.board, situation.targets or situation.discs
    for bounce in () if situation.ledger.break_try else (None, surface.frame_bounce):
        choices = [aim for start in starts for aim in aims.carrom_aims(board, start, targets, bounce)]
        choices.sort(key=lambda aim: -aims.leeway_rad(aim, board) * rng.uniform(0.5, 1))
        if clear := next((aim for aim in choices[:25] if aims.is_clear(aim, situation)), None):
            speed = aims.least_speed_mm_s(clear, surface) * rng.uniform(1.15, 1.6)
            return clear.start, clear.heading * min(speed, HARDEST_MM_S)
    speed = min(HARDEST_MM_S, sqrt(2 * surface.slowing_mm_s2 * rng.uniform(2000, 6000)))
    return starts[0], speed * unit(place(rng.choice(targets)) - starts[0])


def _with_pieces_put_back(situation: CarromSituation, ids: "count[int]", rng: Random) -> CarromSituation:
    discs = list(situation.discs)
    for colour in (situation.ledger.left - Counter(disc.colour for disc in discs)).elements():
        spots = (rect(rng.uniform(0, tries * 5), rng.uniform(0, 7)) for tries in count(colour is not Colour.QUEEN))
        at = next(at for at in spots if all(abs(at - place(d)) > 2 * situation.board.disc_radius_mm + 1 for d in discs))
        discs.append(Disc(next(ids), colour, point(at)))
    return replace(situation, discs=tuple(discs))


def _filmed(shot: Shot, records: Records, row: int, rng: Random) -> Shot:
    """With paths as sparse and as far out as the camera's. A disc that stops is left a little off its true place."""

    def noisy(at: complex, error_mm: float) -> tuple[float, float]:
        return at.real + rng.gauss(0, error_mm), at.imag + rng.gauss(0, error_mm)

    discs: Sequence[Disc] = (shot.disc, *shot.before)
    points: dict[int, list[tuple[float, float, float]]] = {}
    ends, offset_s = {}, rng.uniform(0, FRAME_S)
    for leg in records.legs(row):
        path = points.setdefault(discs[leg.disc].id, [(leg.t, *point(leg.start))])
        for frame in range(int((leg.t + offset_s) / FRAME_S) + 1, int((leg.t + leg.seconds + offset_s) / FRAME_S) + 1):
            if rng.random() < SEEN_SHARE:
                t = frame * FRAME_S - offset_s
                path.append((t, *noisy(leg.place_after(t - leg.t), PATH_ERROR_MM)))
        ends[discs[leg.disc].id] = leg.t + leg.seconds
    after = tuple(replace(d, at_mm=noisy(place(d), REST_ERROR_MM)) if d.id in points else d for d in shot.after)
    for disc in after:
        points.get(disc.id, []).append((ends.get(disc.id, 0), *disc.at_mm))
    return replace(shot, after=after, paths=tuple(Path(disc, tuple(path)) for disc, path in points.items()))


def _at_time(shot: Shot, t: float) -> Shot:
    return replace(
        shot,
        t=t,
        rest_t=t + shot.rest_t,
        contacts=tuple(replace(each, t=t + each.t) for each in shot.contacts),
        exits=tuple(replace(each, t=t + each.t) for each in shot.exits),
        paths=tuple(Path(path.disc, tuple((t + when, x, y) for when, x, y in path.points)) for path in shot.paths),
    )


def _board(rules: Rules) -> CarromBoard | CrokinoleBoard:
    return CarromBoard() if isinstance(rules, CarromRules) else CrokinoleBoard()


def _between(least: float, most: float, share: float) -> float:
    """Evenly in the logarithm."""
    return least * (most / least) ** share
