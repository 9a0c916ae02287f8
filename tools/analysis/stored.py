"""Count the shots of the stored matches that get advice, and why the others get none."""

import argparse
import re
from collections import Counter
from time import process_time

from flickref.store import Store
from flickref.store.summaries import MatchFilter
from referee.analysis.advice.adviser import Adviser, NoAdvice


def answer(adviser: Adviser, shot_id: int) -> str:
    try:
        return "Advised" if adviser.advise(shot_id).options else "Nothing was better"
    except NoAdvice as refusal:
        return re.sub(r"\d+", "N", str(refusal))


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.analysis.stored", description=__doc__)
    parser.add_argument("data", nargs="?", help="a data folder (default: the usual one)")
    totals: Counter[tuple[str, str]] = Counter()
    with Store(parser.parse_args().data) as store:
        for summary in store.summaries.matches(MatchFilter()):
            adviser, started_s = Adviser(store.load(summary.id).result), process_time()
            answers = [answer(adviser, shot_id) for shot_id in adviser.turns]
            totals.update((str(summary.game), each) for each in answers)
            print(
                f"{summary.source}: {answers.count('Advised')} of {len(answers)} in {process_time() - started_s:.1f} s"
            )
    for (game, said), count in sorted(totals.items()):
        print(f"{game:10} {count:4} {said}")


if __name__ == "__main__":
    main()
