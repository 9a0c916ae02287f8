"""Remembers a pure function's latest answers, for arguments that are too large to hash."""

import operator
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Argument = TypeVar("Argument")
Answer = TypeVar("Answer")


class Recent(Generic[Argument, Answer]):
    """Any threads may call it. At worst, two of them work out the same answer."""

    def __init__(
        self,
        function: Callable[[Argument], Answer],
        size: int,
        same: Callable[[Argument, Argument], bool] = operator.eq,
    ) -> None:
        self._function, self._size, self._same = function, size, same
        self._known: tuple[tuple[Argument, Answer], ...] = ()  # the latest first

    def __call__(self, argument: Argument) -> Answer:
        found = next((known for known in self._known if self._same(known[0], argument)), None)
        found = found or (argument, self._function(argument))
        self._known = (found, *(known for known in self._known if known is not found))[: self._size]
        return found[1]


class Reusable(Generic[Answer]):
    """Answers for the parts of a match, each kept in its part's slot for as long as the part's inputs stay equal.

    A fix leaves most of a match as it was. Any threads may use it. All is forgotten once `most_slots` are taken.
    """

    def __init__(self, most_slots: int) -> None:
        self._most_slots = most_slots
        self._known: dict[Hashable, tuple[object, Answer]] = {}

    def find(self, slot: Hashable, inputs: object) -> Answer | None:
        known = self._known.get(slot)
        return known[1] if known and known[0] == inputs else None

    def keep(self, slot: Hashable, inputs: object, answer: Answer) -> Answer:
        """`inputs` must be all that the answer depends on, and nobody may change either afterwards."""
        if len(self._known) >= self._most_slots:
            self._known = {}
        self._known[slot] = inputs, answer
        return answer
