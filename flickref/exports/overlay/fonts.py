"""Writes text in any script that the system has a font for."""

import os
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from PIL import ImageDraw, ImageFont

Font = ImageFont.FreeTypeFont

FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "$WINDIR/Fonts",
    "$LOCALAPPDATA/Microsoft/Windows/Fonts",
)
FAVOURITES = ("seguisb", "arial bold", "notosans-bold", "liberationsans-bold", "dejavusans-bold")
UNASSIGNED = "\U0010fffd"  # a font draws this as it draws every letter that it lacks
PROBE_PX = 16
ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"


def width_px(text: str, size_px: float) -> float:
    return sum(font.getlength(run) for run, font in _runs(text, size_px))


def write(draw: ImageDraw.ImageDraw, left_px: float, middle_px: float, text: str, size_px: float, ink: str) -> None:
    for run, font in _runs(text, size_px):
        draw.text((left_px, middle_px + 0.36 * size_px), run, ink, font, "ls")
        left_px += font.getlength(run)


def wrapped(text: str, size_px: float, room_px: float, most_lines: int) -> list[str]:
    """Lines that fit the room, broken at spaces or hyphens. What is left over becomes an ellipsis."""
    lines: list[str] = []
    rest = " ".join(text.split())
    while width_px(rest, size_px) > room_px and len(rest) > 1:
        is_last = len(lines) == most_lines - 1
        end = 1
        while width_px(rest[: end + 1] + (ELLIPSIS if is_last else ""), size_px) <= room_px:
            end += 1
        if is_last:
            return [*lines, rest[:end].rstrip() + ELLIPSIS]
        end = max(rest.rfind(" ", 0, end + 1), rest.rfind("-", 0, end) + 1) or end
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return [*lines, rest]


def _runs(text: str, size_px: float) -> Iterator[tuple[str, Font]]:
    """Cuts text into runs of one font. A script keeps its spaces and marks, so that its letters join."""
    chosen: list[tuple[str, Path | None]] = []
    for letter in unicodedata.normalize("NFC", text):
        follows = chosen and (unicodedata.category(letter)[0] in "MZC" or ord(letter) > 0x24F)
        kept = follows and (unicodedata.category(letter)[0] == "C" or _has(chosen[-1][1], letter))
        chosen.append((letter, chosen[-1][1] if kept else _file_for(letter)))
    for file, letters in groupby(chosen, key=lambda choice: choice[1]):
        yield "".join(letter for letter, _ in letters), _font(file, size_px)


@cache
def _file_for(letter: str) -> Path | None:
    """The file of a system font that has this letter, or None for Pillow's own font."""
    return next((file for file in _files() if _has(file, letter)), None)


@cache
def _has(file: Path | None, letter: str) -> bool:
    with suppress(OSError):  # a damaged font, or one of bitmaps in other sizes
        font = _font(file, PROBE_PX)
        drawn, lacking = (font.getmask(each) for each in (letter, UNASSIGNED))
        return letter.isspace() or (drawn.getbbox() is not None and bytes(drawn) != bytes(lacking))
    return False


@lru_cache(maxsize=32)
def _font(file: Path | None, size_px: float) -> Font:
    font = ImageFont.truetype(file, size_px) if file else ImageFont.load_default(size_px)
    assert isinstance(font, Font)
    return font


@cache
def _files() -> list[Path]:
    def rank(file: Path) -> tuple[int, bool, bool, bool, str]:
        name = file.stem.lower()
        favourite = FAVOURITES.index(name) if name in FAVOURITES else len(FAVOURITES)
        unusual = any(word in name for word in ("italic", "oblique", "mono", "lastresort"))
        return favourite, unusual, "sans" not in name, "bold" not in name, name

    folders = (Path(os.path.expandvars(os.path.expanduser(folder))) for folder in FOLDERS)
    files = (file for folder in folders if folder.is_absolute() for file in folder.rglob("*"))
    return sorted((file for file in files if file.suffix.lower() in (".ttf", ".otf", ".ttc")), key=rank)
