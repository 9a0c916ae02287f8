"""Drills: choosing one, and a live board's page while it is practised."""

from dataclasses import replace
from typing import TYPE_CHECKING

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from referee.analysis.drills.attempts import TRIES, lying
from referee.analysis.drills.catalogue import DRILLS, drill_from
from referee.analysis.drills.placing import SEATS, Placing, best_placing, for_seat
from referee.analysis.shots.goals import TITLES
from referee.analysis.shots.situations import seat_at
from referee.analysis.shots.turns import turns
from referee.corrections.checks import check
from referee.model.board import Disc
from referee.model.drill import Drill
from referee.model.log import Names
from referee.model.match import MarkKind, Match
from referee.text.wording import clock_time
from webui import drawings, forms
from webui.access import scorer_only
from webui.context import about, manager, services
from webui.drawings import Json
from webui.requests import Refused
from webui.routes.fixes import shot_of

if TYPE_CHECKING:
    from flickref.live.board import LiveBoard

routes = Blueprint("drills", __name__, url_prefix="/drills")


@routes.route("", methods=["GET", "POST"])
@scorer_only
def choose() -> ResponseReturnValue:
    """The shipped drills for `board`; or with `match` and `shot`, that shot's position on any board of its game."""
    if forms.text("match"):
        name, drills = _position()
        boards = [live for live in manager.boards() if live.stored.result.game is drills["position"].game]
        boards = [live for live in boards if not live.is_file]
    else:
        boards = [manager.board(forms.whole("board") or 0)]
        match = boards[0].stored.result
        name = match.seats[0].name if match.practice else ""
        drills = {key: drill for key, drill in DRILLS.items() if drill.game is match.game}
    if request.method == "GET":
        scenes = {key: _preview(drill) for key, drill in drills.items()}
        return render_template(
            "analysis/drills.html", drills=drills, scenes=scenes, boards=boards, name=name, goals=TITLES
        )
    live, drill = manager.board(forms.whole("board") or 0), drills.get(forms.text("drill"))
    if drill is None or live not in boards:
        raise Refused("That drill is not for this board's game. Open the list of drills again.")
    return _begin(live, drill, forms.text("name"))


@routes.post("/<int:number>")
def control(number: int) -> ResponseReturnValue:
    """Ten more tries, or with `stop` back to ordinary play. A second device's tap finds it done already."""
    live = manager.board(number)
    match = live.stored.result
    if match.drill is None or forms.text("match") != live.stored.id:
        return forms.done()
    return _begin(live, None, "") if forms.flag("stop") else _begin(live, match.drill, match.seats[0].name)


def board_page(live: "LiveBoard", drill: Drill) -> str:
    from referee.analysis.drills.session import session  # the physics is loaded only when it is needed

    stored = live.stored
    match, quarter_turns = stored.result, forms.whole("turn")
    last = next((shot.observed for shot in reversed(match.shots) if shot.observed), None)
    seat = seat_at(last.bearing_deg) if last and quarter_turns is None else SEATS[(quarter_turns or 0) % len(SEATS)]
    discs = tuple(Disc(piece.id, piece.colour, piece.at_mm, piece.error_mm) for piece in match.now.discs)
    placed = best_placing(drill, lying(drawings.sizes(match), discs), seat)
    return render_template(
        "analysis/drill.html",
        live=live,
        drill=drill,
        goal=TITLES[drill.goal],
        session=session(match),
        tries=TRIES,
        placed=placed,
        next_turn=SEATS.index(placed.seat) + 1,
        scene={"discs": match.now.discs, "marks": _marks(drill, placed, match)},
        **about(stored),
    )


def _position() -> tuple[str, dict[str, Drill]]:
    """The shooter's name, and the drill."""
    match = services.matches.load(forms.text("match")).result
    _, shot = shot_of(match, forms.whole("shot") or 0)
    turn = next(turn for turn in turns(match) if turn.shot.id == shot.id)
    title = f"The position at {clock_time(shot.t)} of match {forms.text('match')}"
    return match.seats[shot.seat].name, {"position": drill_from(turn, title)}


def _begin(live: "LiveBoard", drill: Drill | None, name: str) -> ResponseReturnValue:
    """Turn the board to a new match: a practice of this drill, or with none an ordinary one."""
    key, left = forms.key(), live.stored
    if left.result.rounds and not (left.result.finished or left.result.practice):
        forms.ask(f"A match is being played on board {live.number}. Leave it for the drill? It can be resumed later.")
    setup = replace(services.matches.setup_of(left.id), players=1 if drill else None, drill=drill)
    names = Names((name,)) if name else None
    if names:
        check(names, Match())  # before the board is turned
    match_id = live.new_match(f"{key}-match", same_players=False).match_id
    services.matches.set_up(key, match_id or live.stored.id, setup, names)
    return forms.done(to=url_for("play.board", number=live.number))


def _preview(drill: Drill) -> Json:
    match = Match(drill.game)
    discs = [Disc(number, colour, at_mm) for number, (colour, at_mm) in enumerate(drill.pieces)]
    return {"board": drawings.board(match), "scene": {"discs": discs}}


def _marks(drill: Drill, placed: Placing, match: Match) -> list[Json]:
    radius_mm = drawings.sizes(match).disc_radius_mm
    marks = [("place", at_mm, colour) for colour, at_mm in placed.missing]
    marks += [(MarkKind.TAKE_OFF, disc.at_mm, disc.colour) for disc in placed.extra]
    if drill.start_mm and placed.is_ready:
        marks.append((MarkKind.START, for_seat(drill.start_mm, placed.seat), drill.own))
    return [{"kind": kind, "at_mm": at_mm, "radius_mm": radius_mm, "colour": colour} for kind, at_mm, colour in marks]
