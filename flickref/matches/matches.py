"""Reading and changing stored matches."""

import json
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from flickref.exports.archive import archive_json
from flickref.exports.clips import shot_of
from flickref.exports.report import report_file
from flickref.exports.sheets import shots_csv
from flickref.matches import joining, long_jobs, series
from flickref.matches.editing import amend, foresee, in_seat_order, open_to_change, setup_of, split_off
from flickref.matches.receipts import Receipt, action_id, edit_id, once
from flickref.matches.rules import LAST_RULES
from flickref.matches.undo import LiveBoards, UndoService
from flickref.store import Store, StoredMatch
from flickref.store.replays import Clip
from flickref.store.summaries import BY_HAND, TYPED_IN, MatchFilter, Summary
from referee.corrections import actions
from referee.corrections.checks import unlikely
from referee.corrections.side_effects import warning
from referee.model.log import EndMatch, Entry, Names, Redo, Setup, TypedResult, TypedRound, Undo
from referee.model.names import name_key, tidy_name
from referee.model.refusal import Refusal, need_agreement
from referee.model.settings import Rules
from referee.replay import replay

PAGE_MATCHES = 30
SAME_RESULT = timedelta(minutes=10)  # a game takes longer, so a result that comes again so soon is the same one
SAME_EVENT_RESULT = timedelta(hours=6)  # an event's paper cards may be typed in at the end of the night
MOST_PHOTO_BYTES = 8 * 2**20


class MatchService:
    def __init__(self, store: Store, boards: LiveBoards | None, on_typed: Callable[[str], None]) -> None:
        """`on_typed` is given the id of each result that is typed in, inside the transaction that stores it."""
        self._store, self._boards, self._on_typed = store, boards, on_typed
        self._undo = UndoService(store, boards)
        self.load, self.photo, self.rounds_with_photos = store.load, store.photo, store.rounds_with_photos
        self.counted_instead = store.summaries.counted_instead

    # Reading.

    def page(self, number: int = 0, **choice: Any) -> tuple[list[Summary], bool]:  # noqa: ANN401
        """Some of the matches that a `MatchFilter` of these fields chooses, and whether more follow."""
        matches = self._store.summaries.matches(
            MatchFilter(**choice, by_date=True), PAGE_MATCHES + 1, number * PAGE_MATCHES
        )
        return matches[:PAGE_MATCHES], len(matches) > PAGE_MATCHES

    def all(self, **choice: Any) -> list[Summary]:  # noqa: ANN401
        return self._store.summaries.matches(MatchFilter(**choice))

    def unfinished_by_hand(self) -> list[Summary]:
        return self.all(source=BY_HAND, finished=False, in_event=False)

    def setup_of(self, match_id: str) -> Setup:
        return setup_of(self.load(match_id))

    def following(self, match_id: str) -> str | None:
        return joining.following(self._store, self.load(match_id))

    def joinable(self, match_id: str) -> list[Summary]:
        """Other matches of the same game with shots in them, the nearest in time first."""
        stored = self.load(match_id)
        others = [match for match in self.all(game=stored.result.game) if match.shots and match.id != stored.id]

        def apart(match: Summary) -> tuple[timedelta, int]:
            return abs(match.started.astimezone() - stored.started.astimezone()), abs(int(match.id) - int(stored.id))

        return sorted(others, key=apart)[:PAGE_MATCHES]

    def series(self, match_id: str) -> series.Series | None:
        """The best of three that an ICF game is part of."""
        return series.series_of(self._store, self.load(match_id))

    def undoable(self, match_id: str) -> Receipt | None:
        return self._undo.next_step(match_id, redo=False)

    def redoable(self, match_id: str) -> Receipt | None:
        return self._undo.next_step(match_id, redo=True)

    def replay(self, match_id: str, shot_id: int) -> Clip:
        return self._store.replays.frames(match_id, shot_of(self.load(match_id), shot_id).t)

    def export(self, match_id: str, form: str) -> bytes:
        stored = self.load(match_id)
        return shots_csv(stored) if form == "csv" else json.dumps(archive_json(stored)).encode()

    def report(self, match_id: str, shot_id: int) -> bytes:
        return report_file(self._store, match_id, shot_id)

    # Within a match.

    # Each of these raises `Question` if the change would do more than it names, unless that warning is among `agreed`.

    def correct(
        self, key: str, match_id: str, *entries: Entry, revision: int | None = None, agreed: Collection[str] = ()
    ) -> Receipt:
        """`revision` is that of the match as the person saw it."""
        foresee(self._store, match_id, *entries)
        return once(self._store, key, lambda: self._correct(match_id, entries, agreed, revision))

    def set_up(
        self,
        key: str,
        match_id: str,
        setup: Setup,
        names: Names | None = None,
        label: str = "",
        agreed: Collection[str] = (),
    ) -> Receipt:
        """Give a match its rules and its players. `label` is the name under which the rules were offered."""
        tidy = names and replace(names, names=tuple(map(tidy_name, names.names)))
        with suppress(Refusal):
            foresee(self._store, match_id, *actions.players_and_rules(self.load(match_id).log, setup, tidy))

        def write() -> Receipt:
            if label and setup.rules:
                self._store.remember(LAST_RULES, {**self._store.recall(LAST_RULES, {}), setup.rules.game: label})
            return self._correct(match_id, actions.players_and_rules(self.load(match_id).log, setup, tidy), agreed)

        return once(self._store, key, write)

    def type_round(
        self, key: str, match_id: str, typed: TypedRound, jpeg: bytes | None = None, agreed: Collection[str] = ()
    ) -> Receipt:
        foresee(self._store, match_id, typed)
        return once(self._store, key, lambda: self.store_round(match_id, typed, jpeg, agreed))

    def store_round(
        self, match_id: str, typed: TypedRound, jpeg: bytes | None, agreed: Collection[str] = ()
    ) -> Receipt:
        """`type_round`, as part of a write that has a key of its own."""
        if jpeg and len(jpeg) > MOST_PHOTO_BYTES:
            raise Refusal(f"The photo is over the limit of {MOST_PHOTO_BYTES // 2**20} MiB.")
        receipt = self._correct(match_id, [typed], agreed)
        if jpeg:
            rounds = self.load(match_id).result.rounds
            named = (r for r in rounds if typed.shot in (r.id, *(shot.id for shot in r.shots)))
            self._store.keep_photo(match_id, next(named, rounds[-1]).id, jpeg)
        return receipt

    # New matches.

    def start_game(self, key: str, setup: Setup, names: Sequence[str]) -> Receipt:
        """A game with no camera."""
        return once(self._store, key, lambda: self._start_game(setup, Names(tuple(map(tidy_name, names)))))

    def rematch(self, key: str, match_id: str) -> Receipt:
        """The same players again. If another device has begun their next game already, the receipt names that."""

        def write() -> Receipt:
            stored = self.load(match_id)
            players = sorted(seat.name for seat in stored.result.seats)
            for game in self.unfinished_by_hand() if stored.result.named else ():
                same = sorted(name for side in game.sides for name in side.players) == players
                if same and int(game.id) > int(stored.id) and self.load(game.id).result.rules == stored.result.rules:
                    return Receipt(None, "The game has begun already.", game.id)
            started = self._start_game(setup_of(stored), Names(tuple(seat.name for seat in stored.result.seats)))
            if series.continued(self._store, stored):
                self._store.append(started.match_id or "", *series.next_names(self._store, stored))
            self._store.update(started.match_id or "", series_id=series.continued(self._store, stored))
            return started

        return once(self._store, key, write)

    def type_result(
        self, key: str, rules: Rules, sides: Sequence[Sequence[str]], result: TypedResult, again: bool = False
    ) -> Receipt:
        """Store a finished game. `again` says that it is not the one that has just been stored."""
        names = tuple(tidy_name(name) for name in in_seat_order(sides))
        if not all(map(name_key, names)):
            raise Refusal("Every player needs a name.")
        if len(set(map(name_key, names))) < len(names) or len({len(side) for side in sides}) != 1 or len(sides) < 2:
            raise Refusal("Give each side as many players as the other, and each player once.")

        def write() -> Receipt:
            if not again and (same := self._just_typed(rules, sides, result)):
                return Receipt(None, f"That result is stored already, as match {same}.", same)
            match_id = self._store.create([], TYPED_IN, deleted=True)  # which is where an Undo leaves it
            amend(self._store, match_id, Setup(rules, len(names)), Names(names), result, undoable=False)
            with self._store.edits.recording("typing in the result") as edit:
                self._store.update(match_id, deleted=False)
                self._on_typed(match_id)
            return Receipt(edit_id(edit.id), "The result is stored.", match_id)

        return once(self._store, key, write)

    def import_files(self, key: str, files: Sequence[long_jobs.NamedFile]) -> Receipt:
        return long_jobs.import_files(self._store, key, files)

    # Whole matches.

    def split(self, key: str, match_id: str, after_shot: int, revision: int | None = None) -> Receipt:
        """End a match after a shot, and make what follows a match of its own, which the receipt names."""

        def write() -> Receipt:
            stored = self._as_seen(match_id, revision)
            return self._split(stored, (*stored.log, *actions.prepare(stored.log, EndMatch(after_shot))))

        return once(self._store, key, write)

    def join(self, key: str, match_id: str, other_id: str, agreed: Collection[str] = ()) -> Receipt:
        """Make another match the rest of this one."""

        def write() -> Receipt:
            if self.load(other_id).replaced_by == match_id:
                return Receipt(None, "Those matches are joined already.", match_id)
            first, second = (open_to_change(self._store, id_) for id_ in (match_id, other_id))
            live = [each.id for each in (first, second) if self._boards and self._boards.is_live(each.id)]
            with self._store.edits.recording(f"joining match {other_id} to match {match_id}") as edit:
                joining.join(self._store, first, second, live, agreed)
            return Receipt(edit_id(edit.id), "The matches are joined.", match_id)

        return once(self._store, key, write)

    def delete(self, key: str, match_id: str) -> Receipt:
        """Take a match out of the lists and the standings. Its log stays, so that it can be restored."""
        return self._update(key, match_id, "deleting the match", "The match is deleted.", deleted=True)

    def restore(self, key: str, match_id: str) -> Receipt:
        return self._update(key, match_id, "restoring the match", "The match is back.", deleted=False)

    def set_date(self, key: str, match_id: str, played: datetime) -> Receipt:
        if not 1900 <= played.year <= datetime.now().year + 1:
            raise Refusal("Give the date on which the match was played.")
        started = played if played.tzinfo else played.replace(tzinfo=self.load(match_id).started.tzinfo)
        return self._update(key, match_id, "changing the date", "The date is changed.", started=started)

    def set_counted(self, key: str, match_id: str, counted: bool) -> Receipt:
        """To count a match is to leave out any other that holds its play."""
        if not counted:
            said = "It is left out of the standings."
            return self._update(key, match_id, "leaving the match out", said, counted=False)

        def write() -> Receipt:
            with self._store.edits.recording("counting the match") as edit:
                self._store.update(open_to_change(self._store, match_id).id, counted=True)
                while others := self.counted_instead(match_id):
                    self._store.update(others[0], counted=False)
            return Receipt(edit_id(edit.id), "It counts in the standings.", match_id)

        return once(self._store, key, write)

    def _update(self, key: str, match_id: str, phrase: str, said: str, **facts: object) -> Receipt:
        def write() -> Receipt:
            with self._store.edits.recording(phrase) as edit:
                self._store.update(open_to_change(self._store, match_id).id, **facts)
            return Receipt(edit_id(edit.id), said, match_id)

        return once(self._store, key, write)

    def _as_seen(self, match_id: str, revision: int | None) -> StoredMatch:
        stored = open_to_change(self._store, match_id)
        if stored.deleted:
            raise Refusal("This match is deleted. Bring it back before you change it.")
        if revision not in (None, stored.revision):
            raise Refusal("The match has been split, joined or reviewed again meanwhile. Look at it, and try again.")
        return stored

    def _correct(
        self, match_id: str, entries: Sequence[Entry], agreed: Collection[str], revision: int | None = None
    ) -> Receipt:
        stored = self._as_seen(match_id, revision)
        if any(isinstance(entry, Undo | Redo) for entry in entries):
            amend(self._store, match_id, *entries)
            return Receipt(None, "Done.", match_id)
        prepared = actions.prepare(stored.log, *entries) if entries else ()
        if not prepared:
            return Receipt(None, "It is so already.", match_id)
        log = (*stored.log, *prepared)
        phrase, after = actions.describe(log, len(stored.log)), replay(log)
        warnings = [*(unlikely(entry, stored.result) for entry in entries), warning(stored.result, after, entries)]
        need_agreement(" ".join(filter(None, warnings)), agreed)
        # A board can't go on with a match that has ended, so there the later play moves at once, as part of this step.
        if self._boards and self._boards.is_live(match_id) and after.next_match_at is not None:
            return replace(self._split(stored, log, phrase), match_id=match_id)
        self._store.append(match_id, *prepared)
        return Receipt(action_id(match_id, stored.revision, len(stored.log)), f"Done: {phrase}.", match_id)

    def _split(self, stored: StoredMatch, log: Sequence[Entry], phrase: str = "splitting the match") -> Receipt:
        with self._store.edits.recording(phrase) as edit:
            new_id = split_off(self._store, stored, log)
        return Receipt(edit_id(edit.id), f"The later play is now match {new_id}.", new_id)

    def _start_game(self, setup: Setup, *entries: Entry) -> Receipt:
        if setup.rules is None:
            raise Refusal("Choose the rules.")
        match_id = self._store.create([], BY_HAND)
        amend(self._store, match_id, setup, *entries, undoable=False)
        return Receipt(None, "The game has begun.", match_id)

    def _just_typed(self, rules: Rules, sides: Sequence[Sequence[str]], result: TypedResult) -> str | None:
        def scores(players: Sequence[Sequence[str]], score: Sequence[int]) -> set[tuple[frozenset[str], int]]:
            return {(frozenset(map(name_key, side)), points) for side, points in zip(players, score, strict=False)}

        now = datetime.now().astimezone()
        for match in self.all(first_day=(now - SAME_EVENT_RESULT).date(), player=sides[0][0], finished=True):
            stored_scores = scores([side.players for side in match.sides], [side.score for side in match.sides])
            recent = now - match.started.astimezone() <= (SAME_EVENT_RESULT if match.pairing_id else SAME_RESULT)
            if recent and match.rules == rules.name and stored_scores == scores(sides, result.score):
                return match.id
        return None
