"""Importing many matches, and making every summary again, without keeping anyone from scoring.

Each match is judged before the database is locked, and stored in a short transaction of its own. The work is done in
another process, since in a thread it would slow every request.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from flickref.exports.archive import import_match, read_archive
from flickref.matches.receipts import Receipt, once
from flickref.store import Store
from flickref.subprocesses import SPAWN, Priority, call_in_subprocess, running
from referee.model.refusal import Refusal

QUICK_BYTES = 2**19  # importing so little is quicker than starting a process
MOST_IMPORT_S = 1800.0
IMPORT_FAILED = "The import stopped unexpectedly. Import the same files again: no match is stored twice."

NamedFile = tuple[str, bytes]


def import_files(store: Store, key: str, files: Sequence[NamedFile]) -> Receipt:
    """A bad file is named, and the others are still imported. The receipt names the first match."""
    if known := store.answer(key):
        return Receipt(*known)
    if sum(len(content) for _, content in files) <= QUICK_BYTES:
        receipt = _import(store, files)
    else:
        receipt = call_in_subprocess(partial(_import_into, store.folder, files), MOST_IMPORT_S, IMPORT_FAILED)
    return once(store, key, lambda: receipt)


@contextmanager
def catching_up(store: Store) -> Iterator[None]:
    """After an upgrade, makes the summaries again in the background. Meanwhile the pages show the old ones."""
    if not (store.database.writable and store.summaries.outdated()):
        yield
        return
    ours, theirs = SPAWN.Pipe(duplex=False)
    store.summaries.waits_for_outdated = False
    with ours, running(partial(_catch_up, store.folder), theirs, Priority.AWAITED):
        yield


def _catch_up(folder: Path, _: Connection) -> None:
    with Store(folder) as store:
        store.summaries.catch_up()


def _import_into(folder: Path, files: Sequence[NamedFile]) -> Receipt:
    with Store(folder) as store:
        return _import(store, files)


def _import(store: Store, files: Sequence[NamedFile]) -> Receipt:
    said, ids = [], []
    for name, content in files:
        try:
            for match in read_archive(content):
                match_id, arrival = import_match(store, match)
                said.append(f"Match {match_id}: {arrival}.")
                ids.append(match_id)
        except Refusal as refusal:
            said.append(f"{name}: {refusal}")
    return Receipt(None, " ".join(said), next(iter(ids), None))
