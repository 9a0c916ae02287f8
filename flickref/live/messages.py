"""What crosses the pipe between the main process and a board's worker."""

from dataclasses import dataclass, field

from calibration.fit import Fit
from referee.model.board import Game
from referee.model.observed import Observation
from vision.sources.health import Health
from vision.sources.phone import Upload
from vision.status import Status
from vision.table.glare import Spot
from vision.table.survey import Survey


@dataclass(frozen=True)
class WorkerConfig:
    """Start observing afresh, with these arguments to `observe`."""

    number: int
    game: Game | None = None
    earlier: tuple[Observation, ...] = ()
    fit: Fit | None = None
    tables: dict[int, bytes] = field(default_factory=dict)  # the memory of each, as it is stored
    from_now: bool = False  # frames that have come, and wait to be analysed, are passed over


@dataclass(frozen=True)
class Watched:
    """Someone is looking at the picture."""


@dataclass(frozen=True)
class Stop:
    """Let go of the camera, and end."""


@dataclass(frozen=True)
class Seen:
    config: int  # what was seen under an earlier config has other ids and colours, and is dropped
    item: Observation | Status


@dataclass(frozen=True)
class Surveyed:
    """The board has been read afresh. It comes after the entries that the reading brought."""

    config: int
    survey: Survey
    slowings_mm_s2: tuple[float, ...] = ()  # the latest measures of the table's
    jpeg: bytes | None = None  # the frame, if it is the first under a config with `from_now`


@dataclass(frozen=True)
class Glare:
    """Where the board now has glare, if anywhere."""

    spots: tuple[Spot, ...] = ()
    advice: str = ""


@dataclass(frozen=True)
class Handled:
    """The pipeline has finished with the frame at `t`."""

    t: float


@dataclass(frozen=True)
class Preview:
    jpeg: bytes


@dataclass(frozen=True)
class ShotClip:
    shot_t: float
    frames: list[tuple[float, bytes]]


@dataclass(frozen=True)
class Ended:
    """The recording that stood in for a camera is over."""


@dataclass(frozen=True)
class Failed:
    """The worker has stopped, and will be started again."""

    trouble: str


Order = WorkerConfig | Watched | Upload | Stop
Report = Seen | Surveyed | Glare | Handled | Health | Preview | ShotClip | Ended | Failed
