"""The files that flickref has made in its data folder. It deletes no file that is not on this list."""

import os
from enum import StrEnum
from pathlib import Path

from flickref.store.database import Database


class FileKind(StrEnum):
    REPLAY = "replays"
    MADE_VIDEO = "made"
    ARRIVING = "arriving"  # an upload that is not whole yet
    UPLOAD = "upload"


class OwnFiles:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, path: Path, kind: FileKind, size_bytes: int = 0) -> None:
        """Lists a file as flickref's own, and the newest. Call it before making the file, so a kill leaves none out."""
        self._database.write("REPLACE INTO files VALUES (NULL, ?, ?, ?)", self._place(path), kind, size_bytes)

    def of_kind(self, kind: FileKind) -> list[Path]:
        """The listed files of one kind, the oldest first."""
        return list(self.sizes(kind))

    def sizes(self, kind: FileKind) -> dict[Path, int]:
        """The bytes that each file was listed with."""
        rows = self._database.rows("SELECT path, bytes FROM files WHERE kind = ? ORDER BY id", kind)
        return {self._database.folder / os.fsdecode(path): size_bytes for path, size_bytes in rows}

    def remove(self, path: Path) -> bool:
        """Delete a file if it is listed. One that can't go now, as Windows keeps one that is playing, stays listed."""
        if not self._database.rows("SELECT 1 FROM files WHERE path = ?", self._place(path)):
            return False
        try:
            path.unlink(missing_ok=True)
        except OSError:
            return False
        self.forget(path)
        return True

    def forget(self, path: Path) -> None:
        """Take a file off the list, so that it is never deleted."""
        self._database.write("DELETE FROM files WHERE path = ?", self._place(path))

    def trim(self, kind: FileKind, cap_bytes: int) -> None:
        """Deletes the oldest files of a kind until the rest fit in `cap_bytes`. The newest always stays."""
        query = """SELECT path, sum(bytes) OVER (ORDER BY id DESC) FROM files WHERE kind = ? ORDER BY id DESC"""
        for path, total_bytes in self._database.rows(query, kind)[1:]:
            if total_bytes > cap_bytes:
                self.remove(self._database.folder / os.fsdecode(path))

    def _place(self, path: Path) -> bytes:
        folder = self._database.folder
        return os.fsencode((path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix())
