"""Advice on a shot, and a player's shots of one kind."""

from typing import TYPE_CHECKING, Any

from flask import Blueprint, Response, render_template

from referee.analysis.shots.kinds import LABELS, Kind
from referee.analysis.shots.turns import turns
from referee.model.board import Game
from referee.model.refusal import Refusal
from webui import forms
from webui.context import about, services
from webui.requests import Refused
from webui.routes.fixes import shot_of
from webui.routes.matches import period

if TYPE_CHECKING:
    from flickref.store.summaries import MatchFilter

routes = Blueprint("analysis", __name__)

LISTED_AROUND = 100  # shots, before and after the one that is playing


@routes.get("/matches/<match_id>/shots/<int:shot_id>/advice")
def advice(match_id: str, shot_id: int) -> str:
    stored = services.matches.load(match_id)
    _, shot = shot_of(stored.result, shot_id)
    turn = next(turn for turn in turns(stored.result) if turn.shot.id == shot.id)
    try:
        found, why_not = services.advice.advise(stored, shot.id), None
    except Refusal as refusal:
        found, why_not = None, str(refusal)
    return render_template("analysis/advice.html", turn=turn, advice=found, why_not=why_not, **about(stored))


def chosen_matches(game: Game | None = None) -> "MatchFilter":
    """By the filters of a player's page. `game` stands in if they name none."""
    dates = period()
    dates["game"] = dates["game"] or game
    return services.shots.choice(forms.text("player"), **dates, season=forms.whole("season"))


def filters(game: Game) -> dict[str, Any]:
    """Those of a player's page, for the links that carry them on."""
    return {name: forms.text(name) or None for name in ("player", "since", "until", "season")} | {"game": game}


@routes.get("/club/player/shots")
def reel() -> str:
    """A player's shots of one `kind`. It plays the one whose number is `at`."""
    kind = forms.choice("kind", Kind)
    tries = services.shots.of_kind(chosen_matches(), kind) if kind and forms.text("player") else []
    if not (kind and tries):
        raise Refused("This player has no such shots on these dates.", 404)
    at = min(forms.whole("at") or 0, len(tries) - 1)
    stored = services.matches.load(tries[at].match_id)
    round_, shot = shot_of(stored.result, tries[at].shot)
    return render_template(
        "analysis/reel.html",
        kind=kind,
        label=LABELS[kind],
        filters=filters(kind.game),
        tries=tries,
        at=at,
        first=max(0, at - LISTED_AROUND),
        last=at + LISTED_AROUND,
        round=round_,
        shot=shot,
        **about(stored),
    )


@routes.get("/club/player/shots.csv")
def shots_csv() -> Response:
    return forms.download(services.shots.csv(chosen_matches()), "shots.csv")
