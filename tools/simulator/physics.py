"""What one flick does. Places and velocities are complex numbers, x + iy, in millimetres and seconds."""

from cmath import rect
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf, sin, sqrt
from random import Random

from referee.model.board import Board, CarromBoard, Colour, CrokinoleBoard, Disc, Game, Point
from referee.model.observed import Contact, Exit, Way

SLOWING_MM_S2 = {Game.CROKINOLE: 1200.0, Game.CARROM: 800.0}  # waxed and powdered wood
DISC_BOUNCE, PEG_BOUNCE, FRAME_BOUNCE, RAIL_BOUNCE = 0.88, 0.7, 0.75, 0.4  # the share of closing speed returned
GENTLEST_MM_S, FIRM_MM_S, HARDEST_MM_S = 250.0, 2200.0, 5000.0  # real players' flicks
PEG_RADIUS_MM = 4.5
STRIKER_MASS = 2.6  # in coins
MOST_STEP_MM, MOST_STEP_S = 8.0, 0.02  # so that nothing steps over the hole, and slow paths stay smooth
DROP_REACH_MM, DROP_SPEED_MM_S = 7.0, 420.0  # a disc further off the hole's centre, or faster, skims over it
RAIL_MM = 30.0  # how far past the edge a disc's centre gets before it meets the rail
LIVELY_MM_S = 1100.0  # a lively disc leaves the surface only if it meets the rail or the frame this fast
ROLL_MM_S, ROLL_SLOWING, ROLL_TURN_RAD_S = 350.0, 0.35, 2.2  # least speed; share of the friction; how fast it curves


def place(disc: Disc) -> complex:
    return complex(*disc.at_mm)


def point(at: complex) -> Point:
    return at.real, at.imag


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


def radius_mm(board: Board, colour: Colour) -> float:
    if isinstance(board, CarromBoard) and colour is Colour.STRIKER:
        return board.striker_radius_mm
    return board.disc_radius_mm


@dataclass(frozen=True)
class Surface:
    """How one board and its discs play."""

    slowing_mm_s2: float
    disc_bounce: float = DISC_BOUNCE
    peg_bounce: float = PEG_BOUNCE
    frame_bounce: float = FRAME_BOUNCE
    patchiness: float = 0.0  # the share by which uneven wax changes the friction from place to place
    throw: float = 0.0  # friction between discs, which sends a cut one off the line of their centres

    def slowing_at(self, at: complex) -> float:
        return self.slowing_mm_s2 * (1 + self.patchiness * sin(at.real / 70 + 1) * sin(at.imag / 90 + 2))


def lifelike_speed(rng: Random, least_mm_s: float, hard_share: float) -> float:
    """A flick's speed in mm/s: for that share a hard one, and otherwise from the least that will do to a firm one."""
    if rng.random() < hard_share:
        return rng.uniform(FIRM_MM_S, HARDEST_MM_S)
    least_mm_s = min(max(least_mm_s, GENTLEST_MM_S), FIRM_MM_S)
    return least_mm_s * (FIRM_MM_S / least_mm_s) ** (rng.random() ** 1.5)


def random_surface(game: Game, rng: Random) -> Surface:
    """Anything from a freshly waxed board to a sticky one."""
    return Surface(
        SLOWING_MM_S2[game] * 2 ** rng.uniform(-0.7, 0.8),
        disc_bounce=rng.uniform(0.7, 0.95),
        peg_bounce=rng.uniform(0.45, 0.85),
        frame_bounce=rng.uniform(0.6, 0.88),
        patchiness=rng.uniform(0, 0.35),
        throw=rng.uniform(0, 0.12),
    )


@dataclass(frozen=True)
class Flick:
    disc: Disc
    velocity: complex
    lively: bool = False  # the first disc to meet the rail hard bounces back; a coin jumps the frame
    rolls: bool = False  # the first disc that is struck hard gets up on its edge, and runs in a curve


@dataclass
class Outcome:
    """Times are seconds from the flick."""

    flick: Flick
    seconds: float = 0.0
    after: dict[int, Disc] = field(default_factory=dict)
    trails: dict[int, list[tuple[float, complex]]] = field(default_factory=dict)  # of the discs that moved
    contacts: list[Contact] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)
    banked: bool = False  # the shot disc met carrom's frame before it met any piece
    rolled: int | None = None  # the disc that ran on its edge

    def gone(self, way: Way) -> list[int]:
        return [exit_.disc for exit_ in self.exits if exit_.way is way]


@dataclass(slots=True, eq=False)
class _Body:
    disc: Disc | None  # none for a peg
    at: complex
    radius: float
    lightness: float  # one over the mass
    velocity: complex = 0j


def slide(board: Board, discs: Iterable[Disc], flick: Flick, surface: Surface | None = None) -> Outcome:
    """Follow a flick until everything has stopped."""
    return _Slide(board, discs, flick, surface or Surface(SLOWING_MM_S2[board.game])).to_rest()


class _Slide:
    def __init__(self, board: Board, discs: Iterable[Disc], flick: Flick, surface: Surface) -> None:
        self.surface = surface
        self.board, self.outcome, self.lively = board, Outcome(flick), flick.lively
        self.bodies = [
            _Body(d, place(d), radius_mm(board, d.colour), 1 / STRIKER_MASS if d.colour is Colour.STRIKER else 1)
            for d in (flick.disc, *discs)
        ]
        self.bodies[0].velocity = flick.velocity
        self._clear_mm = inf
        if isinstance(board, CarromBoard):
            self._clear_mm = board.edge_mm - max(2 * board.pocket_radius_mm, board.striker_radius_mm) - MOST_STEP_MM
        if isinstance(board, CrokinoleBoard):
            self.bodies += [_Body(None, complex(*peg), PEG_RADIUS_MM, 0) for peg in board.pegs_mm]

    def to_rest(self) -> Outcome:
        while moving := [body for body in self.bodies if body.velocity]:
            self._step(moving)
        resting = (Disc(b.disc.id, b.disc.colour, point(b.at)) for b in self.bodies if b.disc)
        self.outcome.after = {disc.id: disc for disc in resting}
        return self.outcome

    def _step(self, moving: list[_Body]) -> None:
        step_s = min(MOST_STEP_S, MOST_STEP_MM / max(abs(body.velocity) for body in moving))
        pair = None
        for a in moving:
            if self._is_near_edge(a):
                step_s = min(step_s, self._time_to_frame(a))
        for a in moving:
            at, reach_mm = a.at, a.radius + 2 * MOST_STEP_MM
            for b in [b for b in self.bodies if abs(b.at - at) < reach_mm + b.radius and b is not a]:
                if (until_s := _time_to_touch(a, b)) < step_s:
                    step_s, pair = until_s, (a, b)
        began = self.outcome.seconds
        self.outcome.seconds += step_s
        for body in moving:
            assert body.disc
            trail = self.outcome.trails.setdefault(body.disc.id, [])
            if not trail or trail[-1][0] < began:
                trail.append((began, body.at))
            body.at += body.velocity * step_s
            trail.append((self.outcome.seconds, body.at))
            slowing = self.surface.slowing_at(body.at)
            if body.disc.id == self.outcome.rolled:
                slowing *= ROLL_SLOWING
                body.velocity *= rect(1, ROLL_TURN_RAD_S * step_s)
            speed = max(0.0, abs(body.velocity) - slowing * step_s)
            body.velocity = speed * unit(body.velocity)
        if pair:
            self._collide(*pair)
        for body in moving:
            if isinstance(self.board, CrokinoleBoard):
                self._hole_and_ditch(body, self.board)
            elif self._is_near_edge(body):
                self._pockets_and_frame(body, self.board)

    def _is_near_edge(self, body: _Body) -> bool:
        """Only such a body can meet carrom's frame or a pocket within a step."""
        return abs(body.at.real) > self._clear_mm or abs(body.at.imag) > self._clear_mm

    def _collide(self, a: _Body, b: _Body) -> None:
        normal = unit(b.at - a.at)
        if a.disc and b.disc:
            by, on = (a.disc, b.disc) if dot(a.velocity + b.velocity, normal) >= 0 else (b.disc, a.disc)
            self.outcome.contacts.append(
                Contact(self.outcome.seconds, by.id, on.id, at_mm=point(a.at + a.radius * normal))
            )
        closing = max(0.0, dot(a.velocity - b.velocity, normal))
        bounce = self.surface.disc_bounce if b.disc else self.surface.peg_bounce
        impulse = (1 + bounce) * closing / (a.lightness + b.lightness)
        push = normal * complex(1, self.surface.throw * dot(unit(a.velocity - b.velocity), 1j * normal))
        a.velocity -= impulse * a.lightness * push
        b.velocity += impulse * b.lightness * push
        if b.disc and self.outcome.flick.rolls and len(self.outcome.contacts) == 1 and abs(b.velocity) > ROLL_MM_S:
            self.outcome.rolled = b.disc.id

    def _hole_and_ditch(self, body: _Body, board: CrokinoleBoard) -> None:
        outward = dot(body.velocity, unit(body.at))
        if abs(body.at) < DROP_REACH_MM and abs(body.velocity) < DROP_SPEED_MM_S and not self.outcome.gone(Way.HOLE):
            self._leave(body, Way.HOLE)
        elif abs(body.at) > board.edge_mm and outward > 0:
            if not (self.lively and outward > LIVELY_MM_S):
                self._leave(body, Way.DITCH)
            elif abs(body.at) > board.edge_mm + RAIL_MM:
                self._note(body, Way.DITCH)
                body.velocity = RAIL_BOUNCE * (body.velocity - 2 * outward * unit(body.at))
                self.lively = False

    def _time_to_frame(self, body: _Body) -> float:
        if not isinstance(self.board, CarromBoard):
            return inf
        limit = self.board.edge_mm - body.radius
        axes = zip(point(body.at), point(body.velocity), strict=True)
        return min(max(0.0, ((limit if speed > 0 else -limit) - at) / speed) if speed else inf for at, speed in axes)

    def _pockets_and_frame(self, body: _Body, board: CarromBoard) -> None:
        assert body.disc
        if any(abs(body.at - complex(*pocket)) < board.pocket_radius_mm for pocket in board.pockets_mm):
            self._leave(body, Way.POCKET)
            return
        for wall in (1, 1j, -1, -1j):
            outward = dot(body.velocity, wall)
            if outward > 0 and dot(body.at, wall) > board.edge_mm - body.radius - 1e-6:
                if self.lively and outward > LIVELY_MM_S and body.disc.colour is not Colour.STRIKER:
                    self.lively = False
                    self._leave(body, Way.JUMPED)
                    return
                body.velocity -= (1 + self.surface.frame_bounce) * outward * wall
                self.outcome.banked |= not self.outcome.contacts

    def _note(self, body: _Body, way: Way) -> None:
        assert body.disc
        self.outcome.exits.append(Exit(self.outcome.seconds, body.disc.id, way))

    def _leave(self, body: _Body, way: Way) -> None:
        self._note(body, way)
        self.bodies.remove(body)


def _time_to_touch(a: _Body, b: _Body) -> float:
    apart, closing = b.at - a.at, a.velocity - b.velocity
    along = dot(apart, closing)
    if along <= abs(apart):  # closing at under 1 mm/s, which would chatter for ever in a tight cluster
        return inf
    root = along**2 - abs(closing) ** 2 * (abs(apart) ** 2 - (a.radius + b.radius) ** 2)
    return max(0.0, (along - sqrt(root)) / abs(closing) ** 2) if root > 0 else inf
