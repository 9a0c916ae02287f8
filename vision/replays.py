"""Keeps a broadcast's replays out of the log: after a cut, the same shot on the same board is not a new one."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from referee.board import Disc
from referee.observed import Calibrated, Gap, Observation, Settled, Shot
from vision.geometry import distances

SHOTS_BACK = 4  # how old a replayed shot may be
SAME_MM = 14.0  # between two cameras' readings of one disc
SAME_START_MM = 30.0
QUARTER_TURNS = [np.linalg.matrix_power(np.array([(0, 1), (-1, 0)]), turns) for turns in range(4)]


class ReplayFilter:
    def __init__(self) -> None:
        self._shots: deque[Shot] = deque(maxlen=SHOTS_BACK)
        self._since_cut = 0  # shots
        self._held: Settled | None = None

    def without(self, entries: Iterable[Observation]) -> Iterator[Observation]:
        """The entries, less replays. A board that may begin one waits until a new shot shows that it didn't."""
        for entry in entries:
            before_cut = list(self._shots)[: max(0, len(self._shots) - self._since_cut)]
            if isinstance(entry, Shot):
                held, self._held = self._held, None
                if any(_same_shot(entry, shot) for shot in before_cut):
                    continue
                yield from [held] if held else []
                self._shots.append(entry)
                self._since_cut += 1
            elif isinstance(entry, Settled):
                rewound = entry.discs and not self._since_cut and any(_turns(entry.discs, s.before) for s in before_cut)
                self._held = entry if rewound else None
                if rewound:
                    continue
            elif isinstance(entry, Gap) or (isinstance(entry, Calibrated) and entry.new_view):
                self._since_cut, self._held = 0, None
            yield entry


def _same_shot(one: Shot, other: Shot) -> bool:
    turns = _turns(one.before, other.before) & _turns(one.after, other.after)
    # Two 20s from one spot on an empty board are alike too, and far likelier than a replay of one.
    telling = bool(one.before or one.after)
    return telling and bool(turns & _turns([one.disc], [other.disc], SAME_START_MM))


def _turns(these: Sequence[Disc], those: Sequence[Disc], within_mm: float = SAME_MM) -> set[int]:
    """The quarter turns that lay one set of discs on the other."""
    if len(these) != len(those):
        return set()
    places = np.reshape([disc.at_mm for disc in these], (-1, 2))
    alike = np.reshape([[a.colour is b.colour for b in those] for a in these], (len(these), len(those)))
    near = [distances(places @ turn, [disc.at_mm for disc in those]) < within_mm for turn in QUARTER_TURNS]
    return {turns for turns, pairs in enumerate(near) if np.logical_and(pairs, alike).any(axis=1).all()}
