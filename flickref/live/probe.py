"""A first look through a camera that no board is using."""

import time
from dataclasses import dataclass
from functools import partial

from calibration.find import find_board
from calibration.fit import BoardNotFound
from flickref.live.pictures import jpeg
from flickref.subprocesses import call_in_subprocess
from referee.board import Game
from referee.refusal import Refusal
from vision.sources.live import open_live

PATIENCE_S = 6.0  # for the first picture; a camera counts as silent after 2
MOST_S = 30.0
THUMBNAIL_SIDE_PX = 640
NO_ANSWER = "This camera gave no picture. Check its cable, or its address and its Wi-Fi."


@dataclass(frozen=True)
class CameraProbe:
    jpeg: bytes | None = None
    game: Game | None = None  # of the board that it shows
    trouble: str | None = None


def probe_camera(address: str) -> CameraProbe:
    try:
        return call_in_subprocess(partial(_probe, address), MOST_S, NO_ANSWER)
    except Refusal as refusal:
        return CameraProbe(trouble=str(refusal))


def _probe(address: str) -> CameraProbe:
    with open_live(address) as source:
        deadline_s = time.monotonic() + PATIENCE_S
        while not (frame := source.latest):
            if time.monotonic() > deadline_s:
                return CameraProbe(trouble=source.health.trouble or NO_ANSWER)
            time.sleep(0.1)
    try:
        game = find_board(frame.colour()).board.game
    except BoardNotFound:
        game = None
    return CameraProbe(jpeg(frame, THUMBNAIL_SIDE_PX), game)
