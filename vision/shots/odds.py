"""Turns measures into log odds, by tables that were fitted to simulated play. A decision's odds add up."""

import json
from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path

import numpy as np

TABLES = Path(__file__).with_name("odds.json")

Measures = Mapping[str, float]  # one that doesn't apply is left out
Table = tuple[list[float], list[float]]  # a measure's values, and the log odds at each; between them they run straight


class Decision(StrEnum):
    FLICK = "flick"  # a disc was flicked, and not moved by hand
    HOLE = "hole"  # a disc has come to lie in crokinole's hole


def evidence(decision: Decision, measures: Measures) -> dict[str, float]:
    tables = _tables()[decision]
    return {name: float(np.interp(value, *tables[name])) for name, value in measures.items()}


@cache
def _tables() -> dict[str, dict[str, Table]]:
    return json.loads(TABLES.read_text("utf-8"))
