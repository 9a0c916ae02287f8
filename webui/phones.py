"""The laptop's own page for letting phones in."""

import segno
from flask import Blueprint, render_template

from webui.access import laptop_only
from webui.matches import Json
from webui.requests import field
from webui.server import Server


def blueprint(server: Server) -> Blueprint:
    routes = Blueprint("phones", __name__, url_prefix="/phones")

    @routes.get("")
    @laptop_only
    def page() -> str:
        addresses = {url: segno.make_qr(url).svg_data_uri(light="#fff", omitsize=True) for url in server.lan_urls}
        return render_template("phones.html", addresses=addresses, code=server.access.code)

    @routes.post("")
    @laptop_only
    def switch() -> Json:
        if field("open", bool):
            server.open_lan()
        else:
            server.close_lan()
        return {}

    return routes
