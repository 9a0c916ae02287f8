"""Measures the disc finder on renders in styles that training never saw, given the true camera.

python -m tools.training.held_out [--count 20]
"""

import argparse
from collections import Counter
from collections.abc import Iterable
from math import dist
from pathlib import Path

import numpy as np

from calibration.arrays import Array
from referee.model.board import CrokinoleBoard, Game
from referee.rules.crokinole.zones import TWENTY, zone
from tools.render.held_out import VIEWS_DEG, held_out_stills
from tools.render.stills import Still
from tools.training.compare import Wanted, compare, pairs, summary
from vision.detection.found import Place
from vision.detection.photo import read_board

IN_VIEW = 0.5  # a disc with less of its face in view may be reported or not


def wanted_in(still: Still) -> list[Wanted]:
    board, wanted = still.fit.board, []
    for laid, shown in zip(still.discs, still.shown, strict=True):
        points, optional = 0, shown < IN_VIEW or laid.place is Place.OUT
        if isinstance(board, CrokinoleBoard):
            points = TWENTY if laid.place is Place.HOLE else zone(board, laid.piece.at_mm).points
            optional |= not points
        x, y = still.fit.camera.to_px(laid.piece.at_mm, laid.piece.top_mm).tolist()
        wanted.append(Wanted((x, y), laid.colour, frozenset([points]), optional))
    return wanted


def measure(stills: Iterable[Still]) -> tuple[Counter[str], Array, Array]:
    """The counts, how far off each disc was placed, and the error that was claimed for it."""
    counts: Counter[str] = Counter()
    misses_mm, errors_mm = [], []
    for still in stills:
        reading, wanted = read_board(still.picture, still.fit), wanted_in(still)
        reach_px = still.fit.board.disc_radius_mm / still.fit.camera.mm_per_px((0, 0))[0]
        counts += compare(wanted, reading, reach_px)
        for index, disc in pairs(wanted, reading.discs, reach_px).items():
            if not wanted[index].optional:
                misses_mm.append(dist(disc.at_mm, still.discs[index].piece.at_mm))
                errors_mm.append(disc.error_mm)
    return counts, np.array(misses_mm), np.array(errors_mm)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the disc finder on held-out renders.")
    parser.add_argument("--count", type=int, default=20, help="pictures for each game and view")
    parser.add_argument("--seed", type=int, default=5000)
    parser.add_argument("--folder", type=Path, help="where to keep the pictures for the next run")
    args = parser.parse_args()
    for game in Game:
        for view in VIEWS_DEG[game]:
            counts, misses_mm, errors_mm = measure(held_out_stills(game, view, args.count, args.seed, args.folder))
            median, worst = np.percentile(misses_mm, [50, 95])
            within = np.mean(misses_mm < 2 * errors_mm)
            print(f"{game} {view}: {summary(counts)}")
            print(
                f"    off by {median:.2f} mm (median), {worst:.2f} (95 %); {within:.0%} within two errors", flush=True
            )


if __name__ == "__main__":
    main()
