"""The place called Matches: the list, a match's own page, and what can be done to a whole match."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from referee.analysis import statistics
from referee.model.board import Colour, Game
from referee.model.log import Ending, Entry, TypedResult
from referee.model.match import JudgedShot, Match
from referee.model.observed import Slowness
from referee.model.settings import Rules
from referee.rules.typed import forfeit_score
from webui import forms
from webui.access import scorer_only, takes_files
from webui.context import about, acted, manager, services
from webui.display import inline
from webui.drawings import Json
from webui.requests import MOST_BODY_BYTES, Refused
from webui.routes.fixes import shot_of
from webui.routes.setup import chosen_rules, rules_choices

routes = Blueprint("matches", __name__, url_prefix="/matches")

USUAL_SLOWNESS = (2, 3, 4, 5, 8, 10, 16, 32)  # phones film 60 to 960 frames a second, and play 24 to 30
SHOT_KINDS: dict[str, tuple[Game | None, Callable[[JudgedShot], object]]] = {
    "Unsure": (None, lambda shot: shot.unsure),
    "Invalid": (None, lambda shot: not shot.valid),
    "20s": (Game.CROKINOLE, lambda shot: any(shot.twenties)),
    "Takeouts": (Game.CROKINOLE, lambda shot: shot.takeouts),
    "Pocketing": (Game.CARROM, lambda shot: shot.valid and shot.pocketed),
    "Queen": (Game.CARROM, lambda shot: Colour.QUEEN in shot.pocketed),
    "Fixed": (None, lambda shot: shot.corrected),
}


def period() -> dict[str, Any]:
    """The game and the dates that a page's filters ask for."""
    return {"game": forms.choice("game", Game), "first_day": forms.day("since"), "last_day": forms.day("until")}


@routes.get("")
def history() -> str:
    page = forms.whole("page") or 0
    matches, more = services.matches.page(
        page, player=forms.text("player") or None, deleted=forms.flag("deleted"), **period()
    )
    return render_template("matches/list.html", matches=matches, page=page, more=more)


@routes.post("")
@takes_files(MOST_BODY_BYTES)
def import_files() -> ResponseReturnValue:
    files = [(file.filename or "", file.read()) for file in request.files.getlist("file")]
    return forms.done(services.matches.import_files(forms.key(), files).label)


@routes.route("/result", methods=["GET", "POST"])
def type_result() -> ResponseReturnValue:
    """With `match`, it fixes that match's result."""
    stored = services.matches.load(forms.text("match")) if forms.text("match") else None
    if request.method == "GET":
        return render_template("matches/result.html", match=stored and stored.result, choices=rules_choices())
    rules = stored.result.rules if stored else chosen_rules()[0]
    if rules is None:
        raise Refused("Choose the game and its rules.")
    result = typed_result(rules)
    if stored:
        return acted(services.matches.correct(forms.key(), stored.id, result, agreed=forms.agreed()))
    sides = [list(filter(None, forms.texts(f"side-{side}"))) for side in (0, 1)]
    return acted(services.matches.type_result(forms.key(), rules, sides, result, forms.flag("again")))


def typed_result(rules: Rules) -> TypedResult:
    score, twenties = forms.wholes("score"), forms.wholes("twenties") if rules.game is Game.CROKINOLE else ()
    winner = {"forfeit-0": 0, "forfeit-1": 1}.get(forms.text("ending"))
    if winner is None:
        return TypedResult(score, twenties, forms.choice("ending", Ending) or Ending.PLAYED)
    leads = len(score) == 2 and score[winner] > score[1 - winner]
    return TypedResult(score if leads else forfeit_score(rules, winner), twenties, Ending.FORFEIT)


@routes.get("/<match_id>")
def page(match_id: str) -> ResponseReturnValue:
    stored = services.matches.load(match_id)
    if stored.replaced_by:
        return redirect(url_for(".page", match_id=stored.replaced_by))
    match = stored.result
    return render_template(
        "matches/match.html",
        kinds=[name for name, (game, _) in SHOT_KINDS.items() if game in (None, match.game)],
        wanted={shot.id for shot in match.shots if _passes_filters(shot)},
        players=_statistics(match),
        following=services.matches.following(match_id),
        **_speeds(stored.log),
        live=next((board for board in manager.boards() if board.stored.id == stored.id), None),
        **about(stored),
    )


def _speeds(log: Sequence[Entry]) -> Json:
    """The choices for the recording's speed, and the nearest to that at which it was read."""
    read_at = next((round(entry.times) for entry in log if isinstance(entry, Slowness)), 1)
    slowed = [(times, f"{times} times slower") for times in sorted({*USUAL_SLOWNESS, read_at} - {1})]
    return {"speeds": [(1, "Normal"), *slowed], "slowness": read_at}


def _passes_filters(shot: JudgedShot) -> bool:
    kind = SHOT_KINDS.get(forms.text("kind"))
    return forms.whole("seat") in (None, shot.seat) and (kind is None or bool(kind[1](shot)))


def _statistics(match: Match) -> list[Json]:
    """For each seat that has shot."""
    if not (match.game and match.shots):
        return []
    return [
        {"seat": seat, "figures": statistics.figures(tally, match.game), "traces": statistics.shot_map(match, seat.id)}
        for seat, tally in zip(match.seats, statistics.tallies(match), strict=True)
        if tally.shots
    ]


@routes.post("/<match_id>")
def change(match_id: str) -> ResponseReturnValue:
    key, matches = forms.key(), services.matches
    match forms.text("do"):
        case "delete":
            return acted(matches.delete(key, match_id))
        case "restore":
            return acted(matches.restore(key, match_id))
        case "split":
            return acted(matches.split(key, match_id, forms.whole("shot") or 0, forms.whole("revision")))
        case "join":
            return acted(matches.join(key, match_id, forms.text("other"), forms.agreed()))
        case "count" | "leave-out" as verb:
            return acted(matches.set_counted(key, match_id, verb == "count"))
        case "date" if day := forms.day("day"):
            started = matches.load(match_id).started
            return acted(matches.set_date(key, match_id, datetime.combine(day, started.timetz())))
        case "rematch":
            return forms.done(to=url_for("games.game", match_id=matches.rematch(key, match_id).match_id))
        case "resume":
            return acted(manager.resume(key, match_id, forms.whole("board")), to=url_for("play.home"))
    raise Refused("That can't be done to a match.")


@routes.get("/<match_id>/join")
def choose_to_join(match_id: str) -> str:
    stored = services.matches.load(match_id)
    return render_template("matches/join.html", others=services.matches.joinable(match_id), **about(stored))


@routes.get("/<match_id>/sheet")
def score_sheet(match_id: str) -> str:
    return render_template("matches/sheet.html", **about(services.matches.load(match_id)))


@routes.get("/<match_id>/shots/<int:shot_id>")
def shot(match_id: str, shot_id: int) -> Json:
    """For the player: the shot's discs and paths, and its call as HTML."""
    stored = services.matches.load(match_id)
    round_, judged = shot_of(stored.result, shot_id)
    call = render_template("matches/call.html", round=round_, shot=judged, **about(stored))
    return asdict(judged) | {"mesh": services.views.mesh(stored, judged), "call": call}


@routes.get("/<match_id>/shots/<int:shot_id>/replay")
@scorer_only
def replay(match_id: str, shot_id: int) -> list[Json]:
    return [{"t": t, "href": inline(jpeg)} for t, jpeg in services.matches.replay(match_id, shot_id)]


@routes.get("/<match_id>/shots/<int:shot_id>/<any(start, rest):moment>.jpg")
@scorer_only
def picture(match_id: str, shot_id: int, moment: str) -> Response:
    stored = services.matches.load(match_id)
    judged = shot_of(stored.result, shot_id)[1]
    return Response(services.views.picture(stored, judged, at_rest=moment == "rest"), mimetype="image/jpeg")


@routes.get("/<match_id>/shots/<int:shot_id>/report")
@scorer_only
def report(match_id: str, shot_id: int) -> Response:
    return forms.download(services.matches.report(match_id, shot_id), f"wrong-call-{match_id}-{shot_id}.zip")


@routes.get("/<match_id>/export.csv")
def export_csv(match_id: str) -> Response:
    return forms.download(services.matches.export(match_id, "csv"), f"match-{match_id}.csv")


@routes.get("/<match_id>/export.json")
@scorer_only  # it names the recording's place on the laptop
def export_json(match_id: str) -> Response:
    return forms.download(services.matches.export(match_id, "json"), f"match-{match_id}.json")
