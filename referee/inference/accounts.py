"""The accounts that may be given of one flick, each with its cost: the camera's own, its rivals, and none at all."""

from dataclasses import dataclass, replace
from typing import TypeGuard

from referee.inference.costs import Costs
from referee.log.amendments import still_there
from referee.log.timeline import Discs
from referee.model.board import Colour
from referee.model.observed import Certainty, Exit, Shot

ODDS_BY_CERTAINTY = {Certainty.SEEN: 6.5, Certainty.INFERRED: 6.0, Certainty.POSSIBLE: -0.5}  # for logs with no odds


@dataclass(frozen=True)
class Account:
    """One story of what a shot did."""

    cost: float
    colour: Colour  # of the shot disc
    after: Discs
    exits: tuple[Exit, ...]
    hidden: Discs = ()  # from the board before: still on the board, at places that nobody saw
    doubt: str = ""  # a sentence, if a person should know whenever this account is chosen

    def told(self, shot: Shot) -> Shot:
        """The shot as this account has it."""
        if self.after is shot.after and self.exits is shot.exits:
            return shot
        return replace(shot, after=self.after, exits=self.exits)

    def places(self, shot: Shot) -> frozenset[int]:
        """The ids of the discs that it puts elsewhere than the camera's own account does, or in another colour."""
        if self.after is shot.after:
            return frozenset()
        return frozenset(
            disc.id
            for these, those in ((self.after, shot.after), (shot.after, self.after))
            for disc in these
            if disc.colour is not Colour.STRIKER
            and not still_there(disc, [d for d in those if d.colour is disc.colour])
        )


def odds_of(shot: Shot, costs: Costs) -> float:
    """The log odds that a flick was a shot, from its pictures alone."""
    odds = ODDS_BY_CERTAINTY[shot.certainty] if shot.odds is None else costs.odds_weight * shot.odds
    return min(odds, costs.most_odds)


def is_likely(shot: Shot | None) -> TypeGuard[Shot]:
    """Whether a flick may speak for the seats and the pace of play. Most of those with low odds are hands at work."""
    return shot is not None and (shot.odds is None or shot.odds > 0)


def logged_accounts(shot: Shot, costs: Costs) -> list[Account]:
    """The camera's own account, and then its rivals."""
    return [
        Account(0.0, shot.disc.colour, shot.after, shot.exits),
        *(Account(costs.rival_weight * rival.cost, rival.colour, rival.after, rival.exits) for rival in shot.rivals),
    ]
