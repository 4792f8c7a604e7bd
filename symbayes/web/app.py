"""The Flask application: its pages, its headers, and what it says when it cannot go on."""

from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from time import thread_time

from flask import Flask, current_app, g, get_template_attribute, make_response, request
from jinja2 import StrictUndefined
from markupsafe import Markup
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from symbayes.documents import pieces
from symbayes.documents.feedback import verdict
from symbayes.documents.words import points_of, points_text
from symbayes.documents.writers.html import LANGUAGE_TAGS
from symbayes.errors import InputError
from symbayes.web import access, practice, staff, student
from symbayes.web.attempts import PartState
from symbayes.web.limits import MAX_BODY
from symbayes.web.sheets import PREFIX, Sheet
from symbayes.web.site import Refusal, Site, not_found, page, visit
from symbayes.web.store import digest
from symbayes.web.worker import Busy
from symbayes.wording import Language, phrase, say

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
_TYPES = {"site.css": "text/css", "site.js": "text/javascript", "icon.svg": "image/svg+xml"}


def create_app(site: Site) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["site"] = site
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY
    app.url_map.strict_slashes = False
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    app.jinja_env.globals.update(
        t=_word,
        said=pieces.phrase_html,
        maths=pieces.formula_html,
        verdict=cache(verdict),
        dots=_dots,
        marked_part=_marked_part,
        points_of=lru_cache(256)(points_of),
        tags=LANGUAGE_TAGS,
        version=digest("".join(map(_asset, _TYPES)))[:10],
    )
    app.jinja_env.filters.update(figure=points_text, time=_time)
    app.add_url_rule("/assets/<name>", "asset", _send_asset)
    app.register_blueprint(practice.pages)
    if site.watch:
        app.register_blueprint(student.pages)
        app.register_blueprint(staff.pages)
    else:
        app.add_url_rule("/", "library", practice.index)
    app.before_request(_before)
    app.after_request(_after)
    app.register_error_handler(HTTPException, _refused)
    app.register_error_handler(InputError, _stopped)
    app.register_error_handler(Busy, lambda _: _refused(Refusal(503, phrase("web.busy"), 2)))
    return app


@lru_cache(4096)
def _word(key: str, lang: Language, /, **args: object) -> str:
    return say(phrase(f"web.{key}", **args), lang)


@lru_cache(4096)
def _dots(statuses: tuple[str, ...], lang: Language) -> Markup:
    """A sign for each part's verdict."""
    dot = Markup('<i class="{0}" role="img" title="{1}"></i>')
    return Markup('<span class="dots">{}</span>').format(
        Markup().join(dot.format(s, verdict(s, lang)) for s in statuses)
    )


@lru_cache(8192)
def _marked_part(sheet: Sheet, n: int, part: PartState, closed: str, tells: bool, refused: str | None) -> Markup:
    """Most submissions change one part, and the others need not be rendered again."""
    macro = get_template_attribute("parts.html", "marked_part")
    return Markup(macro(sheet.fields[n], part, closed, tells, refused, sheet.lang))


def _time(time: datetime, form: str = "%Y-%m-%d %H:%M") -> str:
    """In the assignment's time zone."""
    local = time.astimezone(visit().room.rules.zone)
    return local.strftime(form.replace("%Z", f"UTC{local.isoformat()[-6:]}"))


@cache
def _asset(name: str) -> str:
    text = (Path(__file__).parent / "static" / name).read_text(encoding="utf-8")
    return f"{pieces.stylesheet()}\n{text}" if name == "site.css" else text


def _send_asset(name: str) -> Response:
    kind = _TYPES.get(name) or not_found()
    return Response(_asset(name), mimetype=kind, headers={"Cache-Control": "max-age=31536000, immutable"})


def _before() -> None:
    if request.endpoint != "asset":
        g.started = thread_time()
        access.admit()


def _after(response: Response) -> Response:
    response.headers.extend(HEADERS)
    if "started" in g:
        response.headers["Cache-Control"] = "no-store"
        visit().site.limiter.charge(visit().visitor, thread_time() - g.started)
    return response


def _refused(error: HTTPException) -> Response:
    """Answers that were not kept are shown again, so that they can be copied."""
    code = error.code or 500
    key = {404: "not-found", 405: "not-found", 413: "too-large", 500: "fault"}.get(code, "bad-request")
    refusal = error if isinstance(error, Refusal) else Refusal(code, phrase(f"web.{key}"))
    fields = request.form.items() if code != 413 and (request.content_length or 0) <= MAX_BODY else ()
    typed = [text for name, text in fields if name.startswith(PREFIX) and text.strip()]
    response = make_response(page("refused", cause=refusal.cause, typed=typed), code)
    if refusal.wait:
        response.headers["Retry-After"] = refusal.wait
        if request.method == "GET":
            response.headers["Refresh"] = refusal.wait
    return response


def _stopped(error: InputError) -> Response:
    """A file of the class cannot be used. Only staff are told which."""
    now = visit()
    current_app.logger.error("%s", error.text(now.site.lang))
    return _refused(Refusal(503, error.phrase if now.staff else phrase("web.unavailable")))
