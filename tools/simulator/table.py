"""The table as time passes: the discs, the players' hands, and the log that a perfect camera would write."""

from cmath import phase, rect
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import degrees, radians
from random import Random

from referee.analysis.physics.vectors import dot, place, point, radius_mm, unit
from referee.model.board import Board, CarromBoard, Colour, Disc
from referee.model.observed import Observation, Path, Settled, Shot, Way
from tools.simulator.physics import Outcome, UnevenSurface
from tools.simulator.track import Pose, Track

REST_MM, SHOULDER_MM = 150.0, 520.0  # from the surface's edge to a resting fingertip, and to the shoulder
CARRY_MM = 35.0  # how high a disc is carried
DITCH_MM, DITCH_DEPTH_MM = 24.0, 12.0  # from the edge to the centre of a disc in the ditch, and how low it lies
HOLE_DEPTH_MM, POCKET_DEPTH_MM = 6.0, 25.0
FALL_S = 0.1  # into the ditch, the hole or a pocket
PATH_S = 1 / 30  # between the points of a logged path
HAND_MM_S, LEAST_MOVE_S = 1500.0, 0.2
HEAD_AWAY_MM = 700.0  # from the surface's edge to the head of a player who sits back
ROLL_SLOPE = 1.3
STAY_S = (0.5, 2.0)  # how long a real player's hand stays put after the flick
MOST_DITCH_RUN_MM = 250.0


class Table:
    """Each action starts at `t`, and moves `t` on to when the next may start.

    Hands are numbered by seat, and then come the players' other hands in the same order.
    """

    def __init__(
        self, board: Board, bearings_deg: list[float], rng: Random, surface: UnevenSurface, lifelike: bool
    ) -> None:
        self.lifelike = lifelike
        self.board, self.rng, self.surface, self.t = board, rng, surface, 0.0
        self.seats = [rect(1, radians(bearing)) for bearing in bearings_deg]  # directions from the centre
        self.discs: dict[int, Disc] = {}  # on the surface
        self.ditch: dict[int, complex] = {}
        self.colours: dict[int, Colour] = {}
        self.tracks: dict[int, Track] = {}
        self.lingering: dict[int, complex] = {}  # out of play, but not yet taken off
        self.pace = 1.0  # the share of each wait that is kept
        self._rest_players()
        self.log: list[Observation] = []
        self._logged: tuple[Disc, ...] | None = None
        self.next_id = 1

    def _rest_players(self) -> None:
        self.hands = [Track(0, self.rest(hand)) for hand in range(2 * len(self.seats))]
        self.heads = [Track(0, self.head_away(seat)) for seat in range(len(self.seats))]
        self.powder: list[tuple[float, complex, float]] = []  # each patch's time, place and radius
        self.held: dict[int, list[tuple[float, float]]] = defaultdict(list)  # from when to when a hand moves each disc
        self._busy_until = [0.0] * len(self.hands)

    def other_hand(self, seat: int) -> int:
        return seat + len(self.seats)

    def beside(self, hand: int, out_mm: float, aside_mm: float) -> complex:
        """A place in front of a player, toward the side that this hand is on."""
        other, seat = divmod(hand, len(self.seats))
        return self.seats[seat] * complex(out_mm, aside_mm if other else -aside_mm)

    def rest(self, hand: int) -> Pose:
        return Pose(self.beside(hand, self.board.edge_mm + REST_MM, 60), 10)

    def shoulder(self, hand: int) -> complex:
        return self.beside(hand, self.board.edge_mm + SHOULDER_MM, 170)

    def head_away(self, seat: int) -> Pose:
        return Pose(self.seats[seat] * (self.board.edge_mm + HEAD_AWAY_MM))

    def nearest_seat(self, at: complex) -> int:
        return min(range(len(self.seats)), key=lambda seat: abs(self.seats[seat] - unit(at)))

    def lies(self, disc: int) -> complex:
        """Where a disc's track ends."""
        return self.tracks[disc].poses[-1].at

    @contextmanager
    def meanwhile(self, t: float) -> Iterator[None]:
        """Do something from `t` on, while whatever comes next goes ahead."""
        was, self.t = self.t, t
        yield
        self.t = was

    def restart_clock(self) -> None:
        """Forget all that has happened, as if the camera had been switched on only now."""
        self.tracks = {i: Track(0, track.poses[-1]) for i, track in self.tracks.items() if track.shows(self.t)}
        self._rest_players()
        self.t, self.log, self._logged = 0.0, [], None
        self.log_board()

    def wait(self, least_s: float, most_s: float | None = None) -> None:
        self.t += self.pace * self.rng.uniform(least_s, most_s or least_s)

    def new_disc(self, colour: Colour, pose: Pose) -> int:
        disc, self.next_id = self.next_id, self.next_id + 1
        self.colours[disc], self.tracks[disc] = colour, Track(self.t, pose)
        return disc

    def lay(self, disc: int) -> None:
        """Count a disc as on the surface, where its track ends."""
        self.discs[disc] = Disc(disc, self.colours[disc], point(self.tracks[disc].poses[-1].at))

    def pieces(self) -> tuple[Disc, ...]:
        """All on the surface but the striker."""
        return tuple(disc for disc in self.discs.values() if disc.colour is not Colour.STRIKER)

    def is_free(self, at: complex, colour: Colour, gap_mm: float = 4.0) -> bool:
        reach = radius_mm(self.board, colour) + self.board.disc_radius_mm + gap_mm
        return all(abs(taken - at) > reach for taken in (*map(place, self.pieces()), *self.lingering.values()))

    def ditch_spot(self, near: complex) -> Pose:
        """The nearest place in the ditch that has room for a disc."""
        ring = unit(near) * (self.board.edge_mm + DITCH_MM)
        spots = (ring * rect(1, radians(turn)) for step in range(180) for turn in (step, -step))
        width = 2 * self.board.disc_radius_mm
        return Pose(next(s for s in spots if all(abs(s - at) > width for at in self.ditch.values())), -DITCH_DEPTH_MM)

    def reach(self, seat: int, goal: Pose, holding: int | None = None, seconds: float | None = None) -> None:
        """Move a hand to where it would hold a disc at `goal`, and with it the disc that it does hold."""
        self.t = max(self.t, self._busy_until[seat])
        hand, behind = self.hands[seat], unit(self.shoulder(seat) - goal.at)
        tip_mm = goal.at + behind * 0.4 * self.board.disc_radius_mm
        tip = Pose(tip_mm, goal.height_mm + self.board.disc_height_mm, goal.curl)
        seconds = seconds or LEAST_MOVE_S + abs(tip.at - hand.pose(self.t).at) / HAND_MM_S
        hand.glide(self.t, seconds, tip)
        if holding is not None:
            self.discs.pop(holding, None)
            self.ditch.pop(holding, None)
            self.lingering.pop(holding, None)
            self.tracks[holding].glide(self.t, seconds, goal)
            self.held[holding].append((self.t, self.t + seconds))
        self.t += seconds
        self._busy_until[seat] = self.t

    def withdraw(self, seat: int, after_s: float = 0.0) -> None:
        """Take a hand away, while whatever comes next begins."""
        self.hands[seat].glide(self.t + after_s, self.rng.uniform(0.35, 0.55), self.rest(seat))

    def shoot(self, seat: int, outcome: Outcome, linger_s: float = 0.0) -> Shot:
        """Flick the disc that has been lined up. The hand follows through, and may stay for a while."""
        began, flick, hand = self.t, outcome.flick, self.hands[seat]
        tip = hand.pose(began)
        follow_mm, stay_s = 25.0, 0.15
        if self.lifelike:
            follow_mm, stay_s = self.rng.uniform(3, 35), self.rng.uniform(*STAY_S)
            self._busy_until[seat] = began + stay_s
        hand.glide(began - 0.02, 0.08, Pose(tip.at + follow_mm * unit(flick.velocity), tip.height_mm + 8, curl=0.25))
        self.withdraw(seat, after_s=stay_s + linger_s)
        for disc, trail in outcome.trails.items():
            for t, at in trail:
                self.tracks[disc].key(began + t, Pose(at))
        if outcome.rolled is not None:
            self._stand_up(outcome.rolled, len(outcome.trails[outcome.rolled]))
        for exit_ in outcome.exits:
            if exit_.disc not in outcome.after:
                self._drop(exit_.disc, exit_.way, began + exit_.t)
        self.t += outcome.seconds
        shot = Shot(
            t=began,
            rest_t=self.t,
            disc=flick.disc,
            bearing_deg=degrees(phase(self.seats[seat])) % 360,
            before=tuple(disc for disc in self.pieces() if disc.id != flick.disc.id),
            after=tuple(outcome.after.values()),
            contacts=tuple(replace(contact, t=began + contact.t) for contact in outcome.contacts),
            exits=tuple(replace(exit_, t=began + exit_.t) for exit_ in outcome.exits),
            paths=tuple(
                self._path(disc, began + trail[0][0], began + trail[-1][0]) for disc, trail in outcome.trails.items()
            ),
        )
        self.discs = dict(outcome.after)
        self._logged = self.pieces()
        self.log.append(shot)
        return shot

    def log_board(self) -> None:
        if self.pieces() != self._logged:
            self._logged = self.pieces()
            self.log.append(Settled(self.t, self._logged))

    def _stand_up(self, disc: int, keys: int) -> None:
        """Put a disc on its edge for the last keys of its track, leaning into its curve. It falls flat at the end."""
        track = self.tracks[disc]
        for key in range(1 - keys, -1):
            up = min(1, (track.times[key] - track.times[-keys]) / 0.1, (track.times[-1] - track.times[key]) / 0.3)
            at, slope = track.poses[key].at, up * ROLL_SLOPE
            across = -1j * unit(track.poses[key + 1].at - at)
            track.poses[key] = Pose(at, slope * self.board.disc_radius_mm, slope=slope * across)

    def _path(self, disc: int, began: float, ended: float) -> Path:
        steps = int((ended - began) / PATH_S) + 1
        times = (began + (ended - began) * step / steps for step in range(steps + 1))
        return Path(disc, tuple((t, *point(self.tracks[disc].pose(t).at)) for t in times))

    def _run_along_ditch(self, disc: int, t: float) -> None:
        """A disc meets the rail at its own speed, and what is left of that carries it on round the ditch."""
        track = self.tracks[disc]
        at = track.poses[-1].at
        velocity = (at - track.pose(t - 0.002).at) / 0.002
        run_mm = min(max(0.12 * dot(velocity, 1j * unit(at)), -MOST_DITCH_RUN_MM), MOST_DITCH_RUN_MM)
        landing = unit(at) * (self.board.edge_mm + DITCH_MM)
        spot = self.ditch_spot(at * rect(1, run_mm / abs(landing)))
        t += min(FALL_S, DITCH_MM / max(abs(velocity), 1))
        turn, seconds = phase(spot.at / landing), 0.1 + abs(spot.at - landing) / 500
        for step in range(8):
            share = 1 - (1 - step / 8) ** 2
            track.key(t + seconds * step / 8, Pose(landing * rect(1, turn * share), -DITCH_DEPTH_MM * min(1, step / 2)))
        track.key(t + seconds, spot)
        self.ditch[disc] = spot.at

    def _drop(self, disc: int, way: Way, t: float) -> None:
        track = self.tracks[disc]
        at = track.poses[-1].at
        if way is Way.HOLE:
            track.key(t + FALL_S, Pose(0j, -HOLE_DEPTH_MM))
        elif way is Way.DITCH and self.lifelike:
            self._run_along_ditch(disc, t)
        elif way is Way.DITCH:
            track.key(t + FALL_S, spot := self.ditch_spot(at))
            self.ditch[disc] = spot.at
        elif way is Way.JUMPED:
            track.key(t + FALL_S, Pose(at + 160 * unit(at - track.pose(t - 0.005).at), CARRY_MM))
            track.end_t = t + FALL_S
        elif isinstance(self.board, CarromBoard):
            pocket = min((complex(*pocket) for pocket in self.board.pockets_mm), key=lambda p: abs(p - at))
            track.key(t + FALL_S, Pose(pocket, -POCKET_DEPTH_MM))
            track.end_t = t + FALL_S
