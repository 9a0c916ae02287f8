"""Writes the account of a shot down for the log."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from calibration.arrays import Array
from referee.model.board import Colour, Disc
from referee.model.doubt import FAINT_AT_REST, HIDDEN_AT_REST
from referee.model.observed import Certainty, Exit, Path, Rival, Shot, Way
from vision.geometry import lengths
from vision.shots.analyse import SURE, Account, Flick
from vision.shots.changes import resting_point
from vision.shots.contacts import contacts, ditch_visit
from vision.shots.update import point, where_it_ended
from vision.state.reader import BLOB_ERROR_MM
from vision.tracking.tracks import Fate, Track

MOST_RIVALS = 4


class ShotRecord:
    def __init__(self, account: Account, flick: Flick, ids: Mapping[Track, int], lying: Mapping[Track, Disc]) -> None:
        """`ids` names every disc that is in play before or after. `lying` has those in play after, as they lie."""
        self._account, self._flick, self._launch, self._ids, self._lying = account, flick, flick.launch, ids, lying
        self._moved = [flick.launch.track, *account.struck]
        self._contacts = contacts(account, flick.launch, ids)
        self._paths = {track: self._path(track) for track in self._moved}

    def shot(self, colour_costs: Mapping[Colour, float]) -> Shot:
        """`colour_costs` are the log odds against each set for the shot's disc."""
        account, launch, colour = self._account, self._launch, min(colour_costs, key=colour_costs.__getitem__)
        bystanders = [
            disc for track in account.tracks if track not in self._moved and (disc := self._at_the_flick(track))
        ]
        struck = [self._at_rest(track) for track in account.struck]
        after, exits = self._ending({track: track for track in self._moved}, colour)
        # A disc that is first found after the shot, with no hand near, may have been overlooked and then struck.
        arrived = [
            disc
            for track, disc in self._lying.items()
            if track.origin is None and track not in self._moved and disc not in bystanders
            if account.changes[track].struck > account.changes[track].handled
        ]
        rivals = self._rivals(colour_costs, colour, (*bystanders, *arrived), after, exits)
        return Shot(
            round(max(launch.t, 0), 3),
            round(min(max(float(path[-1, 0]) for path in self._paths.values()), account.episode.end.t), 3),
            Disc(self._ids[launch.track], colour, point(launch.at_mm), round(launch.error_mm, 1), launch.was_seen),
            launch.bearing_deg(account.episode),
            before=_by_id([*bystanders, *struck]),
            after=_by_id([*bystanders, *arrived, *after]),
            contacts=self._contacts,
            exits=tuple(self._weighed(each, exits, rivals) for each in exits),
            paths=tuple(
                Path(self._ids[track], tuple((round(t, 3), round(x, 1), round(y, 1)) for t, x, y in path.tolist()))
                for track, path in self._paths.items()
            ),
            doubts=(*account.episode.doubts, *self._doubts()),
            certainty=account.certainty,
            odds=round(self._flick.odds, 1),
            rivals=rivals,
        )

    def _at_the_flick(self, track: Track) -> Disc | None:
        """A disc that the shot left alone. What a hand did to it after the flick comes with the next board."""
        now, first = self._lying.get(track), track.points[0]
        times, frame = self._account.episode.times, self._account.episode.frames_at(self._launch.t)
        if track.origin is None:
            was_there = first["frame"] <= frame or self._account.changes[track].handled < 0 > first["moving"]
            return now if was_there and self._account.changes[track].struck < 0 else None
        was = self._account.graph.before[track.origin].disc
        still_there = min(first["until"] + 1, len(times) - 1) > frame and was.seen and track.fate is not Fate.GHOST
        return was if still_there and self._account.changes[track].handled > 0 else now

    def _at_rest(self, track: Track) -> Disc:
        if track.origin is not None:
            return replace(self._account.graph.before[track.origin].disc, colour=self._lying.get(track, track).colour)
        return Disc(
            self._ids[track], self._lying.get(track, track).colour, point(resting_point(track)["at_mm"]), BLOB_ERROR_MM
        )

    def _ending(self, ends: Mapping[Track, Track], colour: Colour) -> tuple[list[Disc], tuple[Exit, ...]]:
        """The moved discs that lie on the surface afterwards, and the exits, if each ended as `ends` says."""
        after, exits = [], []
        for track, end in ends.items():
            disc_id, is_shot, way = self._ids[track], track is self._launch.track, end.fate.way
            path = self._paths[track] if track in self._paths else np.array([[self._launch.t, *end.end_mm]])
            # The last sight of a disc may come before it was known to strike another.
            t = round(max([float(path[-1, 0]), *(c.t + 1e-3 for c in self._contacts if disc_id in (c.by, c.on))]), 3)
            unseen = not end.free[self._launch.first if end is self._launch.track else 0 :].any()
            if is_shot and colour is not Colour.STRIKER and end.fate is Fate.TAKEN and unseen:
                way = Way.DITCH  # no hand takes the disc that it has just flicked
            if way:
                exits.append(Exit(t, disc_id, way, Certainty.INFERRED if unseen else Certainty.SEEN))
            elif end.fate not in (Fate.LOST, Fate.GHOST) and not (
                end.fate is Fate.TAKEN and is_shot and colour is Colour.STRIKER
            ):
                disc = self._lying.get(end) or where_it_ended(self._account.graph, end, disc_id)
                after.append(
                    replace(disc, id=disc_id, colour=colour if is_shot else self._lying.get(track, track).colour)
                )
                others_mm = [
                    each.start_mm for each in self._account.tracks if each is not track and each.origin is not None
                ]
                if visit := ditch_visit(self._account.episode.board, path, others_mm):
                    exits.append(
                        Exit(round(visit[0], 3), disc_id, Way.DITCH, Certainty.SEEN if visit[1] else Certainty.POSSIBLE)
                    )
        return after, tuple(sorted(exits, key=lambda each: each.t))

    def _rivals(
        self,
        colour_costs: Mapping[Colour, float],
        colour: Colour,
        others: Sequence[Disc],
        after: list[Disc],
        exits: tuple[Exit, ...],
    ) -> tuple[Rival, ...]:
        rivals = [
            Rival(round(cost, 1), other, _by_id([*others, *self._ending({t: t for t in self._moved}, other)[0]]), exits)
            for other, cost in colour_costs.items()
            if other is not colour and cost < 2 * SURE
        ]
        met = [_outcome(after, exits)]
        for against, tracks in self._account.rivals:
            ending = self._ending({track: self._same_disc(track, tracks) for track in self._moved}, colour)
            if _outcome(*ending) not in met:
                met.append(_outcome(*ending))
                rivals.append(Rival(round(against, 1), colour, _by_id([*others, *ending[0]]), ending[1]))
        return tuple(sorted(rivals, key=lambda each: each.cost)[:MOST_RIVALS])

    def _same_disc(self, track: Track, others: Sequence[Track]) -> Track:
        """The track that another account has for the same disc."""
        if track.origin is not None:
            return others[track.origin]
        own = {(*each["at_mm"].tolist(), int(each["frame"])) for each in track.points}
        shared = {
            other: (track.colour is other.colour is Colour.STRIKER) * 100
            + sum((*each["at_mm"].tolist(), int(each["frame"])) in own for each in other.points)
            for other in others
            if other.origin is None
        }
        best = max(shared, key=shared.__getitem__, default=track)
        return best if shared.get(best) else track

    def _weighed(self, exit_: Exit, exits: Sequence[Exit], rivals: Sequence[Rival]) -> Exit:
        """An exit is only possible if a close rival has fewer like it."""
        colours = {self._ids[track]: track.colour for track in self._moved}

        def count(those: Sequence[Exit]) -> int:
            return sum(each.way is exit_.way and colours[each.disc] is colours[exit_.disc] for each in those)

        doubted = any(rival.cost < SURE and count(rival.exits) < count(exits) for rival in rivals)
        return replace(exit_, certainty=Certainty.POSSIBLE) if doubted else exit_

    def _doubts(self) -> list[str]:
        """Why the record may be wrong, in a player's words. The referee weighs the rivals and the counts itself."""
        graph, coins = self._account.graph, [each for each in self._moved if each.colour is not Colour.STRIKER]
        reasons = {
            FAINT_AT_REST: any(
                each.detection is not None and graph.detection_odds[each.detection] < 0 for each in coins
            ),
            HIDDEN_AT_REST: any(
                each.fate in (Fate.HIDDEN, Fate.STAYED, Fate.TAKEN) and each.free.any() and not each.was_seen_to_stop
                for each in coins
            ),
        }
        return [doubt for doubt, holds in reasons.items() if holds]

    def _path(self, track: Track) -> Array:
        """(points, 3): t, x_mm and y_mm, from where a disc set off to where it stopped or left."""
        launch = self._launch
        if track is launch.track:
            start = launch.t, *launch.at_mm
        else:
            hit = next(each for each in self._contacts if each.on == self._ids[track])
            start = hit.t, *resting_point(track)["at_mm"]
        first = (
            launch.first
            if track is launch.track
            else int((track.points["frame"] <= resting_point(track)["frame"]).sum())
        )
        sliding = np.flatnonzero(track.free)
        last = max(int(sliding.max(initial=0)) + 1, first)
        path = np.vstack([start, np.column_stack([track.times, track.points["at_mm"]])[first:last]])
        path[:, 0] = np.maximum.accumulate(path[:, 0])
        stopped = where_it_ended(self._account.graph, track, 0).at_mm
        end_mm = track.end_mm if track.fate.way else stopped
        if lengths(end_mm - path[-1, 1:]) < BLOB_ERROR_MM and len(path) > 1:
            path[-1, 1:] = end_mm
            return path
        return np.vstack([path, (path[-1, 0] + float(track.points["step_s"][last - 1]) / 2, *end_mm)])


def _outcome(after: Sequence[Disc], exits: Sequence[Exit]) -> Counter[object]:
    return Counter([*((each.colour, each.seen) for each in after), *((each.disc, each.way) for each in exits)])


def _by_id(discs: Sequence[Disc]) -> tuple[Disc, ...]:
    return tuple(sorted(discs, key=lambda disc: disc.id))
