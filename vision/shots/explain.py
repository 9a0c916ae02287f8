"""Writes, for each episode, a picture of its tracks and the accounts that were weighed."""

from pathlib import Path

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.straighten import Straightener
from vision.motion.buffer import BufferedFrame
from vision.shots.analyse import Account
from vision.shots.fates import Fate
from vision.shots.tracks import UNSEEN, Track

CELL_MM, MARGIN_MM = 1.0, 40.0
SHOT_BGR, OTHER_BGR, BLOB_BGR, HAND_BGR = (0, 200, 0), (255, 80, 0), (0, 0, 255), (0, 220, 255)


def write_explanation(folder: Path, account: Account, frame: BufferedFrame) -> None:
    """Two files, named by the second at which the episode ended."""
    name = f"{account.episode.times[-1]:08.2f}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.txt").write_text(described(account), "utf-8")
    grid = frame.rectifier.grid
    fine = Straightener(grid.camera, account.episode.board.edge_mm + MARGIN_MM, CELL_MM, grid.height_mm)
    (folder / f"{name}.jpg").write_bytes(
        cv2.imencode(".jpg", _drawn(account, frame.frame.straightened(fine), fine))[1].tobytes()
    )


def described(account: Account) -> str:
    episode, names = account.episode, _names(account)
    verdict = f"a shot ({account.certainty})" if account.flick else "no shot"
    lines = [f"From {episode.times[0]:.2f} s to {episode.times[-1]:.2f} s: {verdict}.", ""]
    lines += ["Accounts, with their log odds against hands alone:", "  hands alone: +0.0"]
    for flick in account.flicks:
        evidence = ", ".join(f"{name} {odds:+.1f}" for name, odds in flick.evidence.items() if odds)
        disc = names.get(flick.track, "a disc that was not seen to move")
        lines.append(f"  {disc} was flicked at {flick.track.start_t:.2f} s: {flick.odds:+.1f} ({evidence})")
    lines += ["", "Tracks:"]
    for track in (each for each in account.tracks if len(each.points) > 1 or each.fate is not Fate.FOUND):
        (from_x, from_y), (to_x, to_y) = track.start_mm, track.end_mm
        line = (
            f"  {names[track]}: ({from_x:.0f}, {from_y:.0f}) to ({to_x:.0f}, {to_y:.0f}) mm, {track.fate.name.lower()}"
        )
        if margin := account.margins.get(track):
            rivals = " or ".join(sorted(fate.name.lower() for fate in margin.rivals)) or "anything else"
            line += f", {margin.odds:+.1f} against {rivals}"
        if cause := account.flick and account.flick.causes.get(track):
            line += f"; struck by {names.get(cause.by, 'the shot')} at {cause.t:.2f} s, {cause.odds:+.1f}"
        lines.append(line)
    return "\n".join(lines) + "\n"


def _names(account: Account) -> dict[Track, str]:
    return {track: f"{track.colour or 'new'} {number}" for number, track in enumerate(account.tracks, 1)}


def _drawn(account: Account, picture: Array, grid: Straightener) -> Array:
    """The board at the end, from above, with every blob, the tracks, and wherever a hand had been."""

    def cells(points_mm: Array) -> list[list[int]]:
        return np.rint(grid.to_cells(points_mm)).astype(int).tolist()

    episode = account.episode
    handled = episode.hands.overall().clear_mm(grid.grid_mm) < 0
    outlines, _ = cv2.findContours(handled.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(picture, outlines, -1, HAND_BGR)
    for cell in cells(episode.blobs.at_mm):
        cv2.circle(picture, cell, 2, BLOB_BGR, cv2.FILLED)
    shot = account.flick.track if account.flick else None
    for number, track in enumerate(dict.fromkeys([*account.tracks, *([shot] if shot else [])]), 1):
        points, colour = cells(track.points[:, 1:]), SHOT_BGR if track is shot else OTHER_BGR
        for start, end, seen in zip(points, points[1:], track.clear_mm[1:] != UNSEEN, strict=False):
            cv2.line(picture, start, end, colour, 2 if seen else 1, cv2.LINE_AA)
        cv2.circle(picture, points[0], round(episode.board.disc_radius_mm / CELL_MM), colour, 1, cv2.LINE_AA)
        cv2.putText(picture, str(number), points[0], cv2.FONT_HERSHEY_SIMPLEX, 0.5, colour, 2, cv2.LINE_AA)
    return picture
