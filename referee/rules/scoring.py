"""Runs a judge through a timeline, and adds its rounds up to a match."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Any

from referee.log.seats import Seating
from referee.log.timeline import Timeline
from referee.model.log import Ending
from referee.model.match import Match, Now, Round
from referee.model.settings import CrokinoleRules, Rules, decided
from referee.rules.carrom.judge import CarromJudge
from referee.rules.crokinole.judge import CrokinoleJudge
from referee.rules.judge import Judge
from referee.rules.lineup import lineup
from referee.rules.solo import CarromPractice, CrokinolePractice
from referee.text import wording

Seatings = Sequence[tuple[Rules, Seating]]  # under the rules of the day, then under any that it is judged again by

MOST_GAPS_LISTED = 5


def judge_match(timeline: Timeline, seatings: Seatings) -> Match:
    """The match that a timeline holds, once the findings of the smoother have been applied to it."""
    rules, seating = seatings[-1]
    practice = timeline.setup.players == 1
    if len(seatings) > 1:
        _keep_as_played(timeline, _judge(timeline, *seatings[0]))
    judge = _judge(timeline, rules, seating)
    rounds: list[Round] = []
    finished, next_match_at, score = timeline.opening.ends_match, None, judge.zeros
    for round_ in judge.rounds():
        if finished:
            next_match_at = round_.id
            break
        rounds.append(round_)
        score = judge.score
        played = sum(wording.MAY_BE_WARM_UP not in each.doubts for each in rounds)
        finished = judge.ended or (round_.finished and not practice and decided(rules, played, score))
    finished = finished or judge.ended
    twenties = tuple(sum(round_.twenties[side] for round_ in rounds) for side in judge.sides)
    if timeline.result:
        score = judge.for_each_side(timeline.result.score)
        twenties = judge.for_each_side(timeline.result.twenties or twenties)
    now = judge.now(len(rounds) - bool(judge.shots))
    if finished:
        now = Now(len(rounds), discs=now.discs, left=judge.zeros, paused=now.paused, dues=now.dues)
    sides, seats = lineup(timeline, judge.seating, rounds[-1].colours if rounds else judge.colours(), rounds)
    ending = timeline.result.ending if timeline.result else Ending.PLAYED
    won = finished and score.count(max(score)) == 1 and ending is not Ending.ABANDONED and not practice
    until_t = next((play.t for play in timeline.plays if play.id == next_match_at), inf)
    return Match(
        game=rules.game,
        rules=rules,
        board=timeline.board,
        calibration=timeline.calibration,
        palette=tuple(timeline.palette.items()),
        t=timeline.t,
        discs_each=judge.discs_each,
        sides=sides,
        seats=seats,
        places=seating.places,
        relaxed=timeline.setup.relaxed,
        practice=practice,
        drill=timeline.setup.drill if practice else None,
        rounds=tuple(rounds),
        score=score,
        twenties=twenties,
        finished=finished,
        ending=ending,
        winner=score.index(max(score)) if won else None,
        now=replace(now, twenties=rounds[-1].twenties if rounds and not rounds[-1].finished else judge.zeros),
        warnings=(*judge.warnings(), *_warnings(timeline, rules, rounds)),
        doubts=judge.doubts.of_match({shot.id for round_ in rounds for shot in round_.shots}, until_t),
        next_match_at=next_match_at,
    )


def _judge(timeline: Timeline, rules: Rules, seating: Seating) -> Judge[Any]:
    alone = timeline.setup.players == 1
    if isinstance(rules, CrokinoleRules):
        return (CrokinolePractice if alone else CrokinoleJudge)(timeline, rules, seating.fresh())
    return (CarromPractice if alone else CarromJudge)(timeline, rules, seating.fresh())


def _keep_as_played(timeline: Timeline, judge: Judge[Any]) -> None:
    """Fix the discs and the ends of rounds, and excuse whatever was right by the rules of the day."""
    rounds = list(judge.rounds())
    plays = {play.id: play for play in timeline.plays}
    for round_ in rounds:
        for shot in round_.shots:
            play = plays[shot.id]
            play.ends_round = round_.finished and shot is round_.shots[-1]
            play.right_as_played = not shot.unsure and not (play.ends_round and round_.doubts)
    timeline.setup = replace(timeline.setup, discs=judge.discs_each)


def _warnings(timeline: Timeline, rules: Rules, rounds: Sequence[Round]) -> list[str]:
    warnings = []
    if (chosen := timeline.setup.rules) and chosen.game is not rules.game:
        warnings.append(f"This is {rules.game}, so the {chosen.name} rules were set aside for {rules.name}.")
    gaps = [gap for gap in timeline.gaps if not gap.is_replay]
    for gap in gaps[:MOST_GAPS_LISTED]:
        warnings.append(f"From {wording.clock_time(gap.t)} to {wording.clock_time(gap.end_t)}: {gap.cause}")
    if len(gaps) > MOST_GAPS_LISTED:
        warnings.append(f"The view was lost {len(gaps)} times in all.")
    if replays := [wording.clock_time(gap.t) for gap in timeline.gaps if gap.is_replay]:
        skipped = "A replay was" if len(replays) == 1 else "Replays were"
        warnings.append(f"{skipped} skipped at {wording.listing(replays)}.")
    for number, round_ in enumerate(rounds, 1):
        late = round_.partial and wording.MAY_BE_WARM_UP not in round_.doubts
        for doubt in (wording.JOINED_LATE, *round_.doubts) if late else round_.doubts:
            warnings.append(f"{wording.round_word(rules.game).capitalize()} {number}: {doubt}")
    return warnings
