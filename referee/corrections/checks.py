"""Refuses a person's entry that makes no sense, before it is logged."""

from collections.abc import Iterable
from math import hypot

from referee.corrections.sign_off import result_of
from referee.model import log
from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Game
from referee.model.match import Match, Round
from referee.model.names import name_key
from referee.model.refusal import Refusal, need
from referee.model.settings import Rules, player_counts
from referee.rules import typed
from referee.rules.carrom.stroke import COINS, COINS_EACH
from referee.rules.crokinole.rounds import LONG_ROUND, SHORT_ROUND
from referee.rules.crokinole.zones import RING_POINTS, TWENTY
from referee.rules.doubts import SAME_MOMENT_S
from referee.text.wording import plural

MOST_DISCS = 24  # for each side; twice the most that any rule set has
MOST_POINTS = 9999
MOST_PLAYERS = 4
LONGEST_NAME = 60
_CROKINOLE_ONLY = (log.SetValue, log.AddTwenty)
_CARROM_ONLY = (log.SetPocketed, log.SetWhite, log.TechnicalFoul)
MOST_DRILL_PIECES = 72  # every disc of three sides
_NEED_A_SHOT = (log.AddTwenty, log.EndRound, log.DiscardWarmUp)


def check(entry: log.Entry, match: Match) -> None:
    """Raise `Refusal` unless `entry` can follow the log that gave `match`."""
    match entry:
        case log.Setup(rules, players, discs, relaxed, drill):
            need(drill is None or len(drill.pieces) <= MOST_DRILL_PIECES, "That drill has too many pieces.")
            _check_rules(rules or match.rules, players, relaxed, match)
            need(discs is None or 0 < discs <= MOST_DISCS, f"Give from 1 to {MOST_DISCS} discs for each side.")
        case log.Rejudge(rules):
            _check_rules(rules, len(match.seats) if match.rounds else None, match.relaxed, match)
        case log.Names(names, bearings_deg):
            named = [name_key(name) for name in names if name]
            need(len(names) <= MOST_PLAYERS, f"A board seats {MOST_PLAYERS} players at most.")
            need(len(bearings_deg) in (0, len(names)), "Give each name a seat, or none of them.")
            need(all(abs(bearing) <= 360 for bearing in bearings_deg), "A seat's bearing runs up to 360 degrees.")
            need(all(len(name) <= LONGEST_NAME for name in names), f"A name has {LONGEST_NAME} characters at most.")
            need(len(set(named)) == len(named), "Two players have the same name.")
        case log.Undo():
            need(match.can_undo, "There is nothing to undo.")
        case log.Redo():
            need(match.can_redo, "There is nothing to redo.")
        case log.Action() | log.KeepShot():
            raise Refusal("Only flickref makes that kind of entry.")
        case log.CountFlick(flick):
            need(any(doubt.flick == flick for doubt in match.doubts), "No such flick was left out.")
        case log.DismissDoubt(t, about):  # or two scorers' answers to one question would both count
            stands = any(doubt.kind is about and abs(doubt.t - t) < SAME_MOMENT_S for doubt in match.doubts)
            need(stands, "That doubt has been settled meanwhile, so nothing was changed.")
        case log.SignOff(result):
            need(match.finished, "The match is not over yet.")
            need(result == result_of(match), "The result has changed meanwhile. Look at it again.")
        case log.Pause() | log.SwapSides() | log.WorkAround():
            pass
        case _ if isinstance(entry, log.Correction):
            _check_target(entry, match)
            _check_values(entry, match)


def unlikely(entry: log.Entry, match: Match) -> str:
    """A warning for an entry that is possible, but more often a slip than the truth. Otherwise ""."""
    if isinstance(entry, log.TypedRound) and entry.coins_left and all(entry.coins_left):
        return "Both sides have coins left, so this board was not played out. It would go to the side with fewer."
    if match.game is not Game.CROKINOLE or match.discs_each:
        return ""
    beyond = isinstance(entry, log.TypedRound) and max(entry.totals) > TWENTY * SHORT_ROUND
    if isinstance(entry, log.AddTwenty) and match.rounds:
        had = _round_of(entry.shot, match).twenties[entry.side]
        beyond = had <= SHORT_ROUND < had + entry.count
    return (
        f"That is more than {SHORT_ROUND} discs can score, so you must be playing with {LONG_ROUND}." if beyond else ""
    )


def _round_of(shot: int | None, match: Match) -> Round:
    """The round that holds a shot, or else the latest."""
    holding = (round_ for round_ in match.rounds if shot in (round_.id, *(judged.id for judged in round_.shots)))
    return next(holding, match.rounds[-1])


def check_seated(names: log.Names, match: Match) -> None:
    """Raise `Refusal` if `match` has no seat for one of its names."""
    left_out = {*names.names} - {"", *(seat.name for seat in match.seats)}
    if match.rules and left_out:
        if len(names.names) not in player_counts(match.rules, match.relaxed):
            hint = " Two can play against one in a relaxed game." if 2 in player_counts(match.rules) else ""
            raise Refusal(f"{_who_can_play(match.rules)} You have named {len(names.names)}.{hint}")
        raise Refusal(f"This match is set for {len(match.seats)} players, and you have named {len(names.names)}.")


def _who_can_play(rules: Rules) -> str:
    return f"These rules are for {' or '.join(str(n) for n in player_counts(rules) if n > 1)} players."


def _check_rules(rules: Rules | None, players: int | None, relaxed: bool, match: Match) -> None:
    if rules is None:
        need(players in (None, *range(1, MOST_PLAYERS + 1)), f"A match has from 1 to {MOST_PLAYERS} players.")
        return
    game = match.board.game if match.board else rules.game
    need(rules.game is game, f"Those rules are for {rules.game}, and this is a {game} board.")
    need(players in (None, *player_counts(rules, relaxed)), _who_can_play(rules))


def _check_target(entry: log.Entry, match: Match) -> None:
    need(match.game, "Choose the rules first, or wait until the board is found.")
    wrong_game = _CARROM_ONLY if match.game is Game.CROKINOLE else _CROKINOLE_ONLY
    need(not isinstance(entry, wrong_game), f"That correction is not for {match.game}.")
    named, shots = getattr(entry, "shot", None), {shot.id: shot for shot in match.shots}
    if named is None:
        need(match.rounds or not isinstance(entry, _NEED_A_SHOT), "No shot has been played yet.")
    elif isinstance(entry, log.JoinRounds):
        need(any(round_.id == named for round_ in match.rounds[1:]), "That is not the start of a later round.")
    else:
        need(named in shots or any(round_.id == named for round_ in match.rounds), "There is no such shot.")
    if isinstance(entry, log.SetValue | log.SetColour | log.RemoveDisc):
        latest = match.shots[-1].discs if shots else ()
        discs = (*match.now.discs, *latest) if named is None else shots[named].discs if named in shots else ()
        need(any(disc.id == entry.disc for disc in discs), "There is no such disc on that board.")


def _check_values(entry: log.Entry, match: Match) -> None:
    need(getattr(entry, "seat", None) in (None, *range(len(match.seats))), "There is no such seat.")
    need(getattr(entry, "side", 0) in range(len(match.sides)), "There is no such side.")
    crokinole = match.game is Game.CROKINOLE
    colours = [side.discs for side in match.sides] if crokinole else [*COINS, Colour.QUEEN]
    need(getattr(entry, "colour", colours[0]) in colours, "No disc of that colour is in this game.")
    most = {} if crokinole else {**dict.fromkeys(COINS, COINS_EACH), Colour.QUEEN: 1, Colour.STRIKER: 1}
    pocketed = getattr(entry, "pocketed", ())
    need(all(pocketed.count(c) <= most.get(c, 0) for c in set(pocketed)), "Those pieces can't have been pocketed.")
    match entry:
        case log.SetValue(points=points):
            need(points in (TWENTY, *RING_POINTS, 0), "A disc is worth 20, 15, 10, 5 or 0.")
        case log.AddDisc(at_mm=at_mm):
            edge_mm = (match.board or (CrokinoleBoard() if crokinole else CarromBoard())).edge_mm
            on_board = hypot(*at_mm) <= edge_mm if crokinole else all(abs(mm) <= edge_mm for mm in at_mm)
            need(on_board, "That place is off the board.")
        case log.AddTwenty(side, count, shot):
            need(0 < abs(count) <= MOST_DISCS, f"Add or remove from 1 to {MOST_DISCS} twenties.")
            twenties, discs = _round_of(shot, match).twenties[side] + count, match.discs_each or LONG_ROUND
            need(twenties >= 0, "There is no 20 to remove.")
            need(count < 0 or twenties <= discs, f"A side has {plural(discs, 'disc')}, so it can't have more 20s.")
        case log.TakeAgain(shot):
            need(not match.now.retaking, "A shot is being taken again already.")
            need(match.shots and shot == match.shots[-1].id, "Only the latest shot can be taken again.")
        case log.AddShot(t=t):
            need(t is None or 0 <= t < float("inf"), "That is not a time in the match.")
        case log.TypedRound(points, twenties) | log.TypedResult(points, twenties):
            need(not match.practice, "A score needs two sides. One player can only practise.")
            need(len(points) == len(match.sides) and len(twenties) in (0, len(points)), "Give a number for each side.")
            need(_in_range((*points, *twenties)), f"Scores and 20s run from 0 to {MOST_POINTS}.")
    if isinstance(entry, log.TypedRound) and match.rules:
        need(
            entry.shot is not None or not match.finished, "The match is over. Choose the round whose totals are wrong."
        )
        counted = len(entry.coins_left) in (0, len(match.sides)) and _in_range(entry.coins_left, COINS_EACH)
        need(counted, f"Give each side's coins left, from 0 to {COINS_EACH}.")
        need(entry.queen in (None, *range(len(match.sides))), "There is no such side.")
        sets = sorted(side.discs or "" for side in match.sides)
        need(not entry.colours or sorted(entry.colours) == sets, "Give each side one of this game's colours.")
        typed.check_round(entry, match, match.rules)
    elif isinstance(entry, log.TypedResult) and match.rules:
        typed.check_result(entry, match, match.rules)


def _in_range(numbers: Iterable[int], most: int = MOST_POINTS) -> bool:
    return all(0 <= number <= most for number in numbers)
