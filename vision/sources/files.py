"""What a file is, going by its content: extensions lie."""

import re
from pathlib import Path

from referee.model.refusal import Refusal

SMALLEST_SIDE_PX = 32  # nothing can be made out in less, and later stages need not allow for it
_PHOTO = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8|BM.{4}\0\0\0\0|II\*\0|MM\0\*|RIFF.{4}WEBP|.{4}ftyp(hei[cxms]|mif[12]|avif)", re.DOTALL
)


def head_of(path: Path) -> bytes:
    """A file's first bytes. Refuses whatever is not a readable file with something in it."""
    try:
        if path.is_dir():
            raise Refusal(f"{path} is a folder. Name a file in it.")
        if path.exists() and not path.is_file():
            raise Refusal(f"{path} is a device or a pipe, not a file. For a camera, use `flickref watch`.")
        with path.open("rb") as file:
            head = file.read(32)
    except FileNotFoundError:
        raise Refusal(f"There is no file {path}. Check the name, and put it in quotes if it has spaces.") from None
    except OSError as error:
        raise Refusal(f"{path} can't be opened ({error.strerror}). Check that you may read it.") from None
    if not head:
        raise Refusal(f"{path} is empty. Copy it again from the camera or the phone.")
    return head


def is_photo(head: bytes) -> bool:
    return bool(_PHOTO.match(head))


def refuse_if_tiny(name: str, width: int, height: int) -> None:
    if min(width, height) < SMALLEST_SIDE_PX:
        raise Refusal(f"{name} is only {width} by {height} pixels, too small to show a board. Use the original.")
