"""Decoding beside the analysis."""

import os
import queue
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, suppress

from referee.model.observed import Gap
from vision.frame import Frame

NICENESS = 5  # the decoder's threads together then get about as much of a contested core as the analysis


def read_ahead(items: Generator[Frame | Gap, None, None], most: int) -> Iterator[Frame | Gap]:
    """Runs a generator in a thread of its own, up to `most` items ahead. The thread ends when the reader stops."""
    ready: queue.Queue[Frame | Gap | Exception | None] = queue.Queue(most)
    unwanted = threading.Event()

    def fill() -> None:
        last = None
        _give_way()
        try:
            with closing(items):
                for item in items:
                    ready.put(item)
                    if unwanted.is_set():
                        return
        except Exception as error:
            last = error
        ready.put(last)

    thread = threading.Thread(target=fill, name="decoder", daemon=True)
    thread.start()
    try:
        while (item := ready.get()) is not None:
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        unwanted.set()
        while not ready.empty():
            ready.get()
        if not sys.is_finalizing():  # by then the thread can no longer run
            thread.join()


def _give_way() -> None:
    """Lowers this thread's priority. The analysis sets the pace, so decoding should take the time that it leaves."""
    if sys.platform == "linux":  # elsewhere, this would slow the whole process
        with suppress(OSError):
            os.nice(NICENESS)
