"""Sorts shots into the kinds that players practise. What a shot was meant for is read from where it was sent."""

from enum import StrEnum
from math import degrees, log, radians
from typing import NamedTuple

from referee.analysis.physics.surface import Surface
from referee.analysis.physics.vectors import distance_to_segment_mm, dot, place, point, turn_rad
from referee.analysis.shots.aims import Aim, carrom_aims, leeway_rad
from referee.analysis.shots.motion import Launch, path_of
from referee.analysis.shots.situations import CarromSituation, CrokinoleSituation
from referee.analysis.shots.turns import RoundInMatch, Turn, rounds_in, turns_of
from referee.model.board import Colour, Disc, Game, Point
from referee.model.match import JudgedShot, Match
from referee.model.observed import Shot
from referee.model.recent import Recent
from referee.rules.crokinole.zones import zone

TOWARD_HOLE_MM = 45.0  # a disc that comes this near the hole after its hit is taken to have been sent there
RECENT_ROUNDS = 64
WIDEST_MISS_MM = 60.0  # a flick that passes further from a disc was not aimed straight at it
AIM_SCATTER_RAD = radians(1.5)  # for choosing between the pockets that a stroke may have been meant for
LONG_MM, LONG_REBOUND_MM = 700.0, 1100.0  # from the striker to the coin, and on to the pocket


class Kind(StrEnum):
    """The values are stored in the summaries, and stand in addresses."""

    OPEN_TWENTY = "open-20"
    TAKEOUT_15_NEAR = "takeout-15-near"
    TAKEOUT_15_FAR = "takeout-15-far"
    TAKEOUT_10_NEAR = "takeout-10-near"
    TAKEOUT_10_FAR = "takeout-10-far"
    TAKEOUT_5_NEAR = "takeout-5-near"
    TAKEOUT_5_FAR = "takeout-5-far"
    THROUGH_PEGS = "through-the-pegs"
    HIT_AND_STAY = "hit-and-stay"
    RICOCHET_TWENTY = "ricochet-20"
    STRAIGHT_SHORT = "straight-short"
    STRAIGHT_LONG = "straight-long"
    CUT_SHORT = "cut-short"
    CUT_LONG = "cut-long"
    FINE_CUT_SHORT = "fine-cut-short"
    FINE_CUT_LONG = "fine-cut-long"
    REBOUND_SHORT = "rebound-short"
    REBOUND_LONG = "rebound-long"
    BREAK = "break"

    @property
    def game(self) -> Game:
        return Game.CARROM if self is Kind.BREAK or self.endswith(("-short", "-long")) else Game.CROKINOLE


CUTS_UP_TO_DEG = {"straight": 15, "cut": 45, "fine-cut": 180}
LABELS = {
    Kind.OPEN_TWENTY: "Open 20",
    **{
        Kind(f"takeout-{ring}-{side}"): f"Takeout in the {ring}, {side} side"
        for ring in (15, 10, 5)
        for side in ("near", "far")
    },
    Kind.THROUGH_PEGS: "Hit through the pegs",
    Kind.HIT_AND_STAY: "Hit and stay",
    Kind.RICOCHET_TWENTY: "Ricochet 20",
    **{
        Kind(f"{stroke}-{length}"): f"{name}, {length}"
        for stroke, name in {
            "straight": "Straight",
            "cut": "Cut of 15 to 45°",
            "fine-cut": "Cut over 45°",
            "rebound": "Rebound",
        }.items()
        for length in ("short", "long")
    },
    Kind.BREAK: "Break",
}


class Try(NamedTuple):
    shot: int  # its id
    seat: int
    points: int  # its swing
    made: dict[Kind, bool]  # a shot may be of several kinds
    coin_mm: Point | None = None  # where the carrom coin that it went for lay, with the shooter at the bottom


def tries(match: Match) -> list[Try]:
    """Of the shots that the camera saw and is sure of."""
    return [each for round_ in rounds_in(match) for each in _recent_tries(round_)]


def _tries_in(round_: RoundInMatch) -> list[Try]:
    found = []
    for turn in turns_of(round_):
        shot, seen, situation = turn.shot, turn.seen, turn.before
        if seen is None or shot.unsure:
            continue
        if isinstance(situation, CrokinoleSituation):
            found.append(Try(shot.id, shot.seat, turn.points, _crokinole_kinds(turn, seen, situation)))
        else:
            kind, coin = _carrom_kind(turn, seen, situation)
            coin_mm = point(place(coin) * 1j / turn.seat) if coin else None
            found.append(Try(shot.id, shot.seat, turn.points, {kind: scored(shot)} if kind else {}, coin_mm))
    return found


_recent_tries = Recent(_tries_in, RECENT_ROUNDS)  # a new shot or a fix leaves the rounds before it as they were


def scored(shot: JudgedShot) -> bool:
    """It made a 20 for the shooter, or pocketed one of their coins or the queen."""
    twenty = shot.twenties and shot.twenties[shot.side]
    return bool(twenty or shot.own_pocketed or (shot.valid and Colour.QUEEN in shot.pocketed))


def _crokinole_kinds(turn: Turn, seen: Shot, situation: CrokinoleSituation) -> dict[Kind, bool]:
    shot, board = turn.shot, situation.board
    if shot.open_try:
        return {Kind.OPEN_TWENTY: scored(shot)}
    if not (shot.had_to_hit and situation.targets):
        return {}
    stayed = scored(shot) or any(disc.id == seen.disc.id for disc in shot.discs)
    made = {Kind.HIT_AND_STAY: shot.valid and stayed}
    target = _target(situation.targets, seen, turn.launch)
    if target is None:
        return made
    at, ring = place(target), max(5, zone(board, target.at_mm).points)
    side = "near" if dot(at, turn.seat) > 0 else "far"
    made[Kind(f"takeout-{ring}-{side}")] = shot.valid and shot.takeouts > 0
    crosses = distance_to_segment_mm(0j, place(seen.disc), at) < board.rings_mm[0] - board.disc_radius_mm
    if crosses and abs(at) > board.rings_mm[0]:
        made[Kind.THROUGH_PEGS] = shot.valid
    if hit := next((contact for contact in seen.contacts if contact.on == target.id), None):
        onward = [passed for t, passed in path_of(seen, seen.disc.id) if t >= hit.t]
        # It must have come nearer the hole than the disc that it hit, or every hit near the centre would be a try.
        if scored(shot) or any(abs(passed) < min(TOWARD_HOLE_MM, abs(at)) for passed in onward):
            made[Kind.RICOCHET_TWENTY] = scored(shot)
    return made


def _target(discs: tuple[Disc, ...], seen: Shot, launch: Launch | None) -> Disc | None:
    """The first of these discs to be struck, or else the one that the flick was sent at."""
    by_id = {disc.id: disc for disc in discs}
    struck = next((by_id[contact.on] for contact in seen.contacts if contact.on in by_id), None)
    if struck or len(discs) == 1 or launch is None:
        return struck or (discs[0] if len(discs) == 1 else None)
    return min(discs, key=lambda disc: _passes_by_mm(launch, disc))


def _carrom_kind(turn: Turn, seen: Shot, situation: CarromSituation) -> tuple[Kind | None, Disc | None]:
    """With the coin that it went for."""
    if situation.ledger.break_try:
        return Kind.BREAK, None
    coins = {disc.id: disc for disc in (*situation.own_coins, *situation.targets)}
    launch, first = turn.launch, next((contact.on for contact in seen.contacts), None)
    if launch is None or not coins:
        return None, None
    nearest = min(coins.values(), key=lambda disc: _passes_by_mm(launch, disc))
    coin = coins[first] if first in coins else nearest if _passes_by_mm(launch, nearest) < WIDEST_MISS_MM else None
    if coin is None:
        return None, None
    aim = min(
        carrom_aims(situation.board, launch.start, [coin], Surface.frame_bounce),
        key=lambda aim: _unlikeliness(aim, launch, situation),
        default=None,
    )
    if aim is None:
        return None, coin
    cut = next(name for name, most_deg in CUTS_UP_TO_DEG.items() if degrees(aim.cut_rad) <= most_deg)
    length = "long" if aim.run_mm + aim.onward_mm > (LONG_REBOUND_MM if aim.rebounds else LONG_MM) else "short"
    return Kind(f"{'rebound' if aim.rebounds else cut}-{length}"), coin


def _unlikeliness(aim: Aim, launch: Launch, situation: CarromSituation) -> float:
    """Players choose easy aims, and come near them."""
    off = turn_rad(aim.heading, launch.heading) / (AIM_SCATTER_RAD + launch.heading_error_rad)
    return off**2 / 2 - 2 * log(leeway_rad(aim, situation.board))


def _passes_by_mm(launch: Launch, disc: Disc) -> float:
    return distance_to_segment_mm(place(disc), launch.start, launch.start + 2000 * launch.heading)
