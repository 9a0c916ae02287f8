"""Finds matches that hold the same play, so that the standings count it once.

Two reviews of one recording are known by its fingerprint and the times of their shots. Copies of one log, which come
by import, are known by their measurements.
"""

import operator
from collections import defaultdict
from hashlib import blake2b
from sqlite3 import Connection

from flickref.store.database import Database
from flickref.store.stored import StoredMatch
from referee.model.match import Match
from referee.model.observed import Shot
from referee.model.recent import Recent
from referee.replay import RECENT_LOGS


def note_play(connection: Connection, stored: StoredMatch) -> None:
    """Call with each new summary of a match, whose deletion takes these rows with it."""
    if not stored.result.finished:
        return
    seen = [shot.observed for shot in stored.result.shots if shot.observed]
    marks = [(mark, 0.0, 0.0) for mark in recent_marks(stored.result)]
    if stored.fingerprint and (span_s := (seen[0].t, seen[-1].rest_t) if seen else stored.span_s):
        marks.append((stored.fingerprint, *span_s))
    connection.executemany("INSERT INTO played VALUES (?, ?, ?, ?)", [(stored.id, *mark) for mark in marks])
    connection.execute(
        """INSERT INTO same_play SELECT DISTINCT own.match_id, other.match_id
           FROM played own JOIN played other ON other.mark = own.mark AND other.match_id != own.match_id
           JOIN matches one ON one.id = own.match_id JOIN matches two ON two.id = other.match_id
           WHERE own.match_id = ? AND own.from_t <= other.to_t AND other.from_t <= own.to_t
           AND (one.imported OR two.imported OR (one.fingerprint NOT NULL AND two.fingerprint NOT NULL))""",
        (stored.id,),
    )


def repeats(database: Database) -> dict[int, list[int]]:
    """Each match that would count but for holding play that counts already, with the matches that hold that play.

    An event's game comes first, then the match with the most shots, and then the one that was stored first.
    """
    others = defaultdict(set)
    for one, other in database.rows("SELECT * FROM same_play"):
        others[one].add(other)
        others[other].add(one)
    query = """SELECT id FROM matches JOIN summaries ON id = match_id
               WHERE id IN (SELECT match_id FROM same_play UNION SELECT other_id FROM same_play)
               AND listed AND counts AND counted AND NOT deleted AND replaced_by IS NULL
               ORDER BY pairing_id IS NULL, (SELECT count(*) FROM played WHERE played.match_id = id) DESC, id"""
    counting, left_out = set[int](), {}
    for (match_id,) in database.rows(query) if others else ():
        if instead := sorted(others[match_id] & counting):
            left_out[match_id] = instead
        else:
            counting.add(match_id)
    return left_out


def sharing_play(database: Database) -> list[list[int]]:
    """The ids of the matches that are linked by the play that they hold, in groups."""
    groups: dict[int, set[int]] = {}
    for one, other in database.rows("SELECT * FROM same_play"):
        group = groups.get(one, {one}) | groups.get(other, {other})
        groups |= dict.fromkeys(group, group)
    return [sorted(group) for match_id, group in groups.items() if match_id == min(group)]


def _marks(match: Match) -> list[str]:
    seen = (shot.observed for shot in match.shots if match.finished)
    return [_mark(shot) for shot in seen if shot and (shot.after or shot.paths)]


recent_marks = Recent(_marks, RECENT_LOGS, operator.is_)


def _mark(shot: Shot) -> str:
    """A digest of where a shot's discs went. It leaves out times, ids and colours, which a join changes."""
    paths_mm = [[point[1:] for point in path.points] for path in shot.paths]
    return blake2b(
        repr((shot.disc.at_mm, [disc.at_mm for disc in shot.after], paths_mm)).encode(), digest_size=8
    ).hexdigest()
