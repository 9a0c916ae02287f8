"""What the score bug and the captions say at each moment of a match."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

from flickref.exports.text import shooter
from referee.analysis.practice import practice
from referee.analysis.shots.rates import Rate
from referee.model.board import Colour, Game
from referee.model.match import JudgedShot, Match, Round

CAPTION_S, READING_PER_S = 2.0, 35  # a caption's least time, and how many more letters a second adds
RESULT_S = 3.5
CLEAR_BEFORE_S = 0.3  # a caption goes this long before the next flick
NEW_ROUND_S = 4.0  # the bug turns to a new round this long before its first flick
TAKEOUTS = {2: "Double takeout", 3: "Triple takeout"}


@dataclass(frozen=True)
class Row:
    """One side's line of the score bug."""

    name: str
    colour: str
    score: int
    left: int | None  # discs to shoot, or coins to pocket. None where the start of the round was not seen
    twenties: int | None = None  # in this round; None in carrom
    hammer: bool = False
    queen: bool = False  # this side has covered her


@dataclass(frozen=True)
class Bug:
    heading: str
    rows: tuple[Row, ...]
    note: str = ""
    score_label: str = "Score"


@dataclass(frozen=True)
class Caption:
    shot: int
    from_s: float
    to_s: float
    headline: str
    detail: str = ""
    is_fault: bool = False


def round_word(match: Match) -> str:
    return "Board" if match.game is Game.CARROM else "Round"


def bugs(match: Match) -> list[tuple[float, Bug]]:
    """Each state of the score bug, with the time from which it shows."""
    states: list[tuple[float, Bug]] = []
    for place, round_ in enumerate(match.rounds):
        if round_.shots:
            opens_s = max(states[-1][0] + RESULT_S, round_.shots[0].t - NEW_ROUND_S) if states else -inf
            states.append((min(opens_s, round_.shots[0].t), _bug(match, place, 0)))
            states += [(shot.rest_t, _bug(match, place, played)) for played, shot in enumerate(round_.shots, 1)]
    return sorted(states, key=lambda state: state[0])


def captions(match: Match, end_s: float = inf) -> list[Caption]:
    """The match's captions, in order of time. They never overlap, and are over by `end_s`."""
    listed: list[Caption] = []
    limits = dict(zip((shot.id for shot in match.shots), (s.t - CLEAR_BEFORE_S for s in match.shots[1:]), strict=False))
    for place, round_ in enumerate(match.rounds):
        for shot in round_.shots:
            said = [*_remarks(match, shot), *(_results(match, place) if shot is round_.shots[-1] else ())]
            wanted_s = [CAPTION_S + len(headline + detail) / READING_PER_S for headline, detail, _ in said]
            # Where the next flick comes soon, all are hurried alike.
            share = min(1.0, max(0.0, limits.get(shot.id, end_s) - shot.rest_t) / (sum(wanted_s) or 1))
            t = shot.rest_t
            for words, seconds in zip(said, wanted_s, strict=True):
                listed.append(Caption(shot.id, t, t := t + seconds * share, *words))
    return listed


def _bug(match: Match, place: int, played: int) -> Bug:
    round_ = match.rounds[place]
    shots, is_over = round_.shots[:played], played == len(round_.shots) and round_.finished
    is_final = is_over and match.finished and round_ is match.rounds[-1]
    rows, label = [], "Score"
    for side in match.sides:
        score = match.score[side.id] if is_final else sum(r.awarded[side.id] for r in match.rounds[: place + is_over])
        if match.practice:
            so_far = practice(replace(match, rounds=(*match.rounds[:place], replace(round_, shots=shots))))
            percent = Rate(so_far.made, so_far.tries).percent
            score, label = (so_far.made, "Made") if percent is None else (percent, "%")
        if match.game is Game.CARROM:
            coins = _coins_of(round_, side.id)
            left = _carrom_pieces(round_, played).count(coins) if coins else None
            covered = any(shot.covered and shot.side == side.id for shot in shots)
            colour = dict(match.palette).get(coins, side.colour) if coins else side.colour
            rows.append(Row(side.name, colour, score, left, queen=covered))
        else:
            left = max(0, (match.discs_each or 0) - sum(shot.side == side.id for shot in shots))
            twenties = round_.twenties[side.id] if is_over else sum(s.twenties[side.id] for s in shots if s.twenties)
            known = match.discs_each and not round_.partial
            hammer = round_.hammer == side.id and not is_over
            rows.append(Row(side.name, side.colour, score, left if known else None, twenties, hammer))
    note = ""
    if match.game is Game.CARROM and not any(row.queen for row in rows):
        if Colour.QUEEN in _carrom_pieces(round_, played):
            note = "Queen in play"
        elif any(Colour.QUEEN in shot.pocketed for shot in shots):
            note = "Queen to cover"
    return Bug(
        "Final" if is_final else f"{round_word(match)} {place + 1}",
        tuple(rows),
        note,
        label,
    )


def _coins_of(round_: Round, side: int) -> Colour | None:
    if round_.white is None:
        return None
    return Colour.WHITE if round_.white == side else Colour.BLACK


def _carrom_pieces(round_: Round, played: int) -> list[Colour]:
    first = round_.shots[0]
    if not played and first.observed:
        return [disc.colour for disc in first.observed.before]
    return [disc.colour for disc in round_.shots[max(0, played - 1)].discs]


def _remarks(match: Match, shot: JudgedShot) -> Iterator[tuple[str, str, bool]]:
    doubt = "?" if shot.unsure else ""
    if not shot.valid:
        yield ("Foul" if match.game is Game.CARROM else "Invalid shot") + doubt, shot.reason, True
        return
    words = _carrom_words(shot) if match.game is Game.CARROM else _crokinole_words(match, shot)
    if words:
        yield " + ".join(words) + doubt, "", False


def _crokinole_words(match: Match, shot: JudgedShot) -> list[str]:
    words = [TAKEOUTS.get(shot.takeouts, f"{shot.takeouts} takeouts")] if shot.takeouts > 1 else []
    for side, count in zip(match.sides, shot.twenties, strict=False):
        if count and shot.takeouts == 1 and side.id == shot.side:
            words.append("Takeout")
        if side.id == shot.side:
            words += ["20" if words else f"20 for {shooter(match, shot)}"] * count
        else:
            words += [f"20 for {side.name}"] * count
    return words


def _carrom_words(shot: JudgedShot) -> list[str]:
    words = [f"{shot.own_pocketed} coins"] if shot.own_pocketed > 1 else []
    if shot.covered:
        words.append("Queen covered")
    elif Colour.QUEEN in shot.pocketed:
        words.append("Queen pocketed")
    return words


def _results(match: Match, place: int) -> Iterator[tuple[str, str, bool]]:
    round_, name = match.rounds[place], f"{round_word(match)} {place + 1}"
    if not round_.finished or round_.partial or match.practice:
        return
    best = [side for side in match.sides if round_.totals[side.id] == max(round_.totals)]
    detail = f"{max(round_.totals)} points" if match.game is Game.CARROM else _figures(round_.totals)
    yield (f"{name} to {best[0].name}" if len(best) == 1 else f"{name} is tied"), detail, False
    if match.finished and round_ is match.rounds[-1]:
        headline = "The match is drawn" if match.winner is None else f"Match to {match.sides[match.winner].name}"
        yield headline, _figures(match.score), False


def _figures(numbers: Sequence[int]) -> str:
    return " \N{EN DASH} ".join(map(str, sorted(numbers, reverse=True)))
