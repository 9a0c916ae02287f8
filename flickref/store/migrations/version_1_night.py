"""Makes an event of the club night that version 1 of the database kept as a setting.

Version 2 did this only when its dashboard first started, so its databases may still hold the setting too.
"""

import json
from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from sqlite3 import Connection
from typing import Any

from flickref.store.codec import decode, unstructure
from referee.model.board import Game
from referee.model.event_plan import Format, Plan
from referee.model.log import Ending
from referee.model.names import name_key, numbered_names, tidy_name
from referee.model.refusal import Refusal
from referee.model.settings import DEFAULT_RULES, RULE_SETS, Rules
from referee.replay import replay
from referee.rules.house_rules import parse_rules

NIGHT = "night-1"

Teams = frozenset[frozenset[int | None]]  # the ids of each side's players


def night_to_event(connection: Connection) -> None:
    """Version 1 knew a pairing's match by its players and its date. Each is tied to its pairing here, by id."""
    night = _setting(connection, NIGHT)
    connection.execute("DELETE FROM settings WHERE key = ?", (NIGHT,))
    if not night:
        return

    def insert(table: str, **row: object) -> int:
        query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return connection.execute(query, tuple(row.values())).lastrowid or 0

    def entrants_of(side: list[str]) -> list[tuple[str, ...]]:
        return [(name,) for name in side] if rotating else [tuple(side)]

    old, day, game = night["plan"], date.fromisoformat(night["day"]), Game(night["game"])
    rotating = bool(old["games"])
    format_ = Format.ROTATING if rotating else Format.ROUND_ROBIN
    plan = json.dumps(unstructure(Plan(format_, _rules(connection, old["rules"], game), old["boards"], old["games"])))
    midnight_s = datetime.combine(day, time.max).timestamp()
    event_id = insert("events", name="Club night", day=day.isoformat(), plan=plan, active_s=midnight_s)

    present = [tuple(entrant) for entrant in old["entrants"]]
    pairings = [(number, pairing) for number, sitting in enumerate(night["schedule"], 1) for pairing in sitting]
    everyone = present + [each for _, pairing in pairings for side in pairing["sides"] for each in entrants_of(side)]
    spellings = list(dict.fromkeys(name for entrant in everyone for name in entrant))
    players = {old: _player(connection, new) for old, new in zip(spellings, numbered_names(spellings), strict=True)}
    entrants: dict[frozenset[str], int] = {}
    for entrant in everyone:
        if frozenset(entrant) not in entrants:
            player, partner = [*(players[name] for name in entrant), None][:2]
            entrants[frozenset(entrant)] = insert(
                "entrants", event_id=event_id, player_id=player, partner_id=partner, pool=0, present=entrant in present
            )

    played = _finished_matches(connection, game, day - timedelta(days=1), night["earlier"])
    for sitting, pairing in pairings:
        sides = json.dumps([[entrants[frozenset(each)] for each in entrants_of(side)] for side in pairing["sides"]])
        pairing_id = insert(
            "pairings", event_id=event_id, knockout=False, round=sitting, slot=0, sides=sides, board=pairing["board"]
        )
        if match_ids := played[frozenset(frozenset(players[name] for name in side) for side in pairing["sides"])]:
            connection.execute("UPDATE matches SET pairing_id = ? WHERE id = ?", (pairing_id, match_ids.pop(0)))


def _setting(connection: Connection, key: str) -> Any:  # noqa: ANN401
    row = connection.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
    return row and json.loads(row[0])


def _rules(connection: Connection, name: str, game: Game) -> Rules:
    """The game's default stands in for house rules that have since made way for newer ones."""
    text = (_setting(connection, "house rules") or {}).get(name)
    try:
        return parse_rules(text) if text else RULE_SETS.get(name, DEFAULT_RULES[game])
    except Refusal:
        return DEFAULT_RULES[game]


def _player(connection: Connection, name: str) -> int:
    """The id of the player of this name, who is added if they never played."""
    connection.execute("INSERT OR IGNORE INTO players (name, key) VALUES (?, ?)", (tidy_name(name), name_key(name)))
    connection.execute("UPDATE players SET person = id WHERE person IS NULL")
    return connection.execute("SELECT id FROM players WHERE key = ?", (name_key(name),)).fetchone()[0]


def _finished_matches(
    connection: Connection, game: Game, since: date, left_out: Collection[str]
) -> dict[Teams, list[int]]:
    """The ids of the matches that count, the earliest first, by who played in them."""
    matches: dict[Teams, list[int]] = defaultdict(list)
    query = """SELECT id, log_id FROM matches
               WHERE substr(started, 1, 10) >= ? AND counted AND NOT deleted AND replaced_by IS NULL ORDER BY id"""
    for match_id, log_id in connection.execute(query, (since.isoformat(),)).fetchall():
        if str(match_id) in left_out:
            continue
        rows = connection.execute("SELECT entry FROM entries WHERE log_id = ? ORDER BY position", (log_id,))
        try:
            log = [json.loads(entry) for (entry,) in rows.fetchall()]
            match = replay([decode(entry) for entry in log])
        except (ValueError, Refusal):  # a damaged match must not keep the database from opening
            continue
        named = connection.execute("SELECT position, place, player_id FROM named WHERE log_id = ?", (log_id,))
        ids = {log[position]["names"][place]: player_id for position, place, player_id in sorted(named)}
        if match.game is game and match.finished and match.ending is not Ending.ABANDONED:
            sides = (frozenset(ids.get(s.name) for s in match.seats if s.side == side.id) for side in match.sides)
            matches[frozenset(sides)].append(match_id)
    return matches
