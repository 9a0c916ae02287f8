"""A club's events: tonight's, the past ones, and the seasons that they make up."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from flask import Blueprint, current_app, render_template, request, url_for
from flask.typing import ResponseReturnValue

from referee.analysis.series import is_best_of_three
from referee.corrections.checks import MOST_POINTS
from referee.model.event_plan import Format, Plan
from referee.model.settings import RULE_SETS, Rules
from webui import forms
from webui.access import scorer_only
from webui.context import acted, manager, services
from webui.requests import Refused
from webui.routes.matches import typed_result
from webui.routes.setup import chosen_rules, rules_choices

if TYPE_CHECKING:
    from flickref.club.event_state import EventGame, EventState

routes = Blueprint("events", __name__, url_prefix="/club")

LATEST_RESULTS = 12
VIEWS = ("tonight", "tv", "print")


@routes.get("/event")
def tonight() -> ResponseReturnValue:
    """The event under way, or the one whose id is `event`. `view` chooses the TV's or the printer's page."""
    view = forms.text("view") if forms.text("view") in VIEWS else VIEWS[0]
    running = services.events.tonight() if view == "tv" else services.events.open()  # the TV keeps the champion up
    event_id = forms.whole("event") or (running.id if running else None)
    if event_id is None:
        return forms.unless_unchanged("none", lambda: render_template("events/none.html", view=view))
    if forms.flag("csv"):
        return forms.download(
            services.events.csv(event_id, forms.text("csv")), f"event-{event_id}-{forms.text('csv')}.csv"
        )
    boards = {board.number: board.recorder.match_id for board in manager.boards()}
    state = services.events.state(event_id)
    version = f"{state.version} {state.event.idle} {boards}"
    return forms.unless_unchanged(
        version, lambda: render_template(f"events/{view}.html", **_shown(state), live=boards, view=view)
    )


def _shown(state: "EventState") -> dict[str, Any]:
    past = [game for game in state.games if game.started and state.on_board.get(game.pairing.board or 0) is not game]
    decided = [game for game in reversed(past) if game.decided and game not in state.overtaken]
    decided.sort(key=_when_decided, reverse=True)
    return {
        "state": state,
        "event": state.event,
        "to_check": services.events.to_check(state),
        "unresolved": [game for game in past if not game.decided and game not in state.overtaken],
        "decided": decided,
        "latest": decided[:LATEST_RESULTS],
    }


def _when_decided(game: "EventGame") -> tuple[int, int]:
    """The round of the play-offs, if any, and then the order in which the matches were stored."""
    return game.pairing.round if game.pairing.knockout else 0, int(game.matches[-1].id) if game.matches else 0


@routes.post("/event/entry-list")
def preview_entrants() -> dict[str, str]:
    """For the form that starts an event: how its list is understood."""
    return {"html": render_template("events/entry_list.html", read=services.events.read_list(forms.text("entrants")))}


@routes.post("/event/draw")
def preview_draw() -> dict[str, str]:
    """For the form that starts the play-offs: the draw that it would make."""
    state = services.events.state(forms.whole("event") or 0)
    return {"html": render_template("events/draw.html", state=state, qualifiers=forms.whole("qualifiers") or 0)}


@routes.route("/event/<any(new, people, game, games, 'play-offs', codes, end):part>", methods=["GET", "POST"])
@scorer_only
def organise(part: str) -> ResponseReturnValue:
    """The organiser's sheets, and what they post."""
    if part == "new":
        return _new_event()
    state = services.events.state(forms.whole("event") or 0)
    if request.method == "GET" and part in ("people", "games", "play-offs"):
        return render_template(f"events/{part}.html", state=state, event=state.event)
    if part in ("game", "codes"):
        return _game(state) if part == "game" else _codes(state)
    if request.method == "GET":
        raise Refused("Nothing is at this address.", 404)
    if part == "play-offs":
        qualifiers, shown = forms.whole("qualifiers") or 0, forms.wholes("seed")
        shown = shown if len(shown) == qualifiers else ()  # the number was changed a moment ago
        return acted(services.events.start_knockout(forms.key(), state.event.id, qualifiers, shown))
    if part == "people":
        return _people(state)
    ended = not forms.flag("resume")
    receipt = services.events.set_ended(forms.key(), state.event.id, ended)
    reopen = url_for(".organise", part="end", event=state.event.id, resume=1)
    return forms.done(
        receipt.label, url_for(".tonight", event=state.event.id if ended else None), reopen if ended else None
    )


def _new_event() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("events/new.html", choices=rules_choices(), last=services.events.last_entrants())
    rules, _ = chosen_rules()
    format_ = forms.choice("format", Format)
    if rules is None or format_ is None:
        raise Refused("Choose the format and the rules.")
    plan = Plan(
        format_,
        rules,
        boards=forms.whole("boards") or 0,
        games=0 if format_ is Format.KNOCKOUT else forms.whole("games") or 0,
        pools=forms.whole("pools") or 1,
        qualifiers=0 if format_ is Format.KNOCKOUT else forms.whole("qualifiers") or 0,
        knockout_rules=_race(rules, forms.whole("race")),
        cameras=_cameras(),
    )
    entrants = services.events.read_list(forms.text("entrants")).entrants
    return acted(services.events.start(forms.key(), forms.text("name"), plan, entrants), url_for(".tonight"))


def _people(state: "EventState") -> ResponseReturnValue:
    key, event_id = forms.key(), state.event.id
    if (entrant_id := forms.whole("entrant")) is not None:
        return acted(services.events.set_present(key, event_id, entrant_id, forms.flag("present")))
    if (boards := forms.whole("boards")) is not None:
        return acted(services.events.set_boards(key, event_id, boards, _cameras()))
    return acted(services.events.add_entrant(key, event_id, [name for name in forms.texts("name") if name]))


def _game(state: "EventState") -> ResponseReturnValue:
    game = state.game(forms.whole("pairing") or 0)
    if game is None:
        raise Refused("That game is no longer on the schedule.", 404)
    rules, key, pairing_id = state.rules(game.pairing.knockout), forms.key(), game.pairing.id
    if request.method == "GET":
        return render_template(
            "events/game.html",
            state=state,
            event=state.event,
            game=game,
            rules=rules,
            numbers=_game_numbers(game, rules),
            notes=services.events.notes([game]),
            unchecked=game in services.events.to_check(state),
        )
    if forms.flag("cancel"):
        return acted(services.events.cancel_game(key, state.event.id, pairing_id))
    if forms.flag("set-aside"):
        return acted(services.events.set_aside(key, state.event.id, pairing_id))
    if forms.flag("play"):
        return acted(services.events.take_back_walkover(key, state.event.id, pairing_id))
    if forms.flag("checked"):
        return acted(services.events.mark_checked(key, pairing_id, _who()))
    typed, number, as_first = typed_result(rules), forms.whole("number") or 1, forms.flag("first")
    return acted(services.events.enter_result(key, pairing_id, typed, _who(), number, as_first, forms.agreed()))


def _game_numbers(game: "EventGame", rules: Rules) -> list[int]:
    """Of the games whose results can be entered or changed."""
    if not is_best_of_three(rules):
        return [1]
    finished = sum(match.finished for match in game.matches)
    return list(range(1, finished + (1 if game.result else 2)))


def _codes(state: "EventState") -> ResponseReturnValue:
    if request.method == "POST":
        return acted(services.cards.renew_codes(forms.key()))
    addresses = current_app.extensions["server"].lan_urls
    boards = range(1, state.plan.boards + 1) if addresses else ()
    codes = {board: addresses[0] + url_for("cards.card", token=services.cards.token(board)) for board in boards}
    return render_template("events/codes.html", state=state, event=state.event, codes=codes)


@routes.route("/events", methods=["GET", "POST"])
def history() -> ResponseReturnValue:
    """With `season`, the sheet of the season that has this id, or with 0 of a new one."""
    standings, season_id = services.standings, forms.whole("season")
    if request.method == "POST":
        if forms.flag("delete"):
            return acted(standings.delete_season(forms.key(), season_id or 0))
        terms = forms.day("since"), forms.day("until"), forms.flag("friendlies"), forms.flag("by-average")
        season = standings.draft_season(season_id or 0, forms.text("name"), *terms, forms.wholes("event"))
        return acted(standings.save_season(forms.key(), season))
    if season_id is None:
        return render_template("events/history.html", events=services.events.all(), seasons=standings.seasons())
    season = standings.season(season_id) if season_id else standings.draft_season(0, "")
    return render_template("events/season.html", events=services.events.all(), season=season)


def _race(rules: Rules, target: int | None) -> Rules | None:
    if not target:
        return None
    if not target <= MOST_POINTS:
        raise Refused(f"A race is to a score from 1 to {MOST_POINTS}.")
    return RULE_SETS.get(f"{rules.name.partition('-race-')[0]}-race-{target}", replace(rules, target=target, rounds=0))


def _cameras() -> tuple[int, ...]:
    return tuple(board.number for board in manager.boards())


def _who() -> str:
    address = request.remote_addr or ""
    return "The laptop" if address.startswith("127.") else f"A scorer's phone ({address})"
