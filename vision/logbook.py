"""Puts what has been learned into log entries, and only what is news."""

from collections.abc import Iterator
from statistics import median

from referee.board import Colour, Disc, Point
from referee.observed import Calibrated, Observation, Palette, Settled, Shot
from vision.scene import Scene

SIZE_SAMPLES = 60  # resting places, from which the discs are measured
OTHER_SIZE_MM = 0.2


class Logbook:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._logged: set[tuple[int, Colour, Point]] | None = None
        self._colours: set[Colour] = set()
        self._radii_mm: dict[tuple[int, Point], float] = {}

    def board(self, t: float, discs: tuple[Disc, ...]) -> Iterator[Observation]:
        if _outline(discs) != self._logged:
            self._logged = _outline(discs)
            yield from self._looks(t)
            yield Settled(round(t, 3), discs)

    def shot(self, shot: Shot) -> Iterator[Observation]:
        yield from self.board(shot.t, shot.before)
        yield from self._looks(shot.t)
        self._logged = _outline(shot.after)
        yield shot

    def _looks(self, t: float) -> Iterator[Observation]:
        """The discs' size and colours, when more has been learned of them."""
        scene, colours = self._scene, self._scene.state.colours
        if len(self._radii_mm) < SIZE_SAMPLES:
            plain = (each for each in scene.state.discs if each.disc.seen and not each.held)
            self._radii_mm |= {(each.disc.id, each.disc.at_mm): each.radius_mm for each in plain}
        radius_mm = round(median(self._radii_mm.values() or [scene.fit.board.disc_radius_mm]), 2)
        if abs(radius_mm - scene.fit.board.disc_radius_mm) > OTHER_SIZE_MM:
            scene.resize_discs(radius_mm)
            yield Calibrated(round(t, 3), scene.fit.board, scene.fit.camera.numbers())
        if colours.looks.keys() != self._colours:
            self._colours = set(colours.looks)
            yield Palette(round(t, 3), colours.palette())


def _outline(discs: tuple[Disc, ...]) -> set[tuple[int, Colour, Point]]:
    """What makes one board another: a hand that passes over a disc doesn't, and nor does the striker."""
    return {(disc.id, disc.colour, disc.at_mm) for disc in discs if disc.colour is not Colour.STRIKER}
