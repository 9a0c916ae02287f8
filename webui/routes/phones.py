"""The laptop's own page for phones: as cameras, and for following the scores."""

from typing import NamedTuple, Protocol

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from webui import forms
from webui.access import laptop_only
from webui.camera_server import CameraServer
from webui.server import Server


class PairedPhone(NamedTuple):
    name: str
    token: str
    board: int | None
    sending: bool


class Pairings(Protocol):
    invitation: str

    def turn(self, on: bool) -> None: ...

    def paired(self) -> list[PairedPhone]: ...

    def revoke(self, name: str) -> None: ...


def blueprint(server: Server, cameras: CameraServer, pairings: Pairings) -> Blueprint:
    routes = Blueprint("phones", __name__, url_prefix="/phones")

    @routes.get("")
    @laptop_only
    def page() -> str:
        return render_template(
            "phones.html",
            camera_urls=cameras.urls,
            invitation=pairings.invitation,
            phones=pairings.paired(),
            score_urls=server.lan_urls,
            code=server.access.code,
        )

    @routes.post("/<any(open, close, 'open-cameras', 'close-cameras', revoke):action>")
    @laptop_only
    def act(action: str) -> ResponseReturnValue:
        match action:
            case "open":
                server.open_lan(cameras.certificate)
            case "close":
                server.close_lan()
            case "open-cameras":
                cameras.open()
                pairings.turn(on=True)
                return forms.done(to=url_for(".page"))
            case "close-cameras":
                cameras.close()
                pairings.turn(on=False)
            case "revoke":
                pairings.revoke(forms.text("phone"))
        return forms.done()

    return routes
