"""Follows every disc through a shot, from the blobs of each frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import dist, exp, hypot

import numpy as np

from calibration.camera import Array
from referee.board import Board, CarromBoard
from referee.observed import Way
from vision.geometry import distances, lengths, pair_up
from vision.motion.background import Foreground
from vision.play.places import on_base, way_out
from vision.state.board import TrackedDisc, disturbed, in_view

FASTEST_MM_S = 8000.0  # a hard carrom break
SPEED_MARGIN = 1.4  # a striker can send a lighter coin off faster than it came
JITTER_MM = 14.0  # how far a blob may lie from a disc that it shows
STILL_MM = 2.5  # a blob that moves less has not moved
STIR = 0.02  # the change at its rim that even a creeping disc makes
LOST_S = 0.14  # unseen for longer, a disc's last speed no longer says where it is
LOST_MM_S = 400.0  # and it may have been knocked on at this
CLEAR_OF_HANDS_MM = 6.0
FINGERTIP_MM = 40.0  # how far a flicking finger follows through
UNEVEN_STEP = 0.5  # how much the velocity from a start to a stray may differ from that on to the next
BOUNCE_MM = 110.0  # a disc that comes back from the ditch or a pocket is seen again within this
COLOUR_COST = 4.0  # of a blob whose contrast is at right angles to the disc's, against 1 for a stride's error
FAINT_COST = 0.4  # of one that is e times fainter
UNSEEN_COST = 2.5
ALIKE = 0.85  # a lost disc is known again by a contrast with this cosine to its own
FADED = 1.0  # and no fainter than this, as a logarithm


@dataclass
class Track:
    piece: TrackedDisc
    contrast: Array | None  # how it stands out; unknown for a shot disc that fingers hid
    points: list[tuple[float, float, float]]  # (t, x_mm, y_mm) wherever it was seen
    loose: bool = False  # it has left the place where it rested
    velocity: Array = field(default_factory=lambda: np.zeros(2))
    free_run_mm: float = 0.0  # how far it was seen to travel clear of any hand
    faded: bool = False  # its last blob was much fainter than the disc
    clearest: tuple[float, Foreground, Array] | None = None  # its greatest contrast on the move, when and where

    @property
    def at_mm(self) -> Array:
        return np.array(self.points[-1][1:])

    @property
    def gone_mm(self) -> float:
        """How far it now is from where it rested."""
        return dist(self.points[-1][1:], self.piece.disc.at_mm)

    @property
    def seen_t(self) -> float:
        return self.points[-1][0]

    def way_out(self, board: Board) -> Way | None:
        return way_out(board, self.at_mm, self.velocity)

    def copy(self) -> "Track":
        return replace(self, points=list(self.points))

    def nearest_to(self, other: "Track") -> tuple[float, float]:
        """When the two came nearest, and how near."""
        paths = np.array(self.points), np.array(other.points)
        times = np.union1d(paths[0][:, 0], paths[1][:, 0])
        own_mm, others_mm = (np.column_stack([np.interp(times, p[:, 0], p[:, axis]) for axis in (1, 2)]) for p in paths)
        gaps_mm = lengths(own_mm - others_mm)
        return float(times[gaps_mm.argmin()]), float(gaps_mm.min())

    def swap_ends(self, other: "Track") -> None:
        """The two were mistaken for each other where they came nearest."""
        t, _ = self.nearest_to(other)
        cut, other_cut = (max(1, sum(point[0] <= t for point in each.points)) for each in (self, other))
        if cut < len(self.points) and other_cut < len(other.points):
            self.points[cut:], other.points[other_cut:] = other.points[other_cut:], self.points[cut:]
            self.velocity, other.velocity = other.velocity, self.velocity

    def extend(self, t: float, at_mm: Array, contrast: Array, free: bool) -> None:
        self.loose = True
        run_mm = at_mm - self.points[-1][1:]
        self.free_run_mm += hypot(*run_mm) * free
        self.faded = self.contrast is not None and hypot(*contrast) < hypot(*self.contrast) / 2
        self.velocity = run_mm / (t - self.seen_t)
        self.points.append((t, float(at_mm[0]), float(at_mm[1])))


class Tracker:
    """The first track is the shot disc's."""

    def __init__(self, t: float, shot: TrackedDisc, resting: Sequence[TrackedDisc], aim: Foreground) -> None:
        self._board, self.t, self._began_t = aim.rectifier.fit.board, t, t
        self.tracks = [Track(shot, shot.contrast, [(t, *shot.disc.at_mm)], loose=True)]
        self.tracks += [Track(piece, piece.contrast, [(t, *piece.disc.at_mm)]) for piece in resting]
        self.moved_t = t  # when anything was last seen to move
        self.strays_mm: list[Array] = []  # where something moved that no track claimed
        self._last_strays_mm, self._pace_mm_s = np.zeros((0, 2)), 0.0
        self._anchors_mm = self._places_mm()
        self._aim, self._last, self._last_blobs_mm = aim, aim, aim.blobs_mm

    @property
    def struck(self) -> bool:
        """Whether any resting disc has been seen to move away."""
        return any(track.gone_mm > JITTER_MM and track.free_run_mm for track in self.tracks[1:])

    @property
    def under_way(self) -> bool:
        """Whether the shot disc has got away or moved another. One carried, or slid along a base, does neither."""
        shot = self.tracks[0]
        along_base = isinstance(self._board, CarromBoard) and on_base(self._board, np.array(shot.points)[:, 1:]).all()
        return self.struck or (shot.free_run_mm > 2 * JITTER_MM and len(shot.points) > 2 and not along_base)

    @property
    def fastest_mm_s(self) -> float:
        unknown = len(self.tracks[0].points) < 3 and self.t - self._began_t < 5 * LOST_S
        return FASTEST_MM_S / 2 if unknown else self._pace_mm_s

    def step(self, seen: Foreground) -> None:
        resting = [track for track in self.tracks if not track.loose]
        pieces = [track.piece for track in resting]
        for track, has_left, shows in zip(resting, disturbed(pieces, seen), in_view(pieces, seen), strict=True):
            track.loose = bool(has_left)
            if shows and not has_left:
                track.points[0] = (seen.t, *track.piece.disc.at_mm)
        staying = [track for track in resting if not track.loose]
        staying_mm = [track.piece.disc.at_mm for track in staying]
        spare = np.flatnonzero((distances(seen.blobs_mm, staying_mm) > JITTER_MM).all(axis=1) & ~self._marks(seen))
        moving = [track for track in self.tracks if track.loose]
        # A disc that is struck under a hand shows only when it comes out.
        moving += [track for track in staying if track.seen_t < seen.t and self._just_passed(track, moving)]

        moved_mm = distances(seen.blobs_mm[spare], self._last_blobs_mm).min(axis=1, initial=np.inf)
        stray = (moved_mm > 2 * STILL_MM) & seen.blobs_alone[spare]
        for row, column in pair_up(self._costs(moving, seen, spare, moved_mm < STILL_MM), UNSEEN_COST):
            stray[column] = False
            self._extend(moving[row], seen, int(spare[column]))
        self._catch_up(seen, spare[stray])
        self.strays_mm += list(strays_mm := seen.blobs_mm[spare[stray]])
        places_mm = self._places_mm()
        shifted = lengths(places_mm - self._anchors_mm) > STILL_MM
        stirs = seen.stir_since(self._last, places_mm[shifted]) > STIR  # blobs wander in a cluster that is quite still
        if stirs.any() or (len(strays_mm) and len(self._last_strays_mm)):  # one stray alone is noise
            self.moved_t = seen.t
        self._anchors_mm[shifted], self._last_strays_mm = places_mm[shifted], strays_mm
        # The pace dies away slowly, since recordings repeat a frame now and then.
        speeds = (hypot(*track.velocity) for track in moving if seen.t - track.seen_t < LOST_S)
        self._pace_mm_s = max([self._pace_mm_s * exp((self.t - seen.t) / LOST_S), *speeds])
        self.t, self._last, self._last_blobs_mm = seen.t, seen, seen.blobs_mm[seen.blobs_clear_mm >= CLEAR_OF_HANDS_MM]

    def _catch_up(self, seen: Foreground, strays: Array) -> None:
        """If the shot's track has stayed on a fingertip while a stray runs straight from it, that stray is the disc."""
        shot, start_mm = self.tracks[0], self.tracks[0].piece.disc.at_mm
        if shot.gone_mm > FINGERTIP_MM or any(track.loose for track in self.tracks[1:]):
            return
        for blob, earlier_mm in product(strays.tolist(), self._last_strays_mm):
            first, second = (complex(*(at_mm - start_mm)) for at_mm in (earlier_mm, seen.blobs_mm[blob]))
            if abs(first) <= FINGERTIP_MM:
                continue
            velocity_ratio = (second - first) / first * (self.t - self._began_t) / (seen.t - self.t)
            if abs(velocity_ratio - 1) < UNEVEN_STEP:
                shot.points[1:] = [(self.t, float(earlier_mm[0]), float(earlier_mm[1]))]
                self._extend(shot, seen, blob)
                return

    def _places_mm(self) -> Array:
        return np.array([track.points[-1][1:] for track in self.tracks])

    def _extend(self, track: Track, seen: Foreground, blob: int) -> None:
        at_mm, contrast = seen.blobs_mm[blob], seen.blob_contrasts[blob]
        free, size = bool(seen.blobs_clear_mm[blob] > 2 * CLEAR_OF_HANDS_MM), hypot(*contrast)
        track.extend(seen.t, at_mm, contrast, free)
        if track is self.tracks[0] and free and size > (track.clearest[0] if track.clearest else 0):
            track.clearest = size, seen, at_mm
            if not track.faded:  # fingers spoiled its look at the start
                track.contrast = contrast

    def _marks(self, seen: Foreground) -> Array:
        """Which blobs were there before the flick, and are no disc: print that the background lacks, or a shadow."""
        from_discs_mm = distances(seen.blobs_mm, [track.piece.disc.at_mm for track in self.tracks]).min(axis=1)
        return (from_discs_mm > JITTER_MM) & ~seen.changed_since(self._aim, seen.blobs_mm)

    def _just_passed(self, track: Track, moving: list[Track]) -> bool:
        """Whether a moving disc has just gone out of sight, heading for this one."""
        lost = [other for other in moving if 0 < self.t - other.seen_t < 3 * LOST_S and other.free_run_mm]
        ahead_mm = [other.at_mm + np.outer(np.linspace(0, 3 * LOST_S, 20), other.velocity) for other in lost]
        return bool(lost) and bool(distances(track.at_mm, np.array(ahead_mm)).min() < 3 * track.piece.radius_mm)

    def _costs(self, moving: list[Track], seen: Foreground, spare: Array, standing: Array) -> Array:
        """Of each track (rows) having made each spare blob (columns). `standing` blobs were in the last frame too."""
        blobs_mm, step_s = seen.blobs_mm[spare], seen.t - self.t
        last = np.array([track.points[-1] for track in moving])
        unseen_s = np.maximum(seen.t - last[:, :1], step_s)
        lost = unseen_s > LOST_S
        pace_mm_s = np.maximum(self.fastest_mm_s, lost * LOST_MM_S)
        stride_mm = JITTER_MM + pace_mm_s * SPEED_MARGIN * np.minimum(unseen_s, 2 * step_s + LOST_S)
        off_mm = distances(self._expected_mm(moving, last[:, 1:], np.minimum(unseen_s, LOST_S)), blobs_mm)
        gone_mm = distances(last[:, 1:], blobs_mm)
        colour_cost, alike = _likeness(moving, seen.blob_contrasts[spare])
        if len(moving[0].points) < 2:
            colour_cost[0] /= 4  # fingers and their shadow spoiled the shot disc's look
        costs = (off_mm / stride_mm) ** 2 + colour_cost + (unseen_s > LOST_S + step_s)
        costs += standing & (gone_mm > 2 * STILL_MM)

        traits = [
            (
                len(t.points) < 2,
                t.free_run_mm > 0,
                t.loose,
                missed and t.way_out(self._board) in (Way.POCKET, Way.DITCH),
            )
            for t, missed in zip(moving, (unseen_s[:, 0] > step_s).tolist(), strict=True)
        ]
        unstarted, known, loose, down = np.array(traits).T[..., None]
        handled = seen.blobs_clear_mm[spare] < CLEAR_OF_HANDS_MM
        # A finger passes for a disc only just where one is due; a mark on the surface, only where one stopped.
        barred = handled & ((off_mm > JITTER_MM) | lost | unstarted)
        barred |= standing & (gone_mm > 2 * JITTER_MM)
        barred |= (lost & known & ~alike) | (down & known & (gone_mm > BOUNCE_MM))
        emerging = np.where(handled | standing | ~alike, np.inf, colour_cost + (gone_mm / BOUNCE_MM / 2) ** 2)
        return np.where(loose, np.where(barred, np.inf, costs), emerging)

    def _expected_mm(self, moving: list[Track], from_mm: Array, after_s: Array) -> Array:
        """Onward at their speeds, but only to the first thing in the way: discs don't pass through each other."""
        runs_mm = np.array([track.velocity for track in moving]) * after_s
        radii_mm = np.array([[track.piece.radius_mm] for track in moving])
        reach_mm = lengths(runs_mm)[:, None]
        headings = runs_mm / (reach_mm + 1e-9)
        others_mm = self._places_mm() - from_mm[:, None]
        ahead_mm = (others_mm * headings[:, None]).sum(axis=-1)
        room = (radii_mm + self._board.disc_radius_mm) ** 2 - lengths(others_mm) ** 2 + ahead_mm**2
        free_mm = np.where((ahead_mm > 0) & (room > 0), ahead_mm - np.sqrt(np.maximum(room, 0)), reach_mm)
        onward_mm = from_mm + headings * np.maximum(np.minimum(free_mm.min(axis=1, keepdims=True), reach_mm), 0)
        if isinstance(self._board, CarromBoard):
            cushion_mm = self._board.edge_mm - radii_mm
            return 2 * onward_mm.clip(-cushion_mm, cushion_mm) - onward_mm
        return onward_mm


def _likeness(tracks: list[Track], contrasts: Array) -> tuple[Array, Array]:
    """What it costs for each track to look like each blob, and whether it does."""
    own = np.array([np.full(3, np.nan) if track.contrast is None else track.contrast for track in tracks])
    sizes, blob_sizes = lengths(own)[:, None] + 1e-6, lengths(contrasts)
    agreement = np.nan_to_num(own @ contrasts.T / (sizes * blob_sizes), nan=1)
    faintness = np.fmax(np.log(sizes / blob_sizes), 0)
    return COLOUR_COST * (1 - agreement) + FAINT_COST * faintness**2, (agreement > ALIKE) & (faintness < FADED)
