"""Staff's overviews: the assignments, a class's progress, the review list, the gradebook and the log."""

from collections.abc import Iterator
from datetime import datetime
from heapq import merge
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import Q
from django.http import HttpResponse

from symbayes.errors import InputError
from symbayes.web import catalogue, jobs, people, review
from symbayes.web.access import Request, page_for
from symbayes.web.events import Entered, Extended, Overridden, Regraded, Summary, read_action
from symbayes.web.gradebook import gradebook, latest, summaries, totals
from symbayes.web.layout import LONE, TRIAL
from symbayes.web.listing import listing
from symbayes.web.models import Assignment, Event, Job, LogEntry, Seen, log
from symbayes.web.rendering import go, page, url
from symbayes.web.rooms import Room, all_rooms
from symbayes.web.startup import site
from symbayes.web.views.lookups import room_named
from symbayes.wording import Phrase, phrase

LOG_SHOWN = 1000


@page_for("staff")
def assignments(request: Request) -> HttpResponse:
    if site.lone:
        return progress(request, LONE)
    known = set(Assignment.objects.values_list("name", flat=True))
    faults = catalogue.take_in(name for name in catalogue.folder_names() if name not in known)
    rooms = all_rooms(faults=faults)
    rows = {row.name: row for row in Assignment.objects.exclude(name__endswith=TRIAL).defer("ledgers")}
    enrolled = {student.pk for student in people.enrolled()}
    return page(
        request,
        "assignments",
        rooms=rooms,
        rows=rows,
        drafts=[row for row in rows.values() if not row.identity and row.draft],
        started={room.pk: len(enrolled & totals(room).points.keys()) for room in rooms},
        enrolled=len(enrolled),
        faults=faults,
        jobs=_noteworthy_jobs(),
    )


def _noteworthy_jobs(**which: Any) -> list[Job]:
    """Return the work that is under way, and that which failed with nobody waiting for it."""
    under_way = Q(state__in=(Job.WAITING, Job.RUNNING), task__in=("publish", "issue_papers", "regrade"))
    failed = Q(state=Job.FAILED, task__in=("publish", "issue_papers", "regrade", "exchange"))
    return list(Job.objects.filter(under_way | failed, **which).order_by("pk")[:20])


class Line(NamedTuple):
    person: people.Enrolled
    summary: Summary
    points: float | None

    def statuses(self, room: Room) -> Iterator[list[str]]:
        """Yield those of each problem's parts."""
        for entry in room.entries:
            tally = self.summary.problems.get(entry.exercise.name)
            scores = [tally and tally.scores.get(part.step) for part in entry.exercise.keys.all_parts]
            yield [score.sign if score else "blank" for score in scores]


@page_for("staff")
def progress(request: Request, name: str) -> HttpResponse:
    room, students = room_named(name), people.enrolled()
    known, empty = summaries(room), Summary()
    lines = [Line(person, summary := known.get(person.pk, empty), summary.points) for person in students]
    earned = [line.points for line in lines if line.points is not None]
    scores = [[s for tally in line.summary.problems.values() for s in tally.scores.values()] for line in lines]
    seen = review.seen_keys(room)
    columns = {"score": lambda line: line.points, "last": lambda line: line.summary.last}
    return page(
        request,
        "progress",
        room=room,
        rows=listing(request, lines, lambda line: line.person, columns),
        enrolled=len(students),
        started=len(earned),
        complete=sum(sum(score.answered for score in own) == len(room.worth) for own in scores),
        mean=sum(earned) / len(earned) if earned else None,
        to_review=sum(review.key_of(n) not in seen for n in review.notices(room, known, request.now)),
        to_mark=sum(score.waiting for own in scores for score in own),
        jobs=_noteworthy_jobs(arguments__name=name),
    )


@page_for("staff", "GET POST")
def review_list(request: Request, name: str) -> HttpResponse:
    room, students = room_named(name), people.enrolled()
    found = {review.key_of(notice): notice for notice in review.notices(room, summaries(room), request.now)}
    if request.method == "POST":
        for key in found.keys() & request.POST.getlist("seen"):
            if Seen.objects.get_or_create(assignment_id=room.pk, key=key)[1]:
                log(request.person.label, "seen", name, found[key].student, part=found[key].part or "–")
        Seen.objects.filter(assignment_id=room.pk, key__in=found.keys() & request.POST.getlist("unseen")).delete()
        return go("review_list", name)
    everyone = {person.number: person for person in students}
    return page(request, "review", room=room, notices=found, seen=review.seen_keys(room), everyone=everyone)


@page_for("staff", "GET POST")
def changes(request: Request, name: str) -> HttpResponse:
    """List the marks that repairs have moved. Reading the list changes nothing."""
    room = room_named(name)
    if request.method == "POST":
        jobs.wait_for(jobs.enqueue("regrade", request.person.label, name=name), 5)
        return go("changes", name)
    events = Event.objects.filter(kind="regraded", assignment_id=room.pk).select_related("person").order_by("-pk")
    rows = [(event, read_action(event.action)) for event in events.defer("summary")]
    pending = latest(assignment=room.pk).exclude(edition=room.edition).count()
    return page(request, "changes", room=room, pending=pending, rows=listing(request, rows, lambda r: r[0].person, {}))


@page_for("instructors")
def term(request: Request) -> HttpResponse:
    faults: list[InputError] = []
    book = gradebook(all_rooms(faults=faults))
    columns = {f"a{room.pk}": lambda line, pk=room.pk: line.points.get(pk) for room in book.rooms}
    rows = listing(request, book.lines, lambda line: line.person, {"total": lambda line: line.total, **columns})
    addresses = {room.pk: url("progress", room.name) for room in book.rooms}
    return page(request, "gradebook", addresses=addresses, book=book, rows=rows, faults=faults)


class Logged(NamedTuple):
    time: datetime
    author: str
    assignment: str
    student: str
    said: list[Phrase]
    reason: str


@page_for("instructors")
def log_page(request: Request) -> HttpResponse:
    wanted = request.GET.get("q", "").strip()
    entries = LogEntry.objects.order_by("-time", "-pk")
    events = Event.objects.filter(kind__in=("overridden", "extended", "entered", "regraded")).order_by("-pk")
    if wanted:
        entries = entries.filter(Q(student=wanted) | Q(author__icontains=wanted) | Q(assignment=wanted))
        events = events.filter(Q(person__number=wanted) | Q(author__icontains=wanted) | Q(assignment__name=wanted))
    own = [
        Logged(e.time, e.author, e.assignment, e.student, [_logged(e.action, **e.details)], e.details.get("reason", ""))
        for e in entries[:LOG_SHOWN]
    ]
    rows = events.values_list("time", "author", "assignment__name", "person__number", "action")[:LOG_SHOWN]
    told = [Logged(time, author or "", name, who or "", *_told(text)) for time, author, name, who, text in rows]
    shown = list(islice(merge(own, told, key=lambda entry: entry.time, reverse=True), LOG_SHOWN))
    rooms = all_rooms(faults=[])
    return page(request, "log", entries=shown, limit=LOG_SHOWN, zone=rooms[-1].rules.zone if rooms else None)


def _logged(action: str, /, **details: object) -> Phrase:
    return phrase(f"web.logged-{action}", **details)


def _told(text: str) -> tuple[list[Phrase], str]:
    """Return what an event says in the log, and its reason."""
    match read_action(text):
        case Overridden(part, None):
            return [_logged("override-undone", part=part)], ""
        case Overridden(part, points, reason):
            return [_logged("override", part=part, points=f"{points:g}")], reason
        case Extended(until, minutes, reason):
            said = [_logged("extension", until=f"{until:%Y-%m-%d %H:%M}")] if until else []
            said += [_logged("minutes", n=minutes)] if minutes else []
            return said or [_logged("extension-undone")], reason
        case Entered(answers, version):
            return [_logged("entered", count=len(answers))] + [_logged("version", version=version)] * bool(version), ""
        case Regraded(shifts):
            olds = ["?" if shift.old_points is None else f"{shift.old_points:g}" for shift in shifts]
            pairs = zip(shifts, olds, strict=True)
            return [_logged("changed", part=shift.part, old=old, new=f"{shift.points:g}") for shift, old in pairs], ""
    return [], ""
