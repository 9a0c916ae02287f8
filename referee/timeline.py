"""The log in the order of play: each shot with the boards that followed it and the corrections that name it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from referee import log
from referee.board import Board, CarromBoard, Colour, Disc
from referee.carrom.rack import racked
from referee.history import Numbered
from referee.observed import Calibrated, Gap, Palette, Settled, Shot
from referee.rules import Offence, Rules

Discs = tuple[Disc, ...]
DiscEdit = log.AddDisc | log.RemoveDisc | log.SetValue


@dataclass(frozen=True)
class Turn:
    """Where a crokinole shot stands in its round."""

    colour: Colour
    missed: int  # shots that went unseen just before it
    shots: dict[Colour, int]  # so far in the round, with this one and those that were missed
    discs_each: int
    partial: bool  # the round's start was not seen
    ends_round: bool
    doubts: tuple[str, ...] = ()
    may_be_warm_up: bool = False

    @property
    def shots_left(self) -> int:
        return sum(max(0, self.discs_each - shots) for shots in self.shots.values())


@dataclass(eq=False)
class Play:
    """A shot that was seen or added, or a round that was typed in."""

    id: int
    t: float = 0.0
    shot: Shot | None = None
    added: log.AddShot | None = None
    board: Board | None = None
    calibration: int | None = None
    view: int = 0  # how many cuts came before it
    next: "Play | None" = field(default=None, repr=False)
    turn: Turn | None = None
    # What followed it, up to the next play.
    settled: list[Discs] = field(default_factory=list)
    ready_t: float = 0.0  # when the next player's time starts
    gap: bool = False
    # What people said of it.
    verdict: bool | None = None
    foul: Offence | None = None
    technical_fouls: int = 0  # by the next player
    pocketed: tuple[Colour, ...] | None = None
    seat: int | None = None
    next_seat: int | None = None
    white: int | None = None
    edits: list[tuple[int, DiscEdit]] = field(default_factory=list)
    twenties: list[tuple[int, log.AddTwenty]] = field(default_factory=list)
    typed: tuple[int, log.TypedRound] | None = None
    ends_round: bool | None = None  # None leaves it to the referee
    ends_match: bool = False
    round_confirmed: bool = False
    deleted: list["Play"] = field(default_factory=list, repr=False)  # shots that followed it, and are void
    taken_again: bool = False
    excused: bool = False  # the players rightly followed other rules than those being applied

    @property
    def called(self) -> bool:
        """A person has ruled on it, so nothing about it is in doubt."""
        return self.verdict is not None or self.foul is not None or self.pocketed is not None or self.added is not None

    @property
    def amended(self) -> bool:
        """A person has said something of it, or of the board that it left."""
        return self.called or bool(self.edits or self.twenties) or self.seat is not None

    @property
    def spoken_of(self) -> bool:
        """A person has treated it as a shot, or its round as a round, so the referee must not leave it out."""
        named = self.called or self.seat is not None or self.white is not None or self.typed is not None
        counted = any(entry.shot is not None for _, entry in self.twenties)
        return named or counted or bool(self.deleted) or self.round_confirmed or self.ends_round is not None

    @property
    def being_retaken(self) -> bool:
        """The board that follows it is not to be trusted, since a void shot has disturbed it."""
        return self.next is None and any(void.taken_again for void in self.deleted)

    @property
    def valid_by_hand(self) -> bool:
        """The verdict on an added shot."""
        return self.verdict if self.verdict is not None else not self.foul and (not self.added or self.added.valid)

    @property
    def next_board(self) -> Discs | None:
        """The board from which the next shot was played, if the camera saw that shot."""
        return self.next.shot.before if self.next and self.next.shot else None

    @property
    def later_boards(self) -> list[Discs]:
        return self.settled if self.next_board is None else [*self.settled, self.next_board]


@dataclass
class Timeline:
    opening: Play = field(default_factory=lambda: Play(-1))  # holds what came before the first shot
    plays: list[Play] = field(default_factory=list)
    setup: log.Setup = field(default_factory=log.Setup)
    rejudged: Rules | None = None
    names: log.Names = field(default_factory=lambda: log.Names(()))
    swaps: int = 0
    result: log.TypedResult | None = None
    board: Board | None = None
    calibration: int | None = None
    view: int = 0
    palette: dict[Colour, str] = field(default_factory=dict)
    recoloured: dict[int, Colour] = field(default_factory=dict)  # by a person
    gaps: list[Gap] = field(default_factory=list)
    missed_first: int = 0  # turns that went by before the first shot that was seen
    paused: bool = False
    t: float = 0.0

    @property
    def latest(self) -> Play:
        return self.plays[-1] if self.plays else self.opening

    def previous(self, play: Play) -> Play:
        index = self.plays.index(play)
        return self.plays[index - 1] if index else self.opening

    def new_play(self, id_: int, t: float) -> Play:
        return Play(id_, t, board=self.board, calibration=self.calibration, view=self.view, ready_t=t)


def read_timeline(entries: Sequence[Numbered]) -> Timeline:
    timeline = Timeline(recoloured={e.disc: e.colour for _, e in entries if isinstance(e, log.SetColour)})
    colours = _misread_once(entries) | timeline.recoloured
    for id_, entry in entries:
        if isinstance(entry, Shot | Settled | Calibrated | Palette | Gap):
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


def _misread_once(entries: Sequence[Numbered]) -> dict[int, Colour]:
    """The true colour of each disc that was read as another just once."""
    readings: dict[int, list[Colour]] = defaultdict(list)
    for _, entry in entries:
        if isinstance(entry, Shot | Settled):
            for disc in (entry.disc, *entry.before, *entry.after) if isinstance(entry, Shot) else entry.discs:
                readings[disc.id].append(disc.colour)
    votes = {id_: Counter(read).most_common() for id_, read in readings.items() if read.count(read[0]) < len(read)}
    return {id_: usual for id_, ((usual, often), (_, seldom), *_) in votes.items() if often > seldom == 1}


def recolour(discs: Discs, colours: dict[int, Colour]) -> Discs:
    return tuple(d if colours.get(d.id, d.colour) is d.colour else replace(d, colour=colours[d.id]) for d in discs)


def _recoloured(entry: log.Entry, colours: dict[int, Colour]) -> log.Entry:
    if isinstance(entry, Shot):
        (disc,), before, after = (recolour(discs, colours) for discs in ((entry.disc,), entry.before, entry.after))
        return replace(entry, disc=disc, before=before, after=after)
    return Settled(entry.t, recolour(entry.discs, colours)) if isinstance(entry, Settled) else entry


def _observe(timeline: Timeline, id_: int, entry: log.Entry) -> None:
    latest = timeline.latest
    match entry:
        case Shot(t=t, rest_t=end_t):
            if not timeline.paused:
                timeline.plays.append(replace(timeline.new_play(id_, t), shot=entry, ready_t=end_t))
        case Settled(end_t, discs):
            latest.settled.append(discs)
            latest.ready_t = end_t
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
    previous.next_seat = previous.next_seat if play.next_seat is None else play.next_seat
    previous.ends_round = previous.ends_round or play.ends_round
    previous.ends_match |= play.ends_match
