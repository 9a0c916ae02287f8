"""The pictures of live shots, kept for replay. Their disk use is capped, and no score depends on them."""

import shutil
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from threading import Lock
from typing import IO

from flickref.store.errors import explained

CAP_BYTES = 2 * 10**9  # about 700 shots: an evening on two boards
CLIP_FOLDER = "clip-1/"  # the format's version

Clip = list[tuple[float, bytes]]  # each frame's time on the log's clock, and its JPEG


class Replays:
    def __init__(self, folder: Path, cap_bytes: int = CAP_BYTES) -> None:
        self.folder, self._cap_bytes = folder, cap_bytes
        self._turn = Lock()

    def keep(self, match_id: str, shot_t: float, frames: Iterable[tuple[float, bytes]]) -> None:
        path = self._path(match_id, shot_t)
        with self._turn, explained(self.folder):
            self.folder.mkdir(exist_ok=True)
            try:
                with zipfile.ZipFile(unfinished := self.folder / "unfinished", "w") as archive:
                    write_clip(archive, frames)
                unfinished.replace(path)
            finally:
                unfinished.unlink(missing_ok=True)
            trim(self.folder, self._cap_bytes)

    def frames(self, match_id: str, shot_t: float) -> Clip:
        """Empty if the replay was never kept, or has made way for newer ones."""
        with suppress(OSError, ValueError, zipfile.BadZipFile):
            return read_clip(self._path(match_id, shot_t))
        return []

    def share(self, match_id: str, with_id: str, shot_times: Iterable[float]) -> None:
        """Give a match that was cut from another the replays of its shots."""
        for shot_t in shot_times:
            with suppress(OSError):
                shutil.copy2(self._path(match_id, shot_t), self._path(with_id, shot_t))

    def _path(self, match_id: str, shot_t: float) -> Path:
        return self.folder / f"{match_id}-{shot_t:.3f}.zip"


def trim(folder: Path, cap_bytes: int) -> None:
    """Remove a folder's oldest files until the rest fit. The newest always stays."""
    files = sorted(((path.stat(), path) for path in folder.iterdir()), key=lambda file: -file[0].st_mtime_ns)
    for (_, path), total in zip(files[1:], list(accumulate(stat.st_size for stat, _ in files))[1:], strict=True):
        if total > cap_bytes:
            with suppress(OSError):  # Windows keeps a file that is being played; it goes next time
                path.unlink()


def write_clip(archive: zipfile.ZipFile, frames: Iterable[tuple[float, bytes]]) -> None:
    for name, jpeg in {f"{CLIP_FOLDER}{float(t)!r}.jpg": jpeg for t, jpeg in frames}.items():
        archive.writestr(name, jpeg)


def read_clip(file: Path | IO[bytes]) -> Clip:
    with zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if name.startswith(CLIP_FOLDER)]
        return sorted((float(Path(name).stem), archive.read(name)) for name in names)
