"""Club players' habits, and how hands and heads move in each."""

from cmath import rect
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from itertools import combinations
from math import inf, tau

from referee.analysis.physics.vectors import dot, place, point, unit
from referee.model.board import CarromBoard, Colour, Disc
from referee.model.observed import Shot
from tools.simulator import gestures
from tools.simulator.physics import LIVELY_MM_S, Flick, Outcome, slide
from tools.simulator.table import CARRY_MM, DITCH_DEPTH_MM, Table
from tools.simulator.track import Pose, Track

FRAME_TOP_MM = 25.0  # no carrom frame is higher
CATCH_AFTER_S, CATCH_SHORT_MM = 0.3, 60.0  # from the striker's last contact; and from where it would have stopped
OPEN = 0.15  # the curl of a flat hand


class Habit(StrEnum):
    QUICK = "quick"  # every wait is halved
    REST = "rest"  # each player's other hand lies on the rail, with its fingers on the board
    HEAD = "head"  # head and shoulders come over the board, and go before the flick
    HEAD_STAYS = "head-stays"  # they hide the disc until after the flick
    THUMB = "thumb"  # the hand hides the disc as it is struck
    ARM = "arm"  # another arm lies over the shot's course until after the flick
    PILES = "piles"  # spare pieces lie on the table beside the board
    FIDGET = "fidget"  # the disc is set down, slid, lifted and set down again
    SLIDE = "slide"  # it is slid briskly to and fro along the line
    ROLL = "roll"  # a struck disc runs on its edge in a curve
    INSPECT = "inspect"  # a player bends over a disc, and points at it
    WIPE = "wipe"  # a flat hand brushes the surface
    KNOCK = "knock"  # a hand shifts a disc by accident, and puts it back
    NUDGE = "nudge"  # the board is shoved

    EARLY = "early"  # crokinole from here on. The next disc comes on while the last shot still moves
    SPARES = "spares"  # discs that are yet to be shot lie in the ditch
    DITCH = "ditch"  # the last player takes a disc from the ditch while the next aims
    LATE_20 = "late-20"  # a 20 is lifted out when the next disc is on the line
    LEFT_20 = "left-20"  # it lies in the hole all through the next shot
    LATE_VOID = "late-void"  # a disc of an invalid shot goes when the next disc is on the line
    FORGOTTEN = "forgotten"  # it is left, and plays on
    LEANER = "leaner"  # a disc leans into the hole
    BOUNCE = "bounce"  # a disc comes back off the rail
    FLY = "fly"  # a hard-hit disc flies over the rail, and stays on the table
    CANCEL = "cancel"  # after a round, equal discs go in pairs and the rest are swept off
    PRACTICE = "practice"  # before a round, a player flicks one disc twice

    CATCH = "catch"  # carrom from here on. The striker is caught while it slides
    JUMP = "jump"  # a coin jumps off, and is put in the centre
    LATE_DUE = "late-due"  # a coin is put back when the next striker is on the base
    NET = "net"  # a pocketed coin stays in sight
    STACK = "stack"  # it is lifted out, and stacked on the frame
    POWDER = "powder"  # powder is sprinkled, and its patches stay


LASTING = {Habit.QUICK, Habit.REST, Habit.SPARES, Habit.PILES}  # shown from start to end


def bend_over(table: Table, seat: int, at: complex) -> None:
    table.heads[seat].glide(table.t, seconds := table.rng.uniform(0.5, 0.8), Pose(at))
    table.t += seconds / 2


def sit_back(table: Table, seat: int) -> None:
    table.heads[seat].glide(table.t, seconds := table.rng.uniform(0.6, 0.9), table.head_away(seat))
    table.t += seconds / 2


def lay_arm_over(table: Table, hand: int, flick: Flick) -> None:
    """Reach across the shot's course, high enough for a disc to pass beneath."""
    uniform = table.rng.uniform
    over = place(flick.disc) + uniform(40, 300) * unit(flick.velocity)
    tip = over + uniform(60, 200) * unit(over - table.shoulder(hand))
    table.reach(hand, Pose(tip, uniform(15, 70), curl=uniform(OPEN, 0.8)))


def lay_piles(table: Table, colours: list[Colour]) -> None:
    """Leave a few pieces, of each seat's colour, on the table to one side of that seat."""
    uniform, width_mm = table.rng.uniform, 2.1 * table.board.disc_radius_mm
    for seat, colour in zip(table.seats, colours, strict=True):
        corner = seat * complex(table.board.edge_mm + uniform(105, 125), uniform(-260, 120))
        if not isinstance(table.board, CarromBoard):
            corner = seat * rect(table.board.edge_mm + uniform(105, 125), uniform(0.3, 0.9))
        for spot in table.rng.sample(range(8), table.rng.randint(2, 7)):
            at = corner + seat * width_mm * complex(spot % 2, spot // 2 + spot % 2 / 2)
            table.new_disc(colour, Pose(at, -DITCH_DEPTH_MM))


def fly_off(table: Table, shot: Shot) -> bool:
    """Send a disc that left the surface fast over the rail, to lie on the table. Returns whether one did."""
    bounced = next((disc for disc, count in Counter(each.disc for each in shot.exits).items() if count > 1), None)
    for exit_ in shot.exits:
        track = table.tracks[exit_.disc]
        at = track.pose(exit_.t).at
        velocity = (at - track.pose(exit_.t - 0.002).at) / 0.002
        if exit_.disc in table.ditch and exit_.disc != bounced and dot(velocity, unit(at)) > LIVELY_MM_S:
            del table.ditch[exit_.disc]
            track.key(exit_.t + 1e-4, Pose(at))
            track.key(exit_.t + 90 / abs(velocity), Pose(at + 70 * unit(at) + 20 * unit(velocity), CARRY_MM))
            track.key(exit_.t + 0.4, Pose(at + table.rng.uniform(110, 200) * unit(at), -DITCH_DEPTH_MM))
            return True
    return False


def rest_other_hands(table: Table) -> None:
    for seat in range(len(table.seats)):
        hand = table.other_hand(seat)
        table.hands[hand] = Track(0, pose := _on_rail(table, hand))
        table.hands[hand].key(0.1, pose)


def shift_other_hand(table: Table, seat: int) -> None:
    """A resting hand is never still for long."""
    hand = table.other_hand(seat)
    with table.meanwhile(table.t + table.rng.uniform(0, 2)):
        table.reach(hand, _on_rail(table, hand), seconds=table.rng.uniform(0.4, 1.2))


def _on_rail(table: Table, hand: int) -> Pose:
    edge_mm, uniform = table.board.edge_mm, table.rng.uniform
    at = table.beside(hand, edge_mm - uniform(5, 30), uniform(190, 225))
    if not isinstance(table.board, CarromBoard):
        at = unit(at) * (edge_mm - uniform(5, 35))
    return Pose(at, 2, curl=uniform(OPEN, 0.5))


def _along_line(table: Table, seat: int, disc: int, by_mm: float) -> complex:
    """As far along the line as a disc can be slid, up to `by_mm`, before it meets another."""
    start = reached = table.lies(disc)
    for step in range(1, 11):
        if isinstance(table.board, CarromBoard):
            at = start + table.seats[seat] * 1j * by_mm * step / 10
        else:
            at = start * rect(1, by_mm * step / 10 / abs(start))
        others = [place(other) for other in table.discs.values() if other.id != disc] + [*table.lingering.values()]
        clear = all(abs(at - other) > 2.9 * table.board.disc_radius_mm for other in others)
        if not clear or max(map(abs, point(at))) > table.board.edge_mm - 20:
            break
        reached = at
    return reached


def fidget(table: Table, seat: int, disc: int) -> None:
    start, tried = table.lies(disc), _along_line(table, seat, disc, table.rng.uniform(-70, 70))
    table.wait(0.1, 0.3)
    table.reach(seat, Pose(tried), disc, seconds=0.3)
    table.reach(seat, Pose(tried + 50 * table.seats[seat], 15, curl=0.3), seconds=0.2)
    table.wait(0.2, 0.5)
    gestures.lift(table, seat, disc)
    gestures.set_down(table, seat, disc, start)


def slide_along(table: Table, seat: int, disc: int) -> None:
    start = table.lies(disc)
    ends = [_along_line(table, seat, disc, way * table.rng.uniform(40, 110)) for way in (1, -1)]
    for at in (*ends, start):
        table.reach(seat, Pose(at), disc, seconds=table.rng.uniform(0.2, 0.4))


def inspect(table: Table, seat: int) -> None:
    at = place(table.rng.choice(table.pieces()))
    bend_over(table, seat, at + 60 * table.seats[seat])
    table.reach(seat, Pose(at + 20 * table.seats[seat], 4, curl=0.95))
    table.wait(0.8, 1.4)
    table.withdraw(seat)
    sit_back(table, seat)


def wipe(table: Table, seat: int) -> None:
    for aside_mm in (-110, 110, -110):
        table.reach(seat, Pose(table.beside(seat, table.board.edge_mm - 110, aside_mm), 4, curl=OPEN), seconds=0.3)
    table.withdraw(seat)


def knock(table: Table, seat: int) -> None:
    disc = table.rng.choice(table.pieces())
    at, way = place(disc), rect(table.rng.uniform(12, 25), table.rng.uniform(0, tau))
    table.reach(seat, Pose(at - way, curl=OPEN))
    table.reach(seat, Pose(at, curl=OPEN), seconds=0.08)
    table.reach(seat, Pose(at + way, curl=OPEN), disc.id, seconds=0.12)
    table.reach(seat, Pose(at + way + 60 * table.seats[seat], 30))
    gestures.grasp(table, seat, disc.id)
    table.reach(seat, Pose(at), disc.id, seconds=0.35)
    table.lay(disc.id)
    table.withdraw(seat)


def sprinkle(table: Table, seat: int) -> None:
    for _ in range(3 if len(table.powder) < 6 else 0):
        at = rect(table.rng.uniform(60, 260), table.rng.uniform(0, tau))
        table.reach(seat, Pose(at, 70, curl=0.9))
        table.powder.append((table.t, at, table.rng.uniform(15, 55)))
        table.reach(seat, Pose(at + 15, 50, curl=0.8), seconds=0.15)
    table.withdraw(seat)


ASIDES: dict[Habit, Callable[[Table, int], None]] = {
    Habit.INSPECT: inspect,
    Habit.WIPE: wipe,
    Habit.KNOCK: knock,
    Habit.POWDER: sprinkle,
}


def lay_in_ditch(table: Table, seat: int, colour: Colour, count: int) -> list[int]:
    discs: list[int] = []
    for _ in range(count):
        table.reach(seat, spot := table.ditch_spot(table.seats[seat]), seconds=0.12 if discs else None)
        discs.append(table.new_disc(colour, spot))
        table.ditch[discs[-1]] = spot.at
    table.withdraw(seat)
    return discs


def fetch_spare(table: Table, seat: int, spare: int) -> int:
    """Lift a disc out of the ditch. It gets the next id, as every disc does that comes into play."""
    gestures.lift(table, seat, spare)
    table.tracks[spare].end_t = table.t
    return table.new_disc(table.colours[spare], table.tracks[spare].poses[-1])


def try_flick(table: Table, seat: int, flick: Flick) -> None:
    """Play a flick that is no shot, with the disc in hand."""
    gestures.set_down(table, seat, flick.disc.id, place(flick.disc))
    gestures.line_up(table, seat, flick, [])
    table.shoot(seat, slide(table.board, (), flick, table.surface))
    table.log.pop()
    table.wait(0.2, 0.6)


def cancel_and_sweep(table: Table, seat: int, worth: dict[int, int]) -> None:
    """Take off, one in each hand, pairs of opposing discs that are worth the same. Then sweep the rest off."""
    for first, second in combinations(worth, 2):
        is_pair = worth[first] == worth[second] and table.colours[first] is not table.colours[second]
        if is_pair and {first, second} <= set(table.discs):
            with table.meanwhile(table.t):
                gestures.to_ditch(table, table.other_hand(seat), second, push=False)
                table.withdraw(table.other_hand(seat))
                done_t = table.t
            gestures.to_ditch(table, seat, first, push=False)
            table.t = max(table.t, done_t)
    for disc in list(table.discs):
        spot = table.ditch_spot(table.lies(disc))
        table.reach(seat, Pose(table.lies(disc), curl=OPEN), seconds=0.25)
        table.reach(seat, Pose(unit(spot.at) * table.board.edge_mm, curl=OPEN), disc, seconds=0.22)
        table.reach(seat, spot, disc, seconds=0.06)
        table.ditch[disc] = spot.at
    table.withdraw(seat)


def cut_short(outcome: Outcome) -> Outcome | None:
    """The stroke with its striker stopped early. None unless it was on a course to touch nothing more."""
    striker = outcome.flick.disc
    touched = [contact.t for contact in outcome.contacts if striker.id in (contact.by, contact.on)]
    if striker.id not in outcome.after or not touched:
        return None
    trail, end = outcome.trails[striker.id], place(outcome.after[striker.id])
    free = [n for n, (t, at) in enumerate(trail) if t > touched[-1] + CATCH_AFTER_S and abs(at - end) > CATCH_SHORT_MM]
    if not free:
        return None
    trails = outcome.trails | {striker.id: trail[: free[len(free) // 2] + 1]}
    after = outcome.after | {striker.id: replace(striker, at_mm=point(trails[striker.id][-1][1]))}
    return replace(outcome, trails=trails, after=after, seconds=max(trail[-1][0] for trail in trails.values()))


def catch(table: Table, hand: int, striker: int, t: float) -> None:
    """Meet the striker where its track ends, at `t`, and take it off."""
    with table.meanwhile(t - 0.35):
        table.reach(hand, Pose(table.lies(striker), curl=0.35), seconds=0.35)
        table.reach(hand, Pose(table.lies(striker), CARRY_MM), striker, seconds=0.15)
        table.reach(hand, table.rest(hand), striker)
        table.tracks[striker].end_t = table.t


def promise(table: Table, colour: Colour, at: complex) -> Disc:
    """Count a coin as on the board, though it is not to be seen until it is delivered."""
    table.lay(coin := table.new_disc(colour, Pose(at)))
    table.tracks[coin].end_t = table.t
    return table.discs[coin]


def deliver(table: Table, hand: int, coin: Disc) -> None:
    table.reach(hand, table.rest(hand))
    table.tracks[coin.id] = Track(table.t, table.rest(hand))
    gestures.set_down(table, hand, coin.id, place(coin))
    table.withdraw(hand)
    table.t += 0.3


def leave_in_net(table: Table, coin: int) -> None:
    track = table.tracks[coin]
    sunk = track.poses[-1]
    track.poses[-1] = Pose(sunk.at + rect(5, table.rng.uniform(0, tau)), sunk.height_mm / 2)
    track.end_t = inf


def stack_on_frame(table: Table, coin: int, stacked: Counter[int]) -> None:
    seat = table.nearest_seat(table.lies(coin))
    top_mm = FRAME_TOP_MM + stacked[seat] * table.board.disc_height_mm
    leave_in_net(table, coin)
    gestures.lift(table, seat, coin)
    table.reach(seat, Pose(table.beside(seat, table.board.edge_mm + 22, 250), top_mm), coin)
    table.withdraw(seat)
    stacked[seat] += 1
