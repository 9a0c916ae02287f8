"""The cost and the delay of live boards, with clips as their cameras."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from statistics import median

import numpy as np

from tools.benchmark.marking import SAME_SHOT_S, call_of, shots_of
from tools.benchmark.material import CARROM, CROKINOLE, filmed, truth_of
from tools.benchmark.running import FLICKREF, Row, decode, family, run, watching
from tools.simulator.film import Clip
from tools.simulator.players import Script
from tools.simulator.scenery import Style
from tools.simulator.truth import Json

POLL_S = 0.1
WARM_S = 8.0  # of a clip; finding the board is not part of the running cost
GRACE_S = 2.5  # a shot that stops later than this before the end need not have been called
FOUR_S, ONE_S, STILL_S = 40.0, 30.0, 18.0


@dataclass
class Followed:
    """What one board's page showed, and when."""

    video: Path
    match: Json = field(default_factory=lambda: {"t": 0, "rounds": []})
    zero_s: float = inf  # when the clip's time was 0
    lag_s: float = 0.0  # the furthest that the analysis fell behind the clip, once warm
    first_shown: list[tuple[float, Json]] = field(default_factory=list)

    def see(self, match: Json) -> None:
        self.match, now_s = match, time.monotonic()
        if match["t"]:
            self.zero_s = min(self.zero_s, now_s - match["t"])
        if match["t"] > WARM_S:
            self.lag_s = max(self.lag_s, now_s - self.zero_s - match["t"])
        known = [shot["t"] for _, shot in self.first_shown]
        self.first_shown += [(now_s, s) for s in shots_of(match) if all(abs(s["t"] - t) > SAME_SHOT_S for t in known)]

    def calls(self) -> list[tuple[bool, float]]:
        """Whether each shot was right when first shown, and its delay. A missed or invented one has no delay."""
        calls, unclaimed = [], list(self.first_shown)
        for want in shots_of(truth_of(self.video)):
            if shown := next((each for each in unclaimed if abs(each[1]["t"] - want["t"]) < SAME_SHOT_S), None):
                unclaimed.remove(shown)
                calls.append((call_of(shown[1]) == call_of(want), shown[0] - self.zero_s - want["rest_t"]))
            elif want["rest_t"] < self.match["t"] - GRACE_S:
                calls.append((False, np.nan))
        return calls + [(False, np.nan)] * len(unclaimed)


def four_boards(_: Path) -> Iterator[Row]:
    boards, cores = _follow([CROKINOLE, CARROM] * 2, FOUR_S)
    yield Row("Four live 720p boards", f"{cores:.2f} cores")
    yield from _calls(boards)
    stored = (json.loads(run(*FLICKREF, "export", b.match["id"], "--format", "json").output) for b in boards)
    lost = sum(max(0, len(shots_of(b.match)) - len(shots_of(kept))) for b, kept in zip(boards, stored, strict=True))
    yield Row("  shots lost by a kill", str(lost), "0")


def one_board(_scratch: Path) -> Iterator[Row]:
    _, cores = _follow([CROKINOLE], ONE_S, api_every=10)
    yield Row("One live 720p board, its page open", f"{cores:.2f} cores", "0.33")
    yield Row("  decoding alone", f"{_decoding_cores(CROKINOLE):.3f} cores")
    still = filmed(Clip(Script("nca", 1, "stays " + "pause " * int(STILL_S / 2)), Style.CLUB))
    before, cores, after = _decoding_cores(still), _follow([still], STILL_S, api_every=10)[1], _decoding_cores(still)
    floor = (before + after) / 2  # a shared machine's speed drifts
    yield Row("  while nothing moves, over decoding", f"{cores - floor:.3f} cores ({cores:.3f} - {floor:.3f})", "0.05")


def full_hd(_: Path) -> Iterator[Row]:
    video = filmed(Clip(Script("nca", 1, "pause" + " any" * 6 + " pause"), Style.CLUB, (1920, 1080), rate=60))
    boards, cores = _follow([video], truth_of(video)["seconds"] - 0.5)
    yield Row("One live 1080p board at 60 frames a second", f"{cores:.2f} cores")
    yield Row("  decoding alone", f"{_decoding_cores(video):.2f} cores")
    yield Row("  furthest behind", f"{boards[0].lag_s:.2f} s", "keeps up")
    yield from _calls(boards)


def _decoding_cores(video: Path, seconds: float = 15.0) -> float:
    return median(decode(video, "-threads", "1", "-t", str(seconds)).cpu_s for _ in range(3)) / seconds


def _calls(boards: list[Followed]) -> Iterator[Row]:
    right, delays_s = zip(*(call for board in boards for call in board.calls()), strict=True)
    yield Row("  calls right when first shown", f"{sum(right)} of {len(right)}", "95 %")
    yield Row(
        "  delay: median, 90th percentile",
        "{:.2f} s, {:.2f} s".format(*np.nanpercentile(delays_s, (50, 90))),
        "1 s, 1.5 s",
    )


def _follow(videos: list[Path], seconds: float, api_every: int = 1) -> tuple[list[Followed], float]:
    """Watch with the first board's page open. Also gives the cores that all the processes used, once warm.

    No page reads the API, so where only the cost matters it is asked on one poll in `api_every`.
    """
    boards = [Followed(video) for video in videos]
    used: list[tuple[float, float]] = []
    with watching(*videos) as (dashboard, server):
        for poll in range(int(3 * seconds / POLL_S)):
            if poll % api_every == 0:
                for number, board in enumerate(boards, 1):
                    board.see(dashboard.json(f"/api/boards/{number}"))
                t = min(board.match["t"] for board in boards)
                if t > (seconds if used else WARM_S):
                    used.append((time.monotonic(), sum(sum(each.cpu_times()[:2]) for each in family(server))))
                if t > seconds:
                    (began_s, cpu_s), (ended_s, later_cpu_s) = used
                    return boards, (later_cpu_s - cpu_s) / (ended_s - began_s)
            dashboard.look_at(1, POLL_S)
    raise RuntimeError("The boards did not get through their clips.")
