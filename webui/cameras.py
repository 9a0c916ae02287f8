"""The page on which cameras are chosen."""

from typing import Protocol

from flask import Blueprint, Response, render_template

from webui.access import scorer_only
from webui.matches import Json
from webui.requests import Refused, body, field


class Cameras(Protocol):
    looking: bool

    def cameras(self) -> list[Json]: ...

    def thumbnail(self, key: str) -> bytes | None: ...

    def look_again(self) -> None: ...

    def add_stream(self, address: str) -> None: ...

    def forget_stream(self, key: str) -> None: ...

    def use(self, key: str, number: int | None) -> int: ...


def blueprint(cameras: Cameras) -> Blueprint:
    routes = Blueprint("cameras", __name__, url_prefix="/cameras")

    @routes.get("")
    @scorer_only
    def page() -> str:
        return render_template("cameras.html")

    @routes.get("/state")
    @scorer_only
    def state() -> Json:
        return {"looking": cameras.looking, "cameras": cameras.cameras()}

    @routes.get("/<key>/picture")
    @scorer_only
    def picture(key: str) -> Response:
        if jpeg := cameras.thumbnail(key):
            return Response(jpeg, mimetype="image/jpeg")
        raise Refused("This camera has given no picture.", 404)

    @routes.post("/look")
    def look() -> Json:
        cameras.look_again()
        return {}

    @routes.post("")
    def add_stream() -> Json:
        cameras.add_stream(field("address", str))
        return {}

    @routes.delete("/<key>")
    def forget_stream(key: str) -> Json:
        cameras.forget_stream(key)
        return {}

    @routes.post("/<key>/use")
    def use(key: str) -> Json:
        return {"board": cameras.use(key, field("board", int) if "board" in body() else None)}

    return routes
