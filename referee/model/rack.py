"""Tells the opening position from any other."""

from math import hypot

from referee.model.board import CarromBoard, Disc

RACK_SLACK_MM = 15.0  # coins are set up by hand, and some stand out of the outer circle
SMALLEST_RACK = 12  # pieces; a tight cluster may be miscounted, and home sets lose coins
SETTING_UP = 4  # this many pieces more than there should be mean that the next board is being set up
RACK_STRAYS = 3  # printed circles and spare coins may be read as pieces


def racked(discs: tuple[Disc, ...], board: CarromBoard) -> bool:
    inside = sum(hypot(*disc.at_mm) < board.outer_circle_radius_mm + RACK_SLACK_MM for disc in discs)
    return inside >= max(SMALLEST_RACK, len(discs) - RACK_STRAYS)
