"""What the pages read of any match, live or stored, and the one route by which they correct it."""

from base64 import b64encode
from typing import Any, Protocol

from flask import Blueprint

from webui.access import scorer_only
from webui.requests import body

Json = dict[str, Any]


class Matches(Protocol):
    def view(self, match_id: str) -> Json: ...

    def shot(self, match_id: str, shot_id: int) -> Json: ...

    def replay(self, match_id: str, shot_id: int) -> list[tuple[float, bytes]]:
        """The time and the JPEG of each frame that was kept."""

    def correct(self, match_id: str, correction: Json) -> None: ...


def inline(jpeg: bytes) -> str:
    """A picture as an address, so that a whole replay comes in one request."""
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"


def blueprint(matches: Matches) -> Blueprint:
    routes = Blueprint("match", __name__, url_prefix="/matches/<match_id>")

    @routes.get("/view")
    def view(match_id: str) -> Json:
        return matches.view(match_id)

    @routes.get("/shots/<int:shot_id>")
    def shot(match_id: str, shot_id: int) -> Json:
        return matches.shot(match_id, shot_id)

    @routes.get("/shots/<int:shot_id>/replay")
    @scorer_only
    def replay(match_id: str, shot_id: int) -> Json:
        return {"frames": [{"t": t, "href": inline(jpeg)} for t, jpeg in matches.replay(match_id, shot_id)]}

    @routes.post("/corrections")
    def correct(match_id: str) -> Json:
        matches.correct(match_id, body())
        return {}

    return routes
