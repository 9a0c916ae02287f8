"""A photo's reading, people's fixes to it, and what it then gives each side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import dist, hypot

from calibration.camera import Camera
from flickref.matches.views import Json, mesh_of
from referee.model import log
from referee.model.board import Board, Colour, CrokinoleBoard, Point
from referee.model.match import Match, Now, Piece
from referee.model.observed import Calibrated
from referee.model.refusal import Refusal, need
from referee.rules.crokinole.rounds import LONG_ROUND
from referee.rules.crokinole.zones import RING_POINTS, TWENTY, zone
from vision.detection.doubts import Doubt

DiscFix = log.SetValue | log.SetColour | log.RemoveDisc | log.AddDisc


@dataclass(frozen=True)
class Reading:
    """What was found in a photo."""

    size_px: tuple[int, int]  # of the picture that was read, which the camera and the handles are in
    doubts: tuple[Doubt, ...]
    calibrated: Calibrated | None = None  # None if no board was found
    discs: tuple[Piece, ...] = ()
    palette: tuple[tuple[Colour, str], ...] = ()
    handles_px: tuple[Point, ...] = ()
    advice: tuple[str, ...] = ()  # on the view


@dataclass(frozen=True)
class SideCount:
    """What a photo gives one side."""

    colour: Colour
    discs: int  # on the board
    points: int  # without the 20s
    in_hole: tuple[int, ...]  # the ids of its discs that are worth 20
    added_twenties: int  # those that were lifted out, as a person counted them

    @property
    def twenties(self) -> int:
        return len(self.in_hole) + self.added_twenties

    @property
    def total(self) -> int:
        return self.points + TWENTY * self.twenties


@dataclass(frozen=True)
class Photo:
    """The discs belong to colours. The 20s that a person adds belong to sides, so a swap of colours leaves them be."""

    jpeg: bytes
    reading: Reading
    fixes: tuple[log.Entry, ...] = ()  # in order; a disc that is added has the id -1 - (its place here)

    @cached_property
    def match(self) -> Match:
        """The board as a match with no shots, which is how the pages draw one. Its game is None if none was found."""
        if self.reading.calibrated is None:
            return Match()
        board, discs = self.reading.calibrated.board, self.reading.discs
        for place, fix in enumerate(self.fixes):
            discs = _fixed(board, discs, fix, new_id=-1 - place)
        return Match(board.game, board=board, palette=self.reading.palette, now=Now(discs=discs))

    @property
    def mesh(self) -> Json | None:
        return mesh_of(self.reading.calibrated) if self.reading.calibrated else None

    def counts(self, colours: Sequence[Colour]) -> list[SideCount]:
        """For sides that are taken to play these colours, unless a person has swapped them."""
        if sum(isinstance(fix, log.SwapSides) for fix in self.fixes) % 2:
            colours = colours[::-1]
        counts = []
        for side, colour in enumerate(colours):
            discs = [disc for disc in self.match.now.discs if disc.colour is colour]
            in_hole = tuple(disc.id for disc in discs if disc.points == TWENTY)
            points = sum(disc.points for disc in discs if disc.points != TWENTY)
            counts.append(SideCount(colour, len(discs), points, in_hole, self._added_twenties(side)))
        return counts

    def with_fix(self, entry: log.Entry) -> "Photo":
        need(self.reading.calibrated, "No board was found in this photo. Mark it by hand, or take another.")
        match entry:
            case log.Undo():
                return replace(self, fixes=self.fixes[:-1])
            case log.AddTwenty(side, count):
                need(self._added_twenties(side) + count >= 0, "There is no 20 to remove.")
                need(self._added_twenties(side) + count <= LONG_ROUND, f"A side has {LONG_ROUND} discs at most.")
            case log.SetValue(points=points):
                need(points in (TWENTY, *RING_POINTS, 0), "A disc is worth 20, 15, 10, 5 or 0.")
            case _ if not isinstance(entry, DiscFix | log.SwapSides):
                raise Refusal("Only a photo's discs, 20s and colours can be fixed.")
        return replace(self, fixes=(*self.fixes, entry))

    def read_again(self, reading: Reading) -> "Photo":
        """The photo with another reading. A fix to a disc passes to the disc at the same place in the picture."""
        photo = Photo(self.jpeg, reading, tuple(fix for fix in self.fixes if not isinstance(fix, DiscFix)))
        old, new = self.reading.calibrated, reading.calibrated
        if not (old and new and old.board.game is new.board.game):
            return photo
        height_mm = new.board.disc_height_mm

        def moved(at_mm: Point) -> Point:
            at_px = Camera.from_numbers(old.camera).to_px(at_mm, height_mm)
            x, y = Camera.from_numbers(new.camera).to_mm(at_px, height_mm).tolist()
            return x, y

        def disc_at(at_mm: Point) -> int | None:
            apart_mm, id_ = min(((dist(disc.at_mm, at_mm), disc.id) for disc in reading.discs), default=(0.0, None))
            return id_ if apart_mm < new.board.disc_radius_mm else None

        new_ids = {disc.id: disc_at(moved(disc.at_mm)) for disc in self.reading.discs}
        fixes = list(photo.fixes)
        for place, fix in enumerate(self.fixes):
            if isinstance(fix, log.AddDisc):
                found = disc_at(moved(fix.at_mm))
                if found is not None and found not in new_ids.values():  # the new reading has it, so it counts once
                    new_ids[-1 - place] = found
                    fixes.append(log.SetColour(found, fix.colour))
                    continue
                new_ids[-1 - place] = added = -1 - len(fixes)
                fixes.append(replace(fix, at_mm=moved(fix.at_mm)))
                if (points := _points_at(old.board, fix.at_mm)) != _points_at(new.board, moved(fix.at_mm)):
                    fixes.append(log.SetValue(added, points))
            elif isinstance(fix, DiscFix) and (disc := new_ids.get(fix.disc)) is not None:
                fixes.append(replace(fix, disc=disc))
        return replace(photo, fixes=tuple(fixes))

    def _added_twenties(self, side: int) -> int:
        return sum(fix.count for fix in self.fixes if isinstance(fix, log.AddTwenty) and fix.side == side)


def _fixed(board: Board, discs: tuple[Piece, ...], entry: log.Entry, new_id: int) -> tuple[Piece, ...]:
    match entry:
        case log.SetValue(disc_id, points):
            return tuple(replace(disc, points=points, close=False) if disc.id == disc_id else disc for disc in discs)
        case log.SetColour(disc_id, colour):
            return tuple(replace(disc, colour=colour) if disc.id == disc_id else disc for disc in discs)
        case log.RemoveDisc(disc_id):
            return tuple(disc for disc in discs if disc.id != disc_id)
        case log.AddDisc(colour, at_mm):
            return (*discs, Piece(new_id, colour, at_mm, points=_points_at(board, at_mm)))
    return discs


def _points_at(board: Board, at_mm: Point) -> int:
    if not isinstance(board, CrokinoleBoard):
        return 0
    return TWENTY if hypot(*at_mm) < board.hole_radius_mm else zone(board, at_mm).points
