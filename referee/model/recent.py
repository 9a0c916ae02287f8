"""Remembers a pure function's latest answers, for arguments that are too large to hash."""

import operator
from collections.abc import Callable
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
