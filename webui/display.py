"""Filters by which the templates write colours, times and addresses."""

import re
from base64 import b64encode
from datetime import date, datetime

import segno

DARK_INK, LIGHT_INK = "#14110d", "#ffffff"
COMMAND = r"[`:] ?flickref [a-z]+| --[a-z]"
LIGHT_COLOUR = 0.19  # the luminance at which both inks have the same contrast


def tint(colour: str) -> str:
    """The style that gives an element a side's "#rrggbb" colour as `--side`, and one to write on it as `--ink`."""
    channels = bytes.fromhex(colour[1:])
    red, green, blue = ((channel / 255) ** 2.2 for channel in channels)
    is_light = 0.2126 * red + 0.7152 * green + 0.0722 * blue > LIGHT_COLOUR
    return f"--side: #{channels.hex()}; --ink: {DARK_INK if is_light else LIGHT_INK}"


def clock(seconds: float) -> str:
    """83.4 as "1:23"."""
    minutes, second = divmod(max(0, int(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def day(when: date | str) -> str:
    when = datetime.fromisoformat(when) if isinstance(when, str) else when
    return f"{when.day} {when:%B %Y}"


def qr_code(url: str) -> str:
    """A QR code of the URL, as a data address for an <img>."""
    return segno.make_qr(url).svg_data_uri(light="#fff", omitsize=True)


def about_file(message: str, name: str) -> str:
    """A refusal that was written for the terminal too, without the file's folder or advice to run a command."""
    message = re.sub(rf"(?:[A-Z]:\\|/)[^\"]*?(?={re.escape(name)})", "", message)
    return " ".join(part for part in re.split(r"(?<=\.) (?=[A-Z])", message) if not re.search(COMMAND, part))


def inline(jpeg: bytes) -> str:
    """A JPEG as a data address, so that a whole replay comes in one request."""
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"


FILTERS = {function.__name__: function for function in (tint, clock, day, qr_code, about_file)} | {"zip": zip}
