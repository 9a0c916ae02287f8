"""A photograph, as a viewer shows it."""

import io
import os
import warnings
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from calibration.arrays import Array
from referee.model.refusal import Refusal
from vision.sources.files import head_of, is_photo, refuse_if_tiny

MOST_PHOTO_PIXELS = 120_000_000  # above a phone's 108 megapixels
BAND_ROWS = 256  # converting a band at a time spares two whole copies of a large photo
_FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF"]


def load_photo(path: str | os.PathLike[str]) -> Array:
    """A photo file as upright 8-bit BGR. Raises `Refusal` if it can't be read."""
    path = Path(path)
    head = head_of(path)
    if not is_photo(head) and _is_video(path):
        raise Refusal(f'{path.name} is a video, not a photo. Use: flickref review "{path}"')
    with path.open("rb") as file:
        return _decode(file, path.name)


def decode_photo(data: bytes, name: str = "That file") -> Array:
    """A photo file's content as upright 8-bit BGR, (height, width, 3). Raises `Refusal` if it can't be read."""
    return _decode(io.BytesIO(data), name)


def save_photo(picture: Array, path: Path) -> None:
    """Write BGR in the format that the name's extension gives."""
    if path.suffix.lower() not in (".jpg", ".jpeg", ".png", ".webp"):
        raise Refusal(f"{path.name} can't be written in that format. End the name in .jpg, .png or .webp.")
    # OpenCV's own writing fails silently, and on Windows mangles names with accents.
    path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())


def _decode(file: BinaryIO, name: str) -> Array:
    too_large = f"{name} has more than {MOST_PHOTO_PIXELS // 10**6} megapixels. Scale it down, and try again."
    try:
        with warnings.catch_warnings(action="ignore"), _open(file) as image:  # of a size or a tag that does no harm
            if image.width * image.height > MOST_PHOTO_PIXELS:
                raise Refusal(too_large)
            refuse_if_tiny(name, *image.size)
            ImageOps.exif_transpose(image, in_place=True)
            return _bgr(image)
    except Refusal:
        raise
    except Image.DecompressionBombError:
        raise Refusal(too_large) from None
    except UnidentifiedImageError:
        raise Refusal(f"{name} is not a photo that can be read. Give a JPEG, PNG, HEIC, WebP or AVIF file.") from None
    except Exception as error:  # each of Pillow's decoders has its own ways to fail
        raise Refusal(f"{name} is damaged or was only partly copied. Copy it again.") from error


def _open(file: BinaryIO) -> Image.Image:
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        from pillow_heif import register_heif_opener  # slow to load, and few photos need it

        register_heif_opener()
        return Image.open(file, formats=["HEIF"])


def _bgr(image: Image.Image) -> Array:
    picture = np.empty((image.height, image.width, 3), np.uint8)
    for top in range(0, image.height, BAND_ROWS):
        band = image.crop((0, top, image.width, min(top + BAND_ROWS, image.height)))
        if band.mode.startswith("I"):  # Pillow would clip 16-bit grey rather than scale it
            band = Image.fromarray((np.asarray(band) >> 8).astype(np.uint8))
        picture[top : top + BAND_ROWS] = cv2.cvtColor(np.asarray(band.convert("RGB")), cv2.COLOR_RGB2BGR)
    return picture


def _is_video(path: Path) -> bool:
    from vision.sources.recording import Recording  # FFmpeg is slow to load, and only a mistake needs it

    try:
        Recording(path)
    except Refusal:
        return False
    return True
