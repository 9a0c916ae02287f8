"""Random taps against the services that the pages call, with a live board and restarts."""

import json
import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from flickref.exports.match_json import match_json
from flickref.live import board, manager
from flickref.live.manager import BoardManager
from flickref.live.recorder import MatchDefaults
from flickref.matches import long_jobs
from flickref.services import Services
from flickref.store import Store
from referee.model import log
from referee.model.board import Colour
from referee.model.observed import Shot
from referee.model.refusal import Question, Refusal
from referee.model.settings import RULE_SETS
from tests.flickref.live.puppet import CAMERA, Puppet, simulated

ROUNDS = 6
ANY = st.integers(0, 11)


def results(match):
    """Each finished round by the ids of its shots, with what each player and colour had and was given."""
    names = [side.name if match.named else "" for side in match.sides]
    return {
        tuple(shot.id for shot in round_.shots) or (round_.id,): sorted(
            zip(names, round_.colours, round_.totals, round_.awarded, strict=True)
        )
        for round_ in match.rounds
        if round_.finished
    }


def assert_only_what_it_names_changed(before, after, entry):
    named, ids = getattr(entry, "shot", None), [shot.id for shot in before.shots]
    may_go = {
        log.DeleteShot: [named],
        log.TakeAgain: [named],
        log.DiscardWarmUp: ids[: ids.index(named) + 1] if named in ids else ids,
    }
    assert set(ids) - set(may_go.get(type(entry), ())) <= {shot.id for shot in after.shots}
    about = {named, *may_go.get(type(entry), ())}
    if isinstance(entry, log.AddShot | log.JoinRounds) and named in ids[1:]:
        about.add(ids[ids.index(named) - 1])  # it comes between the two
    untouched = {shots: result for shots, result in results(before).items() if about.isdisjoint(shots)}
    assert untouched.items() <= results(after).items()


class Scorers(RuleBasedStateMachine):
    """Every 20 that is added by hand, and the higher of every two totals that are typed, is one player's."""

    rule_set, discs, stride = replace(RULE_SETS["nca"], rounds=2), 2, 1  # `stride` shots are played for each one asked

    def __init__(self):
        super().__init__()
        self.folder, self.keys = tempfile.mkdtemp(), map(str, count())
        played = simulated(self.rule_set.name, rounds=ROUNDS, **({"discs": self.discs} if self.discs else {}))
        self.entries, self.shots_left = iter(played), sum(isinstance(entry, Shot) for entry in played)
        self.favoured, self.other = "Zoé", "Bob"
        self.receipts = []
        self.start()
        self.play(5)
        self.name_players(0)

    def start(self):
        self.store = Store(self.folder)
        self.store.database.rows("PRAGMA synchronous = OFF")
        self.manager = BoardManager(self.store, MatchDefaults(None, log.Setup(self.rule_set, 2, self.discs)))
        self.manager.open([CAMERA])
        self.services = Services(self.store, self.manager)
        self.matches = self.services.matches

    def stop(self):
        for part in (self.services, self.manager, self.store):
            part.close()

    def teardown(self):
        self.stop()
        shutil.rmtree(self.folder)

    def listed(self):
        return [self.matches.load(summary.id) for summary in self.matches.all()]

    def pick(self, n):
        listed = self.listed() or [self.manager.board(1).stored]
        return listed[n % len(listed)]

    def exports(self):
        matches = [(json.dumps(match_json(each)), self.matches.export(each.id, "csv")) for each in self.listed()]
        return matches, [summary.as_json() for summary in self.matches.all()], self.services.standings.tables()

    def act(self, write, keep=True):
        """Tap, tap again, undo, and perhaps redo. Gives the receipt if the action stands."""
        before, key = self.exports(), next(self.keys)
        try:
            receipt = write(key)
        except Refusal:
            assert self.exports() == before
            return None
        after = self.exports()
        assert write(key) == receipt
        assert self.exports() == after
        if receipt.id is None:
            assert after == before
            return None
        undone = self.services.undo(next(self.keys), receipt.id)
        assert self.exports() == before
        if keep:
            self.services.redo(next(self.keys), undone.id)
            assert self.exports() == after
        self.manager.board(1)._supervisor.pulse()
        return receipt if keep else None

    def correct(self, stored, entry, keep=True):
        """A warning is agreed to. Without one, the action may change only what it names."""
        agreed = []

        def write(key):
            try:
                receipt = self.matches.correct(key, stored.id, entry, agreed=agreed)
            except Question as question:
                agreed.append(str(question))
                return self.matches.correct(key, stored.id, entry, agreed=agreed)
            if not agreed:
                assert_only_what_it_names_changed(stored.result, self.matches.load(stored.id).result, entry)
            return receipt

        if receipt := self.act(write, keep):
            self.receipts.append(receipt)

    def side_of_favoured(self, stored):
        return next((seat.side for seat in stored.result.seats if seat.name == self.favoured), None)

    @rule(shots=st.integers(1, 6))
    def play(self, shots):
        shots = min(shots * self.stride, self.shots_left)
        self.shots_left -= shots
        self.manager.board(1)._supervisor.play(self.entries, shots)

    @rule(n=ANY)
    def name_players(self, n):
        """The favoured player has the same colour, or in carrom the same seat, all evening."""
        stored = self.pick(n)
        if stored.result.shots and not stored.result.named:
            first = stored.result.places[0] if stored.result.places else None
            first_is_favoured = first is None or (first.colour == "first" if first.colour else first.bearing_deg < 180)
            names = (self.favoured.upper(), self.other)[:: 1 if first_is_favoured else -1]
            self.matches.set_up(next(self.keys), stored.id, self.matches.setup_of(stored.id), log.Names(names))
            self.favoured = self.services.players.record(self.favoured)["player"]["name"]

    @rule(n=ANY, m=ANY, kind=st.sampled_from(["overturn", "delete", "add", "end", "turn"]), keep=st.booleans())
    def fix_a_shot(self, n, m, kind, keep):
        if shots := (stored := self.pick(n)).result.shots:
            shot = shots[m % len(shots)] if m % 2 else shots[0]
            entry = {
                "overturn": log.SetVerdict(shot.id, not shot.valid),
                "delete": log.DeleteShot(shot.id),
                "add": log.AddShot(shot.id, 1 - shot.seat),
                "end": log.EndRound(shot.id),
                "turn": log.CallFoul(shot.id),
            }[kind]
            self.correct(stored, entry, keep)

    @rule(n=ANY, m=ANY, kind=st.sampled_from(range(11)), keep=st.booleans())
    def fix_the_play(self, n, m, kind, keep):
        if shots := (stored := self.pick(n)).result.shots:
            rounds, shot = stored.result.rounds, shots[m % len(shots)]
            colour, disc = stored.result.sides[m % 2].discs, shot.discs[0].id if shot.discs else 0
            entries = (
                *(log.EndMatch(), log.AddShot(), log.AddShot(shot.id), log.TakeAgain(shots[-1].id)),
                *(log.AddDisc(colour, (0, 150)), log.AddDisc(colour, (0, 150), shot.id), log.RemoveDisc(disc, shot.id)),
                *(log.ConfirmRound(rounds[m % len(rounds)].id), log.JoinRounds(rounds[m % len(rounds)].id)),
                *(log.SetTurn(1 - shot.seat, shot.id), log.DiscardWarmUp(shots[0].id)),
            )
            self.correct(stored, entries[kind], keep)

    @rule(n=ANY, m=ANY, way=st.sampled_from(log.WayRound))
    def check_a_step_or_take_a_way_round(self, n, m, way):
        stored = self.pick(n)
        step = self.services.checks.step(stored)
        if m % 3 == 0:
            self.correct(stored, log.WorkAround(way))
        elif step.round:
            self.correct(stored, log.ConfirmRound(step.round.id))
        elif step.question:
            self.correct(stored, step.question.entries(step.question.answers[0])[0])
        elif stored.result.finished:
            self.correct(stored, step.sign_off)
            assert self.matches.load(stored.id).checked

    @rule(n=ANY)
    def import_a_copy(self, n):
        """As from another laptop, where the same play is a match with another id. It then waits among the deleted."""
        if (stored := self.pick(n)).result.shots and not stored.gone:
            counting = len(self.matches.all(counting=True))
            copy = self.matches.export(stored.id, "json").replace(
                stored.uid.encode(), f"copy-{next(self.keys)}".encode()
            )
            copy_id = self.matches.import_files(next(self.keys), [("copy.json", copy)]).match_id
            assert len(self.matches.all(counting=True)) == counting or not any(s.observed for s in stored.result.shots)
            self.matches.delete(next(self.keys), copy_id)

    @rule(n=ANY, m=ANY, typed=st.booleans())
    def enter_points(self, n, m, typed):
        stored = self.pick(n)
        if (side := self.side_of_favoured(stored)) is not None and (shots := stored.result.shots):
            shot = shots[m % len(shots)].id
            totals = (5, 30) if side else (30, 5)
            self.correct(stored, log.TypedRound(totals, (), shot) if typed else log.AddTwenty(side, 1, shot))

    @rule(n=ANY, m=ANY, keep=st.booleans())
    def split(self, n, m, keep):
        if shots := (stored := self.pick(n)).result.shots:
            self.act(lambda key: self.matches.split(key, stored.id, shots[m % len(shots)].id), keep)

    @rule(n=ANY, keep=st.booleans())
    def join(self, n, keep):
        if other := self.matches.following((stored := self.pick(n)).id):
            self.act(lambda key: self.matches.join(key, stored.id, other), keep)

    @rule(name=st.sampled_from(["Zoé", "Zoe\u0301", "Ann", "bob"]), keep=st.booleans())
    def rename(self, name, keep):
        if self.act(lambda key: self.services.players.rename(key, self.favoured, name), keep):
            self.favoured = self.services.players.record(name)["player"]["name"]

    @rule(score=st.sampled_from([(4, 0), (3, 1), (3, 3)]), keep=st.booleans())
    def type_a_result(self, score, keep):
        sides = [[self.favoured], [self.other]]
        self.act(lambda key: self.matches.type_result(key, self.rule_set, sides, log.TypedResult(score)), keep)

    @rule(m=ANY)
    def undo_from_an_old_toast(self, m):
        with suppress(Refusal):
            for receipt in self.receipts[m:][:1]:
                self.services.undo(next(self.keys), receipt.id)

    @rule(n=ANY)
    def undo_on_a_match(self, n):
        step = self.matches.undoable(self.pick(n).id)
        if step and "nam" not in step.label:
            names = self.services.players.record(self.favoured)["player"]["name"]
            with suppress(Refusal):
                self.services.undo(next(self.keys), step.id)
            assert self.store.players.labels()[self.store.players.find(self.favoured)] == names

    @rule()
    def restart(self):
        before = self.exports()
        self.stop()
        self.start()
        assert [summary["sides"] for summary in self.exports()[1]] == [summary["sides"] for summary in before[1]]

    @invariant()
    def points_stay_with_their_player(self):
        for stored in self.listed():
            if (side := self.side_of_favoured(stored)) is not None:
                for round_ in stored.result.rounds:
                    assert not round_.typed or round_.totals[side] > round_.totals[1 - side]
                    assert round_.twenties[1 - side] <= sum(s.twenties[1 - side] for s in round_.shots if s.twenties)

    @invariant()
    def each_match_and_each_shot_counts_once(self):
        results = [stored.result for stored in self.listed()]
        lines = [line for table in self.services.standings.tables() for line in table.lines]
        counted = [match for match in results if match.finished and match.named]
        assert sum(line.played for line in lines) == 2 * len(counted)
        assert sum(line.points for line in lines) == sum(sum(match.score) for match in counted)
        seen = [shot.t for match in results for shot in match.shots if shot.observed]
        assert len(seen) == len(set(seen))


class CarromScorers(Scorers):
    rule_set, discs, stride = replace(RULE_SETS["traditional"], rounds=2), None, 5

    @rule(n=ANY, m=st.integers(0, 60), kind=st.sampled_from(range(8)), keep=st.booleans())
    def fix_a_stroke(self, n, m, kind, keep):
        if shots := (stored := self.pick(n)).result.shots:
            shot, coin = shots[m % len(shots)], (Colour.WHITE, Colour.BLACK, Colour.QUEEN)[m % 3]
            disc = shot.discs[m % len(shot.discs)].id if shot.discs else 0
            entries = (
                *(log.SetPocketed(shot.id, pieces) for pieces in ((), (coin,), (*shot.pocketed, Colour.STRIKER))),
                *(log.SetWhite(m % 2, shot.id), log.TechnicalFoul(shot.id), log.AddShot(shot.id, pocketed=(coin,))),
                *(log.SetColour(disc, coin, shot.id), log.RemoveDisc(disc, shot.id)),
            )
            self.correct(stored, entries[kind], keep)


@pytest.mark.parametrize(("scorers", "examples"), [(Scorers, 10), (CarromScorers, 5)], ids=["crokinole", "carrom"])
def test_random_taps_never_lose_double_or_misplace_a_result(monkeypatch, scorers, examples):
    monkeypatch.setattr(board, "WorkerSupervisor", Puppet)
    monkeypatch.setattr(manager, "list_cameras", list)
    monkeypatch.setattr(long_jobs, "QUICK_BYTES", 10**9)  # a process for each import would take most of the time
    options = {"deadline": None, "suppress_health_check": list(HealthCheck), "derandomize": True}
    run_state_machine_as_test(scorers, settings=settings(max_examples=examples, stateful_step_count=15, **options))
