"""Staff's pages: platforms, their courses, students who wait to be matched, and marks that have not arrived."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Count
from django.forms.models import model_to_dict
from django.http import HttpResponse

from symbayes.web import people
from symbayes.web.access import Request, not_found, page_for
from symbayes.web.lti import marks, members, tasks
from symbayes.web.lti.calls import replace_tool_key, tool_key
from symbayes.web.lti.forms import PlatformForm
from symbayes.web.lti.models import Account, Column, Context, Delivery, Platform
from symbayes.web.lti.registration import INVITATION_LIFE
from symbayes.web.lti.views.pages import page
from symbayes.web.models import Person, log
from symbayes.web.rendering import go, public_address, tell
from symbayes.web.rooms import Room, all_rooms
from symbayes.wording import phrase

MOST_SHOWN = 500  # rows of one table


@page_for("instructors", "GET POST")
def platforms(request: Request) -> HttpResponse:
    """List the platforms and their courses. A POST replaces the site's key."""
    if request.method == "POST":
        replace_tool_key()
        log(request.person.label, "lti-key")
        tell(request, phrase("web.logged-lti-key"))
        return go("platforms")
    contexts = Context.objects.select_related("platform").annotate(learners=Count("member")).order_by("-pk")
    return page(
        request,
        "platforms",
        platforms=Platform.objects.order_by("pk"),
        contexts=contexts,
        waiting=len(members.waiting()),
        failing=marks.failing(),
        address=public_address(request),
        oldest=request.now - INVITATION_LIFE,
    )


@page_for("instructors", "GET POST")
def platform(request: Request, pk: int = 0) -> HttpResponse:
    """Add a platform, change it or remove it. Saving one that is not registered yet makes a new invitation."""
    row = (Platform.objects.filter(pk=pk).first() or not_found()) if pk else Platform()
    if pk and "remove" in request.POST:
        log(request.person.label, "lti-removed", platform=row.origins[0])
        _sign_out(Context.objects.filter(platform=row))
        row.delete()
        return go("platforms")
    initial = model_to_dict(row) | {"addresses": " ".join(row.origins or [])}
    form = PlatformForm(request.POST or None, initial=initial)
    if not form.is_valid():
        status = 400 if form.is_bound else 200
        return page(request, "platform", status, form=form, row=row, address=public_address(request))
    tool_key()
    vars(row).update(form.cleaned_data, added=request.now)
    row.invitation = "" if row.client_id else people.new_key()
    row.save()
    log(request.person.label, "lti-saved", platform=row.origins[0])
    for context in Context.objects.filter(platform=row, connected=True):
        tasks.read_soon(context)
    return go("platforms")


def _sign_out(contexts: Iterable[Context]) -> None:
    """End the sessions that began with a launch from these courses."""
    pks = {context.pk for context in contexts}
    for session in Session.objects.all():
        if session.get_decoded().get("lti") in pks:
            session.delete()


@page_for("instructors", "POST")
def platform_course(request: Request, pk: int) -> HttpResponse:
    context = Context.objects.filter(pk=pk).first() or not_found()
    if "remove" in request.POST:
        log(request.person.label, "lti-disconnected", title=context.title)
        _sign_out([context])
        context.delete()
        return go("platforms")
    if not context.connected:
        Context.objects.filter(pk=pk).update(connected=True)
        log(request.person.label, "lti-connected", title=context.title)
    tasks.read_soon(context)
    tell(request, phrase("lti.reading"))
    return go("platforms")


@page_for("instructors", "GET POST")
def matches(request: Request) -> HttpResponse:
    waiting = members.waiting()
    if request.method == "POST":
        if "undo" in request.POST:
            _unmatch(request, request.POST.get("undo", "").replace("\0", "").strip())
        for issuer in {account.issuer for account in waiting}:
            _match(request, issuer)
        tasks.queue_marks()
        return go("matches")
    rosters = {account.issuer: members.Roster(account.issuer) for account in waiting}
    rows: list[tuple[Account, Person | None, bool]] = []
    shown = [(account, rosters[account.issuer].suggested(account)) for account in waiting]
    wanted = [person for _, person in shown]
    for account, person in shown[:MOST_SHOWN]:
        contested = person and (person.pk in rosters[account.issuer].taken or wanted.count(person) > 1)
        rows.append((account, person, bool(contested or account.unmatched)))
    return page(request, "matches", rows=rows, count=len(waiting))


@transaction.atomic
def _match(request: Request, issuer: str) -> None:
    roster = members.locked_roster(issuer)
    for account in (account for account in members.waiting() if account.issuer == issuer):
        number, name = request.POST.get(f"student-{account.pk}", "").strip(), account.name or account.subject
        if f"new-{account.pk}" in request.POST:
            roster.add(account)
        elif number and not ((person := roster.numbered(number)) and roster.match(account, person)):
            tell(request, phrase("lti.cannot-match", account=name, number=number))
        if account.student:
            log(request.person.label, "lti-matched", "", account.student.student.id, account=name)


@transaction.atomic
def _unmatch(request: Request, number: str) -> None:
    """Undo a match. The student is signed out everywhere, and the account waits to be matched again."""
    person = Person.objects.filter(number=number).first()
    if not (person and Account.objects.filter(student=person).update(student=None, unmatched=True, left=False)):
        tell(request, phrase("lti.not-matched", number=number))
        return
    person.set_unusable_password()
    person.save(update_fields=["password"])
    log(request.person.label, "lti-unmatched", "", number)


class Line(NamedTuple):
    """An assignment in one of the platforms' courses. With no ``column``, its marks have nowhere to go."""

    context: Context
    room: Room
    column: Column | None
    arrived: int
    owed: list[marks.Owed]


def _lines() -> Iterator[Line]:
    rooms = all_rooms(faults=[])
    for context in Context.objects.filter(connected=True).order_by("pk"):
        for room in rooms:
            columns = Column.objects.filter(context=context, assignment_id=room.pk)
            if not columns:
                yield Line(context, room, None, 0, [])
            for column in columns:
                owed = list(marks.owed(column))
                sent = Delivery.objects.filter(column=column).exclude(sent__in=("", marks.Mark().text))
                arrived = set(sent.values_list("account_id", flat=True)) - {item.account.pk for item in owed}
                yield Line(context, room, column, len(arrived), owed)


@page_for("staff", "GET POST")
def deliveries(request: Request) -> HttpResponse:
    if request.method == "POST":
        Delivery.objects.filter(failures__gt=0).update(not_before=request.now)
        tasks.queue_marks()
        tell(request, phrase("lti.retrying"))
        return go("deliveries")
    lines = list(_lines())
    owed: list[Any] = [(line.room, item) for line in lines for item in line.owed]
    owed.sort(key=lambda pair: bool(pair[1].held))
    matched = Account.objects.filter(member__context__connected=True, student__isnull=False).values("student")
    outside = Person.objects.filter(role=Person.STUDENT, is_active=True).exclude(pk__in=matched)
    return page(
        request,
        "deliveries",
        lines=lines,
        owed=owed[:MOST_SHOWN],
        count=len(owed),
        outside=list(outside.order_by("pk").values_list("number", flat=True)) if lines else [],
    )
