"""What staff should look at: answers that were not counted, and students who sent none."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from symbayes.tables.records import Notice
from symbayes.web import people
from symbayes.web.events import Summary
from symbayes.web.hashers import digest
from symbayes.web.models import Seen
from symbayes.web.rooms import Room
from symbayes.web.timing import Window
from symbayes.wording import phrase


def notices(room: Room, known: Mapping[int, Summary], now: datetime) -> Iterator[Notice]:
    """Yield the review list, from the students' summaries. Nobody is missing before their deadline."""
    empty = Summary()
    for pk, number, _ in people.enrolled():
        summary = known.get(pk, empty)
        for flag in (flag for tally in summary.problems.values() for flag in tally.flags):
            yield Notice(flag.kind, number, flag.part, flag.cause, "")  # type: ignore[arg-type]
        if summary.points is None and Window(room.rules, summary.extension, summary.started).over(now):
            yield Notice("missing", number, "", phrase("course.missing"), "")


def key_of(notice: Notice) -> str:
    """Return a name for the entry, which changes when it has something new to say."""
    return digest(repr((notice.kind, notice.student, notice.part, notice.cause)))[:16]


def seen_keys(room: Room) -> set[str]:
    return set(Seen.objects.filter(assignment_id=room.pk).values_list("key", flat=True))
