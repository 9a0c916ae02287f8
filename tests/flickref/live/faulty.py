"""Workers that go wrong. Each runs in a real process, so this module imports little."""

import os
import time

from flickref.live.messages import Ended, Handled


def work(address, start_t, pipe):
    pipe.send(Handled(start_t + 1))
    while address == "sound":
        time.sleep(0.05)
        pipe.send(Handled(start_t + 1))
    if start_t:
        pipe.send(Ended())
    elif address == "crashes":
        os._exit(1)
    elif address == "freezes in mid-message":
        os.write(pipe.fileno(), b"\0\0")
    time.sleep(60)
