"""The check of a table, from stills."""

from dataclasses import replace

import numpy as np

from calibration.fit import Fit
from flickref.review.recording import REMEMBERED, ReviewRequest, review
from flickref.store import Store
from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Disc, Game
from referee.model.log import Setup
from tools.benchmark.material import CROKINOLE
from tools.benchmark.table import checked, surveyed
from tools.simulator.play import OVERHEAD
from tools.simulator.troubles import Trouble, troubled_film
from vision.sources.recording import Recording
from vision.table import findings, layouts
from vision.table.findings import Cause
from vision.table.looks import Examples
from vision.table.memory import TableMemory
from vision.table.surface import turned


def test_coins_whose_lightness_is_swapped_are_named_and_then_read_rightly():
    film = troubled_film(Game.CARROM, Trouble.SWAPPED, 4002)
    verdict, memory = checked(film)
    assert Cause.SWAPPED in [each.cause for each in verdict.findings]
    white_mm = [(x, -150.0) for x in (-160, -80, 0, 80, 160)]
    pieces = [(Colour.WHITE, at_mm, 0.0) for at_mm in white_mm] + [
        (Colour.BLACK, (x, 150.0), 0.0) for x in (-90, 0, 90)
    ]
    _, discs = surveyed(film.still(pieces), memory)
    assert sorted(disc.colour for disc in discs) == sorted(colour for colour, *_ in pieces)


def test_a_layout_that_is_set_from_the_next_seat_keeps_its_colours():
    layout = layouts.edges(CarromBoard())
    places_mm = turned([at_mm for _, at_mm in layout], 1) + 15
    compared = layouts.compare(layout, [Disc(id_, Colour.QUEEN, (x, y)) for id_, (x, y) in enumerate(places_mm[:-1])])
    assert [disc.colour for disc in compared.found] == [colour for colour, _ in layout[:-1]]
    assert [colour for colour, _ in compared.missed] == [Colour.BLACK]


def test_pale_discs_need_mending_only_if_they_were_missed():
    examples = Examples((Colour.FIRST, Colour.SECOND), np.array([(0.05, 0, -0.05, 2.7), (-1.4, 0, 0.1, 2.7)]))
    [seen], [missed] = (findings.of_the_looks(examples, each, "disc") for each in ([], [Colour.FIRST] * 4))
    assert (seen.cause, seen.needs_mending, missed.cause, missed.needs_mending) == (Cause.PALE, False, Cause.PALE, True)


def test_a_part_that_is_outside_the_picture_is_ringed():
    assert not list(findings.of_the_view(Fit(CrokinoleBoard(), OVERHEAD)))
    [blind] = findings.of_the_view(Fit(CrokinoleBoard(), replace(OVERHEAD, translation_mm=(0.0, 250.0, 1200.0))))
    assert blind.spots[0].holds((0, 260))


def test_a_review_says_when_it_uses_a_tables_memory(tmp_path):
    request = ReviewRequest(CROKINOLE, Setup(), to_s=0.3)
    with Store(tmp_path) as store:
        survey, _ = surveyed(next(iter(Recording(CROKINOLE, 0, 0.1))))
        assert REMEMBERED not in review(store, request).advice
        store.tables.save(None, Game.CROKINOLE, TableMemory(Game.CROKINOLE, survey.surface()).to_bytes())
        assert REMEMBERED in review(store, request).advice
