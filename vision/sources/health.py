"""How a live source is doing, in a player's words."""

from dataclasses import dataclass

from vision.sources.frames import Size

LEAST_SIDE_PX = 540  # below this a pixel covers more of the board than a line is wide
LEAST_RATE = 20  # a takeout is then over in four or five frames


@dataclass(frozen=True)
class Health:
    trouble: str | None = None  # why there is no picture, and what to do
    advice: tuple[str, ...] = ()  # what is poor about the picture that there is
    size_px: Size | None = None  # as delivered, whatever the camera claims
    rate: float | None = None  # frames a second, as counted


def advice_on(size_px: Size | None, rate: float | None, behind: bool) -> tuple[str, ...]:
    advice = []
    if size_px and min(size_px) < LEAST_SIDE_PX:
        advice.append(
            f"The picture is only {size_px[0]} by {size_px[1]} pixels, too few for close calls. "
            "Use a camera or a setting of 1280 by 720."
        )
    if rate and rate < LEAST_RATE:
        advice.append(
            "Too few pictures come each second to follow fast shots. "
            "Add light, since cameras slow down in a dim room, and give the camera a USB port of its own."
        )
    if behind:
        advice.append("The computer is not keeping up. Plug in its charger, close other programs, or run fewer boards.")
    return tuple(advice)
