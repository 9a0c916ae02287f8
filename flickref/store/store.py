"""The append-only match logs, and the remembered settings."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from platformdirs import user_data_path

from flickref.store.codec import BadEntry, decode, encode
from flickref.store.database import Database
from flickref.store.errors import NoSuchMatch, StoreError
from flickref.store.replays import Replays
from flickref.store.stored import Span, StoredMatch
from flickref.store.summaries import Summaries
from referee.log import Entry

CACHED_MATCHES = 16  # every live board's, and a few that are being looked at
_MATCH_ID = re.compile(r"[1-9][0-9]{0,15}")


class Store:
    """Any number of threads and processes may share the data. Each change is on the disk when its call returns."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        chosen = folder or os.environ.get("FLICKREF_DATA") or user_data_path("flickref", appauthor=False)
        self.folder = Path(chosen).expanduser().absolute()
        self.database = Database(self.folder)
        self.replays = Replays(self.folder / "replays")
        self.uploads_folder = self.folder / "recordings"
        self.summaries = Summaries(self.database, lambda match_id: self._read(match_id, None))
        self._cache: dict[str, StoredMatch] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def claim(self) -> None:
        """Become the one process that referees live play with this data, until closed."""
        self.database.claim()

    def together(self) -> AbstractContextManager[object]:
        """Changes made inside are stored all or not at all. Other writers wait, so keep it short."""
        return self.database.writing()

    def create(
        self,
        entries: Iterable[Entry],
        source: str = "",
        video: Path | None = None,
        started: datetime | None = None,
        uid: str | None = None,
        span_s: Span | None = None,
    ) -> str:
        when = (started or datetime.now().astimezone()).isoformat(timespec="seconds")
        row = uid or uuid4().hex, when, source.encode(errors="replace").decode(), video and self._place(video)
        with self.database.writing() as connection:
            query = "INSERT INTO matches (uid, started, source, video, from_s, to_s) VALUES (?, ?, ?, ?, ?, ?)"
            made = connection.execute(query, (*row, *(span_s or (None, None))))
            self.append(str(made.lastrowid), *entries)
        return str(made.lastrowid)

    def append(self, match_id: str, *entries: Entry) -> None:
        texts = [json.dumps(encode(entry), separators=(",", ":")) for entry in entries]
        with self.database.writing() as connection:
            length = self._row(match_id)[-1]
            rows = ((match_id, position, text) for position, text in enumerate(texts, length))
            connection.executemany("INSERT INTO entries VALUES (?, ?, ?)", rows)
            connection.execute("DELETE FROM summaries WHERE match_id = ?", (match_id,))

    def load(self, match_id: str) -> StoredMatch:
        """The same object for as long as the match is unchanged, so that it is replayed once."""
        with self.database.turn:
            match = self._read(match_id, self._cache.get(match_id))
            if not self.database.in_transaction:  # whose entries may yet be rolled back
                self._cache.pop(match_id, None)
                self._cache[match_id] = match
                if len(self._cache) > CACHED_MATCHES:
                    del self._cache[next(iter(self._cache))]
        return match

    def find(self, uid: str) -> str | None:
        return next((str(id_) for (id_,) in self.database.rows("SELECT id FROM matches WHERE uid = ?", uid)), None)

    def delete(self, match_id: str) -> None:
        """Take a match out of the lists and the standings. Its log stays, so that `restore` can undo this."""
        self._set(match_id, "deleted", True)

    def restore(self, match_id: str) -> None:
        self._set(match_id, "deleted", False)

    def move_video(self, match_id: str, video: Path) -> None:
        self._set(match_id, "video", self._place(video))

    def end_span(self, match_id: str, to_s: float) -> None:
        self._set(match_id, "to_s", to_s)

    def uses(self, video: Path) -> bool:
        return bool(self.database.rows("SELECT 1 FROM matches WHERE video = ?", self._place(video)))

    def players(self) -> list[str]:
        """Every player's name, the most recent first."""
        return self.summaries.players()

    def remember(self, key: str, value: object) -> None:
        with self.database.writing() as connection:
            connection.execute("REPLACE INTO settings VALUES (?, ?)", (key, json.dumps(value)))

    def recall(self, key: str, default: object = None) -> Any:  # noqa: ANN401
        rows = self.database.rows("SELECT value FROM settings WHERE key = ?", key)
        return json.loads(rows[0][0]) if rows else default

    def _place(self, video: Path) -> bytes:
        """An uploaded recording is found from the data folder, so that it still is in a copy of that folder."""
        return os.fsencode(video.relative_to(self.folder) if video.is_relative_to(self.folder) else video)

    def _set(self, match_id: str, column: str, value: object) -> None:
        with self.database.writing() as connection:
            self._row(match_id)
            connection.execute(f"UPDATE matches SET {column} = ? WHERE id = ?", (value, match_id))

    def _row(self, match_id: str) -> Any:  # noqa: ANN401
        query = """SELECT uid, started, source, video, from_s, to_s, deleted,
                   (SELECT coalesce(max(position) + 1, 0) FROM entries WHERE match_id = id) FROM matches WHERE id = ?"""
        if not (_MATCH_ID.fullmatch(match_id) and (rows := self.database.rows(query, match_id))):
            raise NoSuchMatch(match_id)
        return rows[0]

    def _read(self, match_id: str, known: StoredMatch | None) -> StoredMatch:
        uid, started, source, video, from_s, to_s, deleted, length = self._row(match_id)
        log = known.log if known else ()
        if length > len(log):
            query = "SELECT entry FROM entries WHERE match_id = ? AND position >= ? ORDER BY position"
            try:
                log += tuple(decode(json.loads(text)) for (text,) in self.database.rows(query, match_id, len(log)))
            except (BadEntry, ValueError) as fault:
                raise StoreError(f"Match {match_id} is damaged, or needs a newer flickref. {fault}") from None
        path = self.folder / os.fsdecode(video) if video else None
        span_s = None if to_s is None else (from_s, to_s)
        match = StoredMatch(match_id, uid, datetime.fromisoformat(started), source, path, span_s, bool(deleted), log)
        return known if known and known == match else match
