"""A copy of the whole data folder, which is itself a data folder."""

import shutil
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from flickref.store import Store
from flickref.store.database import FILE_NAME
from flickref.store.errors import explained
from referee.refusal import Refusal


def back_up(store: Store, target: Path) -> None:
    """Play may go on meanwhile. The folder takes its name only once it is whole."""
    target = target.resolve()
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise Refusal(f"{target} already exists, and was left as it is. Name a new folder for the backup.")
    if target.is_relative_to(store.folder.resolve()):
        raise Refusal("A backup inside the data folder would be lost with it. Name a folder elsewhere.")
    with explained(target.parent):
        unfinished = target.with_name(f"{target.name}.part-{uuid4().hex[:8]}")
        try:
            unfinished.mkdir(parents=True)
            store.database.copy_to(unfinished / FILE_NAME)
            for file in (*store.replays.folder.glob("*.zip"), *store.uploads_folder.glob("*/*")):
                copy = unfinished / file.relative_to(store.folder)
                copy.parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileNotFoundError):  # an old replay may just have made way
                    shutil.copy2(file, copy)
            with suppress(FileNotFoundError):
                target.rmdir()
            unfinished.rename(target)
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)
