"""The text that names a live source: a camera's number, name or key, a stream's URL, or a file."""

import os
import re
from enum import Enum, auto
from urllib.parse import urlsplit

from referee.refusal import Refusal

SCHEMES = ("rtsp", "rtsps", "http", "https", "rtmp")
_CAMERA = re.compile(r"\d+|/dev/video\d+|.* #[0-9a-f]{6}")
_LIKE_A_FILE = re.compile(r"[/\\]|\.[a-z]\w{1,3}$", re.IGNORECASE)
_LIKE_A_STREAM = re.compile(r"://|^([^\s/]+@)?\d+(\.\d+){3}([:/]|$)")
_PASSWORD = re.compile(r"^((?:\w+://)?+[^:/]*:).*@", re.DOTALL)  # to the last @, since a password may hold one
_SECRET_SETTING = re.compile(r"((?:pass|pwd|pw|token|key|auth|secret)\w*=)[^&]*", re.IGNORECASE)


class Kind(Enum):
    CAMERA = auto()
    STREAM = auto()
    FILE = auto()


def kind_of(address: str) -> Kind:
    if _CAMERA.fullmatch(address):
        return Kind.CAMERA
    if os.path.exists(address):
        return Kind.FILE
    if _LIKE_A_STREAM.search(address):
        return Kind.STREAM
    return Kind.FILE if _LIKE_A_FILE.search(address) else Kind.CAMERA


def shown(address: str) -> str:
    """The address without its password, fit to show, log and store."""
    if kind_of(address) is not Kind.STREAM:
        return address
    return _SECRET_SETTING.sub(r"\1***", _PASSWORD.sub(r"\1***@", address))


def stream_url(address: str) -> str:
    """The URL as FFmpeg takes it. Refuses one that can never work."""
    scheme, _, rest = address.strip().partition("://")
    if scheme.lower() not in SCHEMES:
        raise Refusal(
            f"{shown(address)} is not a stream's address. Start it with http:// or rtsp://, as the app shows."
        )
    url = f"{scheme.lower()}://{rest}"  # a phone's keyboard starts with a capital
    try:
        parts = urlsplit(url)
        if parts.hostname and parts.port != 0 and url.isprintable():
            return url
    except ValueError:
        pass
    raise Refusal(
        f"{shown(address)} has no usable host and port. Check it, and in a password write # as %23, / as %2F "
        "and ? as %3F."
    )
