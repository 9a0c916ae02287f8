"""Time the product, beside the cost of only decoding the same clips. Needs ffmpeg, and Linux or macOS."""

import argparse
import multiprocessing
import os
import platform
import shutil
from concurrent.futures import ProcessPoolExecutor

from flickref.libraries import configure_libraries
from tools.benchmark.parts import PARTS, SLOW_PARTS, measure, show
from tools.benchmark.running import Row


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.benchmark", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (the default), and {', '.join(SLOW_PARTS)}"
    )
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - {*PARTS, *SLOW_PARTS}:
        parser.error(f"there is no part {unknown.pop()}")
    if not shutil.which("ffmpeg"):
        parser.error("ffmpeg is not on the PATH")
    configure_libraries()  # as the command line does, for the parts that bypass it
    os.environ["WAKEPY_FAKE_SUCCESS"] = "1"  # leave the machine's sleep settings alone
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    show(Row("What", "Measured", "Target"))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        for part in parts:  # each in a new process, so that none inherits another's memory
            fresh.submit(measure, part).result()


if __name__ == "__main__":
    main()
