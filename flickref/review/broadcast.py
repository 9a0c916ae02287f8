"""Takes a broadcast's replays out of a recording's log. Live play has none, so only reviews do this.

A replay is a shot from the same place on the same board, with the same result, as one just before it. Real play can
repeat a shot too, so it must also be slower, or the board must have jumped back for it.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import dist
from typing import TypeGuard

from referee.inference.accounts import is_likely
from referee.model.board import Disc
from referee.model.log import Entry
from referee.model.observed import Calibrated, Certainty, Gap, Settled, Shot, Unexplained, Way

SHOTS_BACK = 6  # how old a replayed shot may be
SAME_MM = 14.0  # between two cameras' readings of one disc
SAME_START_MM = 50.0  # fingers may hide it
SLOWER = 1.4  # broadcasts replay at half speed or less; two cameras may time one shot a fifth apart
SPLICE_S = 5.0  # the most between a replay's shot and the cuts before and after it
_OF_THE_BOARD = Shot | Settled | Unexplained | Gap
SKIPPED = "A replay was skipped."


def without_replays(log: Sequence[Entry]) -> list[Entry]:
    """Each replay becomes a gap. What its cuts made of the board goes with it, and the gap lists any such flick."""
    kept: list[Entry] = []
    replayed: Shot | None = None
    board_after_it: Sequence[Disc] = ()
    for entry in log:
        if _is_shot(entry) and (start := _start_of_replay(kept, entry)) is not None:
            since, kept = kept[start:], kept[:start]
            began_t = min(each.t for each in (*since, entry) if isinstance(each, _OF_THE_BOARD))
            kept += [each for each in since if not isinstance(each, _OF_THE_BOARD) or _is_replay(each)]
            flicks_t = tuple(each.t for each in since if _is_shot(each))
            kept.append(Gap(began_t, entry.rest_t, SKIPPED, is_replay=True, flicks_t=flicks_t))
            replayed, board_after_it = entry, _last_board(kept)
        elif replayed and isinstance(entry, _OF_THE_BOARD) and entry.t < replayed.rest_t + SPLICE_S:
            standing = _after_a_replay(entry, replayed, board_after_it)
            if _is_shot(entry) and entry not in standing:
                _note_dropped_flick(kept, entry)
            kept += standing
        else:
            kept.append(entry)
    return kept


def _note_dropped_flick(log: list[Entry], flick: Shot) -> None:
    """List a flick in the gap of the latest replay."""
    place, gap = next((n, e) for n, e in reversed(list(enumerate(log))) if isinstance(e, Gap) and e.is_replay)
    log[place] = replace(gap, flicks_t=(*gap.flicks_t, flick.t))


def _after_a_replay(entry: Shot | Settled | Unexplained | Gap, replayed: Shot, board: Sequence[Disc]) -> list[Entry]:
    if isinstance(entry, Unexplained):
        return []  # the cut back to the play explains it
    if isinstance(entry, Gap):
        return [entry] if entry.end_t - entry.t > SPLICE_S else []  # the replay's own gap stands for a short one
    if isinstance(entry, Settled):
        return [] if _turns(entry.discs, replayed.after) and not _turns(entry.discs, board) else [entry]
    jumps_forward = _may_be_a_jump(entry) and _turns(entry.after, board) and not _turns(entry.before, board)
    return [Settled(entry.rest_t, entry.after)] if jumps_forward else [entry]


def _start_of_replay(log: Sequence[Entry], shot: Shot) -> int | None:
    """Where in the log the replay began, if the shot that follows the log is one."""
    start = _start_of_rewind(log, shot)
    earlier = [(place, entry) for place, entry in enumerate(log[:start]) if _is_shot(entry)][-SHOTS_BACK:]
    for place, original in reversed(earlier):
        since = log[place + 1 :]
        turns = _turns(shot.before, original.before) & _turns(shot.after, original.after)
        turns &= _turns([shot.disc], [original.disc], SAME_START_MM)
        if not any(isinstance(entry, Calibrated) and entry.new_view for entry in since):
            turns &= {0}
        if not turns or shot.disc.colour is not original.disc.colour:
            continue
        slower = shot.rest_t - shot.t > SLOWER * (original.rest_t - original.t)
        if not _turns(shot.before, shot.after):  # to stop in the same places takes the same time
            cut = any(_is_cut(entry) for entry in log[earlier[-1][0] + 1 :])
            by_hand = _turns_into(shot.before, earlier[-1][1].after, SAME_MM)  # taking discs off would leave this board
            is_replay = slower or (cut and not (by_hand and any(map(_is_shot, since))))
        elif any(each.way is not Way.DITCH for each in original.exits):  # a disc drops in at only one speed
            is_replay = slower and any(each.way is not Way.DITCH for each in shot.exits)
        else:  # a miss can be played again at any speed, but not twice running by one player
            is_replay = slower and not any(_is_shot(entry) or isinstance(entry, Gap) for entry in since)
        if is_replay:
            return start
    return None


def _start_of_rewind(log: Sequence[Entry], shot: Shot) -> int:
    """The first of the last entries that only lead to the shot's board. A jump of the discs may look like a shot."""
    start = len(log)
    for place in reversed(range(len(log))):
        entry = log[place]
        if _is_shot(entry):
            jumped = _may_be_a_jump(entry) and _turns(entry.after, shot.before) and shot.t - entry.rest_t < SPLICE_S
            return place if jumped else start
        if _is_replay(entry) or (isinstance(entry, Settled) and not _is_set_for(shot, entry.discs)):
            break
        if isinstance(entry, _OF_THE_BOARD):
            if shot.t - entry.t > SPLICE_S:
                break
            start = place
    return start


def _is_set_for(shot: Shot, discs: Sequence[Disc]) -> bool:
    """Whether these are the discs before a shot, with or without its own disc at the line."""
    return bool(_turns(discs, shot.before) or _turns(discs, (*shot.before, shot.disc)))


def _may_be_a_jump(shot: Shot) -> bool:
    """Whether the camera doubts a shot, or discs came from nowhere in it."""
    appeared = {disc.id for disc in shot.after} - {disc.id for disc in (shot.disc, *shot.before)}
    return bool(shot.doubts or appeared) or shot.certainty is not Certainty.SEEN


def _is_shot(entry: Entry) -> TypeGuard[Shot]:
    """A flick that more likely was a hand at work is neither replayed nor a replay."""
    return isinstance(entry, Shot) and is_likely(entry)


def _is_replay(entry: Entry) -> bool:
    return isinstance(entry, Gap) and entry.is_replay


def _is_cut(entry: Entry) -> bool:
    return _is_shot(entry) or isinstance(entry, Gap) or (isinstance(entry, Calibrated) and entry.new_view)


def _last_board(log: Sequence[Entry]) -> Sequence[Disc]:
    last = next((entry for entry in reversed(log) if isinstance(entry, Shot | Settled)), None)
    return last.after if isinstance(last, Shot) else last.discs if last else ()


def _turns(these: Sequence[Disc], those: Sequence[Disc], within_mm: float = SAME_MM) -> set[int]:
    """The quarter turns that lay one set of discs on the other: a camera at another seat has other axes.

    Colours don't count, since a disc that is followed through a jump may be taken for another.
    """
    return _turns_into(these, those, within_mm) if len(these) == len(those) else set()


def _turns_into(these: Sequence[Disc], those: Sequence[Disc], within_mm: float) -> set[int]:
    def has_twin(disc: Disc, turns: int) -> bool:
        at = complex(*disc.at_mm) * 1j**turns
        return any(dist((at.real, at.imag), other.at_mm) < within_mm for other in those)

    return {turns for turns in range(4) if all(has_twin(disc, turns) for disc in these)}
