"""A floor under the pipeline's accuracy on hard clips. Raise it when the pipeline does better."""

from tools.benchmark.accuracy import marks_for
from tools.benchmark.hard import confidence_table
from tools.benchmark.marking import Marks
from tools.simulator.film import Clip, Film
from tools.simulator.mount import Mount
from tools.simulator.players import Script
from tools.simulator.scenery import Style

CROKINOLE = Script("nca", 1, "stays takeout any any", habits="quick rest head-stays early", often=0.5, any_surface=True)
CARROM = Script(
    "traditional", 1, "any any | hit pocket any", habits="quick thumb catch net", often=0.5, any_surface=True
)
CLIPS = [
    Clip(script, Style.CLUB, (720, 480), tilt_deg=35, shutter_s=1 / 30, mount=mount, drops_per_s=0.2)
    for script, mount in ((CROKINOLE, Mount.HAND), (CARROM, Mount.ARM))
]
LEAST_CALLS, LEAST_BOARDS = 6, 4  # of 7 shots


def test_tilted_untidy_and_shaken_clips_keep_their_accuracy():
    total = Marks()
    for clip in CLIPS:
        total.add(marks_for(Film(clip)))
    report = "\n".join([str(total), *total.faults, *confidence_table(total)])
    assert total.counts["calls"] >= LEAST_CALLS, report
    assert total.counts["boards"] >= LEAST_BOARDS, report
    assert total.by_confidence["not flagged", False] == 0, report
