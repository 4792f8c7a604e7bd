"""Who is asking, and whether they may."""

from hmac import compare_digest
from math import ceil
from time import monotonic
from typing import Literal

from flask import request
from werkzeug import Response

from symbayes.web.site import Refusal, Visit, visit
from symbayes.web.store import digest
from symbayes.wording import phrase

Role = Literal["student", "staff"]


def admit() -> None:
    """Runs before every page. A student's cookie holds the key of their link, so reissuing it signs them out."""
    now = visit()
    if watch := now.site.watch:
        now.room = watch.current()
        _identify(now)
    if not now.staff:
        _limit(now)
    # Browsers say where a request comes from; older ones are held to the form's token alone.
    if request.method == "POST" and request.headers.get("Sec-Fetch-Site") not in (None, "same-origin", "none"):
        raise Refusal(403, phrase("web.stale-form"))


def _identify(now: Visit) -> None:
    room = now.room
    if request.blueprint == "staff":
        key = held("staff")
        now.staff = bool(key) and room.store.in_session(key, now.now)
    else:
        now.lang = room.rules.language
        key = request.args.get("key", "") if request.endpoint == "student.enter" else held("student")
        student = room.store.holder(key)
        now.student = student if student and student in room.folder.students else ""
    if now.staff or now.student:
        now.token = digest(f"form/{key}")


def _limit(now: Visit) -> None:
    """Students are counted one by one, since a campus may share an address. Previews cannot use up submissions."""
    typing = (request.endpoint or "").endswith("preview")
    now.visitor = now.student, now.student or request.remote_addr, typing
    if wait := ceil(now.site.limiter.wait(now.visitor, monotonic())):
        raise Refusal(429, phrase("web.too-fast", seconds=wait), wait)


def require_token() -> None:
    sent = request.form.get("token", "").encode()
    if request.method == "POST" and not compare_digest(sent, visit().token.encode()):
        raise Refusal(403, phrase("web.stale-form"))


def require_student() -> None:
    if not visit().student:
        raise Refusal(403, phrase("web.use-link"))
    require_token()


def _cookie(role: Role) -> str:
    """Cookies know no ports, and two classes may be served from one computer."""
    return f"{role}-{digest('cookie/' + visit().room.folder.secret)[:12]}"


def held(role: Role) -> str:
    return request.cookies.get(_cookie(role), "")


def holding(response: Response, role: Role, key: str) -> Response:
    """The response, which leaves the browser with this key; with none, if it is empty."""
    response.set_cookie(
        _cookie(role),
        key,
        max_age=None if key else 0,
        path=request.script_root or "/",
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response
