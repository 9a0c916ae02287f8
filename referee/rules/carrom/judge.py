"""Referees carrom from stroke to stroke."""

from collections import Counter
from dataclasses import dataclass, replace
from math import dist

from referee.log.amendments import counts
from referee.log.changes import Changes, changes
from referee.log.seats import Seating
from referee.log.timeline import Discs, Play, Timeline
from referee.model.board import CarromBoard, Colour, Point
from referee.model.match import JudgedShot, Mark, MarkKind, Now, Queen, Round
from referee.model.observed import Shot
from referee.model.rack import SETTING_UP, racked
from referee.model.settings import CarromRules, Offence, Style
from referee.rules.carrom import geometry, icf, instructions, points
from referee.rules.carrom.instructions import Instruction
from referee.rules.carrom.ledger import Ledger, new_ledger, ruled
from referee.rules.carrom.reading import (
    StrokeReading,
    as_called,
    just_in_time,
    pieces_only,
    read_stroke,
    with_vortex_fouls,
)
from referee.rules.carrom.stroke import COINS, COINS_EACH, Stroke, StrokeOutcome
from referee.rules.judge import Judge
from referee.rules.starts import Placing
from referee.text import wording

OWED = Instruction("A coin is owed.")
MEASURED = {Offence.BAD_START, Offence.WEAK_BREAK, Offence.BACKWARD_HIT, Offence.NO_TOUCH}  # the camera may err


@dataclass(frozen=True)
class StrokeCall:
    stroke: Stroke
    outcome: StrokeOutcome
    ledger: Ledger
    back: tuple[Colour, ...]
    turn: int
    jumped: tuple[Colour, ...]


class CarromJudge(Judge[CarromRules]):
    def __init__(self, timeline: Timeline, rules: CarromRules, seating: Seating) -> None:
        super().__init__(timeline, rules, seating)
        self.board = timeline.board if isinstance(timeline.board, CarromBoard) else CarromBoard()
        self.ledger = self._new_ledger(0, geometry.rack(self.board), from_break=True)
        self.result: tuple[int, ...] | None = None
        self.vortex = False  # the next stroke may start in a vortex circle
        self.striker_mm: dict[int, Point | None] = {}  # where each side's last stroke stopped, unless it was a foul
        self.pending = Instruction()  # not yet seen to be carried out
        self.overdue: Counter[Colour] = Counter()  # not put back before the latest stroke
        self.newly_owed = False

    def colour(self, side: int) -> Colour | None:
        return self.ledger.colours[side]

    def award(self, totals: tuple[int, ...]) -> tuple[int, ...]:
        return totals

    def colours(self) -> tuple[Colour | None, ...]:
        if self.shots or self.opener is None or self.colour(0) is None:
            return super().colours()
        breaker = self.seating.side(self.opener if self.turn is None else self.turn)
        return tuple(COINS[side != breaker] for side in self.sides)

    def take_colours(self, colours: tuple[Colour, ...]) -> None:
        """Whoever played white broke, and the next break follows from that."""
        if self.opener is not None and colours[self.seating.side(self.opener)] is not Colour.WHITE:
            self.opener = self.seating.after(self.opener)

    def round_inputs(self, first: Play) -> object:
        return [0 < self.rules.queen_until <= points for points in self.score], said_to_be_white(first, self.board)

    def begin_round(self, play: Play, seat: int) -> int | None:
        self.discs = self.amendments.lying(pieces_only(play.shot.before)) if play.shot else geometry.rack(self.board)
        turn, side = play.placed, self.seating.side(seat)
        from_break = racked(self.discs, self.board)
        missed_break = turn.begins and not turn.partial
        breaker = self.seating.after(seat, -turn.turns_passed) if from_break or missed_break else None
        white = said_to_be_white(play, self.board)
        if white is None:
            white = 1 - side if turn.colour is Colour.BLACK else side
        self.ledger = self._new_ledger(white, self.discs, from_break)
        self.ledger = self.ledger.fined(self.seating.side(seat), self.previous.technical_fouls)[0]
        self.result, self.vortex, self.striker_mm, self.overdue = None, False, {}, Counter()
        return breaker

    def judge(self, play: Play, shot: JudgedShot) -> tuple[JudgedShot, bool]:
        self.board = play.board if isinstance(play.board, CarromBoard) else self.board
        seen = self.amendments.through(play.shot) if play.shot else None
        before = pieces_only(seen.before) if seen else self.discs
        last_side = self.shots[-1].side if self.shots else None
        self.ledger = self.ledger.agreeing_with(counts(before), shot.side, last_side)
        later = [self.amendments.lying(pieces_only(board)) for board in play.later_boards]
        if seen:
            reading = read_stroke(seen) if play.no_fouls else self._read(seen, shot.seat)
        else:
            reading = StrokeReading(Stroke(play.added.pocketed if play.added else ()))
        reading, said = as_called(reading, play)
        call, doubts = self._call(play, shot, reading, later)
        was, earlier_result = self.ledger, self.result
        over, order = self._carry_out(play, shot.side, call, later)
        discs = self._board_after(play, pieces_only(seen.after) if seen else before, later, over, order)
        self.discs = self.amendments.edit(play, discs)
        if play.edits and counts(self.discs) != counts(discs):
            # A coin that a person adds lay there all along, and one that they remove never did.
            left = was.left + counts(self.discs) - counts(discs)
            self.ledger, self.result = was.agreeing_with(left, shot.side, last_side), earlier_result
            call = self._ruled(shot, call.stroke, call.jumped)
            over, order = self._carry_out(play, shot.side, call, later)
        outcome = call.outcome
        stop_mm = next((d.at_mm for d in (seen.after if seen else ()) if d.colour is Colour.STRIKER), None)
        self.striker_mm[shot.side] = stop_mm if outcome.valid else None
        self.newly_owed = call.ledger.owed[shot.side] > was.owed[shot.side]
        if self.newly_owed:
            order += OWED
        if seen and Offence.BAD_START in call.stroke.offences:
            order += Instruction(marks=(Mark(MarkKind.BAD_START, seen.disc.at_mm, self.board.striker_radius_mm),))
        return replace(
            shot,
            valid=outcome.valid,
            reason=" ".join(filter(None, (said, call.stroke.summary, outcome.note))),
            todo=order.todo,
            marks=order.marks,
            doubts=shot.doubts + doubts,
            pocketed=call.stroke.pocketed,
            discs=tuple(map(self.piece, self.discs)),
            own_pocketed=self._own_kept(shot.side, call) if outcome.valid else 0,
            covered=outcome.queen is Queen.COVERED and was.queen is not Queen.COVERED,
        ), over

    def tally(self, round_: Round) -> Round:
        ledger, doubts = self.ledger, []
        queen = ledger.queen_side if ledger.queen is Queen.COVERED else None
        left = self._left_at_the_end() if round_.finished and self.result is None else self._left()
        if round_.finished and self.result is None and not self.plays[-1].right_as_played:
            doubts.append(wording.CLEARED_EARLY)
        if ledger.queen_assumed and not round_.partial and self.rules.style is not Style.VORTEX:
            doubts.append("The queen was not seen to be covered.")
        if self.rules.style is Style.POINTS:
            totals = tuple(points.total(haul, side == queen, self.rules) for side, haul in enumerate(ledger.hauls))
        elif self.result is not None or not round_.finished:
            totals = self.result or self.zeros
        else:
            totals = icf.as_it_stands(left, queen, self.score, self.rules)
        white = ledger.colours.index(Colour.WHITE) if Colour.WHITE in ledger.colours else None
        return replace(round_, totals=totals, doubts=tuple(doubts), white=white, queen=queen, coins_left=left)

    def describe(self, now: Now) -> Now:
        last = self.previous
        discs = self.discs
        if last.settled and not (last.added or last.edits or self.pending.marks):
            discs = self.amendments.lying(pieces_only(last.settled[-1]))
        now = replace(now, discs=tuple(map(self.piece, discs)), left=self._left(), dues=self.zeros)
        if not self.shots:
            coins = COINS_EACH * (1 if self.colour(0) else len(COINS))
            return replace(now, left=(coins,) * len(self.sides))
        if now.side is None:
            return now
        ledger = self.ledger
        prompt = instructions.next_stroke(
            ledger.queen is Queen.TO_COVER, self._spot_mm(now.side), self.vortex, self.board
        )
        order = self.pending + (OWED if self.newly_owed else Instruction()) + prompt
        waiting = bool(self.pending.marks)
        return replace(now, waiting=waiting, todo=order.todo, marks=order.marks, dues=ledger.owed, queen=ledger.queen)

    def _new_ledger(self, white: int, discs: Discs, from_break: bool) -> Ledger:
        anyones = self.rules.style is Style.POINTS
        return new_ledger(
            tuple(None if anyones else COINS[side != white] for side in self.sides), counts(discs), from_break
        )

    def _read(self, seen: Shot, seat: int) -> StrokeReading:
        seat_deg = self.seating.bearing_deg(seat)
        seat_deg = seen.bearing_deg if seat_deg is None else seat_deg
        at_mm, spot_mm = seen.disc.at_mm, self._spot_mm(self.seating.side(seat))
        off_mm = geometry.off_base_mm(at_mm, seat_deg, self.board, self.rules)
        if spot_mm:
            off_mm = dist(at_mm, spot_mm) - geometry.BY_EYE_MM
        elif self.vortex:
            off_mm = min(off_mm, geometry.off_vortex_mm(at_mm, self.board))
        start = self.placing(off_mm, seen.disc.error_mm + (0 if self.board.base_seen else geometry.WORN_BASE_ERROR_MM))
        reading = read_stroke(seen).offending(
            Offence.BAD_START, start is Placing.BAD, start is Placing.DOUBTFUL, wording.START_IN_DOUBT
        )
        if self.rules.style is not Style.VORTEX:
            return reading
        breaking = not self.shots and self.ledger.break_try > 0
        return with_vortex_fouls(reading, seen, self.board, breaking, None if self.vortex or spot_mm else seat_deg)

    def _spot_mm(self, side: int) -> Point | None:
        """Where a vortex player with nothing left but the red must play from."""
        colour = self.colour(side)
        chasing = self.rules.style is Style.VORTEX and colour and not self.ledger.left[colour]
        return self.striker_mm.get(1 - side) if chasing and not self.vortex else None

    def _call(
        self, play: Play, shot: JudgedShot, reading: StrokeReading, later: list[Discs]
    ) -> tuple[StrokeCall, tuple[str, ...]]:
        """Rule on the stroke. Where a foul is a matter of millimetres, what the players did next decides."""

        def with_fouls(offences: tuple[Offence, ...]) -> StrokeCall:
            return self._ruled(shot, reading.stroke.with_fouls(offences), reading.jumped)

        def followed(call: StrokeCall) -> bool:
            return (
                bool(later)
                and counts(later[-1]) == call.ledger.left
                and not (play.next and self.play_missed(play, call.turn))
            )

        offences = reading.stroke.offences
        call = self._ruled(shot, reading.stroke, reading.jumped)
        if not (reading.doubtful or MEASURED.intersection(offences)) or followed(call):
            return call, reading.doubts
        if reading.doubtful and followed(harsh := with_fouls(offences + reading.doubtful)):
            return harsh, reading.doubts
        lenient = with_fouls(tuple(offence for offence in offences if offence not in MEASURED))
        if play.next and not (play.ruled_by_hand or play.right_as_played) and followed(lenient):
            self.starts_ignored += Offence.BAD_START in offences
            return lenient, (*reading.doubts, wording.PLAYED_ON)
        return call, reading.doubts

    def _ruled(self, shot: JudgedShot, stroke: Stroke, jumped: tuple[Colour, ...]) -> StrokeCall:
        outcome, ledger, back = ruled(self.ledger, shot.side, stroke, self.rules)
        if outcome.totals:
            outcome = ruled(self.ledger, shot.side, stroke, self.rules, self.score)[0]
        turn = shot.seat if outcome.again else self.seating.after(shot.seat)
        return StrokeCall(stroke, outcome, ledger, back, turn, jumped)

    def _carry_out(self, play: Play, side: int, call: StrokeCall, later: list[Discs]) -> tuple[bool, Instruction]:
        """Enter a call in the ledger and pass the turn. Gives whether the board is over, and what must be put back."""
        outcome = call.outcome
        self.ledger, self.turn, self.vortex = call.ledger, call.turn, outcome.vortex
        if outcome.totals and self.result is None:
            self.result = outcome.totals[::-1] if side else outcome.totals
        over = self._over(play, later)
        if not over and not play.right_as_played:
            self.result = None
        jumped = tuple(colour for colour in call.jumped if colour is not Colour.STRIKER)
        self.ledger, fine = self.ledger.fined(self.seating.side(call.turn), 0 if over else play.technical_fouls)
        return over, Instruction() if outcome.totals else instructions.put_back(call.back + fine, jumped, self.board)

    def _over(self, play: Play, later: list[Discs]) -> bool:
        if play.ends_round is not None:
            return play.ends_round
        lying, left = later[-1] if later else (), self.ledger.left
        surplus = len(lying) - left.total()
        set_up = surplus >= SETTING_UP or (surplus > 1 and racked(lying, self.board))
        if self.result is None:
            return set_up and not (play.next and play.next.shot is None)
        # A board that seemed won goes on if the next stroke finds that coins have come back.
        return set_up or play.next_board is None or not counts(lying) - left

    def _board_after(self, play: Play, after: Discs, later: list[Discs], over: bool, order: Instruction) -> Discs:
        """The pieces in play after a stroke. Raises any doubt on the players' handling of them."""
        left = self.ledger.left
        # A piece that was hidden as the stroke ended has a better place on a later board, unless play changed that.
        uncovered = not (over or all(disc.seen for disc in after) or self.play_missed(play, self.turn or 0))
        views = (*later[-1:], after, *reversed(later)) if uncovered else (after, *reversed(later))
        boards = (board for board in views if len(board) == left.total())
        as_ruled = next((board for board in boards if counts(board) == left), None)
        self.pending = order if as_ruled is None and play.shot and not over else Instruction()
        overdue, self.overdue = self.overdue, left - counts(later[-1]) if order.marks and later else Counter()
        changed = changes(after, later[-1]) if later else Changes()
        moved = self.moved_since(play, changed) if play.shot and not play.right_as_played else ()
        if over or self.play_missed(play, self.turn or 0):
            if play.shot and play.next is None and later and not (over or play.being_retaken):
                if (counts(after) & left) - counts(later[-1]):
                    self.doubt_board(play, wording.PIECE_VANISHED, changed.gone)
                elif moved or counts(later[-1]) - (counts(after) | left) - overdue:
                    self.doubt_board(play, wording.BOARD_CHANGED_SINCE, changed.new + moved)
            return geometry.amended(after, left, play.id) if as_ruled is None else as_ruled
        lying = later[-1]
        if as_ruled is not None and counts(lying) == left:
            discs, explained = as_ruled, True
        elif order.marks and counts(lying + (late := _found_by_next_stroke(play))) == left:
            discs, explained = lying + late, True
        else:
            discs = lying
            explained = counts(lying) == left + overdue or (not order.marks and counts(lying) == counts(after))
        if not (explained or play.right_as_played or play.edits):
            sentence = wording.NOT_CARRIED_OUT if order.marks else wording.BOARD_DIFFERS
            self.doubt_board(play, sentence, changed.gone + changed.new + moved)
        elif moved:
            self.doubt_board(play, wording.BOARD_DIFFERS, moved)
        return discs

    def _own_kept(self, side: int, call: StrokeCall) -> int:
        kept = Counter(call.stroke.pocketed) - Counter(call.outcome.back)
        return sum(kept[coin] for coin in COINS if self.colour(side) in (None, coin))

    def _left_at_the_end(self) -> tuple[int, ...]:
        """On a board that nobody was seen to win, the next view may show what the last, missed stroke did."""
        left, settled = self._left(), self.plays[-1].settled
        seen = tuple(counts(settled[0])[colour] for colour in self.ledger.colours if colour) if settled else ()
        return seen if len(left) == 2 and seen in ((0, left[1]), (left[0], 0)) else left

    def _left(self) -> tuple[int, ...]:
        left = self.ledger.left
        return tuple(left[colour] if colour else sum(left[coin] for coin in COINS) for colour in self.ledger.colours)


def said_to_be_white(first: Play, board: CarromBoard) -> int | None:
    """The side that a person last said plays white, on the board that begins with this play."""
    said: int | None = None
    play: Play | None = first
    while play:
        said = said if play.white is None else play.white
        lying = play.next_board
        set_up = play.shot and lying and len(lying) > len(play.shot.before) and racked(lying, board)
        play = None if set_up or play.ends_round else play.next
    return said


def _found_by_next_stroke(play: Play) -> Discs:
    return pieces_only(just_in_time(play.next.shot)) if play.next and play.next.shot else ()
