"""Writes, for each episode, a picture of its tracks and the accounts that were weighed."""

from pathlib import Path

import cv2
import numpy as np

from calibration.arrays import Array
from referee.model.board import CarromBoard
from vision.motion.top_view import REACH_MM
from vision.shots.analyse import Account
from vision.shots.changes import shift_mm
from vision.shots.flicks import hands_alone_cost
from vision.shots.update import was_handled
from vision.tracking.graph import SAME_PLACE_MM
from vision.tracking.tracks import Fate, Track

_BOARD, _HAND, _LINE, _BLOB = (205, 225, 235), (150, 200, 255), (120, 120, 120), (0, 0, 255)
_SHOT, _OTHER = (0, 150, 0), (255, 80, 0)


def write_explanation(folder: Path, account: Account) -> None:
    """Two files, named by the second at which the episode ended."""
    name = f"{account.episode.times[-1]:08.2f}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.txt").write_text(described(account), "utf-8")
    (folder / f"{name}.jpg").write_bytes(cv2.imencode(".jpg", drawn(account))[1].tobytes())


def described(account: Account) -> str:
    episode, names = account.episode, _names(account.tracks)
    verdict = f"a shot ({account.certainty})" if account.flick else "no shot"
    lines = [f"From {episode.times[0]:.2f} s to {episode.times[-1]:.2f} s: {verdict}.", ""]
    lines += ["Accounts, with their log odds against hands alone:", "  hands alone: +0.0"]
    for flick in account.flicks:
        launch, disc = flick.launch, names.get(flick.launch.track, "a disc that was not seen")
        lines.append(
            f"  {disc} was flicked from {_place(launch.at_mm)} at {launch.t:.2f} s: {flick.odds:+.1f}, of which "
            f"{hands_alone_cost(launch, account.changes):+.1f} is for discs that no hand moved; "
            f"that it was this disc: {flick.own_odds:+.1f}"
        )
    lines += ["", "Tracks:"]
    for track in filter(_has_changed, account.tracks):
        change, line = account.changes[track], f"  {names[track]}: {_course(track)}"
        line += f"; struck {change.struck:+.1f}, handled {change.handled:+.1f}"
        is_shot = account.flick is not None and (track is account.flick.launch.track or track in account.struck)
        in_doubt = track.origin is not None and not is_shot and not was_handled(account.graph, track, change)
        lines.append(f"{line}. In doubt: neither a shot nor a hand explains it." if in_doubt else line)
    own = {_course(each) for each in account.tracks}
    for against, tracks in account.rivals:
        others = (f"{each.colour} {_course(each)}" for each in tracks if _course(each) not in own)
        lines += ["", f"A rival, {against:.1f} less likely:", *(f"  {each}" for each in others)]
    return "\n".join([*lines, *episode.doubts]) + "\n"


def drawn(account: Account) -> Array:
    """The board from above, a millimetre to a pixel, with every blob, the tracks, and wherever a hand had been."""
    episode, board, side = account.episode, account.episode.board, round(2 * REACH_MM)
    handled = cv2.resize(episode.hands.mask.view(np.uint8).max(axis=0), (side, side)).astype(int)
    picture = np.array([_BOARD, _HAND], np.uint8)[handled]

    def pixels(points_mm: Array) -> list[list[int]]:
        return np.rint(np.reshape(points_mm, (-1, 2)) + REACH_MM).astype(int).tolist()

    if isinstance(board, CarromBoard):
        corner, opposite = pixels(board.edge_mm * np.array([(-1, -1), (1, 1)]))
        cv2.rectangle(picture, corner, opposite, _LINE)
        circles = [(each, board.pocket_radius_mm) for each in board.pockets_mm]
    else:
        circles = [((0, 0), each) for each in (board.hole_radius_mm, *board.rings_mm, board.edge_mm)]
    for at_mm, radius_mm in circles:
        cv2.circle(picture, pixels(np.array(at_mm))[0], round(radius_mm), _LINE, 1, cv2.LINE_AA)
    for blob in episode.blobs:
        opened, closed = pixels(blob["at_mm"] + np.outer((-0.5, 0.5), blob["streak_mm"]))
        cv2.line(picture, opened, closed, _BLOB, 3)
    for number, track in enumerate(account.tracks, 1):
        colour = _SHOT if account.flick and track is account.flick.launch.track else _OTHER
        points = pixels(np.vstack([track.points["at_mm"], track.end_mm]))
        cv2.polylines(picture, [np.array(points)], False, colour, 1, cv2.LINE_AA)
        cv2.circle(picture, points[0], round(board.disc_radius_mm), colour, 1, cv2.LINE_AA)
        cv2.putText(picture, str(number), points[0], cv2.FONT_HERSHEY_SIMPLEX, 0.5, colour, 2, cv2.LINE_AA)
    return picture


def _has_changed(track: Track) -> bool:
    return track.origin is None or track.fate is not Fate.FOUND or shift_mm(track) > SAME_PLACE_MM / 4


def _names(tracks: list[Track]) -> dict[Track, str]:
    return {
        track: f"{'new ' if track.origin is None else ''}{track.colour} {number}"
        for number, track in enumerate(tracks, 1)
    }


def _course(track: Track) -> str:
    return f"{_place(track.start_mm)} to {_place(track.end_mm)}, {track.fate.name.lower()}"


def _place(at_mm: Array) -> str:
    return f"({at_mm[0]:.0f}, {at_mm[1]:.0f}) mm"
