"""From the match log to the judged match. Undo, recovery and judging again are all this one replay."""

from collections.abc import Sequence
from dataclasses import replace

from referee import log
from referee.carrom.judge import CarromJudge
from referee.crokinole.judge import CrokinoleJudge
from referee.history import Numbered, history
from referee.lineup import lineup
from referee.match import Match, Now, Round
from referee.observed import Shot
from referee.rules import DEFAULT_RULES, CarromRules, CrokinoleRules, Rules, Style
from referee.script import Script, read_script
from referee.wording import clock_time

MOST_GAPS_LISTED = 5
_BOARD_CORRECTIONS = (log.AddDisc, log.RemoveDisc, log.SetColour, log.SetVerdict)


def replay(entries: Sequence[log.Entry]) -> Match:
    """Judge a log. A correction that names nothing in it is ignored."""
    past = history(entries)
    match = _flag_changed_verdicts(_judged(read_script(past.standing)), past.standing)
    return replace(match, can_undo=past.can_undo, can_redo=past.can_redo)


def _judge(script: Script, rules: Rules) -> CrokinoleJudge | CarromJudge:
    return CrokinoleJudge(script, rules) if isinstance(rules, CrokinoleRules) else CarromJudge(script, rules)


def _judged(script: Script) -> Match:
    game = script.board.game if script.board else script.setup.rules.game if script.setup.rules else None
    if game is None:
        return Match(t=script.t, now=Now(paused=script.paused))
    warnings = []
    rules = script.setup.rules or DEFAULT_RULES[game]
    if rules.game is not game:
        warnings.append(f"The {rules.name} rules are not for {game}, so {DEFAULT_RULES[game].name} are used.")
        rules = DEFAULT_RULES[game]
    if script.rejudged and script.rejudged.game is game and script.rejudged != rules:
        _keep_as_played(script, rules)
        rules = script.rejudged
    judge = _judge(script, rules)
    rounds: list[Round] = []
    finished, next_match_at, score = script.opening.ends_match, None, judge.zeros
    for round_ in judge.rounds():
        if finished:
            next_match_at = round_.id
            break
        rounds.append(round_)
        score = judge.score
        finished = judge.ended or (round_.finished and _decided(rules, len(rounds), score))
    finished = finished or judge.ended
    twenties = tuple(sum(round_.twenties[side] for round_ in rounds) for side in judge.sides)
    if script.result:
        score = judge.for_each_side(script.result.score)
        twenties = judge.for_each_side(script.result.twenties or twenties)
    now = judge.now(len(rounds) - bool(judge.shots))
    if finished:
        now = Now(len(rounds), discs=now.discs, left=judge.zeros, paused=now.paused, dues=now.dues)
    in_play = rounds[-1].twenties if rounds and not rounds[-1].finished else judge.zeros
    warnings += judge.warnings()
    sides, seats = lineup(script, judge.seating, [judge.colour(side) for side in judge.sides])
    return Match(
        game=game,
        rules=rules,
        board=script.board,
        calibration=script.calibration,
        palette=tuple(script.palette.items()),
        t=script.t,
        discs_each=judge.discs_each,
        sides=sides,
        seats=seats,
        rounds=tuple(rounds),
        score=score,
        twenties=twenties,
        finished=finished,
        winner=score.index(max(score)) if finished and score.count(max(score)) == 1 else None,
        now=replace(now, twenties=in_play),
        warnings=(*warnings, *_warnings(script, rounds, "Round" if isinstance(rules, CrokinoleRules) else "Board")),
        next_match_at=next_match_at,
    )


def _decided(rules: Rules, rounds_played: int, score: tuple[int, ...]) -> bool:
    level = score.count(max(score)) > 1
    if 0 < rules.rounds <= rounds_played:
        return not (level and isinstance(rules, CarromRules) and rules.style is Style.ICF)
    return 0 < rules.target <= max(score) and not (level and (isinstance(rules, CarromRules) or rules.play_on_level))


def _keep_as_played(script: Script, played: Rules) -> None:
    """Fix the discs and the ends of rounds, and excuse whatever was right by the rules of the day."""
    judge = _judge(script, played)
    rounds = list(judge.rounds())
    plays = {play.id: play for play in script.plays}
    for round_ in rounds:
        for shot in round_.shots:
            play = plays[shot.id]
            play.ends_round = round_.finished and shot is round_.shots[-1]
            play.excused = not shot.unsure and not (play.ends_round and round_.doubts)
    script.setup = replace(script.setup, discs=judge.discs_each)


def _flag_changed_verdicts(match: Match, entries: Sequence[Numbered]) -> Match:
    """A correction to an earlier board may change the verdicts that were already given on later shots."""
    late, latest_shot = set(), -1
    for id_, entry in entries:
        if isinstance(entry, Shot):
            latest_shot = id_
        elif isinstance(entry, _BOARD_CORRECTIONS) and entry.shot is not None and entry.shot < latest_shot:
            late.add(id_)
    if not late:
        return match
    given = {shot.id: shot.valid for shot in _judged(read_script([e for e in entries if e[0] not in late])).shots}
    doubt = "A correction to an earlier shot changed this verdict."

    def flagged(round_: Round) -> Round:
        changed = {
            s.id for s in round_.shots if s.id < max(late) and not s.corrected and given.get(s.id) == (not s.valid)
        }
        return replace(
            round_, shots=tuple(replace(s, doubts=(*s.doubts, doubt)) if s.id in changed else s for s in round_.shots)
        )

    return replace(match, rounds=tuple(map(flagged, match.rounds)))


def _warnings(script: Script, rounds: Sequence[Round], round_word: str) -> list[str]:
    warnings = [f"From {clock_time(g.t)} to {clock_time(g.end_t)}: {g.cause}" for g in script.gaps[:MOST_GAPS_LISTED]]
    if len(script.gaps) > MOST_GAPS_LISTED:
        warnings.append(f"The view was lost {len(script.gaps)} times in all.")
    for number, round_ in enumerate(rounds, 1):
        partial = ["Its start was not seen, so it awards nothing until it is confirmed."] * round_.partial
        warnings += (f"{round_word} {number}: {doubt}" for doubt in (*partial, *round_.doubts))
    return warnings
