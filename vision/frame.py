"""What every source of frames delivers."""

from typing import Protocol

from calibration.arrays import Array
from calibration.straighten import Box, Straightener


class Frame(Protocol):
    """One picture as a viewer shows it: upright, with square pixels. It stays readable for as long as it is kept."""

    @property
    def t(self) -> float:
        """Seconds from the first frame."""

    @property
    def size_px(self) -> tuple[int, int]:
        """Width and height."""

    def grey(self) -> Array:
        """The whole picture's brightness in 8 bits, at whatever size is cheapest."""

    def colour(self, box: Box | None = None, shrink: int = 1) -> Array:
        """The picture, or a box of it with even corners, as 8-bit BGR, averaged down by a power of two."""

    def straightened(self, grid: Straightener) -> Array:
        """The picture on a grid, as 8-bit BGR."""
