"""Dates and times as forms export them and staff type them. The order of day and month is never guessed."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple
from unicodedata import normalize

from dateutil import parser

_REWRITES = [
    (r"(\d{4})\s*年\s*(\d\d?)\s*月\s*(\d\d?)\s*[日号]?", r"\1-\2-\3 "),
    (r"\(?(?:星期|周)[一二三四五六日天]\)?", " "),
    (r"(\d+)[时点](\d+)分(\d+)秒", r"\1:\2:\3"),
    (r"(\d+)[时点](\d+)分?", r"\1:\2"),
    (r"(\d+)[时点]", r"\1:00"),
    (r"(?:上午|凌晨)\s*(\d+:[\d:]+)|(\d+:[\d:]+)\s*上午", r"\1\2 AM"),
    (r"(?:下午|晚上)\s*(\d+:[\d:]+)|(\d+:[\d:]+)\s*下午", r"\1\2 PM"),
    (r"(?:GMT|UTC)\s*([-+])(\d\d?)(?::?(\d\d))?", lambda found: f" {found[1]}{found[2]:0>2}:{found[3] or '00'}"),
]  # dateutil reads GMT+8 as POSIX does, eight hours west; forms mean east
_NUMERIC_DATE = re.compile(r"(?<![\d:])(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})(?![\d:])")
_USUAL_CLOCK = re.compile(r"([01]?\d|2[0-3])((?::[0-5]\d){1,2}) *([AP]M)? *([-+][01]\d:[0-5]\d)?", re.ASCII)
_HOURS_EAST = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


class Readings(NamedTuple):
    """A time with the month read first and with the day read first; None where that reading is impossible."""

    month_first: datetime | None = None
    day_first: datetime | None = None


def read_column(texts: Sequence[str], zone: tzinfo, hour: time) -> list[list[datetime]]:
    """For each text its possible times: none if it is unreadable, two if the whole column leaves the order open.

    A date alone is given ``hour``.
    """
    column = [_readings(text, zone, hour) for text in texts]
    month_first = any(found.month_first and not found.day_first for found in column)
    day_first = any(found.day_first and not found.month_first for found in column)
    possible = [list(dict.fromkeys(filter(None, found))) for found in column]
    if month_first == day_first:
        return possible
    return [times[:1] if month_first else times[-1:] for times in possible]


def _readings(text: str, zone: tzinfo, hour: time) -> Readings:
    text = normalize("NFKC", text[:100]).strip()
    if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):  # a date cell that has lost its format
        moment = _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
        text = moment.isoformat().removesuffix("T00:00:00")
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    found = _NUMERIC_DATE.search(text)
    if not found:
        return Readings(*[_parse(text, zone, hour)] * 2)
    a, mark, b, c = found.groups()
    rest = text[: found.start()] + " " + text[found.end() :].removeprefix("T")
    year = f"20{c}" if len(c) == 2 else c
    if len(a) == 4 or mark == "." or int(a) == int(b):  # with dots, the day always comes first
        date = f"{a}-{b:0>2}-{c:0>2}" if len(a) == 4 else f"{year}-{b:0>2}-{a:0>2}"
        return Readings(*[_on(date, rest, zone, hour)] * 2)
    return Readings(*(_on(f"{year}-{month:0>2}-{day:0>2}", rest, zone, hour) for month, day in ((a, b), (b, a))))


def _on(date: str, clock: str, zone: tzinfo, hour: time) -> datetime | None:
    try:
        day = datetime.fromisoformat(date)
    except ValueError:
        return None
    clock = clock.strip(" ,")
    if clock in ("", "24:00", "24:00:00"):
        return datetime.combine(day, time.max if clock else hour, zone)
    if usual := _USUAL_CLOCK.fullmatch(clock):  # ten times as fast as dateutil
        shown, rest, half, offset = usual.groups(default="")
        hours = int(shown) % 12 + 12 * (half == "PM") if half and int(shown) <= 12 else int(shown)
        found = time.fromisoformat(f"{hours:02}{rest}{offset}")
        return datetime.combine(day, found, found.tzinfo or zone)
    return _parse(f"{date} {clock}", zone, hour)


def _parse(text: str, zone: tzinfo, hour: time) -> datetime | None:
    """dateutil fills in what a text leaves out. Reading it against two defaults shows what that was."""

    def named_zone(name: str | None, offset: int | None) -> tzinfo:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name is None or name in {zone.tzname(datetime(datetime.now(UTC).year, month, 1)) for month in (1, 7)}:
            return zone
        return timezone(timedelta(hours=_HOURS_EAST[name]))

    try:
        one, other = (
            parser.parse(text, default=default, tzinfos=named_zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3, 3))
        )
    except (ValueError, OverflowError, KeyError):
        return None
    if one.date() != other.date() or not 1970 <= one.year < 3000:
        return None
    if one.hour != other.hour:
        return datetime.combine(one.date(), hour, zone)
    return one if one.tzinfo else one.replace(tzinfo=zone)
