"""Records the clips that the tests keep as plain data, without the truth that only fitting needs."""

import argparse
from dataclasses import replace
from pathlib import Path

from tools.video.recordings import load, record_all, save

SEEDS = range(20_000, 20_020)  # no model is fitted on these


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the recordings in it are replaced")
    folder = parser.parse_args().folder
    for path in folder.glob("*.xz"):
        path.unlink()
    record_all(folder, SEEDS, None)
    for path in folder.glob("*.xz"):
        save(replace(load(path), truths=[], shots=()), folder)


if __name__ == "__main__":
    main()
