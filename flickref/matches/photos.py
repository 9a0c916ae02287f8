"""Uploaded photos that are being checked. The latest few are in the store, so that a restart loses none."""

import json
import logging
import secrets
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from threading import Lock

import cv2

from calibration.fit import BoardNotFound
from calibration.manual import fit_from_handles, handles_px
from flickref.matches.photo_fixes import Photo, Reading
from flickref.store import Store
from flickref.store.codec import decode, encode, structure, unstructure
from flickref.subprocesses import call_in_subprocess
from referee.model import log
from referee.model.board import CrokinoleBoard, Game, Point
from referee.model.match import Piece
from referee.model.observed import Calibrated
from referee.model.refusal import Refusal
from referee.rules.crokinole.zones import TWENTY, zone
from vision.detection.doubts import Doubt
from vision.detection.photo import PhotoReading, read_board, read_photo
from vision.sources.photo import decode_photo

MOST_S = 60.0
HELD_PHOTOS = 48  # a round's end on every board of a large event
HELD_S = 24 * 3600.0
KEPT_SIDE_PX = 2000  # enough to enlarge a line call, in about half a megabyte
KEPT_QUALITY = 88
MOST_FIXES = 200
MOST_WAITING, MOST_WAITING_BYTES = 16, 256 * 2**20
UNREADABLE = "That photo could not be read. Try another, or a smaller one."

_log = logging.getLogger(__name__)


class Busy(Refusal):
    pass


class PhotoService:
    """Reads photos in turn, in the background, so that they take neither the boards' cores nor the server's threads."""

    def __init__(self, store: Store) -> None:
        self._store, self._database = store, store.database
        self._waiting_bytes: dict[str, int] = {}  # the size of each file that has not been read yet
        self._refusals: dict[str, str] = {}  # why each of the latest that could not be read was refused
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
            self._reader.submit(self._read_in_turn, token, file)
        return token

    def ahead_of(self, token: str) -> int | None:
        """How many photos will be read before this one. None if it is not waiting, nor being read."""
        with self._lock:
            waiting = list(self._waiting_bytes)
        return waiting.index(token) if token in waiting else None

    def read_again(self, token: str, game: Game, points_px: Sequence[Point]) -> None:
        """Reads it at once, on a board that was marked by hand. Its fixes stay."""
        photo = self.find(token)
        if not self._marking.acquire(blocking=False):
            raise Busy("Another marked photo is being scored. Try again in a few seconds.")
        try:
            read = partial(_read_by_hand, photo.jpeg, photo.reading.size_px, game, points_px)
            reading = call_in_subprocess(read, MOST_S, UNREADABLE)
        finally:
            self._marking.release()
        with self._store.together():
            self._update(token, self.find(token).read_again(reading))

    def fix(self, key: str, token: str, entry: log.Entry) -> None:
        """A repeat of the key changes nothing."""
        with self._store.together():
            photo = self.find(token)
            keys = json.loads(self._database.value("SELECT keys FROM held_photos WHERE token = ?", token))
            if key in keys:
                return
            if len(keys) >= MOST_FIXES:
                raise Refusal("This photo can't be fixed any further. Take another.")
            self._update(token, photo.with_fix(entry))
            self._database.write("UPDATE held_photos SET keys = ? WHERE token = ?", json.dumps([*keys, key]), token)

    def find(self, token: str) -> Photo:
        """Refuses with the reason if the photo could not be read."""
        if self.ahead_of(token) is not None:
            raise Busy("That photo is still being scored. Try again in a few seconds.")
        query = "SELECT jpeg, reading, fixes FROM held_photos WHERE token = ? AND read_s >= ?"
        for jpeg, reading, fixes in self._database.rows(query, token, time.time() - HELD_S):
            read = structure(json.loads(reading), Reading, "The photo's reading")
            return Photo(jpeg, read, tuple(map(decode, json.loads(fixes))))
        raise Refusal(self._refusals.get(token, "flickref no longer has that photo. Take it again."))

    def close(self) -> None:
        """Drops the photos that are waiting."""
        self._reader.shutdown(wait=False, cancel_futures=True)

    def _read_in_turn(self, token: str, file: bytes) -> None:
        try:
            self._hold(token, call_in_subprocess(partial(_read, file), MOST_S, UNREADABLE))
        except Exception as fault:
            if not isinstance(fault, Refusal):
                _log.exception("A photo could not be scored")
            said = str(fault) if isinstance(fault, Refusal) else UNREADABLE  # a traceback would keep the whole file
            self._refusals = dict([*self._refusals.items(), (token, said)][-HELD_PHOTOS:])
        finally:
            with self._lock:
                del self._waiting_bytes[token]

    def _hold(self, token: str, photo: Photo) -> None:
        """Store a photo that has just been read. The oldest make way for it."""
        with self._store.together():
            query = "INSERT INTO held_photos (token, read_s, jpeg) VALUES (?, ?, ?)"
            self._database.write(query, token, time.time(), photo.jpeg)
            self._update(token, photo)
            latest = "SELECT token FROM held_photos ORDER BY rowid DESC LIMIT ?"
            query = f"DELETE FROM held_photos WHERE read_s < ? OR token NOT IN ({latest})"
            self._database.write(query, time.time() - HELD_S, HELD_PHOTOS)

    def _update(self, token: str, photo: Photo) -> None:
        reading, fixes = json.dumps(unstructure(photo.reading)), json.dumps([*map(encode, photo.fixes)])
        self._database.write("UPDATE held_photos SET reading = ?, fixes = ? WHERE token = ?", reading, fixes, token)


def _read(file: bytes) -> Photo:
    picture = decode_photo(file, "That file")
    height, width = picture.shape[:2]
    scale = min(1, KEPT_SIDE_PX / max(width, height))
    kept = cv2.resize(
        picture, (max(1, round(width * scale)), max(1, round(height * scale))), interpolation=cv2.INTER_AREA
    )
    jpeg = cv2.imencode(".jpg", kept, (cv2.IMWRITE_JPEG_QUALITY, KEPT_QUALITY))[1].tobytes()
    try:
        return Photo(jpeg, _reading((width, height), read_photo(picture)))
    except BoardNotFound as refusal:  # the page offers the handles
        return Photo(jpeg, Reading((width, height), (Doubt(str(refusal)),)))


def _read_by_hand(jpeg: bytes, size_px: tuple[int, int], game: Game, points_px: Sequence[Point]) -> Reading:
    picture = cv2.resize(decode_photo(jpeg), size_px)
    return _reading(size_px, read_board(picture, fit_from_handles(picture, game, points_px)))


def _reading(size_px: tuple[int, int], found: PhotoReading) -> Reading:
    board = found.fit.board
    discs = tuple(
        Piece(number, disc.colour, disc.at_mm, disc.error_mm, points=disc.points, close=disc.close)
        for number, disc in enumerate(found.discs)
    )
    if isinstance(board, CrokinoleBoard):
        discs = tuple(d if d.points == TWENTY else replace(d, gap_mm=zone(board, d.at_mm).gap_mm) for d in discs)
    calibrated = Calibrated(0.0, board, found.fit.camera.numbers())
    handles = tuple((x, y) for x, y in handles_px(found.fit).tolist())
    return Reading(size_px, found.doubts, calibrated, discs, tuple(found.palette.items()), handles, found.fit.advice)
