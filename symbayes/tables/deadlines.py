"""Deadlines and extensions."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, time, tzinfo
from pathlib import Path

from symbayes.errors import InputError
from symbayes.tables.ledger import read_ledger
from symbayes.tables.records import Student
from symbayes.tables.times import read_column
from symbayes.wording import Language, Phrase, brief, phrase


def read_time(text: str, zone: tzinfo, hour: time = time.max) -> datetime:
    """Read a time that staff typed. A date alone means that ``hour``, which is by default the end of the day."""
    return next(_certain([text], [""], zone, hour))


def read_extensions(
    path: Path, students: Sequence[Student], zone: tzinfo, lang: Language = "en"
) -> dict[str, datetime]:
    """Return each student's own deadline. Of two rows for one student, the later in the file wins."""
    rows = list(read_ledger(path, students, ["until"], lang))
    times = _certain([cells["until"] for _, cells, _ in rows], [place for _, _, place in rows], zone, time.max)
    return dict(zip((student for student, _, _ in rows), times, strict=True))


def _certain(texts: list[str], places: list[str], zone: tzinfo, hour: time) -> Iterator[datetime]:
    east, west = (read_column(texts, zone, hour, side) for side in (False, True))
    for text, place, readings, others in zip(texts, places, east, west, strict=True):
        if not readings or readings != others:
            raise InputError(phrase("tables.bad-time", text=brief(text)), place)
        if len(readings) > 1:
            raise InputError(day_or_month(*readings), place)
        yield readings[0]


def day_or_month(one: datetime, other: datetime) -> Phrase:
    return phrase("tables.day-or-month", one=one.date(), other=other.date())


def deadline_of(student: str, due: datetime | None, extensions: Mapping[str, datetime]) -> datetime | None:
    """Return the student's last moment. An extension never shortens it, and 23:59 means the end of the day."""
    if due is None:
        return None
    ends = (due, extensions.get(student, due))
    return max(datetime.combine(end, time.max, end.tzinfo) if end.time() == time(23, 59) else end for end in ends)
