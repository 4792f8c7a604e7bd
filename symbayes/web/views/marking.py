"""One student's work as staff see it: overrides, extensions, and marking the manual parts."""

from collections import Counter
from collections.abc import Mapping
from math import isfinite

from django.http import HttpResponse

from symbayes.course.records import ManualPart
from symbayes.errors import InputError
from symbayes.tables.deadlines import read_time
from symbayes.web import jobs, people
from symbayes.web.access import Refusal, Request, not_found, page_for
from symbayes.web.entries import set_points
from symbayes.web.events import Extended, Overridden, Score
from symbayes.web.forms import MAX_REASON, ExtensionForm, OverrideForm
from symbayes.web.gradebook import summaries
from symbayes.web.recording import record
from symbayes.web.rendering import go, page, tell
from symbayes.web.rooms import Room
from symbayes.web.views.lookups import room_named, work_named
from symbayes.wording import phrase


@page_for("staff")
def work_page(request: Request, name: str, pk: int) -> HttpResponse:
    work = work_named(name, pk)
    sheets = [variant.sheet(request.lang) for variant in work.variants]
    return page(request, "work", room=work.room, work=work, sheets=sheets, longest=MAX_REASON)


def read_override(room: Room, part: str, data: Mapping[str, object]) -> Overridden:
    form, most = OverrideForm(dict(data)), room.worth[part]
    if not form.is_valid() or not (isfinite(points := form.cleaned_data["points"]) and points <= most):
        raise Refusal(400, phrase("web.bad-points", part=room.numbers[part], most=f"{most:g}"))
    return Overridden(part, abs(points), " ".join(form.cleaned_data["reason"].split()))


def mirror(name: str) -> None:
    """Bring the class folder's own files up to date soon."""
    jobs.enqueue("exchange", name=name)


@page_for("staff", "POST")
def override(request: Request, name: str, pk: int) -> HttpResponse:
    work, part = work_named(name, pk), request.POST.get("part", "")
    room = work.room if part in work.room.worth else not_found()
    action = Overridden(part, None) if "undo" in request.POST else read_override(room, part, request.POST.dict())
    set_points(room, work.person, action, request.person.label)
    mirror(name)
    return go("work_page", name, pk, anchor=f"#part-{room.numbers[part]}")


@page_for("instructors", "POST")
def extension(request: Request, name: str, pk: int) -> HttpResponse:
    work = work_named(name, pk)
    wanted = None if "undo" in request.POST else _read_extension(request, work.room)
    action = wanted or Extended()
    record(work.room, work.person, lambda now: None if now.window.extension == wanted else action, request.person.label)
    mirror(name)
    return go("work_page", name, pk, anchor="#deadline")


def _read_extension(request: Request, room: Room) -> Extended:
    form, due, until = ExtensionForm(request.POST), room.rules.deadline, None
    if not form.is_valid():
        raise Refusal(400, phrase("web.bad-request"))
    minutes = (room.rules.minutes and form.cleaned_data["extra"]) or 0
    if due and form.cleaned_data["until"]:
        try:
            until = read_time(form.cleaned_data["until"], room.rules.zone).astimezone(room.rules.zone)
        except InputError as error:
            raise Refusal(400, error.cause) from None
        until = None if until == due.replace(second=0, microsecond=0) else until
    if (until and due and until < due) or not (until or minutes):
        raise Refusal(400, phrase("web.not-later"))
    return Extended(until, minutes, " ".join(form.cleaned_data["reason"].split()))


def _queue(room: Room) -> dict[str, dict[int, Score]]:
    """Return, for each manual part, the score of everyone who has something to be marked, in the roster's order."""
    known, found = summaries(room), {part: dict[int, Score]() for part in room.manual_parts}
    for person in people.enrolled():
        for part, score in known[person.pk].scores.items() if person.pk in known else ():
            if part in found and (score.waiting or score.reason is not None):
                found[part][person.pk] = score
    return found


@page_for("staff")
def queues(request: Request, name: str) -> HttpResponse:
    room = room_named(name)
    counts = {part: Counter(score.waiting for score in own.values()) for part, own in _queue(room).items()}
    return page(request, "queues", room=room, counts=counts)


@page_for("staff")
def mark_next(request: Request, name: str, part: str) -> HttpResponse:
    queue = _queue(room_named(name)).get(part, {})
    first = next((pk for pk, score in queue.items() if score.waiting), next(iter(queue), None))
    return go("mark", name, part, first) if first else go("queues", name)


@page_for("staff", "GET POST")
def mark(request: Request, name: str, part: str, pk: int) -> HttpResponse:
    work = work_named(name, pk)
    room = work.room if part in work.room.manual_parts else not_found()
    n = room.places[part.partition(".")[0]]
    sheet = work.variant(n).sheet(request.lang)
    field, state = next(pair for pair in zip(sheet.fields, work.standing(n).parts, strict=True) if pair[0].id == part)
    assert isinstance(field.part, ManualPart)
    given = work.overrides.get(part)
    # What the page showed: the answer, and the mark that a colleague may have given it.
    shown, queue = f"{state.changed}/{given and given[0]}", _queue(room)[part]
    if request.method == "POST" and request.POST.get("shown") == shown:
        rubric = field.part.rubric
        ticked = [k for k in range(len(rubric)) if str(k) in request.POST.getlist("rubric")]
        summed = str(round(min(field.part.points, sum(rubric[k].points for k in ticked)), 6)) if rubric else ""
        data = {"points": request.POST.get("points") or summed, "reason": request.POST.get("reason", "")}
        read = read_override(room, part, data)
        set_points(room, work.person, Overridden(part, read.points, read.reason, ticked), request.person.label)
        mirror(name)
        waiting = [other for other, score in queue.items() if score.waiting and other != pk]
        if not waiting:
            tell(request, phrase("web.all-marked", part=field.number))
            return go("queues", name)
        return go("mark", name, part, next((other for other in waiting if other > pk), waiting[0]))
    return page(
        request,
        "mark",
        409 if request.method == "POST" else 200,
        room=room,
        work=work,
        sheet=sheet,
        field=field,
        state=state,
        given=given and given[1],
        shown=shown,
        before=max((other for other in queue if other < pk), default=None),
        after=min((other for other in queue if other > pk), default=None),
        left=sum(score.waiting for score in queue.values()),
        count=len(queue),
        longest=MAX_REASON,
    )
