"""Follows every disc through a shot, from the blobs of each frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import dist

import numpy as np

from calibration.camera import Array
from referee.board import Board, CarromBoard
from referee.observed import Way
from vision.play.background import Difference
from vision.play.pairing import distances, pair_up
from vision.play.places import on_base, way_out
from vision.play.table import Piece, disturbed

FASTEST_MM_S = 8000.0  # a hard carrom break
SPEED_MARGIN = 1.4  # a striker can send a lighter coin off faster than it came
JITTER_MM = 14.0  # how far a blob may lie from a disc that it shows
STILL_MM = 2.5  # a blob that moves less has not moved
LOST_S = 0.14  # unseen for longer, a disc's last speed no longer says where it is
CLEAR_OF_HANDS_MM = 6.0
BOUNCE_MM = 110.0  # a disc that comes back from the ditch or a pocket is seen again within this
COLOUR_COST = 4.0  # of a blob whose contrast is at right angles to the disc's, against 1 for a stride's error
UNSEEN_COST = 2.5
ALIKE = 0.85  # a lost disc is known again by a contrast with this cosine to its own
FADED = 1.0  # and no fainter than this, as a logarithm


@dataclass
class Track:
    piece: Piece
    contrast: Array | None  # how it stands out; unknown for a shot disc that fingers hid
    points: list[tuple[float, float, float]]  # (t, x_mm, y_mm) wherever it was seen
    loose: bool = False  # it has left the place where it rested
    velocity: Array = field(default_factory=lambda: np.zeros(2))
    free_run_mm: float = 0.0  # how far it was seen to travel clear of any hand
    faded: bool = False  # its last blob was much fainter than the disc
    clearest: tuple[float, Array | None] = (0.0, None)  # its greatest contrast on the move, and its colour then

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


class Tracker:
    """The first track is the shot disc's."""

    def __init__(self, t: float, shot: Piece, resting: Sequence[Piece], aim: Difference) -> None:
        self._board, self.t, self._began_t = aim.glancer.fit.board, t, t
        self.tracks = [Track(shot, shot.contrast, [(t, *shot.disc.at_mm)], loose=True)]
        self.tracks += [Track(piece, piece.contrast, [(t, *piece.disc.at_mm)]) for piece in resting]
        self.moved_t = t  # when anything was last seen to move
        self._anchors = [track.at_mm for track in self.tracks]
        self._last_blobs = aim.blobs_mm
        others = distances(aim.blobs_mm, [track.at_mm for track in self.tracks]).min(axis=1) > JITTER_MM
        self._marks_mm, self._mark_contrasts = aim.blobs_mm[others], aim.blob_contrasts[others]
        self.strays_mm: list[Array] = []  # where something moved that no track claimed
        self._strayed = False

    @property
    def under_way(self) -> bool:
        """Whether the shot disc has got away or moved another. One carried, or slid along a base, does neither."""
        shot = self.tracks[0]
        struck = any(track.gone_mm > JITTER_MM and track.free_run_mm for track in self.tracks[1:])
        along_base = isinstance(self._board, CarromBoard) and on_base(self._board, np.array(shot.points)[:, 1:]).all()
        return struck or (shot.free_run_mm > 2 * JITTER_MM and not along_base)

    def step(self, seen: Difference) -> None:
        resting = [track for track in self.tracks if not track.loose]
        for track, has_left in zip(resting, disturbed([track.piece for track in resting], seen), strict=True):
            track.loose = bool(has_left)
            if not has_left:
                track.points[0] = (seen.t, *track.piece.disc.at_mm)
        staying = [track.at_mm for track in resting if not track.loose]
        covered = seen.from_hands_mm([track.at_mm for track in resting]) == 0
        under_hands = [track for track, is_covered in zip(resting, covered, strict=True) if is_covered]
        spare = distances(seen.blobs_mm, staying).min(axis=1, initial=np.inf) > JITTER_MM
        spare &= ~self._marks(seen)
        blobs, contrasts, clear_mm = seen.blobs_mm[spare], seen.blob_contrasts[spare], seen.blobs_clear_mm[spare]
        loose = [track for track in self.tracks if track.loose]
        # A disc that is struck under a hand shows only when it comes out.
        loose += [track for track in under_hands if self._just_passed(track, loose)]
        moved_mm = distances(blobs, self._last_blobs).min(axis=1, initial=np.inf)
        stray = (moved_mm > 2 * STILL_MM) & seen.blobs_alone[spare] & (clear_mm > CLEAR_OF_HANDS_MM)
        costs = self._costs(loose, seen, spare, standing=moved_mm < STILL_MM)
        for row, column in pair_up(costs, UNSEEN_COST):
            stray[column] = False
            self._extend(loose[row], seen, blobs[column], contrasts[column], clear_mm[column] > 2 * CLEAR_OF_HANDS_MM)
        self.strays_mm += list(blobs[stray])
        if stray.any() and self._strayed:  # once is noise
            self.moved_t = seen.t
        self._strayed = bool(stray.any())
        for index, track in enumerate(self.tracks):
            if np.linalg.norm(track.at_mm - self._anchors[index]) > STILL_MM:
                self._anchors[index], self.moved_t = track.at_mm, seen.t
        self.t, self._last_blobs = seen.t, seen.blobs_mm[seen.blobs_clear_mm >= CLEAR_OF_HANDS_MM]

    def _marks(self, seen: Difference) -> Array:
        """Which blobs were there before the flick, and are no disc: print that the background lacks, or a shadow."""
        change = np.linalg.norm(seen.blob_contrasts[:, None] - self._mark_contrasts, axis=-1)
        alike = change < np.linalg.norm(self._mark_contrasts, axis=-1) / 2
        return (alike & (distances(seen.blobs_mm, self._marks_mm) < 2 * STILL_MM)).any(axis=1)

    def _just_passed(self, track: Track, loose: list[Track]) -> bool:
        """Whether a moving disc has just gone out of sight, heading for this one."""
        lost = [other for other in loose if 0 < self.t - other.seen_t < 3 * LOST_S and other.free_run_mm]
        ahead_mm = [
            other.at_mm + other.velocity * after_s for other in lost for after_s in np.linspace(0, 3 * LOST_S, 20)
        ]
        return bool(distances(track.at_mm, ahead_mm).min(initial=np.inf) < 3 * track.piece.radius_mm)

    def _costs(self, loose: list[Track], seen: Difference, spare: Array, standing: Array) -> Array:
        blobs, contrasts = seen.blobs_mm[spare], seen.blob_contrasts[spare]
        step_s = seen.t - self.t
        fastest = max(np.linalg.norm(track.velocity) * (self.t - track.seen_t < LOST_S) for track in loose)
        if len(self.tracks[0].points) < 3 and self.t - self._began_t < 3 * LOST_S:
            fastest = max(fastest, FASTEST_MM_S / 2)  # the flick's speed is not known yet
        handled = seen.blobs_clear_mm[spare] < CLEAR_OF_HANDS_MM
        directions = contrasts / np.linalg.norm(contrasts, axis=1, keepdims=True)
        costs = np.empty((len(loose), len(blobs)))
        for row, track in enumerate(loose):
            unseen_s = max(seen.t - track.seen_t, step_s)
            stride_mm = JITTER_MM + fastest * SPEED_MARGIN * min(unseen_s, 2 * step_s + LOST_S)
            off_mm = np.linalg.norm(blobs - self._expected_mm(track, min(unseen_s, LOST_S)), axis=1)
            gone_mm = np.linalg.norm(blobs - track.at_mm, axis=1)
            cost = (off_mm / stride_mm) ** 2 + (unseen_s > LOST_S + step_s)
            cost += standing * (gone_mm > 2 * STILL_MM)
            alike, agreement = np.full(len(blobs), True), np.ones(len(blobs))
            if track.contrast is not None:
                size = np.linalg.norm(track.contrast) + 1e-6
                faintness = np.log(size / np.linalg.norm(contrasts, axis=1)).clip(0)
                agreement = directions @ track.contrast / size
                cost += COLOUR_COST * (1 - agreement) + 0.4 * faintness**2
                alike = (agreement > ALIKE) & (faintness < FADED)
            # A finger passes for a disc only just where one is due; a mark on the surface, only where one stopped.
            doubtful = handled & ((off_mm > JITTER_MM) | (unseen_s > LOST_S) | (len(track.points) < 2))
            doubtful |= (standing & (gone_mm > 2 * JITTER_MM)) | (
                ~alike & (unseen_s > LOST_S) & (track.free_run_mm > 0)
            )
            if not track.loose:
                cost = COLOUR_COST * (1 - agreement) + (gone_mm / BOUNCE_MM) ** 2 / 4
                doubtful = handled | standing | ~alike
            elif unseen_s > LOST_S and track.way_out(self._board) in (Way.POCKET, Way.DITCH):
                doubtful |= gone_mm > BOUNCE_MM
            costs[row] = np.where(doubtful, np.inf, cost)
        return costs

    def _expected_mm(self, track: Track, after_s: float) -> Array:
        """Onward at its speed, but only as far as the first thing in its way: discs don't pass through each other."""
        reach_mm = np.linalg.norm(track.velocity) * after_s
        if reach_mm < STILL_MM:
            return track.at_mm
        heading = track.velocity * after_s / reach_mm
        others = np.array([other.at_mm for other in self.tracks if other is not track]).reshape(-1, 2) - track.at_mm
        ahead = others @ heading
        room = (track.piece.radius_mm + self._board.disc_radius_mm) ** 2 - (others**2).sum(axis=1) + ahead**2
        in_the_way = (ahead > 0) & (room > 0)
        free_mm = (ahead - np.sqrt(room.clip(0)))[in_the_way].min(initial=reach_mm)
        onward = track.at_mm + heading * max(free_mm, 0)
        if isinstance(self._board, CarromBoard):
            cushion_mm = self._board.edge_mm - track.piece.radius_mm
            return 2 * onward.clip(-cushion_mm, cushion_mm) - onward
        return onward

    @staticmethod
    def _extend(track: Track, seen: Difference, at_mm: Array, contrast: Array, free: bool) -> None:
        size = float(np.linalg.norm(contrast))
        track.free_run_mm += float(np.linalg.norm(at_mm - track.at_mm)) * free
        track.faded = track.contrast is not None and size < np.linalg.norm(track.contrast) / 2
        if not track.loose:
            track.loose, track.points[0] = True, (seen.t - LOST_S / 2, *track.piece.disc.at_mm)
        track.velocity = (at_mm - track.at_mm) / (seen.t - track.seen_t)
        track.points.append((seen.t, float(at_mm[0]), float(at_mm[1])))
        if free and size > track.clearest[0]:
            track.clearest = size, seen.lab(at_mm)
            if track.contrast is None or (track.piece.placed and size > np.linalg.norm(track.contrast) / 2):
                track.contrast = contrast
