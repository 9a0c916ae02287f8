"""The page on which webcams and streams are given to boards."""

from flask import Blueprint, Response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webui import forms
from webui.access import scorer_only
from webui.context import manager
from webui.requests import Refused

routes = Blueprint("cameras", __name__, url_prefix="/cameras")


@routes.route("", methods=["GET", "POST"])
@scorer_only
def page() -> ResponseReturnValue:
    if request.method == "POST":
        return _change()
    cameras = manager.cameras()
    if any(not (camera["board"] or camera["pictured"] or camera["trouble"]) for camera in cameras):
        manager.look_again()  # one has just been plugged in
    return render_template(
        "play/cameras.html", cameras=cameras, looking=manager.looking, trouble=manager.webcam_trouble()
    )


def _change() -> ResponseReturnValue:
    match forms.text("do"):
        case "use":
            number = manager.use(forms.text("camera"), forms.whole("board"))
            return forms.done(to=url_for("play.board", number=number))
        case "add":
            manager.add_stream(forms.text("address"))
        case "forget":
            manager.forget_stream(forms.text("camera"))
        case _:
            manager.look_again()
    return forms.done()


@routes.get("/<key>/picture")
@scorer_only
def picture(key: str) -> Response:
    if jpeg := manager.thumbnail(key):
        return Response(jpeg, mimetype="image/jpeg")
    raise Refused("This camera has given no picture.", 404)
