"""Carrom's opening cluster, whose coins are packed too tightly to see well but are known in number."""

from collections.abc import Sequence
from dataclasses import replace
from math import dist, hypot

import numpy as np

from referee.model.board import Point
from vision.detection.found import LIKELY, Place, Sighting

FULL_SET = 19  # coins
FEWEST = 14  # at the centre: no position from play has so many there
REACH = 4.8  # radii from the centre, within which the middles of all of them lie
TOUCHING = (1.6, 2.5)  # radii between the middles of neighbours
VOUCHED = 0.9  # the score of a coin that completes the cluster


def is_opening(places_mm: Sequence[Point], radius_mm: float) -> bool:
    return sum(hypot(*at_mm) < REACH * radius_mm for at_mm in places_mm) == FULL_SET


def with_whole_opening(found: Sequence[Sighting]) -> list[Sighting]:
    """The same sightings. If they show the cluster with a few coins short, the best that fit its gaps are believed."""
    standing = sorted((each for each in found if each.place is Place.SURFACE), key=lambda each: -each.score)
    if len(standing) < FEWEST:
        return list(found)
    radius_mm = float(np.median([each.radius_mm for each in standing[:FEWEST]]))
    central = [each for each in standing if hypot(*each.at_mm) < REACH * radius_mm]
    cluster = [each for each in central if each.score > LIKELY]
    for each in central[len(cluster) :]:
        apart = np.array([dist(each.at_mm, coin.at_mm) for coin in cluster]) / radius_mm
        if FEWEST <= len(cluster) < FULL_SET and apart.min() > TOUCHING[0] and (apart < TOUCHING[1]).sum() > 1:
            cluster.append(each)
    vouched = cluster if len(cluster) == FULL_SET else ()
    return [replace(each, score=max(each.score, VOUCHED)) if each in vouched else each for each in found]
