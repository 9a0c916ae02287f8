"""From what a person asks for to the entries that go in the log: checked, and grouped as one step of Undo."""

from collections.abc import Sequence
from dataclasses import replace

from referee.corrections.checks import check, check_seated
from referee.corrections.side_effects import pins, side_effects
from referee.log.history import History, history
from referee.model import log
from referee.model.board import Game
from referee.model.match import Match
from referee.model.refusal import Refusal
from referee.model.settings import player_counts
from referee.replay import replay, replay_and_renumber
from referee.text.descriptions import description

Entries = tuple[log.Entry, ...]


def prepare(entries: Sequence[log.Entry], *wanted: log.Entry, undoable: bool = True) -> Entries:
    """What to append to `entries`, in one transaction, for one action. It is nothing if the action only repeats one.

    The action's id is `len(entries)`. Raises `Refusal` if an entry makes no sense after those before it.
    """
    past = history(entries)
    if any(isinstance(entry, log.Undo | log.Redo) for entry in wanted):
        if len(wanted) > 1 or not isinstance(step := wanted[0], log.Undo | log.Redo):
            raise Refusal("Undo and Redo can't be combined with another change.")
        return _aimed(step, past)
    if not wanted:
        return ()
    match = before = replay(entries)
    if _is_repeat(entries, past, wanted, before):
        return ()
    header, taken = log.Action(len(wanted), before.places, undoable), list[log.Entry]()
    for entry in wanted:
        check(entry, match)
        taken.append(_in_last_round(entry, match) if isinstance(entry, log.AddShot) else entry)
        match = replay([*entries, header, *taken])
    if any(isinstance(entry, log.Names | log.Setup | log.Rejudge) for entry in wanted):
        standing = (*(entry for _, entry in past.standing), *wanted)
        check_seated(next((e for e in reversed(standing) if isinstance(e, log.Names)), log.Names(())), match)
    return _keeping_the_rest(entries, header, tuple(taken), before, match)


def players_and_rules(entries: Sequence[log.Entry], wanted: log.Setup, names: log.Names | None = None) -> Entries:
    """The changes, for `prepare`, that give a match this set-up and these names.

    Until a round has been played out, the rules are simply set. After that the match is judged again under them, so
    that the players are not flagged for having followed the old ones.
    """
    match, setup = replay(entries), setup_of(entries)
    rules = wanted.rules or match.rules
    played = any(round_.finished and round_.shots for round_ in match.rounds)
    same_seats = rules is not None and len(match.seats) in player_counts(rules, wanted.relaxed)
    wanted = replace(wanted, rules=setup.rules if (played and same_seats) or not wanted.rules else rules)
    changes: list[log.Entry] = [wanted] if wanted != setup else []
    if rules and replay([*entries, *changes]).rules != rules:
        changes.append(log.Rejudge(rules))
    if names is not None:
        changes.append(names)
    return tuple(changes)


def setup_of(entries: Sequence[log.Entry]) -> log.Setup:
    """The set-up that stands, which is not the last one if that was undone."""
    return next((e for _, e in reversed(history(entries).standing) if isinstance(e, log.Setup)), log.Setup())


def describe(entries: Sequence[log.Entry], action: int) -> str:
    """What an action did, in words that can follow "Undo"."""
    match, numbered = replay_and_renumber(entries)
    return description(numbered, history(entries).actions.get(action, range(0)), match)


def _keeping_the_rest(
    entries: Sequence[log.Entry], header: log.Action, taken: Entries, before: Match, after: Match
) -> Entries:
    """The action, led by entries that keep the other shots and rounds as they were shown, if that is needed."""
    action, effects, kept = (header, *taken), side_effects(before, after, taken), dict[int, log.Entry]()
    if any(isinstance(entry, log.Setup | log.Rejudge) for entry in taken):
        return action  # other rules or another number of discs are meant to have the play read afresh
    fewest = len(effects)
    while more := [pin for pin in pins(before, effects) if pin.shot not in kept]:
        kept |= {pin.shot: pin for pin in more}
        pinned = (replace(header, size=len(kept) + len(taken)), *kept.values(), *taken)
        effects = side_effects(before, replay([*entries, *pinned]), taken)
        if len(effects) < fewest:
            action, fewest = pinned, len(effects)
    return action


def _aimed(step: log.Undo | log.Redo, past: History) -> Entries:
    undo = isinstance(step, log.Undo)
    open_to_it = past.undoable if undo else past.redoable
    if step.action is None and open_to_it:
        return (replace(step, action=open_to_it[-1]),)
    if step.action is None:
        raise Refusal("There is nothing to undo." if undo else "There is nothing to redo.")
    if step.action in open_to_it:
        return (step,)
    if step.action in past.actions and (step.action in past.undone) == undo:
        return ()
    raise Refusal(f"That change can't be {'undone' if undo else 'redone'} any more.")


def _is_repeat(entries: Sequence[log.Entry], past: History, wanted: Entries, match: Match) -> bool:
    """A double click, or the same tap on two devices. To add a second 20 is no repeat, since it changes the score."""
    said = [entry for _, entry in past.standing if isinstance(entry, log.Correction | log.Setup)]
    if all(isinstance(entry, log.Pause) and entry.paused == match.now.paused for entry in wanted):
        return True
    if tuple(said[-len(wanted) :]) != wanted:
        return False
    again = replay([*entries, log.Action(len(wanted), match.places), *wanted])
    return replace(again, undo=match.undo, redo=match.redo, can_undo=match.can_undo, can_redo=match.can_redo) == match


def _in_last_round(added: log.AddShot, match: Match) -> log.AddShot:
    """A shot that is added to a finished match was missed in that match, and does not begin the next."""
    if added.shot is not None or not match.finished:
        return added
    last = match.rounds[-1] if match.rounds else None
    if last is None or not last.shots or (match.game is Game.CARROM and not last.doubts):
        raise Refusal("The match is over. Add the missed shot before the one that followed it, or type the totals.")
    return replace(added, shot=last.shots[-1].id, after=True)
