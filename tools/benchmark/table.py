"""Check simulated tables that each have one trouble, or none, and play on them with and without their memory."""

import argparse
from collections import Counter, defaultdict
from random import Random

from calibration.fit import BoardNotFound
from flickref.libraries import configure_libraries
from referee.model.board import Colour, Disc, Game
from referee.model.observed import Settled
from tools.benchmark.accuracy import marks_of_log
from tools.benchmark.marking import Marks
from tools.simulator.scenery import Style
from tools.simulator.table import HOLE_DEPTH_MM
from tools.simulator.troubles import Trouble, TroubledFilm, troubled_film
from tools.simulator.truth import truth
from tools.video.recordings import FINAL_SEED
from vision.frame import Frame
from vision.pipeline import observe
from vision.status import Status
from vision.table.check import Step, TableCheck, Verdict
from vision.table.findings import Cause
from vision.table.glare import GlareFinder
from vision.table.memory import TableMemory
from vision.table.recall import Recall
from vision.table.survey import Survey

HAND_MM = 10.0  # how far from its drawn place a player lays a piece


def surveyed(frame: Frame, memory: TableMemory | None = None) -> tuple[Survey, tuple[Disc, ...]]:
    """A still, read as the first frame of a match is."""
    recall = Recall({1: memory} if memory else {})
    boards = [entry.discs for entry in observe([frame], memory=recall) if isinstance(entry, Settled)]
    assert recall.survey is not None
    return recall.survey, boards[-1]


def laid_out(film: TroubledFilm, check: TableCheck) -> Frame:
    """The present step's layout, as a hurried player would set it."""
    rng, board = Random(film.clip.script.seed), film.scene.board
    pieces = [(Colour.FIRST, (0.0, 0.0), -HOLE_DEPTH_MM)] if check.step is Step.SPREAD else []
    scale = board.disc_radius_mm / check.fit.board.disc_radius_mm if check.step is Step.CLUSTER else 1
    slack_mm, reach_mm = 0 if check.step is Step.CLUSTER else HAND_MM, board.edge_mm - board.disc_radius_mm
    for colour, at_mm in check.layout:
        x, y = (min(max(scale * mm + rng.uniform(-slack_mm, slack_mm), -reach_mm), reach_mm) for mm in at_mm)
        pieces.append((colour, (x, y), 0.0))
    return film.still(pieces)


def checked(film: TroubledFilm) -> tuple[Verdict, TableMemory]:
    """The check from stills, without its five shots."""
    empty = film.still([])
    survey, discs = surveyed(empty)
    check = TableCheck(survey.fit)
    check.read(survey, discs)
    check.keep_marks()
    while check.step is not Step.SHOTS:
        check.read(*surveyed(laid_out(film, check), check.memory))
    check.end(None)
    assert check.memory is not None
    return check.verdict(GlareFinder(survey.fit).find(empty)), TableMemory.from_bytes(check.memory.to_bytes())


def played(film: TroubledFilm, *memories: TableMemory | None) -> list[Marks]:
    """The film's play with each memory."""
    script = film.clip.script
    recalls = [Recall({1: memory} if memory else {}) for memory in memories]
    frames = list(film.compressed_frames())
    logs = [[entry for entry in observe(frames, memory=each) if not isinstance(entry, Status)] for each in recalls]
    marks = [marks_of_log(truth(film), script.setup, log) for log in logs]
    for each, recall in zip(marks, recalls, strict=True):
        each.counts.update(recognised=bool(recall.survey and recall.survey.recognised))
    return marks


def faulty(marks: Marks) -> int:
    """Wrong calls, and wrong boards after a shot."""
    return 2 * marks.counts["shots"] - marks.counts["calls"] - marks.counts["boards"]


def measure(game: Game, trouble: Trouble, seed: int, style: Style, play: bool) -> Counter[str]:
    film = troubled_film(game, trouble, seed, style)
    verdict, memory = checked(film)
    causes = {each.cause.value for each in verdict.findings}
    counts = Counter(tables=1, named=trouble.value in causes, passed=verdict.passed, nothing=not causes)
    if play:
        film.move_camera()
        without, with_ = played(film, None, memory)
        advised = with_
        if Cause.GLARE in causes and trouble is Trouble.GLARE:
            film.reflections = []
            film.repaint()
            [advised] = played(film, memory)
        if trouble is Trouble.NONE:
            film.change_pieces()
            before, after = played(film, None, memory)
            counts.update({"other pieces, without": faulty(before), "other pieces, with": faulty(after)})
        counts.update(shots=len(film.shots), recognised=with_.counts["recognised"])
        counts.update({"without": faulty(without), "with": faulty(with_), "lamp moved": faulty(advised)})
    if seed < FINAL_SEED:
        print(f"  {game} {trouble} {seed}: {verdict.headline} {sorted(causes)} {dict(+counts)}", flush=True)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.benchmark.table", description=__doc__)
    parser.add_argument("troubles", nargs="*", type=Trouble, metavar="TROUBLE", help=f"of {', '.join(Trouble)}")
    parser.add_argument("--tables", type=int, default=10, help="for each trouble")
    parser.add_argument("--seed", type=int, default=0, help="of the first table")
    parser.add_argument("--style", type=Style, choices=Style, default=Style.PLAIN)
    parser.add_argument("--no-play", action="store_true", help="only check them")
    parser.add_argument("--final", action="store_true", help="use the seeds that are kept out of tuning")
    args = parser.parse_args()
    configure_libraries()
    for trouble in args.troubles or Trouble:
        first = args.seed + FINAL_SEED * args.final + 1000 * list(Trouble).index(trouble)
        total: dict[str, int] = defaultdict(int)
        for seed in range(first, first + args.tables):
            game = Game.CARROM if seed % 2 or trouble is Trouble.SWAPPED else Game.CROKINOLE
            try:
                counts = measure(game, trouble, seed, args.style, not args.no_play)
            except BoardNotFound:
                counts = Counter({"tables": 1, "no board": 1})
            for name, count in counts.items():
                total[name] += count
        print(f"{trouble}: " + ", ".join(f"{name} {count}" for name, count in total.items()), flush=True)


if __name__ == "__main__":
    main()
