"""Which match a board is on: resuming it, writing to it, and turning to the next one."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from flickref.services.editing import split_off
from flickref.services.views import setup_of
from flickref.store import Store, StoredMatch, StoreError
from flickref.store.codec import decode, encode
from referee.board import Game
from referee.log import Entry, Names, Setup
from referee.observed import Calibrated, Observation, Settled, Shot
from referee.rules import DEFAULT_RULES

RESUME_S = 6 * 3600.0  # a match left for longer belongs to another night

E = TypeVar("E", bound=Entry)


@dataclass(frozen=True)
class MatchDefaults:
    """What the command line asked for."""

    game: Game | None = None
    setup: Setup = field(default_factory=Setup)


def last_of(kind: type[E], entries: Sequence[Entry]) -> E | None:
    return next((entry for entry in reversed(entries) if isinstance(entry, kind)), None)


def resumable(store: Store, name: str) -> StoredMatch | None:
    """The match that the source of this name was on, if that was tonight."""
    if not (bookmark := store.recall(f"match on {name}")):
        return None
    try:
        stored = store.load(bookmark["id"])
    except StoreError:
        return None
    return None if stored.deleted or time.time() > bookmark["zero_s"] + stored.result.t + RESUME_S else stored


class MatchRecorder:
    """Not thread-safe. When `stale` is set, the camera must be configured again with `earlier`."""

    def __init__(
        self, store: Store, name: str, defaults: MatchDefaults, taken_from: "MatchRecorder | None" = None
    ) -> None:
        """`name` tells this source from others, and holds no password. `taken_from` is another camera's recorder."""
        self.store, self._name, self.defaults = store, name, defaults
        self.stale = False
        self.match_id: str
        self._zero_s: float  # the time of day at which `t` was 0
        # What has been seen since a finished match was cleared away. It becomes a match at its first shot.
        self._between: list[Observation] | None = None
        bookmark, stored = store.recall(f"match on {name}"), resumable(store, name)
        if taken_from:
            self.match_id, self._zero_s = taken_from.match_id, taken_from._zero_s
            self._bookmark(self.match_id)
            taken_from.forget()
        elif stored and (defaults == MatchDefaults() or bookmark["wishes"] == repr(defaults)):
            self.match_id, self._zero_s = stored.id, bookmark["zero_s"]
        else:
            self.start_over()

    @property
    def stored(self) -> StoredMatch:
        return self.store.load(self.match_id)

    @property
    def clock_t(self) -> float:
        """What a camera's `t` would be by now, had it never stopped."""
        return time.time() - self._zero_s

    @property
    def game(self) -> Game | None:
        match = self.stored.result
        return self.defaults.game or (match.game if match.rounds else None)

    @property
    def earlier(self) -> tuple[Observation, ...]:
        """What the camera should carry on from: this match, or else only where the board was last seen."""
        log = self.stored.log if self._between is None else self._between
        seen = tuple(entry for entry in log if isinstance(entry, Observation))
        if last_of(Calibrated, seen) or not (kept := self.store.recall(f"fit of {self._name}")):
            return seen
        fit = decode(kept)
        return (replace(fit, t=0.0), *seen) if isinstance(fit, Calibrated) else seen

    def record(self, seen: Observation) -> None:
        if isinstance(seen, Calibrated):
            self.store.remember(f"fit of {self._name}", encode(seen))
        if self._between is not None:
            self._record_between(self._between, seen)
            return
        stored = self.stored
        if not isinstance(seen, Calibrated):
            self.store.append(stored.id, seen)
        elif stored.result.game not in (None, seen.board.game):
            self._open([self._setup_for(seen.board.game), seen])
        elif (setup := setup_of(stored)).rules:
            self.store.append(stored.id, seen)
        else:  # the settings are logged in full, so that a later release's defaults can't change this match
            self.store.append(stored.id, replace(setup, rules=DEFAULT_RULES[seen.board.game]), seen)

    def advance(self) -> None:
        """Move on if the match is over or gone, and back if a correction has reopened it."""
        stored = self.stored
        match = stored.result
        if stored.deleted:
            self.new_match()
        elif match.next_match_at is not None:
            self._turn_to(lambda: split_off(self.store, stored.id))
        elif self._between is None and match.finished and _cleared(stored.log):
            self._between, self.stale = [], True
        elif self._between is not None and not match.finished:
            self._between, self.stale = None, True

    def new_match(self, same_players: bool = False) -> None:
        match = self.stored.result
        entries: list[Entry] = [setup_of(self.stored)]
        if match.board and (calibrated := last_of(Calibrated, self.earlier)):
            entries.append(calibrated)
        if same_players and any(seat.name for seat in match.seats):
            bearings = tuple(seat.bearing_deg for seat in match.seats if seat.bearing_deg is not None)
            names = tuple(seat.name for seat in match.seats)
            entries.append(Names(names, bearings if len(bearings) == len(names) else ()))
        self._open(entries)
        self.stale = True

    def start_over(self) -> None:
        """Begin a match whose clock starts now."""
        self._zero_s = time.time()
        self._open([self.defaults.setup])

    def forget(self) -> None:
        """Don't resume this match."""
        self.store.remember(f"match on {self._name}", None)

    def _record_between(self, between: list[Observation], seen: Observation) -> None:
        if not isinstance(seen, Shot):
            between.append(seen)
            return
        calibrated = last_of(Calibrated, between)
        self._open([self._setup_for(calibrated.board.game if calibrated else None), *between, seen])

    def _setup_for(self, game: Game | None) -> Setup:
        """The set-up stays as it was for the last match, unless the game has changed."""
        last = setup_of(self.stored)
        if game and (not last.rules or last.rules.game is not game):
            return replace(self.defaults.setup, rules=DEFAULT_RULES[game])
        return last

    def _open(self, entries: Iterable[Entry]) -> None:
        self._turn_to(lambda: self.store.create(entries, source=self._name))

    def _turn_to(self, make: Callable[[], str]) -> None:
        with self.store.together():
            match_id = make()
            self._bookmark(match_id)
        self.match_id, self._between = match_id, None

    def _bookmark(self, match_id: str) -> None:
        bookmark = {"id": match_id, "zero_s": self._zero_s, "wishes": repr(self.defaults)}
        self.store.remember(f"match on {self._name}", bookmark)


def _cleared(log: Sequence[Entry]) -> bool:
    latest = next((entry for entry in reversed(log) if isinstance(entry, Shot | Settled)), None)
    return isinstance(latest, Settled) and not latest.discs
