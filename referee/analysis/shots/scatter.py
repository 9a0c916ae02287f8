"""How far a player's flicks stray from what they meant, judged from their own shots."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import exp, hypot, log, pi, radians, sqrt
from statistics import median

from referee.analysis.physics.vectors import turn_rad
from referee.analysis.shots.aims import carrom_aims, crokinole_aims, is_clear, leeway_rad
from referee.analysis.shots.situations import CrokinoleSituation
from referee.analysis.shots.turns import Turn
from referee.model.board import Game

# Until their shots say otherwise, a player is taken for an ordinary club player, give or take a factor of two.
USUAL_AIM_RAD = {Game.CROKINOLE: radians(1.5), Game.CARROM: radians(0.7)}
USUAL_SPEED, USUAL_SPEED_SHOTS = 0.1, 4  # and how many shots that guess is worth
SPREAD_OF_PLAYERS = log(2)
MEANT_OFF_CENTRE_MM = 6.0  # players hit an opposing disc about this far off its centre on purpose
UNKNOWN_AIM = 0.15  # the share of shots that were meant for none of the plain aims
NEAR_RAD = radians(15)  # an aim further from the flick was not the one meant
LATEST_SHOTS = 60
SIGMAS_PER_MEDIAN = 1.48


@dataclass(frozen=True)
class Scatter:
    """Standard deviations."""

    aim_rad: float
    speed: float  # of the speed's logarithm, so about a share of it


def scatter_of(turns: Sequence[Turn], game: Game, slowing_mm_s2: float, frame_bounce: float) -> Scatter:
    """From one player's turns.

    Nobody says what they meant, so each flick is taken as a draw from round any one of the plain aims that there were.
    Taking the nearest aim instead would flatter whoever has many coins to choose from.
    """
    turns = [turn for turn in turns if turn.launch][-LATEST_SHOTS:]
    misses = [miss for turn in turns if (miss := _misses(turn, frame_bounce))]

    def cost(aim_rad: float) -> float:
        prior = (log(aim_rad / USUAL_AIM_RAD[game]) / SPREAD_OF_PLAYERS) ** 2 / 2
        return prior - sum(log(_density(each, aim_rad)) for each in misses)

    aim_rad = min((USUAL_AIM_RAD[game] * 2 ** (step / 6) for step in range(-12, 16)), key=cost)
    return Scatter(aim_rad, _speed_scatter(turns, slowing_mm_s2))


def _misses(turn: Turn, frame_bounce: float) -> list[tuple[float, float, float]]:
    """For each aim near the flick: the angle between them, its spread that is no fault of the player's, and how
    likely a player is to choose that aim, of all that there were."""
    assert turn.launch
    launch, situation = turn.launch, turn.before
    if isinstance(situation, CrokinoleSituation):
        aims = [(aim, 1.0) for aim in crokinole_aims(situation, launch.start)]
    elif situation.ledger.break_try:
        return []
    else:
        every = carrom_aims(situation.board, launch.start, situation.targets, frame_bounce)
        aims = [(aim, leeway_rad(aim, situation.board) ** 2) for aim in every]
    near = [(aim, ease) for aim, ease in aims if abs(turn_rad(aim.heading, launch.heading)) < NEAR_RAD]
    near = [(aim, ease) for aim, ease in near if is_clear(aim, situation)]
    on_purpose_mm = MEANT_OFF_CENTRE_MM if isinstance(situation, CrokinoleSituation) else 0
    return [
        (
            turn_rad(aim.heading, launch.heading),
            hypot(launch.heading_error_rad / 2, on_purpose_mm / max(aim.run_mm, 1) if aim.target else 0),
            ease / sum(each for _, each in near),
        )
        for aim, ease in near
    ]


def _density(misses: Iterable[tuple[float, float, float]], aim_rad: float) -> float:
    spreads = ((off_rad, hypot(aim_rad, other_rad), share) for off_rad, other_rad, share in misses)
    meant = sum(share * exp(-((off / spread) ** 2) / 2) / (spread * sqrt(2 * pi)) for off, spread, share in spreads)
    return (1 - UNKNOWN_AIM) * meant + UNKNOWN_AIM / (2 * NEAR_RAD)


def _speed_scatter(turns: Sequence[Turn], slowing_mm_s2: float) -> float:
    """Only tries for an open 20 are all meant to have one speed."""
    speeds = (turn.launch.speed_mm_s(slowing_mm_s2) for turn in turns if turn.launch and turn.shot.open_try)
    logs = [log(speed) for speed in speeds if speed]
    if len(logs) < 3:
        return USUAL_SPEED
    usual = median(logs)
    own = SIGMAS_PER_MEDIAN * median(abs(each - usual) for each in logs)
    return sqrt((own**2 * (len(logs) - 1) + USUAL_SPEED**2 * USUAL_SPEED_SHOTS) / (len(logs) - 1 + USUAL_SPEED_SHOTS))
