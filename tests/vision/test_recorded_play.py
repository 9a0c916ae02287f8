"""Some hundreds of episodes of harsh simulated play, kept as plain data, on seeds that no model was fitted on.

`python -m tools.video.keep tests/vision/recorded` records them again, which is needed after any net has changed.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import pytest

from referee.model.board import Colour
from referee.model.observed import Calibrated, Settled, Shot, Unexplained
from tools.benchmark.accuracy import marks_of_log
from tools.benchmark.marking import Marks
from tools.video.recordings import load
from vision.shots.update import is_where_it_was
from vision.tracking.episode import Episode

PATHS = sorted((Path(__file__).parent / "recorded").glob("*.xz"))
SHOTS, LEAST_CALLS, LEAST_BOARDS, MOST_SILENT, MOST_UNSURE = 193, 185, 176, 18, 33


@cache
def logged(path):
    return load(path).log()


def with_episodes(recording, change):
    measurements = [change(each) if isinstance(each, Episode) else each for each in recording.measurements]
    return replace(recording, measurements=measurements)


def test_calls_boards_and_silent_faults_keep_their_floor():
    total = Marks()
    for path in PATHS:
        recording = load(path)
        total.add(marks_of_log(recording.answers, recording.script.setup, logged(path)))
    counts, report = total.counts, "\n".join([str(total), *total.faults])
    assert counts["shots"] >= SHOTS, report
    assert counts["calls"] >= LEAST_CALLS, report
    assert counts["boards"] >= LEAST_BOARDS, report
    assert counts["silent"] <= MOST_SILENT, report
    assert counts["unsure"] <= MOST_UNSURE, report


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("speed", [0.25, 2])
def test_the_speed_of_the_film_changes_no_call(seed, speed):
    def retimed(episode):
        start, end, *frames = (
            replace(each, t=each.t / speed) for each in (episode.start, episode.end, *episode.frames)
        )
        return replace(episode, start=start, end=end, frames=frames)

    def calls(log):
        shots = (each for each in log if isinstance(each, Shot))
        return [(each.disc, each.certainty, each.after, {(e.disc, e.way) for e in each.exits}) for each in shots]

    path = Random(seed).choice(PATHS)
    assert calls(with_episodes(load(path), retimed).log()) == calls(logged(path)) != []


@pytest.mark.parametrize("seed", range(8))
def test_each_difference_between_two_boards_is_put_down_to_a_shot_a_hand_or_a_doubt(seed):
    """Even if the camera loses blobs, whole stretches of film, and discs at rest."""
    rng = Random(seed)

    def some_of(found, share):
        return found[[rng.random() < share for _ in found]]

    def spoiled(episode):
        first, *between, last = (replace(each, blobs=some_of(each.blobs, 0.8)) for each in episode.frames)
        end = replace(episode.end, detections=some_of(episode.end.detections, 0.9))
        return replace(episode, frames=[first, *(between if rng.random() < 0.7 else ()), last], end=end)

    board, doubted, differences = None, set(), 0
    for entry in with_episodes(load(rng.choice(PATHS)), spoiled).log():
        if isinstance(entry, Calibrated) and entry.new_view:
            board = None
        elif isinstance(entry, Unexplained):
            doubted |= {disc.id for disc in entry.discs}
        elif isinstance(entry, Settled):
            changed = _changed(entry.discs if board is None else board, entry.discs)
            assert changed <= doubted | set(entry.handled), entry
            board, doubted, differences = entry.discs, set(), differences + len(changed)
        elif isinstance(entry, Shot):
            assert not _changed(board, entry.before), entry
            after = tuple(disc for disc in entry.after if disc.colour is not Colour.STRIKER)
            lying, struck = {disc.id for disc in after}, {entry.disc.id, *(each.on for each in entry.contacts)}
            accounted = (struck & lying) | {each.disc for each in entry.exits}
            assert _changed(entry.before, after) <= accounted | doubted, entry
            board, doubted = after, set()
    assert differences


def _changed(before, after):
    was, now = ({disc.id: disc for disc in discs} for discs in (before, after))
    return (was.keys() ^ now.keys()) | {
        id_ for id_ in was.keys() & now.keys() if not is_where_it_was(was[id_], now[id_])
    }
