"""Letting the site work inside a platform's frame, for a browser that came by a launch.

A login sets two cookies: an ordinary one, and one that is partitioned by the site in the address bar. Where only the
second comes back, the page is in another site's frame, and all of the site's cookies are partitioned likewise. A
browser that blocks third-party cookies allows those, and sends them under no other site.
"""

from collections.abc import Callable
from contextlib import suppress
from http.cookies import Morsel
from typing import Any

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse

from symbayes.web.access import Request
from symbayes.web.lti.models import registered
from symbayes.web.rendering import set_cookie
from symbayes.web.startup import site


def _probes() -> tuple[str, str]:
    return f"lti-{site.cookie}", f"lti-framed-{site.cookie}"


def has_cookies(request: HttpRequest) -> bool:
    return any(name in request.COOKIES for name in _probes())


def try_cookies(response: HttpResponse) -> None:
    for name in _probes():
        set_cookie(response, name, "1")
    _partition(response.cookies[_probes()[1]])


def _partition(cookie: Morsel[str]) -> None:
    """Mark a cookie as partitioned. Python knows that attribute only from 3.14."""
    cookie.update({"secure": "True", "samesite": "None; Partitioned"})


class Framing:
    """Partitions cookies and allows frames. It is the outermost middleware, so that it sees every cookie."""

    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
        self.respond = respond

    def __call__(self, request: Request) -> HttpResponse:
        response = self.respond(request)
        ordinary, partitioned = _probes()
        if partitioned in request.COOKIES and ordinary not in request.COOKIES:
            for name, cookie in response.cookies.items():
                if name != ordinary:
                    _partition(cookie)
        return response

    def process_view(self, request: Request, view: Any, *_: object) -> None:
        if site.root and has_cookies(request) and view.__name__ != "asset":
            with suppress(DatabaseError):
                origins = {origin for own in registered().values_list("origins", flat=True) for origin in own}
                request.frame_ancestors = " ".join(["'self'", *sorted(origins)]) if origins else "'none'"
