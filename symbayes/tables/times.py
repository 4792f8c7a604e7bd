"""Dates and times as forms export them and staff type them. The order of day and month is never guessed."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from unicodedata import normalize

from dateutil import parser

# Chinese dates and clocks, and what else dateutil cannot read, in forms that it can. They are applied in order.
_REWRITES = [
    (r"(\d{4})\s*年\s*(\d\d?)\s*月\s*(\d\d?)\s*[日号]?", r"\1-\2-\3 "),
    (r"\(?(?:星期|周)[一二三四五六日天]\)?", " "),
    (r"(\d+)[时点]半", r"\1:30"),
    (r"(\d+)[时点](\d+)分(\d+)秒", r"\1:\2:\3"),
    (r"(\d+)[时点](\d+)分?", r"\1:\2"),
    (r"(\d+)[时点]整?", r"\1:00"),
    (r"晚上?\s*12:", " 24:"),  # twelve in the evening is midnight, and 12 PM is noon
    (r"中午\s*(?=1[12]:)", " "),
    (r"(?:上午|早上|凌晨)\s*(\d+:[\d:]+)|(\d+:[\d:]+)\s*上午", r" \1\2 AM"),
    (r"(?:下午|晚上?)\s*(\d+:[\d:]+)|(\d+:[\d:]+)\s*下午", r" \1\2 PM"),
    (r"(?<![\d:])((?:1[3-9]|2\d):[\d:]+)\s*[AP]M", r"\1"),
    (r"(?<![\d:])24:00(?::00)?(?![\d:])", "23:59:59.999999"),
    (r"(?:GMT|UTC)\s*(?=[-+]\d)", " "),  # dateutil reads GMT+8 as POSIX does, eight hours west; forms mean east
]
_NUMERIC_DATE = re.compile(r"(?<![\d:])(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})(?![\d:])")
# The offsets, in hours east, that an abbreviation may stand for. One that is not listed may be anywhere.
_HOURS_EAST: dict[str, list[float]] = {
    "EST": [-5], "EDT": [-4], "CST": [8, -6], "CDT": [-5], "MST": [-7], "MDT": [-6], "PST": [-8], "PDT": [-7],
    "AST": [3, -4], "BST": [6, 1], "IST": [5.5, 2, 1], "CET": [1], "CEST": [2], "EET": [2], "EEST": [3],
}  # fmt: skip
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


def read_column(texts: Sequence[str], zone: tzinfo, hour: time, west: bool = False) -> list[list[datetime]]:
    """Return each text's possible times: none if it is unreadable, two if the whole column leaves the order open.

    A date alone is given ``hour``. Of the zones that share an abbreviation, the easternmost is taken, or the ``west``.
    """
    column = [[_parse(order, zone, hour, west) for order in _orders(_rewritten(text))] for text in texts]
    month_first = any(found[0] and not found[-1] for found in column)
    day_first = any(found[-1] and not found[0] for found in column)
    possible = [list(dict.fromkeys(filter(None, found))) for found in column]
    if month_first == day_first:
        return possible
    return [times[:1] if month_first else times[-1:] for times in possible]


def _orders(text: str) -> list[str]:
    """Write the date with the year first, reading month and then day first. dateutil would exchange them silently."""
    found = _NUMERIC_DATE.search(text)
    if not found or len(found[1]) == 4:
        return [text]
    first, mark, second, year = found.groups()
    year, clock = f"20{year}" if len(year) == 2 else f"{year:0>4}", f"{text[: found.start()]} {text[found.end() :]}"
    day_first = f"{year}-{second}-{first} {clock}"
    return [day_first] if mark == "." else [f"{year}-{first}-{second} {clock}", day_first]


def _rewritten(text: str) -> str:
    text = normalize("NFKC", text[:100]).strip()
    if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):  # a date cell that has lost its format
        moment = _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
        return moment.isoformat().removesuffix("T00:00:00")
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text


def _parse(text: str, zone: tzinfo, hour: time, west: bool) -> datetime | None:
    """dateutil fills in what a text leaves out. Reading it against two defaults shows what that was."""

    def named_zone(name: str | None, offset: int | None) -> tzinfo:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        seasons = [datetime(datetime.now(UTC).year, month, 1, tzinfo=zone) for month in (1, 7)]
        if name is None or name in {season.tzname() for season in seasons}:
            return zone
        offsets = [timedelta(hours=hours) for hours in _HOURS_EAST.get(name, [14, -12])]
        own = [offset for offset in offsets if offset == seasons[0].utcoffset()]
        return timezone((own or offsets)[-1 if west else 0])

    try:
        one, other = (
            parser.parse(text, default=default, tzinfos=named_zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3, 3))
        )
    except (ValueError, OverflowError):
        return None
    if one.date() != other.date() or not 1970 <= one.year < 3000:
        return None
    if one.hour != other.hour:
        return datetime.combine(one.date(), hour, zone)
    return one if one.tzinfo else one.replace(tzinfo=zone)
