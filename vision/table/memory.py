"""What is remembered of one table, and the form in which it is stored."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from calibration.camera import Camera
from referee.model.board import Colour, CrokinoleBoard, Game, Point
from vision.table.looks import Examples
from vision.table.surface import SIDE, Surface, turned
from vision.table.survey import Recognised, Survey, patches

FORMAT = 1
MOST_SETS = 8  # of examples from corrections; the oldest goes first


@dataclass(frozen=True)
class Mark:
    """Something on the surface that can pass for a disc."""

    at_mm: Point
    lesson: str = ""  # names the correction that it comes from, if the table's check did not find it


@dataclass(frozen=True, eq=False)
class TableMemory:
    """Places are in the axes of the camera that first saw the table."""

    game: Game
    surface: Surface
    marks: tuple[Mark, ...] = ()
    sets: tuple[Examples, ...] = ()  # the latest last
    slowing_mm_s2: float | None = None

    @property
    def lessons(self) -> set[str]:
        return {*(mark.lesson for mark in self.marks), *(each.lesson for each in self.sets)} - {""}

    def with_mark(self, survey: Survey, quarter_turns: int, at_mm: Point, lesson: str) -> "TableMemory":
        """`at_mm` is in the survey's axes, which are so many turns on from the memory's."""
        own = self.surface
        seen = survey.surface([at_mm]).through(own.camera, own.height_mm, -quarter_turns)
        [(x, y)] = turned(at_mm, -quarter_turns).tolist()
        patch = seen.lit_as(own).within(patches([(x, y)], survey.fit.board.disc_radius_mm))
        return replace(self, surface=own.patched(patch), marks=(*self.marks, Mark((x, y), lesson)))

    def with_set(self, examples: Examples) -> "TableMemory":
        checked = [each for each in self.sets if not each.lesson]
        taught = [each for each in self.sets if each.lesson]
        return replace(self, sets=(*checked, *taught[1 - MOST_SETS :], examples))

    def without(self, lesson: str) -> "TableMemory":
        """As if that correction had not been made."""
        discs_mm = [mark.at_mm for mark in self.marks if mark.lesson == lesson]
        return replace(
            self,
            surface=self.surface.within(~patches(discs_mm, CrokinoleBoard.disc_radius_mm)),
            marks=tuple(mark for mark in self.marks if mark.lesson != lesson),
            sets=tuple(each for each in self.sets if each.lesson != lesson),
        )

    def to_bytes(self) -> bytes:
        """A NumPy archive. It holds the bare playing surface, and no other part of the picture."""
        surface = self.surface
        facts = {
            "format": FORMAT,
            "game": self.game,
            "camera": surface.camera.numbers(),
            "height_mm": surface.height_mm,
            "marks": [{"at_mm": mark.at_mm, "lesson": mark.lesson} for mark in self.marks],
            "sets": [{"kinds": it.kinds, "looks": it.looks.tolist(), "lesson": it.lesson} for it in self.sets],
            "slowing_mm_s2": self.slowing_mm_s2,
        }
        look = (surface.look * surface.known).astype(np.float16)
        np.savez_compressed(file := io.BytesIO(), facts=json.dumps(facts), look=look, known=surface.known)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "TableMemory":
        """Raises `ValueError` for what is damaged, or in a later release's format."""
        try:
            with np.load(io.BytesIO(stored)) as archive:
                facts, look, known = json.loads(archive["facts"].item()), archive["look"], archive["known"]
        except (zipfile.BadZipFile, zlib.error, KeyError, EOFError) as fault:
            raise ValueError("It is damaged.") from fault
        if facts["format"] != FORMAT or look.shape != (3, SIDE, SIDE):
            raise ValueError("It is in another format.")
        return cls(
            Game(facts["game"]),
            Surface(Camera.from_numbers(facts["camera"]), facts["height_mm"], look.astype(np.float32), known),
            tuple(Mark(tuple(each["at_mm"]), each["lesson"]) for each in facts["marks"]),
            tuple(
                Examples(tuple(map(Colour, it["kinds"])), np.array(it["looks"]), it["lesson"]) for it in facts["sets"]
            ),
            facts["slowing_mm_s2"],
        )


def readable(stored: Mapping[int, bytes]) -> dict[int, TableMemory]:
    """The memories by their ids. One that can't be read is left out, and its table is watched as a new one."""
    memories = {}
    for table_id, each in stored.items():
        with suppress(ValueError):
            memories[table_id] = TableMemory.from_bytes(each)
    return memories


def recognise(tables: Mapping[int, TableMemory], game: Game, seen: Surface) -> Recognised | None:
    matches = [(table.surface.likeness(seen), id_) for id_, table in tables.items() if table.game is game]
    (likeness, quarter_turns), table_id = max(matches, default=((0.0, 0), 0))
    return Recognised(table_id, quarter_turns) if likeness >= 1 else None
