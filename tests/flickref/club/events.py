"""Runs an event through the services, as its organiser."""

from uuid import uuid4

from referee.model.event_plan import Format, Plan
from referee.model.log import TypedResult
from referee.model.settings import RULE_SETS


def key():
    return uuid4().hex


class Organiser:
    def __init__(self, services, players, format_=Format.ROUND_ROBIN, rules="nca", **plan):
        self.services, self.events = services, services.events
        entrants = [name.split("&") for name in players]
        self.events.start(key(), "", Plan(format_, RULE_SETS.get(rules, rules), **plan), entrants)
        self.id = self.events.open().id

    @property
    def state(self):
        return self.events.state(self.id)

    def enter(self, game, score=(5, 3), number=1, **more):
        return self.events.enter_result(key(), game.pairing.id, TypedResult(score, **more), "A test", number)

    def leave(self, name, present=False):
        [entrant] = (each for each in self.state.entrants.values() if each.names == (name,))
        self.events.set_present(key(), self.id, entrant.id, present)

    def play_all(self, won=(5, 3)):
        """The side that is first in the alphabet wins."""
        while games := list(self.state.on_board.values()):
            for game in games:
                self.enter(game, won if game.teams[0] < game.teams[1] else won[::-1])

    def table(self, pool=0):
        return [(" & ".join(line.players), line.played, line.points) for line in self.state.tables[pool].lines]
