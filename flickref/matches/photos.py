"""Uploaded photos: their readings, and people's fixes to them. The latest few are held in memory."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import hypot
from threading import Lock

import cv2

from calibration.fit import BoardNotFound
from calibration.manual import fit_from_handles, handles_px
from flickref.matches.views import Json, mesh_of
from flickref.subprocesses import call_in_subprocess
from referee.model import log
from referee.model.board import Board, Colour, CrokinoleBoard, Game, Point
from referee.model.match import Match, Now, Piece
from referee.model.observed import Calibrated
from referee.model.refusal import Refusal
from referee.rules.crokinole.zones import RING_POINTS, TWENTY, zone
from vision.detection.doubts import Doubt
from vision.detection.photo import PhotoReading, read_board, read_photo
from vision.sources.photo import decode_photo

MOST_S = 60.0
HELD_PHOTOS = 32  # a round's end on every board of a large event
KEPT_SIDE_PX = 2000  # enough to enlarge a line call, in about half a megabyte
KEPT_QUALITY = 88
MOST_FIXES = 200


class Busy(Refusal):
    pass


@dataclass
class Photo:
    jpeg: bytes
    size_px: tuple[int, int]  # of the picture that was read, which the mesh and the handles are in
    doubts: tuple[Doubt, ...]
    history: list[Match] = field(default_factory=lambda: [Match()])  # as read, and then after each fix
    mesh: Json | None = None
    handles_px: list[Point] | None = None
    advice: tuple[str, ...] = ()  # on the view
    _keys: set[str] = field(default_factory=set)

    @property
    def match(self) -> Match:
        """The board as a match with no shots, which is how the pages draw one. Its game is None if none was found."""
        return self.history[-1]

    def discs(self, colour: Colour) -> list[Piece]:
        return [disc for disc in self.match.now.discs if disc.colour is colour]

    def twenties(self, colour: Colour) -> int:
        return sum(disc.points == TWENTY for disc in self.discs(colour))

    def points(self, colour: Colour) -> int:
        """Without the 20s."""
        return sum(disc.points for disc in self.discs(colour) if disc.points != TWENTY)

    def fix(self, key: str, entry: log.Entry) -> None:
        if key in self._keys:
            return
        if len(self._keys) >= MOST_FIXES or self.match.board is None:
            raise Refusal("This photo can't be fixed any further. Take another.")
        if isinstance(entry, log.Undo):
            self.history = self.history[:-1] or self.history
        else:
            discs = _fixed(self.match.board, self.match.now.discs, entry, new_id=-1 - len(self._keys))
            self.history.append(replace(self.match, now=Now(discs=discs)))
        self._keys.add(key)


class PhotoService:
    def __init__(self) -> None:
        self._photos: dict[str, Photo] = {}
        self._turn = Lock()  # one at a time, so that photos take neither the boards' cores nor the server's threads

    def read(self, file: bytes) -> str:
        """Gives the token by which to find the photo."""
        token = secrets.token_hex(12)
        self._hold(token, partial(_read, file))
        return token

    def read_again(self, token: str, game: Game, points_px: Sequence[Point]) -> None:
        photo = self.find(token)
        self._hold(token, partial(_read_by_hand, photo.jpeg, photo.size_px, game, points_px))

    def find(self, token: str) -> Photo:
        if photo := self._photos.get(token):
            return photo
        raise Refusal("flickref no longer has that photo. Take it again.")

    def _hold(self, token: str, read: Callable[[], Photo]) -> None:
        if not self._turn.acquire(blocking=False):
            raise Busy("Another photo is being scored. Try again in a few seconds.")
        try:
            photo = call_in_subprocess(read, MOST_S, "That photo could not be read. Try another, or a smaller one.")
            self._photos = dict([*self._photos.items(), (token, photo)][-HELD_PHOTOS:])
        finally:
            self._turn.release()


def _read(file: bytes) -> Photo:
    picture = decode_photo(file, "That file")
    height, width = picture.shape[:2]
    scale = min(1, KEPT_SIDE_PX / max(width, height))
    kept = cv2.resize(
        picture, (max(1, round(width * scale)), max(1, round(height * scale))), interpolation=cv2.INTER_AREA
    )
    jpeg = cv2.imencode(".jpg", kept, (cv2.IMWRITE_JPEG_QUALITY, KEPT_QUALITY))[1].tobytes()
    try:
        return _photo(jpeg, (width, height), read_photo(picture))
    except BoardNotFound as refusal:  # the page offers the handles
        return Photo(jpeg, (width, height), (Doubt(str(refusal)),))


def _read_by_hand(jpeg: bytes, size_px: tuple[int, int], game: Game, points_px: Sequence[Point]) -> Photo:
    picture = cv2.resize(decode_photo(jpeg), size_px)
    return _photo(jpeg, size_px, read_board(picture, fit_from_handles(picture, game, points_px)))


def _photo(jpeg: bytes, size_px: tuple[int, int], reading: PhotoReading) -> Photo:
    board = reading.fit.board
    discs = tuple(
        Piece(number, disc.colour, disc.at_mm, disc.error_mm, points=disc.points, close=disc.close)
        for number, disc in enumerate(reading.discs)
    )
    if isinstance(board, CrokinoleBoard):
        discs = tuple(d if d.points == TWENTY else replace(d, gap_mm=zone(board, d.at_mm).gap_mm) for d in discs)
    match = Match(board.game, board=board, palette=tuple(reading.palette.items()), now=Now(discs=discs))
    mesh = mesh_of(Calibrated(0.0, board, reading.fit.camera.numbers()))
    return Photo(jpeg, size_px, reading.doubts, [match], mesh, handles_px(reading.fit).tolist(), reading.fit.advice)


def _fixed(board: Board, discs: tuple[Piece, ...], entry: log.Entry, new_id: int) -> tuple[Piece, ...]:
    match entry:
        case log.SetValue(disc_id, points) if points in (TWENTY, *RING_POINTS, 0):
            return tuple(replace(disc, points=points, close=False) if disc.id == disc_id else disc for disc in discs)
        case log.SetColour(disc_id, colour):
            return tuple(replace(disc, colour=colour) if disc.id == disc_id else disc for disc in discs)
        case log.RemoveDisc(disc_id):
            return tuple(disc for disc in discs if disc.id != disc_id)
        case log.AddDisc(colour, at_mm):
            return (*discs, Piece(new_id, colour, at_mm, points=_points_at(board, at_mm)))
    raise Refusal("Only a photo's discs can be fixed.")


def _points_at(board: Board, at_mm: Point) -> int:
    if not isinstance(board, CrokinoleBoard):
        return 0
    return TWENTY if hypot(*at_mm) < board.hole_radius_mm else zone(board, at_mm).points
