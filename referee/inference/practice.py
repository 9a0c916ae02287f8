"""One player's practice. With no turns to go by, each flick is weighed by itself and by the next board."""

from collections import Counter
from collections.abc import Iterator, Sequence

from referee.inference.accounts import Account, logged_accounts, odds_of
from referee.inference.carrom.accounts import stroke_accounts
from referee.inference.costs import Costs
from referee.inference.play_model import Step, Taken, may_be_left_out
from referee.inference.shortest_path import Room
from referee.log.amendments import counts
from referee.log.timeline import Play, Timeline, Turn
from referee.model.board import CrokinoleBoard
from referee.model.doubt import Doubt
from referee.model.observed import Shot
from referee.model.settings import CrokinoleRules, Rules
from referee.rules.carrom.reading import fallen, pieces_only
from referee.rules.crokinole.ruling import holed, in_play


class PracticeModel:
    start = None

    def __init__(self, timeline: Timeline, rules: Rules, costs: Costs) -> None:
        self.plays, self.rules, self.costs = list(timeline.plays), rules, costs
        self.is_drill = timeline.setup.drill is not None  # whose pieces are put back after every try

    def choices(self, state: None, index: int, room: Room) -> Iterator[tuple[float, Taken | None, None]]:
        play = self.plays[index]
        if (shot := play.shot) is None:
            yield 0.0, Taken(0), None
            return
        odds = odds_of(shot, self.costs)
        if may_be_left_out(play) and not play.amended:
            if not isinstance(self.rules, CrokinoleRules) and not pieces_only(shot.before):
                yield 0.0, None, None
                return
            yield max(0.0, odds) + self.costs.moved_by_hand * self._traces(play, shot), None, None
        for cost, account, result in self._accounts(play, shot):
            yield max(0.0, -odds) + cost, Taken(0, account, result), None

    def inputs(self, states: object, index: int) -> None:
        """Its search is quick enough to be made afresh."""

    def final_cost(self, state: None) -> float:
        return 0.0

    def in_round(self, state: None) -> bool:
        return True

    def seemed_a_shot(self, index: int) -> bool:
        return False

    def turns(self, path: Sequence[Step[None]]) -> dict[int, Turn]:
        return {}

    def take_stock(self, path: Sequence[Step[None]]) -> list[Doubt]:
        return []

    def _traces(self, play: Play, shot: Shot) -> int:
        """How many discs a flick left in play, or coins it took off the board."""
        if not isinstance(self.rules, CrokinoleRules):
            return max(0, len(pieces_only(shot.before)) - len(pieces_only(shot.after)))
        board = play.board if isinstance(play.board, CrokinoleBoard) else CrokinoleBoard()
        return [disc.id for disc in in_play(shot.after, board, self.rules)].count(shot.disc.id)

    def _accounts(self, play: Play, shot: Shot) -> Iterator[tuple[float, Account, object]]:
        """Each (cost, account, result). A carrom account pays for the coins by which the next board exceeds it."""
        if isinstance(self.rules, CrokinoleRules):
            for account in logged_accounts(shot, self.costs):
                yield account.cost, account, bool(holed(account.told(shot)))
            return
        later = counts(pieces_only(play.later_boards[0] if play.later_boards else ()))
        if self.is_drill or later - counts(shot.before):  # the board is being set up again
            later.clear()
        for account in stroke_accounts(play, shot, self.costs):
            pocketed = fallen(shot, account.after, account.exits)[0]
            back = later - (counts(shot.before) - Counter(pocketed))
            yield account.cost + self.costs.ghost * back.total(), account, tuple(sorted(pocketed))
