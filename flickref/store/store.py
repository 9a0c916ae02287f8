"""The stored matches. Each has an append-only log; its score and rulings are computed from that."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from platformdirs import user_data_path

from flickref.store.codec import BadEntry, decode, encode
from flickref.store.credits import Credits
from flickref.store.database import FILE_NAME, Database
from flickref.store.edits import Edits
from flickref.store.errors import NoSuchMatch, StoreError
from flickref.store.events import EventTable, Pairing
from flickref.store.files import OwnFiles
from flickref.store.players import PlayerTable
from flickref.store.replays import Replays
from flickref.store.seasons import SeasonTable
from flickref.store.stored import Span, StoredMatch
from flickref.store.summaries import Summaries, foresee
from flickref.store.tables import RememberedTables
from referee.model.log import Entry, Names
from referee.model.names import name_key, numbered_names
from referee.model.refusal import Refusal

CACHED_MATCHES = 32  # every live board's, and a few that are being looked at
MOST_FORESEEN = 2000  # entries; those of a change that is refused are never stored
LONGEST_KEY = 200
_MATCH_ID = re.compile(r"[1-9][0-9]{0,15}")


class _Rehearsed(Exception):
    pass


class Store:
    """Any number of threads and processes may share the data. Each change is on the disk when its call returns."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        chosen = folder or os.environ.get("FLICKREF_DATA") or user_data_path("flickref", appauthor=False)
        self.folder = Path(chosen).expanduser().absolute()
        self.database = Database(self.folder)
        self.files = OwnFiles(self.database)
        self.replays = Replays(self.folder / "replays", self.files)
        self.uploads_folder = self.folder / "recordings"
        self.players = PlayerTable(self.database)
        self.events = EventTable(self.database)
        self.seasons = SeasonTable(self.database)
        self.tables = RememberedTables(self.database)
        self.edits = Edits(self.database)
        self.summaries = Summaries(self.database, self.players, self.load)
        self.credits = Credits(self.database, self.players, self.summaries)
        # Called at the end of each person's change, with the pairings that it touched. It may refuse the change, and
        # gives a sentence on what else follows from it, or "". The club sets it, since it knows an event's rules.
        self.event_guard: Callable[[list[Pairing]], str] = lambda _: ""
        self._cache: dict[str, StoredMatch] = {}
        self._appended: set[str] = set()  # the matches whose logs have grown in the latest transaction
        self._foreseen: dict[str, Entry] = {}  # the entries that are about to be stored, by their JSON
        self.database.before_commit = self._write_derived
        self.database.after_commit = self._appended.clear
        self.database.after_rollback = self._forget_appended
        self.credits.write_changed()  # after an upgrade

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

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """Changes made inside are seen there, and then rolled back."""
        with suppress(_Rehearsed), self.together():
            yield
            raise _Rehearsed

    def once(self, key: str, write: Callable[[], Any]) -> Any:  # noqa: ANN401
        """Make a write in one transaction, unless one with this key was made. Gives its answer, which must be JSON."""
        if not (0 < len(key) <= LONGEST_KEY and key.isascii()):
            raise Refusal("The request has no usable key. Load the page again.")
        with self.together():
            if (known := self.answer(key)) is not None:
                return known
            answer = write()
            self.database.write("INSERT INTO writes VALUES (?, ?)", key, json.dumps(answer))
            return answer

    def answer(self, key: str) -> Any:  # noqa: ANN401
        """What the write with this key answered, or None if it has not been made."""
        return json.loads(self.database.value("SELECT answer FROM writes WHERE key = ?", key) or "null")

    def require_consistent(self) -> None:
        """Refuse the transaction if it has put one player in two seats, or twice in an event."""
        if match_id := self.summaries.with_a_player_twice():
            raise Refusal(f"Both played in match {match_id}, so they can't be one person. Mend its names first.")
        if event := self.events.with_a_player_twice():
            raise Refusal(f"Both are entered in {event}, so they can't be one person. Take one off its list first.")

    def create(
        self,
        entries: Iterable[Entry],
        source: str = "",
        video: Path | None = None,
        started: datetime | None = None,
        uid: str | None = None,
        span_s: Span | None = None,
        *,
        fingerprint: str | None = None,
        more_videos: Sequence[Path] = (),
        counted: bool = True,
        imported: bool = False,
        deleted: bool = False,
        replaced_by: str | None = None,
        pairing_id: int | None = None,
        series_id: str | None = None,
    ) -> str:
        columns = self._columns(
            uid=uid or uuid4().hex,
            started=started or datetime.now().astimezone(),
            source=source.encode(errors="replace").decode(),
            videos=(video, *more_videos) if video else (),
            span_s=span_s,
            fingerprint=fingerprint,
            counted=counted,
            imported=imported,
            deleted=deleted,
            replaced_by=replaced_by,
            pairing_id=pairing_id,
            series_id=series_id,
        )
        with self.together():
            query = f"INSERT INTO matches ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
            match_id = self.database.write(query, *columns.values())
            log_id = self.database.write("INSERT INTO logs (match_id) VALUES (?)", match_id)
            self.database.write("UPDATE matches SET log_id = ? WHERE id = ?", log_id, match_id)
            self.append(str(match_id), *entries)
        return str(match_id)

    def foresee(self, log: Sequence[Entry], *entries: Entry) -> None:
        """Judge a stored log with these entries after it, before the transaction that will store them.

        Other writers then don't wait for the replay. If the log has changed by then, it is simply judged again.
        """
        texts = [_to_json(entry) for entry in entries]
        with suppress(BadEntry, ValueError):
            foreseen = {text: decode(json.loads(text)) for text in texts}
            self._foreseen = (self._foreseen if len(self._foreseen) < MOST_FORESEEN else {}) | foreseen
            foresee((*log, *map(foreseen.__getitem__, texts)))

    def append(self, match_id: str, *entries: Entry) -> None:
        with self.database.writing() as connection:
            log_id, length = self._row(match_id)[:2]
            self._appended.add(match_id)
            for position, entry in enumerate(entries, length):
                connection.execute("INSERT INTO entries VALUES (?, ?, ?)", (log_id, position, _to_json(entry)))
                for place, name in enumerate(numbered_names(entry.names) if isinstance(entry, Names) else ()):
                    if name_key(name):
                        row = log_id, position, place, self.players.find_or_add(name)
                        connection.execute("INSERT INTO named VALUES (?, ?, ?, ?)", row)
            self.summaries.invalidate(match_id)

    def replace_log(self, match_id: str, entries: Iterable[Entry]) -> None:
        """Give a match a new log. The old one is kept, for Undo."""
        with self.together():
            marks = self.hand_marks(match_id)
            self.update(match_id, log_id=self.database.write("INSERT INTO logs (match_id) VALUES (?)", match_id))
            self.append(match_id, *entries)
            self.keep_hand_marks(match_id, marks)

    def keep_hand_marks(self, match_id: str, marks: object) -> None:
        """Note where a person marked the board in a match's recording, as JSON. It goes with the log, through Undo."""
        if marks is not None:
            self.remember(f"hand marks of log {self._row(match_id)[0]}", marks)

    def hand_marks(self, match_id: str) -> object:
        return self.recall(f"hand marks of log {self._row(match_id)[0]}")

    def update(self, match_id: str, **facts: object) -> None:
        """Change what `StoredMatch` holds beside the log, by the names of its fields."""
        with self.together():
            self._row(match_id)
            self.edits.change("matches", int(match_id), **self._columns(**facts))

    def load(self, match_id: str) -> StoredMatch:
        """The same object for as long as the match is unchanged, so that it is replayed once."""
        with self.database.lock:
            match = self._read(match_id, self._cache.pop(match_id, None))
            self._cache[match_id] = match
            if len(self._cache) > CACHED_MATCHES:
                del self._cache[next(iter(self._cache))]
        return match

    def find(self, uid: str) -> str | None:
        return self.database.value("SELECT CAST(id AS TEXT) FROM matches WHERE uid = ?", uid)

    def with_fingerprint(self, fingerprint: str) -> list[str]:
        """The matches that stand from a recording."""
        query = "SELECT id FROM matches WHERE fingerprint = ? AND NOT deleted AND replaced_by IS NULL ORDER BY id"
        return [str(id_) for (id_,) in self.database.rows(query, fingerprint)]

    def uses(self, video: Path) -> bool:
        query = "SELECT 1 FROM matches WHERE video = ? OR instr(more_videos, ?)"
        return bool(self.database.rows(query, os.fsencode(self._place(video)), json.dumps(self._place(video))))

    def recorded_in(self, file: Path) -> str | None:
        """A match whose recording is this file, by whatever path or link."""
        if not file.is_file():
            return None
        query = "SELECT min(id), video, more_videos FROM matches WHERE video NOT NULL GROUP BY video, more_videos"
        for match_id, video, more_videos in self.database.rows(query):
            for place in (os.fsdecode(video), *json.loads(more_videos)):
                with suppress(OSError):
                    if file.samefile(self.folder / place):
                        return str(match_id)
        return None

    def is_own(self, file: Path) -> bool:
        """Whether a file is the database, one of its journals, or in a folder that flickref fills."""
        with suppress(ValueError, IndexError):
            first = file.resolve().relative_to(self.folder.resolve()).parts[0]
            return first.startswith(FILE_NAME) or first in (self.replays.folder.name, self.uploads_folder.name)
        return False

    def keep_photo(self, match_id: str, round_id: int, jpeg: bytes) -> None:
        self.database.write("REPLACE INTO photos VALUES (?, ?, ?)", self._row(match_id)[0], round_id, jpeg)

    def photo(self, match_id: str, round_id: int) -> bytes | None:
        query = "SELECT jpeg FROM photos WHERE log_id = ? AND round_id = ?"
        return self.database.value(query, self._row(match_id)[0], str(round_id))  # as text, it may be of any size

    def rounds_with_photos(self, match_id: str) -> set[int]:
        rows = self.database.rows("SELECT round_id FROM photos WHERE log_id = ?", self._row(match_id)[0])
        return {round_id for (round_id,) in rows}

    def remember(self, key: str, value: object) -> None:
        self.database.write("REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    def recall(self, key: str, default: object = None) -> Any:  # noqa: ANN401
        text = self.database.value("SELECT value FROM settings WHERE key = ?", key)
        return default if text is None else json.loads(text)

    def _write_derived(self) -> None:
        self.summaries.write_changed()
        self.credits.write_changed()

    def _decoded(self, text: str) -> Entry:
        foreseen = self._foreseen.pop(text, None)
        return foreseen or decode(json.loads(text))

    def _forget_appended(self) -> None:
        while self._appended:
            self._cache.pop(self._appended.pop(), None)

    def _place(self, video: Path) -> str:
        """An uploaded recording is found from the data folder, so that it still is in a copy of that folder."""
        return str(video.relative_to(self.folder) if video.is_relative_to(self.folder) else video)

    def _columns(self, **facts: Any) -> dict[str, object]:  # noqa: ANN401
        if "started" in facts:
            facts["started"] = facts["started"].isoformat(timespec="seconds")
        if "span_s" in facts:
            facts["from_s"], facts["to_s"] = facts.pop("span_s") or (None, None)
        if "videos" in facts:
            places = [self._place(video) for video in facts.pop("videos")]
            facts["video"], facts["more_videos"] = os.fsencode(places[0]) if places else None, json.dumps(places[1:])
        if facts.get("replaced_by"):
            facts["replaced_by"] = int(facts["replaced_by"])
        return facts

    def _row(self, match_id: str) -> Any:  # noqa: ANN401
        query = """SELECT log_id, (SELECT coalesce(max(position) + 1, 0) FROM entries e WHERE e.log_id = m.log_id),
                   uid, started, source, video, more_videos, from_s, to_s, deleted, CAST(replaced_by AS TEXT), counted,
                   fingerprint, pairing_id, CAST(series_id AS TEXT), imported FROM matches m WHERE id = ?"""
        if not (_MATCH_ID.fullmatch(match_id) and (rows := self.database.rows(query, match_id))):
            raise NoSuchMatch(match_id)
        return rows[0]

    def _read(self, match_id: str, known: StoredMatch | None) -> StoredMatch:
        log_id, length, uid, started, source, video, more_videos, *rest = self._row(match_id)
        from_s, to_s, deleted, replaced_by, counted, fingerprint, pairing_id, series_id, imported = rest
        log = known.log if known and known.revision == log_id else ()
        if length > len(log):
            query = "SELECT entry FROM entries WHERE log_id = ? AND position >= ? ORDER BY position"
            try:
                texts = self.database.rows(query, log_id, len(log))
                log += tuple(self._decoded(text) for (text,) in texts)
            except (BadEntry, ValueError) as fault:
                raise StoreError(f"Match {match_id} is damaged, or needs a newer flickref. {fault}") from None
        match = StoredMatch(
            id=match_id,
            uid=uid,
            started=datetime.fromisoformat(started),
            source=source,
            video=self.folder / os.fsdecode(video) if video else None,
            span_s=None if to_s is None else (from_s, to_s),
            deleted=bool(deleted),
            log=self._with_present_names(log_id, log),
            revision=log_id,
            replaced_by=replaced_by,
            counted=bool(counted),
            imported=bool(imported),
            fingerprint=fingerprint,
            more_videos=tuple(self.folder / place for place in json.loads(more_videos)),
            pairing_id=pairing_id,
            series_id=series_id,
        )
        return known if known and known == match else match

    def _with_present_names(self, log_id: int, log: tuple[Entry, ...]) -> tuple[Entry, ...]:
        query = """SELECT position, place, person.name FROM named JOIN players ON players.id = player_id
                   JOIN players person ON person.id = players.person WHERE log_id = ? AND position < ?"""
        for position, place, name in self.database.rows(query, log_id, len(log)):
            entry = log[position]
            if isinstance(entry, Names) and entry.names[place] != name:
                names = (*entry.names[:place], name, *entry.names[place + 1 :])
                log = (*log[:position], replace(entry, names=names), *log[position + 1 :])
        return log


def _to_json(entry: Entry) -> str:
    return json.dumps(encode(entry), separators=(",", ":"))
