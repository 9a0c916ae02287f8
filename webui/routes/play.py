"""The place called Play: the live boards, their controls, and the routes under /api/."""

from dataclasses import replace

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from referee.model.board import Game
from referee.model.settings import DEFAULT_RULES
from webui import forms
from webui.access import scorer_only
from webui.context import about, acted, manager, services
from webui.drawings import Json
from webui.requests import Refused
from webui.routes.drills import board_page
from webui.routes.tables import check_page

routes = Blueprint("play", __name__)


@routes.get("/")
def home() -> ResponseReturnValue:
    boards = manager.boards()
    if len(boards) == 1 and not manager.looking:
        return redirect(url_for(".board", number=boards[0].number))
    return overview()


@routes.get("/play")
def overview() -> ResponseReturnValue:
    boards, games = manager.boards(), services.matches.unfinished_by_hand()
    scores = [(game.id, game.sides) for game in games]
    version = str(hash((manager.looking, *(board.version() for board in boards), repr(scores))))
    return forms.unless_unchanged(
        version, lambda: render_template("play/overview.html", boards=boards, games=games, looking=manager.looking)
    )


@routes.post("/play")
def demo() -> ResponseReturnValue:
    return forms.done(to=url_for(".board", number=manager.open_demo(forms.choice("game", Game) or Game.CROKINOLE)))


@routes.post("/play/practice")
def practise() -> ResponseReturnValue:
    """Make a practice of the match on a board where nothing has been played and no two players are named."""
    for live in manager.boards():
        match = live.stored.result
        free = match.practice or not (match.rounds or sum(bool(seat.name) for seat in match.seats) > 1)
        if free and not match.finished and live.stored.source != "Demo" and forms.whole("board") in (None, live.number):
            setup = replace(services.matches.setup_of(live.stored.id), players=1, relaxed=False)
            return acted(
                services.matches.set_up(forms.key(), live.stored.id, setup), url_for(".board", number=live.number)
            )
    return forms.done("Choose a camera first. Then tap Practise alone.", url_for("cameras.page"))


@routes.get("/boards/<int:number>")
def board(number: int) -> ResponseReturnValue:
    live = manager.board(number)

    def render() -> str:
        if live.table.check:
            return check_page(live)
        drill = live.stored.result.drill
        return board_page(live, drill) if drill else render_template("play/board.html", live=live, **about(live.stored))

    return forms.unless_unchanged(live.version(), render)


@routes.get("/boards/<int:number>/overlay")
def overlay(number: int) -> ResponseReturnValue:
    """It is on a stream, so it shows nothing while there is no such board."""
    live = next((board for board in manager.boards() if board.number == number), None)
    return forms.unless_unchanged(
        live.version() if live else "none",
        lambda: render_template("play/overlay.html", match=live and live.stored.result),
    )


@routes.get("/boards/<int:number>/picture")
@scorer_only
def picture(number: int) -> ResponseReturnValue:
    version, jpeg = manager.board(number).picture() or (None, None)
    if version in (None, request.args.get("version")):
        return forms.UNCHANGED
    return Response(jpeg, mimetype="image/jpeg", headers={"Picture-Version": str(version)})


@routes.route("/boards/<int:number>/marks", methods=["GET", "POST"])
@scorer_only
def mark_by_hand(number: int) -> ResponseReturnValue:
    live, back = manager.board(number), url_for(".board", number=number)
    match = live.stored.result
    if request.method == "POST":
        game, points_px = forms.hand_fit()
        if (
            match.rules
            and game is not match.game
            and not match.rounds
            and match.rules != DEFAULT_RULES[match.rules.game]
        ):
            forms.ask(f"This match is set up for {match.game}. It would keep its players, and get {game}'s rules.")
        live.fit_by_hand(game, points_px)
        return forms.done(to=back)
    still = live.handles()
    still["game"] = still["game"] or match.game
    if not (live.picture() and still["size_px"]):
        raise Refused("No picture has come from this camera yet.", 409)
    return render_template("marks.html", still=still | {"href": url_for(".picture", number=number)}, back=back)


@routes.post("/boards/<int:number>")
def control(number: int) -> ResponseReturnValue:
    match forms.text("do"):
        case "pause" | "resume" as verb:
            manager.board(number).pause(forms.key(), verb == "pause")
            return forms.done()
        case "rematch" | "new-match" as verb:
            return acted(manager.board(number).new_match(forms.key(), verb == "rematch"))
        case "stop":
            return acted(manager.stop(forms.key(), number), to=url_for(".overview"))
    raise Refused("A board can't do that.")


@routes.get("/api/boards")
def api_boards() -> list[Json]:
    return [board.summary() for board in manager.boards()]


@routes.get("/api/boards/<int:number>")
def api_board(number: int) -> Json:
    return manager.board(number).match_json()
