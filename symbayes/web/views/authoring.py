"""Browsing the library, writing an exercise, and deriving a model."""

from io import BytesIO
from random import randrange
from typing import Any
from urllib.parse import urlencode

from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase

from symbayes.course.exercises import NAME, library_files
from symbayes.course.folder import thaw
from symbayes.files import read_text, write
from symbayes.web import authoring, jobs
from symbayes.web.access import Request, not_found, page_for
from symbayes.web.drafts import OWN, own_path
from symbayes.web.hashers import digest
from symbayes.web.library import chapters
from symbayes.web.limits import MAX_SOURCE
from symbayes.web.models import log
from symbayes.web.rendering import go, page, tell
from symbayes.web.sheets import Sheet
from symbayes.web.startup import site
from symbayes.wording import phrase

MODEL = """[[class]]
prior = 0.5
normal = { mean = 156, variance = 25 }

[[class]]
prior = 0.5
normal = { mean = 170, variance = 25 }
"""
# A form's text is up to nine times as long once it is encoded.
MAX_FORM = 9 * MAX_SOURCE


def own_exercises() -> list[str]:
    """Return the ``use`` of each exercise in the course's own folder."""
    return sorted(OWN + path.stem for path in site.layout.exercises.glob("*.toml") if NAME.fullmatch(path.stem))


def _source(use: str) -> str:
    path = own_path(use.removeprefix(OWN)) if use in own_exercises() else library_files().get(use) or not_found()
    return read_text(path).replace("\r\n", "\n")


def _typed(request: Request) -> str:
    return request.POST.get("source", "").replace("\r\n", "\n")


def _preview(request: Request, name: str, source: str, number: int) -> dict[str, Any]:
    if len(source) > MAX_SOURCE:
        return {"sheet": None, "fault": authoring.Fault(phrase("web.too-large"), 0)}
    try:
        if "steps" in request.POST:
            return {"sheet": None, "fault": None, "steps": site.worker.run(authoring.steps_of, name, source)}
        frozen = site.worker.run(authoring.previewed, name, source, number)
    except authoring.Fault as fault:
        return {"sheet": None, "fault": fault}
    return {"sheet": Sheet(thaw(frozen), request.lang), "fault": None}


@page_for("instructors")
def catalogue(request: Request) -> HttpResponse:
    return page(request, "catalogue", chapters=chapters(), own=own_exercises())


@page_for("instructors")
def show(request: Request) -> HttpResponse:
    use = request.GET.get("use", "")
    shown = _preview(request, use.removeprefix(OWN), _source(use), randrange(1, 10**6) if "fresh" in request.GET else 0)
    return page(request, "sample" if "fragment" in request.GET else "show", use=use, **shown)


@page_for("instructors", "GET POST", MAX_FORM)
def editor(request: Request) -> HttpResponse:
    """Edit an exercise. One of the library is saved as a copy; one's own is replaced, unless it changed meanwhile."""
    use = request.GET.get("use", "cell")
    saved, own = _source(use), use.startswith(OWN)
    name = use.removeprefix(OWN) if own else f"my-{use}"
    source, refusal = saved, None
    if request.method == "POST":
        name, source = request.POST.get("name", "").strip(), _typed(request)
        if "save" in request.POST:
            if not NAME.fullmatch(name):
                refusal = phrase("web.bad-name")
            elif own and OWN + name == use and request.POST.get("base") != digest(saved):
                refusal = phrase("web.saved-elsewhere")
            elif OWN + name != use and (OWN + name).casefold() in map(str.casefold, own_exercises()):
                refusal = phrase("web.name-taken")
            elif len(source) <= MAX_SOURCE:
                write(own_path(name), source)
                log(request.person.label, "exercise", name=name)
                tell(request, phrase("web.exercise-saved", name=name))
                return go("editor", anchor="?" + urlencode({"use": OWN + name}))
    stem = name if NAME.fullmatch(name) else "exercise"
    shown = _preview(request, stem, source, randrange(1, 10**6) if "fresh" in request.POST else 0)
    if "verify" in request.POST and not shown["fault"]:
        job = jobs.enqueue("verify", request.person.label, name=stem, source=source, lang=request.lang)
        return go("job", job.pk)
    template = "sample" if "fragment" in request.POST else "editor"
    status = 400 if refusal else 200
    return page(
        request, template, status, use=use, name=name, source=source, base=digest(saved), refusal=refusal, **shown
    )


@page_for("instructors", "GET POST", MAX_FORM)
def derive(request: Request) -> HttpResponseBase:
    source, body, fault, latex = MODEL, None, None, "latex" in request.POST
    if request.method == "POST":
        source = _typed(request)
        try:
            body = site.worker.run(authoring.derived, source[:MAX_SOURCE], request.lang, "all" in request.POST, latex)
        except authoring.Fault as error:
            fault = error
    if body and latex:
        return FileResponse(BytesIO(body.encode()), as_attachment=True, filename="derivation.tex")
    return page(request, "derived" if "fragment" in request.POST else "derive", source=source, body=body, fault=fault)
