"""Answers the club's pages."""

from dataclasses import dataclass
from datetime import date

from flickref.exports.archive import read_archive, take_in
from flickref.exports.match_json import Json
from flickref.exports.sheets import standings_csv
from flickref.rule_sets import rules_called
from flickref.services import editing, night, standings
from flickref.store import Store
from flickref.store.codec import structure
from flickref.store.summaries import MatchFilter
from referee.board import Game
from referee.refusal import Refusal
from webui.records.club import Query

MOST_PAGES = 10**6


@dataclass(frozen=True)
class _TypedIn:
    rules: str
    sides: tuple[tuple[str, ...], ...]
    score: tuple[int, ...]
    twenties: tuple[int, ...] = ()


class ClubService:
    def __init__(self, store: Store) -> None:
        self._store = store

    def history(self, query: Query) -> Json:
        page = query.get("page") or "0"
        if not (page.isdecimal() and len(page) < len(str(MOST_PAGES))):
            raise Refusal("There is no such page of matches.")
        return standings.history(self._store, _choice(query), int(page))

    def standings(self, query: Query) -> Json:
        choice = standings.with_game(self._store, _choice(query))
        return {"game": choice.game, "table": standings.table(self._store, choice, bool(query.get("pairs")))}

    def standings_csv(self, query: Query) -> bytes:
        return standings_csv(self.standings(query)["table"])

    def player(self, query: Query) -> Json:
        if not query.get("player"):
            raise Refusal("Choose a player from the standings.")
        return standings.player_record(self._store, _choice(query))

    def rename(self, name: str, new_name: str) -> None:
        editing.rename_player(self._store, name, new_name)
        night.rename_entrant(self._store, name, editing.tidy_name(new_name))

    def type_result(self, result: Json) -> str:
        typed = structure(result, _TypedIn, "The result")
        rules = rules_called(self._store, typed.rules)
        return editing.type_result(self._store, rules, typed.sides, typed.score, typed.twenties)

    def take_in(self, content: bytes) -> list[str]:
        return ["Match {}: {}.".format(*take_in(self._store, match)) for match in read_archive(content)]

    def night(self) -> Json:
        return night.night_view(self._store)

    def plan_night(self, plan: Json | None) -> None:
        if plan is None:
            night.end_night(self._store)
        else:
            night.plan_night(self._store, structure(plan, night.Plan, "The night's plan"))


def _choice(query: Query) -> MatchFilter:
    try:
        game = Game(query["game"]) if query.get("game") else None
        first_day, last_day = (date.fromisoformat(query[end]) if query.get(end) else None for end in ("since", "until"))
    except ValueError:
        raise Refusal("Choose crokinole or carrom, and give dates as 2025-09-01.") from None
    return MatchFilter(game, first_day, last_day, query.get("player") or None, deleted=bool(query.get("deleted")))
