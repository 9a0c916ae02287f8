"""Ties matches to pairings: one that a card or the organiser fills in, or the one that a camera is on."""

from contextlib import suppress
from typing import TYPE_CHECKING

from flickref.club.event_state import EventGame, EventState
from flickref.club.scheduling import advance
from flickref.matches.editing import amend, in_seat_order
from flickref.store import Store, StoredMatch, StoreError
from flickref.store.events import Stage
from flickref.store.summaries import EVENT_CARD
from referee.analysis.standings import scoring_name
from referee.corrections import actions
from referee.model.log import Names, Setup
from referee.model.refusal import Refusal

if TYPE_CHECKING:
    from flickref.live.recorder import MatchRecorder


def match_in_play(store: Store, state: EventState, game: EventGame) -> StoredMatch:
    """The unfinished match of a pairing, which is made if there is none."""
    if stored := _unfinished(store, state, game):
        return stored
    with store.together():
        tie(store, state, game, match_id := store.create([], EVENT_CARD))
    return store.load(match_id)


def tie(store: Store, state: EventState, game: EventGame, match_id: str) -> None:
    """Give a match the pairing's rules and players. In a best of three, they break in turn."""
    stored, earlier = store.load(match_id), [match for match in game.matches if match.finished]
    with store.together():
        if not _fits(stored, state, game):
            names = in_seat_order(game.teams[::-1] if len(earlier) % 2 else game.teams)
            setup = Setup(state.rules(game.pairing.knockout), len(names), actions.setup_of(stored.log).discs)
            changes = actions.players_and_rules(stored.log, setup, Names(names))
            amend(store, match_id, *changes, undoable=False)
        store.update(match_id, pairing_id=game.pairing.id, series_id=earlier[0].id if earlier else None, counted=True)


def tie_if_called(store: Store, match_id: str) -> None:
    """A result that is typed in elsewhere, for the very game that is on a board of the event, is that game's."""
    if (event := store.events.open()) and not event.idle:
        state, stored = advance(store, event.id), store.load(match_id)
        for game in state.on_board.values():
            if _fits(stored, state, game):
                tie(store, state, game, match_id)


class CameraSeating:
    """Puts the game that is called to a board on that board's camera."""

    def __init__(self, store: Store, board: int) -> None:
        self._store, self._board = store, board
        self._seen: object = None

    def update(self, recorder: "MatchRecorder") -> None:
        """Cheap unless something has changed, so it can be called several times a second."""
        store, match = self._store, recorder.stored.result
        with store.database.lock:
            if not (event := store.events.open()) or event.idle:
                self._release(recorder)
                self._seen = None
                return
            now = store.events.version(event.id), recorder.match_id, recorder.between_matches, match.sides, match.game
            if now == self._seen:
                return
            state = advance(store, event.id)
            if game := state.on_board.get(self._board):
                try:
                    self._seat(recorder, state, game)
                except StoreError:
                    raise
                except Refusal:  # the board is for the other game
                    pass
            elif (own := state.game(recorder.stored.pairing_id or 0)) and own.pairing.stage is Stage.OFF_BOARD:
                self._release(recorder)
            self._seen = now

    def _release(self, recorder: "MatchRecorder") -> None:
        """Whoever plays here next must not fill in a game that was called and never begun."""
        stored = recorder.stored
        if stored.pairing_id and not stored.result.rounds and not stored.result.finished:
            with recorder.turning(), self._store.together():
                self._store.update(stored.id, pairing_id=None)
                recorder.new_match()

    def _seat(self, recorder: "MatchRecorder", state: EventState, game: EventGame) -> None:
        store, stored = self._store, recorder.stored
        match = stored.result
        if stored.pairing_id == game.pairing.id and not match.finished:
            return
        other = _unfinished(store, state, game)
        if other and other.source == EVENT_CARD and other.result.rounds:
            return  # the players are keeping their own score
        if match.finished and (match.shots and not recorder.between_matches):
            return  # its last round is still on the board
        unclaimed = not match.named or not match.rounds  # nothing was played of a game that has been called off
        just_begun = unclaimed and not any(round_.finished for round_ in match.rounds)
        if not (match.finished or just_begun or (_fits(stored, state, game) and not stored.pairing_id)):
            return  # other people's match
        with recorder.turning(), store.together():
            if match.finished:
                recorder.new_match()
            if other:
                store.update(other.id, pairing_id=None, counted=False)
            tie(store, state, game, recorder.match_id)


def _unfinished(store: Store, state: EventState, game: EventGame) -> StoredMatch | None:
    """One with play in it comes first, and then a camera's."""
    tied = []
    for match_id in store.events.match_ids(game.pairing.id):
        with suppress(StoreError):
            tied.append(store.load(match_id))
    open_ones = [stored for stored in tied if not stored.result.finished and _fits(stored, state, game)]
    return max(open_ones, key=lambda stored: (bool(stored.result.rounds), stored.source != EVENT_CARD), default=None)


def _fits(stored: StoredMatch, state: EventState, game: EventGame) -> bool:
    match = stored.result
    teams = {frozenset(seat.name for seat in match.seats if seat.side == side.id) for side in match.sides}
    rules = state.rules(game.pairing.knockout)
    return teams == set(map(frozenset, game.teams)) and scoring_name(match.rules or rules) == scoring_name(rules)
