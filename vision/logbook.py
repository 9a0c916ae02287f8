"""Puts what has been learned into log entries, and only what is news."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import median
from typing import Any

from referee.model.board import Board, CarromBoard, Colour, Disc, Point
from referee.model.observed import Calibrated, Gap, Observation, Palette, Settled, Shot
from vision.detection.found import NEAR_CERTAIN
from vision.frame import Frame
from vision.scene import Scene
from vision.state.board import TrackedDisc
from vision.state.colours import OTHER_SET, code_gap, is_colourless

SIZE_SAMPLES = 60  # resting places, from which the discs are measured
OTHER_SIZE_MM = 0.2
TURNED_GREY = "The picture lost its colour, so the discs' sides may be wrong from here. Add light."


class Logbook:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._logged: set[tuple[int, Colour, Point]] | None = None
        self._palette: dict[Colour, str] = {}
        self._radii_mm: dict[str, dict[tuple[int, Point], float]] = defaultdict(dict)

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
        # After the shot, since it may open a match with other discs, and the last match keeps its own.
        palette = self._scene.state.colours.palette()
        if any(code_gap(code, self._palette.get(colour, code)) > OTHER_SET for colour, code in palette):
            yield self._new_palette(shot.rest_t)

    def camera_mode(self, frame: Frame) -> Iterator[Observation]:
        """Have the colours follow a camera that turns grey in poor light, and warn of it."""
        colours, is_grey = self._scene.state.colours, is_colourless(frame)
        if is_grey and not colours.is_grey and colours.looks:
            yield Gap(round(frame.t, 3), round(frame.t, 3), TURNED_GREY)
        colours.set_grey(is_grey)

    def _new_palette(self, t: float) -> Palette:
        self._palette = dict(palette := self._scene.state.colours.palette())
        return Palette(round(t, 3), palette)

    def _looks(self, t: float) -> Iterator[Observation]:
        """The discs' size and colours, when more has been learned of them."""
        scene, colours = self._scene, self._scene.state.colours
        board = scene.fit.board
        measured = self._resized(board, "disc_radius_mm", [each for each in scene.state.discs if not each.held])
        if isinstance(board, CarromBoard):
            strikers = [each for each in scene.state.discs if each.held and each.score > NEAR_CERTAIN]
            measured = self._resized(measured, "striker_radius_mm", strikers)
        if measured != board:
            scene.resize_discs(measured)
            yield Calibrated(round(t, 3), scene.fit.board, scene.fit.camera.numbers())
        if colours.looks.keys() != self._palette.keys():
            yield self._new_palette(t)

    def _resized(self, board: Board, size: str, discs: list[TrackedDisc]) -> Board:
        """With one of its sizes measured on these discs too, if that changes it enough to tell."""
        radii_mm = self._radii_mm[size]
        if len(radii_mm) < SIZE_SAMPLES:
            radii_mm |= {(each.disc.id, each.disc.at_mm): each.radius_mm for each in discs if each.disc.seen}
        radius_mm = round(median(radii_mm.values() or [getattr(board, size)]), 2)
        changes: dict[str, Any] = {size: radius_mm}
        return replace(board, **changes) if abs(radius_mm - getattr(board, size)) > OTHER_SIZE_MM else board


def _outline(discs: tuple[Disc, ...]) -> set[tuple[int, Colour, Point]]:
    """What makes one board another: a hand that passes over a disc doesn't, and nor does the striker."""
    return {(disc.id, disc.colour, disc.at_mm) for disc in discs if disc.colour is not Colour.STRIKER}
