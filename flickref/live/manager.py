"""The live boards of one laptop, and the cameras that they can use."""

import hashlib
import os
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from threading import RLock, Thread

from flickref.exports.match_json import Json
from flickref.live.board import LiveBoard
from flickref.live.probe import CameraProbe, probe_camera
from flickref.live.recorder import MatchDefaults, MatchRecorder, resumable
from flickref.matches.receipts import Receipt, board_id, once
from flickref.store import Store, StoredMatch
from flickref.store.summaries import DEMO
from referee.model.board import Game
from vision.sources.address import Kind, kind_of, shown, stream_url
from vision.sources.cameras import camera_named, list_cameras, listing_trouble
from vision.sources.recording import Recording
from webui.requests import Refused

MOST_BOARDS = 16
MOST_STREAMS = 32
MOST_ADDRESS_LENGTH = 500
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the clips inside the package; a checkout has them beside it.
SAMPLES = _PACKAGE / "samples" if (_PACKAGE / "samples").is_dir() else _PACKAGE.parent / "sample_videos"
STREAMS, NUMBERS = "streams", "board numbers"  # settings in the store


def lasting_addresses(sources: Sequence[str]) -> list[str]:
    """The command line's sources, with each camera by its key. One that can never work is refused."""
    addresses = []
    for source in sources:
        match kind_of(source):
            case Kind.CAMERA:
                if (key := camera_named(source).key) in addresses:
                    raise Refused(f'The camera "{source}" is given twice. Each board needs its own.')
                addresses.append(key)
            case Kind.STREAM:
                addresses.append(stream_url(source))
            case Kind.PHONE:
                addresses.append(source)
            case Kind.FILE:
                Recording(source)
                addresses.append(os.path.abspath(source))
    return addresses


class BoardManager:
    def __init__(self, store: Store, defaults: MatchDefaults) -> None:
        self._store, self._defaults = store, defaults
        self._boards: dict[int, LiveBoard] = {}  # replaced whole, so that it is read without the lock
        self._stopped: dict[int, str] = {}  # the address that each stopped board had
        self._probes: dict[str, CameraProbe] = {}
        self._salt = os.urandom(16)
        self._lock = RLock()
        self._closed = False
        self.looking = False

    def boards(self) -> list[LiveBoard]:
        return [board for _, board in sorted(self._boards.items())]

    def board(self, number: int) -> LiveBoard:
        if board := self._boards.get(number):
            return board
        raise Refused(f"There is no board {number}.", 404)

    def open(self, addresses: Sequence[str]) -> None:
        """Starts a board on each source, in this order. With none, on each camera that shows a board."""
        for number, address in enumerate(addresses, 1):
            self._add(number, address)
        if not addresses:
            self._in_background(self._open_by_probing)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for board in self.boards():
                board.close()

    def is_live(self, match_id: str) -> bool:
        return any(board.recorder.match_id == match_id for board in self.boards())

    def can_learn(self, stored: StoredMatch, disc_id: int) -> bool:
        """Whether a camera has a disc of this match in sight, and so could learn that it is a mark."""
        boards = [board for board in self.boards() if board.recorder.match_id == stored.id]
        return any(board.recorder.name != DEMO and board.table.can_learn(stored, disc_id) for board in boards)

    def forget_table(self, table_id: int) -> None:
        self._store.tables.forget(table_id)
        for board in self.boards():
            board.forget_table(table_id)

    def board_for(self, address: str) -> LiveBoard:
        """The board on this source, which is started if there is none."""
        with self._lock:
            for board in self.boards():
                if board.address == address:
                    return board
            self._require_space()
            self._add(number := self._free_number(address), address)
            self._remember_numbers()
            return self.board(number)

    def open_demo(self, game: Game) -> int:
        """Play a sample on a board of its own, whose matches are never listed. Gives the board's number."""
        address = str(SAMPLES / f"rendered-{game}.mp4")
        with self._lock:
            for board in self.boards():
                if board.recorder.name == DEMO:
                    if board.address == address and board.summary()["activity"] != "ended":
                        return board.number
                    self._remove(board.number)
            self._require_space()
            self._store.remember(f"match on {DEMO}", None)
            self._store.remember(f"fit of {DEMO}", None)
            self._add(number := self._free_number(address), address, demo=True)
            return number

    def stop(self, key: str, number: int) -> Receipt:
        """Stops a board. Its match stays as it is, and can be resumed."""

        def write() -> Receipt:
            recorder = self.board(number).recorder
            undo = None if recorder.name == DEMO else board_id(number, recorder.match_id)
            return Receipt(undo, f"Board {number} is stopped.", recorder.match_id)

        with self._lock:
            repeat = self._store.answer(key) is not None
            receipt = once(self._store, key, write)
            if not repeat:
                self._remove(number)
        return receipt

    def resume(self, key: str, match_id: str, number: int | None = None) -> Receipt:
        """Go on with a match on a board: by default, on the camera that it was played on."""
        with self._lock:
            if known := self._store.answer(key):
                return Receipt(*known)
            stored = self._store.load(match_id)
            if stored.gone or stored.video:
                raise Refused("Only a match that was played on a live board, and is not deleted, can be resumed.")
            here = next((board for board in self.boards() if board.recorder.match_id == match_id), None)
            board = here or self._board_to_resume_on(stored, number)
            if stored.result.game and board.recorder.defaults.game not in (None, stored.result.game):
                raise Refused(f"This board was started for {board.recorder.defaults.game} only.")
            return board.resume(key, match_id)

    def cameras(self) -> list[Json]:
        """Every camera and stream, for the pages. Each goes by a key, since an address may hold a password."""
        numbers = {board.address: board.number for board in self.boards()}
        troubles = {board.address: board.summary()["trouble"] for board in self.boards()}
        return [
            {
                "key": self._key(address),
                "name": name,
                "stream": kind_of(address) is Kind.STREAM,
                "board": numbers.get(address),
                "pictured": bool(probe.jpeg),
                "game": probe.game,
                "trouble": troubles.get(address, probe.trouble),
            }
            for address, name in self._known().items()
            for probe in [self._probes.get(address, CameraProbe())]
        ]

    def webcam_trouble(self) -> str | None:
        """Why this computer can list no webcam, if that is so."""
        return listing_trouble()

    def thumbnail(self, key: str) -> bytes | None:
        return self._probes.get(self._address(key), CameraProbe()).jpeg

    def look_again(self) -> None:
        self._in_background(lambda: [self._probe_camera(address) for address in self._unused()])

    def add_stream(self, address: str) -> None:
        if len(address) > MOST_ADDRESS_LENGTH:
            raise Refused(f"A stream's address can have {MOST_ADDRESS_LENGTH} characters at most.")
        with self._lock:
            streams = list(dict.fromkeys([*self._store.recall(STREAMS, []), stream_url(address)]))
            if len(streams) > MOST_STREAMS:
                raise Refused(f"{MOST_STREAMS} streams are remembered already. Forget one first.")
            self._store.remember(STREAMS, streams)
        self.look_again()

    def forget_stream(self, key: str) -> None:
        with self._lock:
            address = self._address(key)
            self._store.remember(STREAMS, [each for each in self._store.recall(STREAMS, []) if each != address])

    def use(self, key: str, number: int | None) -> int:
        """Point a board at this camera, keeping its match; or with no number, start a new board on it."""
        with self._lock:
            address = self._address(key)
            if address not in self._unused():
                raise Refused("That camera is on a board already.", 409)
            old = None if number is None else self.board(number)
            if old:
                old.close()
            else:
                self._require_space()
            number = number or self._free_number(address)
            self._add(number, address, old.recorder if old else None)
            self._remember_numbers()
            return number

    def _add(self, number: int, address: str, taken_from: MatchRecorder | None = None, demo: bool = False) -> None:
        name = DEMO if demo else shown(address)
        with self._lock:
            if twins := sum(board.address == address for board in self.boards()):
                name += f" ({twins + 1})"
            if not self._closed:
                self._store.claim()
                defaults = MatchDefaults() if demo else self._defaults
                board = LiveBoard(number, address, MatchRecorder(self._store, name, defaults, taken_from))
                self._boards = {**self._boards, number: board}

    def _require_space(self) -> None:
        if len(self._boards) >= MOST_BOARDS:
            raise Refused(f"One laptop can run {MOST_BOARDS} boards at most.")

    def _remove(self, number: int) -> None:
        board = self.board(number)
        board.close()
        self._stopped[number] = board.address
        self._boards = {each: board for each, board in self._boards.items() if each != number}
        self._remember_numbers()

    def _board_to_resume_on(self, stored: StoredMatch, number: int | None) -> LiveBoard:
        if number in self._boards:
            return self.board(number or 0)
        if number in self._stopped:
            return self.board_for(self._stopped[number or 0])
        for address in (*self._known(), *self._stopped.values()):
            if shown(address) == stored.source:
                return self.board_for(address)
        if len(self._boards) == 1:
            return self.boards()[0]
        raise Refused("The camera that this match was played on is not connected. Start a board, and resume it there.")

    def _open_by_probing(self) -> None:
        # A match in progress comes back even if its camera is unplugged, or a hand hides the board just now.
        addresses = {shown(address): address for address in self._known()}
        for name, number in self._store.recall(NUMBERS, {}).items():
            stored = resumable(self._store, name)
            if stored and stored.result.rounds and (name in addresses or kind_of(name) is Kind.CAMERA):
                self._add(number, addresses.get(name, name))
        for address in self._unused():
            if self._probe_camera(address).game and address in self._unused():
                self._add(self._free_number(address), address)
        self._remember_numbers()

    def _probe_camera(self, address: str) -> CameraProbe:
        self._probes[address] = probe = probe_camera(address)
        return probe

    def _in_background(self, job: Callable[[], object]) -> None:
        def run() -> None:
            try:
                job()
            finally:
                self.looking = False

        with self._lock:
            if not self.looking:
                self.looking = True
                Thread(target=run, name="looking", daemon=True).start()

    def _known(self) -> dict[str, str]:
        """Every camera's address, with its name."""
        in_use = {board.address: board.camera for board in self.boards()}
        streams = {address: shown(address) for address in self._store.recall(STREAMS, [])}
        return in_use | {camera.key: camera.name for camera in list_cameras()} | streams

    def _unused(self) -> list[str]:
        in_use = {board.address for board in self.boards()}
        return [address for address in self._known() if address not in in_use]

    def _key(self, address: str) -> str:
        return hashlib.blake2s(os.fsencode(address), digest_size=8, key=self._salt).hexdigest()

    def _address(self, key: str) -> str:
        for address in self._known():
            if self._key(address) == key:
                return address
        raise Refused("That camera is no longer connected.", 404)

    def _free_number(self, address: str) -> int:
        """The board number for a source: the one that it had, if free, so that two cameras never swap boards."""
        had = {shown(each): number for number, each in self._stopped.items()} | self._store.recall(NUMBERS, {})
        if (number := had.get(shown(address))) and number not in self._boards:
            return number
        kept = {had.get(shown(each)) for each in self._unused() if each != address}
        return next(number for number in count(1) if number not in self._boards and number not in kept)

    def _remember_numbers(self) -> None:
        self._store.remember(
            NUMBERS, {shown(board.address): board.number for board in self.boards() if not board.is_file}
        )
