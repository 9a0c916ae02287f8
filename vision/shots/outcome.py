"""Takes an account into the inventory: names its discs, learns from them, and gives what the log needs."""

from dataclasses import dataclass, replace

import numpy as np

from referee.model.board import Colour
from referee.model.observed import Cover, Shot, WeakDisc
from vision.detection.colours import to_lab
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import distances, lengths
from vision.motion.net import BLOCK_MM
from vision.motion.top_view import REACH_MM, to_bgr
from vision.shots.analyse import SURE, Account, Flick
from vision.shots.changes import Change
from vision.shots.record import ShotRecord
from vision.shots.update import comes_into_play, known_after, point, was_handled
from vision.state.colours import LOOK
from vision.state.inventory import CERTAIN, Inventory, KnownDisc
from vision.tracking.tracks import Fate, Track

SLOWINGS = 15  # the latest measures of the table's slowing that are kept
MOST_COVERS = 12


@dataclass(frozen=True)
class Outcome:
    shot: Shot | None
    handled: frozenset[int]  # the ids of the discs that a hand brought, moved or took
    weak: tuple[WeakDisc, ...]
    covers: tuple[Cover, ...]


def take_in(account: Account, inventory: Inventory) -> Outcome:
    """Leaves `inventory` as the episode left the board."""
    graph, flick, reading = account.graph, account.flick, account.episode.end
    shot_track = flick.launch.track if flick else None
    moved = [shot_track, *account.struck] if shot_track else []
    changes = account.changes | {track: Change(0, 0) for track in moved if track not in account.changes}
    ids = {track: graph.before[track.origin].disc.id for track in changes if track.origin is not None}
    handled = {
        ids[track]
        for track in ids
        if track is shot_track or (track not in moved and was_handled(graph, track, changes[track]))
    }
    for track in changes:
        is_awaited = inventory.lost[track.colour] > 0
        is_new = track.origin is None and (track in moved or comes_into_play(graph, track, is_awaited))
        if track is shot_track or is_new:
            ids[track] = next(inventory.ids)
            handled |= {ids[track]} if track not in moved and was_handled(graph, track, changes[track]) else set()

    colour_costs = _learn_the_shot(account, flick, inventory) if flick else {}
    known = {
        track: now for track in ids if (now := known_after(graph, track, changes[track], ids[track], track in moved))
    }
    if shot_track in known and flick:
        colour = min(colour_costs, key=colour_costs.__getitem__)
        now = known[shot_track]
        told = {each: cost for each, cost in colour_costs.items() if each in inventory.sets.traits}
        known[shot_track] = replace(
            now, disc=replace(now.disc, id=ids[shot_track], colour=colour), told=told, placed=flick.odds < SURE
        )
    # The striker is never in play. Nor is a disc that more likely was only moved along the line, and awaits its shot.
    is_spare = flick and (
        inventory.sets.is_carrom or (flick.odds < 0 and not comes_into_play(graph, flick.launch.track))
    )
    spare = known.pop(shot_track) if shot_track in known and is_spare else None
    handled |= {spare.disc.id} if spare else set()
    for track, now in known.items():
        if track.origin is None and track is not shot_track:
            is_put_back = inventory.lost[track.colour] > 0 and ids[track] in handled
            known[track] = _met(replace(now, odds=CERTAIN) if is_put_back else now, inventory)
    by_id = {each.disc.id: each for each in inventory.sorted_into_sets(list(known.values()), reading.is_grey)}
    known = {track: now for track in known if (now := by_id.get(ids[track])) and now.disc.colour is not Colour.STRIKER}
    _learn_the_board(account, known, inventory)

    lying = {track: each.disc for track, each in known.items()} | (
        {shot_track: spare.disc} if spare and shot_track else {}
    )
    weak, covers = _weak_discs(account, inventory), _covers(account)
    shot = ShotRecord(account, flick, ids, lying).shot(colour_costs) if flick else None
    return Outcome(shot and replace(shot, weak=weak, covers=covers), frozenset(handled), weak, covers)


def _learn_the_shot(account: Account, flick: Flick, inventory: Inventory) -> dict[Colour, float]:
    """Learn the look of the shot's set, and give the log odds against each set."""
    track, sets, reading = flick.launch.track, inventory.sets, account.episode.end
    # In a crowd of streaks a track may go astray, so a disc is best known by how it looked at rest, before or after.
    aim = track.points[: flick.launch.first]
    aim = aim[(aim["moving"] < 0) & (aim["odds"] > 1)]
    sighting = (
        reading.detections[[track.detection]] if track.detection is not None else aim if len(aim) else track.points
    )
    if sets.is_carrom:
        if flick.own_odds > SURE and not reading.is_grey:
            sets.learn(Colour.STRIKER, sighting)
        return {Colour.STRIKER: 0.0}
    bearing_deg = flick.launch.bearing_deg(account.episode)
    lying = {each.disc.colour for index, each in enumerate(inventory.discs) if index != track.origin}
    options = sets.shot_costs(sighting, bearing_deg, lying, reading.is_grey)
    if flick.odds < 0 and sets.traits:  # what more likely was a hand at work brings no new set
        options = {option: cost for option, cost in options.items() if option[0] in sets.traits and not option[1]}
    colour, swapped = min(options, key=options.__getitem__)
    if flick.odds > 0:
        sets.note_seat(bearing_deg, colour)
    if colour not in sets.traits or (flick.odds > 0 and not reading.is_grey):
        sets.learn(colour, sighting, afresh=swapped)
    if colour not in sets.labs and reading.surface_look is not None:  # none of it has been read at rest
        sets.labs[colour] = to_lab(to_bgr(reading.surface_look + sets.traits[colour].means[LOOK]))
    costs = {each: min(cost for (other, _), cost in options.items() if other is each) for each, _ in options}
    return {each: cost - costs[colour] for each, cost in costs.items()}


def _met(new: KnownDisc, inventory: Inventory) -> KnownDisc:
    """A new disc with its set, which is learned from it if it is the first of one."""
    sets = inventory.sets
    colour = sets.in_question[(sets.costs([new.looks])[0] + sets.meeting_costs()).argmin()]
    if colour not in sets.traits:
        sets.learn(colour, new.looks)
    return replace(new, disc=replace(new.disc, colour=colour))


def _learn_the_board(account: Account, known: dict[Track, KnownDisc], inventory: Inventory) -> None:
    for track, now in known.items():
        is_news = track.origin is None or now.disc.at_mm != account.graph.before[track.origin].disc.at_mm
        if is_news and track.detection is not None and now.odds > SURE and not account.episode.end.is_grey:
            inventory.sets.learn(now.disc.colour, now.looks[-1:])
        inventory.lost[now.disc.colour] -= track.origin is None
    gone = (each for each in account.tracks if each.fate in (Fate.LOST, Fate.JUMPED) and each.origin is not None)
    inventory.lost.update(each.colour for each in gone)
    inventory.lost = +inventory.lost
    inventory.discs = sorted(known.values(), key=lambda each: each.disc.id)
    inventory.slowings = account.graph.slowings[-SLOWINGS:]


def _weak_discs(account: Account, inventory: Inventory) -> tuple[WeakDisc, ...]:
    found, odds, sets = account.episode.end.detections, account.graph.detection_odds, inventory.sets
    taken_mm = [
        *(each.at_mm for each in inventory.in_play),
        *(point(each.end_mm) for each in account.tracks if each.fate is Fate.FOUND),
    ]
    apart_mm = distances(found["at_mm"], taken_mm).min(axis=1, initial=np.inf)
    weak = np.flatnonzero((odds > -2 * SURE) & (apart_mm > account.episode.board.disc_radius_mm) & (found["held"] < 0))
    colours = (sets.costs([found[[index]] for index in weak]) + sets.meeting_costs()).argmin(axis=1)
    return tuple(
        WeakDisc(point(found["at_mm"][index]), sets.in_question[colour], round(min(float(odds[index]), 0), 1))
        for index, colour in zip(weak.tolist(), colours.tolist(), strict=True)
    )


def _covers(account: Account) -> tuple[Cover, ...]:
    """Circles that together hold the hidden places where a disc could lie, the largest first."""
    board, hidden = account.episode.board, account.episode.end.hidden
    places_mm = (np.argwhere(hidden.mask)[:, ::-1] + 0.5) * BLOCK_MM - REACH_MM
    places_mm = places_mm[beyond_edge_mm(board, places_mm) < 0]
    covers: list[Cover] = []
    while len(places_mm) and len(covers) < MOST_COVERS:
        depths_mm = -hidden.clear_mm(places_mm)
        at_mm, radius_mm = places_mm[depths_mm.argmax()], float(depths_mm.max()) + board.disc_radius_mm
        covers.append(Cover(point(at_mm), round(radius_mm)))
        places_mm = places_mm[lengths(places_mm - at_mm) > radius_mm]
    return tuple(covers)
