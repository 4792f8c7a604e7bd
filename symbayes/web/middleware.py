"""The gate that every request passes: its language, its limits, who is asking, and the headers of the reply."""

import logging
from collections.abc import Callable
from contextlib import suppress
from math import ceil
from time import monotonic, thread_time
from typing import Any, cast

from django.core.exceptions import SuspiciousOperation
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.multipartparser import MultiPartParserError
from django.utils import timezone, translation
from django.utils.http import url_has_allowed_host_and_scheme

from symbayes.documents.writers.html import LANGUAGE_TAGS
from symbayes.errors import InputError, Stopped
from symbayes.web import people
from symbayes.web.access import Refusal, Request
from symbayes.web.layout import TRIAL
from symbayes.web.limits import MAX_BODY
from symbayes.web.models import Person
from symbayes.web.rendering import current_request, own_path, page, refreshing, set_cookie
from symbayes.web.sheets import PREFIX
from symbayes.web.startup import site
from symbayes.web.uploads import Unfit
from symbayes.web.worker import Busy
from symbayes.wording import LANGUAGES, phrase

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors "
)
HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
YEAR = 365 * 86400


class Gate:
    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
        self.respond = respond

    def __call__(self, request: Request) -> HttpResponse:
        started, cookie = thread_time(), f"lang-{site.cookie}"
        chosen = next((lang for lang in LANGUAGES if lang == request.COOKIES.get(cookie)), None)
        request.now, request.lang, request.chose_lang = timezone.now(), chosen or site.lang, bool(chosen)
        vars(request).update(person=None, frame_ancestors="'none'", visitor=())
        current_request.set(request)
        if "lang=" in request.META.get("QUERY_STRING", "") and request.GET.get("lang") in LANGUAGES:
            response = _switched(request, cookie)
        else:
            with translation.override(LANGUAGE_TAGS[request.lang].lower()):  # for Django's own messages about forms
                response = self.respond(request)
        for name, value in {**HEADERS, "Content-Security-Policy": POLICY + request.frame_ancestors}.items():
            response.setdefault(name, value)
        if not response.streaming:
            response["Content-Length"] = len(response.content)
        site.limiter.charge(vars(request)["visitor"], thread_time() - started)
        return response

    def process_view(self, request: Request, view: Any, _: object, arguments: dict[str, Any]) -> HttpResponse | None:
        try:
            return _admit(request, view, arguments)
        except (Refusal, DatabaseError) as error:
            return self.process_exception(request, error)

    def process_exception(self, request: Request, error: Exception) -> HttpResponse | None:
        """Turn an expected error into a page. Only staff are told which file or database is at fault."""
        staff = request.person and request.person.role != Person.STUDENT
        match error:
            case Refusal():
                return refused(request, error)
            case Unfit():
                return refused(request, Refusal(400, error.cause))
            case Busy():
                return refused(request, Refusal(503, phrase("web.busy"), 2))
            case DatabaseError():
                return self.process_exception(request, InputError(phrase("web.database", cause=error), site.root))
            case Stopped():
                logging.getLogger("django").error("%s", error.text(site.lang))
                return refused(request, Refusal(503, error.phrase if staff else phrase("web.unavailable")))
        return None


def _switched(request: Request, cookie: str) -> HttpResponse:
    query = request.GET.copy()
    lang = request.GET.get("lang", "")
    del query["lang"]
    here = own_path(request).partition("?")[0]
    response = HttpResponseRedirect(here + (f"?{query.urlencode()}" if query else ""), status=303)
    set_cookie(response, cookie, lang, YEAR)
    return response


def _admit(request: Request, view: Any, arguments: dict[str, Any]) -> HttpResponse | None:
    audience = getattr(view, "audience", "instructors")
    if audience == "students" and arguments.get("name", "").endswith(TRIAL):
        audience = "instructors"
    if request.method not in getattr(view, "methods", [request.method]):
        raise Refusal(405, phrase("web.not-found"))
    if audience != "anyone" and (audience == "library") == bool(site.root):
        raise Refusal(404, phrase("web.not-found"))
    if _length(request) > getattr(view, "max_body", MAX_BODY):
        raise Refusal(413, phrase("web.too-large"))
    if "%00" in request.get_full_path():
        raise Refusal(400, phrase("web.bad-request"))
    if getattr(view, "unlimited", False):
        return None
    if site.root:
        staff = audience in ("staff", "instructors")
        person = people.signed_in_staff(request) if staff else people.signed_in_student(request)
        request.person = cast(Person, person)
    _limit(request, view)
    if audience in ("anyone", "library"):
        return None
    if not request.person:
        if audience == "students":
            raise Refusal(403, phrase("web.use-link"))
        if request.method == "GET":
            return page(request, "sign-in", 200 if view.__name__ == "assignments" else 403, wrong=False)
        raise Refusal(403, phrase("web.signed-out"))
    if audience == "instructors" and request.person.role != Person.INSTRUCTOR:
        raise Refusal(403, phrase("web.instructors-only"))
    return None


def _limit(request: Request, view: Any) -> None:
    """Refuse a visitor who asks too fast. Students count one by one, since a campus may share an address."""
    person = request.person
    if person and person.role != Person.STUDENT:
        return
    # Previews are counted apart, so that they cannot use up submissions.
    who = person.pk if person else request.META["REMOTE_ADDR"]
    visitor = vars(request)["visitor"] = who, "preview" in view.__name__
    if wait := ceil(site.limiter.wait(visitor, monotonic())):
        raise Refusal(429, phrase("web.too-fast", seconds=wait), wait)


def _length(request: HttpRequest) -> int:
    length = request.META.get("CONTENT_LENGTH") or "0"
    return int(length) if length.isdecimal() else 0


def refused(request: Request, refusal: Refusal) -> HttpResponse:
    """Return the page of a refusal. It shows the text that was not kept, so that it can be copied."""
    typed = []
    with suppress(SuspiciousOperation, MultiPartParserError):
        sent = request.POST.items() if refusal.code != 413 else ()
        typed = [str(text) for name, text in sent if (name.startswith(PREFIX) or name == "source") and text]
    response = page(request, "refused", refusal.code, cause=refusal.cause, typed=typed, back=_form_page(request))
    if refusal.wait:
        response["Retry-After"] = refusal.wait
        if request.method == "GET":
            refreshing(request, response, refusal.wait)
    return response


def _form_page(request: Request) -> str:
    """Return the address of the page whose form was refused, if it is one of this site's."""
    address = request.headers.get("Referer", "")
    own = url_has_allowed_host_and_scheme(address, {request.headers.get("Host", "")})
    return address if own and request.method == "POST" else ""


def stale_form(request: Request, reason: str = "") -> HttpResponse:
    return refused(request, Refusal(403, phrase("web.stale-form")))


def bad_request(request: Request, exception: Exception) -> HttpResponse:
    return page(request, "refused", 400, cause=phrase("web.bad-request"), typed=[], back="")


def no_such_page(request: Request, exception: Exception) -> HttpResponse:
    return refused(request, Refusal(404, phrase("web.not-found")))


def fault(request: Request) -> HttpResponse:
    return refused(request, Refusal(500, phrase("web.fault")))
