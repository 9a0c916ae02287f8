"""How the camera has done by itself: how many of its calls people changed, and what it keeps being unsure of."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from referee.log.history import history
from referee.model import log
from referee.model.board import Game
from referee.model.doubt import Topic
from referee.model.match import JudgedShot, Match
from referee.model.observed import Observation
from referee.replay import replay

DOUBTS_THAT_TELL = 2  # one doubt is bad luck; a second on the same topic is this table
# These say how the match is played, or who plays it, and mend no call.
_NO_FIX = log.Setup | log.Rejudge | log.Pause | log.WorkAround | log.DiscardWarmUp | log.Names | log.SwapSides
_COUNT_TOTALS = "Count the totals by hand after each round?", log.WayRound.COUNT_TOTALS
_TROUBLES = {
    Topic.HOLE: ("20s are hard to see here.", "Count them by hand each round?", log.WayRound.COUNT_TWENTIES),
    Topic.FOUL: (
        "Close calls are hard to judge from this camera.",
        "Keep score, and call no fouls?",
        log.WayRound.NO_FOULS,
    ),
    Topic.POCKET: ("The pockets are hard to see here.", *_COUNT_TOTALS),
    Topic.PLAYER: ("It is hard to tell whose shot it is here.", *_COUNT_TOTALS),
    Topic.SHOT: ("Shots are hard to tell from hands here. A camera more nearly overhead helps.", *_COUNT_TOTALS),
    Topic.PIECE: ("Some pieces are hard to see here. More even light helps.", *_COUNT_TOTALS),
    Topic.VIEW: ("The camera keeps losing sight of the play.", *_COUNT_TOTALS),
}


@dataclass(frozen=True)
class TrackRecord:
    calls: int = 0
    corrected: int = 0

    def __add__(self, other: "TrackRecord") -> "TrackRecord":
        return TrackRecord(self.calls + other.calls, self.corrected + other.corrected)


@dataclass(frozen=True)
class Offer:
    cause: str
    question: str
    way: log.WayRound


def unaided(entries: Sequence[log.Entry], match: Match) -> Match:
    """The match as the camera called it, before anybody fixed a call or settled a doubt. Shots keep their ids."""
    standing = dict(history(entries).standing)
    if all(isinstance(entry, Observation | _NO_FIX) for entry in standing.values()):
        return match
    nothing = log.Action(0, undoable=False)
    kept = (standing.get(id_) for id_ in range(len(entries)))
    return replay([entry if isinstance(entry, Observation | _NO_FIX) else nothing for entry in kept])


def track_record(entries: Sequence[log.Entry], match: Match, by_camera: Match) -> TrackRecord:
    """A call is corrected if its shot was added, deleted or changed, or its round's totals were typed over.

    To agree with a call is not to correct it, and neither is to let a player take a shot again.
    """
    retaken = {entry.shot for _, entry in history(entries).standing if isinstance(entry, log.TakeAgain)}
    called = {shot.id: shot for shot in by_camera.shots if shot.id not in retaken}
    now = {shot.id: shot for shot in match.shots}
    changed = {
        id_
        for id_, shot in now.items()
        if id_ in called and shot.corrected and _call(shot, match) != _call(called[id_], by_camera)
    }
    totals = {round_.id: sorted(round_.totals) for round_ in by_camera.rounds if round_.finished}
    for round_ in match.rounds:
        mended = any(shot.id in changed or shot.id not in called for shot in round_.shots)
        if round_.shots and not mended and totals.get(round_.id, sorted(round_.totals)) != sorted(round_.totals):
            changed.add(round_.shots[-1].id)
    return TrackRecord(len(called.keys() | now.keys()), len(changed | (called.keys() ^ now.keys())))


def ways_round(entries: Sequence[log.Entry]) -> dict[log.WayRound, bool]:
    """Each way round that people have taken, or turned down."""
    return {entry.way: entry.on for _, entry in history(entries).standing if isinstance(entry, log.WorkAround)}


def offer(entries: Sequence[log.Entry], by_camera: Match) -> Offer | None:
    """The cause of the doubts that come most often, and a way round that people have not been offered yet."""
    answered = ways_round(entries)
    topics = Counter(topic for _, topic in {(doubt.t, doubt.topic) for doubt in by_camera.doubts})
    for topic in sorted(Topic, key=lambda topic: -topics[topic]):
        cause, question, way = _TROUBLES[topic]
        if topics[topic] >= DOUBTS_THAT_TELL and way not in answered and not by_camera.practice:
            return Offer(cause, question.replace("round", "board") if by_camera.game is Game.CARROM else question, way)
    return None


def _call(shot: JudgedShot, match: Match) -> object:
    """What was called, in terms that don't depend on which side is first."""
    discs = sorted((disc.colour, disc.points) for disc in shot.discs)
    twenties = {side.discs: count for side, count in zip(match.sides, shot.twenties, strict=False)}
    return shot.valid, shot.seat_deg, twenties, sorted(shot.pocketed), discs
