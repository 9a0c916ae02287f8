"""The history, the standings, the players and the night's pairings."""

from collections.abc import Mapping
from io import BytesIO
from typing import Protocol

from flask import Blueprint, Response, render_template, request, send_file

from webui.matches import Json
from webui.requests import body, field

Query = Mapping[str, str]  # any of game, since, until, player, pairs, deleted and page


class Club(Protocol):
    def history(self, query: Query) -> Json: ...

    def standings(self, query: Query) -> Json: ...

    def standings_csv(self, query: Query) -> bytes: ...

    def player(self, query: Query) -> Json: ...

    def rename(self, name: str, new_name: str) -> None: ...

    def type_result(self, result: Json) -> str: ...

    def take_in(self, content: bytes) -> list[str]:
        """Import a file, and say what became of each match in it."""

    def night(self) -> Json: ...

    def plan_night(self, plan: Json | None) -> None:
        """None ends the night."""


def page(title: str, script: str, **data: str) -> str:
    return render_template("records.html", title=title, script=script, data=data)


def download(content: bytes, name: str) -> Response:
    kind = {"csv": "text/csv", "json": "application/json", "zip": "application/zip"}[name.rpartition(".")[2]]
    return send_file(BytesIO(content), kind, as_attachment=True, download_name=name)


def blueprint(club: Club) -> Blueprint:
    routes = Blueprint("club", __name__)

    @routes.get("/matches")
    def history_page() -> str:
        return page("Matches", "history")

    @routes.get("/club")
    def standings_page() -> str:
        return page("Club", "standings")

    @routes.get("/club/player")
    def player_page() -> str:
        return page(request.args.get("player", "Player"), "player")

    @routes.get("/night")
    def night_page() -> str:
        return page("Night", "pairings")

    @routes.get("/records/matches")
    def history() -> Json:
        return club.history(request.args)

    @routes.get("/records/standings")
    def standings() -> Json:
        return club.standings(request.args)

    @routes.get("/records/standings.csv")
    def standings_csv() -> Response:
        return download(club.standings_csv(request.args), "standings.csv")

    @routes.get("/records/player")
    def player() -> Json:
        return club.player(request.args)

    @routes.post("/records/rename")
    def rename() -> Json:
        club.rename(field("name", str), field("new_name", str))
        return {}

    @routes.post("/records/result")
    def type_result() -> Json:
        return {"id": club.type_result(body())}

    @routes.post("/records/import")
    def take_in() -> Json:
        return {"arrivals": club.take_in(request.get_data())}

    @routes.get("/records/night")
    def night() -> Json:
        return club.night()

    @routes.route("/records/night", methods=["POST", "DELETE"])
    def plan_night() -> Json:
        club.plan_night(body() if request.method == "POST" else None)
        return {}

    return routes
