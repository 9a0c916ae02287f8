"""The place called Club: the standings, and each player's page. The events have a module of their own."""

from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from referee.model.match import Match
from webui import forms
from webui.context import acted, services
from webui.requests import Refused
from webui.routes import analysis
from webui.routes.matches import period

routes = Blueprint("club", __name__, url_prefix="/club")

LATEST_MATCHES = 6


@routes.get("")
def standings() -> ResponseReturnValue:
    """With `csv`, the table of that number as a file."""
    chosen: dict[str, Any] = period() | {"season": forms.whole("season")}
    if (index := forms.whole("csv")) is not None:
        return forms.download(services.standings.csv(index, **chosen), "standings.csv")
    return render_template("club/standings.html", tables=services.standings.tables(**chosen))


@routes.route("/player", methods=["GET", "POST"])
def player() -> ResponseReturnValue:
    if not (name := forms.text("player")):
        raise Refused("Choose a player from the standings.", 404)
    if request.method == "POST":
        receipt = services.players.rename(forms.key(), name, forms.text("name"))
        return acted(receipt, to=url_for(".player", player=" ".join(forms.text("name").split())))
    season_id = forms.whole("season")
    record = services.players.record(name, **period(), season=season_id)
    latest, _ = services.matches.page(
        0, player=name, season_id=season_id or None, **period() | {"game": record["game"]}
    )
    return render_template(
        "club/player.html",
        name=record["player"]["name"],
        record=record,
        latest=latest[:LATEST_MATCHES],
        empty=Match(record["game"]),
        by_kind=services.shots.by_kind(analysis.chosen_matches(record["game"])),
        filters=analysis.filters(record["game"]),
    )
