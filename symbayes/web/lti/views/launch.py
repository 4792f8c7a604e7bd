"""The addresses that platforms use, and the way from a launch into the course."""

import re
from collections.abc import Callable
from functools import wraps
from secrets import token_hex
from urllib.parse import urlencode

from django.contrib import auth
from django.core.signing import Signer
from django.db import transaction
from django.http import HttpResponse, HttpResponseRedirect, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt
from pylti1p3.registration import Registration

from symbayes.web import people
from symbayes.web.access import Refusal, Request, not_found, page_for
from symbayes.web.lti import framing, launches, marks, members, registration, tasks
from symbayes.web.lti.calls import Failed, tool_key
from symbayes.web.lti.claims import Claims, plain, role_of
from symbayes.web.lti.models import Account, Context, Launch, Platform, registered
from symbayes.web.lti.views.pages import handing_back, page
from symbayes.web.models import Link, Person, log
from symbayes.web.rendering import course, go, public_address, set_cookie, speak, tell, url
from symbayes.web.rooms import issued_rows, room_of
from symbayes.web.startup import site
from symbayes.wording import phrase

View = Callable[[Request], HttpResponse]
_HINTS = ("login_hint", "lti_message_hint")
MAX_LOGIN = 8000  # characters in a login's parameters


def _for_platforms(view: View) -> View:
    """Guard a page that exists only once a platform is added. Any site may frame a refusal, which has no buttons.

    The limit on rate is not applied, as a class may launch at once from one address. A request that no platform
    has signed costs little, and writes nothing.
    """

    @wraps(view)
    def guarded(request: Request) -> HttpResponse:
        if not (site.root and Platform.objects.exists()):
            not_found()
        speak(request, course().language)
        try:
            return view(request)
        except Refusal:
            request.frame_ancestors = "*"
            raise

    vars(guarded)["unlimited"] = True
    return guarded


@page_for("anyone")
@_for_platforms
def lti_jwks(request: Request) -> HttpResponse:
    return JsonResponse({"keys": [Registration.get_jwk(tool_key().public)]})


@page_for("anyone")
@_for_platforms
def lti_register(request: Request) -> HttpResponse:
    """Register with a platform. The key that an instructor handed out works once, for the platform that they named."""
    invited = Platform.objects.exclude(invitation="").filter(added__gt=request.now - registration.INVITATION_LIFE)
    if not (platform := invited.filter(invitation=request.GET.get("key", "")).first()):
        raise Refusal(403, phrase("lti.bad-invitation"))
    if not (configuration := request.GET.get("openid_configuration")):
        raise Refusal(400, phrase("lti.paste-it"))
    name = f"{course().title} (symbayes)" if course().title else "symbayes"
    try:
        token = request.GET.get("registration_token", "")
        registration.register(platform, configuration, token, public_address(request), name)
    except Failed as failure:
        raise Refusal(502, phrase("lti.not-registered", cause=failure.cause)) from None
    log(platform.origins[0], "lti-registered", platform=platform.origins[0])
    return handing_back(request, platform, "registered")


@csrf_exempt
@page_for("anyone", "GET POST")
@_for_platforms
def lti_login(request: Request) -> HttpResponse:
    """Begin a launch. Cookies are tried before the platform is asked, since Moodle answers each login only once."""
    sent = request.POST or request.GET
    asked = {name: str(sent[name]) for name in ("iss", "client_id", *_HINTS) if sent.get(name)}
    issuer, client = plain(asked.get("iss"), 255), plain(asked.get("client_id"), 255)
    found = list(registered().filter(issuer=issuer, **({"client_id": client} if client else {})))
    if len(found) != 1:
        raise Refusal(403, phrase("lti.unregistered", issuer=issuer or "?", client=client or "?"))
    if "login_hint" not in asked or len(again := f"{url('lti_login')}?{urlencode(asked)}") > MAX_LOGIN:
        raise Refusal(400, phrase("lti.incomplete", cause="login_hint"))
    if "tried" not in sent:
        framing.try_cookies(response := HttpResponseRedirect(f"{again}&tried=1", status=303))
        return response
    if not framing.has_cookies(request):
        request.frame_ancestors = " ".join(found[0].origins)
        return page(request, "new-window", address=again)
    nonce, hints = people.new_key(), {name: asked[name] for name in _HINTS if name in asked}
    address = launches.login_address(found[0], nonce, f"{public_address(request)}/lti/launch", hints)
    response = HttpResponseRedirect(address, status=303)
    set_cookie(response, f"launch-{nonce}", _proof(nonce), launches.LAUNCH_LIFE.seconds)
    return response


def _proof(nonce: str) -> str:
    """Return what only the browser that began a login holds, so that a launch is of no use in any other."""
    return Signer(salt="lti.browser").signature(nonce)


@csrf_exempt
@page_for("anyone", "GET POST")
@_for_platforms
def lti_launch(request: Request) -> HttpResponse:
    """Accept a launch, and go on at an address of our own, since another site's form brings no ordinary cookie."""
    if "error" in request.POST:
        raise Refusal(403, phrase("lti.platform-error", error=re.sub(r"\W", "", request.POST.get("error", ""))[:40]))
    if request.method != "POST":
        raise Refusal(400, phrase("lti.not-a-launch"))
    launch = launches.accept(request.POST.get("state", ""), request.POST.get("id_token", ""))
    return HttpResponseRedirect(f"{url('lti_enter')}?launch={launch.nonce}", status=303)


@page_for("anyone", "GET POST")
@_for_platforms
def lti_enter(request: Request) -> HttpResponse:
    """Sign the user in, once. Until they can be let in, reloading the page tries again."""
    nonce = request.GET.get("launch", "")
    fresh = Launch.objects.filter(nonce=nonce, time__gt=request.now - launches.LAUNCH_LIFE)
    if not (launch := fresh.select_related("platform").first()):
        raise Refusal(403, phrase("lti.expired"))
    if launch.entered:
        raise Refusal(403, phrase("lti.replayed"))
    if not constant_time_compare(request.COOKIES.get(f"launch-{nonce}", ""), _proof(nonce)):
        raise Refusal(403, phrase("lti.other-browser"))
    claims = launches.claims_of(launch)
    role = role_of(claims.roles)
    if not role or (claims.choosing and role == Person.STUDENT):
        raise Refusal(403, phrase("lti.teachers-only" if claims.choosing else "lti.no-role"))
    context = _context(launch.platform, claims, role)
    if not context.connected:
        return page(request, "unconnected", 403, context=context, address=f"{public_address(request)}/staff/platforms")
    if claims.grades and claims.grades.lineitem:
        marks.keep_column(context, claims.grades.lineitem, claims.assignment)
    tasks.keep_going()
    if role == Person.STUDENT:
        account = members.enrol(context, [claims.profile])[0]
        if not (person := account.student or _proved(request, account)):
            return page(request, "unmatched", 403, wrong=request.method == "POST")
    else:
        person = members.staff_account(context, claims)
    if not person.is_active:
        raise Refusal(403, phrase("lti.dropped"))
    if not fresh.filter(entered=False).update(entered=True):
        raise Refusal(403, phrase("lti.replayed"))
    if role == Person.STUDENT and auth.SESSION_KEY in request.session:
        auth.logout(request)
    people.sign_in(request, person)
    request.session["lti"] = context.pk
    response = go("lti_choose", nonce) if claims.choosing else _destination(request, person, claims.assignment)
    set_cookie(response, f"launch-{nonce}", "", 0)
    return response


def _context(platform: Platform, claims: Claims, role: str) -> Context:
    """Return the platform's course. A teacher's launch from a new one asks to connect it; a learner's is refused."""
    which = {"platform": platform, "deployment": claims.deployment, "key": claims.course.id}
    if role == Person.STUDENT and not Context.objects.filter(**which, connected=True).exists():
        raise Refusal(403, phrase("lti.not-connected"))
    title = plain(claims.course.title or claims.course.label or claims.course.id)
    new = {"title": title, "asked_by": claims.profile.name, "code": token_hex(3).upper()}
    context = Context.objects.get_or_create(new, **which)[0]
    said = {
        "title": title,
        "members_url": claims.roster and claims.roster.context_memberships_url,
        "columns_url": claims.grades and claims.grades.lineitems,
    }
    if changed := {key: value for key, value in said.items() if value and value != getattr(context, key)}:
        vars(context).update(changed)
        context.save(update_fields=list(changed))
        if context.connected:
            tasks.read_soon(context)
    return context


@transaction.atomic
def _proved(request: Request, account: Account) -> Person | None:
    """Match the account with the student whose private link was pasted, and return that student."""
    key = re.search(r"\b[0-9a-f]{32}\b", request.POST.get("link", ""))
    link = key and Link.objects.filter(key=key[0], person__is_active=True).first()
    if not (link and members.locked_roster(account.issuer).match(account, link.person)):
        return None
    log(link.person.label, "lti-matched", "", link.person.student.id, account=account.name or account.subject)
    return link.person


def _destination(request: Request, person: Person, name: str) -> HttpResponse:
    row = issued_rows().filter(name=name).first()
    if person.role != Person.STUDENT:
        if name and not row:
            tell(request, phrase("lti.no-assignment", name=name))
        if person.role == Person.INSTRUCTOR and (members.waiting() or marks.failing()):
            tell(request, phrase("lti.needs-you"))
        return go("progress", name) if row else go("assignments")
    if name and not (row and row.published and room_of(row).opened(request.now)):
        return go("lti_unopened", name.replace("/", "-"))
    return go("assignment", name) if row and not room_of(row).is_exam else go("home")


@page_for("students")
def lti_unopened(request: Request, assignment: str) -> HttpResponse:
    """Say that an assignment is not open, or lead to it once it is, so that a student may wait here and reload."""
    speak(request, course().language)
    row = issued_rows().filter(name=assignment, published=True).first()
    if row and room_of(row).opened(request.now):
        return _destination(request, request.person, assignment)
    return page(request, "unopened")
