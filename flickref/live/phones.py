"""The phones that are paired as cameras: their tokens, their boards, and what their screens show."""

import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from threading import Lock

import numpy as np

from calibration.camera import Camera
from flickref.live.board import LiveBoard
from flickref.live.manager import MOST_BOARDS, BoardManager
from flickref.live.recorder import last_of, resumable
from flickref.store import Store, StoreError
from referee.model.board import CrokinoleBoard, Game
from referee.model.match import Match, Side
from referee.model.observed import Calibrated
from vision.sources.phone import read_upload
from vision.status import Activity
from webui import words
from webui.camera_app import Json
from webui.requests import Refused
from webui.routes.phones import PairedPhone

TOKENS = "phone tokens"  # a setting in the store: each phone's token, by its name
TURNED_OFF = "phone cameras off"  # a setting in the store
SENDING_S = 5.0  # a phone that was heard from within this still has its board
CIRCLE_POINTS = 48


@dataclass
class _Phone:
    name: str  # which is also its board's address
    token: str
    device: str = ""  # what the browser calls itself
    stream: str | None = None  # the one loading of its page that may send
    heard_s: float = -SENDING_S
    shown: tuple[str, Json] | None = None  # after the board's version

    @property
    def sending(self) -> bool:
        return self.stream is not None and time.monotonic() < self.heard_s + SENDING_S


class PhonePairings:
    def __init__(self, store: Store, manager: BoardManager) -> None:
        self._store, self._manager, self._lock = store, manager, Lock()
        self._phones = [_Phone(name, token) for name, token in store.recall(TOKENS, {}).items()]
        self.renew_invitation()

    def resume(self) -> bool:
        """Whether a phone may still be filming from before a restart. Brings back the boards that were in mid-match.

        Any other phone gets its board back with its next upload.
        """
        tonight = {phone.name: kept.result for phone in self._phones if (kept := resumable(self._store, phone.name))}
        if not tonight or self._store.recall(TURNED_OFF):
            return False
        for name, match in tonight.items():
            if match.rounds and not match.finished:
                self._manager.board_for(name)
        return True

    # From the laptop.

    def renew_invitation(self) -> None:
        """Makes a new token for the QR code. The first phone to use it keeps it."""
        self.invitation = secrets.token_urlsafe(16)

    def turn(self, on: bool) -> None:
        """Remembers whether phone cameras are wanted. Turning them off cancels the invitation."""
        if not on:
            self.renew_invitation()
        with suppress(StoreError):  # a full disk is reported where it matters
            self._store.remember(TURNED_OFF, not on)

    def paired(self) -> list[PairedPhone]:
        return [
            PairedPhone(phone.name, phone.token, board.number if board else None, phone.sending)
            for phone in self._phones
            for board in [self._board_of(phone)]
        ]

    def revoke(self, name: str) -> None:
        with self._lock:
            self._keep([phone for phone in self._phones if phone.name != name])

    # From a phone.

    def check(self, token: str) -> None:
        if not _same(token, self.invitation):
            self._phone(token)

    def join(self, token: str, earlier_token: str, device: str, stream: str) -> str:
        """Starts a phone's board, and gives the token to go on with.

        A paired phone that scans a new invitation goes back to its own board.
        """
        with self._lock:
            invited = _same(token, self.invitation)
            phone = (self._find(earlier_token) or self._pair()) if invited else self._phone(token)
            if phone.sending and phone.device not in ("", device):
                raise Refused("Another phone is using this code. Scan the new one that the laptop shows.", 409)
            self._manager.board_for(phone.name)
            phone.device, phone.stream, phone.heard_s = device, stream, time.monotonic()
            return phone.token

    def receive(self, token: str, stream: str, codec: str, body: bytes) -> Json:
        """Passes video to the phone's board, and answers with what its screen should show."""
        upload, phone = read_upload(stream, codec, body), self._phone(token)
        if phone.stream is None:  # flickref has been started again since the phone joined
            self.join(token, "", "", stream)
        if stream != phone.stream:
            raise Refused("This camera has been opened on another page or phone.", 409)
        if not (board := self._board_of(phone)):
            raise Refused("This board was stopped on the laptop.", 409)
        phone.heard_s = time.monotonic()
        board.send(upload)
        version = board.version()
        if not phone.shown or phone.shown[0] != version:
            phone.shown = version, _screen(board)
        return phone.shown[1]

    def _pair(self) -> _Phone:
        if len(self._phones) >= MOST_BOARDS:
            raise Refused(f"{MOST_BOARDS} phones are paired already. Remove one on the laptop first.", 409)
        taken = {phone.name for phone in self._phones}
        phone = _Phone(next(name for n in count(1) if (name := f"Phone {n}") not in taken), self.invitation)
        self._keep([*self._phones, phone])
        self.renew_invitation()
        return phone

    def _keep(self, phones: list[_Phone]) -> None:
        self._store.remember(TOKENS, {phone.name: phone.token for phone in phones})
        self._phones = phones

    def _find(self, token: str) -> _Phone | None:
        return next((phone for phone in self._phones if _same(token, phone.token)), None)

    def _phone(self, token: str) -> _Phone:
        if phone := self._find(token):
            return phone
        raise Refused("This code no longer works. Scan the one that the laptop shows now.", 403)

    def _board_of(self, phone: _Phone) -> LiveBoard | None:
        return next((board for board in self._manager.boards() if board.address == phone.name), None)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _screen(board: LiveBoard) -> Json:
    summary, match = board.summary(), board.stored.result
    found = summary["activity"] in (Activity.READY, Activity.SHOT, Activity.BLOCKED)
    calibrated = last_of(Calibrated, board.recorder.earlier) if found else None
    return {
        "name": board.address,
        "found": found,
        "advice": summary["advice"],
        "lines": _lines(calibrated) if calibrated else [],
        "sides": [_side(match, side) for side in match.sides],
        "call": _call(match),
    }


def _side(match: Match, side: Side) -> Json:
    """`round` is how the round in play stands."""
    round_, running = words.open_round(match), ""
    if round_ and not (match.finished or match.practice):
        by_coins = match.game is Game.CARROM and side.discs
        running = (
            f"{match.now.left[side.id]} left"
            if by_coins
            else f"This {words.round_word(match)}: {round_.totals[side.id]}"
        )
    return {"name": side.name, "colour": side.colour, "score": words.score(match, side), "round": running}


def _call(match: Match) -> Json | None:
    """The latest call: who played and how it went, why, and what the players must do now."""
    if match.now.retaking:
        return {"headline": "", "reason": "", "todo": words.retake(match), "valid": True, "unsure": False}
    if not match.shots:
        return None
    shot = match.shots[-1]
    return {
        "headline": f"{words.seat_name(match, shot.seat)}: {shot.headline}.",
        "reason": shot.reason,
        "todo": match.now.todo,
        "valid": shot.valid,
        "unsure": shot.unsure,
    }


def _lines(calibrated: Calibrated) -> list[object]:
    """The board's outlines, as closed paths whose points are shares of the picture's width and height."""
    board, camera = calibrated.board, Camera.from_numbers(calibrated.camera)
    angles = np.linspace(0, 2 * np.pi, CIRCLE_POINTS, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    if isinstance(board, CrokinoleBoard):
        paths_mm = [radius_mm * circle for radius_mm in board.rings_mm]
    else:
        paths_mm = [board.edge_mm * circle / np.abs(circle).max(axis=1, keepdims=True)]
    return [((camera.to_px(path_mm) + 0.5) / camera.size_px).round(4).tolist() for path_mm in paths_mm]
