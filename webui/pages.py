"""The dashboard's pages, and what their templates may call."""

from typing import TYPE_CHECKING

from flask import Flask

from referee.analysis.practice import practice
from referee.analysis.report.swings import report, swings
from referee.analysis.shots.rates import Rate, trend
from referee.analysis.statistics import shot_map
from referee.rules.house_rules import SUMMARIES, TITLES
from webui import charts, drawings, words
from webui.routes import (
    analysis,
    cameras,
    cards,
    club,
    drills,
    events,
    fixes,
    games,
    matches,
    photos,
    play,
    reviews,
    setup,
    tables,
)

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
        "charts": charts,
        "match_report": report,
        "swings": swings,
        "Rate": Rate,
        "trend_of": trend,
        "practice": practice,
        "shot_map": shot_map,
        "TITLES": TITLES,
        "SUMMARIES": SUMMARIES,
    }
    playing = play, cameras, tables, games, photos, setup, fixes, drills
    for module in (*playing, matches, reviews, club, events, cards, analysis):
        app.register_blueprint(module.routes)
