"""Recordings that arrive from a browser, a slice at a time."""

import os
import re
import shutil
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from flickref.store import Store
from flickref.store.errors import explained
from flickref.store.files import FileKind
from referee.model.refusal import Refusal

MOST_BYTES = 100 * 10**9  # four hours of a phone's 4K
SPARE_BYTES = 10**9  # left free, so that an upload never stops live play from being stored
LONGEST_NAME_BYTES = 200
ARRIVING = "arriving"
ABANDONED_S = 3600.0  # a phone may sleep for a while in mid-upload
MOST_ARRIVING = 8  # a page sends one file at a time
STALLED_S = 120.0  # when there are that many, one that has been silent for this long makes way
_UNFIT_FOR_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]')


class Uploads:
    """Uploaded recordings, each in a folder of its own. One may be deleted until a match uses it."""

    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.uploads_folder

    def begin(self, size_bytes: int) -> str:
        if size_bytes > MOST_BYTES:
            raise Refusal(f"The file is over the limit of {MOST_BYTES // 10**9} GB. Open it on the laptop by its path.")
        self.discard_abandoned()
        with explained(self._folder), self._store.together():
            if len(self._store.files.of_kind(FileKind.ARRIVING)) >= MOST_ARRIVING:
                self._discard_older(self._store.files.of_kind(FileKind.ARRIVING), STALLED_S)
            arriving = self._store.files.sizes(FileKind.ARRIVING)
            if len(arriving) >= MOST_ARRIVING:
                raise Refusal(f"{MOST_ARRIVING} recordings are being sent already. Try again when one has arrived.")
            to_come = sum(size - path.stat().st_size for path, size in arriving.items() if path.exists())
            self._require_space(size_bytes + max(0, to_come))
            path = self._folder / uuid4().hex / ARRIVING
            self._store.files.add(path, FileKind.ARRIVING, size_bytes)
            path.parent.mkdir(parents=True)
            path.touch()
        return path.parent.name

    def add(self, upload: str, offset: int, content: bytes) -> None:
        """Writes a slice of an upload at `offset` bytes. One that comes again is written over itself."""
        path = self._arriving(upload)
        promised_bytes = self._store.files.sizes(FileKind.ARRIVING).get(path, 0)
        if not 0 <= offset <= path.stat().st_size or offset + len(content) > promised_bytes:
            raise Refusal("A part of the upload went astray. Choose the file again.")
        try:
            with explained(self._folder), path.open("r+b") as file:
                self._require_space(len(content))
                file.seek(offset)
                file.write(content)
        except Refusal:
            self.discard(path)
            raise

    def finish(self, upload: str, name: str, modified_s: float | None = None) -> Path:
        """Gives a whole upload its name, and its path. `modified_s` is the Unix time of the user's own file."""
        if done := self._listed(upload, FileKind.UPLOAD):
            return done
        path = self._arriving(upload)
        name = _UNFIT_FOR_A_NAME.sub("_", name).encode()[-LONGEST_NAME_BYTES:].decode(errors="ignore").strip(". ")
        video = path.with_name(name if name not in ("", ARRIVING) else "recording")
        self._store.files.add(video, FileKind.UPLOAD)
        with explained(self._folder):
            if modified_s and 0 < modified_s < time.time():
                os.utime(path, (time.time(), modified_s))
            path.rename(video)
        self._store.files.forget(path)
        return video

    def finished(self, upload: str) -> Path:
        if path := self._listed(upload, FileKind.UPLOAD):
            return path
        raise Refusal("An earlier file of this upload is gone. Choose the files again.")

    def abandon(self, upload: str) -> None:
        if path := self._listed(upload, FileKind.ARRIVING):
            self.discard(path)

    def discard(self, video: Path) -> None:
        """Delete a recording only if it is a listed upload that no match uses."""
        if not self._store.uses(video) and self._store.files.remove(video):
            with suppress(OSError):  # someone has put a file of their own beside it
                video.parent.rmdir()

    def discard_abandoned(self, wanted: Collection[Path] | None = None) -> None:
        """Delete what stopped arriving long ago; and if the `wanted` uploads are given, the others too."""
        paths = self._store.files.of_kind(FileKind.ARRIVING)
        if wanted is not None:
            paths += [path for path in self._store.files.of_kind(FileKind.UPLOAD) if path not in wanted]
        self._discard_older(paths, ABANDONED_S)

    def _discard_older(self, paths: Iterable[Path], age_s: float) -> None:
        for path in paths:
            if not path.exists() or time.time() > max(path.stat().st_mtime, path.parent.stat().st_mtime) + age_s:
                self.discard(path)

    def _listed(self, upload: str, kind: FileKind) -> Path | None:
        return next((p for p in self._store.files.of_kind(kind) if p.parent.name == upload and p.is_file()), None)

    def _arriving(self, upload: str) -> Path:
        if path := self._listed(upload, FileKind.ARRIVING):
            return path
        raise Refusal("That upload has ended. Choose the file again.")

    def _require_space(self, size_bytes: int) -> None:
        if size_bytes + SPARE_BYTES > shutil.disk_usage(self._folder.parent).free:
            raise Refusal("The laptop's disk has no room for that file. Free some space, or open it by its path.")
