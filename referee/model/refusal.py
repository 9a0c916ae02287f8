"""The one error that is meant for people. It lies in the lowest layer so that every stage can raise it."""

from collections.abc import Collection


class Refusal(Exception):
    """The input or the call can't be used. The message says why and what to do, in a player's words."""


class Question(Refusal):
    """The change is possible, but does more than it names. It is made if it is asked for again with this agreed to."""


def need(condition: object, otherwise: str) -> None:
    if not condition:
        raise Refusal(otherwise)


def need_agreement(warning: str, agreed: Collection[str]) -> None:
    """Raise `Question` if there is a warning, unless the person has been shown these very words and has agreed."""
    if warning and warning not in agreed:
        raise Question(warning)
