"""Matches and recordings for the tests."""

import csv
import io
import json
import time
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from flickref.exports.video import write_plain
from referee.model.log import Names, Setup
from referee.model.settings import RULE_SETS
from tests.flickref.live.puppet import simulated
from vision.sources.frames import PictureFrame
from vision.sources.recording import Recording

ROOT = Path(__file__).parents[3]
SAMPLE = ROOT / "sample_videos/rendered-crokinole.mp4"
SAMPLE_SHOTS = json.loads((ROOT / "sample_videos/rendered-crokinole.json").read_text())["rounds"][0]["shots"]
UNTIL_INVALID = SAMPLE_SHOTS[: 1 + len(list(takewhile(lambda shot: shot["valid"], SAMPLE_SHOTS)))]
ONE_ROUND = replace(RULE_SETS["nca"], rounds=1)


def short_log(*names, seed=1, rounds=1):
    """One-round matches of three discs each."""
    return [Setup(ONE_ROUND, 2, 3), *simulated(seed=seed, rounds=rounds, discs=3), *([Names(names)] if names else [])]


def first_shot_clip(path, cover=None):
    """The sample until its first shot has stopped. `cover` may change each picture."""
    frames = Recording(SAMPLE, 0, SAMPLE_SHOTS[0]["rest_t"] + 1)
    write_plain(frames, path, (PictureFrame(frame.t, cover(frame.colour())) if cover else frame for frame in frames))
    return path


def shots_of(match):
    return [shot for round_ in match["rounds"] for shot in round_["shots"]]


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def posted(client, path, /, **body):
    reply = client.post(path, data=body)
    assert reply.status_code == 200, reply.json
    return reply.json


def type_in(client, one, other, score, twenties=(0, 0), rules="nca"):
    game = RULE_SETS[rules].game
    sides = {f"side-{number}": side.split(" & ") for number, side in enumerate((one, other))}
    posted(
        client,
        "/matches/result",
        game=game,
        score=list(score),
        twenties=list(twenties),
        **sides,
        **{f"{game}-rules": rules},
    )


def ended(client, job):
    """Wait for a job."""
    give_up = time.monotonic() + 120
    while not job["ended"] and time.monotonic() < give_up:
        time.sleep(0.1)
        job = client.get(f"/jobs/{job['id']}").json
    return job
