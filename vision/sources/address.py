"""The text that names a live source: a camera's number, name or key, a stream's URL, a phone, or a file."""

import os
import re
from enum import Enum, auto
from urllib.parse import quote, unquote, urlsplit

from referee.model.refusal import Refusal

SCHEMES = ("rtsp", "rtsps", "http", "https", "rtmp")
_CAMERA = re.compile(r"\d+|/dev/video\d+|.* #[0-9a-f]{6}")
_PHONE = re.compile(r"Phone \d+")
_LIKE_A_FILE = re.compile(r"[/\\]|\.[a-z]\w{1,3}$", re.IGNORECASE)
_LIKE_A_STREAM = re.compile(r"://|^([^\s/]+@)?\d+(\.\d+){3}([:/]|$)")
_PASSWORD = re.compile(r"^((?:\w+://)?+[^:/]*:).*@", re.DOTALL)  # to the last @, since a password may hold one
_CREDENTIALS = re.compile(r"(?P<name>[^:/?#\[]*):(?P<password>.*)@(?P<place>[^@]*)")
# Then a later @ is part of the path, as in camera.local:81/video?user=a@b
_HOST_THEN_PATH = re.compile(r"([^/?#]*@[^/?#@]+|(localhost|[^:/?#]*\.[^:/?#]*):\d+)[/?][^#]*@")
_SECRET_SETTING = re.compile(r"((?:pass|pwd|pw|token|key|auth|secret)\w*=)[^&]*", re.IGNORECASE)


class Kind(Enum):
    CAMERA = auto()
    STREAM = auto()
    PHONE = auto()
    FILE = auto()


def kind_of(address: str) -> Kind:
    if _CAMERA.fullmatch(address):
        return Kind.CAMERA
    if _PHONE.fullmatch(address):
        return Kind.PHONE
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
    url = f"{scheme.lower()}://{_with_password_escaped(rest)}"  # a phone's keyboard starts with a capital
    try:
        parts = urlsplit(url)
        if parts.hostname and parts.port != 0 and url.isprintable():
            return url
    except ValueError:
        pass
    raise Refusal(f"{shown(address)} has no usable host and port. Check it against what the camera shows.")


def _with_password_escaped(rest: str) -> str:
    """A URL's part after the scheme, with its password escaped. People type one as it is, with any # / ? or @."""
    parts = _CREDENTIALS.fullmatch(rest)
    if not parts or _HOST_THEN_PATH.match(rest):
        return rest
    return f"{parts['name']}:{quote(unquote(parts['password']), safe='')}@{parts['place']}"
