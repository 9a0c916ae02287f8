"""Parts an episode in which a second shot was played before the first had been read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration.arrays import Array
from vision.detection.found import Place, Sighting
from vision.geometry import distances, lengths
from vision.motion.movers import FREE_MM, SAME_PLACE_MM
from vision.shots.analyse import SURE, Account
from vision.shots.episode import Blobs, Detection, Episode, Presence
from vision.shots.fates import Fate
from vision.shots.linking import QUICKEST_TURN_S
from vision.shots.tracks import BLOB_ERROR_MM, Track
from vision.state.board import TrackedDisc

LEAD_S = 0.1  # the cut comes this long before the second flick


@dataclass(frozen=True)
class Split:
    """The second shot gets every disc that set off after the cut. One that was still sliding stays with the first."""

    account: Account
    cut_t: float

    @classmethod
    def of(cls, account: Account) -> "Split | None":
        starts = sorted(each.track.start_t for each in account.flicks if _is_plain(account, each.track, each.odds))
        later = [t for t in starts if t > starts[0] + QUICKEST_TURN_S]
        return cls(account, later[0] - LEAD_S) if later else None

    @property
    def overlaps(self) -> bool:
        """Whether a disc of the first shot was still sliding, so that the second may have hit it."""
        return any(self._slides(track) for track in self.account.tracks)

    def first(self) -> Episode:
        """It ends with the second shot's discs where they lay at the cut."""
        episode, second = self.account.episode, self._second_tracks
        theirs = {track.detection for track in second}
        after = [each for index, each in enumerate(episode.after) if index not in theirs]
        after += [self._at_the_cut(track) for track in second if track.origin is not None or track.start_t < self.cut_t]
        presence, cut = episode.presence.copy(), episode.frames_at(self.cut_t)
        for origin in (track.origin for track in second if track.origin is not None):
            presence[cut:, origin] = presence[cut, origin]
        return replace(
            episode,
            blobs=_chosen(episode.blobs, ~self._are_seconds(episode.blobs)),
            presence=presence,
            after=tuple(after),
            hole_odds=self._hole_odds(second),
        )

    def second(self, before: Sequence[TrackedDisc]) -> Episode:
        """`before` is the board as the first shot left it."""
        episode, second = self.account.episode, self._second_tracks
        seen = [Presence.PRESENT if each.disc.seen else Presence.HIDDEN for each in before]
        presence, places_mm = np.tile(seen, (len(episode.times), 1)), [each.disc.at_mm for each in before]
        for track in second:
            rested_mm = track.at(self.cut_t)
            gone = (episode.times > self.cut_t) & (lengths(track.at(episode.times) - rested_mm) > SAME_PLACE_MM)
            gone[-1] |= track.fate is not Fate.FOUND
            presence[np.ix_(gone, distances(rested_mm, places_mm)[0] < SAME_PLACE_MM)] = Presence.ABSENT
        blobs = _chosen(episode.blobs, self._are_seconds(episode.blobs))
        at_rest = presence[blobs.frames] == Presence.PRESENT
        return replace(
            episode,
            before=tuple(before),
            blobs=_chosen(blobs, ~(at_rest & (distances(blobs.at_mm, places_mm) < SAME_PLACE_MM)).any(axis=1)),
            presence=presence,
            hole_odds=self._hole_odds([track for track in self.account.tracks if track not in second]),
        )

    @property
    def _second_tracks(self) -> list[Track]:
        def sets_off(track: Track) -> bool:
            leaves = track.fate.way or lengths(track.end_mm - track.at(self.cut_t)) > BLOB_ERROR_MM
            return bool(leaves) and track.points[-1, 0] > self.cut_t and not self._slides(track)

        return list(filter(sets_off, self.account.tracks))

    def _slides(self, track: Track) -> bool:
        return bool(lengths(track.at(self.cut_t) - track.at(self.cut_t - LEAD_S)) > BLOB_ERROR_MM)

    def _are_seconds(self, blobs: Blobs) -> Array:
        points = {tuple(point) for track in self._second_tracks for point in track.points.tolist()}
        times = self.account.episode.times[blobs.frames]
        own = [tuple(point) in points for point in np.column_stack([times, blobs.at_mm]).tolist()]
        return np.array(own, bool) & (times > self.cut_t)

    def _at_the_cut(self, track: Track) -> Detection:
        """Nothing read the board then, so a disc has the look that it had before or afterwards, or else its set's."""
        episode, (x, y) = self.account.episode, track.at(self.cut_t).tolist()
        if track.origin is not None:
            lab = episode.before[track.origin].lab
        elif track.detection is not None:
            lab = np.array(episode.after[track.detection].sighting.even_lab)
        else:
            lab = episode.labs[track.colour] if track.colour else np.zeros(3)
        board, look = episode.board, tuple(lab.tolist())
        sighting = Sighting((x, y), board.disc_radius_mm, board.disc_height_mm, 0, 1, Place.SURFACE, look, look)
        return Detection(
            sighting, BLOB_ERROR_MM, track.start_t < self.cut_t, float(episode.clear_mm(self.cut_t, (x, y)))
        )

    def _hole_odds(self, other_shots_tracks: Sequence[Track]) -> float:
        odds = self.account.episode.hole_odds
        return -abs(odds) if any(track.fate is Fate.HOLE for track in other_shots_tracks) else odds


def _is_plain(account: Account, track: Track, odds: float) -> bool:
    return odds > SURE and track in account.tracks and track.free_reach_mm > 2 * FREE_MM


def _chosen(blobs: Blobs, mask: Array) -> Blobs:
    return Blobs(*(getattr(blobs, name)[mask] for name in blobs.__dataclass_fields__))
