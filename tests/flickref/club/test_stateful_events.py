"""Random taps on an event, from every page that can change it."""

import shutil
import tempfile
from contextlib import suppress

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from flickref.services import Services
from flickref.store import Store
from flickref.store.seasons import Season
from referee.model.event_plan import Format
from referee.model.log import Ending, TypedResult
from referee.model.refusal import Refusal
from tests.flickref.club.events import Organiser, key

ANY = st.integers(0, 30)
SCORES = {"nca": (6, 2), "icf": (25, 7)}


class Organisers(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.receipts = tempfile.mkdtemp(), []
        self.open()

    def open(self):
        self.store = Store(self.folder)
        self.store.database.rows("PRAGMA synchronous = OFF")
        self.services = Services(self.store)
        self.events = self.services.events

    def teardown(self):
        self.store.close()
        shutil.rmtree(self.folder)

    @initialize(
        format_=st.sampled_from([Format.KNOCKOUT, Format.POOLS, Format.SWISS]),
        rules=st.sampled_from(list(SCORES)),
        count=st.integers(4, 7),
    )
    def start(self, format_, rules, count):
        self.id, self.score = (
            Organiser(self.services, "ABCDEFG"[:count], format_, rules, boards=3, games=2, pools=2).id,
            SCORES[rules],
        )
        self.services.standings.save_season(key(), Season(0, "Winter", event_ids=(self.id,)))
        self.play(rounds=2, turned=False)

    @property
    def state(self):
        return self.events.state(self.id)

    def winners(self):
        return {(tie.round, tie.slot): tie.winner for ties in self.state.bracket for tie in ties if tie.winner}

    def tap(self, write):
        """A refusal changes nothing, and neither does a repeat."""
        before, own_key = self.state.version, key()
        try:
            receipt = write(own_key)
        except Refusal:
            assert self.state.version == before
            return
        after = self.state.version
        assert (write(own_key), self.state.version) == (receipt, after)
        self.receipts += [receipt] if receipt.id else []

    def on_a_game(self, n, write):
        games = self.state.games
        if games:
            self.tap(lambda own_key: write(own_key, games[-1 - n % len(games)]))

    def result(self, turned, ending=Ending.PLAYED):
        return TypedResult(self.score[::-1] if turned else self.score, ending=ending)

    @rule(rounds=st.integers(1, 3), turned=st.booleans())
    def play(self, rounds, turned):
        for _ in range(rounds):
            for game in self.state.on_board.values():
                self.events.enter_result(key(), game.pairing.id, self.result(turned), "A test", len(game.matches) + 1)

    @rule(
        n=ANY, turned=st.booleans(), number=st.integers(1, 3), ending=st.sampled_from([Ending.PLAYED, Ending.FORFEIT])
    )
    def enter(self, n, turned, number, ending):
        typed = self.result(turned, ending)
        self.on_a_game(n, lambda key_, game: self.events.enter_result(key_, game.pairing.id, typed, "A test", number))

    @rule(n=ANY, way=st.sampled_from(["first wins", "second wins", "delete", "leave out"]))
    def change_a_match_on_its_own_page(self, n, way):
        if not (ids := [match.id for game in self.state.games for match in game.matches]):
            return
        matches, match_id = self.services.matches, ids[-1 - n % len(ids)]
        if way == "delete":
            self.tap(lambda key_: matches.delete(key_, match_id))
        elif way == "leave out":
            self.tap(lambda key_: matches.set_counted(key_, match_id, False))
        else:
            self.tap(lambda key_: matches.correct(key_, match_id, self.result(way == "second wins")))

    @rule(n=ANY)
    def undo_from_an_old_toast(self, n):
        with suppress(Refusal):
            for receipt in self.receipts[n % 4 :][:1]:
                self.services.undo(key(), receipt.id)

    @rule(n=ANY)
    def leave_or_come_back(self, n):
        winners, entrants = self.winners(), list(self.state.entrants.values())
        entrant = entrants[n % len(entrants)]
        self.tap(lambda key_: self.events.set_present(key_, self.id, entrant.id, not entrant.present))
        assert winners.items() <= self.winners().items()

    @rule(qualifiers=st.integers(2, 5))
    def seed(self, qualifiers):
        self.tap(lambda key_: self.events.start_knockout(key_, self.id, qualifiers))

    @rule(n=ANY, action=st.sampled_from(["set_aside", "take_back_walkover", "cancel_game"]))
    def use_a_games_sheet(self, n, action):
        self.on_a_game(n % 3, lambda key_, game: getattr(self.events, action)(key_, self.id, game.pairing.id))

    @rule()
    def restart(self):
        before = self.state
        self.store.close()
        self.open()
        assert (self.state.games, self.state.tables, self.state.bracket) == (
            before.games,
            before.tables,
            before.bracket,
        )

    @invariant()
    def the_event_makes_sense(self):
        state = self.state
        assert not state.overtaken
        for game in state.games:
            assert not game.games_won or (max(game.games_won) <= 2 and sum(game.games_won) <= 3)
        for game in state.knockout_games.values():
            if game.result and state.champion in game.teams:
                own, counts = game.teams.index(state.champion), game.result.games or game.result.score
                assert counts[own] > counts[1 - own]
        seated = [id_ for game in state.on_board.values() for id_ in game.pairing.entrants]
        assert len(seated) == len(set(seated))
        assert all(state.entrants[id_].present for id_ in seated)

    @invariant()
    def its_season_holds_each_of_its_results_once(self):
        results = [game.result for game in self.state.games if game.result]
        lines = [line for table in self.services.standings.tables(season=1) for line in table.lines]
        assert sum(line.played for line in lines) == 2 * len(results)
        assert sum(line.points for line in lines) == sum(sum(result.score) for result in results)


def test_random_taps_never_leave_a_loser_as_champion_or_undo_a_decision():
    options = {"deadline": None, "suppress_health_check": list(HealthCheck), "derandomize": True}
    run_state_machine_as_test(Organisers, settings=settings(max_examples=40, stateful_step_count=20, **options))
