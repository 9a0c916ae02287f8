"""Making one match of two."""

from collections.abc import Collection
from dataclasses import replace

from flickref.exports.clips import MARGIN_S, recording_of
from flickref.matches.editing import shot_times
from flickref.store import Store, StoredMatch
from referee.corrections import actions, cuts
from referee.model.log import EndMatch, Rejudge
from referee.model.match import Match, Round
from referee.model.refusal import Refusal, need_agreement
from referee.model.settings import RULE_SETS
from referee.replay import replay
from referee.text.wording import listing, round_word
from vision.sources.recording import Recording


def following(store: Store, stored: StoredMatch) -> str | None:
    """The match whose first shot comes next on the same clock."""
    shots = stored.result.shots
    return store.summaries.following(stored, shots[-1].t) if shots else None


def join(
    store: Store, first: StoredMatch, second: StoredMatch, live_ids: Collection[str], agreed: Collection[str]
) -> None:
    """The first match takes in the second. Raises `Question` if a finished round changes, unless `agreed` to."""
    if first.id == second.id or first.deleted or second.deleted:
        raise Refusal("Choose two matches that have not been deleted.")
    if not (first.result.shots and second.result.shots and first.result.game is second.result.game):
        raise Refusal("Only two matches of the same game, each with shots that a camera saw, can be joined.")
    if bool(first.video) != bool(second.video):
        raise Refusal("A recorded match can't be joined to one that was played live.")
    if first.pairing_id and second.pairing_id not in (None, first.pairing_id):
        raise Refusal("Those are two different games of an event, so they can't be joined.")
    shift_s = _shift_s(first, second)
    if first.id in live_ids or (shift_s and second.id in live_ids):
        raise Refusal("That match is being played on a board. Stop the board first.")

    log = cuts.join(first.log, second.log, shift_s)
    if (joined := replay(log)).rules and joined.next_match_at is not None:  # the rules would end it where it ended
        name = joined.rules.name
        name = name.partition("-race-")[0] if name in RULE_SETS else name
        log += (Rejudge(replace(joined.rules, name=name, rounds=0, target=0)),)
    if second.result.finished and not replay(log).finished:
        log += actions.prepare(log, EndMatch())
    need_agreement(_changed_rounds(first, second, replay(log), shift_s), agreed)
    store.replace_log(first.id, log)
    store.update(
        first.id,
        videos=first.videos if _one_recording(first, second) else first.videos + second.videos,
        span_s=first.span_s and second.span_s and (first.span_s[0], second.span_s[1] + shift_s),
        pairing_id=first.pairing_id or second.pairing_id,
    )
    store.update(second.id, replaced_by=first.id)
    store.replays.share(second.id, first.id, shot_times(second.log), shift_s)


def _changed_rounds(first: StoredMatch, second: StoredMatch, joined: Match, shift_s: float) -> str:
    """A warning that names each finished round whose totals would change, or "". A round that was cut in two may."""
    seam_t = first.result.shots[-1].t
    names = {side.name for side in joined.sides}
    changes = []
    for stored, later_s in ((first, 0.0), (second, shift_s)):
        match = stored.result
        by_name = match.named and {side.name for side in match.sides} == names
        for number, round_ in enumerate(match.rounds, 1):
            if not (round_.finished and round_.shots) or round_.partial:
                continue
            end_t = round_.shots[-1].rest_t + later_s
            now = next((each for each in reversed(joined.rounds) if each.shots and each.shots[0].t <= end_t), None)
            if now is None or now.shots[0].t <= seam_t < now.shots[-1].t:
                continue
            if (was := _totals(match, round_, by_name)) != (becomes := _totals(joined, now, by_name)):
                changes.append(f"{round_word(match.game)} {number} of match {stored.id} from {was} to {becomes}")
    return f"Joining them changes {listing(changes)}." if changes else ""


def _totals(match: Match, round_: Round, by_name: bool) -> str:
    """Sides can be told apart across two matches only if both have the same players."""
    if by_name:
        return ", ".join(sorted(f"{side.name} {round_.totals[side.id]}" for side in match.sides))
    return "\u2013".join(map(str, sorted(round_.totals, reverse=True)))


def _one_recording(first: StoredMatch, second: StoredMatch) -> bool:
    """Whether both come from the same files or copies of them, or neither has any."""
    copies = first.fingerprint and first.fingerprint == second.fingerprint and len(first.videos) == len(second.videos)
    return bool(copies) or first.videos == second.videos


def _shift_s(first: StoredMatch, second: StoredMatch) -> float:
    """What puts the second's times on the first's clock."""
    follows = second.result.shots[0].t > first.result.shots[-1].t
    if not _one_recording(first, second):
        return Recording(recording_of(first)).length_s()
    if first.video and not follows and second.result.shots[-1].t >= first.result.shots[0].t:
        raise Refusal("Those two hold the same play, which would then count twice.")
    if first.video and not follows:
        raise Refusal(f"Match {second.id} comes earlier in the recording. Join the two from that one.")
    return 0.0 if follows and first.source == second.source else first.result.t + MARGIN_S
