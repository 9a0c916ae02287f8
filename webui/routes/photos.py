"""Scoring a photo from any phone. It changes no match until its round is saved, so it needs no scorer's code."""

from typing import Any

from flask import Blueprint, Response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from referee.model.refusal import Refusal
from webui import forms
from webui.access import anyone
from webui.context import services
from webui.requests import Refused, parsed
from webui.routes.fixes import disc_sheet

routes = Blueprint("photos", __name__, url_prefix="/photo")


def _purpose() -> dict[str, Any]:
    """The match that the photo is for, and the address that saves its round. They go from page to page."""
    save = forms.text("save")
    if save and not forms.is_own_address(save):
        raise Refused("That address is not on this dashboard.")
    return {"match": forms.text("match"), "save": save} if save else {}


@routes.route("", methods=["GET", "POST"])
@anyone
def upload() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("games/photo.html", photo=None, purpose={})
    if not (file := request.files.get("file")):
        raise Refused("Choose a photo.")
    return forms.done(to=url_for(".reading", token=services.photos.read(file.read()), **_purpose()))


@routes.route("/<token>", methods=["GET", "POST"])
@anyone
def reading(token: str) -> ResponseReturnValue:
    if request.method == "POST":
        services.photos.find(token).fix(forms.key(), services.views.correction(parsed(forms.text("entry"))))
        return forms.done()
    if (ahead := services.photos.ahead_of(token)) is not None:
        return render_template("games/photo.html", photo=None, purpose=_purpose(), working=True, ahead=ahead)
    try:
        photo = services.photos.find(token)
    except Refusal as refusal:
        return render_template("games/photo.html", photo=None, purpose=_purpose(), problem=str(refusal)), 400
    given = {"match": photo.match, "fix_url": f"{request.path}?fix"}
    if photo.match.game and (sheet := disc_sheet(photo.match.now.discs, None, given)):
        return sheet
    purpose = _purpose()
    game = services.matches.load(purpose["match"]).result if purpose else None
    return render_template("games/photo.html", photo=photo, token=token, purpose=purpose, game=game, **given)


@routes.route("/<token>/marks", methods=["GET", "POST"])
@anyone
def mark_by_hand(token: str) -> ResponseReturnValue:
    photo, back = services.photos.find(token), url_for(".reading", token=token, **_purpose())
    if request.method == "POST":
        services.photos.read_again(token, *forms.hand_fit())
        return forms.done(to=back)
    still = {"game": photo.match.game, "size_px": photo.size_px, "handles_px": photo.handles_px}
    return render_template("marks.html", still=still | {"href": url_for(".picture", token=token)}, back=back)


@routes.get("/<token>.jpg")
def picture(token: str) -> Response:
    """Browsers can't all show the file that was sent, which may be HEIC."""
    jpeg = services.photos.find(token).jpeg
    return Response(jpeg, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
