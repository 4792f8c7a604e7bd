"""Building an assignment: choosing its exercises, setting its rules, trying it, and publishing or repairing it."""

from typing import Any, NamedTuple

from django.http import HttpResponse

from symbayes.course.assignments import Assignment as Wanted
from symbayes.course.exercises import Exercise
from symbayes.errors import InputError
from symbayes.web import drafts, jobs
from symbayes.web.access import Request, not_found, page_for
from symbayes.web.drafts import ISSUED, Draft
from symbayes.web.forms import NewAssignmentForm, RulesForm, UseForm
from symbayes.web.layout import TRIAL
from symbayes.web.library import chapters, library_exercises
from symbayes.web.limits import MAX_SOURCE
from symbayes.web.models import Assignment, Job, log
from symbayes.web.rendering import course, go, page, tell
from symbayes.web.rooms import all_rooms, room_of
from symbayes.web.startup import site
from symbayes.web.views.authoring import own_exercises
from symbayes.web.views.lookups import row_named
from symbayes.wording import Phrase, phrase

MOST_EXERCISES = 50
VERSIONS = 2  # of a new exam


class Chosen(NamedTuple):
    """An exercise of the draft. If it is as it was issued, ``renewal`` is the ``use`` of its file."""

    use: dict[str, Any]
    exercise: Exercise | None
    form: UseForm | None
    renewal: str | None


@page_for("instructors", "GET POST")
def new(request: Request) -> HttpResponse:
    if site.lone:
        not_found()
    form = NewAssignmentForm(request.POST or None)
    if not form.is_valid():
        return page(request, "new", 400 if form.is_bound else 200, form=form)
    data, rooms = form.cleaned_data, all_rooms(faults=[])
    keys = {"title": data["title"], "language": course().language or request.lang, "exercise": []}
    if zone := (rooms and rooms[-1].rules.timezone) or request.POST.get("zone"):
        keys["timezone"] = zone
    draft = {"keys": keys, "versions": VERSIONS if data["kind"] == "paper" else None}
    Assignment.objects.create(name=data["folder"], draft=draft)
    return go("edit", data["folder"])


def _draft(row: Assignment) -> Draft:
    return (row.draft or drafts.draft_of(room_of(row))) | {"repair": bool(row.identity)}


def _chosen(name: str, n: int, use: dict[str, Any], data: Any) -> Chosen:
    try:
        exercise = drafts.exercise_of(name, use["use"])
    except InputError:
        return Chosen(use, None, None, None)  # the page shows the fault, and the exercise can still be taken out
    renewal = drafts.source_of(exercise) if use["use"].startswith(ISSUED) else None
    form = UseForm(data, f"e{n}", use, [part.step for part in exercise.keys.all_parts])
    return Chosen(use, exercise, form, renewal)


@page_for("instructors", "GET POST", MAX_SOURCE)
def edit(request: Request, name: str) -> HttpResponse:
    """Edit a draft. Every button saves the whole form first, so that nothing typed is lost."""
    row = row_named(name)
    draft, data = _draft(row), request.POST or None
    stale = data is not None and request.POST.get("listed") != _listed(draft)
    form = RulesForm(data, draft)
    chosen = [_chosen(name, n, use, None if stale else data) for n, use in enumerate(draft["keys"]["exercise"])]
    if not stale and all([form.is_valid(), *(one.form.is_valid() for one in chosen if one.form)]):
        uses = _arranged(name, [one.form.as_use() if one.form else one.use for one in chosen], chosen, request)
        versions = form.cleaned_data.get("versions")
        row.draft = draft | {"keys": form.as_keys() | {"exercise": uses}, "versions": versions}
        row.save(update_fields=["draft"])
        return _next(request, name, row.draft)
    wanted, fault = _read(name, draft)
    return page(
        request,
        "edit",
        200 if data is None else 400,
        row=row,
        room=room_of(row) if row.identity else None,
        draft=draft,
        listed=_listed(draft),
        form=form,
        chosen=chosen,
        wanted=wanted,
        fault=phrase("web.edited-elsewhere") if stale else fault,
        chapters=chapters(),
        own=own_exercises(),
    )


def _listed(draft: Draft) -> str:
    return " ".join(use["use"] for use in draft["keys"]["exercise"])


def _read(name: str, draft: Draft) -> tuple[Wanted | None, Phrase | None]:
    try:
        return (drafts.assignment_of(name, draft) if draft["keys"]["exercise"] else None), None
    except InputError as error:
        return None, error.phrase


def _arranged(name: str, uses: list[dict[str, Any]], chosen: list[Chosen], request: Request) -> list[dict[str, Any]]:
    """Return the exercises after the button that was pressed: add, remove, up, down or renew."""
    verb, _, what = request.POST.get("do", "").partition(" ")
    if verb == "add" and len(uses) < MOST_EXERCISES and (what in library_exercises() or what in own_exercises()):
        stem = what.removeprefix(drafts.OWN)
        taken = {use.get("name") or use["use"].rpartition(":")[2] for use in uses}
        free = next(n for n in (stem, *(f"{stem}-{k}" for k in range(2, 99))) if n not in taken)
        return [*uses, {"use": what} | ({"name": free} if free != stem else {})]
    n = int(what) if what.isdecimal() and len(what) < 3 else len(uses)
    if n < len(uses) and verb == "remove":
        del uses[n]
    elif n < len(uses) and verb in ("up", "down"):
        uses.insert(max(0, n + (1 if verb == "down" else -1)), uses.pop(n))
    elif n < len(uses) and verb == "renew" and (source := chosen[n].renewal) and (issued := chosen[n].exercise):
        uses[n] = drafts.renewed(name, uses[n], issued, source)
    return uses


def _next(request: Request, name: str, draft: Draft) -> HttpResponse:
    verb = request.POST.get("do", "save").partition(" ")[0]
    if verb in ("try", "publish"):
        if not _read(name, draft)[0]:
            tell(request, phrase("web.not-ready"))
        elif verb == "try":
            return go("job", jobs.enqueue("try_out", request.person.label, name=name, draft=draft).pk)
        else:
            return go("publish", name)
    elif verb == "save":
        tell(request, phrase("web.draft-saved"))
    return go("edit", name, anchor="" if verb in ("save", "try", "publish") else "#exercises")


@page_for("instructors", "GET POST")
def publish(request: Request, name: str) -> HttpResponse:
    """Say what publishing or repairing will do, and ask."""
    row = row_named(name)
    draft = _draft(row)
    if not (wanted := _read(name, draft)[0]):
        return go("edit", name)
    room = room_of(row) if row.identity else None
    if request.method == "POST":
        Job.objects.filter(task="publish", state=Job.FAILED, arguments__name=name).delete()
        return go("job", jobs.enqueue("publish", request.person.label, name=name, draft=draft).pk)
    lost = list(drafts.losses(room, wanted)) if room else []
    return page(request, "publish", row=row, room=room, draft=draft, wanted=wanted, lost=lost)


@page_for("instructors", "POST")
def manage(request: Request, name: str) -> HttpResponse:
    """Hide an assignment from students, show it again, or throw its draft away."""
    row = row_named(name)
    if "discard" in request.POST:
        Assignment.objects.filter(name=name + TRIAL).delete()
        if not row.identity:
            row.delete()
            return go("assignments")
        row.draft = None
    elif row.identity:
        row.published = "show" in request.POST
        log(request.person.label, "shown" if row.published else "hidden", name)
    row.save(update_fields=["draft", "published"])
    return go("edit", name)
