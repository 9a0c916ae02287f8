"""What the routes work with. The app is handed these objects, and this package imports only their types."""

from typing import TYPE_CHECKING, Any, cast

from flask import current_app, url_for
from flask.typing import ResponseReturnValue
from werkzeug.local import LocalProxy

from webui import forms

if TYPE_CHECKING:
    from flickref.live.manager import BoardManager
    from flickref.matches.receipts import Receipt
    from flickref.services import Services
    from flickref.store import StoredMatch

services = cast("Services", LocalProxy(lambda: current_app.extensions["services"]))
manager = cast("BoardManager", LocalProxy(lambda: current_app.extensions["manager"]))


def acted(receipt: "Receipt", to: str | None = None) -> ResponseReturnValue:
    """Answer a form with what it did, and an Undo for that action and no other."""
    undo = None if receipt.id is None else url_for("fixes.undo", way="undo", action=receipt.id)
    return forms.done(receipt.label, to, undo)


def about(stored: "StoredMatch") -> dict[str, Any]:
    """What every template of a match is given."""
    return {
        "stored": stored,
        "match": stored.result,
        "fix_url": url_for("fixes.sheet", match_id=stored.id, revision=stored.revision),
    }
