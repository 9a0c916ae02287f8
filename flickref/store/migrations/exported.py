"""Brings the log of a match that an earlier release exported as JSON up to date."""

from dataclasses import replace

from referee.model.log import Entry, Names
from referee.model.names import numbered_names


def upgraded(entry: Entry, version: int) -> Entry:
    """`version` is the export's `record.format`. Before 3, names that now count as one could play each other."""
    if version < 3 and isinstance(entry, Names):
        return replace(entry, names=tuple(numbered_names(entry.names)))
    return entry
