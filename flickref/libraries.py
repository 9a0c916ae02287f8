"""Settings that make the native libraries cheap and quiet, in the command's process and in each board's."""

import os
import sys
from contextlib import suppress

# The libraries read these as they load.
LIBRARY_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",  # our matrices are tiny, and idle threads spin on cores that decoding needs
    "OPENCV_FOR_THREADS_NUM": "1",  # likewise
    "OPENCV_LOG_LEVEL": "ERROR",  # or each new try at a lost camera prints warnings
    "OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT": "3",  # Linux would wait 10 s for each picture from a hung camera
}
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # glibc's names and numbers
REUSED_BYTES = 16 * 2**20  # the largest block that is kept for reuse: a 1080p picture fits
SPARE_BYTES = 32 * 2**20


def configure_libraries() -> None:
    """Puts `LIBRARY_SETTINGS` in the environment. Call it before NumPy and OpenCV are imported."""
    for name, value in LIBRARY_SETTINGS.items():
        os.environ.setdefault(name, value)


def reuse_memory() -> None:
    """Has glibc keep freed pictures for reuse: getting memory back from the system can cost more than filling it."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # another C library
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(M_MMAP_THRESHOLD, REUSED_BYTES)
            mallopt(M_TRIM_THRESHOLD, SPARE_BYTES)
