"""Recordings that arrive from a browser, a slice at a time."""

import re
import shutil
from pathlib import Path
from uuid import uuid4

from flickref.store.errors import explained
from referee.refusal import Refusal

MOST_BYTES = 100 * 10**9  # four hours of a phone's 4K
SPARE_BYTES = 10**9  # left free, so that an upload never stops live play from being stored
LONGEST_NAME_BYTES = 200
ARRIVING = "arriving"
_UNFIT_FOR_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]')


class Uploads:
    """Each recording keeps its own name, in a folder of its own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def begin(self, size_bytes: int) -> str:
        if size_bytes > MOST_BYTES:
            raise Refusal(f"The file is over the limit of {MOST_BYTES // 10**9} GB. Open it on the laptop by its path.")
        with explained(self._folder):
            self._check_room(size_bytes)
            upload = uuid4().hex
            (self._folder / upload).mkdir(parents=True)
            (self._folder / upload / ARRIVING).touch()
        return upload

    def add(self, upload: str, offset: int, content: bytes) -> None:
        path = self._arriving(upload)
        if offset != path.stat().st_size or offset + len(content) > MOST_BYTES:
            raise Refusal("A part of the upload went astray. Choose the file again.")
        with explained(self._folder), path.open("ab") as file:
            self._check_room(len(content))
            file.write(content)

    def finish(self, upload: str, name: str) -> Path:
        path = self._arriving(upload)
        name = _UNFIT_FOR_A_NAME.sub("_", name).encode()[-LONGEST_NAME_BYTES:].decode(errors="ignore").strip(". ")
        with explained(self._folder):
            return path.rename(path.with_name(name or "recording"))

    def abandon(self, upload: str) -> None:
        self.discard(self._arriving(upload))

    def discard(self, video: Path) -> None:
        """Remove a recording if it is a copy that was uploaded, and never a user's own file."""
        if video.parent.parent == self._folder:
            shutil.rmtree(video.parent, ignore_errors=True)

    def _arriving(self, upload: str) -> Path:
        if not (re.fullmatch("[0-9a-f]{32}", upload) and (path := self._folder / upload / ARRIVING).is_file()):
            raise Refusal("That upload has ended. Choose the file again.")
        return path

    def _check_room(self, size_bytes: int) -> None:
        if size_bytes + SPARE_BYTES > shutil.disk_usage(self._folder.parent).free:
            raise Refusal("The laptop's disk has no room for that file. Free some space, or open it by its path.")
