"""Who sits where, read from the play."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from referee.inference.accounts import is_likely
from referee.log.seats import QUADRANT_DEG, RECENT_SHOTS, Seating, from_a_seat, mean_deg, quadrant
from referee.log.timeline import Play, Timeline
from referee.model.board import Colour
from referee.model.log import AddShot, SeatKey
from referee.model.settings import CarromRules, CrokinoleRules, Rules, Style
from referee.text.colours import CROKINOLE_COLOURS

TELLING_SHOTS = 24  # the seats are read from these first shots; later ones may belong to another match


def find_seating(timeline: Timeline, rules: Rules) -> Seating:
    """The seats, with the place of each as play began."""
    if timeline.setup.players == 1:
        colours = [play.shot.disc.colour for play in timeline.plays[:1] if play.shot] or CROKINOLE_COLOURS[:1]
        return Seating((0.0,), 1, colours=tuple(colours) if isinstance(rules, CrokinoleRules) else ())
    timeline = replace(timeline, plays=[play for play in timeline.plays if _likely(play)] or timeline.plays)
    seating = (
        _crokinole_seating(timeline, rules) if isinstance(rules, CrokinoleRules) else _carrom_seating(timeline, rules)
    )
    seen = [play for play in timeline.plays if from_a_seat(play)][: RECENT_SHOTS * len(seating.seats)]
    trial, turn = seating.fresh(), seating.first_seen
    for play in (play for play in seen if play.view == seen[0].view):
        seat = trial.shooter(replace(play, seat=None), turn)
        trial.sit(play, seat)
        turn = trial.after(seat)
    if seen:
        sets = seating.colours or (None,) * seating.sides
        seating.places = tuple(SeatKey(trial.bearing_deg(seat) or 0.0, sets[trial.side(seat)]) for seat in trial.seats)
    return seating


def _likely(play: Play) -> bool:
    """Until the turns are known, a flick that more likely was a hand at work says nothing of the seats."""
    return play.turn is not None or play.shot is None or is_likely(play.shot)


def _turns(plays: Sequence[Play]) -> Counter[int]:
    """How often the shooter's place moved on by each number of quadrants."""
    return Counter(
        (quadrant(later.shot.bearing_deg) - quadrant(play.shot.bearing_deg)) % 4
        for play, later in pairwise(plays)
        if play.shot and later.shot and play.view == later.view
    )


def _doubles(plays: Sequence[Play]) -> bool:
    """Each colour comes from opposite seats by turns, and the turn passes sideways."""
    by_colour = ([p for p in plays if p.shot and p.shot.disc.colour is colour] for colour in CROKINOLE_COLOURS)
    own, turns = sum(map(_turns, by_colour), Counter[int]()), _turns(plays)
    return own[2] > own[0] and turns[1] + turns[3] > turns[2]


def _evenly(players: int) -> tuple[float, ...]:
    return tuple(360 * seat / players for seat in range(players))


def _step(plays: Sequence[Play], usual: int) -> int:
    """A mirrored picture reverses the order of play, as do some households."""
    turns = _turns(plays)
    return -usual if turns[-usual % 4] > turns[usual % 4] else usual


def _players_given(timeline: Timeline, allowed: Sequence[int]) -> int | None:
    """Two against one are seated as doubles, with one seat empty."""
    for count in (timeline.setup.players, len(timeline.names.names)):
        if count in allowed:
            return count
        if count == 3 and timeline.setup.relaxed:
            return 4
    return None


def _crokinole_seating(timeline: Timeline, rules: CrokinoleRules) -> Seating:
    plays = timeline.plays[:TELLING_SHOTS]
    players = 3 if rules.sides == 3 else _players_given(timeline, (2, 4)) or (4 if _doubles(plays) else 2)
    shots = [play.shot for play in plays if play.shot]
    played = [(play.turn and play.turn.colour) or play.shot.disc.colour for play in plays if play.shot]
    seen = Counter(played + [d.colour for shot in shots[:1] for d in shot.before])
    usual = [colour for colour, _ in seen.most_common() if colour in CROKINOLE_COLOURS][: rules.sides]
    colours = list(dict.fromkeys([*(colour for colour in seen if colour in usual), *CROKINOLE_COLOURS]))[: rules.sides]
    step = _step(plays, 1) if players == 4 else 1
    if players == 3 and len({shot.disc.colour for shot in shots}) > 1:
        first, second = (mean_deg(s.bearing_deg for s in shots if s.disc.colour is c) for c in colours[:2])
        if (second - first) % 360 > 180:
            colours[1:] = colours[2], colours[1]
        order = Counter(
            (colours.index(later.disc.colour) - colours.index(shot.disc.colour)) % 3
            for shot, later in pairwise(shot for shot in shots if shot.disc.colour in colours)
        )
        step = -1 if order[2] > order[1] else 1
    first_seen = (len(_added_first(timeline)) + timeline.missed_first) * step % players
    turn = first_seen % rules.sides
    return Seating(_evenly(players), rules.sides, step, tuple(colours[-turn:] + colours[:-turn]), first_seen)


def _added_first(timeline: Timeline) -> list[AddShot]:
    """The shots that a person added before the first that the camera saw."""
    first_seen = next((index for index, play in enumerate(timeline.plays) if play.shot), 0)
    return [play.added for play in timeline.plays[:first_seen] if play.added]


def _carrom_seating(timeline: Timeline, rules: CarromRules) -> Seating:
    plays = [play for play in timeline.plays[:TELLING_SHOTS] if from_a_seat(play)]
    bearings = [play.shot.bearing_deg for play in plays if play.shot and play.view == plays[0].view]
    strokes = Counter((quadrant(bearing) - quadrant(bearings[0])) % 4 for bearing in bearings)
    turns = _turns(plays)
    sideways = turns[1] + turns[3]
    alone = rules.style is Style.POINTS
    players = _players_given(timeline, (2, 3, 4) if alone else (2, 4))
    if players is None and (alone or sideways > turns[2]):
        # Two players may sit side by side, which shows once the turn comes back.
        players = len(strokes) if alone or (len(strokes) == 2 and sideways > 1) else 4
    players = max(2, players or 2)
    busiest = dict.fromkeys([0, *(turned for turned, _ in strokes.most_common()), 2, 1, 3])
    offsets_deg = tuple(turned * QUADRANT_DEG for turned in sorted(list(busiest)[:players]))
    seating = Seating(offsets_deg, players if alone else 2, _step(plays, -1))
    seating.first_seen = seating.after(0, timeline.missed_first)
    for added in _added_first(timeline):
        seat = seating.first_seen if added.seat is None else added.seat % players
        own = (Colour.WHITE, Colour.BLACK) if alone else (Colour.BLACK if seating.side(seat) else Colour.WHITE,)
        again = added.valid and Colour.STRIKER not in added.pocketed and {*own, Colour.QUEEN} & {*added.pocketed}
        seating.first_seen = seat if again else seating.after(seat)
    turned = offsets_deg[-seating.first_seen :] + offsets_deg[: -seating.first_seen]
    return replace(seating, offsets_deg=tuple((offset_deg - turned[0]) % 360 for offset_deg in turned))
