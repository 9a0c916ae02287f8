"""Referees one player's practice. Every flick is a try, and nothing is owed or taken off."""

from dataclasses import replace

from referee.log.timeline import Discs, Play
from referee.model.board import Colour, CrokinoleBoard, Disc
from referee.model.match import JudgedShot, Now, Piece, Round
from referee.model.observed import Certainty, Way
from referee.model.rack import SETTING_UP
from referee.model.settings import CarromRules, CrokinoleRules
from referee.rules.carrom.reading import StrokeReading, as_called, pieces_only, read_stroke
from referee.rules.carrom.stroke import COINS, Stroke
from referee.rules.crokinole.rounds import SHORT_ROUND
from referee.rules.crokinole.ruling import holed, in_play, way_is_clear
from referee.rules.crokinole.zones import TWENTY, zone
from referee.rules.judge import Judge
from referee.text import wording


class CrokinolePractice(Judge[CrokinoleRules]):
    """Open 20s, in sets of as many tries as a round has discs."""

    def colour(self, side: int) -> Colour:
        return self.seating.colours[0]

    def award(self, totals: tuple[int, ...]) -> tuple[int, ...]:
        return totals

    def begin_round(self, play: Play, seat: int) -> int:
        return seat

    def judge(self, play: Play, shot: JudgedShot) -> tuple[JudgedShot, bool]:
        self.turn, seen = shot.seat, play.shot
        twenty = bool(play.added and play.added.twenty) or bool(seen and holed(seen))
        valid = play.valid_by_hand
        doubts = shot.doubts
        if seen and any(exit_.way is Way.HOLE and exit_.certainty is Certainty.POSSIBLE for exit_ in seen.exits):
            doubts += (wording.MAYBE_NO_TWENTY,)
        self.discs = self._in_play(seen.after) if seen else ()
        reason = "Went into the hole." if twenty else "Missed the hole."
        return replace(
            shot,
            valid=valid,
            reason=reason if valid else wording.OVERTURNED[False],
            doubts=doubts,
            twenties=(int(twenty and valid),),
            discs=tuple(map(self._piece, self.discs)),
            open_try=seen is None or way_is_clear(seen, self._board),
        ), len(self.shots) + 1 >= self._tries if play.ends_round is None else play.ends_round

    def tally(self, round_: Round) -> Round:
        twenties = sum(shot.twenties[0] for shot in self.shots)
        return replace(round_, totals=(TWENTY * twenties,), twenties=(twenties,))

    def describe(self, now: Now) -> Now:
        discs = self._in_play(self.previous.settled[-1]) if self.previous.settled else self.discs
        return replace(now, discs=tuple(map(self._piece, discs)), left=(max(0, self._tries - len(self.shots)),))

    @property
    def _tries(self) -> int:
        return self.timeline.setup.discs or self.rules.discs or SHORT_ROUND

    @property
    def _board(self) -> CrokinoleBoard:
        return self.timeline.board if isinstance(self.timeline.board, CrokinoleBoard) else CrokinoleBoard()

    def _in_play(self, discs: Discs) -> Discs:
        return in_play(discs, self._board, self.rules)

    def _piece(self, disc: Disc) -> Piece:
        return replace(self.piece(disc), side=0, points=zone(self._board, disc.at_mm).points)


class CarromPractice(Judge[CarromRules]):
    """Clearing the board, in any order. A round ends when the board is empty, or is set up again."""

    def colour(self, side: int) -> None:
        return None

    def award(self, totals: tuple[int, ...]) -> tuple[int, ...]:
        return totals

    def begin_round(self, play: Play, seat: int) -> int:
        return seat

    def judge(self, play: Play, shot: JudgedShot) -> tuple[JudgedShot, bool]:
        self.turn, later = shot.seat, [pieces_only(board) for board in play.later_boards]
        if play.shot:
            reading = read_stroke(play.shot)
            self.discs = pieces_only(play.shot.after)
        else:
            reading = StrokeReading(Stroke(play.added.pocketed if play.added else ()))
        stroke = as_called(reading, play)[0].stroke
        set_up = bool(later) and len(later[-1]) >= len(self.discs) + SETTING_UP
        over = set_up or (not self.discs and play.shot is not None and not (reading.jumped and any(later)))
        return replace(
            shot,
            valid=not stroke.fouls,
            reason=stroke.summary,
            pocketed=stroke.pocketed,
            discs=tuple(map(self.piece, self.discs)),
            own_pocketed=0 if stroke.fouls else sum(colour in COINS for colour in stroke.pocketed),
        ), over if play.ends_round is None else play.ends_round

    def tally(self, round_: Round) -> Round:
        down = sum(colour is not Colour.STRIKER for shot in self.shots for colour in shot.pocketed)
        return replace(round_, totals=(down,), coins_left=(len(self.discs),))

    def describe(self, now: Now) -> Now:
        discs = pieces_only(self.previous.settled[-1]) if self.previous.settled else self.discs
        return replace(now, discs=tuple(map(self.piece, discs)), left=(len(discs),), dues=self.zeros)
