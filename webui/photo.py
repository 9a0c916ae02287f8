"""Scoring a photo from any phone. Nothing is stored, so it needs no scorer's code."""

from collections.abc import Callable, Sequence
from threading import Lock

from flask import Blueprint, render_template, request

from referee.board import Game, Point
from webui.access import anyone
from webui.matches import Json
from webui.requests import Refused, hand_fit, parsed

Score = Callable[[bytes, tuple[Game, Sequence[Point]] | None], Json]


def blueprint(score: Score) -> Blueprint:
    routes = Blueprint("photo", __name__, url_prefix="/photo")
    turn = Lock()  # one at a time, so that photos take neither the boards' cores nor the server's threads

    @routes.get("")
    def page() -> str:
        return render_template("photo.html")

    @routes.post("")
    @anyone
    def upload() -> Json:
        game = request.args.get("game")
        by_hand = hand_fit(game, parsed(request.args.get("handles_px", ""))) if game else None
        if not turn.acquire(blocking=False):
            raise Refused("Another photo is being scored. Try again in a few seconds.", 429)
        try:
            return score(request.get_data(), by_hand)
        finally:
            turn.release()

    return routes
