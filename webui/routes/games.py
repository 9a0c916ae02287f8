"""A game with no fixed camera: each round is photographed or typed in."""

from threading import Lock

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from referee.model.board import Colour, Game
from referee.model.log import Setup, TypedRound
from referee.model.match import Match
from referee.rules.crokinole.zones import TWENTY
from referee.rules.typed import carrom_totals
from webui import forms, words
from webui.access import scorer_only
from webui.context import about, acted, services
from webui.requests import Refused
from webui.routes.setup import chosen_rules, rules_choices

routes = Blueprint("games", __name__)
_saving = Lock()  # so that two devices can't both find a round still to be saved


@routes.route("/play/new", methods=["GET", "POST"])
def start() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("games/start.html", choices=rules_choices())
    rules, _ = chosen_rules()
    names = forms.texts("name")
    names = names[:2] + [name for name in names[2:] if name]
    if rules is None or len(names) < 2 or not all(names):
        raise Refused("Choose the game, and name the players.")
    setup = Setup(rules, len(names), forms.whole("discs"), relaxed=forms.flag("relaxed"))
    return forms.done(to=url_for(".game", match_id=services.matches.start_game(forms.key(), setup, names).match_id))


@routes.get("/games/<match_id>")
def game(match_id: str) -> ResponseReturnValue:
    stored = services.matches.load(match_id)
    if stored.result.rules is None:
        raise Refused("This match has no rules yet.", 404)
    return forms.unless_unchanged(
        str(hash((stored.revision, len(stored.log), stored.deleted, stored.result.sides))),
        lambda: render_template("games/game.html", **about(stored)),
    )


@routes.route("/matches/<match_id>/rounds", methods=["GET", "POST"])
def save_round(match_id: str) -> ResponseReturnValue:
    """A photo's page knows only this address, so both saving and leaving it lead back to the game."""
    back = url_for(".game", match_id=match_id)
    if request.method == "GET":
        return redirect(back)
    return save_typed_round(match_id, back if forms.flag("photo") else None)


def save_typed_round(match_id: str, to: str | None = None) -> ResponseReturnValue:
    """Take the form of games/round.html. It names the round that it fixes, or says how many came before it."""
    with _saving:
        match = services.matches.load(match_id).result
        round_id = forms.whole("round")
        if round_id is None and forms.whole("after") != words.rounds_finished(match):
            return forms.done("That round is saved already. Check it, and tap it to fix it.", to)
        jpeg = services.photos.find(forms.text("photo")).jpeg if forms.flag("photo") else None
        typed = typed_round(match, round_id)
        return acted(services.matches.type_round(forms.key(), match_id, typed, jpeg, forms.agreed()), to)


def typed_round(match: Match, round_id: int | None) -> TypedRound:
    points, twenties, coins_left = forms.wholes("points"), forms.wholes("twenties"), forms.wholes("left")
    if len(points or coins_left) != len(match.sides) or len(twenties) not in (0, len(points)):
        raise Refused("Give a number for each side.")
    fixed = next((round_ for round_ in match.rounds if round_.id == round_id and not round_.shots), None)
    told = [colour for colour in fixed.colours if colour] if fixed else forms.texts("colour")
    if not set(told) <= set(Colour):
        raise Refused("Give each side one of this game's colours.")
    colours = tuple(map(Colour, told))
    if match.game is Game.CARROM:
        queen = forms.whole("queen")
        return TypedRound(points or carrom_totals(match, coins_left, queen), (), round_id, coins_left, queen, colours)
    twenties = twenties or (0,) * len(points)
    totals = tuple(on_board + TWENTY * count for on_board, count in zip(points, twenties, strict=True))
    return TypedRound(totals, twenties, round_id, colours=colours)


@routes.get("/matches/<match_id>/rounds/<int(max=1000000000):round_id>.jpg")
@scorer_only
def round_photo(match_id: str, round_id: int) -> Response:
    if jpeg := services.matches.photo(match_id, round_id):
        return Response(jpeg, mimetype="image/jpeg")
    raise Refused("That round has no photo.", 404)
