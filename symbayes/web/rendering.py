"""Pages from templates, in the language of the request."""

from contextlib import suppress
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, cast

import msgspec
from django.conf import settings
from django.db import DatabaseError
from django.http import HttpResponse, HttpResponseRedirect
from django.middleware.csrf import get_token
from django.template import engines
from django.urls import get_script_prefix, reverse
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from symbayes.course.exercises import Prose
from symbayes.course.prose import authored
from symbayes.documents import pieces
from symbayes.documents.feedback import verdict
from symbayes.documents.words import paragraphs, points_of, points_text
from symbayes.documents.writers.html import LANGUAGE_TAGS, blocks_html
from symbayes.web import assets
from symbayes.web.access import Request
from symbayes.web.models import Course
from symbayes.web.startup import site
from symbayes.wording import Language, Phrase, phrase, say

current_request: ContextVar[Request] = ContextVar("request")


def environment(**options: Any) -> Environment:
    options["undefined"] = StrictUndefined
    made = Environment(**options)
    made.globals.update(
        t=lambda key, /, **args: word(key, language(), **args),
        said=lambda said: pieces.phrase_html(as_phrase(said), language()),
        authored=_authored,
        instructions=lambda said: Markup(blocks_html(paragraphs(said, language()), language())),
        maths=pieces.formula_html,
        verdict=lambda status: verdict(status, language()),
        dots=lambda statuses: _dots(tuple(statuses), language()),
        points_of=lambda points: points_of(points, language()),
        url=url,
        query=_query,
        token=_token,
        course=course,
        news=lambda: current_request.get().session.pop("news", []),
        site=site,
        tags=LANGUAGE_TAGS,
        version=assets.version(),
    )
    made.filters.update(figure=points_text)
    return made


def language() -> Language:
    """Return the language of the request that is being answered."""
    return current_request.get().lang


@lru_cache(4096)
def word(key: str, lang: Language, /, **args: object) -> str:
    return say(phrase(f"web.{key}", **args), lang)


def as_phrase(said: Phrase | dict[str, Any]) -> Phrase:
    """Return a phrase, which a job or a session may hold as JSON."""
    return said if isinstance(said, Phrase) else msgspec.convert(said, Phrase)


def _authored(prose: Prose | None) -> Markup:
    return pieces.phrase_html(authored(prose, {}, ""), language()) if prose else Markup()


@lru_cache(4096)
def _dots(statuses: tuple[str, ...], lang: Language) -> Markup:
    """Return a sign for each part's verdict."""
    dot = Markup('<i class="{0}" role="img" title="{1}"></i>')
    signs = (dot.format(s, word("to-mark", lang) if s == "waiting" else verdict(s, lang)) for s in statuses)
    return Markup('<span class="dots">{}</span>').format(Markup().join(signs))


def url(name: str, *arguments: object) -> str:
    return _url(get_script_prefix(), name, arguments)


@lru_cache(16384)
def _url(prefix: str, name: str, arguments: tuple[object, ...]) -> str:
    return reverse(name, args=arguments)


def _query(**changes: object) -> str:
    """Return this page's query with some changes."""
    query = current_request.get().GET.copy()
    for name, value in changes.items():
        query[name] = str(value)
    return f"?{query.urlencode()}"


def _token() -> Markup:
    return Markup('<input type="hidden" name="csrfmiddlewaretoken" value="{}">').format(
        get_token(current_request.get())
    )


def course() -> Course:
    """Return the course, or an empty one: a page that tells of a fault in the database must not need it."""
    request = vars(current_request.get())
    if "course" not in request:
        request["course"] = Course()
        with suppress(DatabaseError):
            request["course"] = (site.root and Course.objects.first()) or Course()
    return cast(Course, request["course"])


def speak(request: Request, lang: str) -> None:
    """Use a course's or an assignment's language, unless the visitor has chosen one."""
    if lang and not request.chose_lang:
        request.lang = cast(Language, lang)


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HttpResponse:
    text = engines["jinja2"].env.get_template(f"{template}.html")  # type: ignore[attr-defined]
    return HttpResponse(text.render(request=request, lang=request.lang, **values), status=status)


def go(name: str, *arguments: object, anchor: str = "") -> HttpResponse:
    return HttpResponseRedirect(url(name, *arguments) + anchor, status=303)


def own_path(request: Request) -> str:
    """Return the request's path and query, in a form that no browser takes for another host's address."""
    return "/" + request.get_full_path().lstrip("/")


def refreshing(request: Request, response: HttpResponse, seconds: int) -> HttpResponse:
    """Make a page load again. Its address is spelt out, since a browser would only scroll to one with an anchor."""
    response["Refresh"] = f"{seconds}; url={own_path(request)}"
    return response


def set_cookie(response: HttpResponse, name: str, value: str, seconds: int | None = None) -> None:
    secure, path = settings.SESSION_COOKIE_SECURE, settings.SESSION_COOKIE_PATH
    response.set_cookie(name, value, seconds, path=path, secure=secure, httponly=True, samesite="Lax")


def tell(request: Request, *said: Phrase) -> None:
    """Show something at the top of staff's next page."""
    request.session["news"] = [*request.session.get("news", []), *msgspec.to_builtins(said)]


def public_address(request: Request) -> str:
    return site.url or request.build_absolute_uri(get_script_prefix()).rstrip("/")
