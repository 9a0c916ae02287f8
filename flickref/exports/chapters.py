"""A video's chapters: as its file holds them, and as the text that gives it chapters on YouTube."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av

SHORTEST_CHAPTER_S = 10  # YouTube shows no chapters at all if one is shorter
_MILLISECOND = Fraction(1, 1000)


@dataclass(frozen=True)
class Chapter:
    title: str
    from_s: float
    to_s: float


def set_chapters(container: av.container.OutputContainer, chapters: Sequence[Chapter]) -> None:
    container.set_chapters(
        [
            {
                "id": number,
                "start": round(chapter.from_s / _MILLISECOND),
                "end": round(chapter.to_s / _MILLISECOND),
                "time_base": _MILLISECOND,
                "metadata": {"title": chapter.title},
            }
            for number, chapter in enumerate(chapters, 1)
        ]
    )


def description_of(video: Path) -> str:
    """The title and chapter list of a video that flickref has made, as text for YouTube's description."""
    with av.open(f"file:{video}") as container:
        listed = [
            Chapter(each["metadata"]["title"], float(each["start"] * unit_s), float(each["end"] * unit_s))
            for each in container.chapters()
            if (unit_s := each["time_base"])
        ]
        return description(container.metadata["title"], listed)


def description(title: str, listed: Sequence[Chapter]) -> str:
    merged: list[Chapter] = []
    for chapter in listed:
        if merged and min(c.to_s - c.from_s for c in (merged[-1], chapter)) < SHORTEST_CHAPTER_S + 1:
            merged[-1] = Chapter(f"{merged[-1].title}, {chapter.title}", merged[-1].from_s, chapter.to_s)
        else:
            merged.append(chapter)
    return "\n".join([title, "", *(f"{_stamp(chapter.from_s)} {chapter.title}" for chapter in merged), ""])


def _stamp(t: float) -> str:
    minutes, seconds = divmod(int(t), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
