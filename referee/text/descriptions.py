"""What a person's action did, in words that can follow "Undo" or "Redo"."""

from collections.abc import Sequence

from referee.model import log
from referee.model.board import Game
from referee.model.match import Match
from referee.model.observed import Shot
from referee.text.wording import clock_time, round_word, shot_word

_PLAIN: dict[type, str] = {
    log.Setup: "the change of rules",
    log.Rejudge: "the change of rules",
    log.Names: "naming the players",
    log.SwapSides: "swapping the names",
    log.CallFoul: "calling a foul on {shot}",
    log.TechnicalFoul: "calling a technical foul",
    log.SetPocketed: "changing what {shot} pocketed",
    log.AddShot: "adding a missed {flick}",
    log.DeleteShot: "deleting {shot}",
    log.CountFlick: "counting {shot}",
    log.TakeAgain: "taking {shot} again",
    log.SetColour: "changing a {disc}'s colour",
    log.AddDisc: "adding a {disc}",
    log.RemoveDisc: "removing a {disc}",
    log.EndRound: "ending {round}",
    log.JoinRounds: "joining two {round_word}s",
    log.ConfirmRound: "confirming {round}",
    log.DismissDoubt: "dismissing a doubt",
    log.SignOff: "signing the match off",
    log.EndMatch: "ending the match",
    log.DiscardWarmUp: "discarding the warm-up",
}
_WAYS_ROUND = {  # taking each, and giving it up
    log.WayRound.NO_FOULS: ("calling no fouls", "leaving fouls to the camera"),
    log.WayRound.COUNT_TWENTIES: ("counting the 20s by hand", "leaving the 20s to the camera"),
    log.WayRound.COUNT_TOTALS: ("counting the totals by hand", "leaving the totals to the camera"),
}


def description(entries: Sequence[log.Entry], members: range, match: Match) -> str:
    """An action in words, for Undo and Redo, such as "adding a 20 for Ann".

    `members` are the ids of its entries, and `entries` number the players as `match` does.
    """
    kinds = {type(entries[id_]) for id_ in members}
    if log.Names in kinds and kinds & {log.Setup, log.Rejudge} and log.TypedResult not in kinds:
        return "the change of players and rules"
    if not members:
        return "the last change"
    entry = entries[members[-1]]
    named = getattr(entry, "shot", None)
    shot, round_ = _shot(entries, named, match), _round(members[-1] if named is None else named, match)
    match entry:
        case log.SetVerdict(valid=valid):
            return f"ruling {shot} {'valid' if valid else 'invalid'}"
        case log.SetValue(points=points):
            return f"making a disc worth {points}"
        case log.AddTwenty(side, count):
            twenties = "a 20" if abs(count) == 1 else f"{abs(count)} 20s"
            return f"{'adding' if count > 0 else 'removing'} {twenties} for {_side(side, match)}"
        case log.SetTurn(seat):
            return f"giving {'the turn' if named is None else shot} to {_seat(seat, match)}"
        case log.SetWhite(side):
            return f"giving white to {_side(side, match)}"
        case log.TypedRound(totals):
            return f"typing {_score(totals)} for {round_}"
        case log.TypedResult(score):
            return f"typing the result, {_score(score)}"
        case log.WorkAround(way, on):
            return _WAYS_ROUND[way][0 if on else 1]
        case log.Pause(paused=paused):
            return "the pause" if paused else "resuming play"
    words = {"flick": shot_word(match.game), "disc": "coin" if match.game is Game.CARROM else "disc"}
    said = _PLAIN.get(type(entry), "the last change")
    return said.format(shot=shot, round=round_, round_word=round_word(match.game), **words)


def _score(numbers: Sequence[int]) -> str:
    return "\N{EN DASH}".join(map(str, numbers))


def _side(side: int, match: Match) -> str:
    return match.sides[side].name if side in range(len(match.sides)) else "a side"


def _seat(seat: int, match: Match) -> str:
    if seat not in range(len(match.seats)):
        return "another player"
    return match.seats[seat].name or _side(match.seats[seat].side, match)


def _shot(entries: Sequence[log.Entry], id_: int | None, match: Match) -> str:
    for round_ in match.rounds:
        for number, shot in enumerate(round_.shots, 1):
            if shot.id == id_:
                return f"{shot_word(match.game)} {number} of {_round(id_, match)}"
    seen = entries[id_] if id_ is not None and id_ in range(len(entries)) else None
    word = shot_word(match.game)
    return f"the {word} at {clock_time(seen.t)}" if isinstance(seen, Shot) else f"a {word}"


def _round(id_: int, match: Match) -> str:
    """The round that holds a shot, or that was in play when an entry was logged."""
    holding = [n for n, round_ in enumerate(match.rounds, 1) if id_ in (round_.id, *(s.id for s in round_.shots))]
    begun = [n for n, round_ in enumerate(match.rounds, 1) if round_.id < id_ and round_.shots]
    word = round_word(match.game)
    return f"{word} {(holding or begun)[-1]}" if holding or begun else f"a {word}"
