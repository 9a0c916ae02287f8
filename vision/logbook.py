"""Puts what has been learned into log entries, and only what is news."""

from collections.abc import Iterator
from math import hypot
from statistics import median

from referee.board import Colour, CrokinoleBoard, Disc, Point
from referee.observed import Calibrated, Observation, Palette, Settled, Shot
from vision.scene import Scene
from vision.state.board import TrackedDisc

SIZE_SAMPLES = 60  # resting places, from which the discs are measured
OTHER_SIZE_MM = 0.2


class Logbook:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._discs: tuple[Disc, ...] | None = None
        self._colours: set[Colour] = set()
        self._radii_mm: dict[tuple[int, Point], float] = {}

    def board(self, t: float) -> Iterator[Observation]:
        discs = self._in_play()
        if self._discs is None or _outline(discs) != _outline(self._discs):
            self._discs = discs
            yield from self._looks(t)
            yield Settled(round(t, 3), discs)

    def shot(self, shot: Shot) -> Iterator[Observation]:
        self._discs = self._in_play()
        yield from self._looks(shot.t)
        yield shot

    def _in_play(self) -> tuple[Disc, ...]:
        return tuple(piece.disc for piece in self._scene.table.pieces if not self._awaits_a_shot(piece))

    def _awaits_a_shot(self, piece: TrackedDisc) -> bool:
        board = self._scene.fit.board
        if isinstance(board, CrokinoleBoard):
            return piece.placed and hypot(*piece.disc.at_mm) + piece.radius_mm > board.rings_mm[2]
        return piece.disc.colour is Colour.STRIKER

    def _looks(self, t: float) -> Iterator[Observation]:
        """The discs' size and colours, when more has been learned of them."""
        scene, colours = self._scene, self._scene.table.colours
        if len(self._radii_mm) < SIZE_SAMPLES:
            coins = (p for p in scene.table.pieces if p.disc.seen and p.disc.colour is not Colour.STRIKER)
            self._radii_mm |= {(piece.disc.id, piece.disc.at_mm): piece.radius_mm for piece in coins}
        radius_mm = round(median(self._radii_mm.values() or [scene.fit.board.disc_radius_mm]), 2)
        if abs(radius_mm - scene.fit.board.disc_radius_mm) > OTHER_SIZE_MM:
            scene.resize_discs(radius_mm)
            yield Calibrated(round(t, 3), scene.fit.board, scene.fit.camera.numbers())
        if colours.looks.keys() != self._colours:
            self._colours = set(colours.looks)
            yield Palette(round(t, 3), colours.palette())


def _outline(discs: tuple[Disc, ...]) -> set[tuple[int, Colour, Point]]:
    """What makes one board another: a hand that passes over a disc doesn't."""
    return {(disc.id, disc.colour, disc.at_mm) for disc in discs}
