"""Sorts flicks into rounds: which were shots, whose they were, where one was missed, and where each round ended."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from referee.inference.crokinole.turn_costs import Between, InRound, State, Taken, TurnModel
from referee.inference.shortest_path import Decision, cheapest_path
from referee.log.seats import Seating
from referee.log.timeline import Timeline, Turn
from referee.log.timeline_filter import LONG_WARM_UP, Sifting
from referee.model.observed import Certainty
from referee.model.settings import CrokinoleRules
from referee.text.wording import MAY_BE_NO_SHOT, clock_time, warm_up_left_out

SURE_MARGIN = 2.5  # a choice that wins by less is flagged


def sift(timeline: Timeline, rules: CrokinoleRules, seating: Seating) -> Sifting:
    model = TurnModel(timeline, rules, seating)
    start = Between(None, model.given or 0, first=True)
    return _sifting(model, cheapest_path(start, len(model.flicks), model.choices, model.final_cost))


def _sifting(model: TurnModel, path: list[Decision[State, Taken]]) -> Sifting:
    kept = [index for index, decision in enumerate(path) if decision.choice]
    turns: dict[int, Turn] = {}
    for index, following in zip(kept, [*kept[1:], None], strict=False):
        taken, state = path[index].choice, path[index].state
        if taken is None or taken.side is None or isinstance(state, Between):
            continue
        if following is None:
            going_on, over = model.final_costs(path[-1].state)
            ends_round = over <= going_on
        else:
            ends_round = bool((next_taken := path[following].choice) and next_taken.begins)
        colours, doubtful = model.seating.colours, path[index].margin < SURE_MARGIN
        follows_from_it = index - 1 in kept and path[index - 1].margin <= path[index].margin
        turns[model.flicks[index].play.id] = Turn(
            colour=colours[taken.side],
            missed=taken.missed,
            shots=dict(zip(colours, state.shots, strict=True)),
            discs_each=model.discs_each(state),
            partial=state.starter is None,
            ends_round=ends_round,
            doubts=(MAY_BE_NO_SHOT,) if doubtful and not follows_from_it else (),
            may_be_warm_up=doubtful,
        )
    left_out = [index for index, decision in enumerate(path) if decision.choice is None]
    for index in left_out:
        if neighbour := _to_flag(model, path, index, turns):
            when = clock_time(model.flicks[index].play.t)
            doubt = f"A flick at {when} was left out, since the round adds up without it. If it was a shot, add it."
            turns[neighbour] = replace(turns[neighbour], doubts=(*turns[neighbour].doubts, doubt))
    first = path[kept[0]].choice if kept else None
    ids = frozenset(model.flicks[index].play.id for index in left_out)
    return Sifting(ids, turns, first.missed if first else 0, tuple(_long_warm_ups(model, path)))


def _long_warm_ups(model: TurnModel, path: list[Decision[State, Taken]]) -> Iterator[str]:
    """Much that both sides flicked might have been play that the camera made a muddle of, so a person is told."""
    for left_out, run in groupby(zip(path, model.flicks, strict=True), lambda each: each[0].choice is None):
        shots = [shot for _, flick in run if (shot := flick.play.shot) and shot.certainty is not Certainty.POSSIBLE]
        if left_out and len(shots) >= LONG_WARM_UP and len({shot.disc.colour for shot in shots}) > 1:
            yield warm_up_left_out(shots[0].t, shots[-1].rest_t, len(shots))


def _to_flag(model: TurnModel, path: list[Decision[State, Taken]], index: int, turns: dict[int, Turn]) -> int | None:
    """The id of the shot that should say that a flick was left out, if a person should know."""
    flick, state = model.flicks[index], path[index].state
    earlier = next((f.play.id for f in reversed(model.flicks[:index]) if f.play.id in turns), None)
    later = next((f.play.id for f in model.flicks[index:] if f.play.id in turns), None)
    if flick.play.shot and flick.play.shot.certainty is Certainty.POSSIBLE:
        doubtful = path[index].margin < SURE_MARGIN and later is not None
    else:
        doubtful = path[index].margin < SURE_MARGIN or isinstance(state, InRound)
    if not doubtful:
        return None
    on_its_board = earlier is not None and flick.before and isinstance(state, Between)
    return earlier if later is None or on_its_board else later
