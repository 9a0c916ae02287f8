"""Reads the entries of a log into a timeline."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from referee.log.history import Numbered
from referee.log.timeline import Play, Timeline, recolour, recoloured_shot
from referee.model import log
from referee.model.board import Board, CarromBoard, Colour
from referee.model.observed import Calibrated, Gap, Palette, Settled, Shot, Unexplained
from referee.model.rack import racked


def read_timeline(entries: Sequence[Numbered]) -> Timeline:
    timeline = Timeline(recoloured={e.disc: e.colour for _, e in entries if isinstance(e, log.SetColour)})
    colours = timeline.recoloured
    for id_, entry in entries:
        if isinstance(entry, Shot | Settled | Unexplained | Calibrated | Palette | Gap):
            _observe(timeline, id_, _recoloured(entry, colours) if colours else entry)
        elif not _correct_match(timeline, entry):
            named = getattr(entry, "shot", None)
            play = timeline.latest if named is None else next((p for p in timeline.plays if p.id == named), None)
            if play:
                _correct_play(timeline, play, id_, entry)
    link(timeline)
    return timeline


def link(timeline: Timeline) -> None:
    """Tell each play what follows it, once they are all in place."""
    if timeline.plays and timeline.plays[0].white is None:
        timeline.plays[0].white = timeline.opening.white
    _keep_what_was_said_of_rounds(timeline)
    for play, following in pairwise([timeline.opening, *timeline.plays]):
        play.next = following
    timeline.latest.next = None


def _keep_what_was_said_of_rounds(timeline: Timeline) -> None:
    """Totals and 20s are hung on a shot. If it is deleted, they pass to another of the same round."""
    for previous, following in zip([timeline.opening, *timeline.plays], [*timeline.plays, None], strict=True):
        for deleted in previous.deleted:
            if not (deleted.shot or deleted.added):
                continue
            first = previous is timeline.opening or (deleted.shot and _from_the_start(deleted.shot, deleted.board))
            heir = following if first and following else previous
            if heir is timeline.opening and deleted.typed:
                heir = timeline.new_play(deleted.id, deleted.t)
                timeline.plays.append(heir)
            heir.twenties += [(id_, entry) for id_, entry in deleted.twenties if entry.shot is None and entry.count > 0]
            heir.typed = max(filter(None, (heir.typed, deleted.typed)), default=None)
            deleted.twenties, deleted.typed = [], None


def _from_the_start(shot: Shot, board: Board | None) -> bool:
    return racked(shot.before, board) if isinstance(board, CarromBoard) else not shot.before


def _recoloured(entry: log.Entry, colours: dict[int, Colour]) -> log.Entry:
    if isinstance(entry, Shot):
        return recoloured_shot(entry, colours)
    return replace(entry, discs=recolour(entry.discs, colours)) if isinstance(entry, Settled) else entry


def _observe(timeline: Timeline, id_: int, entry: log.Entry) -> None:
    latest = timeline.latest
    match entry:
        case Shot(t=t, rest_t=end_t):
            if not timeline.paused:
                play = timeline.new_play(id_, t)
                play.shot, play.ready_t, play.weak, play.covered = entry, end_t, entry.weak, bool(entry.covers)
                timeline.plays.append(play)
        case Settled(end_t, discs):
            latest.settled.append(discs)
            latest.ready_t = end_t
            latest.handled |= frozenset(entry.handled)
            latest.weak += entry.weak
            latest.covered |= bool(entry.covers)
        case Unexplained(end_t=end_t):
            if not timeline.paused:
                latest.unexplained += (entry,)
        case Gap(end_t=end_t):
            timeline.gaps.append(entry)
            latest.gap, latest.ready_t = True, end_t
        case Calibrated(end_t, board, _, new_view):
            timeline.board, timeline.calibration = board, id_
            timeline.view += new_view
            latest.gap |= new_view
        case Palette(end_t, colours):
            timeline.palette = dict(colours)
    timeline.t = max(timeline.t, end_t)


def _correct_match(timeline: Timeline, entry: log.Entry) -> bool:
    """Apply an entry that is about the whole match, and say whether it was one."""
    match entry:
        case log.Setup():
            timeline.rejudged = timeline.rejudged if entry.rules == timeline.setup.rules else None
            timeline.setup = entry
        case log.Rejudge(rules):
            timeline.rejudged = rules
        case log.Names():
            timeline.names, timeline.swaps = entry, 0
        case log.SwapSides():
            timeline.swaps += 1
        case log.TypedResult():
            if timeline.result is None:
                timeline.latest.ends_match = True
            timeline.result = entry
        case log.DismissDoubt(t, about):
            timeline.dismissed.append((t, about))
        case log.WorkAround(way, on):
            timeline.ways_round = timeline.ways_round | {way} if on else timeline.ways_round - {way}
        case log.Pause(t, paused):
            timeline.paused = paused
            timeline.latest.ready_t = max(timeline.latest.ready_t, t)
        case _:
            return False
    return True


def _correct_play(timeline: Timeline, play: Play, id_: int, entry: log.Entry) -> None:
    match entry:
        case log.SetVerdict(valid=valid):
            play.verdict, play.foul = valid, None if valid else play.foul
        case log.CallFoul(offence=offence):
            play.verdict, play.foul = None, offence
        case log.TechnicalFoul():
            play.technical_fouls += 1
        case log.SetPocketed(pocketed=pocketed):
            play.pocketed = pocketed
        case log.AddShot(after=True):
            added = _add_shot(timeline, id_, entry, play)
            added.ends_round, added.ends_match, added.next_seat = True, play.ends_match, play.next_seat
            play.ends_round, play.ends_match, play.next_seat = False, False, None
        case log.AddShot():
            _add_shot(timeline, id_, entry, play if entry.shot is None else timeline.previous(play))
        case log.DeleteShot():
            remove_play(timeline, play)
        case log.KeepShot(ends_round=ends_round):
            play.kept, play.ends_round = True, play.ends_round if ends_round is None else ends_round
        case log.CountFlick():
            play.kept = True
        case log.TakeAgain():
            play.taken_again = True
            play.settled[:0] = [play.shot.after] if play.shot else []
            remove_play(timeline, play)
        case log.AddDisc():
            play.edits.append((id_, replace(entry, colour=timeline.recoloured.get(-id_, entry.colour))))
        case log.RemoveDisc() | log.SetValue():
            play.edits.append((id_, entry))
        case log.AddTwenty():
            play.twenties.append((id_, entry))
        case log.SetTurn(seat, None):
            play.next_seat = seat
        case log.SetTurn(seat):
            play.seat = seat
        case log.SetWhite(side):
            play.white = side
        case log.EndRound():
            play.ends_round = play.round_confirmed = True
        case log.JoinRounds():
            timeline.previous(play).ends_round = False
        case log.ConfirmRound():
            play.round_confirmed = True
        case log.TypedRound(shot=None):
            timeline.plays.append(replace(timeline.new_play(id_, timeline.t), typed=(id_, entry)))
        case log.TypedRound():
            play.typed = (id_, entry)
        case log.EndMatch():
            play.ends_round = play.ends_match = True
        case log.DiscardWarmUp() if play is not timeline.opening:
            del timeline.plays[: timeline.plays.index(play) + 1]
            timeline.opening = Play(
                -1, settled=play.settled or ([play.shot.after] if play.shot else []), ends_round=True
            )


def _add_shot(timeline: Timeline, id_: int, added: log.AddShot, previous: Play) -> Play:
    """The boards seen since the previous shot may show what this one did, so it shares them."""
    play = timeline.new_play(id_, previous.ready_t if added.t is None else added.t)
    play.added, play.seat, play.settled = added, added.seat, list(previous.settled)
    if added.shot is not None:
        following = next(p for p in timeline.plays if p.id == added.shot)
        play.board, play.calibration, play.view = following.board, following.calibration, following.view
        if previous.ends_round is False:
            play.ends_round = False
    timeline.plays.insert(0 if previous is timeline.opening else timeline.plays.index(previous) + 1, play)
    return play


def remove_play(timeline: Timeline, play: Play) -> None:
    """What was said and seen after a false shot still holds, and now follows the shot before it."""
    previous = timeline.previous(play)
    timeline.plays.remove(play)
    previous.settled += play.settled
    previous.edits += play.edits
    previous.deleted += [play, *play.deleted]
    previous.technical_fouls += play.technical_fouls
    previous.gap |= play.gap
    previous.handled |= play.handled
    previous.unexplained += play.unexplained
    previous.weak += play.weak
    previous.covered |= play.covered
    previous.next_seat = previous.next_seat if play.next_seat is None else play.next_seat
    previous.ends_round = previous.ends_round or play.ends_round
    previous.ends_match |= play.ends_match
