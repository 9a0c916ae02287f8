"""Writing to the terminal: results go to standard output, messages and progress to standard error."""

import io
import json
import re
import shutil
import sys
import time
from collections.abc import Sequence
from typing import Self

REDRAW_S = 0.2  # often enough to look alive
LOG_EVERY_S = 10.0  # where standard error is a file, each update is a line that stays
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def prepare() -> None:
    """Lets standard output take any name. Redirected on Windows, it would have a code page that lacks most letters."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")


def plain(text: str) -> str:
    """Text without the control characters by which a name could drive the terminal."""
    return _CONTROLS.sub("?", text)


def say(message: str) -> None:
    print(plain(message), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False))


def table(rows: Sequence[Sequence[object]], indent: str = "") -> str:
    """Rows in columns. Numbers are set to the right."""
    cells = [[plain(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    numeric = [any(isinstance(cell, int | float) for cell in column) for column in zip(*rows, strict=True)]
    layout = "  ".join(f"{{:{'>' if right else '<'}{width}}}" for width, right in zip(widths, numeric, strict=True))
    return "\n".join(indent + layout.format(*row).rstrip() for row in cells)


class ProgressLine:
    """A line on standard error that shows how far some long work has got, and is wiped when it ends."""

    def __init__(self, label: str) -> None:
        self._label = plain(label)
        self._in_place = sys.stderr.isatty()
        self._every_s = REDRAW_S if self._in_place else LOG_EVERY_S
        self._began = self._shown = time.monotonic()
        self._width = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            self._draw("")

    def update(self, share: float | None, note: str = "") -> None:
        """Redraws the line if that is due. `share` runs from 0 to 1, and is None where the length is unknown."""
        now = time.monotonic()
        if now - self._shown < self._every_s:
            return
        self._shown = now
        parts = [self._label, note]
        if share:
            share = min(share, 1.0)
            parts += [f"{share:.0%}", f"{(now - self._began) * (1 - share) / share:.0f} s left"]
        line = "  ".join(filter(None, parts))
        if self._in_place:
            self._draw(line[1 - shutil.get_terminal_size().columns :])
        else:
            say(line)

    def _draw(self, line: str) -> None:
        # Spaces rather than escape codes, which older Windows consoles print as they are.
        print(f"\r{line:<{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(line)
