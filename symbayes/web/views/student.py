"""A student's pages. Staff see the same ones when they try an assignment out."""

from datetime import datetime
from typing import NamedTuple

from django.http import HttpResponse
from django.http.response import HttpResponseBase

from symbayes.web import people, practice, uploads
from symbayes.web.access import Refusal, Request, not_found, page_for
from symbayes.web.events import Opened, Started, Summary, read_summary
from symbayes.web.gradebook import latest, point_values, term_total
from symbayes.web.hashers import digest
from symbayes.web.layout import LONE
from symbayes.web.limits import MAX_BODY, MAX_UPLOAD
from symbayes.web.models import Event, Link, Upload
from symbayes.web.recording import current, record, releases, submit
from symbayes.web.rendering import course, go, page, speak
from symbayes.web.rooms import Room, all_rooms
from symbayes.web.sheets import Sheet
from symbayes.web.startup import site
from symbayes.web.timing import Window
from symbayes.web.typed import cleaned
from symbayes.web.views.lookups import open_work, reading, turns_of, unstarted
from symbayes.web.views.practice import exercises
from symbayes.web.work import Work
from symbayes.wording import phrase


class Card(NamedTuple):
    """An assignment on the home page."""

    room: Room
    summary: Summary
    window: Window

    def open(self, now: datetime) -> bool:
        return not (self.room.is_exam or self.window.over(now))


@page_for("anyone")
def enter(request: Request) -> HttpResponse:
    """Sign a student in by their link. The key is in the query, which is never logged, and no page is shown here."""
    links = Link.objects.filter(key=request.GET.get("key", ""), person__is_active=True).select_related("person")
    if not site.root:
        not_found()
    if not (link := links.first()):
        speak(request, course().language)
        raise Refusal(403, phrase("web.bad-link"))
    people.sign_in(request, link.person)
    return go("home")


@page_for("students", "POST")
def leave(request: Request) -> HttpResponse:
    del request.session["student"]
    return go("home")


@page_for("anyone")
def home(request: Request) -> HttpResponse:
    if not site.root:
        return exercises(request)
    speak(request, course().language)
    if not request.person:
        return page(request, "welcome")
    rooms = [room for room in all_rooms(published=True, faults=[]) if room.opened(request.now)]
    if site.lone and rooms and not rooms[0].is_exam:
        return assignment(request, LONE)
    stored = latest(assignment__in=[room.pk for room in rooms], person=request.person.pk)
    known = {pk: (edition, text) for pk, edition, text in stored.values_list("assignment_id", "edition", "summary")}
    cards = []
    for room in rooms:
        edition, text = known.get(room.pk, (room.edition, "{}"))
        summary = read_summary(text) if edition == room.edition else current(room, request.person).summary
        cards.append(Card(room, summary, Window(room.rules, summary.extension, summary.started)))
    done = [card for card in cards if not card.open(request.now) and card.window.tells(request.now)]
    marked = [card for card in done if card.summary.points is not None or _has_marks(card.room)]
    total = term_total(
        point_values([card.room for card in marked]), {card.room.pk: card.summary.points or 0 for card in marked}
    )
    due, past = ([card for card in cards if card.open(request.now) == wanted] for wanted in (True, False))
    return page(request, "home", due=due, past=past, total=total)


def _has_marks(room: Room) -> bool:
    """Return whether homework has any marks. An exam that is still being entered does not count against anyone."""
    return not room.is_exam and Event.objects.filter(assignment_id=room.pk, points__isnull=False).exists()


@page_for("students")
def assignment(request: Request, name: str) -> HttpResponse:
    work = open_work(request, name)
    practice.prepare(work.room, request.person.student.id, request.now)
    return page(request, "assignment", room=work.room, work=work, unstarted=unstarted(work, request.now))


@page_for("students", "POST")
def start(request: Request, name: str) -> HttpResponse:
    room, now = open_work(request, name).room, request.now
    record(room, request.person, lambda work: Started() if unstarted(work, now) else None, None, now)
    return go("problem", name, 1)


def _opened(request: Request, name: str, number: int) -> tuple[Work, Sheet]:
    work = open_work(request, name)
    if not 1 <= number <= len(work.room.places):
        not_found()
    if unstarted(work, request.now):
        raise Refusal(403, phrase("web.start-first"))
    return work, work.variant(number - 1).sheet(request.lang)


@page_for("students", "GET POST", MAX_UPLOAD)
def problem(request: Request, name: str, number: int) -> HttpResponse:
    """Show a problem, or take a submission. That is answered only once it is on the disk."""
    work, sheet = _opened(request, name, number)
    if request.method != "POST":
        return _problem(request, work, sheet, {})
    if sum(len(str(text).encode()) for text in request.POST.values()) > MAX_BODY:
        raise Refusal(413, phrase("web.too-large"))
    if work.room.is_exam:
        not_found()
    typed = {field.id: cleaned(request.POST.get(field.name, "")) for field in sheet.fields}
    files = _files(request, work, sheet, number - 1)
    work, kept, refused = submit(work, number - 1, typed, files, turns_of(request) or 0, request.now)
    if refused or "fragment" in request.POST:
        return _problem(request, work, sheet, {part: typed[part] for part in refused})
    first = next((f"#part-{field.anchor}" for field in sheet.fields if field.id in kept), "#saved")
    return go("problem", name, number, anchor=first)


def _files(request: Request, work: Work, sheet: Sheet, n: int) -> dict[str, list[str]]:
    """Return the new list of files of each manual part where it has changed. New ones join those that are kept."""
    changed = {}
    for field, state in zip(sheet.fields, work.standing(n).parts, strict=True) if sheet.problem.manual else ():
        kept = [key for key in state.files if key not in request.POST.getlist("remove")]
        sent = request.FILES.getlist(f"files:{field.id}")
        files = uploads.joined(request.person, kept, sent) if state.manual and sent else kept
        if files != list(state.files):
            changed[field.id] = files
    return changed


def _problem(request: Request, work: Work, sheet: Sheet, refused: dict[str, str]) -> HttpResponse:
    n, room, now = sheet.place or 0, work.room, request.now
    standing = work.standing(n)
    reasons = {"paper": room.is_exam, "seen": standing.seen, "due": work.window.over(now), "full": standing.full}
    return page(
        request,
        "answers" if "fragment" in request.POST else "problem",
        409 if refused else 200,
        room=room,
        work=work,
        n=n,
        sheet=sheet,
        standing=standing,
        marks=work.marks(n),
        closed=next((f"closed-{reason}" for reason, holds in reasons.items() if holds), ""),
        tells=work.window.tells(now),
        released=releases(work, n, now),
        refused=refused,
        drafts=digest(f"drafts/{room.identity}/{request.person.pk}")[:16],
    )


@page_for("students", "POST")
def preview(request: Request, name: str, number: int) -> HttpResponse:
    return reading(request, _opened(request, name, number)[1])


@page_for("students", "POST")
def solution(request: Request, name: str, number: int) -> HttpResponse:
    (work, sheet), n = _opened(request, name, number), number - 1

    def opened(work: Work) -> Opened | None:
        return Opened(sheet.problem.name) if not work.standing(n).seen and releases(work, n, request.now) else None

    record(work.room, request.person, opened, None, request.now)
    return go("problem", name, number, anchor="#solution")


@page_for("students")
def own_upload(request: Request, key: str) -> HttpResponseBase:
    return uploads.response(Upload.objects.filter(key=key[:32], person=request.person).first() or not_found())
