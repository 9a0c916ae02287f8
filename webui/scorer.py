"""Where a phone gives the scorer's code. That is only ever done over HTTPS."""

from flask import Blueprint, Response, make_response, redirect, render_template, request
from flask.typing import ResponseReturnValue

from webui import forms
from webui.access import COOKIE, Access, anyone


def blueprint(access: Access) -> Blueprint:
    routes = Blueprint("scorer", __name__)

    @routes.get("/scorer")
    def ask_for_code() -> ResponseReturnValue:
        """The plain pages lead here. `back` is the page to go on to."""
        return redirect(_back() or "/") if access.is_scorer() else render_template("scorer.html", back=_back() or "/")

    @routes.post("/scorer")
    @anyone
    def become_scorer() -> Response:
        token = access.token_for(forms.text("code"))
        response = make_response(forms.done("You can keep score from here now.", _back()))
        response.set_cookie(COOKIE, token, secure=request.is_secure, httponly=True, samesite="Lax")
        return response

    return routes


def _back() -> str | None:
    return back if forms.is_own_address(back := forms.text("back")) else None
