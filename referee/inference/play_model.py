"""What the smoother asks of a game's model of play."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from referee.inference.accounts import Account
from referee.inference.shortest_path import Decision, Lattice
from referee.log.timeline import Play, Turn
from referee.model.doubt import Doubt

State = TypeVar("State", bound=Hashable)


class Taken(NamedTuple):
    """The choice to count a play."""

    player: int | None  # a side in crokinole and a seat in carrom; None for a round that was typed in
    account: Account | None = None
    result: Hashable = None  # what the account comes to: a verdict and 20s, or the pieces pocketed
    places: frozenset[int] = frozenset()  # see `Account.places`
    missed: int = 0  # shots that went unseen just before it
    begins: bool = False  # a round
    turns_passed: int = 0  # since the round began, if this is its first shot that was seen
    lying: tuple[int, ...] = ()  # in carrom, the white coins, black coins and queens that were on the board before it

    @property
    def call(self) -> Hashable:
        return self.player, self.result, self.places


Step = Decision[State, Taken]


class PlayModel(Lattice[State, Taken], Protocol[State]):
    """Its steps are the plays of a timeline. The choice of None leaves a flick out."""

    def in_round(self, state: State) -> bool: ...

    def seemed_a_shot(self, index: int) -> bool:
        """Whether a flick looked so like a shot that a person must be told if it is left out of a round."""

    def turns(self, path: Sequence[Step[State]]) -> dict[int, Turn]:
        """Where each play that was kept stands in its round, by its id."""

    def take_stock(self, path: Sequence[Step[State]]) -> list[Doubt]:
        """Mend the timeline's boards, once its flicks are left out, so that they hold the pieces of this history."""


def may_be_left_out(play: Play) -> bool:
    return play.shot is not None and not play.must_stand
