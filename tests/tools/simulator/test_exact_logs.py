"""The referee and the simulator's players read the rules apart. Given a perfect log, they must agree."""

import pytest

from tests.tools.simulator.scripts import FOULS
from tools.benchmark.accuracy import refereed
from tools.benchmark.marking import mark, shots_of
from tools.simulator.film import Clip, Film
from tools.simulator.play import exact_log
from tools.simulator.players import Script
from tools.simulator.scenery import Style
from tools.simulator.truth import truth

SCRIPTS = {
    "nca": Script("nca", steps="stays void_twenty bounce_back bad_start", rounds=2, untidy=0.3),
    "nca doubles": Script("nca", rounds=2, players=4),
    "classic": Script("classic", rounds=3, discs=5),
    "three-player": Script("three-player", rounds=2, players=3, discs=4),
    "traditional": Script("traditional", rounds=1, untidy=0.3),
    "icf doubles": Script("icf", rounds=2, players=4),
    "vortex": Script("vortex", rounds=1),
    "from mid-round": Script("nca", steps="any any any | any any any"),
} | {f"{name} fouls": script for name, script in FOULS.items()}


def played(script):
    film = Film(Clip(script, Style.CLUB))
    return truth(film), refereed(script, exact_log(film.players))


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_referee_agrees_with_the_players(name):
    script = SCRIPTS[name]
    marks = mark(*played(script))
    assert marks.faults == []
    assert marks.counts["unsure"] == 0
    assert marks.counts["exact"] == script.rounds


@pytest.mark.parametrize(
    ("spoil", "counts"),
    [
        (lambda shot: shot.update(valid=False), {"calls": 1, "boards": 2, "silent": 1}),
        (lambda shot: shot.update(valid=False, unsure=True), {"calls": 1, "silent": 0, "unsure": 1}),
        (lambda shot: shot.update(twenties=[1, 0]), {"calls": 1}),
        (lambda shot: shot.update(t=shot["t"] + 1), {"shots": 3, "calls": 1, "silent": 2}),
        (lambda shot: shot.update(discs=[]), {"calls": 2, "boards": 1, "silent": 1}),
        (lambda shot: shot["discs"][0].update(side=1), {"boards": 1, "silent": 1}),
        (lambda shot: shot["discs"][0].update(points=5, close=True), {"boards": 1, "silent": 0}),
    ],
)
def test_marking_notices_each_kind_of_fault(spoil, counts):
    wanted, match = played(Script(steps="stays takeout"))
    spoil(shots_of(match)[0])
    marks = mark(wanted, match)
    assert {name: marks.counts[name] for name in counts} == counts
