"""The clips that are timed."""

import json
from hashlib import sha1
from pathlib import Path

import av

from tools.simulator.film import Clip, Film
from tools.simulator.truth import Json, save

ROOT = Path(__file__).parents[2]
MADE = ROOT / "build" / "benchmark"  # kept between runs, since rendering is slow
CROKINOLE, CARROM = (ROOT / "sample_videos" / f"rendered-{game}.mp4" for game in ("crokinole", "carrom"))


def truth_of(video: Path) -> Json:
    return json.loads(video.with_suffix(".json").read_text())


def filmed(clip: Clip) -> Path:
    path = MADE / f"{sha1(repr(clip).encode()).hexdigest()[:12]}.mp4"
    if not path.with_suffix(".json").exists():
        save(Film(clip), path)
    return path


def repeated(video: Path, times: int, path: Path) -> Path:
    """The video so many times over, copied without encoding."""
    with av.open(path, "w") as long, av.open(video) as short:
        source = short.streams.video[0]
        copy, length = long.add_stream_from_template(source), source.duration or 0
        for lap in range(times):
            short.seek(0)
            for packet in short.demux(source):
                if packet.pts is not None and packet.dts is not None:
                    packet.pts, packet.dts, packet.stream = packet.pts + lap * length, packet.dts + lap * length, copy
                    long.mux(packet)
    return path
