"""Scores that people type: what the rules make possible, and what a board that was counted by hand is worth."""

from collections.abc import Sequence

from referee.model.log import Ending, TypedResult, TypedRound
from referee.model.match import Match
from referee.model.refusal import Refusal, need
from referee.model.settings import CarromRules, CrokinoleRules, Rules, Scoring, Style, decided
from referee.rules.carrom import icf
from referee.rules.carrom.points import WORTH
from referee.rules.carrom.stroke import COINS_EACH
from referee.rules.crokinole.rounds import LONG_ROUND
from referee.rules.crokinole.zones import RING_POINTS, TWENTY

STEP = RING_POINTS[-1]  # every crokinole total is a multiple of this
ROUND_POINTS = 2
MOST_CLAIMED = 2  # a point for the striker, and one for an improper stroke
LONGEST_GAME = 99  # rounds, where neither the rules nor the score tell


def carrom_totals(match: Match, coins_left: Sequence[int], queen: int | None) -> tuple[int, ...]:
    """The next board's totals, from each side's coins on the board at its end and the side that covered the queen."""
    rules = match.rules
    if not isinstance(rules, CarromRules) or rules.style is Style.POINTS:
        raise Refusal("Under these rules, type each side's total.")
    in_range = len(coins_left) == len(match.sides) and all(0 <= left <= COINS_EACH for left in coins_left)
    need(in_range, f"Give each side's coins left, from 0 to {COINS_EACH}.")
    need(len(set(coins_left)) > 1, "The winner of a board has fewer coins left than the loser.")
    return icf.as_it_stands(tuple(coins_left), queen, match.score, rules)


def forfeit_score(rules: Rules, winner: int, sides: int = 2) -> tuple[int, ...]:
    """The score of a game that was won without play: every round, or the target."""
    two_points = isinstance(rules, CrokinoleRules) and rules.scoring is Scoring.TWO_POINTS
    points = rules.target or (ROUND_POINTS * rules.rounds if two_points else 0) or 1
    return tuple(points if side == winner else 0 for side in range(sides))


def check_round(typed: TypedRound, match: Match, rules: Rules) -> None:
    totals = typed.totals
    if isinstance(rules, CrokinoleRules):
        discs = match.discs_each or LONG_ROUND
        need(
            all(total % STEP == 0 for total in totals),
            f"Discs are worth 5, 10, 15 or 20, so a total ends in 0 or {STEP}.",
        )
        need(max(totals) <= TWENTY * discs, f"{discs} discs make {TWENTY * discs} at most.")
        for total, twenties in zip(totals, typed.twenties, strict=False):
            need(
                TWENTY * twenties <= total, f"A total includes its 20s, and {twenties} of them make more than {total}."
            )
            most = TWENTY * twenties + RING_POINTS[0] * (discs - twenties)
            need(total <= most, f"A total of {total} from {discs} discs needs more than {twenties} 20s.")
        return
    need(not any(typed.twenties), "Carrom has no 20s.")
    if rules.style is not Style.POINTS:
        need(sum(total > 0 for total in totals) == 1, "The winner of a board scores, and the loser does not.")
    most = _most_in_a_round(rules, match)
    need(sum(totals) <= most, f"A board is worth {most} at most.")


def check_result(typed: TypedResult, match: Match, rules: Rules) -> None:
    score = typed.score
    level = score.count(max(score)) > 1
    if typed.ending is Ending.FORFEIT:
        need(not level, "Give the side that won by forfeit the higher score.")
        most = max(forfeit_score(rules, 0)[0], rules.rounds * _most_in_a_round(rules, match))
        need(max(score) <= most or not rules.rounds + rules.target, f"A forfeit gives {most} points at most.")
    elif _two_points(rules):
        _check_two_points(score, typed.ending is Ending.PLAYED, rules)
    else:
        _check_points(score, typed.ending is Ending.PLAYED, match, rules)
    need(any(score) or typed.ending is not Ending.EARLY, "A game with no points is abandoned, not ended early.")
    if isinstance(rules, CarromRules):
        need(not any(typed.twenties), "Carrom has no 20s.")
        return
    played = (sum(score) // ROUND_POINTS if _two_points(rules) else rules.rounds) or rules.rounds or LONGEST_GAME
    if typed.ending is not Ending.PLAYED:
        played += 1  # it may have stopped in the middle of a round
    most = played * (match.discs_each or LONG_ROUND)
    need(max(typed.twenties, default=0) <= most, f"A side shoots {most} discs at most, so it can't have more 20s.")


def _two_points(rules: Rules) -> bool:
    return isinstance(rules, CrokinoleRules) and rules.scoring is Scoring.TWO_POINTS and rules.sides == 2


def _most_in_a_round(rules: Rules, match: Match) -> int:
    """What one side can be awarded."""
    if isinstance(rules, CrokinoleRules):
        if rules.scoring is Scoring.TWO_POINTS:
            return ROUND_POINTS
        opponents = rules.sides - 1 if rules.scoring is Scoring.DIFFERENCE else 1
        return TWENTY * (match.discs_each or LONG_ROUND) * opponents
    if rules.style is Style.POINTS:
        return COINS_EACH * sum(WORTH.values()) + rules.queen_points
    if rules.style is Style.VORTEX:
        return 1
    return rules.board_limit or COINS_EACH + rules.queen_points + (MOST_CLAIMED if rules.striker_point else 0)


_UNFINISHED = "If the game was not played out, say that it ended early, was forfeited or was abandoned."


def _check_two_points(score: tuple[int, ...], played_out: bool, rules: Rules) -> None:
    rounds, odd = divmod(sum(score), ROUND_POINTS)
    if rules.rounds:
        adds_up = (
            f"{rules.rounds} rounds give {ROUND_POINTS * rules.rounds} points in all, and these add up to {sum(score)}."
        )
        need(rounds + odd <= rules.rounds, adds_up)
        need(not played_out or rules.target or rounds == rules.rounds, f"{adds_up} {_UNFINISHED}")
    need(not odd, "Each round gives 2 points, so the scores add up to an even number.")
    if not decided(rules, rounds, score):
        endless = not (rules.rounds or rules.target)
        need(not played_out or (endless and rounds), f"{_undecided(score, rules)} {_UNFINISHED}")
        return
    earlier = ((score[0] - last, score[1] - (ROUND_POINTS - last)) for last in range(ROUND_POINTS + 1))
    possible = any(min(before) >= 0 and not decided(rules, rounds - 1, before) for before in earlier)
    need(possible, f"A race to {rules.target} is over before that score.")


def _check_points(score: tuple[int, ...], played_out: bool, match: Match, rules: Rules) -> None:
    most, (best, second) = _most_in_a_round(rules, match), sorted((*score, 0), reverse=True)[:2]
    if isinstance(rules, CrokinoleRules):
        one_scores = rules.scoring is Scoring.DIFFERENCE and rules.sides == 2
        if rules.scoring is not Scoring.TWO_POINTS:
            need(all(points % STEP == 0 for points in score), f"Under these rules a score ends in 0 or {STEP}.")
    else:
        one_scores = rules.style is not Style.POINTS
    if rules.rounds:
        shared = one_scores or isinstance(rules, CarromRules)
        need(
            (sum(score) if shared else best) <= rules.rounds * most,
            f"A game gives {rules.rounds * most} points at most.",
        )
    if 0 < rules.target <= best:
        went_on_level = second >= rules.target and not one_scores
        possible = (best - most < rules.target and second < rules.target) or (went_on_level and best - second <= most)
        need(possible, f"A game to {rules.target} is over before that score.")
    if played_out and (rules.rounds or rules.target):
        need(decided(rules, rules.rounds, score), f"{_undecided(score, rules)} {_UNFINISHED}")
        if isinstance(rules, CarromRules) and not 0 < rules.target <= best:
            need(sum(score) >= rules.rounds, f"Each board gives at least 1 point. {_UNFINISHED}")


def _undecided(score: tuple[int, ...], rules: Rules) -> str:
    if not any(score):
        return "Nobody has scored."
    if max(score) < rules.target and not rules.rounds:
        return f"Nobody has reached {rules.target}."
    return "Under these rules, play goes on while the scores are level."
