"""Practice: any number of attempts, the solution at any time, and nothing stored. The answers ride in the address.

The worker draws the next variant while a student works, and one of each exercise while they read the library's list.
"""

from functools import lru_cache
from random import randint

from django.http import HttpResponse

from symbayes.course.assignments import Credit
from symbayes.course.exercises import Exercise
from symbayes.course.folder import thaw
from symbayes.course.grading import mark_all_parts
from symbayes.course.records import Problem
from symbayes.web import draws, practice
from symbayes.web.access import Refusal, Request, not_found, page_for
from symbayes.web.draws import TEXTBOOK
from symbayes.web.hashers import digest
from symbayes.web.library import chapters, library_exercises
from symbayes.web.practice import Offer
from symbayes.web.recording import current
from symbayes.web.rendering import course, go, page, speak, url
from symbayes.web.rooms import Room, all_rooms
from symbayes.web.sheets import Sheet
from symbayes.web.startup import site
from symbayes.web.typed import cell, cleaned
from symbayes.web.views.lookups import open_work, reading, unstarted
from symbayes.wording import phrase

MOST_VARIANTS = 9999
# For each exercise of the library, the number of the variant that "New numbers" leads to next.
_upcoming: dict[str, int] = {}


@page_for("anyone")
def exercises(request: Request) -> HttpResponse:
    """List the library; or, in a course, the exercises of the assignments that the student can see."""
    if not site.root:
        site.worker.ahead(_draw_upcoming, *library_exercises())
        return page(request, "library", chapters=chapters())
    speak(request, course().language)
    if not request.person:
        raise Refusal(403, phrase("web.use-link"))
    rooms = [room for room in all_rooms(published=True, faults=[]) if room.opened(request.now) and not room.is_exam]
    return page(request, "exercises", rooms=[room for room in rooms if not _hidden(request, room)])


def _hidden(request: Request, room: Room) -> bool:
    timed = room.rules.minutes and room.has_paper(request.person)
    return bool(timed and unstarted(current(room, request.person), request.now))


def _library_exercise(name: str) -> Exercise:
    return library_exercises().get(name) or not_found()


@lru_cache(512)
def _library_problem(name: str, number: int) -> Problem:
    keys = _library_exercise(name).keys
    if not (keys.has_textbook if number == TEXTBOOK else keys.varies and number <= MOST_VARIANTS):
        not_found()
    return thaw(site.worker.run(draws.from_library, name, number))


def _upcoming_number(name: str) -> int:
    return _upcoming.setdefault(name, randint(1, MOST_VARIANTS) if _library_exercise(name).keys.varies else TEXTBOOK)


def _draw_upcoming(*names: str) -> None:
    for name in names:
        _library_problem(name, _upcoming_number(name))


@page_for("library")
def library_fresh(request: Request, exercise: str) -> HttpResponse:
    number = _upcoming_number(exercise)
    _upcoming.pop(exercise, None)
    return go("library_variant", exercise, number)


@page_for("library")
def library_variant(request: Request, exercise: str, number: int) -> HttpResponse:
    sheet, varies = Sheet(_library_problem(exercise, number), request.lang), _library_exercise(exercise).keys.varies
    response = _practice(request, sheet, number, url("library_fresh", exercise) if varies else "", None)
    site.worker.ahead(_draw_upcoming, exercise)
    return response


@page_for("library", "POST")
def library_preview(request: Request, exercise: str, number: int) -> HttpResponse:
    return reading(request, Sheet(_library_problem(exercise, number), request.lang))


def _course_sheet(request: Request, name: str, exercise: str, number: int) -> tuple[Offer, Sheet]:
    work = open_work(request, name)
    room = work.room
    if exercise not in room.places or room.is_exam or unstarted(work, request.now):
        not_found()
    if not room.entries[room.places[exercise]].exercise.keys.varies:
        raise Refusal(404, phrase("web.no-practice"))
    if not 1 <= number <= practice.STOCK:
        not_found()
    offered = practice.offer(room, exercise, request.person.student.id, request.now)
    if not (problem := practice.variant(offered, number)):
        waits = any(use.is_open for use in offered.uses)
        raise Refusal(404, phrase("web.practice-later" if waits else "web.no-practice"))
    return offered, Sheet(problem, request.lang)


@page_for("students")
def fresh(request: Request, name: str, exercise: str) -> HttpResponse:
    """Redirect to the variant after the last one that this browser was sent to."""
    key = f"practised/{name}/{exercise}"
    number = request.session.get(key, 0) % practice.STOCK + 1
    _course_sheet(request, name, exercise, number)
    request.session[key] = number
    return go("variant", name, exercise, number)


@page_for("students")
def variant(request: Request, name: str, exercise: str, number: int) -> HttpResponse:
    offered, sheet = _course_sheet(request, name, exercise, number)
    response = _practice(request, sheet, number, url("fresh", name, exercise), offered.rooms[0])
    site.worker.ahead(practice.variant, offered, number + 1)
    return response


@page_for("students", "POST")
def variant_preview(request: Request, name: str, exercise: str, number: int) -> HttpResponse:
    return reading(request, _course_sheet(request, name, exercise, number)[1])


def _practice(request: Request, sheet: Sheet, number: int, another: str, room: Room | None) -> HttpResponse:
    typed = {field.id: cleaned(request.GET.get(field.name, "")) for field in sheet.fields}
    cells = {part: cell(text) for part, text in typed.items()}
    return page(
        request,
        "practice",
        sheet=sheet,
        number=number,
        another=another,
        source=room,
        typed=typed,
        marks=mark_all_parts(sheet.problem, cells, room.rules.credit if room else Credit()),
        solved="solution" in request.GET,
        drafts=digest(f"{request.person and request.person.pk}/{sheet.problem.numbers}")[:16],
    )
