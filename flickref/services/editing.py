"""What a person can do to whole matches, and to players."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from uuid import NAMESPACE_OID, uuid5

from flickref.review.clips import boundary_s
from flickref.services.views import amend
from flickref.store import Store
from flickref.store.summaries import MatchFilter
from referee import cuts
from referee.checks import check
from referee.log import EndMatch, Entry, Names, Rejudge, Setup, TypedResult
from referee.match import Match
from referee.observed import Shot
from referee.refusal import Refusal
from referee.replay import replay
from referee.rules import Rules


def in_seat_order(sides: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """Partners sit opposite, so the sides alternate round the board."""
    return tuple(name for name in chain(*zip_longest(*sides)) if name is not None)


def type_result(
    store: Store, rules: Rules, sides: Sequence[Sequence[str]], score: Sequence[int], twenties: Sequence[int]
) -> str:
    """Store the result from a board with no camera."""
    names = tuple(tidy_name(name) for name in in_seat_order(sides))
    if len(set(names)) < len(names) or len({len(side) for side in sides}) != 1:
        raise Refusal("Give each side as many players as the other, and each player once.")
    with store.together():
        match_id = store.create([], "Typed in")
        amend(store, match_id, Setup(rules, len(names)), Names(names), TypedResult(tuple(score), tuple(twenties)))
    return match_id


def rejudge(store: Store, match_id: str, rules: Rules | None, target: int | None = None) -> None:
    """Judge a match under other rules, or under its own as a race to another target."""
    rules = rules or store.load(match_id).result.rules
    if rules is None:
        raise Refusal("No board has been seen in this match yet. Name the rules to use.")
    amend(store, match_id, Rejudge(rules if target is None else replace(rules, target=target, rounds=0)))


def split_match(store: Store, match_id: str, after_shot: int) -> str:
    """End a match after a shot, and make what follows a match of its own. Returns the new one's id."""
    with store.together():
        amend(store, match_id, EndMatch(after_shot))
        new_id = split_off(store, match_id)
    _share_replays(store, match_id, new_id, store.load(new_id).log)
    return new_id


def split_off(store: Store, match_id: str) -> str:
    """The match made of the play that went on after one had ended. A page and a live board get the same one."""
    with store.together():
        stored = store.load(match_id)
        at = stored.result.next_match_at
        if at is None:
            raise Refusal("No shot follows that one, so there is nothing to split off.")
        uid = uuid5(NAMESPACE_OID, f"{stored.uid} {at}").hex
        if known_id := store.find(uid):
            store.restore(known_id)
            return known_id
        second, span_s = cuts.split(stored.log, at)[1], None
        if stored.span_s:
            span_s = boundary_s(stored.result, replay(second)), stored.span_s[1]
            store.end_span(match_id, span_s[0])
        return store.create(second, stored.source, stored.video, stored.started, uid, span_s)


def join_matches(store: Store, first_id: str, second_id: str) -> str:
    """Make one match of two from the same recording or board. The two are deleted, and so can be restored."""
    first, second = store.load(first_id), store.load(second_id)
    if next_match(store, first_id) != second_id:
        raise Refusal("Only a match that follows on, in the same recording or on the same board, can be joined.")
    log = cuts.join(first.log, second.log)
    if (joined := replay(log)).rules and joined.next_match_at is not None:  # the rules would end it where it ended
        log += (Rejudge(replace(joined.rules, rounds=0, target=0)), *[EndMatch()] * second.result.finished)
    span_s = first.span_s and second.span_s and (first.span_s[0], second.span_s[1])
    with store.together():
        new_id = store.create(log, first.source, first.video, first.started, span_s=span_s)
        store.delete(first_id)
        store.delete(second_id)
    for part in (first, second):
        _share_replays(store, part.id, new_id, part.log)
    return new_id


def next_match(store: Store, match_id: str) -> str | None:
    """The match whose first shot comes next on the same clock."""
    stored = store.load(match_id)
    shots = stored.result.shots
    return store.summaries.following(stored, shots[-1].t) if shots else None


def rename_player(store: Store, name: str, new_name: str) -> None:
    """A name that is already in use merges the two players."""
    new_name = tidy_name(new_name)
    check(Names((new_name,)), Match())
    seated = {
        **store.summaries.seated(MatchFilter(player=name)),
        **store.summaries.seated(MatchFilter(player=name, deleted=True)),
    }
    if not seated:
        raise Refusal("No match has a player of that name.")
    if new_name != name and (shared := [match_id for match_id, names in seated.items() if new_name in names]):
        raise Refusal(f"Both played in match {shared[0]}, so they can't be one person. Mend its names first.")
    with store.together():
        for match_id, names in seated.items():
            store.append(match_id, Names(tuple(new_name if each == name else each for each in names)))
    store.summaries.refresh()


def tidy_name(name: str) -> str:
    if name := " ".join(name.split()):
        return name
    raise Refusal("A player needs a name.")


def _share_replays(store: Store, match_id: str, with_id: str, log: Sequence[Entry]) -> None:
    store.replays.share(match_id, with_id, (entry.t for entry in log if isinstance(entry, Shot)))
