"""Each doubt as the question that a player would ask, with the corrections that each answer stands for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import hypot

from referee.model import log
from referee.model.board import Colour, CrokinoleBoard, Game
from referee.model.doubt import Doubt, DoubtKind, Topic
from referee.model.match import JudgedShot, Match
from referee.model.settings import Offence
from referee.rules.carrom.stroke import COINS
from referee.text.wording import CLOCK_RAN_OUT, PLAYED_ON, START_IN_DOUBT, listing, shot_word


@dataclass(frozen=True)
class Answer:
    label: str
    changes: tuple[log.Entry, ...] = ()  # none if the referee has it so already


@dataclass(frozen=True)
class DoubtQuestion:
    doubt: Doubt
    text: str
    answers: tuple[Answer, ...]  # the likeliest first

    def entries(self, answer: Answer) -> tuple[log.Entry, ...]:
        """What to log, as one action, for an answer."""
        return log.DismissDoubt(self.doubt.t, self.doubt.kind, self.doubt.shot), *answer.changes


def questions(match: Match, doubts: Iterable[Doubt]) -> list[DoubtQuestion]:
    """In order of time, and of one shot's the hole first. Doubts that come to the same question are asked once."""
    asked: dict[tuple[float, str], DoubtQuestion] = {}
    for doubt in sorted(doubts, key=lambda doubt: (doubt.t, list(Topic).index(doubt.topic))):
        text, answers = _question(doubt, match)
        asked.setdefault((doubt.t, text), DoubtQuestion(doubt, text, tuple(answers)))
    return list(asked.values())


def _question(doubt: Doubt, match: Match) -> tuple[str, Iterable[Answer]]:
    shot = next((shot for shot in match.shots if shot.id == doubt.shot), None)
    carrom, topic = match.game is Game.CARROM, doubt.topic
    word = shot_word(match.game)
    if doubt.kind is DoubtKind.FALSE_SHOT and shot:
        return f"Was this a {word}?", (Answer("Yes"), Answer("No", (log.DeleteShot(shot.id),)))
    if doubt.flick is not None:
        return f"Was this a {word}?", (Answer("No"), Answer("Yes", (log.CountFlick(doubt.flick),)))
    if topic is Topic.SHOT:
        missed = list(_missed(doubt, match))
        likely = doubt.kind is DoubtKind.MISSED_SHOT
        return f"Was a {word} missed?", (*missed, Answer("No")) if likely else (Answer("No"), *missed)
    if topic is Topic.PIECE or shot is None:
        return _piece_question(doubt, shot, carrom)
    if topic is Topic.HOLE and not carrom and (shot.valid or not shot.had_to_hit):
        return "Did a disc go in?", _went_in(shot, match)
    if topic is Topic.POCKET and carrom:
        return "What went down?", _went_down(shot)
    if topic is Topic.PLAYER and len(match.seats) > 1:
        return f"Whose {word} was it?", _played_by(shot, match)
    return _verdict_question(doubt, shot, carrom)


def _went_in(shot: JudgedShot, match: Match) -> list[Answer]:
    board = match.board if isinstance(match.board, CrokinoleBoard) else CrokinoleBoard()
    at_hole = [disc for disc in shot.discs if hypot(*disc.at_mm) < board.hole_radius_mm / 2]

    def answer(label: str, twenties: tuple[int, ...]) -> Answer:
        changes: list[log.Entry] = []
        if not shot.valid and twenties[shot.side]:  # with nothing to hit, a 20 makes the shot valid
            changes.append(log.SetVerdict(shot.id, True))
        for side, (had, wanted) in enumerate(zip(shot.twenties, twenties, strict=True)):
            if wanted > had:  # a disc that seemed to lean into the hole is then in it
                changes += [log.RemoveDisc(disc.id, shot.id) for disc in at_hole if disc.side == side]
            if wanted != had:
                changes.append(log.AddTwenty(side, wanted - had, shot.id))
        return Answer(label, tuple(changes))

    sides = sorted(match.sides, key=lambda side: side.id != shot.side)
    answers = [answer(side.name, tuple(int(each.id == side.id) for each in match.sides)) for side in sides]
    answers.append(answer("None", (0,) * len(sides)))
    if sum(shot.twenties) > 1:
        answers.append(Answer(listing([side.name for side in sides for _ in range(shot.twenties[side.id])])))
    return sorted(answers, key=lambda answer: bool(answer.changes))


def _went_down(shot: JudgedShot) -> list[Answer]:
    """What was read, that without each of its pieces, and that with one more."""
    read = shot.pocketed
    fewer = [read[:place] + read[place + 1 :] for place in range(len(read))]
    lying = {disc.colour for disc in shot.discs} | ({Colour.STRIKER} - set(read))
    more = [(*read, colour) for colour in (*COINS, Colour.STRIKER) if colour in lying]
    others = dict.fromkeys(tuple(sorted(pieces)) for pieces in (*fewer, *more))

    def label(pieces: tuple[Colour, ...]) -> str:
        return listing(pieces).capitalize() or "Nothing"

    return [Answer(label(read)), *(Answer(label(pieces), (log.SetPocketed(shot.id, pieces),)) for pieces in others)]


def _played_by(shot: JudgedShot, match: Match) -> Iterator[Answer]:
    for seat in sorted(match.seats, key=lambda seat: seat.id != shot.seat):
        name = seat.name or match.sides[seat.side].name
        if not seat.name and len(match.seats) > len(match.sides):
            name += f", seat {seat.id + 1}"
        yield Answer(name, () if seat.id == shot.seat else (log.SetTurn(seat.id, shot.id),))
        if seat.id == shot.seat and Offence.WRONG_TURN in shot.suspected:
            yield Answer(f"{name}, out of turn", (log.CallFoul(shot.id, Offence.WRONG_TURN),))


def _missed(doubt: Doubt, match: Match) -> Iterator[Answer]:
    """The ways to add a shot at the time of a doubt."""
    following = next((shot.id for shot in match.shots if shot.t > doubt.t), None)
    ends = [round_.shots[-1] for round_ in match.rounds if round_.finished and round_.shots]
    last = next((shot.id for shot in ends if shot.id == doubt.shot and shot.t <= doubt.t), None)

    def added(label: str, twenty: bool = False, pocketed: tuple[Colour, ...] = ()) -> Answer:
        named = following if last is None else last
        return Answer(label, (log.AddShot(named, None, True, twenty, pocketed, doubt.t, after=last is not None),))

    if match.game is Game.CARROM:
        yield added("Yes, with nothing down")
        yield from (added(f"Yes, with a {coin} down", pocketed=(coin,)) for coin in COINS)
    else:
        yield added("Yes, with no 20")
        yield added("Yes, a 20", twenty=True)


def _piece_question(doubt: Doubt, shot: JudgedShot | None, carrom: bool) -> tuple[str, Iterable[Answer]]:
    if shot is None or len(doubt.discs) != 1 or doubt.discs[0].colour is Colour.STRIKER or doubt.kind is DoubtKind.CALL:
        return "Is the board drawn as it lay?", (Answer("That's right"),)
    [disc], text = doubt.discs, f"Was the ringed {'coin' if carrom else 'disc'} on the board?"
    if any(piece.id == disc.id for piece in shot.discs):
        return text, (Answer("Yes"), Answer("No", (log.RemoveDisc(disc.id, shot.id),)))
    return text, (Answer("No"), Answer("Yes", (log.AddDisc(disc.colour, disc.at_mm, shot.id),)))


def _verdict_question(doubt: Doubt, shot: JudgedShot, carrom: bool) -> tuple[str, Iterable[Answer]]:
    overturn = (log.SetVerdict(shot.id, not shot.valid),)
    if Offence.LATE in shot.suspected and doubt.sentence == CLOCK_RAN_OUT:
        return "Was it too late?", (Answer("No"), Answer("Yes", (log.CallFoul(shot.id, Offence.LATE),)))
    if doubt.sentence == START_IN_DOUBT:
        text = "Was it played from the right place?"
    elif not carrom and doubt.topic in (Topic.FOUL, Topic.HOLE) and doubt.sentence != PLAYED_ON:
        text = "Did it hit an opposing disc?" if shot.had_to_hit else "Did it reach the 15 circle?"
    else:
        valid, invalid = ("It was no foul", "It was a foul") if carrom else ("It was valid", "It was invalid")
        return "Is this call right?", (Answer("That's right"), Answer(invalid if shot.valid else valid, overturn))
    return text, (Answer("Yes" if shot.valid else "No"), Answer("No" if shot.valid else "Yes", overturn))
