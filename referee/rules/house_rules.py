"""Rule sets by name, and house rules: a small TOML text that names a set and changes its settings."""

import math
import re
import tomllib
from dataclasses import dataclass, replace
from difflib import get_close_matches
from enum import StrEnum
from typing import Any, get_args, get_origin, get_type_hints

from referee.model.refusal import Refusal
from referee.model.settings import RULE_SETS, CarromRules, Meaning, Rules

LONGEST_TEXT = 20_000  # a file with every setting and a comment on each is a tenth of this
LONGEST_NAME = 40
SUMMARIES = {
    "nca": "Four rounds. Each is worth 2 points to the winner, or 1 each if tied",
    **{n: f"Rounds of 2 points, until a side has {r.target}" for n, r in RULE_SETS.items() if n.startswith("nca-")},
    "classic": "12 discs a side. The winner of a round scores the difference. First to 100",
    "gross": "12 discs a side. Each side scores its whole total. First to 100",
    "nines": "12 discs a side. The winner of a round scores the difference. Nine rounds",
    "strict": "First to 100, with 30 seconds for a shot. A disc on the shooting line is out",
    "three-player": "Three colours of 8 discs, each for themselves. First to 100",
    "traditional": "Clear your coins to win a board, and score the other side's coins left. First to 29",
    "points": "Pocket any coin: 1 for black, 2 for white, 5 for the queen",
    "icf": "The international (ICF) Laws: 25 points or eight boards",
    "vortex": "Pocket all your colour, then the red",
}
TITLES = {
    "nca": "Tournament",
    **{name: f"Race to {r.target}" for name, r in RULE_SETS.items() if name.startswith("nca-")},
    "classic": "Home",
    "gross": "Home, whole totals",
    "nines": "Home, nine rounds",
    "strict": "Home, strict",
    "three-player": "Three players",
    "traditional": "Home",
    "points": "Family points",
    "icf": "Tournament",
    "vortex": "Vortex",
}
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # a file is too short to tell other code pages from these
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_AS_TYPED = str.maketrans("\u201c\u201d\u2018\u2019\u00a0", "\"\"'' ")  # word processors curl quotes and harden spaces
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_BARE_WORD = re.compile(r"^([\w \t-]+=[ \t]*)([a-z][\w -]*?)([ \t]*(?:#.*)?)$", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Setting:
    key: str
    value: str  # as it is written in a rules file
    allowed: str
    meaning: str


def named_rules(name: str) -> Rules:
    if _word(name) not in RULE_SETS:
        raise Refusal(f'There is no rule set called "{name[:LONGEST_NAME]}". Use one of: {", ".join(RULE_SETS)}.')
    return RULE_SETS[_word(name)]


def settings(rules: Rules) -> tuple[Setting, ...]:
    return tuple(
        Setting(key, _written(getattr(rules, key)), _allowed(kind, meaning), meaning.text)
        for key, (kind, meaning) in _fields(rules).items()
    )


def as_house_rules(rules: Rules) -> str:
    """A rules file that gives these rules, but not their name: the nearest built-in set, and what differs from it."""

    def changes(base: Rules) -> list[str]:
        return [f"{each.key} = {each.value}" for each in settings(rules) if each not in settings(base)]

    def fixed_part(some: Rules) -> object:
        return {key: value for key, value in vars(some).items() if key not in ("name", *_fields(some))}

    bases = [base for base in RULE_SETS.values() if type(base) is type(rules)]
    base = min(bases, key=lambda base: (fixed_part(base) != fixed_part(rules), len(changes(base))))
    return "".join(f"{line}\n" for line in (f'rules = "{base.name}"', *changes(base)))


def rules_text(file: bytes) -> str:
    """The text of a rules file, in any of the encodings that Notepad saves."""
    from charset_normalizer import from_bytes  # slow to load, and most commands read no file of rules

    _check_length(file)
    return str(from_bytes(file, cp_isolation=_ENCODINGS, threshold=math.inf).best())


def parse_rules(text: str) -> Rules:
    table = _read_toml(text)
    base, name = table.pop("rules", None), table.pop("name", None)
    if not isinstance(base, str):
        raise Refusal(f'The rules file needs a line such as rules = "nca". Use one of: {", ".join(RULE_SETS)}.')
    rules = named_rules(base)
    fields = _fields(rules)
    for key, given in table.items():
        if key not in fields:
            guess = "".join(f' Did you mean "{near}"?' for near in get_close_matches(key, fields, n=1))
            raise Refusal(f'{rules.name} has no setting "{key[:LONGEST_NAME]}".{guess} It has: {", ".join(fields)}.')
        if (value := _value(given, *fields[key])) is None:
            raise Refusal(f'"{key}" can\'t be {_written(given)[:LONGEST_NAME]}. It must be {_allowed(*fields[key])}.')
        rules = replace(rules, **{key: value})
    if name is None:
        return replace(rules, name=f"{rules.name} (house)") if rules != named_rules(base) else rules
    if not (isinstance(name, str) and 0 < len(name.strip()) <= LONGEST_NAME and not _CONTROL.search(name)):
        raise Refusal(f'"name" must be a text in quotes, of up to {LONGEST_NAME} characters.')
    return replace(rules, name=name.strip())


def _check_length(text: str | bytes) -> None:
    if len(text) > LONGEST_TEXT:
        raise Refusal(f"A rules file is a few lines of text, and this has more than {LONGEST_TEXT} characters.")


def _read_toml(text: str) -> dict[str, Any]:
    _check_length(text)
    text = "\n".join(text.splitlines())
    try:
        table = tomllib.loads(_BARE_WORD.sub(r'\1"\2"\3', text.translate(_AS_TYPED)))
    except (ValueError, RecursionError) as error:
        raise Refusal(f"The rules file is not valid TOML: {error}. Write each setting as key = value.") from None
    keyed = {_word(key).replace("-", "_"): value for key, value in table.items()}
    if len(keyed) < len(table):
        raise Refusal("The rules file gives a setting twice, in different spellings. Keep one.")
    return keyed


def _word(text: str) -> str:
    return re.sub(r"[\s_]+", "-", text.strip().lower())


def _fields(rules: Rules) -> dict[str, tuple[type, Meaning]]:
    style = rules.style if isinstance(rules, CarromRules) else None
    hints = get_type_hints(type(rules), include_extras=True).items()
    marked = {key: get_args(hint) for key, hint in hints if hasattr(hint, "__metadata__")}
    return {key: (kind, meaning) for key, (kind, meaning) in marked.items() if style in (meaning.only or (style,))}


def _value(given: object, kind: type, meaning: Meaning) -> Any:  # noqa: ANN401
    """The setting's value, or None if it is not one of those allowed."""
    word = _word(str(given))
    if get_origin(kind) is tuple:
        values = [_value(item, get_args(kind)[0], meaning) for item in given] if isinstance(given, list) else [None]
        return None if None in values else tuple(values)
    if issubclass(kind, StrEnum):
        return next((choice for choice in kind if choice == word), None)
    if kind is bool:
        return _TRUTHS.get(word)
    return int(word) if re.fullmatch(r"[0-9]{1,9}", word) and int(word) <= meaning.most else None


def _allowed(kind: type, meaning: Meaning) -> str:
    if get_origin(kind) is tuple:
        return f"a list, each {_allowed(get_args(kind)[0], meaning)}"
    if issubclass(kind, StrEnum):
        return f"one of {', '.join(map(_written, kind))}"
    return "true or false" if kind is bool else f"a whole number from 0 to {meaning.most}"


def _written(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_written, value))}]"
    return f'"{value}"' if isinstance(value, str) else str(value).lower()
