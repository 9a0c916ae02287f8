"""Each call in a few words, and who won each round and why."""

from collections import Counter
from dataclasses import replace

from referee.model.board import Colour, Game
from referee.model.match import JudgedShot, Match, Round, Side
from referee.model.settings import CarromRules, Style
from referee.rules.carrom.stroke import COINS
from referee.text.wording import NO_FOULS_CALLED, listing, plural

_TAKEOUTS = ("", "Takeout", "Double takeout", "Triple takeout")


def with_commentary(match: Match) -> Match:
    def told(round_: Round) -> Round:
        shots = tuple(
            _carrom_shot(shot, round_, match) if match.game is Game.CARROM else _crokinole_shot(shot, match)
            for shot in round_.shots
        )
        return replace(round_, shots=shots, summary=_summary(round_, match) if round_.finished else "")

    return replace(match, rounds=tuple(map(told, match.rounds)))


def _crokinole_shot(shot: JudgedShot, match: Match) -> JudgedShot:
    scorers = [side for side in match.sides if shot.twenties[side.id]]
    given = [side.name for side in scorers if side.id != shot.side]
    reason = f"{shot.reason} That is a 20 for {listing(given)}." if given else shot.reason
    takeout = _TAKEOUTS[min(shot.takeouts, len(_TAKEOUTS) - 1)]
    if not shot.valid:
        headline = "Miss" if match.relaxed or match.practice else "Invalid shot"
    elif len(scorers) > 1:
        headline = "A 20 each"
    elif scorers and takeout and not given:
        headline = f"{takeout} and 20"
    elif scorers:
        headline = "20" if match.practice else f"20 for {scorers[0].name}"
    elif shot.reason == NO_FOULS_CALLED:
        headline = "Played"
    else:
        headline = takeout or ("Hit" if shot.had_to_hit else "Good shot" if not match.practice else "No 20")
    return replace(shot, headline=headline, reason=reason)


def _carrom_shot(shot: JudgedShot, round_: Round, match: Match) -> JudgedShot:
    own = COINS if round_.white is None else (COINS[shot.side != round_.white],)
    down = Counter(shot.pocketed)
    coins = sum(down[coin] for coin in own)
    if not shot.valid:
        headline = "Striker pocketed" if down[Colour.STRIKER] else "Miss" if match.relaxed else "Foul"
    elif shot.covered:
        headline = "Queen covered"
    elif down[Colour.QUEEN]:
        headline = "Queen"
    elif coins:
        headline = plural(coins, "coin")
    else:
        headline = "Opponent's coin" if shot.pocketed else "No coin"
    return replace(shot, headline=headline)


def _wins(side: Side, match: Match) -> str:
    players = sum(seat.side == side.id and bool(seat.name) for seat in match.seats)
    return f"{side.name} {'win' if players > 1 else 'wins'}"


def _summary(round_: Round, match: Match) -> str:
    if match.practice:
        if match.game is Game.CROKINOLE:
            return f"20s: {round_.twenties[0]} of {len(round_.shots)}."
        cleared = "Cleared the board" if not any(round_.coins_left) else f"Pocketed {round_.totals[0]}"
        return f"{cleared} in {plural(len(round_.shots), 'stroke')}."
    best = max(round_.totals)
    leaders = [side for side in match.sides if round_.totals[side.id] == best]
    totals = " to ".join(map(str, sorted(round_.totals, reverse=True)))
    rules = match.rules
    if round_.partial:
        return "This scores nothing until you confirm it."
    if isinstance(rules, CarromRules):
        if len(leaders) > 1:
            return "The board is tied."
        wins = f"{_wins(leaders[0], match)} the board"
        if rules.style is Style.VORTEX:
            return f"{wins}."
        if rules.style is Style.POINTS:
            return f"{wins}, {totals}."
        return f"{wins}: {plural(best, 'point')}{_carrom_reason(round_, leaders[0].id, rules)}."
    result = f"{_wins(leaders[0], match)} the round" if len(leaders) == 1 else "The round is tied"
    earned = [(side, points) for side, points in zip(match.sides, round_.awarded, strict=True) if points]
    if len(earned) == 1:
        return f"{result}, {totals}: {plural(earned[0][1], 'point')}."
    if len(set(round_.awarded)) == 1:
        return f"{result}, {totals}: {plural(earned[0][1], 'point') + ' each' if earned else 'no points'}."
    return f"{result}, {totals}: {listing([f'{points} for {side.name}' for side, points in earned])}."


def _carrom_reason(round_: Round, winner: int, rules: CarromRules) -> str:
    if not round_.coins_left or round_.white is None or round_.typed:
        return ""
    points, left = round_.totals[winner], round_.coins_left[1 - winner]
    coins = plural(left, f"{COINS[winner == round_.white]} coin") + " left"
    if round_.shots[-1].side != winner and not round_.doubts:
        return ", since the other side's last stroke lost it"
    if points == left:
        return f", for {coins}"
    if points == left + rules.queen_points and round_.queen == winner:
        return f", for {coins} and the queen"
    return ", the most that a board is worth" if points == rules.board_limit else ""
