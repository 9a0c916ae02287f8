"""Writes a shot down for the log."""

from dataclasses import replace
from math import dist, hypot

import numpy as np

from referee.board import Board, Colour, CrokinoleBoard, Disc
from referee.observed import Path, Shot
from vision.play.contacts import after_its_contacts, find_contacts
from vision.play.exits import bounce_back
from vision.play.outcome import Outcome
from vision.play.starts import Launch
from vision.play.tracks import STILL_MM, Track
from vision.scene import Scene
from vision.state.board import TrackedDisc, piece_at
from vision.state.observation import BoardObservation

HIDDEN_ERROR_MM = 25.0  # of a disc that was last seen going under a hand


def record(scene: Scene, launch: Launch, outcome: Outcome, reading: BoardObservation) -> Shot:
    """The shot. The table is left as the shot left it."""
    table, tracks = scene.table, outcome.tracks
    sets = len(table.colours.looks)
    shot, sure = _shot_disc(scene, launch, tracks[0], outcome)
    if len(table.colours.looks) > sets and shot.colour is not Colour.STRIKER:
        for track in (track for track in tracks[1:] if track.piece.placed):  # they were sorted without this set
            gaps = table.colours.gaps(track.piece.lab)
            track.piece = _coloured(track.piece, min(gaps, key=gaps.__getitem__))
    after = outcome.after | {t.piece.disc.id: _lost_sight_of(t) for t in tracks if t.piece.disc.id in outcome.hidden}
    for disc in (shot, *(track.piece.disc for track in tracks[1:])):
        if disc.id in after:
            after[disc.id] = _coloured(after[disc.id], disc.colour)
    contacts = find_contacts(tracks, after)
    struck = {shot.id, *(contact.on for contact in contacts)}
    moved = [track for track in tracks if track.piece.disc.id in struck]
    for piece in (track.piece for track in tracks[1:] if track.piece.disc.id in after):
        now = after[piece.disc.id]
        if piece.disc.id not in struck:  # it keeps its place, so that noise can't walk it over a line
            after[piece.disc.id] = replace(piece, disc=replace(piece.disc, seen=now.disc.seen))
        elif now.disc.seen and now.lab is not None:
            table.colours.learn(piece.disc.colour, now.lab)
    extra = [piece_at(next(table.ids), table.colours.nearest(each), each, reading) for each in outcome.extra]
    table.pieces = sorted([*after.values(), *(replace(p, placed=False) for p in extra)], key=lambda p: p.disc.id)

    exits = [fate.exit and after_its_contacts(fate.exit, contacts) for fate in outcome.fates.values()]
    for track in (track for track in moved if track.piece.disc.id in outcome.after):
        others_mm = np.reshape([other.piece.disc.at_mm for other in tracks if other is not track], (-1, 2))
        exits.append(bounce_back(scene.fit.board, track, others_mm))
    paths = tuple(_path(track, after.get(track.piece.disc.id)) for track in moved)
    return Shot(
        round(launch.t, 3),
        max(path.points[-1][0] for path in paths),
        shot,
        launch.bearing_deg,
        before=tuple(track.piece.disc for track in tracks[1:]),
        after=tuple(piece.disc for piece in table.pieces),
        contacts=contacts,
        exits=tuple(sorted((each for each in exits if each), key=lambda each: each.t)),
        paths=paths,
        doubts=_doubts(scene.fit.board, shot, sure, outcome),
    )


def _doubts(board: Board, shot: Disc, colour_is_sure: bool, outcome: Outcome) -> tuple[str, ...]:
    striker = {shot.id} if shot.colour is Colour.STRIKER else set()  # players pick it up as soon as it stops
    far_in = isinstance(board, CrokinoleBoard) and hypot(*shot.at_mm) < board.rings_mm[1]
    reasons = {
        "A hand hid the place where a disc stopped.": bool(outcome.hidden - striker),
        "The disc started so far in that this may have been no shot.": far_in,
        "The shot disc's colour was hard to see.": not colour_is_sure,
        "A disc was hard to make out where it stopped.": bool(outcome.guessed),
        "A disc was found that had not been seen before the shot.": bool(outcome.extra),
    }
    lost = (fate.doubt for fate in outcome.fates.values() if fate.doubt)
    return *lost, *(doubt for doubt, holds in reasons.items() if holds)


def _coloured(piece: TrackedDisc, colour: Colour) -> TrackedDisc:
    return replace(piece, disc=replace(piece.disc, colour=colour))


def _lost_sight_of(track: Track) -> TrackedDisc:
    _, x, y = track.points[-1]
    disc = replace(track.piece.disc, at_mm=(round(x, 1), round(y, 1)), error_mm=HIDDEN_ERROR_MM, seen=False)
    return replace(track.piece, disc=disc, placed=False)


def _shot_disc(scene: Scene, launch: Launch, track: Track, outcome: Outcome) -> tuple[Disc, bool]:
    disc, stopped = track.piece.disc, outcome.after.get(track.piece.disc.id)
    clear = stopped is not None or launch.likely_seen
    lab = stopped.lab if stopped else track.piece.lab
    if not clear and track.clearest:
        _, seen, at_mm = track.clearest
        lab = seen.lab(at_mm)
    aim_lab = track.piece.lab if stopped and launch.likely_seen else None
    colour, sure = scene.table.colours.of_shot(lab, clear, launch.bearing_deg, aim_lab)
    return replace(disc, colour=colour), sure


def _path(track: Track, stopped: TrackedDisc | None) -> Path:
    points = list(track.points)
    while len(points) > 1 and dist(points[-2][1:], track.points[-1][1:]) < STILL_MM:
        points.pop()
    if stopped and dist(points[-1][1:], stopped.disc.at_mm) > STILL_MM:
        points.append((points[-1][0] + 0.001, *stopped.disc.at_mm))
    return Path(track.piece.disc.id, tuple((round(t, 3), round(x, 1), round(y, 1)) for t, x, y in points))
