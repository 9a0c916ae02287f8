"""The accounts of a carrom stroke: those that the camera logged, and the other fates that each piece may have had."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import replace
from math import dist
from typing import NamedTuple

from referee.inference.accounts import Account, logged_accounts
from referee.inference.costs import SURE_MARGIN, Costs
from referee.inference.inventory import MOST_HIDDEN
from referee.log.amendments import still_there
from referee.log.changes import changes
from referee.log.timeline import Play
from referee.model.board import CarromBoard, Colour, Disc, Game
from referee.model.doubt import Reason, Topic
from referee.model.observed import Certainty, Exit, Shot, Way
from referee.rules.carrom.reading import fallen
from referee.text import wording

MOST_ACCOUNTS = 10
DOUBTFUL_EXIT = 1.0  # the cost of an exit not having happened, where the camera was not sure of it
BENEFIT_OF_THE_DOUBT = 0.1  # a striker that may have been picked up was, until the players show otherwise
AT_A_POCKET = 0.5  # a piece that seemed to stop there, and is gone from the next board, was in the net
DID_NOT_FALL = Reason(Topic.POCKET, "A piece seemed to go down, but the play that followed shows that it did not.")
PUT_BACK = Reason(
    Topic.POCKET, "A coin seemed to go down and was put back, so it was taken to have jumped off the board."
)
STAYED_OFF = Reason(Topic.POCKET, "A coin seemed to jump off and was not put back, so it was counted as pocketed.")
IN_THE_NET = Reason(Topic.POCKET, "A piece seemed to stop at a pocket and then went, so it was counted as pocketed.")
WENT_UNSEEN = Reason(Topic.POCKET, "A piece was gone soon after this stroke, so it was counted as pocketed.")
STRIKER_IN_DOUBT = Reason(Topic.POCKET, "The striker may have gone down, or been picked up.")


class Fate(NamedTuple):
    cost: float
    way: Way | None  # None if it stayed on the board, or for the striker if it did not go down
    doubt: str = ""


def stroke_accounts(play: Play, shot: Shot, costs: Costs, lost: Collection[int] = ()) -> list[Account]:
    """The cheapest first. Where the camera has weighed an outcome as a rival, its cost stands.

    `lost` are the ids of the pieces that dropped out of sight for good.
    """
    own, *rivals = logged_accounts(shot, costs)
    accounts = [Account(0.0, own.colour, own.after, ())]
    for disc, t, fates in _open_fates(play, shot, costs, lost):
        if len(accounts) == 1:
            accounts = sorted((_with(accounts[0], disc, t, fate) for fate in fates), key=lambda each: each.cost)
            continue
        fated = sorted((_with(each, disc, t, fate) for each in accounts for fate in fates), key=lambda each: each.cost)
        accounts = list({_outcome(each, shot): each for each in reversed(fated)}.values())
        accounts = sorted(accounts, key=lambda each: each.cost)[:MOST_ACCOUNTS]
    if rivals:
        rivals = [_flagged_if_far(rival, accounts[0], shot) for rival in rivals]
        weighed = {_outcome(rival, shot) for rival in rivals}
        accounts[1:] = [*rivals, *(each for each in accounts[1:] if _outcome(each, shot) not in weighed)]
    return sorted(accounts, key=lambda each: each.cost)


def _flagged_if_far(rival: Account, own: Account, shot: Shot) -> Account:
    """If the turns pick a rival that the camera all but ruled out, some other mistake may be to blame."""
    far = rival.cost > SURE_MARGIN and _outcome(rival, shot) != _outcome(own, shot)
    return replace(rival, doubt=wording.UNSURE_RESULT[Game.CARROM]) if far else rival


def _outcome(account: Account, shot: Shot) -> Hashable:
    pocketed, jumped = fallen(shot, account.after, account.exits)
    return tuple(sorted(pocketed)), tuple(sorted(jumped))


def _with(account: Account, disc: Disc, t: float, fate: Fate) -> Account:
    after, exits, hidden = account.after, account.exits, account.hidden
    lying = any(other.id == disc.id for other in after)
    if fate.way:
        exits += (Exit(t, disc.id, fate.way),)
        after = tuple(other for other in after if other.id != disc.id) if lying else after
    elif not lying and disc.colour is not Colour.STRIKER:
        hidden += (disc,)
    return Account(account.cost + fate.cost, account.colour, after, exits, hidden, account.doubt or fate.doubt)


def _open_fates(
    play: Play, shot: Shot, costs: Costs, lost: Collection[int]
) -> Iterator[tuple[Disc, float, list[Fate]]]:
    """Each piece that may have left the board, with the time at which it would have, and its possible fates."""
    lying = {disc.id for disc in shot.after}
    exits = {exit_.disc: exit_ for exit_ in shot.exits if exit_.disc not in lying}
    changed = changes(tuple(disc for disc in shot.before if disc.id not in exits), shot.after)
    strangers = [disc.colour for disc in changed.new]
    for disc in shot.before:
        if exit_ := exits.get(disc.id):
            yield disc, exit_.t, _fates_of_exit(exit_, disc.colour in strangers, bool(shot.rivals), costs)
    for disc in changed.gone:
        fates = [Fate(costs.unseen_exit, Way.POCKET), Fate(2 * costs.unseen_exit, Way.JUMPED)]
        yield disc, shot.rest_t, [*fates, Fate(hiding_cost(play, disc.colour, costs), None)]
    moved = {now.id for _, now in changed.pairs} | {contact.on for contact in shot.contacts}
    for disc, fate in _gone_after_all(play, shot, moved, lost, costs):
        yield disc, shot.rest_t, [Fate(0.0, None), fate]
    if shot.disc.id not in lying:
        exit_ = exits.get(shot.disc.id)
        yield shot.disc, exit_.t if exit_ else shot.rest_t, _fates_of_striker(exit_, shot, costs)
    elif _at_a_pocket(play, striker := next(disc for disc in shot.after if disc.id == shot.disc.id)):
        yield striker, shot.rest_t, [Fate(0.0, None), Fate(costs.unseen_exit, Way.POCKET, STRIKER_IN_DOUBT)]
    elif not (striker.seen and shot.contacts):  # with little else to go by, the camera may have lost it
        yield striker, shot.rest_t, [Fate(0.0, None), Fate(costs.unseen_striker, Way.POCKET, STRIKER_IN_DOUBT)]


def hiding_cost(play: Play, colour: Colour, costs: Costs) -> float:
    """The cost of a piece lying unseen after a play. It is less if the camera half saw one, or could not see it all."""
    cost = costs.overlooked / 2 if play.covered else costs.overlooked
    if not play.weak:
        return cost
    return min([cost, *(max(0.0, -weak.odds) for weak in play.weak if weak.colour is colour)])


def _fates_of_exit(exit_: Exit, stranger: bool, has_rivals: bool, costs: Costs) -> list[Fate]:
    """`stranger` says that a piece of its colour came from nowhere in the same stroke.

    If the stroke `has_rivals`, they say what else an unsure exit may have been.
    """
    unsure = stranger or (exit_.certainty is Certainty.POSSIBLE and not has_rivals)
    other = (Way.POCKET, STAYED_OFF) if exit_.way is Way.JUMPED else (Way.JUMPED, PUT_BACK)
    return [
        Fate(0.0, exit_.way),
        Fate(DOUBTFUL_EXIT if unsure else costs.false_exit, None, DID_NOT_FALL),
        Fate(costs.other_exit, *other),
    ]


def _fates_of_striker(exit_: Exit | None, shot: Shot, costs: Costs) -> list[Fate]:
    if exit_ is None:
        return [Fate(0.0, None), Fate(costs.unseen_striker, Way.POCKET, STRIKER_IN_DOUBT)]
    if exit_.certainty is not Certainty.POSSIBLE or exit_.way is Way.JUMPED:
        return [Fate(0.0, exit_.way), Fate(costs.false_exit, None, STRIKER_IN_DOUBT)]
    if shot.rivals:
        return [Fate(0.0, exit_.way), Fate(DOUBTFUL_EXIT, None, STRIKER_IN_DOUBT)]
    return [Fate(0.0, None, STRIKER_IN_DOUBT), Fate(BENEFIT_OF_THE_DOUBT, exit_.way, STRIKER_IN_DOUBT)]


def _gone_after_all(
    play: Play, shot: Shot, moved: set[int], lost: Collection[int], costs: Costs
) -> Iterator[tuple[Disc, Fate]]:
    """The pieces that a stroke seemed to leave on the board, but that may have gone down in it, each with that fate.

    One that lies in a pocket's net is read as on the board until it is lifted out. One that went down unseen is kept
    as hidden for a while. `moved` are the ids of those that the stroke moved, and `lost` of those never seen again.
    """
    later = play.later_boards[-1:]
    gone = changes(shot.after, later[0]).gone if later else ()
    was_seen = {disc.id for disc in shot.before if disc.seen} if lost else set()
    unseen = [disc for disc in shot.after if not disc.seen and disc.id in lost and disc.id in was_seen]
    for disc in dict.fromkeys((*(gone if len(gone) <= MOST_HIDDEN else ()), *unseen)):
        if disc.id in moved and _at_a_pocket(play, disc):
            yield disc, Fate(AT_A_POCKET, Way.POCKET, IN_THE_NET)
        elif disc.id in moved and not disc.seen:
            yield disc, Fate(costs.unseen_exit, Way.POCKET)
        elif disc.colour is not Colour.STRIKER:
            # One that was struck, and yet seems not to have stirred, is most likely a stale sighting.
            stale = not disc.seen or (disc.id in moved and still_there(disc, shot.before))
            cost = costs.stale_sighting * (1 if stale else 2)
            yield disc, Fate(cost, Way.POCKET, WENT_UNSEEN)


def _at_a_pocket(play: Play, disc: Disc) -> bool:
    board = play.board if isinstance(play.board, CarromBoard) else CarromBoard()
    if abs(disc.at_mm[0]) + abs(disc.at_mm[1]) < board.edge_mm * 1.5:  # not even near a corner
        return False
    return min(dist(disc.at_mm, pocket_mm) for pocket_mm in board.pockets_mm) < board.pocket_radius_mm
