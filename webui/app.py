"""The Flask app: the guards and error pages that every blueprint gets."""

import mimetypes
from collections.abc import Iterable
from typing import Any

from flask import Blueprint, Flask, Response, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, InternalServerError, NotFound, RequestEntityTooLarge

from referee.model.refusal import Question, Refusal
from webui import display, forms, scorer
from webui.access import Access
from webui.bidi import isolate_right_to_left
from webui.requests import Refused

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; media-src 'self' blob:; "
    "style-src-attr 'unsafe-inline'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",  # or another page could show the camera's picture
    "X-Content-Type-Options": "nosniff",
}
PLAIN_WORDS: dict[type[HTTPException], str] = {
    NotFound: "Nothing is at this address.",
    RequestEntityTooLarge: "That form has too many fields, or one that is too long.",
    InternalServerError: "flickref has a fault, and could not do that. What was already saved is safe.",
}


def create_app(
    blueprints: Iterable[Blueprint], access: Access | None = None, refusals: dict[type[Exception], int] | None = None
) -> Flask:
    """`refusals` gives the HTTP status for those kinds of `Refusal` that are not a plain 400."""
    # Windows may call .js plain text, and browsers refuse a module served as that.
    mimetypes.add_type("text/javascript", ".js")
    guard = access or Access()
    app = Flask(__name__)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(display.FILTERS)
    app.after_request(isolate_right_to_left)
    app.before_request(guard.check)
    for blueprint in (scorer.blueprint(guard), *blueprints):
        app.register_blueprint(blueprint)

    @app.context_processor
    def who_is_looking() -> dict[str, Any]:
        return {"scorer": guard.is_scorer(), "laptop": guard.is_laptop(), "secure_url": guard.secure_url()}

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    app.register_error_handler(Refused, lambda error: _refusal(str(error), error.status))
    app.register_error_handler(Question, lambda error: _refusal(str(error), 409, question=True))
    app.register_error_handler(HTTPException, lambda error: _refusal(_words(error), error.code))
    for kind, status in [(Refusal, 400), *(refusals or {}).items()]:
        app.register_error_handler(kind, lambda error, status=status: _refusal(str(error), status))
    return app


def _words(error: HTTPException) -> str:
    return PLAIN_WORDS.get(type(error), str(error.description))


def _refusal(message: str, status: int, **more: object) -> ResponseReturnValue:
    if forms.wants_html() and not request.path.startswith("/api/"):
        return render_template("refused.html", message=message, status=status), status
    return {"error": message, **more}, status
