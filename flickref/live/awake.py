"""Keeps the laptop and its screen awake while there is play."""

import time
from contextlib import ExitStack
from threading import Event

from wakepy import keep

from flickref.live.manager import BoardManager
from vision.sources import macos

QUIET_S = 3600.0  # with no shot for this long, the night is over and the laptop may sleep
CHECK_S = 0.5  # on Windows, Ctrl-C can't break a long wait


def stay_awake(manager: BoardManager, until: Event) -> None:
    """Keeps the laptop from sleeping while boards are in play. Returns once `until` is set."""
    with ExitStack() as held:
        awake = False
        while not until.wait(CHECK_S):
            macos.notice_cameras()
            playing = any(time.monotonic() < board.played_s + QUIET_S for board in manager.boards())
            if playing and not awake:
                held.enter_context(keep.presenting(on_fail="pass"))
            elif awake and not playing:
                held.close()
            awake = playing
