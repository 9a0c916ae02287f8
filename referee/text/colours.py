"""Names for the colours of discs, as players would say them."""

from collections.abc import Iterable
from colorsys import rgb_to_hsv

from referee.model.board import Colour

USUAL_PALETTE = {
    Colour.FIRST: "#d9b98a",
    Colour.SECOND: "#2b2320",
    Colour.THIRD: "#af2226",
    Colour.WHITE: "#ead9b5",
    Colour.BLACK: "#26221f",
    Colour.QUEEN: "#b3202a",
    Colour.STRIKER: "#f2f2ee",
}
CROKINOLE_COLOURS = (Colour.FIRST, Colour.SECOND, Colour.THIRD)
_HUES_UP_TO_DEG = (
    (15, "red"),
    (42, "orange"),
    (70, "yellow"),
    (170, "green"),
    (255, "blue"),
    (300, "purple"),
    (340, "pink"),
    (361, "red"),
)


def _hsv(colour: str) -> tuple[float, float, float]:
    return rgb_to_hsv(*(channel / 255 for channel in bytes.fromhex(colour[1:])))


def colour_name(colour: str) -> str:
    """The everyday name of a "#rrggbb" colour."""
    hue, saturation, value = _hsv(colour)
    if value < 0.25 or (value < 0.35 and saturation < 0.4):
        return "black"
    if saturation < 0.18:
        return "white" if value > 0.65 else "grey"
    name = next(name for limit_deg, name in _HUES_UP_TO_DEG if hue * 360 < limit_deg)
    if name in ("orange", "yellow") and value < 0.55:
        return "brown"
    if name in ("orange", "yellow") and saturation < 0.55:
        return "natural"
    return "pink" if name == "red" and saturation < 0.5 and value > 0.7 else name


def set_names(palette: dict[Colour, str], colours: Iterable[Colour]) -> dict[Colour, str]:
    """A different name for each of crokinole's sets, even where they look alike or have not been seen."""
    names = {colour: colour_name(palette[colour]) if colour in palette else f"{colour}-colour" for colour in colours}
    for name in set(names.values()):
        alike = sorted(
            (colour for colour in names if names[colour] == name), key=lambda c: _hsv(palette.get(c, "#000000"))[2]
        )
        if len(alike) > 1:
            names[alike[0]], names[alike[-1]] = f"dark {name}", f"light {name}"
    return names
