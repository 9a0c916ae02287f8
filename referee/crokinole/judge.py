"""Referees crokinole from shot to shot."""

from collections import Counter
from dataclasses import replace
from math import atan2, degrees

from referee import wording
from referee.amendments import counts
from referee.board import Colour, CrokinoleBoard, Disc
from referee.colours import set_names
from referee.crokinole import instructions, later_boards, rounds
from referee.crokinole.calls import ShotCall, camera_call, persons_call
from referee.crokinole.ruling import Ruling, ShotReading, holed, in_play, start_fault, value, way_is_clear
from referee.crokinole.zones import TWENTY, zone
from referee.judge import Judge
from referee.match import JudgedShot, Mark, MarkKind, Now, Piece, Round
from referee.rules import CrokinoleRules, Offence, Opener
from referee.seating import Seating, apart_deg
from referee.starts import Placing
from referee.timeline import Discs, Play, Timeline

OTHER_SEAT_DEG = 100.0  # a start this far round the board is a player who has moved, not a foul
SEAT_ERRORS = 3  # a share of the edge is widened by this many errors of its place
ODD_COLOUR = "The disc's colour was not the shooter's."
STRAY = "Every disc had been shot already, so this one counts only if you confirm it."


class CrokinoleJudge(Judge[CrokinoleRules]):
    def __init__(self, timeline: Timeline, rules: CrokinoleRules, seating: Seating) -> None:
        super().__init__(timeline, rules, seating)
        self.board = timeline.board if isinstance(timeline.board, CrokinoleBoard) else CrokinoleBoard()
        self.names = set_names(timeline.palette, self.seating.colours)
        doubles = len(self.seating.seats) == 4
        self.fixed_discs = timeline.setup.discs or rules.discs or (rounds.LONG_ROUND if doubles else None)
        self.discs_each = self.fixed_discs
        self.ruling = Ruling((), (), (), ())
        self.clearing = rounds.Clearing()

    def colour(self, side: int) -> Colour:
        return self.seating.colours[side]

    def award(self, totals: tuple[int, ...]) -> tuple[int, ...]:
        return rounds.award(totals, self.rules.scoring)

    def begin_round(self, play: Play, seat: int) -> bool:
        """One disc on the board after a round that we saw end is a missed shot, not a missed start."""
        self.discs = ()
        lying = self._seen_in_play(play.shot.before) if play.shot else ()
        if self.previous is self.timeline.opening or self.previous.gap:
            return bool(lying)
        return len(lying) > 1 and not self.previous.round_confirmed

    def judge(self, play: Play, shot: JudgedShot) -> tuple[JudgedShot, bool]:
        self.board = play.board if isinstance(play.board, CrokinoleBoard) else self.board
        self.turn = self.seating.after(shot.seat)
        own = self.colour(shot.side)
        if play.shot is None:
            return self._judge_added(play, shot)
        if play.shot.disc.colour is not own:
            self.amendments.colours[play.shot.disc.id] = own
            shot = replace(shot, doubts=shot.doubts + (ODD_COLOUR,) * (play.seat is None))
        seen, unexplained = later_boards.completed(
            self.amendments.through(play.shot), [*map(self.amendments.lying, play.settled[:1])]
        )
        reading = ShotReading(seen, own, self.board, self.rules, generous=True)
        progress = self._progress([*self.shots, shot])
        later = [self._in_play(self.amendments.lying(board)) for board in play.later_boards]
        start, fault = self._start(seen.disc, shot.seat)
        # After the last shot of a round, an empty board says nothing of the verdict.
        camera = camera_call(
            reading, start, fault, later if progress.turns_left() > 0 else list(filter(None, later[:1]))
        )
        self.starts_ignored += wording.PLAYED_ON in camera.doubts and not play.excused
        call = persons_call(play, reading, camera)
        self._overrule(play, call, camera)
        self.ruling = call.ruling
        self.clearing = rounds.clearing(
            self.amendments.real(call.ruling.stay),
            reading.struck,
            [self._seen_in_play(board) for board in play.later_boards],
        )
        over = self._over(play, progress, shot)
        discs, doubts = self._board_after(play, later, over, progress)
        self.discs = self.amendments.edit(play, discs)
        before = self._in_play(seen.before)
        taken = counts(before) - counts(call.ruling.discs) - Counter(call.ruling.twenties)
        bad_start = Mark(MarkKind.BAD_START, seen.disc.at_mm, self.board.disc_radius_mm, own)
        void = "The 20 does not count. " * (len(holed(seen)) > len(call.ruling.twenties) and not call.valid)
        return replace(
            shot,
            valid=call.valid,
            reason=call.reason,
            todo=(void + instructions.todo(call.ruling, self.names)).strip(),
            marks=instructions.marks(call.ruling, seen.after, bad_start.radius_mm)
            + (bad_start,) * (call.reason == fault),
            doubts=shot.doubts + call.doubts + (() if play.edits else unexplained or doubts),
            twenties=tuple(map(call.ruling.twenties.count, self.seating.colours)),
            discs=self._pieces(self.discs),
            open_try=not reading.opposing and way_is_clear(seen, self.board),
            takeouts=taken.total() - taken[own],
        ), over

    def tally(self, round_: Round) -> Round:
        progress = self._progress(self.shots, self.clearing.emptied)
        shots, surplus, doubts = self.shots, -progress.turns_left(), []
        orderly = not progress.skipped and Offence.WRONG_TURN not in shots[0].suspected
        if 0 < surplus <= rounds.STRAY_FLICKS and orderly and not self.plays[-1].called:
            shots = shots[:-surplus]
            strays = (replace(shot, doubts=(STRAY,), twenties=self.zeros) for shot in self.shots[-surplus:])
            round_ = replace(round_, shots=(*shots, *strays))
        elif surplus > rounds.STRAY_FLICKS + progress.skipped:
            doubts.append(f"It has more than {progress.discs_each} shots a side.")
        long = progress.discs_each == rounds.LONG_ROUND
        partial = round_.partial and not (progress.all_shot and (self.discs_each or long))
        if round_.finished and not partial and not doubts:
            if not progress.all_shot and not self.plays[-1].excused:
                doubts.append(wording.CLEARED_EARLY if surplus < 0 else "A shot was not seen, so check the 20s.")
            if surplus >= 0:
                self.discs_each = progress.discs_each
                self.fixed_discs = self.fixed_discs or (progress.discs_each if long else None)
        twenties = tuple(sum(shot.twenties[side] for shot in shots) for side in self.sides)
        on_board = (sum(disc.points for disc in shots[-1].discs if disc.side == side) for side in self.sides)
        return replace(
            round_,
            totals=tuple(points + TWENTY * count for points, count in zip(on_board, twenties, strict=True)),
            twenties=twenties,
            partial=partial,
            doubts=tuple(doubts),
            hammer=None if partial else self._hammer(shots[0].seat),
        )

    def describe(self, now: Now) -> Now:
        progress = self._progress(self.shots)
        first = self.shots[0].seat if self.shots else now.seat
        last = self.previous
        discs, ruling = self.discs, Ruling((), (), (), ())
        lying = last.settled[-1] if last.settled else last.shot.after if last.shot else ()
        if last.shot and not later_boards.carried_out(self.ruling, lying) and (self.shots or not self.clearing.emptied):
            ruling = replace(self.ruling, off=later_boards.left_lying(self.ruling.off, lying))
        elif last.settled and not last.added and (self.shots or self.clearing.emptied):
            discs = self._in_play(self.amendments.scoring(lying) if self.shots else self._seen_in_play(lying))
        return replace(
            now,
            discs=self._pieces(discs),
            left=tuple(max(0, progress.discs_each - count) for count in progress.shot_by),
            hammer=None if first is None or (self.shots and self.partial) else self._hammer(first),
            waiting=bool(ruling.off or ruling.back),
            todo=instructions.todo(ruling, self.names),
            marks=instructions.marks(ruling, lying, self.board.disc_radius_mm),
        )

    def _judge_added(self, play: Play, shot: JudgedShot) -> tuple[JudgedShot, bool]:
        valid = play.valid_by_hand
        self.clearing = rounds.clearing(
            self.amendments.real(self.discs), set(), list(map(self._seen_in_play, play.later_boards))
        )
        over = self._over(play, self._progress([*self.shots, shot]), shot)
        later = [self._in_play(self.amendments.lying(board)) for board in play.later_boards]
        if play.next_board is not None and not over:
            self.discs = later[-1]
        elif valid:
            self.discs = later_boards.after_unseen_shot(self.discs, self.colour(shot.side), later)
        self.discs = self.amendments.edit(play, self.discs)
        twenty = valid and play.added is not None and play.added.twenty
        twenties = tuple(int(twenty and side == shot.side) for side in self.sides)
        return replace(shot, valid=valid, reason=wording.ADDED, twenties=twenties, discs=self._pieces(self.discs)), over

    def _start(self, disc: Disc, seat: int) -> tuple[Placing, str]:
        start_deg = degrees(atan2(disc.at_mm[1], disc.at_mm[0]))
        seat_deg = self.seating.bearing_deg(seat)
        if seat_deg is None or apart_deg(start_deg, seat_deg) > OTHER_SEAT_DEG:
            seat_deg = start_deg
        off_mm, fault = start_fault(disc, seat_deg, SEAT_ERRORS * self.seating.error_deg(), self.board, self.rules)
        return self.placing(off_mm, disc.error_mm), fault

    def _overrule(self, play: Play, call: ShotCall, camera: ShotCall) -> None:
        """A person's verdict decides what scores, whatever the players have done with the discs."""
        if play.called and not call.valid:
            self.amendments.void += call.ruling.off
        kept = {disc.id for disc in camera.ruling.discs}
        restored = self.amendments.added if self.rules.restored_must_be_hit else self.amendments.restored
        restored.extend(disc for disc in call.ruling.discs if disc.id not in kept)

    def _over(self, play: Play, progress: rounds.Progress, shot: JudgedShot) -> bool:
        if play.ends_round is not None:
            return play.ends_round
        left, clearing, following = progress.turns_left(), self.clearing, play.next
        # One disc gone in mid-round is more likely a missed takeout than a clearing.
        telling = 1 if self.partial or left == 1 else 2
        swept = clearing.emptied and (clearing.bystanders_lost >= telling or (clearing.lost > 0 and left <= 0))
        if following is None:
            return swept or (left <= 0 and (self.discs_each is not None or not self.partial))
        if following.shot is None:
            return progress.all_shot if following.added else left <= 0
        room = progress.turns_left(self.discs_each or rounds.LONG_ROUND) + progress.skipped
        overshoots = rounds.overshoots(following, room, {disc.id for disc in self.amendments.false})
        if swept or (play.gap and (left <= 0 or overshoots)):
            return True
        if not clearing.emptied:
            return overshoots and clearing.lost > 0 and left <= 0
        # The board was empty anyway, so only the count and the next shooter tell.
        turn = self.seating.after(shot.seat)
        fresh = self.seating.shooter(following, turn, in_round=False) != turn
        fresh = fresh or following.t - shot.rest_t > rounds.LONG_PAUSE_S
        if left > 0:
            return overshoots or (self.partial and fresh)
        known = self.discs_each is not None and (progress.all_shot or self.rules.opener is not Opener.NEXT_SEAT)
        return known or fresh or overshoots

    def _board_after(
        self, play: Play, later: list[Discs], over: bool, progress: rounds.Progress
    ) -> tuple[Discs, tuple[str, ...]]:
        """The discs in play after a shot, and any doubt that the players' handling of them raises."""
        ruling, turn = self.ruling, self.turn or 0
        if not over and not self.play_missed(play, turn):
            if play.excused or later_boards.shows(ruling, later[-1]):
                return later[-1], ()
            return later[-1], (
                wording.BOARD_DIFFERS if later_boards.carried_out(ruling, later[-1]) else wording.NOT_CARRIED_OUT,
            )
        settled = later[: len(play.settled)]
        discs = later_boards.last_rest(ruling.stay, settled) + ruling.back
        if over and progress.turns_left() == 1 and not self.partial and play.ends_round is None:
            discs = later_boards.after_unseen_shot(discs, self.colour(self.seating.side(turn)), settled)
        return discs, ()

    def _progress(self, shots: list[JudgedShot], cleared: bool = False) -> rounds.Progress:
        return rounds.progress(shots, len(self.sides), self.seating.step, self.fixed_discs, cleared)

    def _hammer(self, first_seat: int) -> int:
        return self.seating.side(self.seating.after(first_seat, -1))

    def _in_play(self, discs: Discs) -> Discs:
        return in_play(discs, self.board, self.rules)

    def _seen_in_play(self, board: Discs) -> Discs:
        return self.amendments.real(self._in_play(self.amendments.lying(board)))

    def _pieces(self, discs: Discs) -> tuple[Piece, ...]:
        return tuple(map(self._piece, discs))

    def _piece(self, disc: Disc) -> Piece:
        place, given = zone(self.board, disc.at_mm, disc.error_mm), self.amendments.value(disc)
        return replace(
            self.piece(disc),
            points=value(place, self.rules) if given is None else given,
            close=place.close and given is None,
            gap_mm=place.gap_mm,
        )
