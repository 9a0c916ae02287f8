"""Referees carrom from stroke to stroke."""

from collections import Counter
from dataclasses import dataclass, replace
from math import dist

from referee import wording
from referee.board import CarromBoard, Colour, Disc, Point
from referee.carrom import book, geometry, points, vortex
from referee.carrom.ledger import Ledger, new_ledger
from referee.carrom.reading import Reading, as_called, pieces_only, read_stroke, with_vortex_fouls
from referee.carrom.stroke import COINS, Outcome, Stroke, pieces
from referee.carrom.white import white_side
from referee.judge import Judge
from referee.match import JudgedShot, Mark, MarkKind, Now, Queen, Round
from referee.observed import Shot
from referee.rules import CarromRules, Offence, Style
from referee.script import Discs, Play, Script
from referee.seating import carrom_seating
from referee.starts import Placing
from referee.table import counts

RULE = {Style.TRADITIONAL: book.rule, Style.ICF: book.rule, Style.POINTS: points.rule, Style.VORTEX: vortex.rule}
SETTING_UP = 4  # this many pieces more than there should be mean that the next board is being set up
MEASURED = {Offence.BAD_START, Offence.WEAK_BREAK, Offence.BACKWARD_HIT, Offence.NO_TOUCH}  # the camera may err
CENTRE_MM = (0.0, 0.0)


@dataclass(frozen=True)
class Call:
    stroke: Stroke
    outcome: Outcome
    ledger: Ledger
    back: tuple[Colour, ...]
    turn: int


class CarromJudge(Judge[CarromRules]):
    def __init__(self, script: Script, rules: CarromRules) -> None:
        super().__init__(script, rules, carrom_seating(script, rules))
        self.board = script.board if isinstance(script.board, CarromBoard) else CarromBoard()
        self.ledger = self._new_ledger(0, geometry.rack(self.board), from_break=True)
        self.result: tuple[int, ...] | None = None
        self.vortex = False  # the next stroke may start in a vortex circle
        self.striker_mm: dict[int, Point | None] = {}  # where each side's last stroke stopped, unless it was a foul
        self.waiting = False

    def colour(self, side: int) -> Colour | None:
        return self.ledger.colours[side]

    def award(self, totals: tuple[int, ...]) -> tuple[int, ...]:
        return totals

    def idle(self, play: Play) -> bool:
        """Players often pocket what is left once a board is won."""
        lying = counts(play.shot.before if play.shot else ())
        return self.result is not None and not self.previous.gap and not lying - self.ledger.left

    def begin_round(self, play: Play, seat: int) -> bool:
        self.discs = self.table.lying(pieces_only(play.shot.before)) if play.shot else geometry.rack(self.board)
        from_break = geometry.racked(self.discs, self.board)
        white = white_side(play, seat, from_break, self.seating, self.board)
        self.ledger = self._new_ledger(white, self.discs, from_break)
        self.result, self.vortex, self.striker_mm = None, False, {}
        return not from_break

    def judge(self, play: Play, shot: JudgedShot) -> tuple[JudgedShot, bool]:
        self.board = play.board if isinstance(play.board, CarromBoard) else self.board
        seen = self.table.through(play.shot) if play.shot else None
        before = pieces_only(seen.before) if seen else self.discs
        self.ledger = self.ledger.agreeing_with(counts(before), shot.side, self.shots[-1].side if self.shots else None)
        later = [self.table.lying(pieces_only(board)) for board in play.later_boards]
        if seen:
            reading = self._read(seen, shot.seat, later[-1] if later else None)
        else:
            reading = Reading(Stroke(play.added.pocketed if play.added else ()))
        reading, said = as_called(reading, play)
        call, doubts = self._call(play, shot, reading, later)
        outcome, was = call.outcome, self.ledger
        self.ledger, self.turn, self.vortex = call.ledger, call.turn, outcome.vortex
        stop = next((d.at_mm for d in (seen.after if seen else ()) if d.colour is Colour.STRIKER), None)
        self.striker_mm[shot.side] = stop if outcome.valid else None
        if outcome.totals and not (play.excused and self.result):
            self.result = outcome.totals[:: -1 if shot.side else 1]
        over = self._over(play, later)
        if not over and not play.excused:
            self.result = None
        after = pieces_only(seen.after) if seen else before
        discs, differs = self._board_after(play, after, later, over, call.back + reading.jumped)
        self.discs = self.table.edit(play, discs)
        jumped = tuple(colour for colour in reading.jumped if colour is not Colour.STRIKER)
        todo, marks = self._orders(call.back, jumped) if not outcome.totals else ("", ())
        if self.ledger.owed[shot.side] > was.owed[shot.side]:
            todo = f"{todo} A coin is owed.".strip()
        if seen and Offence.BAD_START in call.stroke.offences:
            marks += (Mark(MarkKind.BAD_START, seen.disc.at_mm, self.board.striker_radius_mm),)
        return replace(
            shot,
            valid=outcome.valid,
            reason=" ".join(filter(None, (said, call.stroke.summary, outcome.note))),
            todo=todo,
            marks=marks,
            doubts=shot.doubts + doubts + differs,
            pocketed=call.stroke.pocketed,
            discs=tuple(map(self.piece, self.discs)),
            own_pocketed=outcome.valid * self._own_kept(shot.side, call),
            covered=outcome.queen is Queen.COVERED and was.queen is not Queen.COVERED,
        ), over

    def tally(self, round_: Round) -> Round:
        ledger, doubts = self.ledger, []
        queen = ledger.queen_side if ledger.queen is Queen.COVERED else None
        left = self._left()
        if round_.finished and self.result is None and not self.plays[-1].excused:
            doubts.append(wording.CLEARED_EARLY)
        if ledger.queen_assumed and not round_.partial and self.rules.style is not Style.VORTEX:
            doubts.append("The queen was not seen to be covered.")
        if self.rules.style is Style.POINTS:
            totals = tuple(points.total(haul, side == queen, self.rules) for side, haul in enumerate(ledger.hauls))
        elif self.result is not None or not round_.finished:
            totals = self.result or self.zeros
        else:
            totals = book.as_it_stands(left, queen, self.score, self.rules)
            totals = tuple(min(1, total) for total in totals) if self.rules.style is Style.VORTEX else totals
        white = ledger.colours.index(Colour.WHITE) if Colour.WHITE in ledger.colours else None
        return replace(round_, totals=totals, doubts=tuple(doubts), white=white, queen=queen, coins_left=left)

    def describe(self, now: Now) -> Now:
        last = self.previous
        discs = self.discs
        if last.settled and not (last.added or last.edits or self.waiting):
            discs = self.table.lying(pieces_only(last.settled[-1]))
        now = replace(now, discs=tuple(map(self.piece, discs)), left=self._left(), dues=self.zeros)
        if not self.shots or now.side is None:
            return now
        todo, marks = ([self.shots[-1].todo], list(self.shots[-1].marks)) if self.waiting else ([], [])
        if self.ledger.queen is Queen.TO_COVER:
            todo.append("Cover the queen with this stroke.")
        if spot_mm := self._spot_mm(now.side):
            todo.append("Play from where the opponent's striker stopped.")
            marks.append(Mark(MarkKind.START, spot_mm, self.board.striker_radius_mm))
        if self.vortex:
            todo.append("Play from the base or from a vortex circle, in any direction.")
            radius_mm = self.board.diagonal_circle_radius_mm
            marks += (Mark(MarkKind.VORTEX, at_mm, radius_mm) for at_mm in self.board.diagonal_circles_mm)
        return replace(
            now,
            waiting=self.waiting,
            todo=" ".join(todo),
            marks=tuple(marks),
            dues=self.ledger.owed,
            queen=self.ledger.queen,
        )

    def _new_ledger(self, white: int, discs: Discs, from_break: bool) -> Ledger:
        anyones = self.rules.style is Style.POINTS
        return new_ledger(
            tuple(None if anyones else COINS[side != white] for side in self.sides), counts(discs), from_break
        )

    def _read(self, seen: Shot, seat: int, later: Discs | None) -> Reading:
        reading, at_mm = read_stroke(seen, later), seen.disc.at_mm
        seat_deg = self.seating.bearing_deg(seat)
        seat_deg = seen.bearing_deg if seat_deg is None else seat_deg
        spot_mm = self._spot_mm(self.seating.side(seat))
        ways_mm = [
            dist(at_mm, spot_mm) - geometry.BY_EYE_MM
            if spot_mm
            else geometry.off_base_mm(at_mm, seat_deg, self.board, self.rules)
        ]
        if self.vortex:
            ways_mm.append(geometry.off_vortex_mm(at_mm, self.board))
        start = self.placing(
            min(ways_mm), seen.disc.error_mm + geometry.WORN_BASE_ERROR_MM * (not self.board.base_seen)
        )
        reading = reading.offending(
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
        return self.striker_mm.get(1 - side) if chasing else None

    def _call(self, play: Play, shot: JudgedShot, reading: Reading, later: list[Discs]) -> tuple[Call, tuple[str, ...]]:
        """Rule on the stroke. Where a foul is a matter of millimetres, what the players did next decides."""

        def ruled(offences: tuple[Offence, ...]) -> Call:
            stroke = replace(reading.stroke, offences=offences)
            outcome = RULE[self.rules.style](self.ledger.position(shot.side, self.score), stroke, self.rules)
            ledger, back = self.ledger.after(shot.side, stroke, outcome, self.rules)
            return Call(stroke, outcome, ledger, back, shot.seat if outcome.again else self.seating.after(shot.seat))

        def followed(call: Call) -> bool:
            return (
                bool(later)
                and counts(later[-1]) == call.ledger.left
                and not (play.next and self.play_missed(play, call.turn))
            )

        offences = reading.stroke.offences
        call = ruled(offences)
        if not (reading.doubtful or MEASURED.intersection(offences)) or followed(call):
            return call, reading.doubts
        if reading.doubtful and followed(harsh := ruled(offences + reading.doubtful)):
            return harsh, reading.doubts
        lenient = ruled(tuple(offence for offence in offences if offence not in MEASURED))
        if play.next and not (play.called or play.excused) and followed(lenient):
            self.starts_ignored += Offence.BAD_START in offences
            return lenient, (*reading.doubts, wording.PLAYED_ON)
        return call, reading.doubts

    def _over(self, play: Play, later: list[Discs]) -> bool:
        if play.ends_round is not None:
            return play.ends_round
        lying, left = later[-1] if later else (), self.ledger.left
        surplus = len(lying) - left.total()
        set_up = surplus >= SETTING_UP or (surplus > 1 and geometry.racked(lying, self.board))
        if self.result is None:
            return set_up and not (play.next and play.next.shot is None)
        # A board that seemed won goes on if the next stroke finds that coins have come back.
        return set_up or play.next_board is None or not counts(lying) - left

    def _board_after(
        self, play: Play, after: Discs, later: list[Discs], over: bool, back: tuple[Colour, ...]
    ) -> tuple[Discs, tuple[str, ...]]:
        """The pieces in play after a stroke, and any doubt that the players' handling of them raises."""
        left = self.ledger.left
        as_ruled = next((board for board in (after, *reversed(later)) if counts(board) == left), None)
        self.waiting = bool(set(back) - {Colour.STRIKER}) and as_ruled is None and play.shot is not None and not over
        if over or self.play_missed(play, self.turn or 0):
            return self._amended(after, left, play.id) if as_ruled is None else as_ruled, ()
        if as_ruled is not None and counts(later[-1]) == left:
            return as_ruled, ()
        if play.excused or play.edits or (not back and counts(later[-1]) == counts(after)):
            return later[-1], ()
        return later[-1], (wording.NOT_CARRIED_OUT if back else wording.BOARD_DIFFERS,)

    def _amended(self, discs: Discs, left: Counter[Colour], id_: int) -> Discs:
        """The board with these counts. Until a piece is seen to go back, it is shown in the centre."""
        surplus, kept = counts(discs) - left, []
        for disc in reversed(discs):
            surplus[disc.colour] -= 1
            if surplus[disc.colour] < 0:
                kept.append(disc)
        missing = (left - counts(discs)).elements()
        ids = range(geometry.UNSEEN_ID * (id_ + 2), 0)
        return (
            *reversed(kept),
            *(Disc(n, colour, CENTRE_MM, seen=False) for n, colour in zip(ids, missing, strict=False)),
        )

    def _orders(self, back: tuple[Colour, ...], jumped: tuple[Colour, ...]) -> tuple[str, tuple[Mark, ...]]:
        coins = tuple(colour for colour in back if colour in COINS)
        central = (*(colour for colour in back if colour not in COINS), *jumped)
        todo = [f"Put {pieces(central)} back on the centre circle."] if central else []
        todo += [f"Put {pieces(coins)} back in the outer circle."] if coins else []
        marks = [Mark(MarkKind.PUT_BACK, CENTRE_MM, self.board.disc_radius_mm, colour) for colour in central]
        marks += [Mark(MarkKind.PUT_BACK, CENTRE_MM, self.board.outer_circle_radius_mm, colour) for colour in coins]
        return " ".join(todo), tuple(marks)

    def _own_kept(self, side: int, call: Call) -> int:
        kept = Counter(call.stroke.pocketed) - Counter(call.outcome.back)
        return sum(kept[coin] for coin in COINS if self.colour(side) in (None, coin))

    def _left(self) -> tuple[int, ...]:
        left = self.ledger.left
        return tuple(left[colour] if colour else sum(left[coin] for coin in COINS) for colour in self.ledger.colours)
