"""How the pages name and colour a match's things. The sentences of a ruling are the referee's."""

from referee.analysis.practice import practice_score
from referee.corrections.track_record import TrackRecord
from referee.model.board import Colour, Game
from referee.model.match import JudgedShot, Match, Now, Piece, Round, Side
from referee.model.settings import RULE_SETS, Rules
from referee.rules.crokinole.rounds import LONG_ROUND
from referee.rules.house_rules import TITLES
from referee.text import wording
from referee.text.colours import CROKINOLE_COLOURS, USUAL_PALETTE, set_names
from referee.text.wording import NO_FOULS_CALLED, plural

CARROM_COLOURS = (Colour.WHITE, Colour.BLACK, Colour.QUEEN)


def place_name(match: Match, number: int) -> str:
    """What a live board is called. In carrom a board is a round of play, so there it is a table."""
    return f"Table {number}" if match.game is Game.CARROM else f"Board {number}"


def round_word(match: Match) -> str:
    return wording.round_word(match.game)


def shot_word(match: Match) -> str:
    return wording.shot_word(match.game)


def round_name(match: Match, number: int) -> str:
    return f"{round_word(match).capitalize()} {number}"


def rules_title(rules: Rules | None) -> str:
    if rules is None:
        return ""
    title, named = TITLES.get(rules.name, rules.name), RULE_SETS.get(rules.name)
    if named and not (rules.rounds or rules.target) and (named.rounds or named.target):
        return f"{title}, with no set end"
    return f"{title}, race to {rules.target}" if named and named.target != rules.target else title


def outcome(match: Match) -> str:
    if match.practice:
        return "Practice is over"
    return "No winner" if match.winner is None else f"{match.sides[match.winner].name} won"


def progress(match: Match) -> str:
    if match.finished:
        return outcome(match)
    if match.rules is None:
        return "No match yet"
    if match.practice:
        return "Practice"
    name = round_name(match, match.now.round)
    return f"{name} of {match.rules.rounds}" if match.rules.rounds >= match.now.round else name


def open_round(match: Match) -> Round | None:
    return match.rounds[-1] if match.rounds and not match.rounds[-1].finished else None


def rounds_finished(match: Match) -> int:
    return sum(round_.finished for round_ in match.rounds)


def most_twenties(match: Match) -> int:
    """For one side, in one round."""
    return match.discs_each or LONG_ROUND


def score(match: Match, side: Side) -> str:
    """A practice's score is its rate."""
    return practice_score(match) if match.practice else str(match.score[side.id])


def seat_name(match: Match, seat_id: int) -> str:
    seat = match.seats[seat_id]
    side_name = match.sides[seat.side].name
    return seat.name or (f"{side_name}, seat {seat_id + 1}" if len(match.seats) > len(match.sides) else side_name)


def sets_of(match: Match) -> tuple[Colour, ...]:
    """The sets that a disc on this board can belong to."""
    if match.game is Game.CARROM:
        return CARROM_COLOURS
    return CROKINOLE_COLOURS if len(match.sides) > 2 or Colour.THIRD in dict(match.palette) else CROKINOLE_COLOURS[:2]


def colour_of(match: Match, colour: Colour) -> str:
    return dict(match.palette).get(colour, USUAL_PALETTE[colour])


def set_name(match: Match, colour: Colour) -> str:
    palette = dict(match.palette)
    if match.game is Game.CARROM:
        return colour.capitalize()
    if colour in palette:
        return set_names(palette, palette)[colour].capitalize()
    return next((side.name for side in match.sides if side.discs == colour), f"{colour.capitalize()} colour")


def side_colour(match: Match, side: Side, when: Round | Now) -> str:
    """As "#rrggbb", the set that a side plays in a round. In carrom it changes from board to board."""
    colour = when.colours[side.id] if when.colours else None
    return colour_of(match, colour) if colour else side.colour


def shot_colour(match: Match, round_: Round, shot: JudgedShot) -> str:
    return side_colour(match, match.sides[shot.side], round_)


def shot_mark(match: Match, shot: JudgedShot) -> tuple[str, str]:
    """A shot's tone and sign. A tick is for success, so a shot that is merely allowed has neither."""
    if not shot.valid:
        return "bad", "\N{MULTIPLICATION X}"
    if match.game is Game.CARROM:
        gained = shot.own_pocketed > 0 or Colour.QUEEN in shot.pocketed
    else:
        own = shot.twenties[shot.side]
        gained = own > 0 or not (match.practice or any(shot.twenties) or shot.reason == NO_FOULS_CALLED)
    return ("good", "\N{CHECK MARK}") if gained else ("", "")


def record(calls: TrackRecord) -> str:
    return f"{plural(calls.calls, 'call')}, {calls.corrected or 'none'} corrected"


def retake(match: Match) -> str:
    """Who is to take a shot again, and what must be done first."""
    return f"{seat_name(match, match.now.seat or 0)} plays again. {match.now.todo}"


def disc_name(match: Match, disc: Piece) -> str:
    name = set_name(match, disc.colour)
    return f"{name} coin" if match.game is Game.CARROM else f"{name} disc, {disc.points} points"


def gap(disc: Piece) -> str:
    if disc.gap_mm is None:
        return ""
    return f"{abs(disc.gap_mm):.1f} mm {'onto' if disc.gap_mm < 0 else 'clear of'} the line, ± {disc.error_mm:.1f} mm"


def spoken(match_id: str, match: Match) -> dict[str, object]:
    """For spoken-caller.js, which says `call` when `shot` grows, and `score` when `ends` does."""
    score = ", ".join(f"{side.name} {match.score[side.id]}" for side in match.sides)
    lead = outcome(match) if match.finished else f"End of the {round_word(match)}"
    ends = [round_ for round_ in match.rounds if round_.finished and not match.practice]
    said = {"match": match_id, "shot": -1, "ends": len(ends) + int(match.finished), "score": f"{lead}. {score}."}
    if not match.shots:
        return said
    shot = match.shots[-1]
    call = f"{shot.headline}. {'' if shot.valid else shot.reason} {shot.todo}"
    cheer = shot.valid and bool(shot.twenties and shot.twenties[shot.side]) and (match.relaxed or match.practice)
    return said | {"shot": shot.id, "call": call, "cheer": cheer}


def is_highlight(shot: JudgedShot) -> bool:
    return any(shot.twenties) or Colour.QUEEN in shot.pocketed
