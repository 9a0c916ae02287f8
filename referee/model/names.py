"""A player's name, however it is typed."""

import unicodedata

_APOSTROPHES = str.maketrans("\u2018\u2019\u02bc", "'''")  # phones curl them


def tidy_name(name: str) -> str:
    """The name as it is shown: accents composed, and single spaces between its words."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def name_key(name: str) -> str:
    """Equal for all spellings of one name. Case, spacing and invisible marks don't count; accents do."""
    visible = "".join(char for char in name if unicodedata.category(char) != "Cf")
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold())
    return " ".join(folded.translate(_APOSTROPHES).split())
