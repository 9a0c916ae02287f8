"""When a recording was made, going by its header, its name or its folder."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from vision.sources.video_file import VideoFile

EARLIEST_YEAR = 2005  # a camera whose clock was never set says 1904, 1970 or 2000
FOLDERS_UP = 3  # security cameras file by day, then perhaps by hour and by camera
_DATE_TAGS = ("com.apple.quicktime.creationdate", "creation_time", "date")  # Apple's outlasts trimming and sharing
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR, _NAMED_MONTH = r"(?P<year>20\d\d)", rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*"
_TIME = r"(?:\D{0,7}?(?P<hour>\d\d|\d(?=\D))[-._:h ]?(?P<minute>\d\d)[-._:m ]?(?P<second>\d\d)(?:\s?(?P<half>[ap])m)?)?"
_YEAR_FIRST = rf"{_YEAR}(?P<mark>[-._ ]?)(?P<month>\d\d|(?<=\D)\d)(?P=mark)(?P<day>\d\d|(?<=\D)\d(?!\d))"
# Of two numbers before the year, either may be the month: both patterns are tried.
_DATES = tuple(
    re.compile(rf"(?<!\d){pattern}{_TIME}(?(hour)|(?!\d))", re.IGNORECASE)
    for pattern in (
        _YEAR_FIRST,
        rf"(?P<day>\d\d?)(?:st|nd|rd|th)?[-._ ]*{_NAMED_MONTH}[-._, ]*{_YEAR}",
        rf"(?<![a-z]){_NAMED_MONTH}[-._ ]*(?P<day>\d\d?)(?:st|nd|rd|th)?[-._, ]+{_YEAR}",
        rf"(?P<day>\d\d?)[-._](?P<month>\d\d?)[-._]{_YEAR}",
        rf"(?P<month>\d\d?)[-_](?P<day>\d\d?)[-_]{_YEAR}",
    )
)
_DAYS_FOLDER = re.compile(r"(20\d\d[-._]?\d\d[-._]?\d\d)(?:\d\d)?")  # perhaps with the hour
_UNIX_TIME = re.compile(r"(?<![0-9])(1[4-9]\d{8})(?:\d{3})?(?![0-9])")  # seconds or milliseconds, from 2014


def recorded_at(file: VideoFile) -> datetime:
    """The time in its header; or else in its name, or the day that its folder is named for; or else the file's own."""
    changed = datetime.fromtimestamp(file.path.stat().st_mtime).astimezone()
    if when := header_time(file) or time_in_name(file):
        return when
    folders = (_DAYS_FOLDER.fullmatch(parent.name) for parent in file.path.absolute().parents[:FOLDERS_UP])
    for name in (file.path.stem, *(found[1] for found in folders if found)):
        if day := _day_in(name):
            return changed if day == changed.date() else datetime.combine(day, time(12)).astimezone()
    return changed


def header_time(file: VideoFile) -> datetime | None:
    is_gopro = any("gopro" in file.tags.get(tag, "").lower() for tag in ("handler_name", "encoder"))
    for tag in _DATE_TAGS:
        with suppress(KeyError, ValueError, OverflowError, OSError):
            when = datetime.fromisoformat(file.tags[tag])
            if is_gopro and tag == "creation_time":  # it writes local time where the format wants UTC
                when = when.replace(tzinfo=None)
            if _is_plausible(when := when.astimezone()):
                return when
    return None


def time_in_name(file: VideoFile) -> datetime | None:
    """The date and time of day that a phone, a screen recorder or a security camera put in the name."""
    times = {when for when, timed in _readings(file.path.stem) if timed}
    if len(times) == 1:
        return times.pop()
    unix = _UNIX_TIME.search(file.path.stem)
    when = datetime.fromtimestamp(int(unix[1])).astimezone() if unix and not _day_in(file.path.stem) else None
    return when if when and _is_plausible(when) else None


def _day_in(name: str) -> date | None:
    """None if the name has no date, or can be read as two, as 03-04-2025 can."""
    days = {when.date() for when, _ in _readings(name)}
    return days.pop() if len(days) == 1 else None


def _readings(name: str) -> Iterator[tuple[datetime, bool]]:
    """Each local time that the first date in a name may mean, and whether its time of day is given."""
    for pattern in _DATES:
        if not (found := pattern.search(name)):
            continue
        month = int(found["month"]) if found["month"].isdecimal() else _MONTHS.index(found["month"].lower()) + 1
        try:
            day = date(int(found["year"]), month, int(found["day"]))
        except ValueError:
            continue
        time_of_day = _time_of_day(found)
        if _is_plausible(when := datetime.combine(day, time_of_day or time()).astimezone()):
            yield when, time_of_day is not None


def _time_of_day(found: re.Match[str]) -> time | None:
    if found["hour"] is None:
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    with suppress(ValueError):
        return time(hour, int(found["minute"]), int(found["second"]))
    return None


def _is_plausible(when: datetime) -> bool:
    return when.year >= EARLIEST_YEAR and when < datetime.now(UTC) + timedelta(days=1)
