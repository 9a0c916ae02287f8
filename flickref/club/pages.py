"""Wires the records into the dashboard."""

from flask import Blueprint

from flickref.club.desk import ClubDesk
from flickref.club.intake import Intake
from flickref.club.jobs import Jobs
from flickref.club.viewer import Viewer
from flickref.store import Store
from webui.records import club, review


def pages(store: Store) -> list[Blueprint]:
    jobs = Jobs()
    return [
        club.blueprint(ClubDesk(store)),
        review.intake_blueprint(Intake(store, jobs)),
        review.viewer_blueprint(Viewer(store, jobs)),
    ]
