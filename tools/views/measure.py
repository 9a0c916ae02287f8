"""Finds the board in rendered photos of held-out styles, and compares each fit with the truth.

python -m tools.views.measure [--each 20] [--seed 5000]
"""

import argparse
import time

import numpy as np

from calibration.camera import Camera
from calibration.find import find_board
from calibration.fit import BoardNotFound, Fit
from calibration.marks import curves
from calibration.plane import apart_mm, turned
from referee.board import Game
from tools.render.stills import random_still

TILTS_DEG = ((0, 20), (20, 55), (55, 75))
WRONG_MM = 16.0  # a disc's radius: a fit further off than this is of something else


def line_error_mm(fit: Fit, true: Fit) -> float:
    """How far the fitted scoring or base lines are from the true ones, at the worst place."""
    camera = _same_seats(fit.camera, true.camera)
    misses = [
        (camera.to_mm(true.camera.to_px(real.points_mm)) * real.normals).sum(axis=1) - found.size_mm
        for found, real in zip(curves(fit.board)[:3], curves(true.board)[:3], strict=True)
    ]
    return float(np.abs(np.concatenate(misses)).max())


def row(game: Game, tilts_deg: tuple[int, int], seeds: range) -> str:
    errors_mm, spent_s, refused = [], [], 0
    for seed, tilt_deg in zip(seeds, np.linspace(*tilts_deg, len(seeds)), strict=True):
        still = random_still(seed, game, tilt_deg, held_out=True)
        start = time.process_time()
        try:
            fit = find_board(still.picture)
            errors_mm.append(line_error_mm(fit, still.fit) if fit.board.game == game else np.inf)
        except BoardNotFound:
            refused += 1
        spent_s.append(time.process_time() - start)
    right_mm = [error for error in errors_mm if error < WRONG_MM]
    median, most = np.quantile(right_mm or [np.nan], (0.5, 0.9))
    counts = f"{len(right_mm)} | {refused} | {len(errors_mm) - len(right_mm)}"
    tilts = f"{tilts_deg[0]} to {tilts_deg[1]}"
    return f"| {game} | {tilts} | {counts} | {median:.1f} | {most:.1f} | {np.median(spent_s):.2f} |"


def _same_seats(camera: Camera, true: Camera) -> Camera:
    return min((turned(camera, quarters * np.pi / 2) for quarters in range(4)), key=lambda each: apart_mm(true, each))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=20, help="pictures for each game and range of tilts")
    parser.add_argument("--seed", type=int, default=5000, help="the first seed")
    args = parser.parse_args()
    print("| Game | Tilt, degrees | Found | Refused | Wrong | Median, mm | 90th percentile, mm | CPU, s |")
    print("|---" * 8 + "|")
    for game in Game:
        for index, tilts_deg in enumerate(TILTS_DEG):
            first = args.seed + index * args.each
            print(row(game, tilts_deg, range(first, first + args.each)), flush=True)


if __name__ == "__main__":
    main()
