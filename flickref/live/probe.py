"""A first look through a camera that no board is using."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial

from calibration.find import find_board
from calibration.fit import BoardNotFound
from flickref.jpegs import jpeg
from flickref.subprocesses import call_in_subprocess
from referee.model.board import Game
from referee.model.refusal import Refusal
from vision.sources.live import open_live
from vision.sources.macos import ANSWER_S
from vision.sources.stream import OPEN_S, READ_S

PATIENCE_S = OPEN_S + READ_S + 1  # for the first picture
RETRYING_S = 3.0  # once a try has failed; a camera that has just been let go is busy for a moment
MOST_S = ANSWER_S + PATIENCE_S + 20
POLL_S = 0.1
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
    with open_live(address) as source, ThreadPoolExecutor(1) as reader:
        first, began_s = reader.submit(next, source, None), time.monotonic()
        while not wait([first], POLL_S).done:
            if time.monotonic() > began_s + (RETRYING_S if source.failure else PATIENCE_S):
                source.close()
    if not (frame := source.latest):
        return CameraProbe(trouble=source.failure or NO_ANSWER)
    try:
        game = find_board(frame.colour()).board.game
    except BoardNotFound:
        game = None
    return CameraProbe(jpeg(frame, THUMBNAIL_SIDE_PX), game)
