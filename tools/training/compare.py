"""Counts the differences between a reading and what it should have been."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from referee.model.board import Colour, Point
from referee.text.colours import CROKINOLE_COLOURS
from tools.benchmark.marking import pair
from vision.detection.photo import PhotoDisc, PhotoReading

SWAPPED = {Colour.FIRST: Colour.SECOND, Colour.SECOND: Colour.FIRST}


@dataclass(frozen=True)
class Wanted:
    px: Point
    colour: Colour
    points: frozenset[int]  # any of these is right
    optional: bool = False


def pairs(wanted: Sequence[Wanted], discs: Sequence[PhotoDisc], reach_px: float) -> dict[int, PhotoDisc]:
    """The disc that was read for each wanted one, by its index."""
    here, there = [complex(*each.px) for each in wanted], [complex(*disc.px) for disc in discs]
    return {index: discs[at] for index, at in pair(here, there, reach_px).items()}


def compare(wanted: Sequence[Wanted], reading: PhotoReading, reach_px: float) -> Counter[str]:
    """Counts for one picture, which add up over many. Which set is called the first doesn't matter."""
    paired = pairs(wanted, reading.discs, reach_px)
    needed = {index: each for index, each in enumerate(wanted) if not each.optional}
    found = [(each, paired[index]) for index, each in needed.items() if index in paired]
    same_colour = max(
        (
            [(each, disc) for each, disc in found if names.get(disc.colour, disc.colour) is each.colour]
            for names in ({}, SWAPPED)
        ),
        key=len,
    )
    right = sum(disc.points in each.points for each, disc in same_colour)
    flagged = sum(disc.points not in each.points and disc.close for each, disc in same_colour)
    invented = sum(in_play(disc) and disc not in paired.values() for disc in reading.discs)
    faults = len(needed) - right + invented
    return Counter(
        pictures=1,
        exact=int(not faults),
        warned=int(bool(reading.warnings)),
        silent=int(faults > flagged and not reading.warnings),
        discs=len(needed) + invented,
        right=right,
        missed=len(needed) - len(found),
        invented=invented,
        colour=len(found) - len(same_colour),
        value=len(same_colour) - right,
        close=sum(disc.close for disc in reading.discs if in_play(disc)),
    )


def in_play(disc: PhotoDisc) -> bool:
    return disc.points > 0 or disc.colour not in CROKINOLE_COLOURS


def summary(counts: Counter[str]) -> str:
    share = counts["right"] / max(counts["discs"], 1)
    faults = ", ".join(f"{name} {counts[name]}" for name in ("missed", "invented", "colour", "value", "close"))
    pictures = ", ".join(f"{name} {counts[name]}" for name in ("exact", "warned", "silent", "refused"))
    return f"discs {counts['right']}/{counts['discs']} = {share:.3f} ({faults}); of {counts['pictures']}: {pictures}"
