"""A table's check on a live board. While it holds the board, nothing that the camera sees goes into a match."""

from collections.abc import Sequence

from calibration.fit import Fit
from flickref.exports.cases.of_check import CheckFootage, Still
from flickref.live.messages import Surveyed
from flickref.store.replays import Clip
from referee.model.board import CarromBoard, Colour, Disc
from referee.model.observed import Calibrated, Certainty, Observation, Settled, Shot
from referee.model.rack import racked
from vision.table.check import SHOTS, Step, TableCheck, Verdict
from vision.table.glare import Spot
from vision.table.layouts import Layout

LEARNING = 0  # the id under which the worker is given what the check has learned so far


class LiveCheck:
    def __init__(self, fit: Fit) -> None:
        self.check = TableCheck(fit)
        self.holds_board = True
        self.is_reading = False  # a person has said that the board is set, and the worker has yet to read it
        self.is_stopped = False
        self.has_begun = False  # the board that the match left has been cleared away
        self.verdict: Verdict | None = None
        self.shots: list[Shot] = []
        self.discs: tuple[Disc, ...] = ()  # on the board now
        self.earlier_glare: tuple[Spot, ...] = ()
        self.footage = CheckFootage()
        self._slowings_mm_s2: Sequence[float] = ()

    @property
    def step(self) -> str:
        return "stopped" if self.is_stopped else self.check.step

    @property
    def is_over(self) -> bool:
        return self.is_stopped or self.check.step is Step.DONE

    @property
    def is_ready_for_play(self) -> bool:
        """Whether nothing of the check is left on the board: it is bare, or in carrom set up for the break."""
        board = self.check.fit.board
        return not self.discs or (isinstance(board, CarromBoard) and racked(self.discs, board))

    @property
    def tables(self) -> dict[int, bytes]:
        """What the worker is to remember. The empty board is read with nothing, so that its marks are found again."""
        memory = None if self.check.step in (Step.EMPTY, Step.MARKS) else self.check.memory
        return {LEARNING: memory.to_bytes()} if memory else {}

    @property
    def pieces(self) -> Layout:
        """All that is to be laid out now."""
        in_the_hole = ((Colour.FIRST, (0.0, 0.0)),) if self.step == Step.SPREAD else ()
        return () if self.is_stopped else self.check.layout + in_the_hole

    def glare(self, seen_now: tuple[Spot, ...]) -> tuple[Spot, ...]:
        """Pieces can hide the glare that they lie in, as carrom's cluster does."""
        hidden = (spot for spot in self.earlier_glare if any(spot.holds(disc.at_mm) for disc in self.discs))
        return seen_now or tuple(hidden)

    def read(self) -> None:
        """The board is set for this step. The worker must now start afresh."""
        self.is_reading, self.footage.log = True, []

    def see(self, seen: Observation) -> None:
        if not self.is_over:
            self.footage.log.append(seen)
        if isinstance(seen, Settled):
            self.discs = seen.discs
        elif isinstance(seen, Shot):
            self.discs = seen.after
            if self.step == Step.SHOTS and seen.certainty is not Certainty.POSSIBLE:
                self.shots.append(seen)
                if len(self.shots) == SHOTS:
                    self.end_shots(played=True)

    def take(self, surveyed: Surveyed) -> None:
        self._slowings_mm_s2 = surveyed.slowings_mm_s2
        if self.is_reading:
            self.is_reading, self.has_begun = False, True
            if surveyed.jpeg:
                self._keep_still(surveyed.jpeg, surveyed.survey.fit)
            self.check.read(surveyed.survey, self.discs)

    def take_replay(self, shot_t: float, frames: Clip) -> bool:
        """Whether it is of a shot in the check."""
        is_own = any(shot.t == shot_t for shot in self.shots)
        if is_own:
            self.footage.replays[shot_t] = frames
        return is_own or self.holds_board

    def end_shots(self, played: bool) -> None:
        self.check.end(self.shots if played else None, self._slowings_mm_s2)

    def _keep_still(self, jpeg: bytes, fit: Fit) -> None:
        step = Step.EMPTY if self.step == Step.MARKS else self.step
        still = Still(step, jpeg, Calibrated(0.0, fit.board, fit.camera.numbers()), self.pieces)
        self.footage.stills = [*(each for each in self.footage.stills if each.step != step), still]
