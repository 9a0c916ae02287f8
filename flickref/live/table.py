"""What a live board knows of its table: the glare on it, whether it is remembered, and its check."""

from collections.abc import Sequence
from dataclasses import replace

from calibration.fit import Fit
from flickref.live.lessons import Teacher, last_board, marks_in
from flickref.live.messages import Glare, Surveyed, WorkerConfig
from flickref.live.table_check import LiveCheck
from flickref.store import Store, StoredMatch
from flickref.store.tables import RememberedTable
from referee.model.log import RemoveDisc
from referee.model.observed import Calibrated, Observation, Palette, Settled, Shot
from referee.model.refusal import Refusal
from vision.sources.health import LEAST_RATE
from vision.table.check import Step
from vision.table.memory import readable, recognise
from vision.table.survey import Survey

BEING_CHECKED = "The table is being checked, so nothing is scored."
MOST_MARKS = 9  # carrom's eight base circles and its centre spot may all pass for coins
READS = {Step.EMPTY, Step.MARKS, Step.SPREAD, Step.EDGES, Step.CLUSTER}  # the steps that end with a look at the board


class LiveTable:
    """Not thread-safe. When `stale` is set, the worker must be configured again."""

    def __init__(self, store: Store, camera_name: str) -> None:
        self._store, self._skipped_key = store, f"table check skipped on {camera_name}"
        self._teacher = Teacher(store)
        self.stale = False
        self.glare = Glare()
        self.check: LiveCheck | None = None  # it stays after it has let go of the board, to show its verdict
        self._survey: Survey | None = None  # the latest of a match's board
        self._table_id: int | None = None
        self._was_checking = False  # under the worker's last config
        self._cleared = False  # a check has cleared the board, and the match's log doesn't show that yet
        self._colours_taught_in: str | None = None  # a match's id

    @property
    def is_checking(self) -> bool:
        return bool(self.check and self.check.holds_board)

    @property
    def remembered(self) -> RememberedTable | None:
        """The table whose memory is in use."""
        return None if self._table_id is None else self._store.tables.find(self._table_id)

    @property
    def offers_check(self) -> bool:
        return self._survey is not None and not self.remembered and not self._store.recall(self._skipped_key)

    @property
    def advice(self) -> list[str]:
        return [each for each in (BEING_CHECKED if self.is_checking else "", self.glare.advice) if each]

    def facts(self) -> object:
        """All that the board's page shows of the table."""
        check = self.check
        of_check = check and (check.step, check.holds_board, check.is_reading, len(check.shots), check.check.findings)
        return self.glare, self.remembered, self.offers_check, of_check

    def can_learn(self, stored: StoredMatch, disc_id: int) -> bool:
        """Whether the camera still has this disc in sight, and so could learn that it is a mark."""
        return not self.is_checking and any(disc.id == disc_id for disc in last_board(stored))

    # The worker.

    def configured(self, config: WorkerConfig, stored: StoredMatch) -> WorkerConfig:
        """A match's config with what is remembered; or in its place, one for the check."""
        from_now, self._was_checking = self._was_checking or self.is_checking, self.is_checking
        self.stale, self._colours_taught_in = False, None
        if self.check and self.is_checking:
            fits = [entry for entry in config.earlier if isinstance(entry, Calibrated)]
            game = self.check.check.fit.board.game
            return replace(config, game=game, earlier=tuple(fits[-1:]), tables=self.check.tables, from_now=from_now)
        earlier = self._as_the_board_is(config.earlier, stored)
        return replace(config, earlier=earlier, tables=self._store.tables.memories(), from_now=from_now)

    def take(self, surveyed: Surveyed) -> None:
        if self.check and self.is_checking:
            self.check.take(surveyed)
        else:
            self._survey, recognised = surveyed.survey, surveyed.survey.recognised
            self._table_id = recognised.table_id if recognised else None

    def keeps(self, seen: Observation) -> bool:
        """Whether an observation is the check's, and so not the match's."""
        if self.check and self._was_checking:
            self.check.see(seen)
            return not isinstance(seen, Calibrated)
        if isinstance(seen, Settled | Shot):
            self._cleared = False
        if isinstance(seen, Shot):
            self.check = None
        return False

    def update(self, stored: StoredMatch, rate: float | None) -> None:
        """Store what has been learned, and let go of the board once the check has left it."""
        if self.check and self.is_checking:
            if self.check.step == Step.DONE and not self.check.verdict:
                self._conclude(self.check, rate)
            if self.check.is_over and self.check.is_ready_for_play:
                self._let_go(self.check)
            return
        for lesson in self._teacher.follow(stored, self._survey):
            if isinstance(lesson, RemoveDisc):
                self.stale = True
            else:  # coins that changed their colours in mid-play would confuse the match that taught them
                self._colours_taught_in = stored.id
        if self._colours_taught_in:
            self.stale |= self._colours_taught_in != stored.id or stored.result.finished or not stored.result.rounds

    # People.

    def skip(self) -> None:
        self._store.remember(self._skipped_key, True)

    def begin(self, fit: Fit) -> None:
        if self.check and not self.check.is_over:  # a second device's tap
            return
        cleared = bool(self.check and self.is_checking and self.check.has_begun)
        self.check, self.stale = LiveCheck(fit), True
        self.check.has_begun = cleared

    def go_on(self, verb: str, step: str) -> None:
        """A tap on the check's page, which showed `step`. One that comes twice, or late, does nothing."""
        check = self.check
        if not check or step != check.step:
            return
        match verb:
            case "read" if step in READS:
                if step != Step.CLUSTER:
                    check.earlier_glare = self.glare.spots
                check.read()
                self.stale = True
            case "keep" if step == Step.MARKS:
                if check.check.memory and len(check.check.memory.marks) > MOST_MARKS:
                    raise Refusal("Those are too many to be marks. Take every piece off the board, and look again.")
                check.is_reading = False
                check.check.keep_marks()
            case "played" | "no-shots" if step == Step.SHOTS:
                check.end_shots(played=verb == "played")
            case "stop" if not check.is_over:
                check.is_stopped, check.is_reading = True, False
                if not check.has_begun:
                    self._let_go(check)
            case "play" if check.is_over:
                self._let_go(check)
                self.check = None
            case _:
                raise Refusal("The check can't do that at this step.")

    def forgotten(self, table_id: int) -> None:
        self.stale |= self._table_id == table_id and not self.is_checking

    def _conclude(self, live: LiveCheck, rate: float | None) -> None:
        slow = ""
        if rate and rate < LEAST_RATE:
            slow = f"The camera gives {rate:.0f} pictures a second, too few for fast shots. Add light, or use another."
        verdict, memory = live.check.verdict(live.glare(self.glare.spots), slow), live.check.memory
        assert memory is not None
        known = recognise(readable(self._store.tables.memories()), memory.game, memory.surface)
        saved = memory.to_bytes()
        self._table_id = self._store.tables.save(
            known.table_id if known else None, memory.game, saved, verdict.headline
        )
        live.verdict = verdict

    def _let_go(self, check: LiveCheck) -> None:
        if check.holds_board:
            check.holds_board, self.stale = False, True
            self._cleared |= check.has_begun
        if check.is_stopped:
            self.check = None

    def _as_the_board_is(self, earlier: Sequence[Observation], stored: StoredMatch) -> tuple[Observation, ...]:
        """The log that the worker carries on from, with a last board that lacks what it must not look for."""
        if self._cleared:
            kept = [entry for entry in earlier if stored.result.rounds or not isinstance(entry, Palette)]
            return *kept, Settled(stored.result.t, ())
        marks, discs = marks_in(stored), last_board(stored)
        if any(disc.id in marks for disc in discs) and any(isinstance(entry, Settled | Shot) for entry in earlier):
            return *earlier, Settled(stored.result.t, tuple(disc for disc in discs if disc.id not in marks))
        return tuple(earlier)
