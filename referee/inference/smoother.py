"""Picks the likeliest history of a match from the camera's accounts, the count of the pieces and the order of turns.

One search serves both games, and practice. Each has a model of its play, which says what each step of a history
costs. The margins by which the cheapest history wins become the doubts.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import dist
from typing import Any

from referee.inference.accounts import odds_of
from referee.inference.carrom.counting import take_out_the_centre_circle
from referee.inference.carrom.turns import CarromModel
from referee.inference.costs import DEFAULT_COSTS, SURE_MARGIN, Costs
from referee.inference.crokinole.counting import take_out_flickers
from referee.inference.crokinole.late_lifts import forget_discs_out_of_play
from referee.inference.crokinole.turns import CrokinoleModel
from referee.inference.inventory import Inventory
from referee.inference.play_model import PlayModel, Step
from referee.inference.practice import PracticeModel
from referee.inference.shortest_path import cheapest_path
from referee.log.changes import NUDGE_MM, changes
from referee.log.findings import Findings, leave_out
from referee.log.seats import Seating
from referee.log.timeline import Discs, Play, Timeline, copied
from referee.model.doubt import Doubt, DoubtKind, Reason, Topic
from referee.model.observed import Certainty, Change, Unexplained
from referee.model.settings import CrokinoleRules, Rules
from referee.text import wording

LONG_WARM_UP = 4  # flicks; so many might have been play, so a person is told of them
UNEXPLAINED = {
    Change.APPEARED: Reason(Topic.SHOT, "Something came on to the board, but no shot was seen."),
    Change.VANISHED: Reason(Topic.SHOT, "Something left the board, but no shot was seen."),
    Change.MOVED: Reason(Topic.SHOT, "Something moved on the board, but no shot was seen."),
}


def smooth(logged: Timeline, rules: Rules, seating: Seating, costs: Costs = DEFAULT_COSTS) -> Findings:
    """What really happened, as far as can be told. `logged` is left as it is."""
    timeline = copied(logged)
    doubts = _follow_the_pieces(timeline, rules)
    plays = list(timeline.plays)
    model = _model(timeline, rules, seating, costs)
    path = cheapest_path(model, len(plays))
    if lone := _lone_shot(plays, path, costs):
        lone.kept = True
        path = cheapest_path(model, len(plays))
        doubts.append(Doubt(lone.t, DoubtKind.FALSE_SHOT, wording.MAY_BE_NO_SHOT, shots=(lone.id,)))
    doubts += (*_close_choices(plays, path), *_flicks_left_out(plays, path, model))
    warnings = tuple(_long_warm_ups(plays, path))

    turns = model.turns(path)
    for play, step in zip(plays, path, strict=True):
        play.turn = turns.get(play.id)
        if play.shot and step.choice and step.choice.account:
            play.shot = step.choice.account.told(play.shot)
    left_out = frozenset(play.id for play, step in zip(plays, path, strict=True) if step.choice is None)
    leave_out(timeline, left_out)
    doubts += model.take_stock(path)
    doubts += (*_missed_shots(timeline), *_changes_before_play(timeline), *_flicks_dropped_with_replays(timeline))
    first = next((play.turn for play in timeline.plays[:1] if play.turn), None)
    boards = {play.id: (play.shot, play.settled) for play in (timeline.opening, *timeline.plays)}
    return Findings(left_out, turns, boards, first.turns_passed if first else 0, tuple(doubts), warnings)


def _follow_the_pieces(timeline: Timeline, rules: Rules) -> list[Doubt]:
    """Mend the timeline's boards wherever that needs no knowledge of the turns."""
    inventory = Inventory(timeline)
    inventory.settle_colours()
    inventory.join_split_tracks()
    if isinstance(rules, CrokinoleRules):
        take_out_flickers(inventory, real=inventory.find_hidden_discs())
        inventory.save()
        forget_discs_out_of_play(timeline, rules)
    else:
        take_out_the_centre_circle(inventory)
        inventory.find_hidden_discs()
        inventory.save()
    return inventory.doubts


def _model(timeline: Timeline, rules: Rules, seating: Seating, costs: Costs) -> PlayModel[Any]:
    if timeline.setup.players == 1:
        return PracticeModel(timeline, rules, costs)
    if isinstance(rules, CrokinoleRules):
        return CrokinoleModel(timeline, rules, seating, costs)
    return CarromModel(timeline, rules, seating, costs)


def _lone_shot(plays: Sequence[Play], path: Sequence[Step[Any]], costs: Costs) -> Play | None:
    """The one flick that was more likely a shot than not, if nothing was kept. No turns can speak against it."""
    if any(step.choice for step in path):
        return None
    likely = [play for play in plays if play.shot and play.shot.odds is not None and odds_of(play.shot, costs) > 0]
    return likely[0] if len(likely) == 1 else None


def _close_choices(plays: Sequence[Play], path: Sequence[Step[Any]]) -> Iterator[Doubt]:
    """A doubt on each shot that was nearly left out, or nearly read another way."""
    previous = None
    for play, step in zip(plays, path, strict=True):
        taken, rival = step.choice, step.rival
        follows = previous is not None and previous.choice and previous.margin <= step.margin + 1e-9
        previous = step
        if taken is None or play.shot is None:
            continue
        if step.margin < SURE_MARGIN and not follows:
            yield Doubt(play.t, DoubtKind.FALSE_SHOT, wording.MAY_BE_NO_SHOT, (play.shot.disc,), (play.id,))
        if taken.account and taken.account.doubt:
            yield Doubt(play.t, DoubtKind.CALL, taken.account.doubt, shots=(play.id,))
        elif rival and step.rival_margin < SURE_MARGIN:
            if rival.player != taken.player:
                sentence = Reason(Topic.PLAYER, "It may have been another player's shot.")
            elif rival.result != taken.result:
                sentence = wording.UNSURE_RESULT[play.board.game] if play.board else wording.UNSURE_PLACES
            else:
                sentence = wording.UNSURE_PLACES
            in_question = taken.places | rival.places
            discs = tuple(disc for disc in play.shot.after if disc.id in in_question)
            yield Doubt(play.t, DoubtKind.CALL, sentence, discs, (play.id,))


def _flicks_left_out(plays: Sequence[Play], path: Sequence[Step[Any]], model: PlayModel[Any]) -> Iterator[Doubt]:
    """A doubt on each flick that was nearly kept, and on each plain one in the middle of a round."""
    kept = [index for index, step in enumerate(path) if step.choice and plays[index].shot]
    for index, (play, step) in enumerate(zip(plays, path, strict=True)):
        if step.choice or play.shot is None:
            continue
        in_round = model.in_round(step.state)
        if step.margin >= SURE_MARGIN and not (in_round and model.seemed_a_shot(index)):
            continue
        earlier = next((plays[other] for other in reversed(kept) if other < index), None)
        later = next((plays[other] for other in kept if other > index), None)
        changed = changes(play.shot.before, play.shot.after)
        discs = (*changed.gone, *changed.moved())
        if later is None and play.shot.certainty is Certainty.POSSIBLE and not discs and (in_round or earlier):
            continue  # the next shot will tell
        neighbour = earlier if later is None or (earlier and play.shot.before and not in_round) else later
        sentence = wording.flick_left_out(play.t if neighbour else None)
        yield Doubt(play.t, DoubtKind.LEFT_OUT, sentence, discs, (neighbour.id,) if neighbour else (), play.id)


def _long_warm_ups(plays: Sequence[Play], path: Sequence[Step[Any]]) -> Iterator[str]:
    """Many flicks in a row might have been play that the camera made a muddle of, so a person is told."""
    for left_out, run in groupby(zip(path, plays, strict=True), lambda each: each[0].choice is None):
        shots = [play.shot for _, play in run if play.shot and play.shot.certainty is not Certainty.POSSIBLE]
        if left_out and len(shots) >= LONG_WARM_UP:
            yield wording.warm_up_left_out(shots[0].t, shots[-1].rest_t, len(shots))


def _missed_shots(timeline: Timeline) -> Iterator[Doubt]:
    """A doubt for each shot that the boards or the turns show, and the log does not."""
    for previous, play in zip([timeline.opening, *timeline.plays], timeline.plays, strict=False):
        if play.shot and play.turn and play.turn.missed:
            since: Discs = previous.shot.after if previous.shot and not play.turn.begins else ()
            changed = changes(since, play.shot.before)
            idle_from_t = previous.shot.rest_t if previous.shot else previous.t
            t = previous.unexplained[0].t if previous.unexplained else (idle_from_t + play.t) / 2
            discs = (*changed.gone, *changed.new, *changed.moved())
            yield Doubt(t, DoubtKind.MISSED_SHOT, wording.MISSED_BEFORE, discs, (play.id,))


def _flicks_dropped_with_replays(timeline: Timeline) -> Iterator[Doubt]:
    for gap in timeline.gaps:
        for t in gap.flicks_t:
            yield Doubt(
                t, DoubtKind.LEFT_OUT, "A flick was taken for the cut to or from a replay. If it was a shot, add it."
            )


def _changes_before_play(timeline: Timeline) -> Iterator[Doubt]:
    """What changed by itself before the first shot. If a whole round follows, it was only the board being set up."""
    first = timeline.plays[0].turn if timeline.plays else None
    if not timeline.plays or (first and first.partial):
        for each in timeline.opening.unexplained:
            if not _undone(each, timeline.opening.next_board):
                yield Doubt(each.t, DoubtKind.BOARD, UNEXPLAINED[each.change], each.discs)


def _undone(change: Unexplained, board: Discs | None) -> bool:
    """Whether a later board shows that what came was only a flicker, or that what went was only hidden."""
    if board is None or change.change is Change.MOVED:
        return False
    there = [any(dist(disc.at_mm, other.at_mm) < NUDGE_MM for other in board) for disc in change.discs]
    return all(there) if change.change is Change.VANISHED else not any(there)
