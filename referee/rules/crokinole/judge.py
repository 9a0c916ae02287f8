"""Referees crokinole from shot to shot."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import atan2, degrees

from referee.log.amendments import counts
from referee.log.changes import Changes, changes
from referee.log.seats import Seating, apart_deg
from referee.log.timeline import Discs, Play, Timeline, Turn
from referee.model.board import Colour, CrokinoleBoard, Disc
from referee.model.doubt import Reason, Topic
from referee.model.match import JudgedShot, Mark, MarkKind, Now, Piece, Round
from referee.model.settings import CrokinoleRules
from referee.rules.crokinole import instructions, later_boards, rounds
from referee.rules.crokinole.calls import ShotCall, camera_call, lenient_call, persons_call
from referee.rules.crokinole.ruling import Ruling, ShotReading, holed, in_play, start_fault, value, way_is_clear
from referee.rules.crokinole.zones import TWENTY, zone
from referee.rules.judge import Judge
from referee.rules.starts import Placing
from referee.text import wording
from referee.text.colours import set_names

OTHER_SEAT_DEG = 100.0  # a start this far round the board is a player who has moved, not a foul
SEAT_ERRORS = 3  # a share of the edge is widened by this many errors of its place
ODD_COLOUR = Reason(Topic.PLAYER, "The disc did not look like this player's colour.")
VOID_TWENTY = "The 20 doesn't count."
NO_RULING = Ruling((), (), (), ())


class CrokinoleJudge(Judge[CrokinoleRules]):
    """Rules on each shot. Whose it was, and where it stands in its round, is already in its play's `turn`."""

    def __init__(self, timeline: Timeline, rules: CrokinoleRules, seating: Seating) -> None:
        super().__init__(timeline, rules, seating)
        self.board = timeline.board if isinstance(timeline.board, CrokinoleBoard) else CrokinoleBoard()
        self.names = set_names(timeline.palette, self.seating.colours)
        self.discs_each = rounds.given_discs(timeline, rules, seating)
        self.ruling = NO_RULING  # on the latest shot
        self.void_twenty = False
        self.overdue: Discs = ()  # ruled out, and still on the board at the next shot
        self.turns: list[Turn] = []  # of the round in play

    def colour(self, side: int) -> Colour:
        return self.seating.colours[side]

    def award(self, totals: tuple[int, ...]) -> tuple[int, ...]:
        return rounds.award(totals, self.rules.scoring)

    def begin_round(self, play: Play, seat: int) -> int | None:
        self.discs, self.overdue, self.turns = (), (), []
        turn = play.placed
        return None if turn.partial else self.seating.after(seat, -turn.missed)

    def judge(self, play: Play, shot: JudgedShot) -> tuple[JudgedShot, bool]:
        self.board = play.board if isinstance(play.board, CrokinoleBoard) else self.board
        self.turn = self.seating.after(shot.seat)
        own, turn = self.colour(shot.side), play.placed
        self.turns.append(turn)
        over = turn.ends_round if play.ends_round is None else play.ends_round
        if play.shot is None:
            return self._judge_added(play, shot, over), over
        doubts = [*shot.doubts]
        if play.shot.disc.colour is not own:
            self.amendments.colours[play.shot.disc.id] = own
            if play.seat is None:
                doubts.append(ODD_COLOUR)
        seen = self.amendments.through(play.shot)
        reading = ShotReading(seen, own, self.board, self.rules, generous=True)
        later = [self._in_play(self.amendments.lying(board)) for board in play.later_boards]
        start, fault = self._start(seen.disc, shot.seat)
        # After the last shot of a round, an empty board says nothing of the verdict.
        telling = list(filter(None, later[:1])) if over else later
        camera = lenient_call(reading, telling) if play.no_fouls else camera_call(reading, start, fault, telling)
        if wording.PLAYED_ON in camera.doubts and not play.right_as_played:
            self.starts_ignored += 1
        call = persons_call(play, reading, camera)
        self._overrule(play, call, camera)
        self.ruling = call.ruling
        self.void_twenty = not call.valid and len(holed(seen)) > len(call.ruling.twenties)
        discs = self._board_after(play, later, over)
        self.discs = self.amendments.edit(play, discs)
        taken = counts(self._in_play(seen.before)) - counts(call.ruling.discs) - Counter(call.ruling.twenties)
        marks = instructions.marks(call.ruling, seen.after, self.board.disc_radius_mm)
        if call.reason == fault:
            marks += (Mark(MarkKind.BAD_START, seen.disc.at_mm, self.board.disc_radius_mm, own),)
        return replace(
            shot,
            valid=call.valid,
            reason=call.reason,
            todo=self._todo(call.ruling),
            marks=marks,
            doubts=(*doubts, *call.doubts),
            twenties=tuple(map(call.ruling.twenties.count, self.seating.colours)),
            discs=self._pieces(self.discs),
            open_try=not reading.opposing and way_is_clear(seen, self.board),
            had_to_hit=bool(reading.opposing) and call.reason != wording.NO_FOULS_CALLED,
            takeouts=taken.total() - taken[own],
        ), over

    def tally(self, round_: Round) -> Round:
        last, doubts = self.turns[-1], []
        extra = max(last.shots.values()) > last.discs_each
        counted_in_full = not last.shots_left and (self.discs_each or last.discs_each == rounds.LONG_ROUND)
        partial = round_.partial and not counted_in_full
        if extra and not self.plays[-1].ruled_by_hand:
            doubts.append(f"A side shot more than its {last.discs_each} discs.")
        elif round_.finished and not partial:
            if last.shots_left > 1 and not self.plays[-1].right_as_played:
                doubts.append(wording.CLEARED_EARLY)
            elif (last.shots_left or any(turn.missed for turn in self.turns)) and not self.plays[-1].right_as_played:
                doubts.append("A shot was not seen, so check the 20s.")
            if last.shots_left <= 1:
                self.discs_each = last.discs_each
        if round_.finished and last.shots_left > 1 and all(turn.may_be_warm_up for turn in self.turns):
            partial, doubts = True, [wording.MAY_BE_WARM_UP]
        twenties = tuple(sum(shot.twenties[side] for shot in self.shots) for side in self.sides)
        on_board = (sum(disc.points for disc in self.shots[-1].discs if disc.side == side) for side in self.sides)
        return replace(
            round_,
            totals=tuple(points + TWENTY * count for points, count in zip(on_board, twenties, strict=True)),
            twenties=twenties,
            partial=partial,
            doubts=tuple(doubts),
            hammer=None if partial else self._hammer(self.shots[0].seat if self.opener is None else self.opener),
        )

    def describe(self, now: Now) -> Now:
        last = self.previous
        discs, ruling = self.discs, NO_RULING
        lying = last.settled[-1] if last.settled else last.shot.after if last.shot else ()
        cleared = not self.shots and later_boards.cleared(self.ruling.stay, self._seen_in_play(lying))
        if last.shot and not later_boards.carried_out(self.ruling, lying) and not cleared:
            ruling = replace(self.ruling, off=later_boards.left_lying(self.ruling.off, lying))
        elif last.settled and not last.added and (self.shots or cleared):
            discs = self._in_play(self.amendments.scoring(lying) if self.shots else self._seen_in_play(lying))
        left = (self.discs_each or rounds.SHORT_ROUND,) * len(self.sides)
        if self.shots:
            turn = self.turns[-1]
            left = tuple(max(0, turn.discs_each - turn.shots.get(colour, 0)) for colour in self.seating.colours)
        first = self.opener if self.shots else now.seat
        return replace(
            now,
            discs=self._pieces(discs),
            left=left,
            hammer=None if first is None else self._hammer(first),
            waiting=bool(ruling.off or ruling.back),
            todo=self._todo(ruling) if last.shot else "",
            marks=instructions.marks(ruling, lying, self.board.disc_radius_mm),
        )

    def warnings(self) -> Iterator[str]:
        yield from super().warnings()
        boards = [self._seen_in_play(board) for board in self.timeline.opening.settled]
        if not self.timeline.plays and boards and len(boards[-1]) > len(min(boards, key=len)) + 1:
            yield wording.NO_SHOT_SEEN

    def play_missed(self, play: Play, turn: int) -> bool:
        following = play.next
        return play.gap or not (following and following.shot) or bool(following.turn and following.turn.missed)

    def _todo(self, ruling: Ruling) -> str:
        return f"{VOID_TWENTY if self.void_twenty else ''} {instructions.todo(ruling, self.names)}".strip()

    def _judge_added(self, play: Play, shot: JudgedShot, over: bool) -> JudgedShot:
        valid = play.valid_by_hand
        later = [self._in_play(self.amendments.lying(board)) for board in play.later_boards]
        if play.next_board is not None and not over:
            self.discs = later[-1]
        elif valid:
            self.discs = later_boards.after_unseen_shot(self.discs, self.colour(shot.side), later)
        self.discs = self.amendments.edit(play, self.discs)
        twenty = valid and play.added is not None and play.added.twenty
        twenties = tuple(int(twenty and side == shot.side) for side in self.sides)
        return replace(shot, valid=valid, reason=wording.ADDED, twenties=twenties, discs=self._pieces(self.discs))

    def _start(self, disc: Disc, seat: int) -> tuple[Placing, str]:
        start_deg = degrees(atan2(disc.at_mm[1], disc.at_mm[0]))
        seat_deg = self.seating.bearing_deg(seat)
        if seat_deg is None or apart_deg(start_deg, seat_deg) > OTHER_SEAT_DEG:
            seat_deg = start_deg
        off_mm, fault = start_fault(disc, seat_deg, SEAT_ERRORS * self.seating.error_deg(), self.board, self.rules)
        return self.placing(off_mm, disc.error_mm), fault

    def _overrule(self, play: Play, call: ShotCall, camera: ShotCall) -> None:
        """A person's verdict decides what scores, whatever the players have done with the discs."""
        if play.ruled_by_hand and not call.valid:
            self.amendments.void += call.ruling.off
        kept = {disc.id for disc in camera.ruling.discs}
        restored = self.amendments.added if self.rules.restored_must_be_hit else self.amendments.restored
        restored.extend(disc for disc in call.ruling.discs if disc.id not in kept)

    def _board_after(self, play: Play, later: list[Discs], over: bool) -> Discs:
        """The discs in play after a shot. Raises any doubt on the players' handling of them."""
        ruling, turn = self.ruling, self.turn or 0
        settled = later[: len(play.settled)]
        if not over and not self.play_missed(play, turn):
            if not play.right_as_played:
                self._check_next_board(play, later[-1])
            return later[-1]
        discs = later_boards.last_rest(ruling.stay, settled) + ruling.back
        if over and self.turns[-1].shots_left == 1 and not self.partial and play.ends_round is None:
            return later_boards.after_unseen_shot(discs, self.colour(self.seating.side(turn)), settled)
        if play.next is None and settled and not (over or play.being_retaken or play.edits):
            self._check_latest_board(play, settled[-1])
        return discs

    def _check_next_board(self, play: Play, board: Discs) -> None:
        """Doubt a shot if the next found another board than it should have left. A late removal was flagged already."""
        gone = [disc.id for disc in self.overdue if not later_boards.left_lying((disc,), board)]
        ruling = replace(self.ruling, stay=tuple(disc for disc in self.ruling.stay if disc.id not in gone))
        self.overdue = later_boards.left_lying(self.overdue + ruling.off, board)
        if play.edits:
            return
        changed = changes(ruling.discs, board)
        moved = self._moved_from_ruling(play, changed)
        if not later_boards.carried_out(ruling, board):
            self.doubt_board(play, wording.NOT_CARRIED_OUT, changed.gone + changed.new + moved)
        elif changed.gone or changed.new or moved:
            self.doubt_board(play, wording.BOARD_DIFFERS, changed.gone + changed.new + moved)

    def _check_latest_board(self, play: Play, board: Discs) -> None:
        """Doubt the latest shot if the board has changed since, in a way that its ruling did not ask for."""
        ruling = self.ruling
        changed = changes(ruling.discs + ruling.off, board)
        may_go = {disc.id for disc in ruling.off + ruling.back + self.overdue}
        gone = tuple(disc for disc in changed.gone if disc.id not in may_go and disc.seen)
        if changed.new:
            self.doubt_board(play, wording.DISC_APPEARED, changed.new)
        elif discs := gone + self._moved_from_ruling(play, changed):
            self.doubt_board(play, wording.BOARD_CHANGED_SINCE, discs)

    def _moved_from_ruling(self, play: Play, changed: Changes) -> Discs:
        """The discs that should have stayed where they lay, and did not."""
        free = {disc.id for disc in self.ruling.off + self.ruling.back}
        return self.moved_since(play, Changes(pairs=tuple(pair for pair in changed.pairs if pair[0].id not in free)))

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
