"""Log entries as JSON, and back. Reading is strict, because imported files and the pages feed it too.

Every later release must load what is written here: kinds and fields keep their names, and a new field has a default.
"""

from collections.abc import Callable
from math import copysign
from typing import Any, TypeVar, get_args, get_origin

from cattrs import BaseValidationError, Converter, transform_error

from referee.model import log, observed
from referee.model.board import Board, Game
from referee.model.log import Entry
from referee.model.refusal import Refusal
from referee.model.settings import Rules

T = TypeVar("T")

KINDS: dict[str, type] = {
    "shot": observed.Shot,
    "settled": observed.Settled,
    "unexplained": observed.Unexplained,
    "calibrated": observed.Calibrated,
    "palette": observed.Palette,
    "gap": observed.Gap,
    "slowness": observed.Slowness,
    "odd-frame-rate": observed.OddFrameRate,
    "no-shot-found": observed.NoShotFound,
    "action": log.Action,
    "setup": log.Setup,
    "rejudge": log.Rejudge,
    "names": log.Names,
    "swap-sides": log.SwapSides,
    "set-verdict": log.SetVerdict,
    "call-foul": log.CallFoul,
    "technical-foul": log.TechnicalFoul,
    "set-pocketed": log.SetPocketed,
    "add-shot": log.AddShot,
    "delete-shot": log.DeleteShot,
    "keep-shot": log.KeepShot,
    "count-flick": log.CountFlick,
    "take-again": log.TakeAgain,
    "set-value": log.SetValue,
    "set-colour": log.SetColour,
    "add-disc": log.AddDisc,
    "remove-disc": log.RemoveDisc,
    "add-twenty": log.AddTwenty,
    "set-turn": log.SetTurn,
    "set-white": log.SetWhite,
    "end-round": log.EndRound,
    "join-rounds": log.JoinRounds,
    "confirm-round": log.ConfirmRound,
    "dismiss-doubt": log.DismissDoubt,
    "typed-round": log.TypedRound,
    "typed-result": log.TypedResult,
    "end-match": log.EndMatch,
    "discard-warm-up": log.DiscardWarmUp,
    "pause": log.Pause,
    "work-around": log.WorkAround,
    "sign-off": log.SignOff,
    "undo": log.Undo,
    "redo": log.Redo,
}
_KIND_OF = {cls: kind for kind, cls in KINDS.items()}
LARGEST = 10**9  # thirty years in seconds; sums and squares of such numbers still fit everywhere
LONGEST_TEXT = 4096  # a file's path


class BadEntry(Refusal):
    """Some JSON is not what flickref writes."""


def encode(entry: Entry) -> dict[str, Any]:
    return {"kind": _KIND_OF[type(entry)], **_CONVERTER.unstructure(entry)}


def decode(data: object) -> Entry:
    kind = data.get("kind") if isinstance(data, dict) else None
    if not isinstance(data, dict) or not isinstance(kind, str):
        raise BadEntry('A log entry must be a JSON object with a "kind".')
    if kind not in KINDS:
        raise BadEntry(f"There is no kind of log entry called {kind[:40]!r}. A newer flickref may have written it.")
    return structure({key: value for key, value in data.items() if key != "kind"}, KINDS[kind], f"A {kind} entry")


def decode_correction(data: object) -> Entry:
    """Reads an entry from JSON, and refuses any kind that a person may not make."""
    entry = decode(data)
    if isinstance(entry, observed.Observation):
        raise BadEntry("Only the camera makes that kind of entry.")
    return entry


def unstructure(value: object) -> Any:  # noqa: ANN401
    """A dataclass of plain values as JSON, in the form that `structure` reads."""
    return _CONVERTER.unstructure(value)


def structure(data: object, cls: type[T], what: str) -> T:
    """Read any dataclass of plain values as strictly as an entry. `what` names it in the refusal."""
    try:
        return _CONVERTER.structure(data, cls)
    except (BaseValidationError, ValueError, TypeError, KeyError, AttributeError) as fault:
        problem, _, path = transform_error(fault)[0].rpartition(" @ $")
        field = f', in its field "{path[1:80]}"' if path else ""
        raise BadEntry(f"{what} can't be used: {problem[:200]}{field}.") from None


def _only(*kinds: type, holds: Callable[[Any], bool] = lambda _: True) -> Callable[[Any, Any], Any]:
    """A cattrs hook that takes only values of these types. Its own would turn "7" into a number."""

    def read(value: object, cls: Callable[[object], object]) -> object:
        if type(value) not in kinds or not holds(value):
            raise ValueError(value)
        return cls(value)

    return read


def _tuple_reader(cls: type, converter: Converter) -> Callable[[Any, Any], tuple[Any, ...]]:
    """A cattrs hook for a tuple that takes only a list. Its own would take text or an object too."""
    parts = [(converter.get_structure_hook(part), part) for part in get_args(cls) if part is not ...]
    any_length = ... in get_args(cls)

    def read(values: object, _: type) -> tuple[Any, ...]:
        if not isinstance(values, list | tuple):
            raise TypeError(values)
        readers = parts * len(values) if any_length else parts
        return tuple(hook(value, part) for (hook, part), value in zip(readers, values, strict=True))

    return read


def _tag_by_game(converter: Converter, union: object) -> None:
    classes = {cls.game: cls for cls in get_args(union) if cls is not type(None)}

    def read(data: dict[str, Any] | None, _: object) -> object:
        if data is None and type(None) in get_args(union):
            return None
        fields = dict(data or {})
        return converter.structure(fields, classes[Game(fields.pop("game"))])

    converter.register_structure_hook(union, read)
    converter.register_unstructure_hook(union, lambda it: it and {"game": it.game.value, **converter.unstructure(it)})


def _bounded(number: float) -> float:
    """The number, held within what can be read back, so that one failed measurement can't spoil a whole match."""
    return float(number) if abs(number) <= LARGEST else copysign(LARGEST, number)


def _make_converter() -> Converter:
    converter = Converter(forbid_extra_keys=True)
    converter.register_structure_hook(bool, _only(bool))
    converter.register_structure_hook(
        int, _only(int, float, holds=lambda number: abs(number) <= LARGEST and not number % 1)
    )
    converter.register_structure_hook(float, _only(int, float, holds=lambda number: abs(number) <= LARGEST))
    text = _only(str, holds=lambda text: len(text.encode()) <= LONGEST_TEXT)  # half a surrogate pair fails to encode
    converter.register_structure_hook(str, text)
    converter.register_structure_hook_factory(lambda cls: get_origin(cls) is tuple, _tuple_reader)
    for plain, write in ((bool, bool), (int, int), (float, _bounded), (str, str)):  # from NumPy's types and enums
        converter.register_unstructure_hook(plain, write)
    for union in (Board, Rules, Rules | None):
        _tag_by_game(converter, union)
    return converter


_CONVERTER = _make_converter()
