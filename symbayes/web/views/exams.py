"""Entering a paper exam: student by student, or from a table."""

from pathlib import Path

from django.http import HttpResponse

from symbayes.files import write
from symbayes.web import jobs, people
from symbayes.web.access import Refusal, Request, not_found, page_for
from symbayes.web.entries import enter_answers, set_points
from symbayes.web.events import Overridden, Summary
from symbayes.web.gradebook import summaries
from symbayes.web.limits import MAX_UPLOAD
from symbayes.web.listing import listing
from symbayes.web.rendering import go, page, tell
from symbayes.web.sheets import PREFIX
from symbayes.web.startup import site
from symbayes.web.typed import cell, cleaned
from symbayes.web.views.lookups import room_named, turns_of, work_named
from symbayes.web.views.marking import mirror, read_override
from symbayes.web.views.roster import uploaded
from symbayes.web.work import Work
from symbayes.wording import phrase


@page_for("staff", "GET POST", MAX_UPLOAD)
def entries(request: Request, name: str) -> HttpResponse:
    if not (room := room_named(name)).is_exam:
        not_found()
    if request.method == "POST":
        with uploaded(request) as path:
            kept = Path(people.new_key(), path.name)
            write(site.layout.made / kept, path.read_bytes())
        author, points = request.person.label, "points" in request.POST
        return go("job", jobs.enqueue("grade_table", author, name=name, table=kept.as_posix(), points=points).pk)
    known = summaries(room)
    lines = [(person, known.get(person.pk, Summary())) for person in people.enrolled()]
    columns = {"score": lambda line: line[1].points, "version": lambda line: line[1].version}
    return page(request, "entries", room=room, rows=listing(request, lines, lambda line: line[0], columns))


@page_for("staff", "GET POST")
def entry(request: Request, name: str, pk: int) -> HttpResponse:
    work = work_named(name, pk)
    room = work.room if work.room.is_exam else not_found()
    fault = None
    if request.method == "POST":
        try:
            work = _enter(request, work)
        except Refusal as refusal:
            fault = refusal.cause
        else:
            later = next((person for person in people.enrolled() if person.pk > pk), None)
            unread = any(tally.flags for tally in work.summary.problems.values())
            score = f"{work.summary.points or 0:g} / {room.out_of:g}"
            tell(
                request, phrase("web.entry-unread" if unread else "web.entry-saved", who=work.person.label, score=score)
            )
            if unread or "stay" in request.POST:
                return go("entry", name, pk)
            return go("entry", name, later.pk) if later else go("entries", name)
    sheets = [variant.sheet(request.lang) for variant in work.variants]
    shown = _as_shown(request, work)
    form = _fields(shown) | request.POST.dict() | {"turns": len(shown.happenings)}
    return page(request, "entry", 400 if fault else 200, room=room, work=work, sheets=sheets, form=form, fault=fault)


def _as_shown(request: Request, work: Work) -> Work:
    """Return the work as it stood when the form that was sent was made."""
    turns = turns_of(request)
    return work if turns is None else Work(work.room, work.person, work.happenings[:turns])


def _fields(work: Work) -> dict[str, str]:
    """Return the text in each field of the form."""
    fields = {"version": work.version}
    for part in work.parts:
        name, given = part.mark.part, work.overrides.get(part.mark.part)
        fields[PREFIX + name] = part.text.replace("\n", "; ")
        fields[f"points:{name}"] = f"{given[1].points:g}" if given else ""
    return fields


def _enter(request: Request, work: Work) -> Work:
    """Record the fields that were edited, if all are sound. A colleague may have filled in others meanwhile."""
    room, author, shown = work.room, request.person.label, _fields(_as_shown(request, work))
    edited = {name: text for name in shown if (text := request.POST.get(name, shown[name])) != shown[name]}
    if (version := edited.get("version", work.version)) not in room.folder.students:
        raise Refusal(400, phrase("web.choose-version"))
    given = {part: edited[name].strip() for part in room.worth if (name := f"points:{part}") in edited}
    points = {part: read_override(room, part, {"points": text}).points for part, text in given.items() if text}
    cells = {part: cell(cleaned(edited[name])) for part in room.worth if (name := PREFIX + part) in edited}
    work = enter_answers(room, work.person, version, cells, {}, author)
    for part in room.worth:
        if part in given:
            work = set_points(room, work.person, Overridden(part, points.get(part), entered=True), author)
        elif part in work.overrides and shown[f"points:{part}"]:  # Points count instead of an answer, even a new one.
            work = set_points(room, work.person, work.overrides[part][1], author)
    mirror(room.name)
    return work
