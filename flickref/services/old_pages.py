"""Fits the services to the routes that the pages' scripts call."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from flask import Blueprint

from flickref.exports.match_json import Json
from flickref.exports.sheets import standings_csv
from flickref.review.clips import has_video, shot_of, whole_span_s
from flickref.rule_sets import rules_called
from flickref.services import night
from flickref.services.facade import Services
from flickref.services.views import match_view, mesh_at, plain
from flickref.store import Store
from flickref.store.codec import decode_correction, structure
from referee.board import Game
from referee.house_rules import SUMMARIES
from referee.log import Names, Setup, TypedResult
from referee.refusal import Refusal
from referee.rules import DEFAULT_RULES
from referee.statistics import figures, shot_map, tallies
from webui import choices, matches
from webui.forms import key
from webui.records import club, review


@dataclass(frozen=True)
class _Form:
    rules: str | None = None
    target: int | None = None
    players: int | None = None
    discs: int | None = None
    from_s: float = 0.0
    to_s: float | None = None
    sides: tuple[tuple[str, ...], ...] = ()
    score: tuple[int, ...] = ()
    twenties: tuple[int, ...] = ()


def pages(store: Store, services: Services) -> list[Blueprint]:
    adapter: Any = _Adapter(store, services)
    makers = club.blueprint, review.intake_blueprint, review.viewer_blueprint, matches.blueprint, choices.blueprint
    return [make(adapter) for make in makers]


class _Adapter:
    def __init__(self, store: Store, services: Services) -> None:
        self._store, self._services, self._matches = store, services, services.matches

    def __getattr__(self, name: str) -> object:
        parts = self._services.reviews, self._services.videos, self._services.rules, self._matches
        return next(getattr(part, name) for part in parts if hasattr(part, name))

    def view(self, match_id: str) -> Json:
        return match_view(self._store.load(match_id))

    def shot(self, match_id: str, shot_id: int) -> Json:
        shot = shot_of(stored := self._store.load(match_id), shot_id)
        return {**plain(shot), "mesh": mesh_at(stored, shot.calibration)}

    def correct(self, match_id: str, correction: Json) -> None:
        self._matches.correct(key(), match_id, decode_correction(correction))

    def offered(self, board: int | None) -> Json:
        offered = self._services.rules.offered().items()
        return {
            "rules": [{"name": n, "game": r.game, "summary": SUMMARIES.get(n, "House rules.")} for n, r in offered],
            "default_rules": [rules.name for rules in DEFAULT_RULES.values()],
            "pairing": board and night.next_pairing(self._store, board),
            "last_rules": self._services.rules.last_used(),
            "players": self._services.players.names(),
        }

    def set_up(self, match_id: str, rules: str, discs: int, names: list[str], bearings_deg: list[float]) -> None:
        setup = replace(self._matches.setup_of(match_id), discs=discs or None)
        setup = replace(setup, rules=rules_called(self._store, rules)) if rules else setup
        setup = replace(setup, players=None) if len(names) > 1 else setup
        self._matches.set_up(key(), match_id, setup, Names(tuple(names), tuple(bearings_deg)), rules)

    def history(self, query: Json) -> Json:
        page = query.get("page") or "0"
        if not (page.isdecimal() and len(page) < 7):
            raise Refusal("There is no such page of matches.")
        chosen = {"player": query.get("player") or None, "deleted": bool(query.get("deleted")), **_choice(query)}
        listed, more = self._matches.page(int(page), **chosen)
        return {"matches": [match.as_json() for match in listed], "more": more}

    def standings(self, query: Json) -> Json:
        tables = self._services.standings.tables(**_choice(query))
        table = next((t for t in tables if t.pairs == bool(query.get("pairs"))), tables[0] if tables else None)
        return {"game": table.game if table else Game.CROKINOLE, "table": table.lines if table else []}

    def standings_csv(self, query: Json) -> bytes:
        return standings_csv(self.standings(query)["table"])

    def player(self, query: Json) -> Json:
        return self._services.players.record(query.get("player", ""), **_choice(query))

    def rename(self, name: str, new_name: str) -> None:
        self._services.players.rename(key(), name, new_name)
        night.rename_entrant(self._store, name, " ".join(new_name.split()))

    def type_result(self, result: Json) -> str | None:
        form = structure(result, _Form, "The result")
        rules, typed = rules_called(self._store, form.rules or ""), TypedResult(form.score, form.twenties)
        return self._matches.type_result(key(), rules, form.sides, typed, again=True).match_id

    def take_in(self, content: bytes) -> list[str]:
        return [self._matches.import_file(key(), content).label]

    def night(self) -> Json:
        return night.night_view(self._store)

    def plan_night(self, plan: Json | None) -> None:
        if plan is None:
            night.end_night(self._store)
        else:
            night.plan_night(self._store, structure(plan, night.Plan, "The night's plan"))

    def open(self, path: str, options: Json) -> None:
        self._services.reviews.open(key(), path, *self._options(options))

    def finish_upload(self, upload: str, name: str, options: Json) -> None:
        self._services.reviews.finish_upload(key(), upload, name, *self._options(options))

    def calibrate(self, subject: str, marked: Json) -> Json:
        return self._services.reviews.calibrate(
            key(), subject, *(marked.get(name, "") for name in ("t", "game", "points_px"))
        )

    def about(self, match_id: str) -> Json:
        stored = self._store.load(match_id)
        return {
            "started": stored.started.isoformat(),
            "source": stored.source,
            "deleted": stored.deleted,
            "video": stored.video and ("here" if has_video(stored) else "moved"),
            "span_s": whole_span_s(stored),
            "next": self._matches.following(match_id),
        }

    def statistics(self, match_id: str) -> list[Json]:
        match = self._store.load(match_id).result
        if not (match.game and match.shots):
            return []
        return [
            {"name": seat.name, "figures": figures(tally, match.game), "traces": list(shot_map(match, seat.id))}
            for seat, tally in zip(match.seats, tallies(match), strict=True)
        ]

    def find_video(self, match_id: str, path: str) -> None:
        self._services.videos.find_video(key(), match_id, path)

    def rejudge(self, match_id: str, change: Json) -> None:
        form, setup = structure(change, _Form, "The change of rules"), self._matches.setup_of(match_id)
        rules = rules_called(self._store, form.rules) if form.rules else self._store.load(match_id).result.rules
        rules = replace(rules, target=form.target, rounds=0) if rules and form.target else rules
        self._matches.set_up(key(), match_id, replace(setup, rules=rules))

    def split(self, match_id: str, after_shot: int) -> str | None:
        return self._matches.split(key(), match_id, after_shot).match_id

    def join(self, match_id: str, next_id: str) -> str | None:
        return self._matches.join(key(), match_id, next_id).match_id

    def set_deleted(self, match_id: str, deleted: bool) -> None:
        (self._matches.delete if deleted else self._matches.restore)(key(), match_id)

    def _options(self, options: Json) -> tuple[Setup, float, float | None]:
        form = structure(options, _Form, "The options")
        rules = rules_called(self._store, form.rules) if form.rules else None
        return Setup(rules, form.players, form.discs), form.from_s, form.to_s


def _choice(query: Json) -> Json:
    try:
        first_day, last_day = (date.fromisoformat(query[end]) if query.get(end) else None for end in ("since", "until"))
        return {
            "game": Game(query["game"]) if query.get("game") else None,
            "first_day": first_day,
            "last_day": last_day,
        }
    except ValueError:
        raise Refusal("Choose crokinole or carrom, and give dates as 2025-09-01.") from None
