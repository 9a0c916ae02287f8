"""What hands do, apart from flicking."""

from cmath import rect
from math import sqrt, tau

from referee.analysis.physics.vectors import place, radius_mm, unit
from referee.model.board import Colour
from tools.simulator.physics import Flick
from tools.simulator.table import CARRY_MM, Table
from tools.simulator.track import Pose


def fetch(table: Table, seat: int, colour: Colour) -> int:
    """Take a disc from beside the board."""
    rest = table.rest(seat)
    if table.hands[seat].pose(table.t)[:2] != rest[:2]:
        table.reach(seat, rest)
    return table.new_disc(colour, rest)


def grasp(table: Table, seat: int, disc: int) -> None:
    table.reach(seat, table.tracks[disc].poses[-1])
    table.wait(0.05, 0.15)


def set_down(table: Table, seat: int, disc: int, at: complex) -> None:
    """Carry the disc in hand to a place on the surface."""
    table.reach(seat, Pose(at, CARRY_MM), disc)
    table.reach(seat, Pose(at), disc, seconds=0.12)
    table.lay(disc)


def lift(table: Table, seat: int, disc: int) -> None:
    grasp(table, seat, disc)
    table.reach(seat, Pose(table.tracks[disc].poses[-1].at, CARRY_MM), disc, seconds=0.12)


def take_away(table: Table, seat: int, disc: int) -> None:
    lift(table, seat, disc)
    table.reach(seat, table.rest(seat), disc)
    table.tracks[disc].end_t = table.t


def put_back(table: Table, seat: int, colour: Colour, at: complex) -> None:
    set_down(table, seat, fetch(table, seat, colour), at)
    table.wait(0.1, 0.2)


def to_ditch(table: Table, seat: int, disc: int, push: bool) -> None:
    """Take a dead disc off. A push sends it sliding on by itself, much like a shot, if nothing is in its way."""
    at = table.lies(disc)
    spot = table.ditch_spot(at)
    way = [at + (spot.at - at) * step / 20 for step in range(21)]
    others = [place(other) for other in table.discs.values() if other.id != disc]
    clear = all(abs(step - other) > 2.2 * table.board.disc_radius_mm for step in way for other in others)
    if push and clear and 130 < abs(at) < table.board.edge_mm - 40:  # outside the pegs, with room to slide
        grasp(table, seat, disc)
        table.reach(seat, Pose(way[2]), disc, seconds=0.1)
        table.withdraw(seat)
        table.t += abs(spot.at - way[2]) / table.rng.uniform(450, 800)
        table.tracks[disc].key(table.t - 0.04, Pose(unit(spot.at) * table.board.edge_mm))
        table.tracks[disc].key(table.t, spot)
    else:
        lift(table, seat, disc)
        table.reach(seat, Pose(spot.at, CARRY_MM), disc)
        table.reach(seat, spot, disc, seconds=0.1)
    table.ditch[disc] = spot.at


def line_up(table: Table, seat: int, flick: Flick, shifts: list[complex], covered: bool = False) -> None:
    """Slide the disc through the places that the player tries, then take aim from behind it, or from over it."""
    disc, start = flick.disc.id, place(flick.disc)
    for at in [*shifts, start]:
        if abs(table.tracks[disc].poses[-1].at - at) > 1e-6:
            table.wait(0.1, 0.4)
            table.reach(seat, Pose(at), disc, seconds=table.rng.uniform(0.3, 0.6))
    behind = start - unit(flick.velocity) * (radius_mm(table.board, flick.disc.colour) + 4)
    aim = Pose(behind, -table.board.disc_height_mm / 2)
    if table.lifelike:  # the fingers touch the disc, or lie over some or all of it
        over_mm = table.rng.choice((0.0, table.rng.uniform(0, 20), table.rng.uniform(15, 60)))
        tip = behind + unit(start - table.shoulder(seat)) * over_mm
        aim = Pose(tip, min(over_mm / 2 - 5, 8), curl=table.rng.uniform(0.1, 0.9))
    if covered:  # a thumb shot: the palm is over the disc
        aim = Pose(start - 100 * unit(table.shoulder(seat) - start), 12, curl=0.3)
    table.reach(seat, aim, seconds=0.2)
    if table.lifelike and table.rng.random() < 0.3:  # the hand creeps as the player takes aim
        table.reach(seat, aim._replace(at=aim.at + rect(4, table.rng.uniform(0, tau))), seconds=0.3)
    table.wait(*((0.1, 1.4) if table.lifelike else (0.45, 0.9)))


def wax(table: Table, seat: int, colour: Colour) -> None:
    """Rub a disc to and fro in the ditch."""
    disc, spot = fetch(table, seat, colour), table.ditch_spot(table.seats[seat])
    table.reach(seat, spot, disc)
    for turn in (0.12, -0.12, 0.12, -0.12, 0.0):
        table.reach(seat, Pose(spot.at * rect(1, turn), spot.height_mm), disc, seconds=0.16)
    table.reach(seat, table.rest(seat), disc)
    table.tracks[disc].end_t = table.t


def point_out(table: Table, seat: int) -> None:
    """Point at a few discs in turn, as in counting."""
    places = [place(disc) for disc in table.pieces()] or [0j]
    for at in table.rng.sample(places, min(3, len(places))):
        table.reach(seat, Pose(at + unit(table.shoulder(seat) - at) * 15, 20))
        table.wait(0.1, 0.3)
    table.withdraw(seat)


def lean_over(table: Table, seat: int) -> None:
    """Hold an arm still over a disc, for long enough that the board might seem to have settled without it."""
    at = table.rng.choice([place(disc) for disc in table.pieces()] or [0j])
    table.reach(seat, Pose(at - unit(table.shoulder(seat) - at) * 130, 40))
    table.wait(1.5, 2.0)
    table.withdraw(seat)


def pass_over(table: Table, seat: int, striker: int, goal: complex) -> None:
    """Push the striker, and let it slide on to the next player."""
    lies = place(table.discs[striker])
    grasp(table, seat, striker)
    table.reach(seat, Pose(lies + 0.15 * (goal - lies)), striker, seconds=0.15)
    table.withdraw(seat)
    began, seconds = table.t, sqrt(2 * 0.85 * abs(goal - lies) / table.surface.slowing_mm_s2)
    for left in range(9, -1, -1):
        table.t = began + seconds * (1 - left / 10)
        table.tracks[striker].key(table.t, Pose(goal + 0.85 * (lies - goal) * (left / 10) ** 2))
    table.lay(striker)


def free_spot(table: Table, colour: Colour, within_mm: float) -> complex | None:
    """A place with room for a piece, as near to the centre as can be."""
    spots = (rect(within_mm * step / 200, table.rng.uniform(0, tau)) for step in range(200))
    lying = [(place(disc), radius_mm(table.board, disc.colour)) for disc in table.discs.values()]
    room_mm = radius_mm(table.board, colour) + 2
    return next((spot for spot in spots if all(abs(spot - at) > room_mm + mm for at, mm in lying)), None)
