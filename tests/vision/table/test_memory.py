"""Knowing a table again, and heeding only as much of its memory as the picture bears out."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest

from calibration.fit import Fit
from calibration.plane import turned as turned_camera
from referee.model.board import Colour, Game
from tools.render.cameras import aim_camera
from tools.render.discs import Piece
from tools.simulator.film import Clip, View
from tools.simulator.players import Script
from tools.simulator.scenery import Style
from tools.simulator.troubles import Reflection, Trouble, TroubledFilm
from vision.motion.sampler import Sampler
from vision.state.reading import COLOURS, DETECTION, Reading
from vision.table.glare import GlareFinder, glare_advice
from vision.table.looks import Examples, as_corrected
from vision.table.memory import Mark, TableMemory, readable, recognise
from vision.table.recall import Recall
from vision.table.surface import SIDE, Surface, turned

MARK_MM = (150.0, 40.0)
EVERYWHERE = np.ones((SIDE, SIDE), bool)
BROWN, GREY = (-0.8, 0.1, -0.05, 2.7), (-0.6, -0.15, 0.2, 2.7)
CREAM, EBONY = (0.1, -0.05, 0, 2.7), (-1.5, -0.1, 0.1, 2.7)


def table(bearing_deg=0, tilt_deg=10, wood=3, marked=True):
    """A club board. Those with another `wood` are of the same make."""
    film = TroubledFilm(Clip(Script("nca", 0, "any"), Style.CLUB, (640, 480), noise=1), Trouble.NONE)
    body = film.scene.body
    film.scene = replace(film.scene, body=replace(body, surface=replace(body.surface, seed=wood)))
    film.views = [View(0.0, aim_camera((640, 480), tilt_deg, bearing_deg, 1200, focal_px=700))]
    if marked:
        film.marks = [Piece(replace(film.scene.looks[Colour.SECOND], height_mm=0.6, rounding_mm=0.2), MARK_MM)]
    return film


def sampler_of(film, pieces=(), quarter_turns=0):
    """In axes that have the board turned clockwise by so many quarters."""
    fit = Fit(film.scene.board, turned_camera(film.views[0].camera, -quarter_turns * np.pi / 2))
    sampler = Sampler(fit, film.still(pieces))
    sampler.background.learn(sampler.latest.look, EVERYWHERE)
    return sampler


def surface_of(sampler):
    return Surface.of(sampler.rectifier.fit, sampler.latest.look, EVERYWHERE)


@pytest.fixture(scope="module")
def memory():
    return TableMemory(Game.CROKINOLE, surface_of(sampler_of(table())), (Mark(MARK_MM),), slowing_mm_s2=300.0)


def is_left_out(memory, sampler, at_mm):
    recall, found = Recall({1: memory}), np.zeros(1, DETECTION)
    found["at_mm"] = at_mm
    recall.prime(sampler.background, sampler.latest, try_again=True)
    reading = recall.amended(Reading(0.0, found, sampler.latest.foreground.hands), sampler.latest, EVERYWHERE)
    assert reading.slowing_mm_s2 == 300
    return not len(reading.detections)


def test_a_mark_is_left_out_from_another_side_of_the_table_unless_a_disc_lies_on_it(memory):
    film, [at_mm] = table(bearing_deg=110, tilt_deg=35), turned(MARK_MM, 1)
    assert is_left_out(memory, sampler_of(film, quarter_turns=1), at_mm)
    assert not is_left_out(memory, sampler_of(film, [(Colour.FIRST, MARK_MM, 0)], quarter_turns=1), at_mm)


def test_a_mark_that_was_cleaned_off_hides_no_disc(memory):
    assert not is_left_out(memory, sampler_of(table(marked=False), [(Colour.FIRST, MARK_MM, 0)]), MARK_MM)


def test_another_board_of_the_same_make_is_not_taken_for_it(memory):
    assert recognise({1: memory}, Game.CROKINOLE, surface_of(sampler_of(table(bearing_deg=5, wood=4)))) is None


def test_glare_is_ringed_and_white_discs_are_not():
    film = table(marked=False)
    white = replace(film.scene.looks[Colour.FIRST], material=replace(film.scene.body.surface, bgr=(255, 255, 255)))
    film.scene = replace(film.scene, looks={Colour.FIRST: white})
    finder = GlareFinder(Fit(film.scene.board, film.views[0].camera))
    assert not finder.find(film.still([(Colour.FIRST, (x, y), 0) for x in (140, 173, 206) for y in (-33, 0, 33)]))
    film.reflections = [Reflection(10 + 0j, 70, 200)]
    film.repaint()
    assert glare_advice(finder.fit, finder.find(film.still([]))).startswith("Glare covers the hole")


def coins(white, black):
    return Examples((Colour.WHITE,) * 5 + (Colour.BLACK,) * 5, np.array([white] * 5 + [black] * 5))


def test_examples_put_right_a_net_that_names_the_sides_the_wrong_way_round():
    true = coins(BROWN, GREY)
    by_net = np.array([[0.96 * (each is kind) for each in COLOURS] for kind in true.kinds[::-1]])
    assert true.are_of(true.looks + 0.03)
    assert tuple(COLOURS[index] for index in true.chances(true.looks + 0.03, by_net).argmax(axis=1)) == true.kinds


@pytest.mark.parametrize("other", [coins(CREAM, EBONY), coins(CREAM, BROWN), coins(BROWN, BROWN)])
def test_examples_are_not_heeded_for_other_coins(other):
    assert not coins(BROWN, GREY).are_of(other.looks)


def test_one_corrected_coin_swaps_two_sides_of_like_lightness_but_never_cream_and_ebony():
    corrected = [Colour.BLACK, *coins(GREY, BROWN).kinds[1:]]
    assert as_corrected(coins(GREY, BROWN), corrected, "a").kinds == coins(GREY, BROWN).kinds[::-1]
    assert as_corrected(coins(CREAM, EBONY), corrected, "a").kinds == tuple(corrected)


def test_format_1_opens_and_what_cannot_be_read_is_left_out(memory):
    facts = {
        "format": 1,
        "game": "carrom",
        "camera": [1280, 720, 1000, 0, 0, 0, 0, 0, 1200, 0, 0, 0, 0, 0],
        "height_mm": 4.0,
        "marks": [{"at_mm": [1.0, 2.0], "lesson": ""}],
        "sets": [{"kinds": ["white"], "looks": [list(CREAM)], "lesson": "a"}],
        "slowing_mm_s2": None,
    }

    def stored(**changes):
        look, known = np.zeros((3, 208, 208), np.float16), np.ones((208, 208), bool)
        np.savez_compressed(file := io.BytesIO(), facts=json.dumps(facts | changes), look=look, known=known)
        return file.getvalue()

    opened = readable({1: stored(), 2: stored(format=2), 3: stored()[:200], 4: b"", 5: memory.to_bytes()})
    assert list(opened) == [1, 5]
    assert (opened[1].marks, opened[1].sets[0].kinds, opened[1].lessons) == ((Mark((1, 2)),), (Colour.WHITE,), {"a"})
    assert (opened[5].marks, opened[5].slowing_mm_s2) == (memory.marks, 300)
    assert recognise(opened, Game.CROKINOLE, memory.surface).table_id == 5
