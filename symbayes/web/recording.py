"""Adding events. Each is one INSERT, which fails if another came first; the change is then worked out again."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

from django.dispatch import Signal
from django.utils import timezone
from msgspec.structs import replace

from symbayes.errors import InputError
from symbayes.web import queries
from symbayes.web.attempts import Standing
from symbayes.web.events import (
    Action,
    Answered,
    Extended,
    Happening,
    Opened,
    Overridden,
    Regraded,
    Shift,
    Summary,
    encoded,
    kind_of,
    read_action,
)
from symbayes.web.models import Event, Person
from symbayes.web.rooms import Room
from symbayes.web.startup import site
from symbayes.web.timing import Window
from symbayes.web.work import Work, kept, work_of
from symbayes.wording import phrase

# Sent with ``room``, ``person``, ``points`` and ``time`` once a student's total for an assignment has changed.
mark_changed = Signal()
MOST_CLASHES = 50
_CROWDED = phrase("web.unavailable")


class Receipt(NamedTuple):
    """The work after a submission, and the parts whose new answers were kept, and were not."""

    work: Work
    kept: list[str]
    refused: list[str]


def current(room: Room, person: Person) -> Work:
    """Return the work, marked under the present keys. If a repair has moved its marks, that is recorded first."""
    return record(room, person, lambda _: None, "")


def _shifts(before: Summary, after: Summary) -> Iterator[Shift]:
    scores = after.scores
    for part, old in before.scores.items():
        if not (new := scores.get(part)):
            if old.answered or old.points:
                yield Shift(part, old.status, old.points, "", 0)
        elif new.status != old.status or old.earned not in (None, new.earned):
            yield Shift(part, old.status, old.earned, new.status, new.earned or 0)


def record(
    room: Room,
    person: Person,
    decide: Callable[[Work], Action | None],
    author: str | None,
    time: datetime | None = None,
) -> Work:
    """Add the action that ``decide`` gives for the work as it stands. ``author`` is None for the student."""
    for _ in range(MOST_CLASHES):
        work = work_of(room, person)
        if work.edition != room.edition:
            _append(work, timezone.now(), Regraded(list(_shifts(work.summary, work.summed_up()))), "")
            continue
        action = decide(work)
        if later := _append(work, time or timezone.now(), action, author) if action else work:
            return later
    raise InputError(_CROWDED)


def submit(
    work: Work, n: int, typed: Mapping[str, str], files: Mapping[str, list[str]], turns: int, now: datetime
) -> Receipt:
    """Record the fields that were edited on a page that was made after ``turns`` events."""
    for clashes in range(MOST_CLASHES):
        work = current(work.room, work.person) if clashes else work
        standing, referee, window = work.standing(n), work.referee(n), work.window
        texts = {part.mark.part: part.text for part in standing.parts}
        answers = {part: texts[part] for part in files} | standing.changes(typed, turns)
        if not answers or standing.seen or standing.full:
            return Receipt(work, [], list(answers))
        keys = {part: key for part, key in referee.keys.items() if part in answers}
        timely, punctual = not window.plain.over(now), not window.plain.late(now)
        action = Answered(referee.problem.name, answers, keys, dict(files), not window.over(now), timely, punctual)
        if not action.accepted:
            known = any((late.answers, late.files) == (answers, files) for _, late in standing.late)
            if later := work if known else _append(work, now, action, None):
                return Receipt(later, [], list(answers))
            continue
        standing, refused = referee.play(standing, len(work.happenings), now, action, limited=True)
        taken = {part: text for part, text in answers.items() if part not in refused}
        if later := _append(work, now, replace(action, answers=taken), None, (n, standing)) if taken else work:
            return Receipt(later, list(taken), refused)
    raise InputError(_CROWDED)


def releases(work: Work, n: int, now: datetime) -> bool:
    """Return whether the student may open a solution. After the deadline it waits for all who have the same numbers."""
    room, standing = work.room, work.standing(n)
    if room.rules.solutions == "never":
        return False
    early = room.rules.solutions == "after-attempts" and room.entries[n].varies and not room.is_exam
    if standing.seen or (early and work.referee(n).finished(standing)):
        return True
    numbers = work.variant(n).problem.numbers
    return work.window.ended(now) and all(
        not room.is_exam and work_of(room, other).variant(n).problem.numbers != numbers
        for other in still_working(room, now)
    )


def still_working(room: Room, now: datetime) -> list[Person]:
    """Return the students whose extensions have not ended."""
    rows = Event.objects.filter(kind="extended", assignment_id=room.pk).order_by("number")
    latest = {person: read_action(action) for person, action in rows.values_list("person_id", "action")}
    working = [pk for pk, a in latest.items() if isinstance(a, Extended) and not Window(room.rules, a).ended(now)]
    return list(Person.objects.filter(pk__in=working, is_active=True)) if working else []


def _append(
    work: Work, time: datetime, action: Action, author: str | None, played: tuple[int, Standing] | None = None
) -> Work | None:
    """Store one event, and return the work after it; or None, if another event has taken its number."""
    room, later = work.room, work.after([Happening(time, action)])
    if played:
        later.remember(*played)
    only = action.part.partition(".")[0] if isinstance(action, Overridden) else None
    later.summary = later.summed_up(action.exercise if isinstance(action, Answered | Opened) else only)
    later.edition, points = room.edition, later.summary.points
    _require_same_file()
    stored = queries.insert_event(
        assignment_id=room.pk,
        person_id=work.person.pk,
        number=len(work.happenings),
        time=time,
        author=author,
        kind="remarked" if action == Regraded() else kind_of(action),
        action=encoded(action),
        summary=encoded(later.summary),
        edition=later.edition,
        points=points,
    )
    if not stored:
        return None
    kept(room.pk, room.edition, work.person.pk)[:] = [later]
    if points != work.summary.points and not room.is_trial:
        mark_changed.send_robust(None, room=room, person=work.person, points=points, time=time)
    return later


def _require_same_file() -> None:
    """Refuse to write to a SQLite file that was deleted or replaced. SQLite would go on, and lose the answers."""
    path = site.layout.database
    if site.inode and not (path.exists() and path.stat().st_ino == site.inode):
        raise InputError(phrase("web.replaced"), path)
