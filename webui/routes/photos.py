"""Scoring a photo from any phone. It changes no match until its round is saved, so it needs no scorer's code."""

from typing import Any

from flask import Blueprint, Response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from referee.model.board import Colour
from referee.model.match import Match
from referee.model.refusal import Refusal, need
from webui import forms, words
from webui.access import anyone, takes_files
from webui.context import services
from webui.requests import MOST_BODY_BYTES, Refused, parsed
from webui.routes.fixes import disc_sheet

routes = Blueprint("photos", __name__, url_prefix="/photo")


def _purpose() -> dict[str, Any]:
    """The match that the photo is for, how many of its rounds came before, and the address that saves this one.

    They go from page to page, so that a photo stays with its round even once that is saved.
    """
    save = forms.text("save")
    if save and not forms.is_own_address(save):
        raise Refused("That address is not on this dashboard.")
    if not save:
        return {}
    after = forms.whole("after")
    if after is None:
        after = words.rounds_finished(services.matches.load(forms.text("match")).result)
    return {"match": forms.text("match"), "save": save, "after": after}


@routes.route("", methods=["GET", "POST"])
@anyone
@takes_files(MOST_BODY_BYTES)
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
        services.photos.fix(forms.key(), token, services.views.correction(parsed(forms.text("entry"))))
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
    saved = game.rounds[purpose["after"]] if game and words.rounds_finished(game) > purpose["after"] else None
    counts = photo.counts(_colours(photo.match, game))
    return render_template(
        "games/photo.html", photo=photo, token=token, purpose=purpose, game=game, saved=saved, counts=counts, **given
    )


def _colours(seen: Match, game: Match | None) -> list[Colour]:
    """The sets to count. There are none if the photo can't tell the game's totals."""
    if game is None:
        return list(words.sets_of(seen)) if seen.game else []
    return [colour for colour in game.now.colours if colour] if game.game is seen.game else []


@routes.route("/<token>/marks", methods=["GET", "POST"])
@anyone
def mark_by_hand(token: str) -> ResponseReturnValue:
    purpose = _purpose()
    photo, back = services.photos.find(token), url_for(".reading", token=token, **purpose)
    game = services.matches.load(purpose["match"]).result.game if purpose else None
    if request.method == "POST":
        marked_as, points_px = forms.hand_fit()
        need(game in (None, marked_as), f"This is a game of {game}, so the board can't be marked as {marked_as}.")
        services.photos.read_again(token, marked_as, points_px)
        return forms.done(to=back)
    handles_px = photo.reading.handles_px if game in (None, photo.match.game) else ()
    still = {"game": game or photo.match.game, "size_px": photo.reading.size_px, "handles_px": handles_px or None}
    return render_template("marks.html", still=still | {"href": url_for(".picture", token=token)}, back=back)


@routes.get("/<token>.jpg")
def picture(token: str) -> Response:
    """Browsers can't all show the file that was sent, which may be HEIC."""
    jpeg = services.photos.find(token).jpeg
    return Response(jpeg, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
