"""Changes to stored matches that the pages, the live boards and the commands share."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest

from flickref.exports.clips import boundary_s
from flickref.store import Store, StoredMatch
from referee.corrections import actions, cuts
from referee.model.log import Entry, Setup
from referee.model.observed import Shot
from referee.model.refusal import Refusal
from referee.replay import replay


def amend(store: Store, match_id: str, *entries: Entry, undoable: bool = True) -> int | None:
    """Check and store a person's entries as one action, and give its id. None means that they change nothing."""
    with store.together():
        stored = open_to_change(store, match_id)
        prepared = actions.prepare(stored.log, *entries, undoable=undoable)
        if not prepared:
            return None
        store.append(match_id, *prepared)
        return len(stored.log)


def foresee(store: Store, match_id: str, *entries: Entry) -> None:
    """Do the replays that these entries need before the write lock is taken. Any refusal comes again with the write."""
    with suppress(Refusal):
        log = store.load(match_id).log
        if prepared := actions.prepare(log, *entries):
            store.foresee(log, *prepared)


def open_to_change(store: Store, match_id: str) -> StoredMatch:
    stored = store.load(match_id)
    if stored.replaced_by:
        raise Refusal(f"This match is now part of match {stored.replaced_by}. Make the change there.")
    return stored


def setup_of(stored: StoredMatch) -> Setup:
    """The set-up that stands, with the rules under which the match is now judged."""
    setup = actions.setup_of(stored.log)
    return replace(setup, rules=stored.result.rules) if setup.rules else setup


def in_seat_order(sides: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """Partners sit opposite, so the sides alternate round the board."""
    return tuple(name for name in chain(*zip_longest(*sides)) if name is not None)


def split_off(store: Store, stored: StoredMatch, log: Sequence[Entry], same_players: bool = True) -> str:
    """Give a match `log` up to where it ends, and make what follows a match of its own. Returns the new one's id."""
    at = replay(log).next_match_at
    if at is None:
        raise Refusal("No shot follows that one, so there is nothing to split off.")
    first, second = cuts.split(log, at, same_players)
    with store.together():
        span_s = None
        if stored.span_s:
            span_s = boundary_s(replay(first), replay(second)), stored.span_s[1]
            store.update(stored.id, span_s=(stored.span_s[0], span_s[0]))
        store.replace_log(stored.id, first)
        new_id = store.create(
            *(second, stored.source, stored.video, stored.started, None, span_s),
            fingerprint=stored.fingerprint,
            more_videos=stored.more_videos,
            counted=stored.counted,
            imported=stored.imported,
            replaced_by=stored.id,  # which is where an Undo leaves it
        )
        store.update(new_id, replaced_by=None)
        store.keep_hand_marks(new_id, store.hand_marks(stored.id))
        store.replays.share(stored.id, new_id, shot_times(second))
    return new_id


def shot_times(log: Sequence[Entry]) -> list[float]:
    return [entry.t for entry in log if isinstance(entry, Shot)]
