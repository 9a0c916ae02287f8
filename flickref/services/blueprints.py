"""Wires the records into the dashboard."""

from flask import Blueprint

from flickref.review.jobs import Jobs
from flickref.services.club import ClubService
from flickref.services.matches import MatchService
from flickref.services.reviews import ReviewService
from flickref.store import Store
from webui.records import club, review


def pages(store: Store) -> list[Blueprint]:
    jobs = Jobs()
    return [
        club.blueprint(ClubService(store)),
        review.intake_blueprint(ReviewService(store, jobs)),
        review.viewer_blueprint(MatchService(store, jobs)),
    ]
