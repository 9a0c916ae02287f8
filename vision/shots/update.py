"""Brings the known discs into line with the account of an episode."""

from collections.abc import Sequence
from dataclasses import replace
from math import dist, hypot

import numpy as np

from calibration.arrays import Array
from referee.model.board import Board, Colour, CrokinoleBoard, Disc
from vision.detection.found import NEAR_CERTAIN
from vision.detection.opening import FULL_SET, is_opening
from vision.geometry import distances, from_starting_line_mm
from vision.motion.movers import FREE_MM, SAME_PLACE_MM
from vision.shots import looks
from vision.shots.episode import Detection, Episode, Presence
from vision.shots.events import noise_mm, shift_mm
from vision.shots.fates import TOUCH_MM, Fate
from vision.shots.linking import BEYOND_DOUBT
from vision.shots.tracks import Track
from vision.state.board import NO_ID, BoardState, TrackedDisc
from vision.state.observation import NEWCOMER

NUDGE_MM = 2.0  # a smaller shift between two readings is noise, and the disc keeps its place
HIDDEN_ERROR_MM = 25.0  # of a disc that was last seen going under a hand
HELD_MM = 2 * TOUCH_MM  # a new disc this near to a hand may still be in it, or be a knuckle
LINING_UP_MM = 110.0  # from the starting line, within which even a doubtful disc may be the next to be shot
CONFIRMS = 0.3  # the score that vouches for a disc that is known to lie there
MOST_OVERLOOKED = 2  # readings, after which a disc that was never seen to move was only a mark
RECOLOUR = 1.2 * looks.MOST  # more than any one look can say


def at_detection(disc_id: int, colour: Colour, detection: Detection) -> TrackedDisc:
    sighting = detection.sighting
    at_mm = round(sighting.at_mm[0], 2), round(sighting.at_mm[1], 2)
    disc = Disc(disc_id, colour, at_mm, round(detection.error_mm, 2))
    return TrackedDisc(disc, np.array(sighting.even_lab), sighting.radius_mm, sighting.score)


def after_a_shot(episode: Episode, track: Track, was: TrackedDisc) -> TrackedDisc | None:
    """A disc that a shot moved, as it now lies; none if it is gone."""
    if track.detection is not None:
        now = at_detection(was.disc.id, was.disc.colour, episode.after[track.detection])
        sets = list(episode.labs)
        costs = looks.disc_costs(episode, now.lab[None], np.array([now.radius_mm]), sets)[0].tolist()
        summed = {colour: was.colour_costs.get(colour, 0) + cost for colour, cost in zip(sets, costs, strict=True)}
        return replace(now, placed=False, colour_costs=summed)
    if track.fate is Fate.STAYED:
        return left_alone(episode, track, was)
    if track.fate is Fate.HAND and episode.hidden.clear_mm(track.end_mm) < TOUCH_MM:
        x, y = track.end_mm.round(1).tolist()
        return replace(was, disc=replace(was.disc, at_mm=(x, y), error_mm=HIDDEN_ERROR_MM, seen=False), patch=None)
    return None


def left_alone(episode: Episode, track: Track, was: TrackedDisc) -> TrackedDisc | None:
    """A disc that no shot moved, as it now lies; none if a hand has taken it, or it was only a mark."""
    assert track.origin is not None
    if track.detection is None:
        if track.fate is not Fate.STAYED:
            return None
        hidden = episode.presence[-1, track.origin] != Presence.PRESENT
        near_a_hand = episode.hidden.clear_mm(was.disc.at_mm) < FREE_MM
        return replace(was, disc=replace(was.disc, seen=not hidden), overlooked=was.overlooked + int(not near_a_hand))
    found = episode.after[track.detection]
    now, shift = at_detection(was.disc.id, was.disc.colour, found), shift_mm(episode, track)
    if was.patch is None and was.disc.error_mm > NUDGE_MM:  # its place was a guess
        return replace(now, placed=was.placed)
    # It keeps its place, so that noise can't walk it over a line; and fingers beside a disc bend its reading.
    if shift < max(NUDGE_MM + 3 * noise_mm(episode, track), SAME_PLACE_MM * (found.clear_mm < HELD_MM)):
        overlooked = 0 if found.sighting.score > CONFIRMS else was.overlooked + int(found.clear_mm > FREE_MM)
        return replace(was, disc=replace(was.disc, seen=True), overlooked=overlooked)
    return replace(now, colour_costs=was.colour_costs)


def newcomers(
    state: BoardState, episode: Episode, spare: Sequence[Detection], kept: Sequence[TrackedDisc]
) -> list[TrackedDisc]:
    """The detections that are no known disc, where they may be discs at all. None has an id or a colour yet."""
    found, kept_mm = [], [each.disc.at_mm for each in kept if each.disc.seen]
    for each in spare:
        sighting, new = each.sighting, at_detection(NO_ID, Colour.STRIKER, each)
        earlier = next(
            (w for w in episode.before if w.held and dist(w.disc.at_mm, sighting.at_mm) < SAME_PLACE_MM), None
        )
        # Print gets a new chance at each reading, so what has lain there all along must be plainer.
        least = NEWCOMER if each.is_new or earlier or not episode.before else BEYOND_DOUBT
        likely = sighting.score > least and state.colours.may_be_a_disc(sighting)
        lining_up = from_starting_line_mm(episode.board, sighting.at_mm) < LINING_UP_MM and each.clear_mm < HELD_MM
        if (likely or lining_up) and (distances(sighting.at_mm, kept_mm) > 1.5 * sighting.radius_mm).all():
            in_play = likely and each.clear_mm >= HELD_MM and not awaits_a_shot(episode.board, new)
            found.append(replace(new, held=not in_play, placed=earlier is None or earlier.placed))
    return found


def awaits_a_shot(board: Board, new: TrackedDisc) -> bool:
    return isinstance(board, CrokinoleBoard) and hypot(*new.disc.at_mm) + new.radius_mm > board.rings_mm[2]


def coloured(tracked: TrackedDisc, colour: Colour) -> TrackedDisc:
    return replace(tracked, disc=replace(tracked.disc, colour=colour), held=colour is Colour.STRIKER)


def without_marks(discs: Sequence[TrackedDisc], radius_mm: float) -> list[TrackedDisc]:
    """Print and stains can pass for discs for a while, but no shot moves them, and a set has only so many."""
    opening = is_opening([each.disc.at_mm for each in discs if not each.held], radius_mm)
    discs = [
        each
        for each in discs
        if opening or each.overlooked <= MOST_OVERLOOKED or (each.score > NEWCOMER and not each.placed)
    ]
    queens = [each for each in discs if each.disc.colour is Colour.QUEEN and each.disc.seen]
    marks = sorted(queens, key=lambda each: (each.overlooked, each.placed))[1:]
    coins = [
        each for each in discs if each.disc.colour in (Colour.WHITE, Colour.BLACK, Colour.QUEEN) and each not in marks
    ]
    suspects = sorted(
        (each for each in coins if each.placed and each.score < NEAR_CERTAIN), key=lambda each: each.score
    )
    marks += suspects[: max(0, len(coins) - FULL_SET)]
    return [each for each in discs if each not in marks]


def recoloured(tracked: TrackedDisc) -> TrackedDisc:
    """A disc that has looked like another set's in several places was misread at first."""
    costs = {colour: cost for colour, cost in tracked.colour_costs.items() if colour is not Colour.STRIKER}
    if tracked.disc.colour in costs and costs[tracked.disc.colour] > min(costs.values()) + RECOLOUR:
        return coloured(tracked, min(costs, key=costs.__getitem__))
    return tracked


def settle(state: BoardState, episode: Episode, tracks: Sequence[Track], surface_lab: Array) -> None:
    """Take in an episode in which there was no shot."""
    known = [(track, was) for track, was in zip(tracks, episode.before, strict=False) if not was.held]
    kept = {track: now for track, was in known if (now := left_alone(episode, track, was))}
    taken = {track.detection for track in kept}
    spare = [each for index, each in enumerate(episode.after) if index not in taken]
    new = newcomers(state, episode, spare, list(kept.values()))

    sightings = {
        now: episode.after[track.detection].sighting for track, now in kept.items() if track.detection is not None
    }
    for each in (each for each in new if not each.held):
        sightings[each] = min((found.sighting for found in spare), key=lambda one: dist(one.at_mm, each.disc.at_mm))
    colours = [None if each.disc.id == NO_ID else each.disc.colour for each in sightings]
    sets = dict(zip(sightings, state.colours.sort(list(sightings.values()), colours, surface_lab), strict=True))
    discs = [coloured(each, sets[each]) if each in sets else each for each in (*kept.values(), *new)]
    state.discs = numbered(state, without_marks(discs, episode.board.disc_radius_mm))


def numbered(state: BoardState, discs: Sequence[TrackedDisc]) -> list[TrackedDisc]:
    """With an id for each that has come into play, and in their order."""
    discs = [
        replace(each, disc=replace(each.disc, id=next(state.ids))) if each.disc.id == NO_ID and not each.held else each
        for each in discs
    ]
    return sorted(discs, key=lambda each: each.disc.id)
