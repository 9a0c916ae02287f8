"""Which match a board is on: resuming it, writing to it, and turning to the next one."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TypeVar

from flickref.matches import series
from flickref.matches.editing import setup_of, split_off
from flickref.matches.joining import following
from flickref.store import Store, StoredMatch, StoreError
from flickref.store.codec import decode, encode
from referee.corrections.cuts import carried_names
from referee.corrections.track_record import ways_round
from referee.model.board import Game
from referee.model.log import Action, Entry, Setup, WorkAround
from referee.model.observed import Calibrated, Gap, Observation, Settled, Shot
from referee.model.settings import DEFAULT_RULES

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
        stored = standing_part(store, bookmark["id"])
    except StoreError:
        return None
    return None if stored.deleted or time.time() > bookmark["zero_s"] + stored.result.t + RESUME_S else stored


def standing_part(store: Store, match_id: str) -> StoredMatch:
    """A match, or the one that it has become part of."""
    stored = store.load(match_id)
    while stored.replaced_by:
        stored = store.load(stored.replaced_by)
    return stored


class MatchRecorder:
    """Writes what one board sees to its match, and turns to the next match. Not thread-safe.

    When `stale` is set, the worker must be configured again with `earlier`.
    """

    def __init__(
        self, store: Store, name: str, defaults: MatchDefaults, taken_from: "MatchRecorder | None" = None
    ) -> None:
        """`name` tells this source from others, and holds no password. `taken_from` is another camera's recorder."""
        self.store, self.name, self.defaults = store, name, defaults
        self.stale = False
        self.match_id: str
        self._revision: int | None = None  # of the match's log, when it was last looked at
        self._zero_s: float  # the time of day at which `t` was 0
        # What has been seen since a finished match was cleared away. It becomes a match at its first shot.
        self._between: list[Observation] | None = None
        self._set_aside: dict[Game, Setup] = {}  # in case the board turns out to be of that game after all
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
    def between_matches(self) -> bool:
        """Whether the match is over, and its discs have been cleared away."""
        return self._between is not None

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
        if last_of(Calibrated, seen) or not (kept := self.store.recall(f"fit of {self.name}")):
            return seen
        fit = decode(kept)
        return (replace(fit, t=0.0), *seen) if isinstance(fit, Calibrated) else seen

    def record(self, seen: Observation) -> None:
        self._follow_edits()
        if isinstance(seen, Calibrated):
            self.store.remember(f"fit of {self.name}", encode(seen))
        if self._between is not None:
            self._record_between(self._between, seen)
            return
        stored = self.stored
        if not isinstance(seen, Calibrated):
            self.store.foresee(stored.log, seen)
            self.store.append(stored.id, seen)
        elif stored.result.game not in (None, seen.board.game):
            self._change_game(stored, seen)
        elif (setup := setup_of(stored)).rules:
            self.store.append(stored.id, seen)
        else:  # the settings are logged in full, so that a later release's defaults can't change this match
            self.store.append(stored.id, replace(setup, rules=DEFAULT_RULES[seen.board.game]), seen)

    def record_late(self, shot: Shot, seen_with: Sequence[Observation]) -> None:
        """Keep a shot that was in flight when the board turned to this match, with the fit and colours for it."""
        self._follow_edits()
        if self._between is not None:
            self._between = None  # it is cut from the finished match like any other, and so gets all that it needs
        known = self.stored.log
        with self.store.together():
            for entry in seen_with:
                if not last_of(type(entry), known):
                    self.record(entry)
            self.record(shot)
        self.stale = True

    def advance(self) -> None:
        """Move on if the match is over or gone, and back if a correction has reopened it."""
        self._follow_edits()
        stored = self.stored
        match = stored.result
        if stored.deleted:
            self.new_match()
        elif match.next_match_at is not None:
            self._turn_to(lambda: self._split_off(stored))
        elif self._between is None and match.finished and _cleared(stored.log):
            self._between, self.stale = [], True
        elif self._between is not None and not match.finished:
            self._between, self.stale = None, True

    @contextmanager
    def turning(self) -> Iterator[None]:
        """Restores the recorder's state if the transaction inside, which turns to another match, fails."""
        before = self.match_id, self._revision, self._between, self._zero_s
        try:
            yield
        except BaseException:
            self.match_id, self._revision, self._between, self._zero_s = before
            raise

    def new_match(self, same_players: bool = False) -> None:
        stored = self.stored
        entries: list[Entry] = [setup_of(stored)]
        if stored.result.board and (calibrated := last_of(Calibrated, self.earlier)):
            entries.append(calibrated)
        self._turn_to(lambda: self._create_next(stored, entries, same_players))
        self.stale = True

    def resume(self, match_id: str, now_t: float) -> None:
        """Turn back to a match that was left. `now_t` is this board's time."""
        left, stored = self.stored, self.store.load(match_id)
        self._zero_s = min(self._zero_s, time.time() - stored.result.t)  # the match's clock must not run back
        with self.store.together():
            if left.result.shots and stored.result.rounds and stored.result.t < now_t:
                self.store.append(match_id, Gap(stored.result.t, now_t, "The board was on another match."))
            self._turn_to(lambda: match_id)
        self.stale = True

    def start_over(self) -> None:
        """Begin a match whose clock starts now."""
        self._zero_s = time.time()
        self._open([self.defaults.setup])

    def forget(self) -> None:
        """Drops this source's bookmark, so that a restart doesn't resume its match."""
        self.store.remember(f"match on {self.name}", None)

    def _follow_edits(self) -> None:
        """After a split, a join or an Undo of one, turns to whichever match holds the latest shot."""
        stored = self.stored
        if stored.replaced_by or self._revision not in (None, stored.revision):
            stored = standing_part(self.store, stored.id)
            while stored.result.finished and (next_id := following(self.store, stored)):
                later = self.store.load(next_id)
                if later.started < stored.started or int(later.id) < int(stored.id):  # an earlier run, on another clock
                    break
                stored = later
            self._turn_to(lambda: stored.id)
            self.stale = True
        self._revision = stored.revision

    def _record_between(self, between: list[Observation], seen: Observation) -> None:
        if not isinstance(seen, Shot):
            between.append(seen)
            return
        calibrated = last_of(Calibrated, between)
        entries = [self._setup_for(calibrated.board.game if calibrated else None), *between, seen]
        self._turn_to(lambda: self._create_next(self.stored, entries, same_players=False))

    def _create_next(self, last: StoredMatch, entries: Sequence[Entry], same_players: bool) -> str:
        match_id = self.store.create(entries, source=self.name)
        self._carry_on(last, match_id, same_players)
        return match_id

    def _split_off(self, stored: StoredMatch) -> str:
        match_id = split_off(self.store, stored, stored.log, same_players=False)
        self.store.update(match_id, started=datetime.now().astimezone())
        self._carry_on(self.store.load(stored.id), match_id, same_players=False)
        return match_id

    def _carry_on(self, last: StoredMatch, match_id: str, same_players: bool) -> None:
        """Gives the new match the last one's players: for a rematch, and until their best of three is decided.

        What they have taken over from the camera stays too, since the table is the same.
        """
        if ways := [WorkAround(way, on) for way, on in ways_round(last.log).items()]:
            self.store.append(match_id, Action(len(ways), undoable=False), *ways)
        series_id = None if last.gone else series.continued(self.store, last)
        if same_players or series_id:
            self.store.append(match_id, *series.next_names(self.store, last))
        if series_id:
            self.store.update(match_id, series_id=series_id, pairing_id=last.pairing_id)

    def _setup_for(self, game: Game | None) -> Setup:
        """The set-up for a new match: the last match's, unless the game has changed."""
        last = setup_of(self.stored)
        if game and (not last.rules or last.rules.game is not game):
            return replace(self.defaults.setup, rules=DEFAULT_RULES[game])
        return last

    def _change_game(self, stored: StoredMatch, seen: Calibrated) -> None:
        """Begin a match on a board of the other game. Players who have not played yet stay, as does how they play."""
        was, game = setup_of(stored), seen.board.game
        if was.rules:
            self._set_aside[was.rules.game] = was
        setup = self._set_aside.get(game) or self._setup_for(game)
        if stored.result.rounds:
            self._open([setup, seen])
            return
        setup = replace(setup, relaxed=was.relaxed, players=1 if was.players == 1 else setup.players)
        self._open([setup, seen, *carried_names(stored.log)])

    def _open(self, entries: Iterable[Entry]) -> None:
        self._turn_to(lambda: self.store.create(entries, source=self.name))

    def _turn_to(self, make: Callable[[], str]) -> None:
        with self.store.together():
            match_id = make()
            self._bookmark(match_id)
        self.match_id, self._between, self._revision = match_id, None, self.store.load(match_id).revision

    def _bookmark(self, match_id: str) -> None:
        bookmark = {"id": match_id, "zero_s": self._zero_s, "wishes": repr(self.defaults)}
        self.store.remember(f"match on {self.name}", bookmark)


def _cleared(log: Sequence[Entry]) -> bool:
    latest = next((entry for entry in reversed(log) if isinstance(entry, Shot | Settled)), None)
    return isinstance(latest, Settled) and not latest.discs
