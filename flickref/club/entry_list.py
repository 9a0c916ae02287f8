"""Reads a list of entrants as an organiser types or pastes it: from a message, a document or a spreadsheet."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from referee.model.names import name_key, tidy_name
from referee.model.refusal import need

Entrant = tuple[str, ...]  # a player, or a fixed pair

LONGEST_TEXT = 100_000  # characters: the rows of a wide spreadsheet, for far more than an event can take

# "1.", "2)", "(3)", "#4", "5 -", "6th", a plain number and a space, a keycap, "a)", a tick box, or any kind of bullet.
_LIST_MARK = re.compile(
    r"^(?:[#(]?\d{1,3}(?:st|nd|rd|th)?(?: ?[.):\u2013-]+| )|(?:\d\ufe0f?\u20e3)+|\U0001f51f|[a-z]\) |\[[ x]?\]"
    r"|[-*+>@ \u00b7\u2013\u2014\u2022\u2023\u2043\u25a0-\u27bf\uf0a7\uf0b7\ufe0f])++"
)
_PARTNERS = re.compile(r"\s*&\s*|\s+(?:and|\+|/)\s+", re.IGNORECASE)
_SEPARATORS = re.compile(r"[,;\t\u060c\u3001\uff0c]")
_SUFFIX = re.compile(r",(?= (?:Jr|Sr|II|III)\b)")  # the comma in "Ann Lee, Jr." parts nothing
_QUOTED_CELL = re.compile(r'(?<![^\n,;\t])"[^"]*"(?![^\r\n,;\t])')  # in which a spreadsheet may break a line
_NO_ROW = re.compile(r'sep=|"?(grand )?totals?\b', re.IGNORECASE)
_ANSWERS = ("yes", "no", "true", "false", "paid", "n/a")  # in a table's other columns
_ADDRESS_OR_TIME = re.compile(r"[^@ ,;|]+@[^@. ,;|]+\.[^ ,;|]+|https?://[^ ,;|]+|[\d:.]+ ?[ap]m", re.IGNORECASE)
_MAILBOX = re.compile(r"<[^<>@\s]+@[^<>@\s]+>")  # as in a message's "Ann Lee <ann@example.org>"
_NEXT_NUMBER = re.compile(r"(?<=\S) +(?=\d{1,2}[.)] ?[^\W\d])")  # in "1. Ann 2. Bob", whose line breaks were lost

_WHOLE_NAMES = r"((full|players?'?s?|your) )?names?|(player|entrant|participant|attendee|member|competitor|partner)s?"
_HEADINGS = {
    "first": re.compile(r"(first|given|fore) ?names?|first"),
    "last": re.compile(r"(last|family|sur) ?names?|last"),
    "whole": re.compile(rf"({_WHOLE_NAMES})( ?[12ab])?"),
    "team": re.compile(r"(team|pair)s?|entries|who"),
}


class EntryList(NamedTuple):
    entrants: list[Entrant]
    notes: list[str]  # sentences on what was left out, or could be read another way


def read_entry_list(text: str) -> EntryList:
    need(len(text) <= LONGEST_TEXT, "That list is far too long. Paste only the names of those who are here.")
    text = _QUOTED_CELL.sub(lambda cell: " ".join(cell[0].split()), _MAILBOX.sub("", _SUFFIX.sub("", text)))
    if len(text.strip().splitlines()) == 1:
        text = _NEXT_NUMBER.sub("\n", text)
    lines = [line for line in text.splitlines() if _is_name(tidy_name(line)) and not _NO_ROW.match(line)]
    notes = []
    if (
        heading := next((n for n, line in enumerate(lines[:5]) if _is_heading(line, lines[n + 1 :])), None)
    ) is not None:
        notes.append(f"Left out as a heading: {'; '.join(map(tidy_name, lines[: heading + 1]))}")
    rows = lines[0 if heading is None else heading + 1 :]
    separator = _separator(lines[heading or 0 :])
    if separator and heading is not None and (columns := _name_columns(_cells(lines[heading], separator))):
        entrants = [_from_columns(_cells(row, separator), columns) for row in rows]
    elif separator and len(rows) > 1:
        entrants = _from_table([_cells(row, separator) for row in rows], separator, notes)
    else:
        entrants = [entrant for row in rows for entrant in _from_line(row, alone=len(rows) == 1)]
    entrants = [entrant for entrant in entrants if entrant]
    if len(entrants) == 1:  # "Ann and Bob" is a list, since one pair can't make an event
        entrants = [(name,) for name in entrants[0]]
    return EntryList(entrants, notes)


def _name(cell: str) -> str:
    """The name in a cell or a line, or ""."""
    name = _LIST_MARK.sub("", tidy_name(cell)).strip(" ,;*")
    name = name[1:-1].strip() if re.fullmatch(r'["\u201c][^"\u201c]*["\u201d]', name) else name
    return name if _is_name(name) else ""


def _is_name(text: str) -> bool:
    """It has a letter or an emoji, and is no address or time."""
    lettered = any(char.isalpha() or (char > "\uffff" and unicodedata.category(char) == "So") for char in text)
    return lettered and not _ADDRESS_OR_TIME.fullmatch(text)


def _entrant(cell: str) -> Entrant:
    return tuple(filter(None, map(_name, _PARTNERS.split(tidy_name(cell)))))


def _from_line(line: str, alone: bool) -> Iterator[Entrant]:
    """A line may be a list of its own. There "and" ends the list, unless all its items are pairs."""
    if alone and ": " in line:  # "Tonight: Ann, Bob"
        line = line.partition(": ")[2]
    items = [_entrant(re.sub(r"^\s*(and|&)\s+", "", item)) for item in _SEPARATORS.split(line)]
    items = [item for item in items if item]
    if len(items) > 1 and all(len(item) == 1 for item in items[:-1]):
        items[-1:] = [(name,) for name in items[-1]]
    yield from items


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _separator(lines: Sequence[str]) -> str | None:
    """What parts the columns, if the lines are the rows of a table. A tab or a bar is never anything else."""
    for separator in "\t|":
        if any(separator in line for line in lines):
            return separator
    for separator in ";,":
        if any(separator in line for line in lines) and len({len(_cells(line, separator)) for line in lines}) == 1:
            return separator
    return None


def _kind_of_heading(cell: str) -> str | None:
    words = re.sub(r"\(\d+\)|[:*_#]", " ", name_key(cell)).split()
    return next((kind for kind, pattern in _HEADINGS.items() if pattern.fullmatch(" ".join(words))), None)


def _is_heading(line: str, later: Sequence[str]) -> bool:
    """A line such as "Players", "No., Name, Club" or "Tonight:". But "Player 1" over "Player 2" is a name."""
    cells = re.split(r"[,;\t|]", line.replace('"', ""))
    if not later or any(_kind_of_heading(cell) for cell in re.split(r"[,;\t|]", later[0].replace('"', ""))):
        return False
    numbered = len(cells) == 1 and re.search(r"[ \d][ab]?$", line.strip(), re.IGNORECASE)
    return line.rstrip().endswith(":") or (any(map(_kind_of_heading, cells)) and not numbered)


def _name_columns(headings: Sequence[str]) -> list[list[int]]:
    """For each player in a row, the columns that make up their name."""
    kinds = [_kind_of_heading(heading) for heading in headings]
    first, last, whole, team = ([n for n, each in enumerate(kinds) if each == kind] for kind in _HEADINGS)
    if last and (given := first or whole):
        return [list(columns) for columns in zip(given, last, strict=False)][:2]
    return [[column] for column in (whole or first or last or team)[:2]]


def _from_columns(cells: Sequence[str], columns: Sequence[Sequence[int]]) -> Entrant:
    names = (" ".join(cells[column] for column in own if column < len(cells)) for own in columns)
    return tuple(name for text in names for name in _entrant(text))


def _from_table(rows: Sequence[Sequence[str]], separator: str, notes: list[str]) -> list[Entrant]:
    """Rows with no heading. Numbers, dates and addresses are passed over."""
    texts = [[name for name in map(_name, row) if name and name.lower() not in _ANSWERS] for row in rows]
    widest = max(map(len, texts))
    if widest <= 1:
        return [_entrant(name) for row in texts for name in row]
    if widest > 2 and separator in ",;" and all(len(text) == len(row) for text, row in zip(texts, rows, strict=True)):
        return [entrant for row in rows for entrant in _from_line(",".join(row), alone=False)]
    pairs = "For pairs, write Ann & Bob."
    if widest == 2 and all(" " not in row[0] for row in texts if row):
        notes.append(f"Each line is read as one player's two names. {pairs}")
        return [(" ".join(row),) for row in texts if row]
    notes.append(f"Only the first name on each line is read. {pairs}")
    return [_entrant(row[0]) for row in texts if row]
