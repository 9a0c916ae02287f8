"""List the cameras on this computer.

`flickref watch` takes a camera's number, its name or its key. The key stays the same for as long as the camera stays in
its USB port, and tells two cameras of one model apart.
"""

import argparse

from flickref.cli import options, terminal
from referee.model.refusal import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from vision.sources.cameras import list_cameras, listing_trouble

    if trouble := listing_trouble():
        raise Refusal(trouble)
    cameras = list_cameras()
    if args.json:
        terminal.print_json([{"number": each.number, "name": each.name, "key": each.key} for each in cameras])
    elif cameras:
        print(terminal.table([("Number", "Name", "Key"), *((each.number, each.name, each.key) for each in cameras)]))
        print(f"\nTo use one: flickref watch {cameras[0].number}")
    else:
        print("No camera is connected. Plug one in, or run `flickref watch` and use a phone as the camera.")
