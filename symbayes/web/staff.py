"""Staff's pages."""

from datetime import timedelta
from io import BytesIO
from math import nan
from urllib.parse import urlsplit

from flask import Blueprint, redirect, request, send_file, url_for
from werkzeug import Response

from symbayes.errors import InputError
from symbayes.tables.deadlines import append_extension, read_time
from symbayes.tables.overrides import append_override
from symbayes.tables.records import Override, Student
from symbayes.tables.writing import csv_bytes
from symbayes.web import downloads
from symbayes.web.access import held, holding, require_token
from symbayes.web.classroom import Classroom
from symbayes.web.overview import overview
from symbayes.web.review import regrade, review
from symbayes.web.site import Refusal, not_found, page, visit
from symbayes.web.store import Logged
from symbayes.web.typed import cleaned
from symbayes.wording import phrase

SESSION = timedelta(hours=12)
LOG_SHOWN = 2000
MAX_REASON = 500

pages = Blueprint("staff", __name__, url_prefix="/staff")


@pages.before_request
def _guard() -> tuple[str, int] | None:
    if request.endpoint == "staff.sign_in":
        return None
    if not visit().staff:
        return page("sign-in", wrong=False), 200 if request.endpoint == "staff.progress" else 403
    require_token()
    return None


@pages.post("/sign-in")
def sign_in() -> Response | tuple[str, int]:
    now = visit()
    key = now.room.store.open_session(request.form.get("secret", "").strip(), now.now + SESSION)
    if not key:
        return page("sign-in", wrong=True), 403
    return holding(redirect(url_for(".progress"), 303), "staff", key)


@pages.post("/sign-out")
def sign_out() -> Response:
    visit().room.store.close_session(held("staff"))
    return holding(redirect(url_for(".progress"), 303), "staff", "")


@pages.get("")
def progress() -> str:
    now = visit()
    lines, to_review = overview(now.room, now.site.worker, now.now)
    totals = [line.points for line in lines.values() if line.last]
    return page(
        "progress",
        lines=lines,
        started=len(totals),
        complete=sum(line.complete for line in lines.values()),
        mean=sum(totals) / len(totals) if totals else None,
        to_review=to_review,
    )


@pages.get("/review", endpoint="review")
def review_list() -> str:
    now = visit()
    numbers = {part.id: part.number for part in now.room.folder.parts}
    return page("review", notices=review(now.room, now.room.everyone(), now.now), numbers=numbers)


@pages.get("/log")
def log() -> str:
    return page("log", entries=visit().room.store.log(LOG_SHOWN), limit=LOG_SHOWN)


@pages.get("/report")
def report() -> bytes:
    return visit().site.gradebook.file(visit().room, "report.html")


@pages.get("/files")
def files() -> str:
    return page(
        "files",
        grade_files=downloads.GRADE_FILES,
        base=_base(),
        local=urlsplit(_base()).hostname in ("127.0.0.1", "localhost", "::1"),
    )


@pages.get("/files/<name>")
def file(name: str) -> Response:
    room = visit().room
    makers = {"links.csv": _links, "responses.csv": downloads.responses, "backup.zip": downloads.backup}
    if name not in (*makers, *downloads.GRADE_FILES):
        not_found()
    content = makers[name](room) if name in makers else visit().site.gradebook.file(room, name)
    return send_file(BytesIO(content), as_attachment=True, download_name=name)


def _base() -> str:
    return visit().site.url or request.root_url.rstrip("/")


def _link(key: str) -> str:
    return f"{_base()}/enter?key={key}"


def _links(room: Classroom) -> bytes:
    students = room.folder.students
    keys = room.store.links(students)
    return csv_bytes(
        ["id", "name", "email", "link"], ([s.id, s.name, s.email, _link(keys[s.id])] for s in students.values())
    )


@pages.post("/regrade")
def regraded() -> str:
    return page("regraded", changes=regrade(visit().room, visit().now))


def _student() -> Student:
    """A student number may hold a slash, so it goes in the query."""
    return visit().room.folder.students.get(request.args.get("id", "")) or not_found()


@pages.get("/student")
def student() -> str:
    room, who = visit().room, _student()
    return page(
        "student",
        student=who,
        work=room.work(who.id),
        sheets=[room.issue.sheet(who.id, n) for n in room.issue.places.values()],
        link=_link(room.store.links([who.id])[who.id]),
        longest=MAX_REASON,
    )


def _reason() -> str:
    return " ".join(cleaned(request.form.get("reason", "")).split())[:MAX_REASON]


def _done(action: str, who: Student, anchor: str, **details: str) -> Response:
    now = visit()
    now.room.store.record([], [Logged(now.now, action, who.id, details)])
    return redirect(url_for(".student", id=who.id, _anchor=anchor), 303)


@pages.post("/student/override")
def override() -> Response:
    folder, who = visit().room.folder, _student()
    part = next((part for part in folder.parts if part.id == request.form.get("part")), None) or not_found()
    points = request.form.get("points", nan, type=float)
    if not 0 <= points <= folder.parts[part]:
        raise Refusal(400, phrase("web.bad-points", most=f"{folder.parts[part]:g}"))
    with visit().room.store.transaction():  # one process at a time
        append_override(folder.overrides, Override(who.id, part.id, abs(points), _reason()))
    return _done("override", who, f"part-{part.number}", part=part.id, points=f"{points:g}", reason=_reason())


@pages.post("/student/extension")
def extension() -> Response:
    room, who = visit().room, _student()
    due = room.rules.deadline or not_found()
    try:
        until = read_time(request.form.get("until", ""), room.rules.zone).astimezone(room.rules.zone)
    except InputError as error:
        raise Refusal(400, error.cause) from None
    if until < due.replace(second=0, microsecond=0):
        raise Refusal(400, phrase("web.not-later"))
    with room.store.transaction():
        append_extension(room.folder.extensions, who.id, until, _reason())
    return _done("extension", who, "deadline", until=f"{until:%Y-%m-%d %H:%M}", reason=_reason())


@pages.post("/student/link")
def reissue() -> Response:
    who = _student()
    visit().room.store.reissue(who.id)
    return _done("reissued", who, "link")
