"""From the match log to the judged match. Undo, recovery and judging again are all this one replay."""

from collections.abc import Sequence
from dataclasses import replace

from referee import log
from referee.board import Game
from referee.carrom.judge import CarromJudge
from referee.crokinole.judge import CrokinoleJudge
from referee.descriptions import description
from referee.history import Numbered, history
from referee.lineup import lineup
from referee.match import Match, Now, Round, Step
from referee.observed import Shot
from referee.players import Places, latest_places, renumbered
from referee.rules import DEFAULT_RULES, CrokinoleRules, Rules, decided
from referee.seating import Seating, find_seating
from referee.timeline import Timeline, read_timeline
from referee.wording import clock_time

Seatings = Sequence[tuple[Rules, Seating]]  # under the rules of the day, then under any that it is judged again by

MOST_GAPS_LISTED = 5
_BOARD_CORRECTIONS = (log.AddDisc, log.RemoveDisc, log.SetColour, log.SetVerdict)


def replay(entries: Sequence[log.Entry]) -> Match:
    """Judge a log. A correction that names nothing in it is ignored."""
    past = history(entries)
    timeline = read_timeline(past.standing)
    game = timeline.board.game if timeline.board else timeline.setup.rules.game if timeline.setup.rules else None
    if game is None:
        match = Match(t=timeline.t, relaxed=timeline.setup.relaxed, now=Now(paused=timeline.paused))
    else:
        seatings = _seatings(timeline, game, latest_places(entries))
        seating = seatings[-1][1]
        entries = renumbered(entries, past, seating.places, len(seating.seats), seating.sides)
        standing = [(id_, entries[id_]) for id_, _ in past.standing]
        if any(now is not then and now != then for (_, now), (_, then) in zip(standing, past.standing, strict=True)):
            timeline = read_timeline(standing)
        match = _flag_changed_verdicts(_judged(timeline, seatings), standing, seatings)
    undo, redo = (
        Step(ids[-1], description(entries, past.actions[ids[-1]], match)) if ids else None
        for ids in (past.undoable, past.redoable)
    )
    return replace(match, undo=undo, redo=redo, can_undo=undo is not None, can_redo=redo is not None)


def _seatings(timeline: Timeline, game: Game, places: Places) -> Seatings:
    played = timeline.setup.rules if timeline.setup.rules and timeline.setup.rules.game is game else DEFAULT_RULES[game]
    rejudged = timeline.rejudged if timeline.rejudged and timeline.rejudged.game is game else played
    seatings = [(rules, find_seating(timeline, rules)) for rules in dict.fromkeys((played, rejudged))]
    for _, seating in seatings:
        if not seating.places and len(places) == len(seating.seats):  # every shot that was seen has been deleted
            seating.places = places
    return seatings


def _judge(timeline: Timeline, rules: Rules, seating: Seating) -> CrokinoleJudge | CarromJudge:
    if isinstance(rules, CrokinoleRules):
        return CrokinoleJudge(timeline, rules, seating.fresh())
    return CarromJudge(timeline, rules, seating.fresh())


def _judged(timeline: Timeline, seatings: Seatings) -> Match:
    rules, seating = seatings[-1]
    game, warnings = rules.game, []
    if (chosen := timeline.setup.rules) and chosen.game is not game:
        warnings.append(f"The {chosen.name} rules are not for {game}, so {DEFAULT_RULES[game].name} are used.")
    if len(seatings) > 1:
        _keep_as_played(timeline, *seatings[0])
    judge = _judge(timeline, rules, seating)
    rounds: list[Round] = []
    finished, next_match_at, score = timeline.opening.ends_match, None, judge.zeros
    for round_ in judge.rounds():
        if finished:
            next_match_at = round_.id
            break
        rounds.append(round_)
        score = judge.score
        finished = judge.ended or (round_.finished and decided(rules, len(rounds), score))
    finished = finished or judge.ended
    twenties = tuple(sum(round_.twenties[side] for round_ in rounds) for side in judge.sides)
    if timeline.result:
        score = judge.for_each_side(timeline.result.score)
        twenties = judge.for_each_side(timeline.result.twenties or twenties)
    now = judge.now(len(rounds) - bool(judge.shots))
    if finished:
        now = Now(len(rounds), discs=now.discs, left=judge.zeros, paused=now.paused, dues=now.dues)
    in_play = rounds[-1].twenties if rounds and not rounds[-1].finished else judge.zeros
    warnings += judge.warnings()
    sides, seats = lineup(timeline, judge.seating, [judge.colour(side) for side in judge.sides])
    ending = timeline.result.ending if timeline.result else log.Ending.PLAYED
    won = finished and score.count(max(score)) == 1 and ending is not log.Ending.ABANDONED
    return Match(
        game=game,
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
        practice=timeline.setup.players == 1,
        rounds=tuple(rounds),
        score=score,
        twenties=twenties,
        finished=finished,
        ending=ending,
        winner=score.index(max(score)) if won else None,
        now=replace(now, twenties=in_play),
        warnings=(*warnings, *_warnings(timeline, rounds, "Round" if isinstance(rules, CrokinoleRules) else "Board")),
        next_match_at=next_match_at,
    )


def _keep_as_played(timeline: Timeline, played: Rules, seating: Seating) -> None:
    """Fix the discs and the ends of rounds, and excuse whatever was right by the rules of the day."""
    judge = _judge(timeline, played, seating)
    rounds = list(judge.rounds())
    plays = {play.id: play for play in timeline.plays}
    for round_ in rounds:
        for shot in round_.shots:
            play = plays[shot.id]
            play.ends_round = round_.finished and shot is round_.shots[-1]
            play.excused = not shot.unsure and not (play.ends_round and round_.doubts)
    timeline.setup = replace(timeline.setup, discs=judge.discs_each)


def _flag_changed_verdicts(match: Match, entries: Sequence[Numbered], seatings: Seatings) -> Match:
    """A correction to an earlier board may change the verdicts that were already given on later shots."""
    late, latest_shot = set(), -1
    for id_, entry in entries:
        if isinstance(entry, Shot):
            latest_shot = id_
        elif isinstance(entry, _BOARD_CORRECTIONS) and entry.shot is not None and entry.shot < latest_shot:
            late.add(id_)
    if not late:
        return match
    without = _judged(read_timeline([entry for entry in entries if entry[0] not in late]), seatings)
    given = {shot.id: shot.valid for shot in without.shots}
    doubt = "A correction to an earlier shot changed this verdict."

    def flagged(round_: Round) -> Round:
        changed = {
            s.id for s in round_.shots if s.id < max(late) and not s.corrected and given.get(s.id) == (not s.valid)
        }
        return replace(
            round_, shots=tuple(replace(s, doubts=(*s.doubts, doubt)) if s.id in changed else s for s in round_.shots)
        )

    return replace(match, rounds=tuple(map(flagged, match.rounds)))


def _warnings(timeline: Timeline, rounds: Sequence[Round], round_word: str) -> list[str]:
    warnings = [f"From {clock_time(g.t)} to {clock_time(g.end_t)}: {g.cause}" for g in timeline.gaps[:MOST_GAPS_LISTED]]
    if len(timeline.gaps) > MOST_GAPS_LISTED:
        warnings.append(f"The view was lost {len(timeline.gaps)} times in all.")
    for number, round_ in enumerate(rounds, 1):
        partial = ["Its start was not seen, so it awards nothing until it is confirmed."] * round_.partial
        warnings += (f"{round_word} {number}: {doubt}" for doubt in (*partial, *round_.doubts))
    return warnings
