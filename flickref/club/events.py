"""What the organiser does with an event."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from threading import Lock

from flickref.club.entry_list import EntryList, read_entry_list
from flickref.club.event_state import EventGame, EventState
from flickref.club.guard import guard_events
from flickref.club.league_table import tables_csv
from flickref.club.match_links import match_in_play
from flickref.club.players import checked_name
from flickref.club.scheduling import advance, kept_games, plan_fixtures
from flickref.club.standings import LONGEST_TITLE
from flickref.club.timetable import Fixture
from flickref.exports.sheets import games_csv
from flickref.matches.editing import amend
from flickref.matches.receipts import Receipt, action_id, once
from flickref.store import Store
from flickref.store.errors import Unwritable
from flickref.store.events import IDLE_S, Entered, Pairing, Stage, StoredEvent
from referee.analysis.series import is_best_of_three
from referee.model.event_plan import MOST_ENTRANTS, Format, Plan, check_plan
from referee.model.log import Ending, TypedResult
from referee.model.names import name_key, tidy_name
from referee.model.refusal import Refusal, need, need_agreement

CHECKED = "looked at the unsure calls"
MIXED = "Enter either single players or pairs, not both."


class EventService:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._pairing = Lock()  # held while a schedule is worked out, so that the database need not be
        store.event_guard = partial(guard_events, store)

    # Reading.

    def all(self) -> list[StoredEvent]:
        return self._store.events.all()

    def open(self) -> StoredEvent | None:
        return self._store.events.open()

    def tonight(self) -> StoredEvent | None:
        """The event that is under way, or else one that ended in the last few hours."""
        latest = max(self.all(), key=lambda event: event.active_s, default=None)
        return self.open() or (latest if latest and time.time() < latest.active_s + IDLE_S else None)

    def of_pairing(self, pairing_id: int) -> EventState:
        return self.state(self._store.events.pairing(pairing_id).event_id)

    def state(self, event_id: int) -> EventState:
        try:
            return advance(self._store, event_id)
        except Unwritable:
            return EventState(self._store, self._store.events.load(event_id))

    def match_ids(self, pairing_id: int) -> list[str]:
        return self._store.events.match_ids(pairing_id)

    def last_entrants(self) -> list[tuple[str, ...]]:
        """Of the latest event, to begin the next one's list with."""
        latest = self.all()[:1]
        return [entrant.names for event in latest for entrant in self._store.events.entrants(event.id).values()]

    def read_list(self, text: str) -> EntryList:
        """The entrants in a list that was typed or pasted. A last note says if they can't start an event."""
        entrants, notes = read_entry_list(text)
        try:
            _checked(entrants)
        except Refusal as refusal:
            notes += [str(refusal)] if entrants else []
        return EntryList(entrants, notes)

    def csv(self, event_id: int, what: str) -> bytes:
        state = self.state(event_id)
        if what == "tables":
            return tables_csv(state.tables)
        need(what == "games", "An event is exported as its tables, or its games.")
        return games_csv(
            (state.title(game), game.pairing.board, match.id, game.in_order(match))
            for game in state.games
            for match in game.matches
            if match.counts and match not in game.needless and game not in state.overtaken
        )

    def notes(self, games: Sequence[EventGame]) -> list[Entered]:
        """Who entered what."""
        return self._store.events.notes([match.id for game in games for match in game.matches])

    def to_check(self, state: EventState) -> list[EventGame]:
        """The decided games with unsure calls that nobody has looked at."""
        unsure = [game for game in state.games if game.decided and any(match.unsure for match in game.matches)]
        checked = {note.match_id for note in self.notes(unsure) if note.what == CHECKED}
        return [game for game in unsure if any(m.unsure and m.id not in checked for m in game.matches)]

    # The event.

    def start(self, key: str, name: str, plan: Plan, entrants: Sequence[Sequence[str]]) -> Receipt:
        """The entrants come in the order of their seeding. Each is a player, or a fixed pair."""
        teams = _checked(entrants)
        plan = replace(plan, pools=plan.pools if plan.format is Format.POOLS else 1, seeds=(), seeded_from=())
        check_plan(plan, len(teams), pairs=len(teams[0]) > 1)
        need(len(tidy_name(name)) <= LONGEST_TITLE, f"An event's name has {LONGEST_TITLE} characters at most.")
        pools = [_snake(place, plan.pools) for place in range(len(teams))]
        fixtures = plan_fixtures(
            plan, [[n for n, p in enumerate(pools) if p == pool] for pool in range(plan.pools)], ()
        )

        def write() -> Receipt:
            events = self._store.events
            if running := events.open():
                need(running.idle, f"{running.name} is under way. End it first.")
                events.update(running.id, ended=True)
            event_id = events.add(tidy_name(name) or "Club night", date.today(), plan)
            ids = [self._enter(event_id, team, pool) for team, pool in zip(teams, pools, strict=True)]
            self._add(event_id, fixtures, ids.__getitem__)
            if plan.format is Format.KNOCKOUT:
                events.update(event_id, plan=replace(plan, seeds=tuple(ids)))
            advance(self._store, event_id)
            return Receipt(None, "The event has begun.")

        return once(self._store, key, write)

    def set_ended(self, key: str, event_id: int, ended: bool) -> Receipt:
        """Not ending it makes an ended or idle event go on."""

        def write() -> Receipt:
            running = self.open()
            if running and running.id != event_id and not ended:
                raise Refusal(f"{running.name} is under way. End it first.")
            self._store.events.update(self._store.events.load(event_id).id, ended=ended, active_s=time.time())
            return Receipt(None, "The event has ended. Its tables are kept." if ended else "The event goes on.")

        return once(self._store, key, write)

    def start_knockout(self, key: str, event_id: int, qualifiers: int, shown: Sequence[int] = ()) -> Receipt:
        """Games that have not begun are dropped. Until a play-off is played, this may be done again.

        `shown` are the seeds that the organiser was shown for this many qualifiers, if any.
        """

        def write() -> Receipt:
            state = self._running(event_id)
            need(not state.play_offs_begun, "The play-offs have begun.")
            need(2 <= qualifiers <= len(state.ranked), f"From 2 to {len(state.ranked)} can go on to the play-offs.")
            seeds = state.seeds_for(qualifiers)
            need(tuple(shown) in ((), seeds), "The tables have changed meanwhile. Look at the new draw, and try again.")
            if playing := next((game for game in state.group_games if game.matches and not game.decided), None):
                raise Refusal(f"{playing.versus} is still being played. Enter its result first.")
            for game in state.games:
                if not game.matches:
                    self._store.events.remove_pairing(game.pairing.id)
            plan = replace(state.plan, qualifiers=qualifiers, seeds=seeds, seeded_from=tuple(state.ranked))
            self._store.events.update(event_id, plan=plan)
            advance(self._store, event_id)
            return Receipt(None, "The play-offs have begun.")

        return once(self._store, key, write)

    # Who is here.

    def add_entrant(self, key: str, event_id: int, names: Sequence[str]) -> Receipt:
        [team] = _checked([names])

        def change(state: EventState) -> str:
            entered = {name_key(name): entrant for entrant in state.entrants.values() for name in entrant.names}
            known = next((entered[name_key(name)] for name in team if name_key(name) in entered), None)
            if known:
                need(
                    set(map(name_key, known.names)) == set(map(name_key, team)),
                    f"{' & '.join(known.names)}: entered already.",
                )
                return self._come_back(state, known.id)
            need(not state.plan.seeds, "The play-offs have begun, so nobody can join.")
            need(len(state.entrants) < MOST_ENTRANTS, f"An event has {MOST_ENTRANTS} entrants at most.")
            need({len(team)} >= {len(each.names) for each in state.entrants.values()}, MIXED)
            sizes = Counter(entrant.pool for entrant in state.entrants.values() if entrant.present)
            self._enter(event_id, team, min(range(state.plan.pools), key=sizes.__getitem__))
            return f"{' & '.join(team)}: entered."

        return self._change_and_pair(key, event_id, change)

    def set_present(self, key: str, event_id: int, entrant_id: int, present: bool) -> Receipt:
        def change(state: EventState) -> str:
            if entrant_id not in state.entrants:
                return "They are no longer on the list."
            return self._come_back(state, entrant_id) if present else self._leave(state, entrant_id)

        return self._change_and_pair(key, event_id, change)

    def _leave(self, state: EventState, entrant_id: int) -> str:
        self._store.events.set_present(entrant_id, False)
        said = f"{' & '.join(state.entrants[entrant_id].names)}: left."
        game = next((game for game in state.on_board.values() if entrant_id in game.pairing.entrants), None)
        if game is None:
            return said
        if game.pairing.knockout and not game.matches:
            return f"{said} {game.versus} is a walkover."
        return f"{said} {game.versus} is off its board. Under To look at, enter its result or drop it."

    def _come_back(self, state: EventState, entrant_id: int) -> str:
        """A game that was taken off its board when they left is called again. A walkover stands."""
        self._store.events.set_present(entrant_id, True)
        said = f"{' & '.join(state.entrants[entrant_id].names)}: here."
        for game in state.games:
            if entrant_id in game.pairing.entrants and not state.entrants[entrant_id].present:
                if game.walkover not in (None, entrant_id):
                    said += f" The walkover in {game.versus} stands, unless you open that game and take it back."
                elif not game.decided:
                    self._store.events.move_pairing(game.pairing._replace(stage=Stage.WAITING))
        return said

    def take_back_walkover(self, key: str, event_id: int, pairing_id: int) -> Receipt:
        """Both entrants are here after all, and the game is called."""

        def write() -> Receipt:
            game = self._running(event_id).game(pairing_id)
            if not (game and game.walkover):
                return Receipt(None, "That game is not a walkover.")
            for entrant_id in game.pairing.entrants:
                self._store.events.set_present(entrant_id, True)
            self._store.events.set_walkover(pairing_id, None)
            return Receipt(None, f"{game.versus} will be played.")

        return once(self._store, key, write)

    def set_boards(self, key: str, event_id: int, boards: int, cameras: Sequence[int]) -> Receipt:
        def change(state: EventState) -> str:
            plan = replace(state.plan, boards=boards, cameras=tuple(cameras))
            check_plan(Plan(Format.KNOCKOUT, plan.rules, boards), 2, pairs=False)
            self._store.events.update(event_id, plan=plan)
            return f"The event now has {boards} {'board' if boards == 1 else 'boards'}."

        return self._change_and_pair(key, event_id, change)

    def cancel_game(self, key: str, event_id: int, pairing_id: int) -> Receipt:
        """Drop a game that was called, and that someone has left without playing."""

        def change(state: EventState) -> str:
            if game := state.game(pairing_id):
                need(not game.matches, "That game has begun. Enter it as forfeited or abandoned.")
                self._store.events.remove_pairing(pairing_id)
            return "The game is dropped."

        return self._change_and_pair(key, event_id, change)

    def set_aside(self, key: str, event_id: int, pairing_id: int) -> Receipt:
        """Forget a play-off, so that a result before it can be changed. Its matches stay, out of the standings."""

        def write() -> Receipt:
            state = self._running(event_id)
            game = state.game(pairing_id)
            if not (game and game.pairing.knockout and game.matches):
                return Receipt(None, "That game has been set aside already.")
            for match in game.matches:
                self._store.update(match.id, counted=False, pairing_id=None)
            self._store.events.set_walkover(pairing_id, None)
            return Receipt(None, f"{game.versus} is set aside. Its score stays under Matches.")

        return once(self._store, key, write)

    # Results.

    def enter_result(
        self,
        key: str,
        pairing_id: int,
        typed: TypedResult,
        who: str,
        number: int = 1,
        as_first: bool = False,
        agreed: Collection[str] = (),
    ) -> Receipt:
        """Enter or replace a result, given in the pairing's order. `number` is the game of a best of three.

        `as_first` says that the person was shown no result. To replace one that has come since needs their agreement.
        """

        def write() -> Receipt:
            state = advance(self._store, self._store.events.pairing(pairing_id).event_id)
            if not (game := state.game(pairing_id)):
                raise Refusal("That game is no longer on the schedule. Look at the event's page again.")
            if game.pairing.knockout:
                need(
                    game not in state.overtaken,
                    "Others belong in this game now. Set it aside, so that they are called.",
                )
                need(typed.ending is not Ending.ABANDONED, "A play-off needs a winner. Enter it as a forfeit.")
            finished = [match for match in game.matches if match.finished]
            if not is_best_of_three(state.rules(game.pairing.knockout)):
                finished, place = finished[-1:], 0
            else:
                place = number - 1
                need(place < len(finished) or not game.result, "That match is decided already.")
            known = finished[place] if 0 <= place < len(finished) else None
            stored = self._store.load(known.id) if known else match_in_play(self._store, state, game)
            turned = stored.result.seats[0].name not in game.teams[0]
            entry = replace(typed, score=typed.score[::-1], twenties=typed.twenties[::-1]) if turned else typed
            action = amend(self._store, stored.id, entry)
            if action is None:
                return Receipt(None, "That result is stored already.", stored.id)
            if known and as_first and (there := game.in_order(known).score) != typed.score:
                sides = [f"{' & '.join(team)} {points}" for team, points in zip(game.teams, there, strict=True)]
                need_agreement(f"A result has come in meanwhile: {', '.join(sides)}. Yours would replace it.", agreed)
            self._store.events.note(stored.id, who, "the result, " + "\u2013".join(map(str, typed.score)))
            return Receipt(action_id(stored.id, stored.revision, action), "The result is stored.", stored.id)

        return once(self._store, key, write)

    def mark_checked(self, key: str, pairing_id: int, who: str) -> Receipt:
        def write() -> Receipt:
            for match_id in self._store.events.match_ids(pairing_id):
                self._store.events.note(match_id, who, CHECKED)
            return Receipt(None, "The result stands.")

        return once(self._store, key, write)

    def _running(self, event_id: int) -> EventState:
        state = advance(self._store, event_id)
        need(not state.event.ended, "This event has ended. Reopen it first.")
        return state

    def _change_and_pair(self, key: str, event_id: int, change: Callable[[EventState], str]) -> Receipt:
        """The change is first rehearsed, so that the schedule can be worked out with the database free."""
        with self._pairing:
            if known := self._store.answer(key):
                return Receipt(*known)
            with self._store.rehearsal():
                change(self._running(event_id))
                foreseen = self._to_pair(event_id)
            fixtures = plan_fixtures(*foreseen)

            def write() -> Receipt:
                said = change(self._running(event_id))
                actual = self._to_pair(event_id)
                same = actual[:2] == foreseen[:2] and [p.id for p in actual[2]] == [p.id for p in foreseen[2]]
                self._replace_schedule(event_id, actual[2], fixtures if same else plan_fixtures(*actual))
                return Receipt(None, said)

            return once(self._store, key, write)

    def _to_pair(self, event_id: int) -> tuple[Plan, list[list[int]], list[Pairing]]:
        state = EventState(self._store, self._store.events.load(event_id))
        present = [entrant for entrant in state.entrants.values() if entrant.present]
        pools = [[entrant.id for entrant in present if entrant.pool == pool] for pool in range(state.plan.pools)]
        return state.plan, pools, [game.pairing for game in kept_games(state, [e.id for e in present], state.plan)]

    def _replace_schedule(self, event_id: int, kept: Sequence[Pairing], fixtures: Sequence[Fixture]) -> None:
        events, kept_ids = self._store.events, {pairing.id for pairing in kept}
        for pairing in events.pairings(event_id):
            if not pairing.knockout and pairing.id not in kept_ids:
                events.remove_pairing(pairing.id)
        self._add(event_id, fixtures, lambda id_: id_)
        involved = {*events.load(event_id).plan.seeds, *(id_ for p in events.pairings(event_id) for id_ in p.entrants)}
        for entrant in events.entrants(event_id).values():
            if not entrant.present and entrant.id not in involved:  # entered by mistake, most likely
                events.remove_entrant(entrant.id)
        events.update(event_id, active_s=time.time())
        advance(self._store, event_id)

    def _enter(self, event_id: int, team: Sequence[str], pool: int) -> int:
        return self._store.events.add_entrant(event_id, [self._store.players.find_or_add(name) for name in team], pool)

    def _add(self, event_id: int, fixtures: Sequence[Fixture], id_of: Callable[[int], int]) -> None:
        for fixture in fixtures:
            one, other = (tuple(map(id_of, team)) for team in fixture.meeting)
            self._store.events.add_pairing(event_id, False, fixture.sitting, 0, (one, other), fixture.board)


def _checked(entrants: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    need(0 < len(entrants) <= MOST_ENTRANTS, f"An event has from 2 to {MOST_ENTRANTS} entrants.")
    teams = [tuple(map(checked_name, team)) for team in entrants]
    need({len(team) for team in teams} in ({1}, {2}), MIXED)
    seen = set()
    for name in (name for team in teams for name in team):
        need(name_key(name) not in seen, f"{name} is entered twice. Give each player a name of their own.")
        seen.add(name_key(name))
    return teams


def _snake(place: int, pools: int) -> int:
    """A, B, B, A: so that the pools are equally strong."""
    lap, step = divmod(place, pools)
    return pools - 1 - step if lap % 2 else step
