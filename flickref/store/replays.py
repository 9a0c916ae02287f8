"""The pictures of live shots, kept for replay. Their disk use is capped, and no score depends on them."""

import io
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

from flickref.store.errors import StoreError, explained
from flickref.store.files import FileKind, OwnFiles

CAP_BYTES = 2 * 10**9  # about 700 shots: an evening on two boards
CLIP_FOLDER = "clip-1/"  # the format's version

Clip = list[tuple[float, bytes]]  # each frame's time on the log's clock, and its JPEG


class Replays:
    def __init__(self, folder: Path, files: OwnFiles, cap_bytes: int = CAP_BYTES) -> None:
        self.folder, self._files, self._cap_bytes = folder, files, cap_bytes

    def keep(self, match_id: str, shot_t: float, frames: Iterable[tuple[float, bytes]]) -> None:
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            write_clip(archive, frames)
        self._write(self._path(match_id, shot_t), content.getvalue())

    def frames(self, match_id: str, shot_t: float) -> Clip:
        """A shot's replay, as (seconds, JPEG). Empty if it was never kept, was cut short, or has been deleted."""
        with suppress(OSError, ValueError, zipfile.BadZipFile):
            return read_clip(self._path(match_id, shot_t))
        return []

    def has(self, match_id: str, shot_t: float) -> bool:
        return self._path(match_id, shot_t).is_file()

    def share(self, match_id: str, with_id: str, shot_times: Iterable[float], shift_s: float = 0.0) -> None:
        """Give a match that was cut from another, or joined to it, the replays of those shots."""
        for shot_t in shot_times:
            if frames := self.frames(match_id, shot_t):
                with suppress(StoreError):
                    self.keep(with_id, shot_t + shift_s, [(t + shift_s, jpeg) for t, jpeg in frames])

    def _write(self, path: Path, content: bytes) -> None:
        self._files.add(path, FileKind.REPLAY, len(content))
        with explained(self.folder):
            self.folder.mkdir(exist_ok=True)
            path.write_bytes(content)
        self._files.trim(FileKind.REPLAY, self._cap_bytes)

    def _path(self, match_id: str, shot_t: float) -> Path:
        return self.folder / f"{match_id}-{shot_t:.3f}.zip"


def write_clip(archive: zipfile.ZipFile, frames: Iterable[tuple[float, bytes]]) -> None:
    for name, jpeg in {f"{CLIP_FOLDER}{float(t)!r}.jpg": jpeg for t, jpeg in frames}.items():
        archive.writestr(name, jpeg)


def read_clip(file: Path | IO[bytes]) -> Clip:
    with zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if name.startswith(CLIP_FOLDER)]
        return sorted((float(Path(name).stem), archive.read(name)) for name in names)
