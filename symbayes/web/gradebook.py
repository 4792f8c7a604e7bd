"""The marks of the whole class, read from each student's latest event."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from django.db.models import Max, QuerySet
from django.utils import timezone

from symbayes.jobs.parallel import Progress
from symbayes.tables.writing import Value
from symbayes.web import people
from symbayes.web.events import Summary, read_summary
from symbayes.web.models import Assignment, Event
from symbayes.web.recording import current
from symbayes.web.rooms import Room
from symbayes.wording import phrase

# In PostgreSQL an event may arrive after one with a higher key, but not so long after.
QUIET = timedelta(minutes=1)


def latest(**which: Any) -> QuerySet[Event]:
    """Return the last event of each student in each assignment, among those that ``which`` selects."""
    last = Event.objects.filter(**which).values("assignment", "person").annotate(last=Max("pk")).values("last")
    return Event.objects.filter(pk__in=last)


def summaries(room: Room) -> dict[int, Summary]:
    """Return the summary of everyone who has one, by their primary key."""
    return {pk: read_summary(text) for pk, text in latest(assignment=room.pk).values_list("person_id", "summary")}


class Totals(NamedTuple):
    """Each student's points in an assignment, if any, by their primary key. Some are ``stale`` during a regrade."""

    points: dict[int, float]
    stale: bool


# For each assignment in which nobody is at work: its newest event, and its totals.
_quiet: WeakKeyDictionary[Room, tuple[int, Totals]] = WeakKeyDictionary()


def totals(room: Room) -> Totals:
    """Return an assignment's totals. Those of past weeks are read again only once they have a new event."""
    now = timezone.now()
    newest, time = Event.objects.filter(assignment=room.pk).values_list("pk", "time").last() or (0, now)
    if (known := _quiet.get(room)) and known[0] == newest:
        return known[1]
    rows = list(latest(assignment=room.pk).values_list("person_id", "points", "edition"))
    points = {person: earned for person, earned, _ in rows if earned is not None}
    found = Totals(points, any(edition != room.edition for *_, edition in rows))
    if time < now - QUIET:
        _quiet[room] = newest, found
    return found


def settle(room: Room, progress: Progress | None = None) -> int:
    """Mark again all who were last marked under other keys or rules. Return how many they were."""
    stale = list(latest(assignment=room.pk).exclude(edition=room.edition).select_related("person"))
    for done, event in enumerate(stale, 1):
        current(room, event.person)
        if progress:
            progress(phrase("jobs.marking"), done, len(stale))
    Assignment.objects.filter(pk=room.pk).update(edition=room.edition)
    return len(stale)


def point_values(rooms: Sequence[Room]) -> dict[int, float]:
    """Return what one point of each assignment, by its primary key, adds to a weighted total out of 100 over them."""
    weighted = [room for room in rooms if room.out_of and room.weight]
    whole = sum(room.weight for room in weighted)
    return {room.pk: 100 * room.weight / whole / room.out_of for room in weighted}


def term_total(values: Mapping[int, float], points: Mapping[int, float]) -> float | None:
    return round(sum(value * points.get(pk, 0) for pk, value in values.items()), 4) if values else None


class Line(NamedTuple):
    person: people.Enrolled
    points: dict[int, float]  # by assignment, where the student has any mark
    total: float | None


class Gradebook(NamedTuple):
    """The term's marks. ``counted`` has the assignments that have any. Some are ``stale`` during a regrade."""

    rooms: list[Room]
    counted: list[Room]
    lines: list[Line]
    stale: bool

    def share(self, room: Room) -> float:
        whole = sum(other.weight for other in self.counted)
        return room.weight / whole if whole and room in self.counted else 0

    def table(self) -> tuple[list[str], list[list[Value]]]:
        """Return a header and rows. No work is 0 in an assignment that has marks, and blank in one that has none."""
        blanks = {room.pk: 0 if room in self.counted else None for room in self.rooms}
        rows: list[list[Value]] = [
            [person.number, person.name, total or 0, *(points.get(pk, blank) for pk, blank in blanks.items())]
            for person, points, total in self.lines
        ]
        return ["id", "name", "total", *(room.path.name for room in self.rooms)], rows


def gradebook(rooms: list[Room]) -> Gradebook:
    students, columns = people.enrolled(), {room.pk: totals(room) for room in rooms}
    points: dict[int, dict[int, float]] = {student.pk: {} for student in students}
    for pk, column in columns.items():
        for student in points.keys() & column.points.keys():
            points[student][pk] = column.points[student]
    counted = [room for room in rooms if not points.keys().isdisjoint(columns[room.pk].points)]
    values = point_values(counted)
    lines = [Line(student, points[student.pk], term_total(values, points[student.pk])) for student in students]
    return Gradebook(rooms, counted, lines, any(column.stale for column in columns.values()))
