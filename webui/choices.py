"""Giving a match its rules and its players."""

from collections.abc import Sequence
from typing import Protocol

from flask import Blueprint, request

from webui.matches import Json
from webui.requests import field, numbers, texts


class Choices(Protocol):
    def offered(self, board: int | None) -> Json: ...

    def add_house_rules(self, label: str, file: bytes) -> None: ...

    def set_up(
        self, match_id: str, rules: str, discs: int, names: Sequence[str], bearings_deg: Sequence[float]
    ) -> None: ...


def blueprint(choices: Choices) -> Blueprint:
    routes = Blueprint("choices", __name__)

    @routes.get("/choices")
    def offered() -> Json:
        return choices.offered(request.args.get("board", type=int))

    @routes.post("/choices/rules")
    def add_house_rules() -> Json:
        choices.add_house_rules(request.args.get("name", ""), request.get_data())
        return {}

    @routes.post("/matches/<match_id>/setup")
    def set_up(match_id: str) -> Json:
        names, bearings_deg = texts(field("names", list)), numbers(field("bearings_deg", list))
        choices.set_up(match_id, field("rules", str), field("discs", int), names, bearings_deg)
        return {}

    return routes
