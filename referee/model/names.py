"""A player's name, however it is typed."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import count

_APOSTROPHES = str.maketrans("\u2018\u2019\u02bc", "'''")  # phones curl them

# Control characters, and the marks that turn the direction of all the text after them. Joiners stay: scripts need them.
_UNSAFE = re.compile(
    r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]"
    r"|[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)


def tidy_name(name: str) -> str:
    """The name as it is shown: accents composed, single spaces between its words, and no control characters."""
    return " ".join(unicodedata.normalize("NFC", _UNSAFE.sub("", name)).split())


def name_key(name: str) -> str:
    """Equal for all spellings of one name. Case, spacing and invisible marks don't count; accents do."""
    visible = "".join(char for char in _UNSAFE.sub("", name) if unicodedata.category(char) != "Cf")
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold())
    return " ".join(folded.translate(_APOSTROPHES).split())


def numbered_names(names: Sequence[str]) -> list[str]:
    """The names of different people, with a number after any that reads like an earlier one."""
    given, taken = {name_key(name) for name in names}, set[str]()
    result = []
    for name in names:
        if name_key(name) and name_key(name) in taken:
            name = next(each for n in count(2) if name_key(each := f"{tidy_name(name)} ({n})") not in given | taken)
        taken.add(name_key(name))
        result.append(name)
    return result
