"""Trains the motion net for a given time, on clips that other processes film meanwhile. It uses a GPU if there is one.

python -m tools.video.train --out vision/motion/motion.onnx --minutes 5 [--start EARLIER.pt]
"""

import argparse
import multiprocessing
import os
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import torch

from tools.training.muon import Muon
from tools.video.batches import Batches, turned
from tools.video.examples import Examples, examples
from tools.video.export import CROPS, export
from tools.video.motion_net import MotionNet, losses

WARM_UP_STEPS = 100
COOLING_SHARE = 0.7  # of the time, over which the rate falls to nothing
REPORT_EVERY = 500
WAIT_STEPS = 30  # before a batch is used again


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="the ONNX file; a checkpoint goes beside it")
    parser.add_argument("--start", type=Path, help="the checkpoint of an earlier run")
    parser.add_argument("--folder", type=Path, help="where to keep the clips for another run")
    parser.add_argument("--rate", type=float, default=0.008)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--first-clip", type=int, default=0)
    parser.add_argument("--films", type=int, default=50_000, help="the most clips to film")
    parser.add_argument("--clips", type=int, default=200, help="kept in memory at a time, at 19 MB each")
    parser.add_argument("--batch", type=int, default=16)
    parser.add_argument("--bfloat16", action="store_true", help="quicker, on a CPU that has it")
    args = parser.parse_args()
    with multiprocessing.get_context("spawn").Pool(max(1, (os.cpu_count() or 1) // 2)) as pool:
        filmed = pool.imap_unordered(
            partial(_examples, args.folder), range(args.first_clip, args.first_clip + args.films)
        )
        torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
        torch.backends.cudnn.benchmark = True
        torch.set_flush_denormal(True)
        torch.manual_seed(args.first_clip)
        net = MotionNet().to(memory_format=torch.channels_last)
        if args.start:
            net.load_state_dict(torch.load(args.start, map_location="cpu"))
        batches, optimiser, began, step = Batches(next(filmed), args.clips), Muon(net), time.monotonic(), 0
        drawn: list[tuple[tuple[torch.Tensor, ...], torch.Tensor]] = []
        while (left := 1 - (time.monotonic() - began) / (60 * args.minutes)) > 0:
            with suppress(multiprocessing.TimeoutError, StopIteration):
                batches.add(filmed.next(timeout=0))
            if len(drawn) < WAIT_STEPS / 2 or step % 2:
                drawn.append(batches.draw(args.batch))
                inputs, wanted = drawn[-1]
            else:
                inputs, wanted = turned(*drawn.pop(0))
            with torch.autocast("cpu", enabled=args.bfloat16):
                said = net(*(each.contiguous(memory_format=torch.channels_last) for each in inputs))
            parts = losses(said.float(), wanted)
            net.zero_grad()
            torch.stack(list(parts.values())).sum().backward()
            torch.nn.utils.clip_grad_norm_(net.parameters(), 10)
            step += 1
            optimiser.step(args.rate * min(step / WARM_UP_STEPS, 1, left / COOLING_SHARE))
            if step % REPORT_EVERY == 1:
                report = (f"{name} {part.item():.3f}" for name, part in parts.items())
                print(f"{step} steps, {batches.added} clips, {left:.0%} left:", *report, flush=True)
                torch.save(net.state_dict(), args.out.with_suffix(".pt"))
        crops = tuple(each.cpu() for each in batches.draw(CROPS)[0])
    torch.set_default_device("cpu")
    torch.save(net.cpu().state_dict(), args.out.with_suffix(".pt"))
    export(net, crops, args.out)


def _examples(folder: Path | None, number: int) -> Examples:
    if folder is None:
        return examples(number)
    if not (path := folder / f"{number}.npz").exists():
        np.savez(path.with_suffix(".part.npz"), *examples(number))
        path.with_suffix(".part.npz").replace(path)
    return Examples(*np.load(path).values())


if __name__ == "__main__":
    main()
