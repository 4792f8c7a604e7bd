"""What several views need: the assignment, student or field that an address names."""

from datetime import datetime

from django.http import HttpResponse

from symbayes.course.questions import question
from symbayes.course.records import Part
from symbayes.marking import Invalid, read
from symbayes.web import queries
from symbayes.web.access import Refusal, Request, not_found
from symbayes.web.layout import TRIAL
from symbayes.web.models import Assignment, Person
from symbayes.web.recording import current
from symbayes.web.rendering import page, speak
from symbayes.web.rooms import Room, issued_rows, room_of
from symbayes.web.sheets import Sheet
from symbayes.web.typed import cell, cleaned
from symbayes.web.work import Work
from symbayes.wording import phrase


def row_named(name: str) -> Assignment:
    return Assignment.objects.filter(name=name).exclude(name__endswith=TRIAL).first() or not_found()


def room_named(name: str) -> Room:
    """Return an issued assignment, for staff."""
    return room_of(issued_rows().filter(name=name).first() or not_found())


def student_of(pk: int) -> Person:
    return Person.objects.filter(pk=pk, role=Person.STUDENT).first() or not_found()


def work_named(name: str, pk: int) -> Work:
    """Return a student's work, for staff."""
    room, person = room_named(name), student_of(pk)
    if not room.has_paper(person):
        raise Refusal(503, phrase("web.being-drawn"), 3) if person.is_active else not_found()
    return current(room, person)


def open_work(request: Request, name: str) -> Work:
    """Return the visitor's work on an assignment that they may see."""
    room = room_of(queries.published_assignment(name) or not_found())
    speak(request, room.rules.language)
    if not room.opened(request.now):
        not_found()
    if not room.has_paper(request.person):
        raise Refusal(503, phrase("web.being-drawn"), 3)
    work = current(room, request.person)
    if room.is_exam and not room.is_trial and not (work.version and work.window.tells(request.now)):
        not_found()
    return work


def unstarted(work: Work, now: datetime) -> bool:
    return not work.room.is_exam and work.window.unstarted(now)


def turns_of(request: Request) -> int | None:
    """Return how many events the work had when the form that was sent was made."""
    turns = request.POST.get("turns", "")
    return int(turns) if turns.isdecimal() and len(turns) < 10 else None


def reading(request: Request, sheet: Sheet) -> HttpResponse:
    """Show how a field's text is read. The key is not consulted."""
    field = next((field for field in sheet.fields if field.name == request.POST.get("field")), None) or not_found()
    text = cleaned(request.POST.get("text", ""))
    answer = (
        read(cell(text).text, question(sheet.problem, field.part)) if text and isinstance(field.part, Part) else None
    )
    if isinstance(answer, Invalid):
        return page(request, "preview", cause=answer.cause, latex="")
    return page(request, "preview", cause=None, latex=answer.latex if answer else "")
