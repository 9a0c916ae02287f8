"""The dashboard's pages, and what their templates may call."""

from typing import TYPE_CHECKING

from flask import Flask

from referee.analysis.practice import practice
from referee.analysis.statistics import shot_map
from referee.rules.house_rules import SUMMARIES, TITLES
from webui import drawings, words
from webui.routes import cameras, cards, club, events, fixes, games, matches, photos, play, reviews, setup

if TYPE_CHECKING:
    from flickref.live.manager import BoardManager
    from flickref.services import Services


def add_pages(app: Flask, services: "Services", manager: "BoardManager") -> None:
    app.extensions |= {"services": services, "manager": manager}
    app.jinja_env.globals |= {
        "services": services,
        "manager": manager,
        "words": words,
        "drawings": drawings,
        "practice": practice,
        "shot_map": shot_map,
        "TITLES": TITLES,
        "SUMMARIES": SUMMARIES,
    }
    for module in (play, cameras, games, photos, setup, fixes, matches, reviews, club, events, cards):
        app.register_blueprint(module.routes)
