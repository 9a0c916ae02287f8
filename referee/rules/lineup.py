"""The sides and seats of a match, with their names and colours."""

from collections.abc import Sequence
from dataclasses import replace

from referee.log.players import labels
from referee.log.seats import Seating
from referee.log.timeline import Timeline
from referee.model.board import Colour
from referee.model.match import Round, Seat, Side
from referee.text.colours import USUAL_PALETTE, set_names

PLAYER_COLOURS = ("#d9b98a", "#2b2320", "#af2226", "#2456a6")  # for a game in which no coins are one's own


def lineup(
    timeline: Timeline, seating: Seating, colours: Sequence[Colour | None], rounds: Sequence[Round]
) -> tuple[tuple[Side, ...], tuple[Seat, ...]]:
    seats = []
    for seat, (name, placed_deg) in enumerate(
        labels(timeline.names, timeline.swaps, seating.places, len(seating.seats))
    ):
        seen_deg = seating.bearing_deg(seat)
        seats.append(Seat(seat, seating.side(seat), name, placed_deg if seen_deg is None else seen_deg))
    if timeline.setup.relaxed and len(seats) == 4:
        seats = _lone_player_seated(seats, {shot.seat for round_ in rounds for shot in round_.shots})
    colour_names = set_names(timeline.palette, [colour for colour in seating.colours if colour in timeline.palette])
    unnamed = "Player" if len(seats) == seating.sides else "Side"
    sides = []
    for side, colour in enumerate(colours):
        players = " & ".join(seat.name for seat in seats if seat.side == side and seat.name)
        name = players or (colour_names[colour].capitalize() if colour in colour_names else f"{unnamed} {side + 1}")
        shade = timeline.palette.get(colour, USUAL_PALETTE[colour]) if colour else PLAYER_COLOURS[side]
        sides.append(Side(side, name, shade, colour))
    return tuple(sides), tuple(seats)


def _lone_player_seated(seats: list[Seat], used: set[int]) -> list[Seat]:
    """One who plays against two has a side's two seats to choose from, and is in the one that shoots."""
    for seat in seats:
        opposite = seats[(seat.id + 2) % 4]
        if seat.id in used and not seat.name and opposite.name and opposite.id not in used:
            seats[seat.id], seats[opposite.id] = replace(seat, name=opposite.name), replace(opposite, name="")
    return seats
