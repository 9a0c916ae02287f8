"""What many flicks from one situation come to, by the match's own rules."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from referee.analysis.physics.records import Records, imagined_disc
from referee.analysis.physics.slides import Array, Slides
from referee.analysis.physics.vectors import dot, place
from referee.analysis.report.chances import chances
from referee.analysis.shots.goals import goals_met
from referee.analysis.shots.situations import CarromSituation, CrokinoleSituation, Situation, lead
from referee.log.amendments import STILL_MM
from referee.model.board import Colour
from referee.model.drill import Goal

GOALS = tuple(Goal)
# Shots are ranked by their swing in points, plus this many points for the whole chance of winning the round. So the
# last shot of a round goes for what wins it, and an early 20 beats a disc that will only be knocked off.
WIN_POINTS = {CrokinoleSituation: 50.0, CarromSituation: 4.0}


class Outcomes(NamedTuple):
    """Of each flick, or the means of several."""

    value: Array  # what shots are ranked by
    points: Array  # the swing
    met: Array  # with a last axis for GOALS


class Scorer:
    """The rules are slow beside the physics, so they are asked once for each kind of result that they tell apart."""

    def __init__(self, situation: Situation, seat: complex) -> None:
        self.discs = tuple(replace(disc, error_mm=0.0) for disc in situation.discs)
        self.situation, self.seat = replace(situation, discs=self.discs), seat
        self._known: dict[bytes, list[float]] = {}

    def outcomes(self, slides: Slides, starts: Array) -> Outcomes:
        kinds = np.ascontiguousarray(self._kinds(slides), np.int8)
        keys, firsts, kind_of = np.unique(kinds.view(f"V{kinds.shape[1]}").ravel(), True, True)
        records, rows = Records(slides), []
        for key, flick in zip(keys.tolist(), firsts.tolist(), strict=True):
            if key not in self._known:
                self._known[key] = self._judge(records, flick, complex(starts[flick]), bool(slides.banked[flick]))
            rows.append(self._known[key])
        table = np.array(rows)[kind_of]
        return Outcomes(table[:, 0], table[:, 1], table[:, 2:])

    def _judge(self, records: Records, flick: int, start: complex, banked: bool) -> list[float]:
        before = self.situation
        shot = records.shot(flick, imagined_disc(before.shot_colour, start), self.discs, self.seat)
        valid, after = before.after(shot, banked)
        points, met = lead(after, before.side) - lead(before, before.side), goals_met(before, shot, valid, after)
        return [points + WIN_POINTS[type(before)] * chances(after)[before.side], points, *(g in met for g in GOALS)]

    def _kinds(self, slides: Slides) -> Array:
        """Small numbers, of shape (flicks, facts), that hold all that the rules ask of each flick."""
        situation = self.situation
        if isinstance(situation, CarromSituation):
            colours = np.array([Colour.STRIKER, *(disc.colour for disc in self.discs)])
            down = [(slides.way[:, colours == colour] > 0).sum(axis=1) for colour in dict.fromkeys(colours)]
            base_mm = situation.board.base_lines_mm[0] - situation.board.disc_radius_mm
            first_hit = [2 * (d.colour is Colour.QUEEN) + (dot(place(d), self.seat) >= base_mm) for d in self.discs]
            return np.column_stack([*down, np.array([0, *first_hit, -1])[slides.first_hit], slides.banked])
        board = situation.board
        clear_mm = board.line_width_mm / 2 + board.disc_radius_mm
        lines_mm = sorted([*(ring_mm - clear_mm for ring_mm in board.rings_mm), board.rings_mm[0] + clear_mm])
        fate = np.where(slides.way > 0, len(lines_mm) + slides.way, np.searchsorted(lines_mm, abs(slides.end)))
        return fate + 8 * (slides.travel_mm > 0) + 16 * (slides.travel_mm > STILL_MM) + 32 * slides.hit_directly
