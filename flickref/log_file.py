"""flickref's own log, in the data folder. Modules write to it through `logging.getLogger(__name__)`."""

import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

NAME = "flickref.log"
MOST_BYTES = 500_000  # in it, and in the one before it
PACKAGES = ("flickref", "webui", "vision", "calibration")
_FORMAT = "%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"
_ADDRESS = re.compile(r"\b([a-z][a-z0-9+]*://)\S+", re.IGNORECASE)  # any part of one may hold a password
_SOURCE_FOLDERS = re.compile(rf'(?<=File ")[^"]*[\\/](?=(?:{"|".join(PACKAGES)}|referee|site-packages)[\\/])')
_PATH = re.compile(r"""(?<![\w/.:])(?:[A-Za-z]:)?[\\/]{1,2}[^\s\\/"'][^"'\n]*""")
_MEDIA_FILE = re.compile(r"[^\s\"']+\.(?:mp4|m4v|mov|mkv|webm|avi|mts|ts|zip|jpe?g|png|heic)\b", re.IGNORECASE)

_handler: logging.FileHandler | None = None


class _LogFileHandler(RotatingFileHandler):
    def format(self, record: logging.LogRecord) -> str:
        return _ADDRESS.sub(r"\1…", super().format(record))

    def emit(self, record: logging.LogRecord) -> None:
        """Writes a record and closes the file, since Windows can't rotate one that another process holds open."""
        super().emit(record)
        with suppress(OSError):
            if self.stream:
                self.stream.close()
        self.stream = None

    def handleError(self, record: logging.LogRecord) -> None:
        """Ignores a failed write: a full disk or a missing folder is reported by whatever else needs it."""


def start(data_folder: Path, rotate: bool = True) -> None:
    """Sends this process's log to the file in the data folder. Only the main process may `rotate` it."""
    global _handler
    most_bytes = MOST_BYTES if rotate else 0
    handler = _LogFileHandler(data_folder / NAME, "a", most_bytes, 1, "utf-8", delay=True, errors="replace")
    handler.setFormatter(logging.Formatter(_FORMAT))
    for logger in map(logging.getLogger, PACKAGES):
        if _handler:
            logger.removeHandler(_handler)
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
    _handler = handler


def folder() -> Path | None:
    return Path(_handler.baseFilename).parent if _handler else None


def redacted(data_folder: Path, names: Iterable[str]) -> str:
    """The log, fit to be passed on: without these names, and without addresses, paths and names of recordings."""
    text = ""
    for name in (f"{NAME}.1", NAME):
        with suppress(OSError):
            text += (data_folder / name).read_text("utf-8", errors="replace")
    text = _MEDIA_FILE.sub("<file>", _PATH.sub("<path>", _SOURCE_FOLDERS.sub("", text)))
    words = sorted({word for name in names for word in (name, *name.split())}, key=len, reverse=True)
    if not words:
        return text
    return re.sub(rf"(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)", "<name>", text, flags=re.IGNORECASE)
