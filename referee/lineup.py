"""The sides and seats of a match, with their names and colours."""

from collections.abc import Sequence

from referee.board import Colour
from referee.colours import USUAL_PALETTE, set_names
from referee.match import Seat, Side
from referee.script import Script
from referee.seating import Seating, apart_deg

PLAYER_COLOURS = ("#d9b98a", "#2b2320", "#af2226", "#2456a6")  # for a game in which no coins are one's own


def lineup(
    script: Script, seating: Seating, colours: Sequence[Colour | None]
) -> tuple[tuple[Side, ...], tuple[Seat, ...]]:
    names, bearings_deg = _seated(script, seating)
    seats = tuple(
        Seat(seat, seating.side(seat), names[(seat - script.swaps) % len(names)], bearings_deg[seat])
        for seat in seating.seats
    )
    colour_names = set_names(script.palette, [colour for colour in seating.colours if colour in script.palette])
    unnamed = "Player" if len(seats) == seating.sides else "Side"
    sides = []
    for side, colour in enumerate(colours):
        players = " & ".join(seat.name for seat in seats if seat.side == side and seat.name)
        name = players or (colour_names[colour].capitalize() if colour in colour_names else f"{unnamed} {side + 1}")
        shade = script.palette.get(colour, USUAL_PALETTE[colour]) if colour else PLAYER_COLOURS[side]
        sides.append(Side(side, name, shade, colour))
    return tuple(sides), seats


def _seated(script: Script, seating: Seating) -> tuple[list[str], list[float | None]]:
    """Each seat's name and bearing. Until someone shoots, names placed in the picture sit clockwise as they are."""
    given, count = script.names, len(seating.seats)
    bearings_deg = [seating.bearing_deg(seat) for seat in seating.seats]
    placed = list(zip(given.bearings_deg, given.names, strict=False))
    if not placed:
        return [*given.names, *[""] * count][:count], bearings_deg
    if None in bearings_deg:
        clockwise = [*sorted(placed, key=lambda p: (p[0] - placed[0][0]) % 360), *[(None, "")] * count][:count]
        return [name for _, name in clockwise], [bearing_deg for bearing_deg, _ in clockwise]
    first_deg = seating.first_bearings_deg
    distances = sorted(
        (apart_deg(at, first_deg[seat]), seat, n) for seat in seating.seats for n, (at, _) in enumerate(placed)
    )
    taken: dict[int, int] = {}
    for _, seat, n in distances:
        if seat not in taken and n not in taken.values():
            taken[seat] = n
    return [placed[taken[seat]][1] if seat in taken else "" for seat in seating.seats], bearings_deg
