"""Shots played out in the physics, with their paths, for logs that are written by hand."""

from dataclasses import replace

from referee.analysis.physics.vectors import unit
from referee.model.board import Disc
from referee.model.observed import Path, Shot
from tools.simulator.physics import Flick, UnevenSurface, slide

SURFACE = UnevenSurface(500)


def flicked(board, discs, colour, start, at, speed_mm_s, t=0.0, id_=900):
    """From `start` toward `at`, by a player who sits at the bottom."""
    disc = Disc(id_, colour, (start.real, start.imag))
    outcome = slide(board, discs, Flick(disc, speed_mm_s * unit(at - start)), SURFACE)
    paths = (Path(id_, tuple((t + s, at.real, at.imag) for s, at in trail)) for id_, trail in outcome.trails.items())
    return Shot(
        *(t, t + outcome.seconds, disc, 90.0, tuple(discs), tuple(outcome.after.values())),
        contacts=tuple(replace(each, t=t + each.t) for each in outcome.contacts),
        exits=tuple(replace(each, t=t + each.t) for each in outcome.exits),
        paths=tuple(paths),
    )
