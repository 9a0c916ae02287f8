"""Watches one view of one board: waits for a flick, follows it to rest, and notes what hands change in between."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from math import hypot, inf
from statistics import median

from calibration.fit import Fit
from calibration.plane import apart_mm
from referee.board import Colour, CrokinoleBoard, Disc, Point
from referee.observed import Calibrated, Observation, Palette, Settled
from vision.discs.inputs import beyond_edge_mm
from vision.frame import Frame
from vision.play.background import Difference
from vision.play.launch import PASSING_MM, PASSING_S, Launch, find_launch, strangers
from vision.play.outcome import came_to_nothing, reconcile, record
from vision.play.pairing import distances
from vision.play.reading import Reading
from vision.play.scene import Moment, Scene
from vision.play.stillness import Stillness
from vision.play.table import Piece, Table, disturbed
from vision.play.tracks import Tracker
from vision.status import Activity

GLANCE_S = 0.06  # between looks while no shot is in play; the hardest shot takes twice this to cross the board
GATHER_S = 0.15  # of motion, before asking whether it began with a flick
FALSE_START_S = 0.7  # by when a real flick has sent something on its way
STRIDE_MM = 20.0  # frames are skipped while no disc goes this far
REST_S = 0.24  # of stillness, which ends a shot
RETRY_S = 0.3  # between looks at a board that doesn't add up
PATIENCE_S = 1.5  # after which it is taken as it is
LONGEST_SHOT_S = 7.0
CALM_S = 0.25  # after a change by hand, before the board is read
READ_AGAIN_S = 0.5
STANDING_S = 1.5  # after which a hand that doesn't move is checked: it may be a change in the light
REACHING_MM = 90.0
BLOCKED_SHARE = 0.4  # of the surface
JOLT_MM = 4.0  # a smaller bump neither shifts a disc nor misleads the tracker
CROWD = 25  # blobs that are no disc
SIZE_SAMPLES = 60  # resting places, from which the discs are measured
OTHER_SIZE_MM = 0.2
SEEN_BADLY_S = 0.11  # between two frames of a shot


@dataclass
class _Flight:
    launch: Launch
    tracker: Tracker
    next_read_t: float = 0.0
    bumped: bool = False
    doubts: list[str] = field(default_factory=list)


class Watcher:
    def __init__(self, fit: Fit, frame: Frame, table: Table, steady: Callable[[Frame], bool]) -> None:
        """`steady` says whether the fit still holds. It is asked before anything is concluded from a frame."""
        self._steady = steady
        self._scene, self._stillness = Scene(fit, frame, table), Stillness(fit)
        self._inner = beyond_edge_mm(fit.board, self._scene.grid_mm) < -REACHING_MM
        self._flight: _Flight | None = None
        self._told: tuple[Disc, ...] | None = None
        self._told_colours: set[Colour] = set()
        self._radii_mm: dict[tuple[int, Point], float] = {}
        self._last: Difference | None = None
        self.stirred_t = self._moving_t = self._read_t = self._glanced_t = -inf
        self._onset_t: float | None = None
        self._changed = True
        self._hidden_share = 0.0

    @property
    def activity(self) -> Activity:
        if self._flight:
            return Activity.SHOT
        return Activity.BLOCKED if self._hidden_share > BLOCKED_SHARE else Activity.READY

    @property
    def fit(self) -> Fit:
        return self._scene.fit

    @property
    def table(self) -> Table:
        return self._scene.table

    def aim(self, fit: Fit, t: float) -> Iterator[Observation]:
        """Carry on with the same board in another place in the picture."""
        before = self.fit.camera
        self._scene.aim(replace(fit, board=self.fit.board))
        self._stillness, self._changed, self._moving_t = Stillness(fit), True, t
        if self._flight and apart_mm(before, fit.camera) > JOLT_MM:
            self._flight.bumped = True
        yield Calibrated(round(t, 3), self.fit.board, fit.camera.numbers())

    def see(self, frame: Frame) -> Iterator[Observation]:
        moment = self._scene.add(frame)
        if self._flight:
            yield from self._follow(self._flight, moment)
        elif self._onset_t is not None and moment.t - self._onset_t >= GATHER_S and self._steady(frame):
            yield from self._try_launch(self._onset_t)
        elif self._onset_t is None and moment.t - self._glanced_t >= GLANCE_S:
            yield from self._wait(moment)

    def interrupt(self, good_t: float) -> Iterator[Observation]:
        """The view ends at `good_t`, for now or for good: make what can be made of a shot in play."""
        if self._onset_t is not None and self._onset_t < good_t:
            yield from self._try_launch(self._onset_t)
        if self._flight:
            moment = self._scene.at(min(good_t, self._scene.recent[-1].t))
            if moment.t - self._flight.tracker.moved_t < PASSING_S:
                self._flight.doubts.append("The picture ended before the discs were seen to stop.")
            yield from self._land(self._flight, moment, last_chance=True)
        self._onset_t, self._changed = None, True

    def _wait(self, moment: Moment) -> Iterator[Observation]:
        scene, self._glanced_t = self._scene, moment.t
        if self._told is not None and self._stillness.stirred(moment.frame):
            self.stirred_t = moment.t
            if self._shaken(moment):
                return
            self._glance(scene.seen(moment))
        calm = self._onset_t is None and moment.t - self._moving_t >= CALM_S
        standing = self._last is not None and self._read_t < self.stirred_t < moment.t - STANDING_S
        wanted = self._changed or (standing and self._hands_share())
        if wanted and calm and moment.t - self._read_t >= (STANDING_S if self._reaching_in() else READ_AGAIN_S):
            if self._reaching_in() and moment.t - self._moving_t < STANDING_S and self._hands_share() < BLOCKED_SHARE:
                return
            if self._steady(moment.frame):
                self._settle(moment, scene.read(moment))
                yield from self._tell(moment.t)

    def _shaken(self, moment: Moment) -> bool:
        """Whether a frame is full of blobs because the board has moved in it, or is gone."""
        seen = self._scene.seen(moment)
        crowded = (seen.blobs_clear_mm > 0).sum() > len(self.table.pieces) + CROWD
        return bool(crowded or seen.hands.mean() > BLOCKED_SHARE) and not self._steady(moment.frame)

    def _glance(self, seen: Difference) -> None:
        table, earlier = self._scene.table, self._last
        self._last, blobs_mm = seen, strangers(seen, table.places_mm())
        if (
            distances(blobs_mm, earlier.blobs_mm if earlier else []).min(axis=1, initial=inf).max(initial=0)
            > PASSING_MM
        ):
            self._onset_t = self._moving_t = seen.t
        uncovered = (seen.from_hands_mm(table.places_mm()) > 2 * self._scene.fit.board.disc_radius_mm).tolist()
        revealed = any(free and not piece.disc.seen for piece, free in zip(table.pieces, uncovered, strict=True))
        blocked = self._hands_share() > BLOCKED_SHARE
        unblocked = self._hidden_share > BLOCKED_SHARE and not blocked
        changed = bool(len(blobs_mm) or disturbed(table.pieces, seen).any() or revealed or blocked or unblocked)
        if changed and not self._changed:
            self._moving_t = seen.t
        self._changed = changed

    def _reaching_in(self) -> bool:
        """Whether a hand is at work well inside the board: it is better to read when it has gone."""
        return self._last is not None and bool((self._last.hands & self._inner).any())

    def _hands_share(self) -> float:
        return float(self._last.hands[self._scene.background.surface].mean()) if self._last else 0.0

    def _settle(self, moment: Moment, reading: Reading, launch: Launch | None = None) -> None:
        self._scene.settle(moment, reading, launch.lined_up if launch else None, aiming=launch is not None)
        self._note_read(moment, reading)

    def _note_read(self, moment: Moment, reading: Reading) -> None:
        self._read_t, self._changed, self._last = moment.t, False, self._scene.seen(moment)
        self._hidden_share = float(reading.hidden[self._scene.background.surface].mean())

    def _try_launch(self, onset_t: float) -> Iterator[Observation]:
        scene, self._onset_t = self._scene, None
        launch = find_launch(scene, onset_t - GLANCE_S - PASSING_S)
        if launch is None:
            return
        self._settle(launch.aim, launch.reading, launch)
        table = scene.table
        table.pieces = [piece for piece in table.pieces if piece.disc.colour is not Colour.STRIKER]
        yield from self._tell(launch.aim.t)
        piece = replace(launch.piece, disc=replace(launch.piece.disc, id=next(table.ids)))
        self._flight = _Flight(launch, Tracker(launch.t, piece, table.pieces, scene.seen(launch.aim)))
        for moment in scene.since(launch.t):
            self._step(self._flight, moment)

    def _step(self, flight: _Flight, moment: Moment) -> None:
        tracker = flight.tracker
        if moment.t - tracker.t > SEEN_BADLY_S and tracker.t - tracker.moved_t < PASSING_S:
            flight.doubts.append("Frames were lost during this shot.")
        tracker.step(self._scene.seen(moment))

    def _follow(self, flight: _Flight, moment: Moment) -> Iterator[Observation]:
        self.stirred_t, since_s = moment.t, moment.t - flight.tracker.t
        if (since_s < GLANCE_S and since_s * flight.tracker.fastest_mm_s < STRIDE_MM) or self._shaken(moment):
            return
        self._step(flight, moment)
        if moment.t - flight.launch.t > FALSE_START_S and not flight.tracker.under_way:
            self._flight, self._changed = None, True
            return
        still_s, too_long = moment.t - flight.tracker.moved_t, moment.t - flight.launch.t > LONGEST_SHOT_S
        if too_long:
            flight.doubts.append("The discs were not seen to stop.")
        if (too_long or (still_s >= REST_S and moment.t >= flight.next_read_t)) and self._steady(moment.frame):
            flight.next_read_t = moment.t + RETRY_S
            yield from self._land(flight, moment, last_chance=too_long or still_s > PATIENCE_S)

    def _land(self, flight: _Flight, moment: Moment, last_chance: bool) -> Iterator[Observation]:
        scene, tracks = self._scene, flight.tracker.tracks
        reading = scene.read(moment)
        outcome = reconcile(scene, flight.launch, flight.tracker, moment, reading)
        if came_to_nothing(flight.launch, tracks, outcome):
            self._flight, self._changed = None, True
            return
        hands_may_lift = reading.hidden[scene.background.surface].any()
        if (
            outcome.open
            and not last_chance
            and (hands_may_lift or moment.t - flight.tracker.moved_t < REST_S + RETRY_S)
        ):
            return
        flight.doubts += ["The board or the camera was bumped during this shot."] * flight.bumped
        shot = record(scene, flight.launch, tracks, outcome, reading)
        scene.learn(moment, replace(reading, sightings=tuple(s for s in reading.sightings if s not in outcome.marks)))
        self._note_read(moment, reading)
        self._flight, self._told = None, self._in_play()
        yield from self._tell_looks(shot.t)
        yield replace(shot, doubts=tuple(dict.fromkeys([*shot.doubts, *flight.doubts])))

    def _in_play(self) -> tuple[Disc, ...]:
        return tuple(piece.disc for piece in self._scene.table.pieces if not self._awaits_a_shot(piece))

    def _awaits_a_shot(self, piece: Piece) -> bool:
        board = self._scene.fit.board
        if isinstance(board, CrokinoleBoard):
            return piece.placed and hypot(*piece.disc.at_mm) + piece.radius_mm > board.rings_mm[2]
        return piece.disc.colour is Colour.STRIKER

    def _tell(self, t: float) -> Iterator[Observation]:
        discs = self._in_play()
        if self._told is None or _outline(discs) != _outline(self._told):
            self._told = discs
            yield from self._tell_looks(t)
            yield Settled(round(t, 3), discs)

    def _tell_looks(self, t: float) -> Iterator[Observation]:
        """Log the discs' size and colours, when more has been learned of them."""
        colours = self.table.colours
        self._radii_mm |= {
            (piece.disc.id, piece.disc.at_mm): piece.radius_mm
            for piece in self.table.pieces
            if piece.disc.seen and piece.disc.colour is not Colour.STRIKER and len(self._radii_mm) < SIZE_SAMPLES
        }
        radius_mm = round(median(self._radii_mm.values() or [self.fit.board.disc_radius_mm]), 2)
        if abs(radius_mm - self.fit.board.disc_radius_mm) > OTHER_SIZE_MM:
            self._scene.resize_discs(radius_mm)
            yield Calibrated(round(t, 3), self.fit.board, self.fit.camera.numbers())
        if colours.looks.keys() != self._told_colours:
            self._told_colours = set(colours.looks)
            yield Palette(round(t, 3), colours.palette())


def _outline(discs: tuple[Disc, ...]) -> set[tuple[object, ...]]:
    """What makes one board another: a hand that passes over a disc doesn't."""
    return {(disc.id, disc.colour, disc.at_mm) for disc in discs}
