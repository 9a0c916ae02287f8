"""`icf`, and `traditional`, which falls back on it. Numbers in brackets are those of the ICF Laws."""

from dataclasses import replace

from referee.model.match import Queen
from referee.model.settings import CarromRules, Offence, Style
from referee.rules.carrom.stroke import Position, Stroke, StrokeOutcome, queen_after, queen_note, tries_again, uncovered


def rule(position: Position, stroke: Stroke, rules: CarromRules) -> StrokeOutcome:
    if Offence.WRONG_TURN in stroke.offences and rules.wrong_turn_loses:  # [51]
        left = position.left[position.own]
        return _lost(position, stroke, rules, left, "That loses the board.", queen=not position.own_queen)
    outcome = _foul(position, stroke, rules) if stroke.fouls else _fair(position, stroke, rules)
    return _last_coins(position, stroke, rules, outcome)


def _foul(position: Position, stroke: Stroke, rules: CarromRules) -> StrokeOutcome:
    own = tuple(colour for colour in stroke.pocketed if colour is position.own)
    foul = StrokeOutcome(False, queen=uncovered(position), back=own, dues=1)
    by_the_laws = rules.style is Style.ICF or rules.icf_where_silent
    if stroke.offences and by_the_laws and position.break_try and not stroke.touched:  # [45c]
        return replace(foul, dues=0)
    if stroke.offences:  # [64; with the striker, 72b, 77b, 98b-101b]
        return replace(foul, dues=2 if stroke.striker and by_the_laws else 1)
    if rules.style is Style.TRADITIONAL and not (stroke.queen and rules.icf_where_silent):
        return foul
    if position.break_try and not stroke.touched:  # [45]
        return replace(foul, dues=0)
    again = bool(own) or (stroke.queen and position.down > 0)  # [72-75, 95d, 98-100]
    return replace(foul, again=again, queen=position.queen if own and position.queen is Queen.TO_COVER else foul.queen)


def _fair(position: Position, stroke: Stroke, rules: CarromRules) -> StrokeOutcome:
    own, opposing = stroke.pocketed.count(position.own), stroke.pocketed.count(position.opposing)
    at_once = rules.cover_in_same_stroke
    if rules.style is Style.ICF and stroke.queen:
        if position.owed or not (position.opened or own):  # [92, 95]
            first = "You must pay the coin that you owe" if position.owed else "You must pocket one of your own coins"
            return StrokeOutcome(True, f"{first} before you take the queen.")
        at_once = position.down > 0 or own > 1  # [97]
    queen = queen_after(position, stroke, covers=own > 0, covers_at_once=at_once)
    again = (rules.mixed_keeps_turn or not opposing) if own or stroke.queen else opposing and rules.opposing_keeps_turn
    if queen is Queen.TO_COVER and not again:
        queen = Queen.ON_BOARD
    if opposing and not again:
        return StrokeOutcome(True, f"Opponent's coin: turn over. {queen_note(position, queen)}".strip(), queen=queen)
    return StrokeOutcome(True, queen_note(position, queen), bool(again) or tries_again(position, stroke), queen)


def _last_coins(position: Position, stroke: Stroke, rules: CarromRules, outcome: StrokeOutcome) -> StrokeOutcome:
    own_left, opposing_left = (position.left[c] - stroke.pocketed.count(c) for c in (position.own, position.opposing))
    own_last, opposing_last = (
        left <= 0 and colour in stroke.pocketed
        for left, colour in ((own_left, position.own), (opposing_left, position.opposing))
    )
    covered = outcome.queen is Queen.COVERED
    own_queen = position.own_queen if position.queen is Queen.COVERED else covered
    if opposing_last and not rules.icf_where_silent:
        back = (*outcome.back, position.opposing)
        outcome = replace(outcome, note="The opponent's last coin goes back.", back=back, again=False)
        opposing_left, opposing_last = 1, False
    if own_last and opposing_last:
        note = "Both last coins went down."
        if covered and not stroke.fouls:  # [102, 104]
            return replace(outcome, note=note, totals=(_worth(0, own_queen, position.scores[0], rules), 0))
        return _lost(position, stroke, rules, 0, note, queen=not own_queen)  # [105, 109, 110, 112]
    if opposing_last:  # [103, 106]
        note = "That was the opponent's last coin."
        return _lost(position, stroke, rules, own_left, note, queen=not own_queen, outcome=outcome)
    if not own_last:
        return outcome
    if covered and not stroke.fouls:
        totals = (_worth(opposing_left, own_queen, position.scores[0], rules), 0)
        return replace(outcome, note=f"{outcome.note} That wins the board.".strip(), totals=totals)
    if position.queen is Queen.ON_BOARD and not stroke.queen and not rules.last_coin_returns:  # [107, 108]
        return _lost(position, stroke, rules, 0, "The last coin went down before the queen.", queen=True)
    if stroke.fouls:
        return outcome
    return StrokeOutcome(
        True, "The last coin may not go down before the queen is covered.", back=(*outcome.back, position.own)
    )


def _lost(
    position: Position,
    stroke: Stroke,
    rules: CarromRules,
    coins: int,
    note: str,
    queen: bool,
    outcome: StrokeOutcome | None = None,
) -> StrokeOutcome:
    improper = any(offence is not Offence.WRONG_TURN for offence in stroke.offences)
    claims = [stroke.striker, improper].count(True) if rules.striker_point else 0  # [107b, 108-112]
    points = _worth(coins, queen, position.scores[1], rules, extra=claims)
    return StrokeOutcome(
        not stroke.fouls, note, queen=outcome.queen if outcome else uncovered(position), totals=(0, points)
    )


def _worth(coins: int, queen: bool, winners_score: int, rules: CarromRules, extra: int = 0) -> int:
    """A board's worth [52-55]. One that is won with no coin left and no queen to count is still worth 1."""
    queen = queen and not 0 < rules.queen_until <= winners_score
    points = max(1, coins + queen * rules.queen_points) + extra
    return min(points, rules.board_limit or points)


def as_it_stands(
    left: tuple[int, ...], queen: int | None, scores: tuple[int, ...], rules: CarromRules
) -> tuple[int, ...]:
    """The totals of a board that was given up: the side with fewer coins left has won it."""
    if rules.style is Style.VORTEX:
        return tuple(int(left[side] < left[1 - side]) for side in (0, 1))
    return tuple(
        _worth(left[1 - side], queen == side, scores[side], rules) if left[side] < left[1 - side] else 0
        for side in (0, 1)
    )
