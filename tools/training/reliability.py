"""Measures whether the large net's chances mean what they say, on renders in styles that training never saw.

python -m tools.training.reliability [--count 25]

It also fits the factor by which the log odds should be multiplied. A factor of 1 means that they are calibrated.
"""

import argparse
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from calibration.arrays import Array
from referee.model.board import Game
from tools.benchmark.marking import pair
from tools.render.held_out import VIEWS_DEG, held_out_stills
from tools.render.stills import Still
from tools.training.held_out import wanted_in
from vision.detection.finder import DiscFinder
from vision.detection.photo import VIEWS
from vision.detection.pieces import read_pieces
from vision.detection.unseen import would_count

BINS = (0, 0.75, 0.9, 0.99, 1.01)  # of the chance that was claimed for an answer
FACTORS = np.arange(0.3, 2, 0.05)


def claims(still: Still) -> Iterator[tuple[str, float, bool]]:
    """For each answer about this picture: what it was about, the chance claimed for it, and whether it was right."""
    board, camera, wanted = still.fit.board, still.fit.camera, wanted_in(still)
    pieces, _ = read_pieces(DiscFinder(still.fit), still.picture, VIEWS)
    seen = [complex(*camera.to_px(each.sighting.at_mm, each.sighting.height_mm)) for each in pieces]
    reach_px = board.disc_radius_mm / camera.mm_per_px((0, 0))[0]
    truths = {at: wanted[index] for index, at in pair([complex(*it.px) for it in wanted], seen, reach_px).items()}
    found = [(pieces[at], truth) for at, truth in truths.items() if not truth.optional]
    for at, each in enumerate(pieces):
        if (not truths[at].optional) if at in truths else would_count(board, each.sighting.at_mm):
            score = each.sighting.score
            yield "is a piece or not", max(score, 1 - score), (score > 0.5) == (at in truths)
    agree = [each.colour is truth.colour for each, truth in found]
    swapped = board.game is Game.CROKINOLE and 2 * sum(agree) < len(agree)  # which side is the first doesn't matter
    for (each, _), agrees in zip(found, agree, strict=True):
        yield f"{board.game} colour", each.chances[each.colour], agrees != swapped


def best_factor(chances: Array, right: Array) -> float:
    chances = chances.clip(1e-4, 1 - 1e-4)
    for_the_truth = np.log(chances / (1 - chances)) * np.where(right, 1, -1)
    return float(FACTORS[np.logaddexp(0, -np.outer(FACTORS, for_the_truth)).sum(axis=1).argmin()])


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the large net's chances on held-out renders.")
    parser.add_argument("--count", type=int, default=25, help="pictures for each game and view")
    parser.add_argument("--seed", type=int, default=5000)
    args = parser.parse_args()
    answers: dict[str, list[tuple[float, bool]]] = {}
    for game in Game:
        for view in VIEWS_DEG[game]:
            for still in held_out_stills(game, view, args.count, args.seed, None):
                for about, chance, right in claims(still):
                    answers.setdefault(about, []).append((chance, right))
    for about, rows in answers.items():
        chances, rights = np.array(rows).T
        parts = [rights[(low <= chances) & (chances < high)] for low, high in pairwise(BINS)]
        cells = [f"from {low:.0%}: {part.sum():.0f} of {len(part)}" for low, part in zip(BINS, parts, strict=False)]
        print(f"{about}: {'; '.join(cells)}; factor {best_factor(chances, rights):.2f}")


if __name__ == "__main__":
    main()
