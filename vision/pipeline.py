"""The one way through: frames in, log entries out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from calibration.fit import Fit
from referee.model.board import Game
from referee.model.observed import Calibrated, Gap, Observation
from vision.frame import Frame
from vision.logbook import Explain, Logbook
from vision.state.reader import Memory
from vision.status import Activity, Status
from vision.view import ViewMonitor


def observe(
    frames: Iterable[Frame | Gap],
    game: Game | None = None,
    earlier: Sequence[Observation] = (),
    fit: Fit | None = None,
    explain: Explain | None = None,
    memory: Memory | None = None,
) -> Iterator[Observation | Status]:
    """Say what happens in the frames, and give the status whenever it changes.

    `earlier` is the log of a match that is being resumed: its ids, colours and board carry on, and its last calibration
    is used if the picture bears it out. `fit` is a person's calibration, and is trusted. `explain` is given the
    account of each episode. `memory` is of the tables that were watched before.
    Raises `BoardNotFound` if the frames end before any board is seen.
    """
    calibrated = next((entry for entry in reversed(earlier) if isinstance(entry, Calibrated)), None)
    monitor, logbook, last_status = ViewMonitor(game, calibrated, fit, memory), Logbook(earlier, explain), None
    for frame in frames:
        for measurement in monitor.skip(frame) if isinstance(frame, Gap) else monitor.see(frame):
            yield from logbook.take(measurement)
            if logbook.wants_second_opinion:
                monitor.ask_for_second_opinion()
        status = monitor.status
        if status.activity is Activity.SEARCHING:
            yield from logbook.finish()
        elif logbook.is_waiting:
            status = replace(status, activity=Activity.SHOT)
        if status != last_status:
            yield (last_status := status)
    for measurement in monitor.finish():
        yield from logbook.take(measurement)
    yield from logbook.finish()
