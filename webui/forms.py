"""Reading a page's form, and answering it. `static/js/page.js` is the other half."""

import re
from collections.abc import Callable
from datetime import date
from enum import StrEnum
from io import BytesIO
from typing import TypeVar
from uuid import uuid4

from flask import Response, g, redirect, request, send_file
from flask.typing import ResponseReturnValue

from referee.model.board import Game, Point
from referee.model.refusal import need_agreement
from webui.requests import Refused, numbers, parsed

Choice = TypeVar("Choice", bound=StrEnum)

LONGEST_KEY = 100
HANDLES = 4
UNCHANGED = "", 204


def text(name: str) -> str:
    """A field of the form or of the address, or "" if it is missing."""
    return request.values.get(name, "").strip()


def texts(name: str) -> list[str]:
    """Every field of this name, in the page's order, empty ones included."""
    return [value.strip() for value in request.values.getlist(name)]


def flag(name: str) -> bool:
    return bool(text(name))


def whole(name: str) -> int | None:
    """A whole number, or None if the field is empty."""
    return _whole(text(name)) if text(name) else None


def wholes(name: str) -> tuple[int, ...]:
    """Every field of this name as a whole number. An empty one is 0."""
    return tuple(_whole(value or "0") for value in texts(name))


def _whole(value: str) -> int:
    if not re.fullmatch(r"[0-9]{1,15}", value):
        raise Refused(f'"{value[:20]}" is not a whole number.')
    return int(value)


def choice(name: str, kind: type[Choice]) -> Choice | None:
    if text(name) not in ("", *kind):
        raise Refused(f"Choose one of: {', '.join(kind)}.")
    return kind(text(name)) if text(name) else None


def day(name: str) -> date | None:
    try:
        return date.fromisoformat(text(name)) if text(name) else None
    except ValueError:
        raise Refused("Write a date as 2025-09-01.") from None


def hand_fit() -> tuple[Game, list[Point]]:
    """From marks.html: the game, and where a person put the handles."""
    game, handles_px = choice("game", Game), parsed(text("handles_px"))
    points = [numbers(point) for point in handles_px] if isinstance(handles_px, list) else []
    if game is None or [len(point) for point in points] != [2] * HANDLES:
        raise Refused(f"Choose the game, and place the {HANDLES} handles.")
    return game, [(x, y) for x, y in points]


def is_own_address(url: str) -> bool:
    return bool(re.fullmatch(r"/\w[\w/?&=.%+~:@!$'()*,;-]*", url))


def key() -> str:
    """Names one tap. A page that repeats a request sends the same key, so that the action is done once."""
    return request.headers.get("Idempotency-Key", "")[:LONGEST_KEY] or uuid4().hex


def agreed() -> list[str]:
    """The questions to which the person has said yes, for this tap. Their words are those of a `Question`."""
    return texts("agreed")


def ask(warning: str) -> None:
    """Have the page put a warning to the person, and send the form again if they agree."""
    need_agreement(warning, agreed())


def done(message: str = "", to: str | None = None, undo: str | None = None) -> ResponseReturnValue:
    """Answer a form. The page shows `message`, and goes `to` another page or else redraws itself.

    `undo` is the address that the message's Undo button posts to.
    """
    if wants_html():  # the script has not loaded
        return redirect(to or request.referrer or "/", 303)
    return {"message": message, "to": to, "undo": undo}


def wants_html() -> bool:
    return request.accept_mimetypes.best_match(["application/json", "text/html"]) == "text/html"


def unless_unchanged(version: str, render: Callable[[], str]) -> ResponseReturnValue:
    """For a page that polls: it is rendered only if the version that it shows is out of date."""
    if request.headers.get("Known-Version") == version:
        return UNCHANGED
    g.version = version
    return render()


def download(content: bytes, name: str) -> Response:
    kind = {"csv": "text/csv", "json": "application/json", "zip": "application/zip"}[name.rpartition(".")[2]]
    return send_file(BytesIO(content), kind, as_attachment=True, download_name=name)
