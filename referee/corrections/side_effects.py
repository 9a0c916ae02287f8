"""What an action does beyond what it names: shots that leave the match, and finished rounds that change.

The referee reads the whole log afresh after each action, so one small fix can tip its reading of other play.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from referee.model import log
from referee.model.match import JudgedShot, Match, Round
from referee.text.wording import clock_time, listing, plural, round_word

MOST_SHOTS_NAMED = 2
# These say who played, or by which rules, so it is their purpose to change the result of any round.
_OF_EVERY_ROUND = log.Setup | log.Rejudge | log.Names | log.SwapSides
_CUTS_A_ROUND = log.EndRound | log.EndMatch | log.DiscardWarmUp
_VOIDS_A_SHOT = log.DeleteShot | log.TakeAgain
_REORDERS_PLAY = _VOIDS_A_SHOT | log.AddShot | log.CountFlick | log.SetTurn | log.JoinRounds | log.DiscardWarmUp


@dataclass(frozen=True)
class SideEffects:
    """The rounds are those of the match before the action."""

    lost: tuple[JudgedShot, ...] = ()
    gained: tuple[JudgedShot, ...] = ()  # flicks that were left out, and would now be shots
    recut: tuple[Round, ...] = ()  # finished rounds that now begin or end elsewhere
    rescored: tuple[tuple[Round, tuple[int, ...]], ...] = ()  # other finished rounds, each with its new totals

    def __len__(self) -> int:
        return len(self.lost) + len(self.gained) + len(self.recut) + len(self.rescored)


def side_effects(before: Match, after: Match, wanted: Sequence[log.Entry]) -> SideEffects:
    """`after` is the match once the entries `wanted` have been logged."""
    dropped = _meant_to_go(before, wanted)
    round_now = {id_: round_ for round_ in after.rounds for id_ in _ids(round_)}
    lost = tuple(shot for shot in before.shots if shot.id not in round_now and shot.id not in dropped)
    if any(isinstance(entry, _OF_EVERY_ROUND) for entry in wanted):
        return SideEffects(lost)
    new_sides = _new_sides(before, after)
    recut, rescored = [], []
    for round_ in (round_ for round_ in before.rounds if round_.finished):
        ids = [id_ for id_ in _ids(round_) if id_ in round_now]
        naming = [entry for entry in wanted if _names(entry, round_, before)]
        if not ids or any(isinstance(entry, _CUTS_A_ROUND | log.JoinRounds) for entry in naming):
            continue
        now = round_now[ids[0]]
        if round_now[ids[-1]] is not now:
            recut.append(round_)
        elif naming:
            continue
        elif not now.finished or _ids(now) != ids:
            recut.append(round_)
        elif (
            totals := tuple(now.totals[side] for side in new_sides)
        ) != round_.totals or now.partial != round_.partial:
            rescored.append((round_, totals))
    return SideEffects(lost, _gained(before, after, wanted), tuple(recut), tuple(rescored))


def pins(match: Match, effects: SideEffects) -> tuple[log.KeepShot | log.DeleteShot, ...]:
    """Entries that hold the rounds touched by these side effects as `match` shows them."""
    changed = (*effects.recut, *(round_ for round_, _ in effects.rescored))
    touched = {shot.id for shot in effects.lost} | {round_.id for round_ in changed}
    return tuple(log.DeleteShot(shot.id) for shot in effects.gained) + tuple(
        log.KeepShot(shot.id, False if shot is not round_.shots[-1] else round_.finished or None)
        for round_ in match.rounds
        if touched.intersection(_ids(round_))
        for shot in round_.shots
    )


def warning(before: Match, after: Match, wanted: Sequence[log.Entry]) -> str:
    """What a person must be told before the action is carried out, or "" if it does only what it names."""
    effects, word = side_effects(before, after, wanted), round_word(before.game)
    said = []
    if effects.lost and after.next_match_at is not None:
        later = plural(len(effects.lost), "later shot")
        said.append(f"The match would be over after {word} {len(after.rounds)}, leaving out {later}.")
    elif effects.lost:
        said.append(f"This takes {_shots(effects.lost, before)} out of the match.")
    elif left_out := [round_ for round_ in before.rounds if round_.id == after.next_match_at and not round_.shots]:
        number = before.rounds.index(left_out[0])
        said.append(f"The match would be over after {word} {number}, leaving out the later {word}s.")
    if effects.gained:
        said.append(f"This brings {_shots(effects.gained, after)} into the match.")
    for round_ in effects.recut:
        said.append(f"This changes where {word} {before.rounds.index(round_) + 1} begins or ends.")
    for round_, totals in effects.rescored:
        number = before.rounds.index(round_) + 1
        said.append(
            f"{word.capitalize()} {number} is over, and would change from {_score(round_.totals)} to {_score(totals)}."
        )
    ending = any(isinstance(entry, log.EndMatch) and entry.shot is None for entry in wanted)
    if (
        ending
        and not before.practice
        and before.rounds
        and not before.rounds[-1].finished
        and after.score != before.score
    ):
        said.append(f"{word.capitalize()} {len(before.rounds)} is not over, and would be scored as it stands.")
    if said and after.score != before.score:
        said.append(f"The score would be {listing([f'{side.name} {after.score[side.id]}' for side in after.sides])}.")
    return " ".join(said)


def _ids(round_: Round) -> list[int]:
    """Those of its shots, or its own if it was only typed in."""
    return [shot.id for shot in round_.shots] or [round_.id]


def _meant_to_go(match: Match, wanted: Sequence[log.Entry]) -> set[int]:
    """The ids of the shots that it is the action's purpose to take out of the match."""
    ids, gone = [shot.id for shot in match.shots], set()
    for entry in wanted:
        if isinstance(entry, _VOIDS_A_SHOT):
            gone.add(entry.shot)
        elif isinstance(entry, log.DiscardWarmUp | log.EndMatch):
            cut = ids.index(entry.shot) + 1 if entry.shot in ids else len(ids)
            gone.update(ids[:cut] if isinstance(entry, log.DiscardWarmUp) else ids[cut:])
    return gone


def _gained(before: Match, after: Match, wanted: Sequence[log.Entry]) -> tuple[JudgedShot, ...]:
    """A change to the order of play may rightly show that a flick was a shot. Nothing else should."""
    if any(isinstance(entry, _REORDERS_PLAY) for entry in wanted):
        return ()
    shown, end = {shot.id for shot in before.shots}, before.next_match_at or inf
    return tuple(shot for shot in after.shots if shot.observed and shot.id not in shown and shot.id < end)


def _names(entry: log.Entry, round_: Round, match: Match) -> bool:
    """Whether the entry is about this finished round. One that names no shot is about the play to come."""
    shot = getattr(entry, "shot", None)
    following = match.rounds[match.rounds.index(round_) + 1 :]
    if isinstance(entry, log.JoinRounds | log.AddShot) and following and shot == following[0].id:
        return True  # it goes between the two
    if isinstance(entry, log.EndRound | log.EndMatch) and shot == _ids(round_)[-1]:
        return False  # it ends there already
    return shot in (round_.id, *_ids(round_))


def _new_sides(before: Match, after: Match) -> list[int]:
    """Each side's number in `after`. Sides count from the first shooter, whom an action can change."""
    sides = len(after.sides)
    side_now = {shot.id: shot.side for shot in after.shots}
    turns = Counter((side_now[shot.id] - shot.side) % sides for shot in before.shots if shot.id in side_now)
    turn = turns.most_common(1)[0][0] if turns else 0
    return [(side + turn) % sides for side in range(len(before.sides))]


def _shots(shots: Sequence[JudgedShot], match: Match) -> str:
    if len(shots) > MOST_SHOTS_NAMED:
        return plural(len(shots), "shot")
    return listing([f"{match.sides[shot.side].name}'s shot at {clock_time(shot.t)}" for shot in shots])


def _score(numbers: Sequence[int]) -> str:
    return "\N{EN DASH}".join(map(str, numbers))
