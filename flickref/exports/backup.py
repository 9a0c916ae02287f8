"""A copy of the whole data folder, which is itself a data folder."""

import shutil
from contextlib import closing, suppress
from pathlib import Path
from uuid import uuid4

from flickref.store import Store, StoreError
from flickref.store.database import FILE_NAME, OWNER_ONLY, try_lock
from flickref.store.errors import explained
from flickref.store.files import FileKind
from referee.model.refusal import Refusal

MARKER = "unfinished-flickref-backup"  # a file that says whose the folder is, and is locked while the backup runs
LAST_PLACE = "last backup place"  # a setting


def back_up(store: Store, target: Path) -> None:
    """Copies the data folder to `target`, while play goes on. The copy takes that name only once it is whole."""
    target = target.resolve()
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise Refusal(f"{target} already exists, and was left as it is. Name a new folder for the backup.")
    if target.is_relative_to(store.folder.resolve()):
        raise Refusal("A backup inside the data folder would be lost with it. Name a folder elsewhere.")
    discard_killed_backups(store)
    _discard_killed(target.parent)
    with suppress(StoreError):  # a full disk is a good reason to back up
        if store.recall(LAST_PLACE) != str(target.parent):
            store.remember(LAST_PLACE, str(target.parent))
    with explained(target.parent):
        scratch = target.with_name(f"{target.name}.part-{uuid4().hex[:8]}")
        scratch.mkdir(parents=True)
        try:
            if not (lock := try_lock(scratch / MARKER)):
                raise Refusal("Another backup is starting in that place. Try again.")
            with closing(lock):
                _copy(store, scratch / "data")
                with suppress(FileNotFoundError):
                    target.rmdir()
                (scratch / "data").rename(target)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def discard_killed_backups(store: Store) -> None:
    if place := store.recall(LAST_PLACE):
        _discard_killed(Path(place))


def _discard_killed(place: Path) -> None:
    with suppress(StoreError), explained(place):
        for marker in place.glob(f"*.part-*/{MARKER}"):
            if lock := try_lock(marker):
                lock.close()
                shutil.rmtree(marker.parent, ignore_errors=True)


def _copy(store: Store, folder: Path) -> None:
    folder.mkdir(OWNER_ONLY)
    store.database.copy_to(folder / FILE_NAME)
    arriving = store.files.of_kind(FileKind.ARRIVING)
    for file in (*store.replays.folder.glob("*.zip"), *store.uploads_folder.rglob("*")):
        if file.is_file() and file not in arriving:
            copy = folder / file.relative_to(store.folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):  # an old replay may just have made way
                shutil.copy2(file, copy)
