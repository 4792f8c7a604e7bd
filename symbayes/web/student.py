"""A student's pages."""

from flask import Blueprint, redirect, request, url_for
from werkzeug import Response

from symbayes.web.access import holding, require_student
from symbayes.web.site import Refusal, not_found, page, preview, visit
from symbayes.web.store import digest
from symbayes.web.typed import cleaned
from symbayes.wording import phrase

pages = Blueprint("student", __name__)


@pages.before_request
def _guard() -> None:
    if request.endpoint not in ("student.enter", "student.home"):
        require_student()


@pages.get("/enter")
def enter() -> Response:
    """The key is in the query, which the server never logs, and no page is ever shown at this address."""
    if not visit().student:
        raise Refusal(403, phrase("web.bad-link"))
    return holding(redirect(url_for(".home"), 303), "student", request.args["key"])


@pages.post("/leave")
def leave() -> Response:
    return holding(redirect(url_for(".home"), 303), "student", "")


@pages.get("/")
def home() -> str:
    now = visit()
    if not now.student:
        return page("welcome")
    return page("home", work=now.room.work(now.student), paper=now.room.issue.paper(now.student))


def _place(number: int) -> int:
    return number - 1 if 1 <= number <= len(visit().room.issue.places) else not_found()


@pages.get("/problem/<int:number>")
def problem(number: int) -> str:
    return _problem(_place(number), {})


def _problem(n: int, refused: dict[str, str]) -> str:
    now = visit()
    room, student = now.room, now.student
    work = room.work(student)
    standing = work.standings[n]
    return page(
        "answers" if "fragment" in request.form else "problem",
        n=n,
        sheet=room.issue.sheet(student, n),
        work=work,
        standing=standing,
        over=room.over(student, now.now),
        tells=room.tells(student, now.now),
        released=room.releases(student, n, standing, now.now),
        refused=refused,
        drafts=digest(f"drafts/{room.folder.secret}/{student}")[:16],
    )


@pages.post("/problem/<int:number>")
def submit(number: int) -> Response | tuple[str, int]:
    """Any reply is sent only once the answers are on the disk. The page's script gets the new content at once."""
    now, n = visit(), _place(number)
    room, fields = now.room, now.room.issue.sheet(now.student, n).fields
    typed = {field.id: cleaned(request.form.get(field.name, "")) for field in fields}
    turns = request.form.get("turns", 0, type=int)
    changed, refused = room.submit(now.student, n, typed, turns, now.now)
    if refused or "fragment" in request.form:
        return _problem(n, {part: typed[part] for part in refused}), 409 if refused else 200
    first = next((f"part-{field.number}" for field in fields if field.id in changed), "saved")
    return redirect(url_for(".problem", number=number, _anchor=first), 303)


@pages.post("/problem/<int:number>/preview", endpoint="preview")
def _preview(number: int) -> str:
    return preview(visit().room.issue.sheet(visit().student, _place(number)))


@pages.post("/problem/<int:number>/solution")
def solution(number: int) -> Response:
    now = visit()
    now.room.open_solution(now.student, _place(number), now.now)
    return redirect(url_for(".problem", number=number, _anchor="solution"), 303)
