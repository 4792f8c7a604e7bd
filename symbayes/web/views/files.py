"""Downloads, the report, and the page on which a job is watched."""

from io import BytesIO

from django.db.models import Count, Max
from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase
from markupsafe import Markup

from symbayes.documents.writers.pdf import has_tex
from symbayes.tables.writing import csv_bytes
from symbayes.web import assets, jobs, people, reports, uploads
from symbayes.web.access import Refusal, Request, not_found, page_for
from symbayes.web.layout import LONE, TRIAL
from symbayes.web.models import Event, Job, Person, Upload, log
from symbayes.web.rendering import as_phrase, go, page, public_address, refreshing, tell
from symbayes.web.rooms import Room
from symbayes.web.startup import site
from symbayes.web.views.lookups import room_named
from symbayes.wording import phrase

PATIENCE = 8  # seconds that a download waits for its job, before its progress is shown instead
# Teaching assistants may watch only these.
_SHARED = ("class_files", "print_papers", "grade_table", "regrade", "exchange", "issue_papers")


@page_for("anyone")
def asset(request: Request, file: str) -> HttpResponse:
    kind, zipped = assets.TYPES.get(file) or not_found(), "gzip" in request.headers.get("Accept-Encoding", "")
    headers = {"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    content = assets.compressed(file) if zipped else assets.content(file)
    return HttpResponse(content, kind, headers=headers | ({"Content-Encoding": "gzip"} if zipped else {}))


vars(asset)["unlimited"] = True


@page_for("staff")
def upload(request: Request, key: str) -> HttpResponseBase:
    return uploads.response(Upload.objects.filter(key=key[:32]).first() or not_found())


def _delivered(job: Job, file: str) -> HttpResponseBase:
    if jobs.wait_for(job, PATIENCE).state != Job.DONE:
        return go("job", job.pk)
    return FileResponse((jobs.folder_of(job) / file).open("rb"), as_attachment=True, filename=file)


@page_for("instructors")
def course_file(request: Request, file: str) -> HttpResponseBase:
    author = request.person.label
    if file == "links.csv":
        keys, address = people.link_keys(), f"{public_address(request)}/enter?key="
        rows = ([p.number, p.name, p.student.email, address + keys[p.pk]] for p in people.students())
        log(author, "links")
        return FileResponse(
            BytesIO(csv_bytes(["id", "name", "email", "link"], rows)), as_attachment=True, filename=file
        )
    if file == "backup.zip":
        return _delivered(jobs.enqueue("backup", author), file)
    if file in ("gradebook.csv", "gradebook.xlsx"):
        return _delivered(jobs.enqueue("term_files", author), file)
    return class_file(request, LONE, file) if site.lone else not_found()


def _class_files(request: Request, room: Room) -> Job:
    """Return the job that makes an assignment's files. They are made again only when something has changed."""
    events = Event.objects.filter(assignment_id=room.pk).aggregate(Max("pk"), Count("pk"))
    roster = people.roster()
    state = [room.stamp, room.edition, events, roster, f"{request.now:%Y-%m-%d %H:%M}"]
    return jobs.enqueue("class_files", request.person.label, state=state, name=room.name)


@page_for("staff")
def files(request: Request, name: str) -> HttpResponse:
    return page(request, "files", room=room_named(name), names=reports.FILES, tex=has_tex())


@page_for("staff")
def class_file(request: Request, name: str, file: str) -> HttpResponseBase:
    return _delivered(_class_files(request, room_named(name)), file) if file in reports.FILES else not_found()


@page_for("staff")
def report(request: Request, name: str) -> HttpResponse:
    room, first, asked = room_named(name), "first" in request.GET, request.GET.get("job", "")
    made = Job.objects.filter(task="class_files", arguments__name=name)
    job = (asked.isdecimal() and len(asked) < 18 and made.filter(pk=asked).first()) or _class_files(request, room)
    if jobs.wait_for(job, PATIENCE).state != Job.DONE:
        response = _job_page(request, job)
        if job.state != Job.FAILED:
            response["Refresh"] = f"2; url=?job={job.pk}{'&first=' * first}"
        return response
    path = jobs.folder_of(job) / f"{'first' if first else 'final'}-{request.lang}.html"
    return page(request, "report", room=room, first=first, job=job, body=Markup(path.read_text(encoding="utf-8")))


@page_for("staff")
def print_papers(request: Request, name: str) -> HttpResponseBase:
    room, what, form = room_named(name), request.GET.get("what"), request.GET.get("format")
    suffix = {"pdf": "pdf", "html": "html", "latex": "tex"}.get(form or "")
    if what not in ("sheets", "solutions", "keys") or not suffix or not room.folder.students:
        not_found()
    job = jobs.enqueue("print_papers", request.person.label, state=room.stamp, name=name, what=what, format=form)
    return _delivered(job, f"{what}.{suffix}")


def _job(request: Request, pk: int) -> Job:
    found = Job.objects.filter(pk=pk).first() or not_found()
    if found.task not in _SHARED and request.person.role != Person.INSTRUCTOR:
        raise Refusal(403, phrase("web.instructors-only"))
    return found


@page_for("staff", "GET POST")
def job(request: Request, pk: int) -> HttpResponse:
    """Show a job's progress, and then what came of it. A POST dismisses a failure."""
    found = _job(request, pk)
    name = found.arguments.get("name", "")
    if request.method == "POST":
        Job.objects.filter(pk=pk, state=Job.FAILED).delete()
        return go("assignments")
    if found.state == Job.DONE and found.task == "try_out":
        return go("assignment", name + TRIAL)
    if found.state == Job.DONE and found.task in ("publish", "regrade", "issue_papers"):
        tell(request, phrase("web.job-done"), *map(as_phrase, found.result.get("said", [])))
        return go("changes" if found.arguments.get("draft", {}).get("repair") else "progress", name)
    return _job_page(request, found)


def _job_page(request: Request, job: Job) -> HttpResponse:
    response = page(request, "job", job=job)
    return refreshing(request, response, 1) if job.state in (Job.WAITING, Job.RUNNING) else response


@page_for("staff")
def job_file(request: Request, pk: int, file: str) -> HttpResponseBase:
    found = _job(request, pk)
    return _delivered(found, file) if file in found.result.get("files", []) else not_found()
