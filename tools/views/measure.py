"""Finds the board in rendered photos of held-out styles, and compares each fit with the truth.

python -m tools.views.measure [--each 20] [--seed 5000]
"""

import argparse
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from calibration.camera import Camera
from calibration.find import find_board
from calibration.fit import BoardNotFound, Fit
from calibration.marks import curves
from calibration.plane import apart_mm, turned
from referee.model.board import Game
from tools.render.held_out import VIEWS_DEG, held_out_stills
from tools.render.stills import Still

WRONG_MM = 16.0  # a disc's radius: a fit further off than this is of something else


def line_error_mm(fit: Fit, true: Fit) -> float:
    """How far the fitted scoring or base lines are from the true ones, at the worst place."""
    camera = _same_seats(fit.camera, true.camera)
    misses = [
        (camera.to_mm(true.camera.to_px(real.points_mm)) * real.normals).sum(axis=1) - found.size_mm
        for found, real in zip(curves(fit.board)[:3], curves(true.board)[:3], strict=True)
    ]
    return float(np.abs(np.concatenate(misses)).max())


def row(game: Game, tilts_deg: tuple[int, int], stills: Iterable[Still]) -> str:
    errors_mm, spent_s, refused, silent = [], [], 0, 0
    for still in stills:
        start = time.process_time()
        try:
            fit = find_board(still.picture)
            errors_mm.append(line_error_mm(fit, still.fit) if fit.board.game == game else np.inf)
            silent += errors_mm[-1] >= WRONG_MM and not fit.doubt
        except BoardNotFound:
            refused += 1
        spent_s.append(time.process_time() - start)
    right_mm = [error for error in errors_mm if error < WRONG_MM]
    median, most = np.quantile(right_mm or [np.nan], (0.5, 0.9))
    counts = f"{len(right_mm)} | {refused} | {len(errors_mm) - len(right_mm)} | {silent}"
    tilts = f"{tilts_deg[0]} to {tilts_deg[1]}"
    return f"| {game} | {tilts} | {counts} | {median:.1f} | {most:.1f} | {np.median(spent_s):.2f} |"


def _same_seats(camera: Camera, true: Camera) -> Camera:
    return min((turned(camera, quarters * np.pi / 2) for quarters in range(4)), key=lambda each: apart_mm(true, each))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=20, help="pictures for each game and range of tilts")
    parser.add_argument("--seed", type=int, default=5000, help="the first seed")
    parser.add_argument("--folder", type=Path, help="where to keep the pictures for the next run")
    args = parser.parse_args()
    print("| Game | Tilt | Found | Refused | Wrong | Silent | Median, mm | 90th percentile, mm | CPU, s |")
    print("|---" * 9 + "|")
    for game in Game:
        for view, tilts_deg in VIEWS_DEG[game].items():
            print(row(game, tilts_deg, held_out_stills(game, view, args.each, args.seed, args.folder)), flush=True)


if __name__ == "__main__":
    main()
