"""Score one photo of a board."""

import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from flickref.cli import options, terminal
from referee.model.board import Colour, Game
from referee.model.refusal import Refusal

if TYPE_CHECKING:
    from vision.detection.photo import PhotoReading

VALUES = (20, 15, 10, 5)
CARROM_PIECES = (Colour.WHITE, Colour.BLACK, Colour.QUEEN, Colour.STRIKER)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photo", type=Path, metavar="PHOTO", help="a JPEG, PNG, HEIC, WebP or AVIF file")
    parser.add_argument("--out", type=Path, metavar="PICTURE", help="draw the reading over the photo, into this file")
    options.add_game(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from flickref.exports.replacing import replacing
    from flickref.photo import draw_reading, photo_json
    from vision.detection.photo import read_photo
    from vision.sources.photo import load_photo, save_photo

    picture = load_photo(args.photo)
    if args.out and args.out.exists() and args.out.samefile(args.photo):
        raise Refusal("--out names the photo itself, which would be lost. Give the drawing another name.")
    reading = read_photo(picture, args.game)
    if args.out:
        with replacing(args.out) as file:
            save_photo(draw_reading(picture, reading), file)
        terminal.say(f"The reading is drawn in {args.out}.")
    if args.json:
        terminal.print_json(photo_json(reading))
    else:
        print(describe(reading))


def describe(reading: "PhotoReading") -> str:
    parts = _crokinole(reading) if reading.fit.board.game is Game.CROKINOLE else _carrom(reading)
    notes = [*(f"Warning: {each}" for each in reading.warnings), *(f"Advice: {each}" for each in reading.fit.advice)]
    return "\n\n".join(filter(None, [*parts, "\n".join(notes)]))


def _crokinole(reading: "PhotoReading") -> list[str]:
    from referee.text.colours import CROKINOLE_COLOURS, set_names

    if not reading.discs:
        return ["Crokinole: no disc is on the board."]
    names = set_names(reading.palette, [colour for colour in CROKINOLE_COLOURS if colour in reading.palette])
    rows: list[tuple[object, ...]] = [("", *(f"{value}s" for value in VALUES), "Total")]
    for colour, name in names.items():
        points = [disc.points for disc in reading.discs if disc.colour is colour]
        rows.append((name.capitalize(), *map(points.count, VALUES), sum(points)))
    close = [f"{names[disc.colour]} counted as {disc.points}" for disc in reading.discs if disc.close]
    return [
        "Crokinole, without any 20s that were lifted out",
        terminal.table(rows, indent="  "),
        f"Too near a line to be sure, so look at the board: {', '.join(close)}." if close else "",
    ]


def _carrom(reading: "PhotoReading") -> list[str]:
    counts = Counter(disc.colour for disc in reading.discs)
    return ["Carrom, pieces on the board", terminal.table([(c.capitalize(), counts[c]) for c in CARROM_PIECES], "  ")]
