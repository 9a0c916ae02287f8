"""The live boards: their pages, what those poll, and the routes under /api/."""

from collections.abc import Callable, Sequence
from typing import Protocol

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from referee.board import Game, Point
from webui import forms
from webui.access import scorer_only
from webui.matches import Json
from webui.requests import field, hand_fit

UNCHANGED = "", 204


class Board(Protocol):
    number: int

    def summary(self) -> Json: ...

    def version(self) -> str: ...

    def state(self) -> Json: ...

    def match_json(self) -> Json: ...

    def picture(self) -> tuple[str, bytes] | None: ...

    def handles(self) -> Json: ...

    def fit_by_hand(self, game: Game, points_px: Sequence[Point]) -> None: ...

    def pause(self, key: str, paused: bool) -> object: ...

    def new_match(self, key: str, same_players: bool) -> object: ...


class Room(Protocol):
    looking: bool

    def boards(self) -> Sequence[Board]: ...

    def board(self, number: int) -> Board: ...

    def stop(self, key: str, number: int) -> object: ...


def blueprint(room: Room) -> Blueprint:
    routes = Blueprint("boards", __name__)

    @routes.get("/")
    def home() -> ResponseReturnValue:
        boards = room.boards()
        return redirect(url_for(".board", number=boards[0].number) if len(boards) == 1 else url_for(".overview"))

    @routes.get("/boards")
    def overview() -> str:
        return render_template("boards.html")

    @routes.get("/boards/state")
    def overview_state() -> ResponseReturnValue:
        boards = room.boards()
        version = "-".join([str(room.looking), *(board.version() for board in boards)])
        return _unless_known(version, lambda: {"looking": room.looking, "boards": [board.state() for board in boards]})

    @routes.get("/boards/<int:number>")
    def board(number: int) -> str:
        return render_template("board.html", number=room.board(number).number)

    @routes.get("/boards/<int:number>/overlay")
    def overlay(number: int) -> str:
        return render_template("overlay.html", number=number)  # OBS may load it before the board is there

    @routes.get("/boards/<int:number>/state")
    def state(number: int) -> ResponseReturnValue:
        board = room.board(number)
        return _unless_known(board.version(), board.state)

    @routes.get("/boards/<int:number>/picture")
    @scorer_only
    def picture(number: int) -> ResponseReturnValue:
        version, jpeg = room.board(number).picture() or (None, None)
        if version in (None, request.args.get("version")):
            return UNCHANGED
        return Response(jpeg, mimetype="image/jpeg", headers={"Picture-Version": str(version)})

    @routes.get("/boards/<int:number>/fit")
    @scorer_only
    def handles(number: int) -> Json:
        return room.board(number).handles()

    @routes.post("/boards/<int:number>/fit")
    def fit(number: int) -> Json:
        room.board(number).fit_by_hand(*hand_fit(field("game", str), field("handles_px", list)))
        return {}

    @routes.post("/boards/<int:number>/pause")
    def pause(number: int) -> Json:
        room.board(number).pause(forms.key(), field("paused", bool))
        return {}

    @routes.post("/boards/<int:number>/new-match")
    def new_match(number: int) -> Json:
        room.board(number).new_match(forms.key(), field("same_players", bool))
        return {}

    @routes.delete("/boards/<int:number>")
    def remove(number: int) -> Json:
        room.stop(forms.key(), number)
        return {}

    @routes.get("/api/boards")
    def api_boards() -> list[Json]:
        return [board.summary() for board in room.boards()]

    @routes.get("/api/boards/<int:number>")
    def api_board(number: int) -> Json:
        return room.board(number).match_json()

    return routes


def _unless_known(version: str, state: Callable[[], Json]) -> ResponseReturnValue:
    return UNCHANGED if request.args.get("version") == version else {**state(), "version": version}
