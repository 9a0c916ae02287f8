"""Links an episode's tracklets into tracks that lead from the board before to the board after, all at once.

Every disc that may have moved must end somewhere, and every tracklet and detection is worth explaining. The cheapest
such account is a minimum-cost flow, and the next cheapest ones say how sure it is. Costs are negative log odds.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from calibration.arrays import Array
from referee.model.board import CarromBoard, Colour
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import distances, lengths
from vision.motion.net import is_free
from vision.state.inventory import Inventory
from vision.tracking.ends import ends_at
from vision.tracking.episode import Episode
from vision.tracking.flow import OUTSIDE, Limit, Network
from vision.tracking.graph import Graph
from vision.tracking.mending import OUT_OF_REACH_MM, mended
from vision.tracking.models import Measures, Model, log_odds
from vision.tracking.motion_model import course_mm, nearest_hole
from vision.tracking.tracks import Fate, Track

DEAREST = 9.0  # the log odds beyond which a model has seen too few cases to be taken at its word
ANY_OF_ITS_LINKS = 1.2  # a tracklet may be a disc by any of several links, though an account pays for its one
UNTRACKED = 3.5  # the log odds against a disc going from one sighting to another in a way that nothing shows
FROM_NOWHERE = 6.0  # added for a coin that turns up in a stroke, while none is known to be missing
CHOICES = 4  # the likeliest links that are kept for each tail and each head
OVERCOUNT = 1.5  # a piece of evidence shows in several costs of an account, so their sum overstates the odds
DECISIVE = 6.0  # the log odds against a rival account from which it doesn't matter

GOES_ON = -1  # in place of a fate, for an edge that leads into a tracklet


class Association:
    def __init__(self, graph: Graph, inventory: Inventory) -> None:
        self._graph, self._sets = graph, inventory.sets.in_question
        self._network, self._fates = self._built(inventory)
        begins = (self._network.tails == OUTSIDE) | (self._network.tails < len(graph.origins))
        self._limits: list[Limit] = [(begins & self._of_set(Colour.STRIKER), 0, 1)]  # there is only one
        self._used, self._cost = self._network.solve(self._limits)
        self.tracks = self._tracks(self._used)

    def rivals(self, moved: list[Track]) -> Iterator[tuple[float, list[Track]]]:
        """The cheapest accounts in which one of these tracks ends otherwise, each with the log odds against it."""
        questions: list[Limit] = []
        for fate, colour in {(each.fate, each.colour) for each in moved}:
            if fate is not Fate.FOUND or colour is Colour.STRIKER:
                edges = (self._fates == fate) & self._of_set(colour)
                questions.append((edges, 0, edges[self._used].sum() - 1))
        for track in moved:
            if track.detection is not None and self._graph.detection_odds[track.detection] < DECISIVE / 3:
                node = (
                    len(self._graph.origins)
                    + len(self._graph.tracklets)
                    + self._graph.found.searchsorted(track.detection)
                )
                questions.append((self._network.heads == node, 0, 0))  # what it was found at is no disc
        if self._graph.hole_odds > -DECISIVE and all(each.fate is not Fate.HOLE for each in self.tracks):
            questions.append((self._fates == Fate.HOLE, 1, 1))
        met = [_outcome(self.tracks)]
        for question in questions:
            used, cost = self._network.solve([*self._limits, question])
            if (against := (cost - self._cost) / OVERCOUNT) < DECISIVE and _outcome(
                tracks := self._tracks(used)
            ) not in met:
                met.append(_outcome(tracks))
                yield against, tracks

    def _of_set(self, colour: Colour) -> Array:
        return self._network.sets == (self._sets.index(colour) if colour in self._sets else -1)

    def _built(self, inventory: Inventory) -> tuple[Network, Array]:
        """Nodes are the origins, the tracklets, the detections and the holes. Also gives the fate of each edge."""
        graph, sets = self._graph, self._sets
        origins, tracklets, heads = len(graph.origins), len(graph.tracklets), len(graph.heads)
        is_striker = np.array([each is Colour.STRIKER for each in sets])
        leaving = np.zeros((len(graph.tails), len(sets)))
        leaving[:origins] = inventory.colour_costs([graph.before[index] for index in graph.origins.tolist()])
        seen = [graph.episode.blobs[each] for each in graph.tracklets]
        seen += [graph.episode.end.detections[[index]] for index in graph.found.tolist()]
        rewards = graph.head_odds.clip(max=DEAREST)
        rewards[:tracklets] += ANY_OF_ITS_LINKS + rewards[:tracklets].clip(0) / 2
        entering = inventory.sets.costs(seen, graph.episode.end.is_grey) - rewards[:, None]

        sources = _costs(Model.SOURCE, graph.source_measures())
        # A plain disc at rest is there, however it came; and on a first board nothing needs to have brought it.
        sources *= not graph.episode.start.hidden.mask.all()
        sources[tracklets:] = sources[tracklets:].clip(max=DECISIVE - 1)
        sources = np.where(is_striker, sources[:, :1], sources[:, 1:]) + inventory.newcomer_costs()
        if isinstance(graph.episode.board, CarromBoard):
            # Hands bring no coins while others are sliding, and one that was overlooked would be seen lying first.
            is_born = is_free(graph.heads) & (graph.heads["clear_mm"] > OUT_OF_REACH_MM)
            if graph.episode.in_motion and origins > 1:
                is_born |= (graph.heads["frame"] > 0) & (graph.heads["blobs"] > 0)
            none_lost = np.array([each is not Colour.STRIKER and not inventory.lost[each] for each in sets])
            sources += FROM_NOWHERE * np.outer(is_born, none_lost)
        endings = self._ending_costs(is_striker)

        # A disc may have gone from one sighting to another unseen in many ways, each of them unlikely. Together they
        # are as likely as its not having ended at the first, nor been new at the second.
        goes_on, came = (
            -np.log1p(-np.exp(-each.clip(0)).clip(max=0.99)) for each in (endings[:, : Fate.LOST].min(axis=1), sources)
        )
        link_costs = np.full((len(graph.tails), heads, 1), np.inf)
        link_costs[graph.pairs] = _costs(Model.LINK, graph.link_measures())
        link_costs[:origins] = link_costs[:origins].clip(max=2 * DEAREST)  # print may pass for a disc that has left it
        unseen = UNTRACKED + link_costs / DEAREST + goes_on[:, None] + came
        whole = np.minimum(link_costs, unseen) + leaving[:, None] + entering
        kept = np.minimum(*(whole.argsort(axis=axis).argsort(axis=axis) for axis in (0, 1))) < CHOICES
        kept[:origins, tracklets:] |= whole[:origins, tracklets:] < UNTRACKED  # the two boards must add up
        tails, linked = np.nonzero(kept.any(axis=-1) & np.isfinite(link_costs[..., 0]))
        links = np.where(kept, whole, np.inf)[tails, linked]
        sources, endings = sources + entering, endings + leaving[:, None]

        ended, fates = np.nonzero(np.isfinite(endings).any(axis=-1))
        hole = origins + heads
        untracked = DECISIVE - graph.hole_odds + inventory.newcomer_costs()
        # A pocket that has gained a piece is worth explaining, once.
        pockets, gains = nearest_hole(graph.episode.board, graph.tails)[0], graph.pocket_gains
        fills = np.flatnonzero(gains[pockets] > 0)
        filled = endings[fills, Fate.POCKET] - gains[pockets[fills], None]
        parts = [
            (tails, origins + linked, np.where(linked < tracklets, GOES_ON, Fate.FOUND), links),
            (
                np.full(heads, OUTSIDE),
                origins + np.arange(heads),
                np.where(np.arange(heads) < tracklets, GOES_ON, Fate.FOUND),
                sources,
            ),
            (ended, np.where(fates == Fate.HOLE, hole, OUTSIDE), fates, endings[ended, fates]),
            (fills, hole + pockets[fills], np.full(len(fills), Fate.POCKET), filled),
            ([OUTSIDE], [hole], [Fate.HOLE], [untracked]),
        ]
        tails, linked, fates, costs = (np.concatenate(each) for each in zip(*parts, strict=True))
        edges, columns = np.nonzero(np.isfinite(costs))
        network = Network(
            origins,
            tracklets,
            heads - tracklets + len(gains),
            tails[edges],
            linked[edges],
            columns,
            costs[edges, columns],
        )
        return network, fates[edges]

    def _ending_costs(self, is_striker: Array) -> Array:
        """(tails, fates, sets)"""
        graph = self._graph
        costs = np.full((len(graph.tails), len(Fate), len(is_striker)), np.inf)
        for striker in np.unique(is_striker).tolist():
            costs[:, : Fate.FOUND, is_striker == striker] = _costs(Model.FATE, graph.fate_measures(striker))[..., None]
        costs[:, Fate.HOLE] -= max(graph.hole_odds, 0)  # a disc in the hole is worth explaining
        carrom = isinstance(graph.episode.board, CarromBoard)
        costs[:, [Fate.HOLE, Fate.DITCH] if carrom else [Fate.POCKET, Fate.JUMPED]] = np.inf
        for row, index in zip(costs, graph.origins.tolist(), strict=False):
            row[Fate.GHOST] = graph.before[index].odds
        return costs

    def _tracks(self, used: Array) -> list[Track]:
        """One for each disc of the board before, in its order; then those that were not on it."""
        graph, network = self._graph, self._network
        onward = {int(network.tails[edge]): edge for edge in used.tolist()}
        tracks = {index: self._unmoved_track(index, detection) for index, detection in graph.unmoved.items()}
        tracks |= {index: self._track(onward[node], onward) for node, index in enumerate(graph.origins.tolist())}
        brought = [self._track(edge, onward) for edge in used[network.tails[used] == OUTSIDE].tolist()]
        return mended(graph.episode, [tracks[index] for index in range(len(tracks))] + brought)

    def _unmoved_track(self, index: int, detection: int) -> Track:
        episode, known = self._graph.episode, self._graph.before[index]
        points = ends_at(episode, episode.end.detections[[detection] * 2], np.array([0, len(episode.frames) - 1]))
        points["at_mm"][0], points["until"][0] = known.disc.at_mm, len(episode.frames) - 1
        return Track(
            index, known.disc.colour, points, episode.times[[0, -1]], Fate.FOUND, points["at_mm"][1], detection
        )

    def _track(self, edge: int, onward: dict[int, int]) -> Track:
        graph, network, episode = self._graph, self._network, self._graph.episode
        first, origins, odds = int(network.tails[edge]), len(graph.origins), 0.0
        parts = [] if first == OUTSIDE else [graph.tails[[first]]]
        while self._fates[edge] == GOES_ON:
            node = int(network.heads[edge])
            tracklet = graph.tracklets[node - origins]
            part = ends_at(episode, episode.blobs[tracklet], episode.blob_frames[tracklet])
            part["blobs"], part["velocity"] = len(tracklet), graph.tails["velocity"][node]
            part["velocity"][0], part["until"][-1] = graph.heads["velocity"][node - origins], graph.tails["until"][node]
            parts.append(part)
            odds, edge = odds + graph.head_odds[node - origins], onward[node]
        fate, detection = Fate(self._fates[edge]), None
        if fate is Fate.FOUND:
            head = int(network.heads[edge]) - origins
            parts.append(graph.heads[[head]])
            detection = int(graph.found[head - len(graph.tracklets)])
        if not parts:  # a disc that nothing showed until it lay in the hole
            parts = [np.zeros(1, graph.heads.dtype)]
            parts[0]["frame"] = parts[0]["until"] = np.diff(episode.holes[:, 0]).argmax() + 1
            parts[0]["look_error"], parts[0]["radius_mm"] = 1, episode.board.disc_radius_mm
        points = np.concatenate(parts)
        if len(points) > 1 and points["frame"][0] > points["frame"][1]:  # what lay at its place later was another disc
            points["frame"][0] = points["until"][0] = max(points["frame"][1] - 1, 0)
        if first != OUTSIDE and fate not in (Fate.FOUND, Fate.POCKET) and (flown := _over_the_frame(episode, points)):
            points, fate = points[:flown], Fate.JUMPED  # whatever then became of it
        origin = None if first == OUTSIDE else int(graph.origins[first])
        end_mm = self._end_mm(points[-1:], fate)
        return Track(
            origin,
            self._sets[network.sets[edge]],
            points,
            episode.times[points["frame"]],
            fate,
            end_mm,
            detection,
            odds,
        )

    def _end_mm(self, last: Array, fate: Fate) -> Array:
        """Where a disc that was last seen at this end met its fate."""
        episode, board = self._graph.episode, self._graph.episode.board
        if fate is Fate.HOLE:
            return np.zeros(2)
        if fate is Fate.POCKET and isinstance(board, CarromBoard):
            return np.array(board.pockets_mm[nearest_hole(board, last)[0][0]])
        course = course_mm(board, last, cushions=fate is Fate.HIDDEN)[0].swapaxes(0, 1).reshape(-1, 2)
        if fate is Fate.HIDDEN:
            return course[episode.end.hidden.clear_mm(course).clip(-board.disc_radius_mm).argmin()]
        if fate.way:
            at_mm = course[beyond_edge_mm(board, course).clip(max=0).argmax()]
            size_mm = np.abs(at_mm).max() if isinstance(board, CarromBoard) else lengths(at_mm)
            return at_mm * board.edge_mm / max(float(size_mm), 1)
        return last["at_mm"][0]


def _over_the_frame(episode: Episode, points: Array) -> int:
    """How many of a coin's points it takes to be outside carrom's frame, if it got there by itself; or else 0."""
    free = (points["moving"] > 0) & (points["held"] < 0)
    if not isinstance(board := episode.board, CarromBoard):
        return 0
    at_a_pocket = distances(points["at_mm"], board.pockets_mm).min(axis=1) < 2 * board.pocket_radius_mm
    outside = (beyond_edge_mm(board, points["at_mm"]) > -board.disc_radius_mm / 4) & ~at_a_pocket
    first = int(outside.argmax())
    flew = outside[first] and free[max(first - 2, 0) : first + 1].any()
    return first + 1 if flew else 0


def _costs(model: Model, measures: Measures) -> Array:
    """The negative log of each answer's probability."""
    costs = np.logaddexp(0, -log_odds(model, measures))
    return np.minimum(costs, DEAREST + (costs - DEAREST) / 4)


def _outcome(tracks: list[Track]) -> Counter[tuple[Fate, Colour]]:
    """How many discs of each set meet each fate. Those that a hand only brings and takes away don't count."""
    return Counter(
        (each.fate, each.colour) for each in tracks if each.origin is not None or each.fate is not Fate.TAKEN
    )
