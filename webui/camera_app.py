"""All that a phone that serves as a camera can reach: its page, and the two requests that its token allows."""

import mimetypes
import re
from typing import Protocol

from flask import Flask, Response, render_template, request
from werkzeug.exceptions import HTTPException

from referee.model.refusal import Refusal
from webui.access import Allowance
from webui.app import HEADERS
from webui.requests import Refused, field

Json = dict[str, object]

MOST_UPLOAD_BYTES = 2**20
# For each phone. Its page makes 14 requests a second, with 0.5 MB in all; the bursts let it make up for a stall.
REQUESTS_PER_S, REQUEST_BURST = 50, 200
BYTES_PER_S, BYTE_BURST = 2 * 2**20, 32 * 2**20
LONGEST_ID = 64


class PhoneCameras(Protocol):
    def resume(self) -> bool: ...

    def check(self, token: str) -> None:
        """Refuses a token that is not in force."""

    def join(self, token: str, earlier_token: str, device: str, stream: str) -> str: ...

    def receive(self, token: str, stream: str, codec: str, body: bytes) -> Json: ...


def create_camera_app(phones: PhoneCameras, secure_port: int) -> Flask:
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MOST_UPLOAD_BYTES
    requests, volume = Allowance(REQUESTS_PER_S, REQUEST_BURST), Allowance(BYTES_PER_S, BYTE_BURST)

    def allowed_token() -> str:
        if not request.is_secure:
            raise Refused("Pictures go over HTTPS only. Scan the code on the laptop again.", 403)
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        phones.check(token)
        size = request.content_length or MOST_UPLOAD_BYTES
        if size > MOST_UPLOAD_BYTES:
            raise Refused(f"One upload can have {MOST_UPLOAD_BYTES // 2**20} MiB at most.", 413)
        if not (requests.take(token) and volume.take(token, size)):
            raise Refused(f"A phone can send {REQUESTS_PER_S} uploads and {BYTES_PER_S // 2**20} MiB a second.", 429)
        return token

    @app.get("/")
    def page() -> str:
        """The token follows a # in the address, so the plain page's request doesn't carry it."""
        if request.is_secure:
            return render_template("camera/camera.html")
        apple = re.search("iPhone|iPad|Macintosh", request.user_agent.string)
        host = request.host.partition(":")[0]
        return render_template("camera/warning.html", apple=apple, host=host, port=secure_port)

    @app.post("/join")
    def join() -> Json:
        token = allowed_token()
        return {
            "token": phones.join(token, *(field(name, str)[:LONGEST_ID] for name in ("earlier", "device", "stream")))
        }

    @app.post("/video")
    def video() -> Json:
        token, asked = allowed_token(), request.args
        return phones.receive(token, asked.get("stream", "")[:LONGEST_ID], asked.get("codec", ""), request.get_data())

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update({**HEADERS, "Cache-Control": "no-store"})
        return response

    app.register_error_handler(Refusal, lambda error: ({"error": str(error)}, getattr(error, "status", 400)))
    app.register_error_handler(HTTPException, lambda error: ({"error": error.description}, error.code))
    return app
