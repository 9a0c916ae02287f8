"""The night's round-robin or rotation of partners. Only the plan is kept: results come from the stored matches."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta
from typing import Any

from flickref.rule_sets import rules_called
from flickref.services.editing import in_seat_order
from flickref.services.players import checked_name as tidy_name
from flickref.services.standings import result_of
from flickref.store import Store
from flickref.store.codec import structure
from flickref.store.summaries import MatchFilter, Summary
from referee.board import Game
from referee.checks import check
from referee.club.pairings import Pairing, rotate_partners, round_robin
from referee.club.standings import standings
from referee.log import Names
from referee.match import Match
from referee.refusal import Refusal

KEY = "night-1"  # the number is the format's version
MOST_ENTRANTS, MOST_BOARDS, MOST_GAMES = 64, 32, 30

Sittings = list[list[tuple[Pairing, Summary | None]]]


@dataclass(frozen=True)
class Plan:
    entrants: tuple[tuple[str, ...], ...]  # those here now: single players, or fixed pairs
    boards: int
    rules: str = "nca"
    games: int = 0  # in which partners rotate; 0 for a round-robin


@dataclass(frozen=True)
class Night:
    plan: Plan
    game: Game
    day: str
    earlier: tuple[str, ...]  # recent matches that had finished before the night began
    schedule: tuple[tuple[Pairing, ...], ...] = ()


def plan_night(store: Store, plan: Plan) -> None:
    """Begin the night, or pair it again for those here now. What has been played, or is being played, stays."""
    plan = _checked(plan)
    with store.together():
        night = _recall(store) or _fresh(store, plan)
        if (plan.rules, bool(plan.games)) != (night.plan.rules, bool(night.plan.games)):
            raise Refusal("A night with other rules, or of another kind, is under way. End that one first.")
        kept = tuple(_settled(_sittings(night, _results(store, night)), plan))
        played = [pairing.sides for sitting in kept for pairing in sitting]
        if plan.games:
            players = [name for (name,) in plan.entrants]
            to_play = rotate_partners(players, plan.boards, max(0, plan.games - len(kept)), played)
        else:
            to_play = round_robin(plan.entrants, plan.boards, played)
        store.remember(KEY, asdict(replace(night, plan=plan, schedule=(*kept, *to_play))))


def end_night(store: Store) -> None:
    store.remember(KEY, None)


def night_view(store: Store) -> dict[str, Any]:
    night = _recall(store)
    if night is None:
        return {"plan": None}
    sittings = _sittings(night, _results(store, night))
    results = [result_of(match) for sitting in sittings for _, match in sitting if match]
    return {
        "plan": night.plan,
        "game": night.game,
        "day": night.day,
        "sittings": [
            [{**asdict(pairing), "match": match and match.as_json()} for pairing, match in sitting]
            for sitting in sittings
        ],
        "table": standings(results, pairs=not night.plan.games),
    }


def next_pairing(store: Store, board: int) -> tuple[str, ...] | None:
    """Who plays next on a board, in the order of the seats."""
    night = _recall(store)
    sittings = _sittings(night, _results(store, night)) if night else []
    waiting = (pairing for sitting in sittings for pairing, match in sitting if not match and pairing.board == board)
    return next((in_seat_order(pairing.sides) for pairing in waiting), None)


def rename_entrant(store: Store, name: str, new_name: str) -> None:
    def renamed(value: Any) -> Any:  # noqa: ANN401
        if isinstance(value, list):
            return [renamed(each) for each in value]
        return new_name if value == name else value

    if night := store.recall(KEY):
        night["plan"]["entrants"] = renamed(night["plan"]["entrants"])
        for pairing in (pairing for sitting in night["schedule"] for pairing in sitting):
            pairing["sides"] = renamed(pairing["sides"])
        store.remember(KEY, night)


def _checked(plan: Plan) -> Plan:
    entrants = tuple(tuple(tidy_name(name) for name in entrant) for entrant in plan.entrants)
    names = [name for entrant in entrants for name in entrant]
    if not (1 <= plan.boards <= MOST_BOARDS and 0 <= plan.games <= MOST_GAMES and len(entrants) <= MOST_ENTRANTS):
        raise Refusal(f"A night has up to {MOST_ENTRANTS} entrants, {MOST_BOARDS} boards and {MOST_GAMES} games.")
    if len(entrants) < (4 if plan.games else 2):
        raise Refusal("Rotating partners takes four players." if plan.games else "A round-robin takes two entrants.")
    if {len(entrant) for entrant in entrants} not in ([{1}] if plan.games else [{1}, {2}]):
        raise Refusal(
            "Give one name on each line." if plan.games else "Enter either single players or pairs, not both."
        )
    for name in names:
        check(Names((name,)), Match())
        if names.count(name) > 1:
            raise Refusal(f"{name} is entered twice. Give each player a name of their own.")
    return replace(plan, entrants=entrants)


def _recall(store: Store) -> Night | None:
    stored = store.recall(KEY)
    return stored and structure(stored, Night, "The night's plan")


def _fresh(store: Store, plan: Plan) -> Night:
    game, today = rules_called(store, plan.rules).game, date.today()
    return Night(
        plan, game, today.isoformat(), tuple(match.id for match in store.summaries.matches(_since(game, today)))
    )


def _since(game: Game, day: date) -> MatchFilter:
    """From the day before, since a board may have been waiting since then for its first shot."""
    return MatchFilter(game, day - timedelta(days=1), counting=True)


def _results(store: Store, night: Night) -> list[Summary]:
    """In the order of play."""
    choice = _since(night.game, date.fromisoformat(night.day))
    return [match for match in reversed(store.summaries.matches(choice)) if match.id not in night.earlier]


def _sittings(night: Night, results: Sequence[Summary]) -> Sittings:
    """Each pairing with its match, which is known by its players whichever board it was played on."""
    unclaimed: dict[frozenset[frozenset[str]], list[Summary]] = {}
    for match in reversed(results):
        unclaimed.setdefault(frozenset(frozenset(side.players) for side in match.sides), []).append(match)

    def claim(pairing: Pairing) -> Summary | None:
        matches = unclaimed.get(frozenset(map(frozenset, pairing.sides)))
        return matches.pop() if matches else None

    return [[(pairing, claim(pairing)) for pairing in sitting] for sitting in night.schedule]


def _settled(sittings: Sittings, plan: Plan) -> Iterator[tuple[Pairing, ...]]:
    """The pairings that were played, and those of the present sitting that can still go ahead."""
    here = {name for entrant in plan.entrants for name in entrant}
    present = next((sitting for sitting in sittings if not all(match for _, match in sitting)), None)
    for sitting in sittings:
        if kept := tuple(
            pairing
            for pairing, match in sitting
            if match
            or (sitting is present and pairing.board <= plan.boards and here >= {*in_seat_order(pairing.sides)})
        ):
            yield kept
