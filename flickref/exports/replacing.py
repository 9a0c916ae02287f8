"""Writing a file so that a full disk, a fault or a kill leaves the one that it replaces as it was."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Gives a path beside `target`, with the same name, to write to. Once that is whole, it takes `target`'s place."""
    if target.exists() and not target.is_file():  # a pipe or a terminal has nothing to lose; a folder fails by itself
        yield target
        return
    real = target.resolve()  # a link goes on pointing at the file
    try:
        if real.exists():
            real.open("ab").close()  # a rename would take no notice that it is read-only
        with TemporaryDirectory(dir=real.parent, prefix=".flickref-") as folder:
            yield (written := Path(folder, target.name))
            with written.open("ab") as file:
                os.fsync(file.fileno())
            if real.exists():
                shutil.copymode(real, written)
            written.replace(real)
    except OSError as fault:
        raise type(fault)(fault.errno, fault.strerror, str(target)) from fault
