"""The account of one carrom board: who has which coins, who owes, and where the queen stands."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache

from referee.model.board import Colour
from referee.model.match import Queen
from referee.model.settings import CarromRules, Style
from referee.rules.carrom import icf, points, vortex
from referee.rules.carrom.points import WORTH
from referee.rules.carrom.stroke import COINS, COINS_EACH, Position, Stroke, StrokeOutcome

RULE = {Style.TRADITIONAL: icf.rule, Style.ICF: icf.rule, Style.POINTS: points.rule, Style.VORTEX: vortex.rule}
NO_SCORE = (0, 0, 0, 0)


@dataclass(frozen=True, eq=False)
class Ledger:
    """It can be hashed, so that the rules need be asked only once about each position. Never change its counters."""

    colours: tuple[Colour | None, ...]  # each side's coins; None where any coin is anyone's
    full: Counter[Colour]  # the coins that this set has
    left: Counter[Colour]
    hauls: tuple[tuple[Colour, ...], ...]
    owed: tuple[int, ...]
    opened: frozenset[int] = frozenset()
    queen: Queen = Queen.ON_BOARD
    queen_side: int | None = None
    queen_assumed: bool = False  # she left the board unseen, or was not put back
    last_cover: int | None = None  # outlasts a misreading that puts her back on the board
    break_try: int = 0
    _key: tuple[object, ...] = field(init=False, repr=False)
    _hash: int = field(init=False, repr=False)

    def __post_init__(self) -> None:
        numbers = [count.get(colour, 0) for count in (self.full, self.left) for colour in (*COINS, Colour.QUEEN)]
        queen = self.queen, self.queen_side, self.queen_assumed, self.last_cover
        key = (self.colours, *numbers, self.hauls, self.owed, self.opened, *queen, self.break_try)
        object.__setattr__(self, "_key", key)
        object.__setattr__(self, "_hash", hash(key))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ledger) and self._key == other._key

    def position(self, side: int, scores: tuple[int, ...]) -> Position:
        own_queen = self.queen is Queen.COVERED and self.queen_side == side
        return Position(
            own=self.colours[side] or Colour.WHITE,
            left=self.left,
            down=len(self.hauls[side]),
            opened=side in self.opened,
            owed=self.owed[side],
            queen=self.queen,
            own_queen=own_queen,
            scores=(scores[side], scores[side - 1]),
            break_try=self.break_try,
        )

    def agreeing_with(self, left: Counter[Colour], shooter: int, last_shooter: int | None) -> "Ledger":
        """The board is the truth. A queen that is gone without a cover is credited to whoever played last."""
        full = Counter({coin: min(COINS_EACH, max(self.full[coin], left[coin])) for coin in COINS})
        hauls = tuple(
            (colour,) * (full[colour] - left[colour]) if colour else haul
            for colour, haul in zip(self.colours, self.hauls, strict=True)
        )
        opened = self.opened | {side for side, haul in enumerate(hauls) if haul}
        ledger = replace(self, full=full, left=left, hauls=hauls, opened=opened)
        if left[Colour.QUEEN]:
            return replace(ledger, queen=Queen.ON_BOARD, queen_side=None, queen_assumed=False)
        if self.queen is Queen.ON_BOARD or (self.queen is Queen.TO_COVER and shooter != self.queen_side):
            side = last_shooter if self.last_cover is None else self.last_cover
            return replace(ledger, queen=Queen.COVERED, queen_side=side, queen_assumed=True)
        return ledger

    def fined(self, side: int, dues: int) -> tuple["Ledger", tuple[Colour, ...]]:
        """The account once a side has been given dues between strokes, and the coins that go back for them."""
        if not dues:
            return self, ()
        haul = sorted(self.hauls[side], key=WORTH.__getitem__)
        paid = tuple(haul[:dues])
        hauls, owed = list(self.hauls), list(self.owed)
        hauls[side], owed[side] = tuple(haul[dues:]), owed[side] + dues - len(paid)
        return replace(self, left=self.left + Counter(paid), hauls=tuple(hauls), owed=tuple(owed)), paid

    def after(
        self, side: int, stroke: Stroke, outcome: StrokeOutcome, rules: CarromRules
    ) -> tuple["Ledger", tuple[Colour, ...]]:
        """The account once the outcome is carried out, and the pieces that go back for that."""
        hauls, owed = [list(haul) for haul in self.hauls], list(self.owed)
        stay_down = list(stroke.pocketed)
        for coin in outcome.back:
            if coin in stay_down:
                stay_down.remove(coin)
        for coin in stay_down:
            if coin in COINS:
                hauls[self.colours.index(coin) if coin in self.colours else side].append(coin)
        opened = self.opened | {payer for payer, haul in enumerate(hauls) if haul}
        back = list(outcome.back)
        owed[side] += outcome.dues
        for payer, haul in enumerate(hauls if outcome.totals is None else ()):
            haul.sort(key=WORTH.__getitem__)
            paid, hauls[payer] = haul[: owed[payer]], haul[owed[payer] :]
            back += paid
            owed[payer] = (owed[payer] - len(paid)) * (rules.dues_are_owed and rules.style is not Style.VORTEX)
        left = self.left - Counter(stroke.pocketed) if stroke.pocketed else self.left
        if outcome.queen is Queen.ON_BOARD and outcome.totals is None and not left[Colour.QUEEN]:
            back.append(Colour.QUEEN)
        covers = outcome.queen is Queen.COVERED and self.queen is not Queen.COVERED
        ledger = replace(
            self,
            left=left + Counter(back) if back else left,
            hauls=tuple(map(tuple, hauls)),
            owed=tuple(owed),
            opened=opened,
            queen=outcome.queen,
            queen_side=self.queen_side if self.queen is Queen.COVERED else side,
            last_cover=side if covers else self.last_cover,
            break_try=0 if stroke.touched or not self.break_try else self.break_try + 1 if outcome.again else 1,
        )
        return ledger, tuple(back)


@lru_cache(maxsize=4096)
def ruled(
    ledger: Ledger, side: int, stroke: Stroke, rules: CarromRules, scores: tuple[int, ...] = NO_SCORE
) -> tuple[StrokeOutcome, Ledger, tuple[Colour, ...]]:
    """A stroke's outcome, the account after it, and the pieces that go back. `scores` change only a board's worth."""
    outcome = RULE[rules.style](ledger.position(side, scores), stroke, rules)
    return outcome, *ledger.after(side, stroke, outcome, rules)


def new_ledger(colours: tuple[Colour | None, ...], left: Counter[Colour], from_break: bool) -> Ledger:
    full = left if from_break else Counter(dict.fromkeys(COINS, COINS_EACH))
    return Ledger(colours, full, left, ((),) * len(colours), (0,) * len(colours), break_try=int(from_break))
