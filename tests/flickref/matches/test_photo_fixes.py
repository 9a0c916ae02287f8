"""A photo's fixes and 20s outlast a new reading of it, a swap of colours, and a restart."""

from dataclasses import replace

import pytest

from calibration.camera import Camera
from flickref.matches.photo_fixes import Photo, Reading
from referee.model import log
from referee.model.board import Colour
from referee.model.match import Piece
from referee.model.observed import Calibrated
from referee.model.refusal import Refusal
from tests.flickref.live.puppet import GREY, simulated

LIGHT, DARK = SETS = Colour.FIRST, Colour.SECOND
CALIBRATED = next(entry for entry in simulated() if isinstance(entry, Calibrated))
DISCS = (Piece(0, LIGHT, (60, 0), points=15), Piece(1, DARK, (0, 150), points=10), Piece(2, DARK, (-250, 0), points=5))
READING = Reading(Camera.from_numbers(CALIBRATED.camera).size_px, (), CALIBRATED, DISCS)
FIXES = (log.AddTwenty(0, 2), log.SetValue(0, 10), log.RemoveDisc(2), log.AddDisc(DARK, (0, -60)))


def fixed(*fixes):
    photo = Photo(GREY, READING)
    for fix in fixes:
        photo = photo.with_fix(fix)
    return photo


def totals(photo):
    return [count.total for count in photo.counts(SETS)]


def test_a_swap_of_colours_leaves_the_counted_20s_with_their_player():
    assert totals(fixed(*FIXES)) == [50, 25]
    assert totals(fixed(*FIXES, log.SwapSides())) == [65, 10]
    assert totals(fixed(*FIXES, log.SwapSides(), log.Undo())) == [50, 25]


@pytest.mark.parametrize("newly_found", [(), (Piece(9, LIGHT, (2, -61), points=15),)])
def test_a_new_reading_keeps_each_fix_with_the_disc_at_that_place(newly_found):
    renumbered = tuple(replace(disc, id=2 - disc.id, at_mm=(disc.at_mm[0] + 3, disc.at_mm[1])) for disc in DISCS)
    assert totals(fixed(*FIXES).read_again(replace(READING, discs=renumbered + newly_found))) == [50, 25]


@pytest.mark.parametrize("fix", [log.AddTwenty(0, 13), log.AddTwenty(0, -1), log.SetValue(0, 7), log.EndMatch()])
def test_a_fix_that_makes_no_sense_is_refused(fix):
    with pytest.raises(Refusal):
        fixed(fix)


def test_a_photo_being_checked_is_there_after_a_restart(open_night):
    photos = open_night(sources=()).services.photos
    photos._hold("token", Photo(GREY, READING))
    for tap, fix in enumerate(FIXES):
        photos.fix(str(tap), "token", fix)
    photos = open_night(sources=()).services.photos
    photos.fix("0", "token", FIXES[0])
    assert photos.find("token") == fixed(*FIXES)
