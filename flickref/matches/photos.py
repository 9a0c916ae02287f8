"""Uploaded photos: their readings, and people's fixes to them. The latest few are held in memory."""

import secrets
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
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
HELD_PHOTOS = 48  # a round's end on every board of a large event
KEPT_SIDE_PX = 2000  # enough to enlarge a line call, in about half a megabyte
KEPT_QUALITY = 88
MOST_FIXES = 200
MOST_WAITING, MOST_WAITING_BYTES = 16, 256 * 2**20
UNREADABLE = "That photo could not be read. Try another, or a smaller one."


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
    """Reads photos in turn, in the background, so that they take neither the boards' cores nor the server's threads."""

    def __init__(self) -> None:
        self._photos: dict[str, Future[Photo | str]] = {}  # the oldest first; a string says why it was refused
        self._waiting_bytes: dict[str, int] = {}  # the size of each file that has not been read yet
        self._reader = ThreadPoolExecutor(1, "photos")
        self._lock, self._marking = Lock(), Lock()

    def read(self, file: bytes) -> str:
        """Puts the photo in the queue, and gives the token by which to find it."""
        token = secrets.token_hex(12)
        with self._lock:
            waiting = self._waiting_bytes
            if len(waiting) >= MOST_WAITING or sum(waiting.values()) + len(file) > MOST_WAITING_BYTES:
                raise Busy("Many photos are waiting to be scored. Try again in a few seconds.")
            waiting[token] = len(file)
            self._hold(token, self._reader.submit(self._read_in_turn, token, file))
        return token

    def ahead_of(self, token: str) -> int | None:
        """How many photos will be read before this one. None if it is not waiting, nor being read."""
        with self._lock:
            waiting = list(self._waiting_bytes)
        return waiting.index(token) if token in waiting else None

    def read_again(self, token: str, game: Game, points_px: Sequence[Point]) -> None:
        """Reads it at once, on a board that was marked by hand."""
        photo = self.find(token)
        if not self._marking.acquire(blocking=False):
            raise Busy("Another marked photo is being scored. Try again in a few seconds.")
        try:
            read = partial(_read_by_hand, photo.jpeg, photo.size_px, game, points_px)
            answer: Future[Photo | str] = Future()
            answer.set_result(call_in_subprocess(read, MOST_S, UNREADABLE))
        finally:
            self._marking.release()
        with self._lock:
            self._hold(token, answer)

    def find(self, token: str) -> Photo:
        """Refuses with the reason if the photo could not be read."""
        if self.ahead_of(token) is not None:
            raise Busy("That photo is still being scored. Try again in a few seconds.")
        answer = self._photos.get(token)
        photo = answer.result() if answer else "flickref no longer has that photo. Take it again."
        if isinstance(photo, str):
            raise Refusal(photo)
        return photo

    def close(self) -> None:
        """Drops the photos that are waiting."""
        self._reader.shutdown(wait=False, cancel_futures=True)

    def _hold(self, token: str, answer: Future[Photo | str]) -> None:
        self._photos = dict([*self._photos.items(), (token, answer)][-HELD_PHOTOS:])

    def _read_in_turn(self, token: str, file: bytes) -> Photo | str:
        try:
            return call_in_subprocess(partial(_read, file), MOST_S, UNREADABLE)
        except Refusal as refusal:
            return str(refusal)  # its traceback would keep the whole file in memory
        finally:
            with self._lock:
                del self._waiting_bytes[token]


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
