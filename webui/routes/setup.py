"""The one form for players and rules, and the form for house rules."""

import json
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from referee.corrections.checks import MOST_POINTS
from referee.model.board import Game
from referee.model.log import Names, Setup
from referee.model.match import Match
from referee.model.settings import DEFAULT_RULES, RULE_SETS, Offence, Rules
from referee.rules.house_rules import named_rules, parse_rules, rules_text, settings
from webui import drawings, forms
from webui.context import about, acted, manager, services
from webui.requests import Refused

routes = Blueprint("setup", __name__)

MAIN_SETS = {Game.CROKINOLE: ("nca", "classic"), Game.CARROM: ("icf", "traditional")}  # Tournament, and Home
RACE, KEEP = "(race)", "(keep)"  # choices that no rule set is called
SCREEN_SEATS_DEG = (90, 180, 270, 0)  # bottom, left, top and right


@dataclass(frozen=True)
class RulesChoice:
    """One game's part of the form."""

    game: Game
    main: dict[str, Rules]
    more: dict[str, Rules]
    chosen: str  # a name of those, RACE or KEEP
    race: Rules  # the rules that a race is played under
    current: Rules | None


def rules_choices(game: Game | None = None, current: Rules | None = None) -> list[RulesChoice]:
    """For one game, or for each. With no `current` rules, those that were used last are chosen."""
    offered, last_used = services.rules.offered(), services.rules.last_used()
    choices = []
    for each in [game] if game else Game:
        own = {name: rules for name, rules in offered.items() if rules.game is each and not _is_race(name)}
        now = current if current and current.game is each else None
        now = now or offered.get(last_used.get(each, ""), DEFAULT_RULES[each])
        chosen = next((name for name, rules in own.items() if rules == now), None)
        if chosen is None:
            chosen = RACE if now.target and not now.rounds else KEEP
        main = {name: own.pop(name) for name in MAIN_SETS[each]}
        choices.append(RulesChoice(each, main, own, chosen, _without_race(now), now))
    return choices


def chosen_rules(current: Rules | None = None) -> tuple[Rules | None, str]:
    """The rules that the form asks for, and their name as offered. None leaves the game to the camera."""
    game = forms.choice("game", Game)
    if game is None:
        return None, ""
    name, offered = forms.text(f"{game}-rules"), services.rules.offered()
    if name in offered:
        return offered[name], name
    [choice] = rules_choices(game, current)
    if name == KEEP:
        return choice.current, ""
    if name != RACE:
        raise Refused("Choose the rules.")
    target = forms.whole(f"{game}-target")
    if target is None:
        return choice.race, ""
    if not 0 < target <= MOST_POINTS:
        raise Refused(f"A race is to a score from 1 to {MOST_POINTS}.")
    if (name := f"{choice.race.name}-race-{target}") in RULE_SETS:
        return RULE_SETS[name], name
    return replace(choice.race, target=target, rounds=0), ""


def _is_race(name: str) -> bool:
    return name in RULE_SETS and "-race-" in name


def _without_race(rules: Rules) -> Rules:
    """The rules as they are offered, before a target was given to them."""
    if _is_race(rules.name):
        return RULE_SETS[rules.name.partition("-race-")[0]]
    return next((each for each in services.rules.offered().values() if each.name == rules.name), rules)


@routes.route("/matches/<match_id>/setup", methods=["GET", "POST"])
def players_and_rules(match_id: str) -> ResponseReturnValue:
    stored = services.matches.load(match_id)
    match, setup = stored.result, services.matches.setup_of(match_id)
    if request.method == "POST":
        rules, label = chosen_rules(match.rules)
        names, mode = _names(match), forms.text("mode")
        players = 1 if mode == "practice" else None if len(names.names) > 1 or match.practice else setup.players
        setup = Setup(rules, players, forms.whole("discs"), relaxed=mode == "relaxed")
        return acted(services.matches.set_up(forms.key(), match_id, setup, names, label, forms.agreed()))
    untouched = setup.rules is None and not any(round_.finished for round_ in match.rounds)
    return render_template(
        "setup/match.html",
        setup=setup,
        choices=rules_choices(match.game if match.board or match.rounds else None, None if untouched else match.rules),
        seats=_seats_on_screen(match, services.views.mesh(stored)),
        live=next((board for board in manager.boards() if board.stored.id == stored.id), None),
        **about(stored),
    )


def _seats_on_screen(match: Match, mesh: drawings.Json | None) -> list[tuple[int, str]]:
    """Before the first shot, names are typed round the picture: each place's bearing, and who is there."""
    turn_deg = 90 * round(drawings.turn_deg(match, mesh) / 90)
    names = {}
    for seat in match.seats:
        spread_deg = SCREEN_SEATS_DEG[2 * seat.id if len(match.seats) == 2 else seat.id] - turn_deg
        bearing_deg = spread_deg if seat.bearing_deg is None else seat.bearing_deg
        names[90 * round(bearing_deg / 90) % 360] = seat.name
    bearings_deg = [(screen_deg - turn_deg) % 360 for screen_deg in SCREEN_SEATS_DEG]
    return [(bearing_deg, names.get(bearing_deg, "")) for bearing_deg in bearings_deg]


def _names(match: Match) -> Names:
    names, bearings_deg = forms.texts("name"), forms.wholes("bearing")
    if forms.text("mode") == "practice":
        if len(given := tuple(filter(None, names))) > 1:
            raise Refused("Practice is for one player. Leave one name.")
        return Names(given)
    if bearings_deg:
        seated = [(name, float(bearing)) for name, bearing in zip(names, bearings_deg, strict=False) if name]
        return Names(tuple(name for name, _ in seated), tuple(bearing for _, bearing in seated))
    while len(names) > max(2, len(match.sides)) and not names[-1]:
        names.pop()
    return Names(tuple(names) if any(names) else ())


@routes.route("/rules", methods=["GET", "POST"])
def house_rules() -> ResponseReturnValue:
    if request.method == "POST" and (label := forms.text("remove")):
        services.rules.remove_house_rules(label)
        return forms.done(f"{label} is removed. Its matches keep their rules.")
    if file := request.files.get("file"):
        services.rules.add_house_rules(file.filename or "", rules_text(file.read()))
        return forms.done(f"{file.filename} is now among the rules.")
    base = named_rules(forms.text("base"))
    if request.method == "GET":
        fields = [(setting, getattr(base, setting.key)) for setting in settings(base)]
        others = [name for name, rules in RULE_SETS.items() if rules.game is base.game and not _is_race(name)]
        return render_template("setup/house.html", base=base, fields=fields, others=others, options=_options)
    values = {setting.key: _typed(setting.key, getattr(base, setting.key)) for setting in settings(base)}
    table = {"rules": base.name, "name": forms.text("name"), **values}
    toml = "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in table.items())
    name = parse_rules(toml).name
    services.rules.add_house_rules(name, toml)
    return forms.done(f"{name} is now among the rules.")


def _options(value: StrEnum | tuple[Offence, ...]) -> list[tuple[str, str]]:
    kind = Offence if isinstance(value, tuple) else type(value)
    return [(option.value, option.replace("-", " ").capitalize()) for option in kind]


def _typed(key: str, usual: object) -> Any:  # noqa: ANN401
    if isinstance(usual, bool):
        return forms.flag(key)
    if isinstance(usual, int):
        return forms.whole(key) or 0
    return forms.texts(key) if isinstance(usual, tuple) else forms.text(key)
