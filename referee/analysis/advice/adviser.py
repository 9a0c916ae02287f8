"""Advice on the shots of one match, or the reason why there is none."""

from functools import cached_property

from referee.analysis.advice.replays import Table, measure_table, replayed_velocity
from referee.analysis.advice.search import Advice, Search
from referee.analysis.physics.vectors import place
from referee.analysis.shots.scatter import Scatter, scatter_of
from referee.analysis.shots.situations import CarromSituation
from referee.analysis.shots.turns import Turn, turns
from referee.model.match import Match
from referee.model.refusal import Refusal
from referee.model.settings import Style


class NoAdvice(Refusal):
    """Its message says why the advice could not be trusted."""


class Adviser:
    def __init__(self, match: Match) -> None:
        self.match = match
        self.turns = {turn.shot.id: turn for turn in turns(match)}

    @cached_property
    def table(self) -> Table | None:
        return measure_table(list(self.turns.values()))

    def scatter(self, seat: int) -> Scatter:
        assert self.table and self.match.game
        own, surface = [turn for turn in self.turns.values() if turn.shot.seat == seat], self.table.surface
        return scatter_of(own, self.match.game, surface.slowing_mm_s2, surface.frame_bounce)

    def advise(self, shot_id: int) -> Advice:
        turn = self.turns[shot_id]
        _check_position(turn)
        table = self.table
        if table is None:
            raise NoAdvice("Too few shots were followed in this match to measure how its board plays.")
        if not table.is_trusted:
            raise NoAdvice(
                f"The simulation reproduces only {table.reproduced} of {table.replayed} shots on this board, "
                "so its advice could be wrong."
            )
        velocity = replayed_velocity(turn, table.surface)
        if velocity is None or turn.seen is None:
            raise NoAdvice("The simulation doesn't reproduce this shot, so its advice here could be wrong.")
        search = Search(turn.before, turn.seat, table, self.scatter(turn.shot.seat))
        return search.better_than(place(turn.seen.disc), velocity)


def _check_position(turn: Turn) -> None:
    situation = turn.before
    if turn.seen is None:
        raise NoAdvice("The camera didn't see this shot.")
    if turn.shot.unsure:
        raise NoAdvice("The camera is unsure of this shot. Agree with its call or fix it, and ask again.")
    if isinstance(situation, CarromSituation):
        if situation.ledger.break_try:
            raise NoAdvice("A break has too many collisions for the simulation to foresee.")
        if situation.rules.style is Style.VORTEX and not situation.own_coins:
            raise NoAdvice("The advice knows only strokes from the base, and this one could not be played from there.")
