"""The one place that decides what happened in an episode. It is a pure function of plain data."""

from dataclasses import dataclass

import numpy as np

from calibration.arrays import Array
from referee.model.board import Colour, CrokinoleBoard
from referee.model.observed import Certainty
from vision.geometry import as_points, from_segments_mm
from vision.shots.episode import Episode, Presence
from vision.shots.fates import TOUCH_MM, Fate
from vision.shots.hypotheses import Flick, flicks
from vision.shots.linking import Linking
from vision.shots.tracks import Track

SURE = 2.5  # the margin, in log odds, from which an account is believed without a doubt
HOPELESS = -3.5  # the log odds below which a shot isn't even put to the referee


@dataclass(frozen=True)
class Margin:
    """By how much a track's fate beats the best account without it, and the fates that this has instead."""

    odds: float
    rivals: set[Fate]


@dataclass(frozen=True)
class Account:
    episode: Episode
    tracks: list[Track]  # one for each disc of the board before, in its order; then those that hands brought
    flicks: list[Flick]  # all that were weighed, the likeliest first
    margins: dict[Track, Margin]  # of the shot's discs that are not on the board at the end

    @property
    def flick(self) -> Flick | None:
        """The shot, if there may have been one."""
        return self.flicks[0] if self.flicks and self.flicks[0].odds > HOPELESS else None

    @property
    def struck(self) -> list[Track]:
        """The resting discs that the shot moved, or may have."""
        causes = self.flick.causes if self.flick else {}
        return [track for track, cause in causes.items() if cause.odds > -SURE / 2]

    @property
    def certainty(self) -> Certainty:
        """Of there having been a shot."""
        if self.flick is None or self.flick.odds < SURE:
            return Certainty.POSSIBLE
        return Certainty.INFERRED if self.flick.track.origin is None else Certainty.SEEN

    @property
    def awaited_mm(self) -> Array:
        """The hidden places that the account of a shot depends on. A later look at them may improve it."""
        if self.flick is None:
            return as_points([])
        episode, moved = self.episode, [self.flick.track, *self.struck]
        paths = np.vstack(
            [np.hstack([each.points[:-1, 1:], each.points[1:, 1:]]) for each in moved if len(each.points) > 1]
        )
        known = zip(self.tracks, episode.before, episode.presence[-1], strict=False)
        unfound = [
            track for track, was, now in known if not was.held and now != Presence.PRESENT and track.detection is None
        ]
        hole = [np.zeros(2)] if isinstance(episode.board, CrokinoleBoard) else []
        starts_mm = as_points([*(each.start_mm for each in unfound), *hole])
        passed = from_segments_mm(starts_mm[:, None], paths[:, :2], paths[:, 2:])[0].min(axis=1) < 3 * TOUCH_MM
        places_mm = np.vstack(
            [starts_mm[passed], as_points([each.end_mm for each in moved if self._may_be_hidden(each)])]
        )
        return places_mm[episode.hidden.clear_mm(places_mm) < TOUCH_MM]

    def may_be(self, track: Track, fate: Fate) -> bool:
        """Whether an account with this fate in it comes close to the one that gave a track its own."""
        margin = self.margins.get(track)
        return margin is not None and margin.odds < SURE and fate in margin.rivals

    def _may_be_hidden(self, track: Track) -> bool:
        return track.colour is not Colour.STRIKER and (track.fate is Fate.HAND or self.may_be(track, Fate.HAND))


def analyse(episode: Episode) -> Account:
    linking = Linking(episode)
    account = Account(episode, linking.tracks, flicks(episode, linking.tracks), {})
    if account.flick:
        for track in (account.flick.track, *account.struck):
            if track.fate not in (Fate.FOUND, Fate.STAYED) and track in linking.tracks:
                account.margins[track] = Margin(*linking.without(track))
    return account
