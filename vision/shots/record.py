"""Writes the account of a shot down for the log, and leaves the board's state as the shot left it."""

from dataclasses import replace
from math import dist

import numpy as np

from calibration.arrays import Array
from referee.model.board import Colour, Disc
from referee.model.observed import Certainty, Contact, Exit, Path, Shot, Way
from vision.geometry import distances
from vision.shots.analyse import SURE, Account
from vision.shots.doubts import doubts_about
from vision.shots.episode import Detection, Episode, Presence
from vision.shots.events import UNSEEN_SWERVE, ditch_visit
from vision.shots.fates import Fate
from vision.shots.hypotheses import Flick
from vision.shots.tracks import BLOB_ERROR_MM, UNSEEN, Track
from vision.shots.update import (
    HIDDEN_ERROR_MM,
    after_a_shot,
    coloured,
    left_alone,
    newcomers,
    numbered,
    recoloured,
    without_marks,
)
from vision.state.board import NO_ID, BoardState, TrackedDisc
from vision.state.colours import Colours

PLAINLY_SEEN = 0.85  # the score of a lined-up disc that is no knuckle
TRACED_ERROR_MM = 10.0  # of a start that was not seen, if the disc was seen just beyond it


def record_shot(state: BoardState, account: Account, flick: Flick, blur_lab: Array | None) -> Shot:
    """`blur_lab` is the shot disc's colour on the move."""
    episode, shot_track = account.episode, flick.track
    sets, certain = len(state.colours.looks), account.certainty is not Certainty.POSSIBLE
    # What may have been a hand at work teaches nothing of the seats, and brings no third colour.
    colours = state.colours if certain or sets < 2 else state.colours.without_new_sets()
    shot, colour_is_sure = _shot_disc(colours, next(state.ids), episode, flick, blur_lab)
    was = {track: each for track, each in zip(account.tracks, episode.before, strict=False) if not each.held}
    was.pop(shot_track, None)
    if len(state.colours.looks) > sets and shot.disc.colour is not Colour.STRIKER:
        was = {track: _sorted_again(state.colours, each) for track, each in was.items()}

    moved = {shot_track: shot} | {track: was[track] for track in account.struck}
    rested = {track: after_a_shot(episode, track, each) for track, each in moved.items()}
    others = {track: left_alone(episode, track, each) for track, each in was.items() if track not in moved}
    if not certain and (stopped_disc := rested[shot_track]):
        rested[shot_track] = replace(stopped_disc, placed=True)
    kept = [each for each in (*rested.values(), *others.values()) if each]
    taken = {track.detection for track in (*moved, *others)}
    spare = [each for index, each in enumerate(episode.after) if index not in taken]
    overlooked, arrived = _new_discs(state, episode, spare, kept)

    # What a hand did before the flick is no part of the shot, and what it did afterwards comes with the next board.
    unmoved = [each.disc for each in overlooked if not each.held]
    for track, now in others.items():
        assert track.origin is not None
        if now and dist(now.disc.at_mm, was[track].disc.at_mm) < 1e-6:
            unmoved.append(now.disc)
        elif episode.departures[track.origin][1] > shot_track.start_t and was[track].disc.seen:
            unmoved.append(was[track].disc)
        elif now:
            unmoved.append(now.disc)
    stopped = [now.disc if now else _taken_at_rest(track, moved[track].disc) for track, now in rested.items()]
    unexplained = [
        each.disc for each in arrived if not each.held and episode.least_clear_mm(each.disc.at_mm) > HIDDEN_ERROR_MM
    ]

    for track, now in rested.items():
        if now and now.disc.seen and track is not shot_track:
            state.colours.learn(now.disc.colour, now.lab)
    discs = [recoloured(coloured(each, each.disc.colour)) for each in kept] + overlooked + arrived
    state.discs = numbered(state, without_marks(discs, episode.board.disc_radius_mm))

    ids = {track: each.disc.id for track, each in moved.items()}
    contacts = _contacts(account, flick, ids)
    paths = tuple(
        Path(ids[track], tuple((round(t, 3), round(x, 1), round(y, 1)) for t, x, y in track.path.tolist()))
        for track in moved
    )
    return Shot(
        round(max(shot_track.start_t, 0), 3),
        min(max(path.points[-1][0] for path in paths), round(float(episode.times[-1]), 3)),
        shot.disc,
        flick.bearing_deg(episode),
        before=_by_id([*unmoved, *(was[track].disc for track in account.struck)]),
        after=_by_id([*unmoved, *unexplained, *(disc for disc in stopped if disc)]),
        contacts=contacts,
        exits=_exits(account, ids, contacts),
        paths=paths,
        doubts=doubts_about(account, flick, colour_is_sure),
        certainty=account.certainty,
    )


def _by_id(discs: list[Disc]) -> tuple[Disc, ...]:
    return tuple(sorted(discs, key=lambda disc: disc.id))


def _shot_disc(
    colours: Colours, disc_id: int, episode: Episode, flick: Flick, blur_lab: Array | None
) -> tuple[TrackedDisc, bool]:
    """The shot's disc where it started, and whether its colour is sure."""
    track, (x, y) = flick.track, flick.track.start_mm.round(1).tolist()
    lined_up = None if track.origin is None else episode.before[track.origin]
    lay_still = track.origin is not None and (episode.presence[:, track.origin] == Presence.PRESENT).sum() > 1
    if lined_up and lined_up.score > PLAINLY_SEEN and lay_still:
        disc, aim_lab = lined_up.disc, lined_up.lab
    else:
        unseen_mm = distances((x, y), track.points[track.clear_mm != UNSEEN, 1:]).min(initial=episode.board.edge_mm)
        error_mm = round(TRACED_ERROR_MM + UNSEEN_SWERVE * float(unseen_mm), 1)
        disc, aim_lab = Disc(NO_ID, Colour.STRIKER, (x, y), error_mm, seen=False), None
    rest_lab = None if track.detection is None else np.array(episode.after[track.detection].sighting.even_lab)
    lab = next((each for each in (rest_lab, aim_lab, blur_lab) if each is not None), None)
    clear = rest_lab is not None or aim_lab is not None
    if rest_lab is not None:
        lying = {each.disc.colour for each in episode.before if not each.held and each is not lined_up}
        colours.meet_shot(rest_lab, aim_lab, flick.bearing_deg(episode), lying)
    colour, sure = colours.of_shot(lab, clear, flick.bearing_deg(episode), None if rest_lab is None else aim_lab)
    disc = replace(disc, id=disc_id, colour=colour)
    return TrackedDisc(disc, colours.looks.get(colour, np.zeros(3)), episode.board.disc_radius_mm), sure


def _sorted_again(colours: Colours, tracked: TrackedDisc) -> TrackedDisc:
    """A disc that no shot brought was sorted before the newest set had been met."""
    gaps = colours.gaps(tracked.lab)
    return coloured(tracked, min(gaps, key=gaps.__getitem__)) if tracked.placed else tracked


def _new_discs(
    state: BoardState, episode: Episode, spare: list[Detection], kept: list[TrackedDisc]
) -> tuple[list[TrackedDisc], list[TrackedDisc]]:
    """Those that lay there all along and were overlooked, and those that have come."""
    overlooked: list[TrackedDisc] = []
    arrived: list[TrackedDisc] = []
    for detection in spare:
        for each in newcomers(state, episode, [detection], kept):
            each = each if each.held else coloured(each, state.colours.nearest(detection.sighting))
            (arrived if detection.is_new else overlooked).extend(numbered(state, [each]))
    return overlooked, arrived


def _taken_at_rest(track: Track, disc: Disc) -> Disc | None:
    """A disc that a hand took before the board could be read stays in the shot's record, where it was last seen."""
    if track.fate is not Fate.HAND or disc.colour is Colour.STRIKER:
        return None
    x, y = track.end_mm.round(1).tolist()
    error_mm = BLOB_ERROR_MM if track.was_seen_to_stop else HIDDEN_ERROR_MM
    return replace(disc, at_mm=(x, y), error_mm=error_mm, seen=track.was_seen_to_stop)


def _contacts(account: Account, flick: Flick, ids: dict[Track, int]) -> tuple[Contact, ...]:
    contacts = []
    for track in account.struck:
        cause, (x, y) = flick.causes[track], track.start_mm.round(2).tolist()
        sure = Certainty.SEEN if cause.seen else Certainty.INFERRED
        certainty = sure if cause.odds > SURE / 2 else Certainty.POSSIBLE
        contacts.append(Contact(round(cause.t, 3), ids[cause.by], ids[track], certainty, (x, y)))
    return tuple(sorted(contacts, key=lambda contact: contact.t))


def _exits(account: Account, ids: dict[Track, int], contacts: tuple[Contact, ...]) -> tuple[Exit, ...]:
    exits = []
    for track, disc in ids.items():
        margin = account.margins.get(track)
        may_be_down = (
            margin and margin.odds < SURE / 2 and Fate.POCKET in margin.rivals and track.colour is Colour.STRIKER
        )
        if way := track.fate.way or (Way.POCKET if may_be_down else None):
            sure = Certainty.SEEN if (track.clear_mm != UNSEEN).any() else Certainty.INFERRED
            # The last sight of a disc may come before it was known to strike another.
            t = max([track.path[-1, 0], *(each.t + 0.001 for each in contacts if disc in (each.by, each.on))])
            exits.append(
                Exit(round(float(t), 3), disc, way, sure if margin and margin.odds > SURE else Certainty.POSSIBLE)
            )
        elif visit := ditch_visit(account.episode, track, account.tracks):
            exits.append(Exit(round(visit[0], 3), disc, Way.DITCH, Certainty.SEEN if visit[1] else Certainty.POSSIBLE))
    return tuple(sorted(exits, key=lambda each: each.t))
