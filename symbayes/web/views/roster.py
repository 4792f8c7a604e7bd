"""The roster: reading a file, adding and dropping students, and their links."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import msgspec
from django.core import signing
from django.http import HttpResponse

from symbayes.errors import InputError
from symbayes.tables import roster
from symbayes.tables.records import Student
from symbayes.tables.writing import file_name
from symbayes.web import catalogue, people
from symbayes.web.access import Refusal, Request, page_for
from symbayes.web.forms import StudentForm
from symbayes.web.gradebook import latest
from symbayes.web.limits import MAX_UPLOAD
from symbayes.web.listing import listing
from symbayes.web.models import log
from symbayes.web.rendering import go, page, public_address, tell
from symbayes.web.rooms import all_rooms
from symbayes.web.uploads import as_uploaded
from symbayes.web.views.lookups import student_of
from symbayes.wording import phrase


@page_for("instructors", "GET POST")
def students(request: Request) -> HttpResponse:
    form = StudentForm(request.POST or None)
    if form.is_valid():
        data = form.cleaned_data
        _enrol(request, [Student(data["number"], data["name"], data["email"])], [])
        return go("students")
    everyone, address = people.students(dropped=True), public_address(request)
    return page(
        request,
        "students",
        400 if form.is_bound else 200,
        form=form,
        rows=listing(request, everyone, lambda person: person, {"section": lambda p: p.details.get("section")}),
        enrolled=sum(person.is_active for person in everyone),
        local=address if urlsplit(address).hostname in ("127.0.0.1", "localhost", "::1") else "",
    )


def _enrol(request: Request, listed: Sequence[Student], dropped: Sequence[str]) -> None:
    added = people.admit(listed).added
    people.drop(dropped)
    one = listed[0].id if len(listed) == 1 else ""
    log(request.person.label, "roster", "", one, added=len(added), dropped=len(dropped))
    tell(request, phrase("web.logged-roster", added=len(added), dropped=len(dropped)))
    catalogue.queue_upkeep()


@contextmanager
def uploaded(request: Request) -> Iterator[Path]:
    """Give the uploaded table as a file. A fault in it is the visitor's, and names the file as they know it."""
    if not (sent := request.FILES.get("file")):
        raise Refusal(400, phrase("web.choose-file"))
    name = Path(sent.name or "")
    with TemporaryDirectory() as scratch:
        path = Path(scratch, file_name(name.stem) + "." + file_name(name.suffix[1:] or "csv"))
        path.write_bytes(sent.read())
        try:
            yield path
        except InputError as error:
            raise Refusal(400, as_uploaded(error.phrase, path)) from None


@page_for("instructors", "POST", MAX_UPLOAD)
def read_roster(request: Request) -> HttpResponse:
    """Show how a file was read. Nothing changes until that is confirmed."""
    with uploaded(request) as path:
        listed, notices = roster.read_roster(path, request.lang)
    left_out = [as_uploaded(InputError(notice.cause, notice.place).phrase, path) for notice in notices]
    signed = signing.dumps(msgspec.to_builtins(listed), salt="roster", compress=True)
    return page(request, "roster", changes=people.compare(listed), left_out=left_out, signed=signed)


@page_for("instructors", "POST", MAX_UPLOAD)
def apply_roster(request: Request) -> HttpResponse:
    try:
        listed = msgspec.convert(signing.loads(request.POST.get("roster", ""), salt="roster"), list[Student])
    except signing.BadSignature:
        raise Refusal(400, phrase("web.bad-request")) from None
    _enrol(request, listed, [s.id for s in people.compare(listed).absent] if "drop" in request.POST else [])
    return go("students")


@page_for("instructors", "GET POST")
def person(request: Request, pk: int) -> HttpResponse:
    student = student_of(pk)
    if request.method == "POST":
        if "reissue" in request.POST:
            people.replace_link(student)
            log(request.person.label, "reissued", "", student.student.id)
        elif "drop" in request.POST:
            people.drop([student.student.id])
            log(request.person.label, "dropped", "", student.student.id)
        elif "restore" in request.POST:
            _enrol(request, [student.student], [])
        return go("person", pk)
    rooms = all_rooms(faults=[])
    points = dict(latest(assignment__in=[room.pk for room in rooms], person=pk).values_list("assignment_id", "points"))
    link = f"{public_address(request)}/enter?key={people.link_keys([student])[pk]}"
    return page(request, "person", student=student, link=link, rooms=rooms, points=points)
