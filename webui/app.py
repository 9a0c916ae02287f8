"""The Flask app: the guards and error pages that every blueprint gets."""

import mimetypes
from collections.abc import Iterable
from typing import Any

from flask import Blueprint, Flask, Response, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from referee.refusal import Refusal
from webui.access import COOKIE, Access, anyone
from webui.requests import MOST_BODY_BYTES, Refused, field

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; media-src 'self' blob:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",  # or another page could show the camera's picture
    "X-Content-Type-Options": "nosniff",
}


def create_app(
    blueprints: Iterable[Blueprint], access: Access | None = None, refusals: dict[type[Exception], int] | None = None
) -> Flask:
    """`refusals` gives the HTTP status for those kinds of `Refusal` that are not a plain 400."""
    # Windows may call .js plain text, and browsers refuse a module served as that.
    mimetypes.add_type("text/javascript", ".js")
    guard = access or Access()
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MOST_BODY_BYTES
    app.before_request(guard.check)
    for blueprint in blueprints:
        app.register_blueprint(blueprint)

    @app.post("/scorer")
    @anyone
    def become_scorer() -> Response:
        response = jsonify({})
        response.set_cookie(COOKIE, guard.token_for(field("code", str)), httponly=True, samesite="Lax")
        return response

    @app.context_processor
    def who_is_looking() -> dict[str, Any]:
        return {"scorer": guard.is_scorer(), "laptop": guard.is_laptop()}

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    app.register_error_handler(Refused, lambda error: _refusal(str(error), error.status))
    app.register_error_handler(HTTPException, lambda error: _refusal(error.description, error.code))
    for kind, status in [(Refusal, 400), *(refusals or {}).items()]:
        app.register_error_handler(kind, lambda error, status=status: _refusal(str(error), status))
    return app


def _refusal(message: str, status: int) -> ResponseReturnValue:
    if request.accept_mimetypes.best == "text/html" and not request.path.startswith("/api/"):
        return render_template("refused.html", message=message, status=status), status
    return {"error": message}, status
