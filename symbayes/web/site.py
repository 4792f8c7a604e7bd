"""What the pages share: the site's parts, and the request that is being answered."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NoReturn, cast

from flask import current_app, g, render_template, request
from werkzeug.exceptions import HTTPException

from symbayes.course.exercises import LIBRARY, library, load_exercise
from symbayes.course.prose import in_language
from symbayes.course.questions import question
from symbayes.marking import Invalid, read
from symbayes.web.classroom import Classroom, Watch
from symbayes.web.downloads import Gradebook
from symbayes.web.limits import Limiter
from symbayes.web.sheets import Sheet
from symbayes.web.typed import cell, cleaned
from symbayes.web.variants import Stock
from symbayes.web.worker import Worker
from symbayes.wording import Language, Phrase, phrase


class Site:
    """``lang`` is that of staff's pages and of the library; a class's students read its own. ``url`` is public."""

    def __init__(self, folder: Path | None, lang: Language, url: str, worker: Worker) -> None:
        self.watch = Watch(folder) if folder else None
        stock = [] if folder else [load_exercise(name, LIBRARY) for name in library()]
        self.library = {e.name: e for e in sorted(stock, key=lambda e: in_language(e.keys.topic or "", "en"))}
        self.lang, self.url, self.worker = lang, url, worker
        self.clock: Callable[[], datetime] = lambda: datetime.now(UTC)
        self.limiter, self.stock, self.gradebook = Limiter(), Stock(worker), Gradebook(worker)

    def close(self) -> None:
        self.worker.close()
        if self.watch:
            self.watch.store.close()


class Visit:
    """One request. The class and the time are read once, as it arrives."""

    def __init__(self, site: Site) -> None:
        self.site, self.now, self.lang = site, site.clock(), site.lang
        self.room: Classroom = None  # type: ignore[assignment]  # every page that reads it belongs to a class
        self.student = ""
        self.staff = False
        self.token = ""  # what this visitor's forms must send back
        self.visitor: tuple[object, ...] = ()


def visit() -> Visit:
    if "visit" not in g:
        g.visit = Visit(current_app.extensions["site"])
    return cast(Visit, g.visit)


class Refusal(HTTPException):
    """A page that says why not. ``wait`` is the seconds after which it is worth asking again."""

    def __init__(self, code: int, cause: Phrase, wait: int = 0) -> None:
        super().__init__()
        self.code, self.cause, self.wait = code, cause, wait


def not_found() -> NoReturn:
    raise Refusal(404, phrase("web.not-found"))


def page(name: str, /, **values: Any) -> str:
    return render_template(f"{name}.html", visit=visit(), **values)


def preview(sheet: Sheet) -> str:
    """How the text is read. The key is not consulted."""
    field = next((field for field in sheet.fields if field.name == request.form.get("field")), None) or not_found()
    text = cleaned(request.form.get("text", ""))
    answer = read(cell(text).text, question(sheet.problem, field.part)) if text else None
    if isinstance(answer, Invalid):
        return page("preview", cause=answer.cause, latex="")
    return page("preview", cause=None, latex=answer.latex if answer else "")
