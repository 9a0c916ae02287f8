"""Writes match logs that read like play: a position, a shot, and what the players did next."""

from dataclasses import replace
from itertools import count
from math import cos, radians, sin

from referee.corrections.actions import prepare
from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Disc
from referee.model.log import Setup
from referee.model.observed import Calibrated, Certainty, Contact, Exit, Palette, Path, Settled, Shot, Way
from referee.model.settings import RULE_SETS
from referee.replay import replay
from referee.rules.carrom.geometry import rack

BLUE, RED, GREEN = Colour.FIRST, Colour.SECOND, Colour.THIRD
WHITE, BLACK, QUEEN, STRIKER = Colour.WHITE, Colour.BLACK, Colour.QUEEN, Colour.STRIKER
HOLE, DITCH = Way.HOLE, Way.DITCH
# How far from the centre a disc lies.
FIFTEEN, ON_FIFTEEN_LINE, TEN, FIVE, ON_SHOOTING_LINE = 60, 110, 150, 250, 300


def polar(radius_mm, bearing_deg):
    return radius_mm * cos(radians(bearing_deg)), radius_mm * sin(radians(bearing_deg))


class Play:
    def __init__(self, board, rules, players=None, discs=None, **settings):
        self.rules = replace(RULE_SETS[rules], **settings)
        self.log = [Setup(self.rules, players, discs), Calibrated(0.0, board, ())]
        self.discs, self.ids, self.t = {}, count(100), 0.0

    @property
    def match(self):
        return replay(self.log)

    @property
    def last(self):
        return self.match.shots[-1]

    @property
    def unsure(self):
        return [number for number, shot in enumerate(self.match.shots) if shot.unsure]

    @property
    def lengths(self):
        return [len(round_.shots) for round_ in self.match.rounds]

    def say(self, *entries):
        """Log what a person says, as the dashboard does, and give the id of the last entry."""
        for entry in entries:
            self.log += prepare(self.log, entry)
        return len(self.log) - 1

    def settle(self):
        self.t += 1
        self.log.append(Settled(self.t, tuple(self.discs.values())))

    def take_off(self, *ids):
        for id_ in ids:
            del self.discs[id_]
            self.settle()

    def clear(self):
        self.take_off(*self.discs)

    def _record(self, disc, bearing_deg, before, after, wait_s, **more):
        self.t += wait_s + 1
        self.log.append(Shot(self.t - 1, self.t, disc, bearing_deg, before, after, **more))
        return len(self.log) - 1


class Crokinole(Play):
    """Blue sits at the bottom, and red at the top."""

    def __init__(self, rules="nca", **options):
        super().__init__(CrokinoleBoard(), rules, **options)
        self.log.append(Palette(0.0, ((BLUE, "#2456a6"), (RED, "#af2226"), (GREEN, "#2a8a3a"))))
        self.seats = {BLUE: 90, RED: 210, GREEN: 330} if self.rules.sides == 3 else {BLUE: 90, RED: 270}
        self.spots = count()
        self.shot_disc = None

    def lay(self, colour, radius_mm, error_mm=0.5):
        id_ = next(self.ids)
        self.discs[id_] = Disc(id_, colour, self._spot(radius_mm), error_mm)
        return id_

    def shoot(self, colour, to, hits=(), moves=None, start=None, seat=None, wait_s=3, certainty=Certainty.SEEN, **more):
        """`to` and `moves` say where discs end. `hits` are pairs of ids, or ids that the shot disc hit."""
        seat = self.seats[colour] if seat is None else seat
        self.shot_disc = me = next(self.ids)
        disc = Disc(me, colour, start or polar(304.8, seat), more.pop("error_mm", 0.5))
        before, exits, t = tuple(self.discs.values()), list(more.pop("exits", ())), self.t + wait_s
        self.discs[me] = disc
        for id_, end in {me: to, **(moves or {})}.items():
            if end in (HOLE, DITCH):
                exits.append(Exit(t + 0.9, id_, end))
                del self.discs[id_]
            else:
                self.discs[id_] = replace(self.discs[id_], at_mm=self._spot(end))
        pairs = [hit if isinstance(hit, tuple) else (me, hit) for hit in hits]
        contacts = tuple(Contact(t + 0.1 * (n + 1), by, on, certainty) for n, (by, on) in enumerate(pairs))
        after = tuple(self.discs.values())
        return self._record(disc, seat, before, after, wait_s, contacts=contacts, exits=tuple(exits), **more)

    def miss(self, colour, **more):
        return self.shoot(colour, DITCH, **more)

    def play_round(self, order=(BLUE, RED), each=8, twenties=(0, 0)):
        """The first shots of each colour are 20s, and the rest miss."""
        for turn in range(each):
            for colour in order:
                self.shoot(colour, HOLE if turn < twenties[(BLUE, RED, GREEN).index(colour)] else DITCH)

    def crowd(self, shots, order=(BLUE, RED)):
        """Valid shots that all stay: the latest is worth 15, and the others 10."""
        for turn in range(shots):
            hit = list(self.discs)[-1:]
            self.shoot(order[turn % 2], FIFTEEN, hits=hit, moves=dict.fromkeys(hit, TEN))

    def _spot(self, radius_mm):
        return polar(radius_mm, 137.5 * next(self.spots))  # the golden angle keeps discs apart


class Carrom(Play):
    """Seat 0, at the bottom, breaks and plays white."""

    def __init__(self, rules="traditional", seats=(90, 270), **options):
        super().__init__(CarromBoard(), rules, **options)
        self.seats, self.spots = seats, count()
        self.set_up()

    def set_up(self):
        pieces = (replace(disc, id=next(self.ids)) for disc in rack(CarromBoard()))
        self.discs = {disc.id: disc for disc in pieces}
        self.settle()

    def strike(self, seat, *pocketed, touch=True, scatter=True, jumps=(), start=None, first=None, via=(), wait_s=3):
        """Whatever is touched scatters up the table. `first` is the id of the piece that the striker hits first."""
        me, t = next(self.ids), self.t + wait_s
        striker = Disc(me, STRIKER, start or polar(253.1, self.seats[seat]))
        before, exits = tuple(self.discs.values()), []
        first = first or next((d.id for d in before if d.colour is not QUEEN), before[0].id)
        for colour, way in [*((c, Way.POCKET) for c in pocketed), *((c, Way.JUMPED) for c in jumps)]:
            gone = me if colour is STRIKER else self.discs.pop(self.find(colour)).id
            exits.append(Exit(t + 0.5 + 0.01 * len(exits), gone, way))
        if touch and scatter:
            self.discs = {n: replace(d, at_mm=self._spot()) for n, d in self.discs.items()}
        self.stop_mm = self._spot()
        stopped = () if STRIKER in (*pocketed, *jumps) else (replace(striker, at_mm=self.stop_mm),)
        path = Path(me, tuple((t, *at_mm) for at_mm in (striker.at_mm, *via)))
        more = {"contacts": (Contact(t + 0.2, me, first),) * touch, "exits": tuple(exits), "paths": (path,)}
        return self._record(striker, self.seats[seat], before, (*self.discs.values(), *stopped), wait_s, **more)

    def put_back(self, *colours):
        for colour in colours:
            id_ = next(self.ids)
            self.discs[id_] = Disc(id_, colour, polar(50, 40 * id_))
        self.settle()

    def find(self, colour):
        return next(disc.id for disc in self.discs.values() if disc.colour is colour)

    def reach(self, white=9, black=9, queen=None):
        """Play fairly up to white's turn with these coins left. `queen` is the colour that has covered her."""
        self.strike(0)
        for seat, colour, left in ((1, BLACK, black), (0, WHITE, white)):
            if left < 9:
                self.strike(seat, *[colour] * (9 - left), *[QUEEN] * (queen is colour))
            if seat:
                self.strike(seat)
        return self

    def _spot(self):
        turn = next(self.spots)
        return polar(120 + turn % 5 * 15, 137.5 * turn)
