"""What the camera makes of the present moment. It is shown, and never logged."""

from dataclasses import dataclass
from enum import StrEnum


class Activity(StrEnum):
    SEARCHING = "searching"  # no board in view
    READY = "ready"
    SHOT = "shot"
    BLOCKED = "blocked"


@dataclass(frozen=True)
class Status:
    activity: Activity
    advice: tuple[str, ...] = ()
