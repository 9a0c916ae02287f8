"""Links an episode's runs into tracks that lead from the board before to the board after, all at once.

Every disc that may have moved must end somewhere, and every run and every disc found at the end is worth explaining.
The cheapest such account is a minimum-cost flow. What the next cheapest would cost says how sure it is.
"""

from collections import Counter
from functools import cached_property

import numpy as np

from calibration.arrays import Array
from referee.model.board import CarromBoard, Colour
from vision.geometry import as_points, distances, from_starting_line_mm, lengths, starting_line_mm
from vision.motion.movers import FREE_MM, SAME_PLACE_MM
from vision.shots import looks
from vision.shots.episode import Episode, Presence
from vision.shots.fates import TAKEN_IN_PLAY, TOUCH_MM, Fate, endings, out_of_reach, taken_cost
from vision.shots.flow import OUTSIDE, Network
from vision.shots.motion_model import Ends, Rays, links
from vision.shots.runs import Run, find_runs
from vision.shots.tracks import UNSEEN, Track
from vision.state.observation import NEWCOMER

# Costs and rewards, as logarithms of odds.
MOVING_BLOB = 5.0  # the reward for explaining one that is plain, and clear of any hand
MOST_PER_RUN = 25.0
MOST_PER_DETECTION = 11.0
PLACED = 2.0  # a disc was set down by a hand that was there
BROUGHT = 3.5  # a disc that moves was not on the board before
ANOTHER_LEFT = 2.0  # though one that was lined up is no longer to be seen
STRIKER_DOWN = 1.0  # players aim to pocket coins, and not the striker
NEW_SET = 2.5  # and is of a third colour
UNNOTICED_MOVE = 5.0  # a disc left a place that never seemed to change
UNTRACKED = 9.0  # a disc got from its place to another, and no run shows how
HOPELESS = 15.0  # a link that is not worth the solver's time
DECISIVE = 6.0  # a margin beyond which the rival doesn't matter
BEYOND_DOUBT = 0.97  # a score that print doesn't reach, and which therefore understates the odds
CHOICES = 6  # links kept for each end of a run
LONGEST_HIDDEN_S = 0.6  # from a flick to the first sight of its disc
QUICKEST_TURN_S = 0.5  # from one flick to the next
EARLY_S = 0.04  # by which a disc may have set off before its place looked any different

GOES_ON = len(Fate)  # in place of a fate, for an edge that leads into a run


class Linking:
    def __init__(self, episode: Episode) -> None:
        self._episode, self._runs = episode, find_runs(episode)
        self._rewards, self._run_starts = np.array([_reward(run) for run in self._runs]), _ends(self._runs, 0)
        self._unmoved = _unmoved(episode)
        self._origins = np.array([i for i in range(len(episode.before)) if i not in self._unmoved], int)
        self._found = np.array([i for i in range(len(episode.after)) if i not in self._unmoved.values()], int)
        self._sets = self._sets_in_question()
        self._tails, self._heads = self._last_sightings(), self._first_sightings()
        self._links = links(episode, self._tails, self._heads)
        self._endings = endings(episode, self._tails, self._origins)
        self._network, self._fates = self._built()
        self._used, self.cost = self._network.solve()
        self._ended_by: dict[int, Track] = {}  # by the edge
        self.tracks = self._tracks(self._used)

    def without(self, track: Track) -> tuple[float, set[Fate]]:
        """What more the cheapest account costs that denies this track its fate, and the fates that are new in that.

        One in which the same things happen, and only the shot disc's set or path is another, denies nothing.
        """
        network, ends = self._network, self._used[self._fates[self._used] == track.fate]
        others = network.tails[ends][[each is not track for each in map(self._ended_by.get, ends.tolist())]]
        same_fate = (self._fates == track.fate) & ~np.isin(network.tails, others)
        outcome = self._outcome(self.tracks, track)
        for banned in (same_fate & (network.sets == self._sets.index(track.colour)), same_fate):
            used, cost = network.solve(banned)
            if cost - self.cost > DECISIVE:
                break
            if changes := self._outcome(self._tracks(used), track) - outcome:
                return cost - self.cost, {fate for fate, _ in changes}
        return DECISIVE, set()

    def _outcome(self, tracks: list[Track], like: Track) -> Counter[tuple[Fate, Colour | None]]:
        """How many discs of each set meet each fate. Of those not in play, only the one nearest to `like` counts."""
        in_play = [each for each in tracks if self._episode.is_in_play(each.origin)]
        outcome = Counter((each.fate, each.colour) for each in in_play)
        new = [each for each in tracks if each not in in_play and len(each.points) > 1]
        if new and not self._episode.is_in_play(like.origin):
            outcome[min(new, key=lambda each: lengths(each.start_mm - like.start_mm)).fate, None] += 1
        return outcome

    def _tracks(self, used: Array) -> list[Track]:
        """One for each disc of the board before, in its order; then those that hands brought."""
        network, tracks = self._network, {}
        onward = {int(network.tails[edge]): edge for edge in used.tolist()}
        for index, detection in self._unmoved.items():
            start = np.array([(self._episode.times[0], *self._episode.before[index].disc.at_mm)])
            fate = Fate.STAYED if detection is None else Fate.FOUND
            tracks[index] = Track(index, self._episode.before[index].disc.colour, start, np.zeros(1), fate, detection)
        for node, index in enumerate(self._origins.tolist()):
            tracks[index] = self._track(onward[node], onward)
        brought = [self._track(edge, onward) for edge in used[network.tails[used] == OUTSIDE].tolist()]
        return [tracks[index] for index in range(len(tracks))] + brought

    def _sets_in_question(self) -> list[Colour | None]:
        known = [self._episode.before[index] for index in self._origins.tolist()]
        sets: list[Colour | None] = list(dict.fromkeys(each.disc.colour for each in known if not each.held))
        return list(dict.fromkeys([*sets, *self._shot_sets]))

    @property
    def _shot_sets(self) -> list[Colour | None]:
        return [Colour.STRIKER] if isinstance(self._episode.board, CarromBoard) else [*self._episode.labs, None]

    def _last_sightings(self) -> Ends:
        rested_t, gone_t = self._episode.departures[self._origins].T
        places_mm = as_points([self._episode.before[index].disc.at_mm for index in self._origins.tolist()])
        return Ends.of(rested_t - EARLY_S, places_mm, due_t=gone_t) + _ends(self._runs, -1)

    def _first_sightings(self) -> Ends:
        places_mm = as_points([self._episode.after[index].sighting.at_mm for index in self._found.tolist()])
        return self._run_starts + Ends.of(np.full(len(places_mm), self._episode.times[-1] + 1e-3), places_mm)

    def _built(self) -> tuple[Network, Array]:
        """Nodes are the origins, the runs, the detections and the hole. Also gives the fate that each edge ends in."""
        origins, runs, found = len(self._origins), len(self._runs), len(self._found)
        leaving = np.vstack([self._origin_costs(), np.zeros((runs, len(self._sets)))])
        entering = np.vstack([self._run_costs(), self._detection_costs()])

        link_costs = self._links.costs.copy()
        link_costs[:origins, runs:] = np.minimum(link_costs[:origins, runs:], self._carrying_costs())
        # However the tracks go astray, the two boards must add up: a disc that was lost can be any that is found.
        lost = [*range(origins), *(origins + row for row, run in enumerate(self._runs) if run.moving.sum() > 2)]
        link_costs[lost, runs:] = link_costs[lost, runs:].clip(max=UNTRACKED)
        ranks = [link_costs.argsort(axis=axis).argsort(axis=axis) for axis in (0, 1)]
        held = [node for node, index in enumerate(self._origins.tolist()) if self._episode.before[index].held]
        ranks[0][held] = 0  # a shot's disc may first be seen far from its start
        ranks[0][lost, runs:] = 0
        tails, heads = np.nonzero((link_costs < HOPELESS) & (np.minimum(*ranks) < CHOICES))
        linked = looks.unseen_costs(self._episode, link_costs[tails, heads], self._sets)
        linked += leaving[tails] + entering[heads] + self._leaving_costs[tails, None]

        ended, fates = np.nonzero(np.isfinite(self._endings.costs))
        leaves = ~np.isin(fates, (Fate.STAYED, Fate.LOST))
        is_striker = np.array([each is Colour.STRIKER for each in self._sets])
        ending = leaving[ended] + (self._endings.costs[ended, fates] + leaves * self._leaving_costs[ended])[:, None]
        ending += STRIKER_DOWN * np.outer(np.isin(fates, (Fate.POCKET, Fate.JUMPED)), is_striker)
        # Only the striker is caught on the move.
        taken = (fates == Fate.HAND) & (ended >= origins) & self._episode.in_motion
        taken &= self._episode.hidden.clear_mm(self._endings.points[ended, fates, 1:]) > TOUCH_MM
        ending += TAKEN_IN_PLAY * np.outer(taken, ~is_striker)

        brought = self._brought_costs()[:, None] + self._newcomer_costs() + entering[:runs]
        parts = [
            (tails, origins + heads, np.where(heads < runs, GOES_ON, Fate.FOUND), linked),
            (ended, np.where(fates == Fate.HOLE, origins + runs + found, OUTSIDE), fates, ending),
            (np.full(runs, OUTSIDE), origins + np.arange(runs), np.full(runs, GOES_ON), brought),
        ]
        tails, heads, fates, costs = (np.concatenate(each) for each in zip(*parts, strict=True))
        edges, sets = np.nonzero(costs < np.where(fates == Fate.LOST, np.inf, HOPELESS)[:, None])
        tails, heads, fates = tails[edges], heads[edges], fates[edges]
        groups = self._shot_groups(tails, heads, np.isin(tails, [OUTSIDE, *held]) & (fates == GOES_ON))
        return Network(origins, runs, found + 1, tails, heads, sets, costs[edges, sets], *groups), fates

    def _shot_groups(self, tails: Array, heads: Array, sets_off: Array) -> tuple[Array, list[int]]:
        """Limits on the edges by which a disc that was not in play `sets_off`.

        Carrom has one striker. In crokinole the next disc may be brought on while the last still moves, but no two set
        off together: a shot's reflections, or the two ends of its streak, would otherwise pass for a second disc.
        """
        if isinstance(self._episode.board, CarromBoard):
            return sets_off[:, None], [1]
        starts_t = np.full(len(tails), np.nan)
        starts_t[sets_off] = self._run_starts.t[heads[sets_off] - len(self._origins)]
        since_s = starts_t[:, None] - np.unique(starts_t[sets_off])
        together = (since_s >= 0) & (since_s < QUICKEST_TURN_S)
        return np.column_stack([sets_off & (tails == OUTSIDE), together]), [2, *[1] * together.shape[1]]

    @cached_property
    def _leaving_costs(self) -> Array:
        """For each last sighting, the cost of there having been a disc that left it."""
        costs = np.zeros(len(self._tails.t))
        for row, index in enumerate(self._origins.tolist()):
            tracked = self._episode.before[index]
            costs[row] = UNNOTICED_MOVE * (self._episode.presence[-1, index] == Presence.PRESENT)
            if tracked.held and tracked.score < NEWCOMER:  # a knuckle, unless it is just where a shot would start
                off_mm = from_starting_line_mm(self._episode.board, tracked.disc.at_mm)
                costs[row] += min(out_of_reach(off_mm), UNNOTICED_MOVE) - np.log(tracked.score)
        return costs

    def _newcomer_costs(self) -> Array:
        all_met = len(self._episode.labs) > 1
        return np.array(
            [NEW_SET * (each is None and all_met) if each in self._shot_sets else np.inf for each in self._sets]
        )

    def _origin_costs(self) -> Array:
        """A disc in play is of its own set. One that is being lined up is of any, and fingers spoil its look."""
        costs = np.full((len(self._origins), len(self._sets)), np.inf)
        for row, tracked in enumerate(self._episode.before[index] for index in self._origins.tolist()):
            if tracked.held:
                look = looks.disc_costs(
                    self._episode, np.array([tracked.lab]), np.array([tracked.radius_mm]), self._sets
                )
                costs[row] = self._newcomer_costs() + look[0] / 3
                costs[row] -= costs[row].min()
            else:
                costs[row, self._sets.index(tracked.disc.colour)] = 0
        return costs

    def _run_costs(self) -> Array:
        return looks.run_costs(self._episode, self._runs, self._sets) - self._rewards[:, None]

    def _detection_costs(self) -> Array:
        """A detection is worth what it would cost to explain otherwise: as a mark, or as a disc set down by hand."""
        episode, rewards = self._episode, []
        found = [episode.after[index] for index in self._found.tolist()]
        known_mm = [each.disc.at_mm for each in episode.before if not each.held]
        for each in found:
            placed = PLACED + out_of_reach(episode.least_clear_mm(each.sighting.at_mm))
            a_disc = np.log(each.sighting.score / (1.001 - each.sighting.score))
            # One coin in another's place looks no different.
            was_a_mark = not each.is_new and (distances(each.sighting.at_mm, known_mm) > FREE_MM).all()
            rewards.append(
                min(
                    2 * a_disc if each.sighting.score > BEYOND_DOUBT else a_disc,
                    MOST_PER_DETECTION,
                    0 if was_a_mark else placed,
                )
            )
        labs = np.reshape([each.sighting.even_lab for each in found], (-1, 3))
        costs = looks.disc_costs(episode, labs, np.array([each.sighting.radius_mm for each in found]), self._sets)
        return costs - np.array(rewards)[:, None]

    def _carrying_costs(self) -> Array:
        """Of a hand having slid each disc to each detection, where it was never in view on the way."""
        origins = len(self._origins)
        taken = np.array([taken_cost(self._episode, index) for index in self._origins.tolist()])
        apart_mm = distances(self._tails.at_mm[:origins], self._heads.at_mm[len(self._runs) :])
        return taken[:, None] + apart_mm / (4 * TOUCH_MM)

    def _brought_costs(self) -> Array:
        """Of a hand having brought each run's disc, and flicked it or let it go."""
        episode = self._episode
        rays = Rays(episode, self._run_starts, backwards=True)
        let_go = rays.reaching(rays.clear_mm - TOUCH_MM)[0] + 1
        flicked = [
            _flick_to(episode, run)[0] if reward >= MOVING_BLOB / 2 else HOPELESS
            for run, reward in zip(self._runs, self._rewards, strict=True)
        ]
        lined_up = [each.held and each.placed and each.score > NEWCOMER for each in episode.before]
        has_left = any(np.array(lined_up, bool) & (episode.presence[-1] != Presence.PRESENT))
        return BROUGHT + ANOTHER_LEFT * has_left + np.minimum(flicked, let_go)

    def _track(self, edge: int, onward: dict[int, int]) -> Track:
        network, origins = self._network, len(self._origins)
        first, colour = int(network.tails[edge]), self._sets[network.sets[edge]]
        points: list[Array] = []
        clear_mm: list[float] = []
        start_cost, detection = 0.0, None
        while True:
            tail, head, fate = int(network.tails[edge]), int(network.heads[edge]) - origins, int(self._fates[edge])
            if tail == OUTSIDE:
                start_cost, start = _flick_to(self._episode, self._runs[head])
            elif fate in (Fate.FOUND, GOES_ON):
                start = np.array([self._links.turn_t[tail, head], *self._links.turn_mm[tail, head]])
            else:
                start = np.array([self._tails.t[tail], *self._tails.at_mm[tail]])
            if not points or start[0] > points[-1][0]:
                points, clear_mm = [*points, start], [*clear_mm, UNSEEN]
            if fate != GOES_ON:
                break
            points, clear_mm = [*points, *self._runs[head].points], [*clear_mm, *self._runs[head].clear_mm]
            edge = onward[origins + head]
        if fate == Fate.FOUND:
            detection = int(self._found[head - len(self._runs)])
            points.append(self._arrival(points[-1], tail, head))
            clear_mm.append(max(self._episode.after[detection].clear_mm, 0))
        elif (end := self._endings.points[tail, fate])[0] > points[-1][0]:
            points, clear_mm = [*points, end], [*clear_mm, UNSEEN]
        origin = None if first == OUTSIDE else int(self._origins[first])
        track = Track(origin, colour, np.array(points), np.array(clear_mm), Fate(fate), detection, start_cost)
        self._ended_by.setdefault(edge, track)
        return track

    def _arrival(self, last: Array, tail: int, head: int) -> Array:
        """A disc that slows evenly takes twice as long over its last stretch as its speed would."""
        at_mm, speed = self._heads.at_mm[head], max(float(lengths(self._tails.velocity[tail])), 10 * FREE_MM)
        return np.array([min(last[0] + 1e-3 + 2 * lengths(at_mm - last[1:]) / speed, self._heads.t[head]), *at_mm])


def _unmoved(episode: Episode) -> dict[int, int | None]:
    """The discs that plainly lie where they did, or nearly, each with its detection if it has one."""
    unmoved: dict[int, int | None] = {}
    gaps_mm = distances([each.disc.at_mm for each in episode.before], [each.sighting.at_mm for each in episode.after])
    for index, (gaps, presence) in enumerate(zip(gaps_mm, episode.presence.T, strict=True)):
        nearest = int(gaps.argmin()) if len(gaps) else None
        if nearest is not None and gaps[nearest] < SAME_PLACE_MM and nearest not in unmoved.values():
            sure_and_exact = gaps[nearest] < SAME_PLACE_MM / 3 and episode.after[nearest].sighting.score > BEYOND_DOUBT
            if presence[-1] != Presence.ABSENT or (sure_and_exact and not _is_of_another_set(episode, index, nearest)):
                unmoved[index] = nearest
        elif presence[-1] == Presence.PRESENT and (presence != Presence.ABSENT).all() and (gaps > FREE_MM).all():
            unmoved[index] = None
    return unmoved


def _is_of_another_set(episode: Episode, origin: int, detection: int) -> bool:
    """In a crowd, one coin can stop just where another lay."""
    was, now = episode.before[origin], episode.after[detection].sighting
    cost = looks.disc_costs(episode, np.array([now.even_lab]), np.array([now.radius_mm]), [was.disc.colour]).item()
    return not was.held and cost >= looks.MOST


def _flick_to(episode: Episode, run: Run) -> tuple[float, Array]:
    """The cost of the likeliest flick, from a hand at the starting line, that leads to a run; and its (t, x, y)."""
    line_mm = starting_line_mm(episode.board)
    first_t = np.full(len(line_mm), run.points[0, 0])
    earliest_t = np.maximum(first_t - LONGEST_HIDDEN_S, episode.times[0] - 2 * EARLY_S)
    ways = links(episode, Ends.of(earliest_t, line_mm, due_t=first_t), _ends([run], 0))
    costs = ways.costs[:, 0] + out_of_reach(episode.clear_mm(ways.turn_t[:, 0], line_mm))
    return min(float(costs.min()), HOPELESS), np.array([ways.turn_t[costs.argmin(), 0], *line_mm[costs.argmin()]])


def _ends(runs: list[Run], end: int) -> Ends:
    points = np.reshape([run.points[end] for run in runs], (-1, 3))
    return Ends.of(points[:, 0], points[:, 1:], as_points([run.velocity(end) for run in runs]))


def _reward(run: Run) -> float:
    """Fingers, shadows and noise make blobs too, but seldom plain ones that move clear of any hand."""
    weights = np.minimum(run.clear_mm / FREE_MM, 1) ** 2 * np.minimum(lengths(run.contrasts) / looks.PLAINLY, 1) ** 0.5
    # One that only jitters is a single blob.
    places = 1 + lengths(np.ptp(run.points[:, 1:], axis=0)) / SAME_PLACE_MM
    return min(MOVING_BLOB * min(float(weights @ run.moving), places * weights.max()), MOST_PER_RUN)
