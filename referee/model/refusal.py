"""The one error that is meant for people. It lies in the lowest layer so that every stage can raise it."""


class Refusal(Exception):
    """The input or the call can't be used. The message says why and what to do, in a player's words."""


def need(condition: object, otherwise: str) -> None:
    if not condition:
        raise Refusal(otherwise)
