"""The check of a table, step by step: from what the camera reads of each layout to a memory and a verdict."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import dist, hypot
from statistics import median

import numpy as np

from calibration.fit import Fit
from referee.model.board import CarromBoard, Colour, Disc, Point
from referee.model.observed import Shot
from vision.geometry import lengths
from vision.state.reading import COLOURS
from vision.table import findings, layouts
from vision.table.findings import Cause, Finding, rings
from vision.table.glare import Spot, glare_advice
from vision.table.layouts import Layout
from vision.table.looks import OTHER_SIDE, Examples, looks_of, unlikeness
from vision.table.memory import Mark, TableMemory
from vision.table.surface import flat_in_view
from vision.table.survey import Survey, patches

SHOTS = 5
HOLE_CHANGE = 0.12  # of the hole's look, by which a disc in it shows
SAME_MM = 5.0  # between a disc on the logged board and the reading that it comes from
CLUSTER_RADII = 7.0  # of a coin: the opening cluster reaches five from the centre


class Step(StrEnum):
    EMPTY = "empty"
    MARKS = "marks"  # something was seen on the empty board, and a person must say whether it belongs there
    SPREAD = "spread"
    EDGES = "edges"
    CLUSTER = "cluster"
    SHOTS = "shots"
    DONE = "done"


@dataclass(frozen=True)
class Verdict:
    right: int  # pieces and shots
    asked: int
    findings: tuple[Finding, ...]  # those that need mending first

    @property
    def headline(self) -> str:
        return f"All {self.asked} right." if self.right == self.asked else f"{self.right} of {self.asked} right."

    @property
    def passed(self) -> bool:
        return self.right == self.asked and not any(each.needs_mending for each in self.findings)


class TableCheck:
    def __init__(self, fit: Fit) -> None:
        self.fit, self.step = fit, Step.EMPTY
        self.memory: TableMemory | None = None  # what has been learned so far
        self.findings: list[Finding] = []
        self._is_carrom = isinstance(fit.board, CarromBoard)
        self._piece = "coin" if self._is_carrom else "disc"
        self._empty: Survey | None = None
        self._right = self._asked = 0
        self._misread_mm: list[Point] = []

    @property
    def layout(self) -> Layout:
        """What is to be laid out at this step. Crokinole's disc in the hole is not in it."""
        match self.step:
            case Step.SPREAD:
                return layouts.spread()
            case Step.EDGES:
                return layouts.edges(self.fit.board)
            case Step.CLUSTER:
                return layouts.cluster(self.fit.board)
        return ()

    def read(self, survey: Survey, discs: Sequence[Disc]) -> None:
        """Take the board as the players have set it for this step. It was read with `memory`, as a match would be."""
        self.fit = survey.fit
        match self.step:
            case Step.EMPTY | Step.MARKS:
                self._read_empty(survey)
            case Step.SPREAD:
                self._learn_pieces(survey, discs)
                self._read_hole(survey)
                self.step = Step.SHOTS
            case Step.EDGES:
                self._learn_pieces(survey, discs)
                self.step = Step.CLUSTER
            case Step.CLUSTER:
                self._count_cluster(discs)
                self._learn_crowded(survey)
                self.step = Step.SHOTS

    def keep_marks(self) -> None:
        """All that was seen on the empty board belongs there."""
        self.step = Step.EDGES if self._is_carrom else Step.SPREAD

    def end(self, shots: Sequence[Shot] | None, slowings_mm_s2: Sequence[float] = ()) -> None:
        """With the shots that were seen, or None if the players skipped them."""
        assert self.memory is not None
        if shots is not None:
            self._right, self._asked = self._right + min(len(shots), SHOTS), self._asked + SHOTS
            self.findings += findings.of_the_shots(shots, SHOTS)
        if slowings_mm_s2:
            self.memory = replace(self.memory, slowing_mm_s2=float(median(slowings_mm_s2)))
        self.step = Step.DONE

    def verdict(self, glare: tuple[Spot, ...] = (), slow_camera: str = "") -> Verdict:
        """`slow_camera` is the camera's own advice, if it gives too few pictures."""
        found = [Finding(Cause.GLARE, glare_advice(self.fit, glare), glare)] if glare else []
        found += [Finding(Cause.FRAME_RATE, slow_camera)] if slow_camera else []
        found += [*findings.of_the_view(self.fit), *self.findings]
        if self._misread_mm:
            sentence = f"At each ring a {self._piece} was missed, or one too many was seen. Were they laid as drawn?"
            found.append(Finding(Cause.MISREAD, sentence, rings(self.fit.board, self._misread_mm)))
        return Verdict(self._right, self._asked, tuple(sorted(found, key=lambda each: not each.needs_mending)))

    def _read_empty(self, survey: Survey) -> None:
        board, found = self.fit.board, survey.reading.detections
        marks_mm = [each.at_mm for each in _likely_pieces(survey)]
        unseen = flat_in_view(self.fit) & ~survey.bare & ~patches(found["at_mm"], board.disc_radius_mm)
        if isinstance(board, CarromBoard):  # what lies in a pocket is not in the way
            unseen &= ~patches(board.pockets_mm, board.pocket_radius_mm)
        self._empty, self.findings = survey, []
        self.memory = TableMemory(board.game, survey.surface(marks_mm), tuple(map(Mark, marks_mm)))
        if covered := findings.spots_of(board, unseen):
            sentence = "Something hides the ringed part of the board. Move it, or the camera."
            self.findings.append(Finding(Cause.COVERED, sentence, covered))
        if marks_mm:
            self.findings.append(findings.of_the_marks(board, marks_mm, self._piece))
        if self.findings:
            self.step = Step.MARKS
        else:
            self.keep_marks()

    def _learn_pieces(self, survey: Survey, discs: Sequence[Disc]) -> None:
        """A piece is right if it was seen, and looks more like one of its own side than like any of the other."""
        assert self.memory is not None
        compared = layouts.compare(self.layout, _likely_pieces(survey))
        laid, examples = survey.examples(compared.found)
        unlike = _unlike_their_side(examples)
        extra = [each for each in compared.extra if any(dist(each.at_mm, disc.at_mm) < SAME_MM for disc in discs)]
        self._asked += len(self.layout) + len(extra)
        self._right += len(compared.found) - len(unlike)
        self._misread_mm += [*(at_mm for _, at_mm in compared.missed), *(disc.at_mm for disc in extra)]
        self.findings += findings.of_the_looks(examples, [colour for colour, _ in compared.missed], self._piece)
        if unlike:
            sentence = f"The ringed {self._piece}s look like the other side's. Light the board evenly, or use others."
            self.findings.append(Finding(Cause.ALIKE, sentence, rings(self.fit.board, (laid[i].at_mm for i in unlike))))
        if kept := [index for index in range(len(laid)) if index not in unlike]:
            self.memory = self.memory.with_set(Examples(tuple(examples.kinds[i] for i in kept), examples.looks[kept]))

    def _read_hole(self, survey: Survey) -> None:
        assert self._empty is not None
        before, now = self._empty.reading, survey.reading
        assert before.hole_look is not None
        assert now.hole_look is not None
        self._asked += 1
        change = np.median(lengths(now.hole_look - before.hole_look))
        if now.hole_finder > 0 > before.hole_finder or change > HOLE_CHANGE:
            self._right += 1
        else:
            sentence = "The disc in the hole was not seen. Light the hole, raise the camera, or count the 20s by hand."
            self.findings.append(Finding(Cause.HOLE, sentence, rings(self.fit.board, [(0.0, 0.0)])))

    def _count_cluster(self, discs: Sequence[Disc]) -> None:
        """Players turn the cluster as they like, so its coins are only counted."""
        reach_mm = CLUSTER_RADII * self.fit.board.disc_radius_mm
        inside = Counter(disc.colour for disc in discs if hypot(*disc.at_mm) < reach_mm)
        strays_mm = [disc.at_mm for disc in discs if hypot(*disc.at_mm) >= reach_mm]
        right = (inside & Counter(colour for colour, _ in self.layout)).total()
        self._right, self._asked = self._right + right, self._asked + len(self.layout) + len(strays_mm)
        self._misread_mm += strays_mm
        if right < len(self.layout):
            counts = f"{inside[Colour.WHITE]} white, {inside[Colour.BLACK]} black and {inside[Colour.QUEEN]} red"
            sentence = f"The cluster was read as {counts}. Add light, or put the camera more nearly overhead."
            self.findings.append(Finding(Cause.MISREAD, sentence, (Spot((0.0, 0.0), reach_mm),)))

    def _learn_crowded(self, survey: Survey) -> None:
        """Coins look a little different in a crowd, and every board starts with one. These are the same coins."""
        assert self.memory is not None
        found = survey.reading.detections
        found = found[found["second"] > 0]
        if self.memory.sets and len(found):
            looks = looks_of(found)
            kinds = self.memory.sets[0].chances(looks, found["chances"]).argmax(axis=1)
            self.memory = self.memory.with_set(Examples(tuple(COLOURS[index] for index in kinds), looks))


def _likely_pieces(survey: Survey) -> list[Disc]:
    """All that a net for still pictures takes for a piece of any kind. Their colours mean nothing."""
    found = survey.reading.detections
    places_mm = found["at_mm"][np.fmax(found["finder"], found["second"]) > 0].tolist()
    return [Disc(number, Colour.FIRST, (x, y)) for number, (x, y) in enumerate(places_mm)]


def _unlike_their_side(examples: Examples) -> list[int]:
    """The indices of the examples that are nearer to the other side's usual look than to their own side's."""
    unlike = []
    for index, (kind, look) in enumerate(zip(examples.kinds, examples.looks, strict=True)):
        own, other = examples.usual(kind), examples.usual(OTHER_SIDE.get(kind, kind))
        if own is not None and other is not None and unlikeness(look, other) < unlikeness(look, own):
            unlike.append(index)
    return unlike
