"""Score cards: a board's own, which its printed code opens on any phone, and that of a best of three."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webui import forms
from webui.access import anyone
from webui.context import services
from webui.requests import Refused
from webui.routes.games import typed_round

routes = Blueprint("cards", __name__)


@routes.route("/card/<token>", methods=["GET", "POST"])
@anyone
def card(token: str) -> ResponseReturnValue:
    """The token lets its holder score the game that is on that board now, and nothing else."""
    board = services.cards.board_of(token)
    if board is None:
        raise Refused("This code is out of date. Ask the organiser for the board's new one.", 403)
    shown, by = services.cards.card(board), forms.text("by")
    if request.method == "GET":
        return render_template("events/card.html", card=shown, token=token, by=by or None)
    match_id, round_id = forms.text("match"), forms.whole("round")
    typed = typed_round(services.matches.load(match_id).result, round_id)
    jpeg = services.photos.find(forms.text("photo")).jpeg if forms.flag("photo") else None
    receipt = services.cards.save_round(
        forms.key(), board, match_id, typed, forms.whole("after"), jpeg, by, forms.agreed()
    )
    return forms.done(
        receipt.label, url_for(".card", token=token, by=by or None) if jpeg or round_id is not None else None
    )


@routes.get("/club/card/<match_id>")
def best_of_three(match_id: str) -> str:
    series, stored = services.matches.series(match_id), services.matches.load(match_id)
    if series is None:
        raise Refused("Only an ICF game between named players has this card.", 404)
    games = [services.matches.load(game.id).result for game in series.games]
    state = services.events.of_pairing(stored.pairing_id) if stored.pairing_id else None
    return render_template(
        "events/best_of_three.html",
        series=series,
        stored=stored,
        match=stored.result,
        games=games,
        state=state,
        event_game=state and state.game(stored.pairing_id or 0),
    )
