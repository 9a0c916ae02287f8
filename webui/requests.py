"""Reading what a page sent, and refusing what can't be used."""

import json
from typing import Any, TypeVar

from flask import request

from referee.model.refusal import Refusal

MOST_BODY_BYTES = 64 * 2**20  # twice a 48-megapixel photo; a recording is sent in slices
MOST_SLICE_BYTES = 16 * 2**20  # of a recording: twice what the page sends
MOST_FORM_BYTES = 2**20  # or of JSON. Parsing a form can take eighty times its size.
MOST_OPEN_FORM_BYTES = 2**16  # on a route that needs no scorer's code
LARGEST_NUMBER = 10**6  # beyond any pixel or bearing

T = TypeVar("T")


class Refused(Refusal):
    """A refusal with its HTTP status."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def size_in_words(size_bytes: int) -> str:
    return f"{size_bytes // 2**20} MiB" if size_bytes >= 2**20 else f"{size_bytes // 2**10} KiB"


def parsed(text: str | bytes) -> object:
    try:
        value = json.loads(text)
        # JSON's reader lets through half a surrogate pair and endless numbers, which nothing could store or send on.
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        raise Refused("The request is not valid JSON.") from None
    return value


def body() -> dict[str, Any]:
    """The request's JSON object."""
    value = parsed(request.get_data())
    if not isinstance(value, dict):
        raise Refused("The request must be a JSON object.")
    return value


def field(name: str, kind: type[T]) -> T:
    """One field of the request's JSON object, which must be there and of this type."""
    value = body().get(name)
    if type(value) is not kind:
        raise Refused(f'The request needs "{name}", of type {kind.__name__}.')
    return value


def numbers(values: object) -> list[float]:
    if not (isinstance(values, list) and all(type(n) in (int, float) and abs(n) <= LARGEST_NUMBER for n in values)):
        raise Refused("The request needs a list of numbers.")
    return [float(value) for value in values]
