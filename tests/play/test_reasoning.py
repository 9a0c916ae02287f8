"""What is worked out from tracks and colours, with no pictures."""

from dataclasses import replace

import numpy as np
import pytest

from referee.board import CarromBoard, Colour, CrokinoleBoard, Disc
from referee.observed import Calibrated, Certainty, Contact, Exit, Settled, Shot, Way
from vision.play.contacts import after_its_contacts, find_contacts
from vision.play.exits import bounce_back
from vision.play.places import is_setting_up, way_out
from vision.play.tracks import Track
from vision.replays import ReplayFilter
from vision.state.board import TrackedDisc
from vision.state.colours import colours_for

RED, BLACK, BLUE = np.array([42.0, 55, 35]), np.array([12.0, 1, 0]), np.array([40.0, 10, -50])
CUT = Calibrated(0, CrokinoleBoard(), (), new_view=True)


def track(disc_id, *places, from_t=0.0):
    points = [(from_t + step / 30, x, y) for step, (x, y) in enumerate(places)]
    return Track(TrackedDisc(Disc(disc_id, Colour.FIRST, places[0]), None, 16), None, points, loose=len(places) > 1)


def stopped(*tracks, **shifted):
    pieces = {each.piece.disc.id: (each.piece, each.points[-1][1:]) for each in tracks}
    return {i: replace(p, disc=replace(p.disc, at_mm=shifted.get(f"disc{i}", at))) for i, (p, at) in pieces.items()}


def test_a_combination_is_a_chain_of_contacts():
    shot = track(1, (0, 300), (0, 220), (0, 140), (0, 132), (0, 132))
    first = track(2, (0, 100), (0, 40), (0, 32), from_t=2 / 30)
    second = track(3, (0, 0), (0, -50), (0, -90), from_t=3 / 30)
    contacts = find_contacts([shot, second, first], stopped(shot, first, second))
    assert [(each.by, each.on) for each in contacts] == [(1, 2), (2, 3)]


@pytest.mark.parametrize(
    ("beside_mm", "shift_mm", "certainties"),
    [
        (32, 3.0, [Certainty.SEEN]),
        (32, 1.1, [Certainty.POSSIBLE]),
        (32, 0.3, []),
        (150, 2.0, []),  # nothing came near, so the shift is a misreading
        (150, 30.0, [Certainty.INFERRED]),
    ],
)
def test_a_graze_is_judged_by_the_shift_and_the_path(beside_mm, shift_mm, certainties):
    shot, other = track(1, (0, 300), (0, 100), (0, -100)), track(2, (beside_mm, 0))
    contacts = find_contacts([shot, other], stopped(shot, other, disc2=(beside_mm + shift_mm, 0)))
    assert [each.certainty for each in contacts] == certainties


@pytest.mark.parametrize(
    ("board", "at_mm", "velocity", "way"),
    [
        (CrokinoleBoard(), (0, -250), (0, -1500), Way.DITCH),
        (CrokinoleBoard(), (0, 30), (0, -100), Way.HOLE),
        (CrokinoleBoard(), (0, 200), (0, 0), None),
        (CarromBoard(), (290, 290), (700, 700), Way.POCKET),
        (CarromBoard(), (0, 300), (0, 3000), Way.JUMPED),
        (CarromBoard(), (0, 340), (0, 200), None),
    ],
)
def test_a_disc_that_vanishes_went_where_it_was_heading(board, at_mm, velocity, way):
    assert way_out(board, np.array(at_mm), np.array(velocity)) is way


def test_a_disc_that_turns_at_the_edge_has_been_in_the_ditch_unless_it_met_another():
    path = track(1, (0, 305), (40, 100), (60, -100), (70, -250), (75, -322), (78, -280), (80, -260))
    assert bounce_back(CrokinoleBoard(), path, np.empty((0, 2))).way is Way.DITCH
    assert bounce_back(CrokinoleBoard(), path, np.array([(100, -300)])) is None


def test_colours_are_numbered_as_they_are_shot():
    colours = colours_for(CrokinoleBoard())
    shots = [(RED, 90), (BLACK, 210), (BLUE, 330), (RED * 0.8, 95)]
    assert [colours.of_shot(lab, True, bearing)[0] for lab, bearing in shots] == ["first", "second", "third", "first"]


def test_partners_share_a_colour():
    colours = colours_for(CrokinoleBoard())
    shots = [(RED, 0), (BLACK, 90), (RED + 4, 180), (BLACK + 4, 270)]
    assert [colours.of_shot(lab, True, bearing)[0] for lab, bearing in shots] == ["first", "second"] * 2


def test_a_blur_takes_its_seats_colour():
    colours = colours_for(CrokinoleBoard())
    colours.of_shot(RED, True, 90)
    colours.of_shot(BLACK, True, 270)
    assert colours.of_shot(0.55 * RED + 0.45 * BLACK, False, 265) == (Colour.SECOND, True)


def test_a_disc_that_stops_in_glare_goes_by_how_it_looked_at_the_aim_too():
    colours = colours_for(CrokinoleBoard(), [(Colour.FIRST, "#b02a2a"), (Colour.SECOND, "#202020")])
    torn = 0.45 * RED + 0.55 * BLACK
    assert colours.of_shot(torn, True, 90, aim_lab=RED)[0] is Colour.FIRST


@pytest.mark.parametrize(
    ("board", "path_mm", "set_up"),
    [
        (CrokinoleBoard(), [(0, 305), (60, 297), (110, 285)], True),
        (CrokinoleBoard(), [(0, 305), (0, 0), (0, -300)], False),
        (CarromBoard(), [(20, 40), (10, 150), (0, 253)], True),
        (CarromBoard(), [(0, 253), (0, -350), (0, 253)], False),
    ],
)
def test_bringing_a_disc_to_its_start_is_no_shot(board, path_mm, set_up):
    assert is_setting_up(board, np.array(path_mm)) is set_up


def test_a_disc_that_was_lost_before_it_struck_another_leaves_the_board_after_that():
    exit_ = Exit(1.0, 1, Way.DITCH, Certainty.INFERRED)
    hit, elsewhere = Contact(1.03, 1, 2, Certainty.SEEN, (0, 0)), Contact(1.5, 2, 3, Certainty.SEEN, (0, 0))
    assert hit.t < after_its_contacts(exit_, [hit, elsewhere]).t < elsewhere.t


def shot_at(t, start, before, after):
    def discs(places):
        return tuple(Disc(n, Colour.FIRST, at) for n, at in enumerate(places, 1))

    return Shot(t, t + 1, Disc(9, Colour.SECOND, start), 90, discs(before), discs(after))


def test_a_replay_from_another_seat_is_dropped_with_its_board():
    shot, replay = shot_at(1, (0, 305), [(0, 90)], [(30, 0)]), shot_at(9, (-305, 0), [(-90, 2)], [(0, 31)])
    assert list(ReplayFilter().without([shot, CUT, Settled(8, replay.before), replay])) == [shot, CUT]


def test_the_same_shot_again_counts_if_there_was_no_cut():
    shots = [shot_at(t, (0, 305), [(0, 90)], [(0, 90)]) for t in (1, 9)]
    assert list(ReplayFilter().without(shots)) == shots


def test_a_board_that_began_no_replay_is_logged_after_all():
    shot, other = shot_at(1, (0, 305), [(0, 90)], [(0, 90)]), shot_at(9, (100, 288), [(0, 90)], [])
    entries = [shot, CUT, Settled(8, other.before), other]
    assert list(ReplayFilter().without(entries)) == entries
