"""The one way through: frames in, log entries out."""

from collections.abc import Iterable, Iterator, Sequence

from calibration.fit import Fit
from referee.model.board import Game
from referee.model.observed import Gap, Observation
from vision.frame import Frame
from vision.shots.segmenter import Explain
from vision.status import Status
from vision.view import ViewMonitor


def observe(
    frames: Iterable[Frame | Gap],
    game: Game | None = None,
    earlier: Sequence[Observation] = (),
    fit: Fit | None = None,
    explain: Explain | None = None,
) -> Iterator[Observation | Status]:
    """Say what happens in the frames, and give the status whenever it changes.

    `earlier` is the log of a match that is being resumed: its ids, colours and board carry on, and its last calibration
    is used if the picture bears it out. `fit` is a person's calibration, and is trusted. `explain` is given the
    account of each episode, with its last frame.
    Raises `BoardNotFound` if the frames end before any board is seen.
    """
    monitor, status = ViewMonitor(game, earlier, fit, explain), None
    for frame in frames:
        yield from monitor.skip(frame) if isinstance(frame, Gap) else monitor.see(frame)
        if monitor.status != status:
            yield (status := monitor.status)
    yield from monitor.finish()
