"""A checked match as a test case: footage from its recording or its kept replays, and the answers it ended with."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from flickref.exports.cases.writer import blank, write_case
from flickref.exports.clips import Progress, as_calibrated, clip_frames, pictures_of, recording_of, whole_span_s
from flickref.exports.match_json import Json, calibration_at, shot_json
from flickref.exports.report import STEP_S, STILL_S, held
from flickref.store import Store, StoredMatch
from referee.model.board import Game
from referee.model.log import EndMatch
from referee.model.match import JudgedShot, Match, Round
from referee.model.observed import Calibrated, Gap, Shot, Slowness
from referee.model.refusal import Refusal
from referee.model.settings import RULE_SETS
from referee.rules.house_rules import as_house_rules
from vision.frame import Frame
from vision.sources.recording import Recording

T = TypeVar("T")

LEAD_S = 10.0  # of a recording before the first shot, to show the board with no hand over it
TAIL_S = 3.0  # and after the last
CHECKED = (
    "A person checked each round's totals, and the doubts that could change them. The calls and the places are "
    "flickref's own, with any corrections; each shot's `plot` says which."
)
OF_REPLAYS = "It is made of each shot's replay from a live board, with stills in place of what happened between shots."
RELAXED = "The game was a relaxed one, in which turns, starting places and the clock were not policed."


def why_no_case(store: Store, stored: StoredMatch) -> str | None:
    """Why this match can't be saved as a test case, and what to do. None if it can."""
    try:
        _rounds_to_save(store, stored)
    except Refusal as refusal:
        return str(refusal)
    return None


def save_case(store: Store, stored: StoredMatch, target: Path, progress: Progress) -> str:
    """Writes the test case as a zip file. Gives sentences on what of the match it lacks, or "" if it has it all."""
    match, rounds = stored.result, _rounds_to_save(store, stored)
    shots = [shot for round_ in rounds for shot in round_.shots if stored.video or shot.observed]
    if stored.video:
        recording = Recording(recording_of(stored), *_span_s(stored, shots))
        frames, rate = _recorded(stored, recording, progress), recording.rate
        calibrations = [entry for entry in stored.log if isinstance(entry, Calibrated)]
        shifts_s = dict.fromkeys((shot.id for shot in shots), 0.0)
    else:
        shifts_s, calibrations = _closed_up(store, stored, shots)
        frames, rate = _replayed(store, stored, shots, shifts_s, progress), 1 / STEP_S
    # A missed shot has no replay, and a round that was cut short has no end, so a review could not get their totals.
    with_totals = len(shots) == sum(len(round_.shots) for round_ in rounds) and not _cut_short(stored, rounds[-1])
    options, rules_file = _options(stored)
    notes = CHECKED, None if stored.video else OF_REPLAYS, RELAXED if match.relaxed else None
    answers = {
        "options": options,
        "note": " ".join(filter(None, notes)),
        "rounds": [_round_answers(round_, stored, shots[0].side, shifts_s, with_totals) for round_ in rounds],
    }
    write_case(target, frames, rate, calibrations, answers, rules_file)
    if len(shots) == len(match.shots):
        return ""
    why = (
        "an unfinished round is left out" if stored.video else "the rest have no replay, or are of an unfinished round"
    )
    return f"It holds {len(shots)} of the match's {len(match.shots)} shots: {why}."


def _rounds_to_save(store: Store, stored: StoredMatch) -> list[Round]:
    """The rounds that a camera saw. Of a live match, the latest run of those whose replays are all still kept."""
    rounds = [round_ for round_ in stored.result.rounds if any(shot.observed for shot in round_.shots)]
    if not rounds:
        raise Refusal("No camera saw this match's shots, so there is no footage to save.")
    if len(rounds) > 1 and _cut_short(stored, rounds[-1]):
        rounds.pop()
    if stored.video:
        recording_of(stored)
    else:
        kept = [all(store.replays.has(stored.id, shot.t) for shot in r.shots if shot.observed) for r in rounds]
        end = max((place + 1 for place, whole in enumerate(kept) if whole), default=0)
        start = max((place + 1 for place, whole in enumerate(kept[:end]) if not whole), default=0)
        if not (rounds := rounds[start:end]):
            raise Refusal(
                "There is no footage to save. A live match has only its shots' replays, which an import doesn't bring "
                "and which make way for newer ones. No whole round of them is left."
            )
    if not stored.checked:
        raise Refusal('Check this match first, so that its answers can be trusted: "Check this match" is on its page.')
    return rounds


def _cut_short(stored: StoredMatch, round_: Round) -> bool:
    """Whether a person ended the match in the middle of this round."""
    match = stored.result
    if round_ is not match.rounds[-1] or not any(isinstance(entry, EndMatch) for entry in stored.log):
        return False
    if match.game is Game.CARROM:
        return all(round_.coins_left)
    return len(round_.shots) < (match.discs_each or 0) * len(match.sides)


def _span_s(stored: StoredMatch, shots: Sequence[JudgedShot]) -> tuple[float, float]:
    """The stretch of the recording that holds these shots. It has no other round's, and no warm-up."""
    (from_s, to_s), first_t, last_t = whole_span_s(stored), shots[0].t, shots[-1].rest_t
    flicks = [entry for entry in stored.log if isinstance(entry, Shot)]
    found_t = next((entry.t for entry in stored.log if isinstance(entry, Calibrated)), 0.0)
    starts = from_s, first_t - LEAD_S, min(found_t, first_t), *(each.rest_t for each in flicks if each.rest_t < first_t)
    ends = to_s, last_t + TAIL_S, *((last_t + each.t) / 2 for each in flicks if each.t > last_t)
    return max(starts), min(ends)


def _recorded(stored: StoredMatch, recording: Recording, progress: Progress) -> Iterator[Frame]:
    """While the board was out of view, the camera may have shown anything, so those frames are blank."""
    gaps = [entry for entry in stored.log if isinstance(entry, Gap)]
    calibrations = [entry for entry in stored.log if isinstance(entry, Calibrated)]
    for picture in pictures_of(recording):
        progress(recording.share_done(picture.t))
        frame = as_calibrated(picture, calibration_at(calibrations, picture.t))
        yield blank(frame) if any(gap.t < frame.t < gap.end_t for gap in gaps) else frame


def _closed_up(
    store: Store, stored: StoredMatch, shots: Sequence[JudgedShot]
) -> tuple[dict[int, float], list[Calibrated]]:
    """By shot, the seconds to add to its replay's times so that the waits are short; and each replay's calibration."""
    shifts_s, calibrations, end_t = {}, [], 0.0
    for shot in shots:
        times = [t for t, _ in store.replays.frames(stored.id, shot.t)] or [shot.t]
        shifts_s[shot.id] = end_t + STILL_S - times[0]
        if calibrated := calibration_at(stored.log, shot.t):
            calibrations.append(replace(calibrated, t=end_t))
        end_t = times[-1] + shifts_s[shot.id] + STILL_S + STEP_S
    return shifts_s, calibrations


def _replayed(
    store: Store, stored: StoredMatch, shots: Sequence[JudgedShot], shifts_s: dict[int, float], progress: Progress
) -> Iterator[Frame]:
    """Each shot's replay in turn, with its first and its last picture held still."""
    for done, shot in enumerate(shots):
        progress(done / len(shots))
        clip = [(t + shifts_s[shot.id], jpeg) for t, jpeg in store.replays.frames(stored.id, shot.t)]
        if not clip:
            raise Refusal("A replay of this match is damaged, or has just made way for a newer one.")
        from_t = clip[0][0] - STILL_S + STEP_S / 2  # safely after the time of its calibration
        yield from held(clip_frames(clip, calibration_at(stored.log, shot.t)), from_t)


def _options(stored: StoredMatch) -> tuple[list[str], str | None]:
    """What to tell `flickref review`, and the text of a rules file if the rules are not a built-in set."""
    match = stored.result
    options, rules_file = ["--players", str(len(match.seats))], None
    if match.rules and RULE_SETS.get(match.rules.name) == match.rules:
        options = ["--rules", match.rules.name, *options]
    elif match.rules:
        rules_file = as_house_rules(match.rules)
    if match.game is Game.CROKINOLE and match.discs_each:
        options += ["--discs", str(match.discs_each)]
    if (times := next((entry.times for entry in stored.log if isinstance(entry, Slowness)), 1)) != 1:
        options += ["--slow-motion", f"{times:g}"]
    return options, rules_file


def _round_answers(
    round_: Round, stored: StoredMatch, first_side: int, shifts_s: dict[int, float], with_totals: bool
) -> Json:
    """A review calls whoever shoots first side 0, so the sides are numbered from `first_side`."""
    totals = {"totals": _from(first_side, round_.totals), "awarded": _from(first_side, round_.awarded)}
    shots = [shot_answers(s, stored, first_side, shifts_s[s.id]) for s in round_.shots if s.id in shifts_s]
    return (totals if with_totals else {}) | {"shots": shots}


def shot_answers(shot: JudgedShot, stored: StoredMatch, first_side: int, shift_s: float) -> Json:
    """Only numbers and fixed words, since the sentences hold names."""
    said, match = shot_json(shot, stored), stored.result

    def disc_answers(disc: Json) -> Json:
        kept = {key: disc[key] for key in ("px", "mm", "kind", "points") if key in disc}
        return kept | ({} if disc.get("side") is None else {"side": _renumbered(disc["side"], first_side, match)})

    return {
        "t": shot.t + shift_s,
        "rest_t": shot.rest_t + shift_s,
        "side": _renumbered(shot.side, first_side, match),
        "valid": shot.valid,
        **({"pocketed": said["pocketed"]} if "pocketed" in said else {"twenties": _from(first_side, shot.twenties)}),
        "plot": _plot(shot),
        "discs": [disc_answers(disc) for disc in said["discs"] if disc["px"]],
    }


def _plot(shot: JudgedShot) -> str:
    if shot.observed is None:
        return "added"
    return "corrected" if shot.corrected else "unsure" if shot.unsure else "as-called"


def _renumbered(side: int, first_side: int, match: Match) -> int:
    return (side - first_side) % len(match.sides)


def _from(first_side: int, by_side: Sequence[T]) -> list[T]:
    return [*by_side[first_side:], *by_side[:first_side]]
