"""Staff's accounts. Nothing is mailed: an instructor passes on an invitation, with which its holder sets a password."""

from django.contrib import auth
from django.contrib.auth.hashers import make_password
from django.contrib.auth.tokens import default_token_generator as tokens
from django.http import HttpResponse

from symbayes.web import people
from symbayes.web.access import Refusal, Request, not_found, page_for
from symbayes.web.forms import AccountForm, PasswordForm, TitleForm
from symbayes.web.models import Course, Person, log
from symbayes.web.rendering import course, go, page, public_address, tell
from symbayes.web.startup import site
from symbayes.wording import phrase


@page_for("anyone", "GET POST")
def sign_in(request: Request) -> HttpResponse:
    if not site.root:
        not_found()
    if request.method != "POST":
        return go("assignments")
    username = request.POST.get("username", "").strip().lower().replace("\0", "") or people.OWNER
    person = auth.authenticate(request, username=username, password=request.POST.get("secret", "").strip())
    if not isinstance(person, Person):
        return page(request, "sign-in", 403, wrong=True)
    people.sign_in(request, person)
    return go("assignments")


@page_for("staff", "POST")
def sign_out(request: Request) -> HttpResponse:
    auth.logout(request)
    return go("assignments")


@page_for("staff", "GET POST")
def password(request: Request) -> HttpResponse:
    return _choose_password(request, request.person)


@page_for("anyone", "GET POST")
def invitation(request: Request, pk: int) -> HttpResponse:
    person = site.root and Person.objects.filter(pk=pk, is_active=True).exclude(role=Person.STUDENT).first()
    if not (person and tokens.check_token(person, request.GET.get("key"))):
        raise Refusal(403, phrase("web.bad-invitation"))
    return _choose_password(request, person)


def _choose_password(request: Request, person: Person) -> HttpResponse:
    form = PasswordForm(request.POST or None)
    if not form.is_valid():
        return page(request, "password", 400 if form.is_bound else 200, form=form, account=person)
    person.set_password(form.cleaned_data["password"])
    person.save(update_fields=["password"])
    people.sign_in(request, person)
    log(person.label, "password")
    tell(request, phrase("web.password-set", username=person.username))
    return go("assignments")


@page_for("instructors", "GET POST")
def accounts(request: Request) -> HttpResponse:
    title = TitleForm(request.POST if "course" in request.POST else None, initial={"course": course().title})
    form = AccountForm(request.POST if "username" in request.POST else None)
    if title.is_valid():
        Course.objects.update(title=title.cleaned_data["course"])
        log(request.person.label, "titled", title=title.cleaned_data["course"])
        return go("accounts")
    if form.is_valid():
        person = Person.objects.create(**form.cleaned_data, password=make_password(None))
        log(request.person.label, "account", username=person.username)
        return go("accounts")
    staff = Person.objects.exclude(role=Person.STUDENT).filter(is_active=True).order_by("pk")
    address = f"{public_address(request)}/staff/invitation"
    links = {p.pk: f"{address}/{p.pk}?key={tokens.make_token(p)}" for p in staff if not p.has_usable_password()}
    status = 400 if request.method == "POST" else 200
    return page(request, "accounts", status, form=form, title=title, members=staff, links=links, owner=people.OWNER)


@page_for("instructors", "POST")
def account(request: Request, pk: int) -> HttpResponse:
    """Close an account, or take its password away so that it gets a new invitation. Either signs its holder out."""
    others = Person.objects.exclude(role=Person.STUDENT).exclude(pk=request.person.pk).exclude(username=people.OWNER)
    person = others.filter(pk=pk, is_active=True).first() or not_found()
    closing = "close" in request.POST
    log(request.person.label, "account-closed" if closing else "account-reset", username=person.username)
    person.set_unusable_password()
    if closing:
        person.is_active, person.name, person.username = False, person.label, None
    person.save()
    return go("accounts")
