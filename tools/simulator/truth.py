"""What really happened in a clip, in the form of the product's match JSON."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from referee.model.board import CrokinoleBoard, Disc
from referee.model.observed import Shot
from tools.simulator.crokinole import COLOURS, CrokinolePlayers, points
from tools.simulator.film import Film
from tools.simulator.habits import Habit
from tools.simulator.players import Call

Json = dict[str, Any]


def save(film: Film, path: Path, preset: str = "veryfast") -> None:
    """Write the video, and its truth beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    film.write(path, preset=preset)
    path.with_suffix(".json").write_text(json.dumps(truth(film), separators=(",", ":")) + "\n")


def motion_json(shot: Shot) -> Json:
    """A shot's contacts, exits and paths. Discs are named by their ids, and `starts` says where each lay."""
    return {
        "disc": shot.disc.id,
        "starts": {str(disc.id): [round(mm, 1) for mm in disc.at_mm] for disc in (shot.disc, *shot.before)},
        "contacts": [
            {"t": round(each.t, 3), "by": each.by, "on": each.on, "certainty": each.certainty.value}
            for each in shot.contacts
        ],
        "exits": [{"t": round(each.t, 3), "disc": each.disc, "way": each.way.value} for each in shot.exits],
        "paths": {
            str(path.disc): [[round(t, 3), round(x, 1), round(y, 1)] for t, x, y in path.points] for path in shot.paths
        },
    }


def truth(film: Film) -> Json:
    """Shots behind a title are left out. Rounds have totals only if all are seen from start to end."""
    players, board, script = film.players, film.scene.board, film.clip.script
    seen = [[call for call in round_.calls if not film.view(call.t).is_title] for round_ in players.rounds]
    shots = {shot.t: shot for shot in film.shots}
    first = next(call for calls in seen for call in calls)
    whole = all(r.totals and not r.partial and r.calls == calls for r, calls in zip(players.rounds, seen, strict=True))

    def by_side(values: Sequence[int]) -> list[int]:
        """Side 0 is the first that is seen to shoot."""
        return [*values[first.side :], *values[: first.side]]

    def disc_json(disc: Disc, t: float) -> Json:
        px = film.to_px(disc.at_mm, board.disc_height_mm, t)
        where = {"px": px.round(1).tolist(), "mm": [round(mm, 2) for mm in disc.at_mm]}
        if isinstance(board, CrokinoleBoard):
            side = (COLOURS.index(disc.colour) - first.side) % players.sides
            return where | {"side": side, "points": points(board, disc)}
        return where | {"kind": disc.colour.value}

    def shot_json(call: Call) -> Json:
        return {
            "t": round(call.t, 2),
            "rest_t": round(call.rest_t, 2),
            "side": (call.side - first.side) % players.sides,
            "seat": (call.seat - first.seat) % script.players,
            "plot": call.plot,
            "mm_s": round(call.speed_mm_s),
            "valid": call.valid,
            **({"twenties": by_side(call.twenties)} if call.twenties else {"pocketed": sorted(call.pocketed)}),
            "discs": [disc_json(disc, call.rest_t) for disc in call.discs],
            **motion_json(shots[call.t]),
        }

    options = ["--rules", script.rules, "--players", str(script.players)]
    return {
        "game": board.game.value,
        "source": "rendered",
        "seconds": round(film.seconds, 1),
        "disc_radius_px": round(board.disc_radius_mm / film.views[0].camera.mm_per_px((0, 0))[0], 1),
        "options": options + (["--discs", str(players.discs)] if isinstance(players, CrokinolePlayers) else []),
        "habits": [
            {"habit": habit.value, "times": times}
            for habit in Habit
            if (times := [[round(t, 1), round(end_t, 1)] for each, t, end_t in players.shown if each is habit])
        ],
        "rounds": [
            ({"totals": by_side(round_.totals or ()), "awarded": by_side(round_.awarded or ())} if whole else {})
            | {"shots": [shot_json(call) for call in calls]}
            for round_, calls in zip(players.rounds, seen, strict=True)
        ],
    }
