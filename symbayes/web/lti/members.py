"""Who a platform's users are in the course.

A user is known by the platform's own id for them. A name or an address proves nothing, and in Moodle nor does a
student number, since users may edit all three. They only suggest a student of the roster.
"""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

import msgspec
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils import timezone

from symbayes.tables.headings import squeeze
from symbayes.tables.matching import Directory
from symbayes.web import people
from symbayes.web.hashers import digest
from symbayes.web.lti.calls import MEMBERS, Connector
from symbayes.web.lti.claims import Claims, Listed, Profile, role_of
from symbayes.web.lti.models import Account, Context, Member, Platform
from symbayes.web.models import Link, Person, log


class Roster:
    """The course's students, held against one platform's accounts. It is read only if someone is unknown."""

    def __init__(self, issuer: str) -> None:
        self.issuer = issuer

    @cached_property
    def students(self) -> dict[str, Person]:
        return {person.student.id: person for person in people.students(dropped=True)}

    @cached_property
    def taken(self) -> set[int]:
        return set(Account.objects.filter(issuer=self.issuer).values_list("student_id", flat=True))

    @cached_property
    def _directory(self) -> Directory:
        return Directory(person.student for person in self.students.values())

    @cached_property
    def _unmatched(self) -> dict[str, Person]:
        """Return the students who have no account yet, by all that might suggest them."""
        free = [(person, person.student) for person in self.students.values() if person.pk not in self.taken]
        return {squeeze(key): person for person, s in free for key in (s.name, s.login, s.email, s.id) if key}

    def numbered(self, number: str) -> Person | None:
        found = number if number in self.students else number and self._directory.find(number).student
        return self.students.get(found)

    def suggested(self, account: Account) -> Person | None:
        keys = (account.number, account.email, account.name)
        alike = (self._unmatched.get(squeeze(key)) for key in keys if squeeze(key))
        return self.numbered(account.number) or next((p for p in alike if p and p.pk not in self.taken), None)

    def match(self, account: Account, person: Person) -> bool:
        """Make the account that student's, unless another account of the platform is."""
        if person.pk in self.taken:
            return False
        self.taken.add(person.pk)
        account.student = person
        account.save(update_fields=["student"])
        return True

    def add(self, account: Account) -> None:
        """Enrol the account as a new student, under its number if nobody has that.

        Its address is left out, since a roster or a table of marks that is uploaded later would be matched by it.
        """
        number = account.number
        if not number or self.numbered(number):
            number = "lti-" + digest(f"{account.issuer} {account.subject}")[:10]
        while number in self.students:
            number += "+"
        person = Person.objects.create(number=number, name=account.name, password=make_password(None))
        Link.objects.create(key=people.new_key(), person=person)
        self.students[number] = person
        self.match(account, person)


def locked_roster(issuer: str) -> Roster:
    """Return the roster. Inside a transaction, only one server at a time may then match the platform's accounts."""
    list(Platform.objects.select_for_update().filter(issuer=issuer).order_by("pk"))
    return Roster(issuer)


def _account(issuer: str, profile: Profile, known: Account | None = None) -> Account:
    said = {"number": profile.number, "name": profile.name, "email": profile.email}
    account = known or Account.objects.get_or_create(said, issuer=issuer, subject=profile.subject)[0]
    if changed := {key: value for key, value in said.items() if value and value != getattr(account, key)}:
        vars(account).update(changed)
        account.save(update_fields=list(changed))
    return account


@transaction.atomic
def enrol(context: Context, profiles: Sequence[Profile]) -> list[Account]:
    """Take learners into the course. One who may be a student of the roster waits, unless their number is trusted."""
    platform = context.platform
    roster, accounts = locked_roster(platform.issuer), []
    found = Account.objects.filter(issuer=platform.issuer, subject__in=[profile.subject for profile in profiles])
    known = {account.subject: account for account in found.select_related("student")}
    for profile in profiles:
        accounts.append(account := _account(platform.issuer, profile, known.get(profile.subject)))
        if account.teaching:
            account.teaching = False
            account.save(update_fields=["teaching"])
        if not account.student and not account.unmatched:
            numbered = roster.numbered(account.number)
            if numbered and platform.trusts_numbers:
                roster.match(account, numbered)
            # Whoever is waiting goes on waiting: a change of name must not bring a second set of attempts.
            elif not roster.suggested(account) and not Member.objects.filter(account=account).exists():
                roster.add(account)
        if account.left and account.student:
            account.left, account.student.is_active = False, True
            account.save(update_fields=["left"])
            account.student.save(update_fields=["is_active"])
    Member.objects.bulk_create(
        [Member(context=context, account=account, seen=timezone.now()) for account in accounts],
        update_conflicts=True,
        update_fields=["seen"],
        unique_fields=["context", "account"],
    )
    return accounts


@transaction.atomic
def staff_account(context: Context, claims: Claims) -> Person:
    """Return a teacher's own account, in the least role that this launch proves. It is never an existing one.

    When a link is opened, Moodle calls a non-editing teacher an instructor too. It tells the two apart only in its
    roster and in Deep Linking, so an instructor needs the word of one of those.
    """
    locked_roster(context.platform.issuer)
    account = _account(context.platform.issuer, claims.profile)
    if not account.staff:
        username = f"lti-{people.new_key()[:10]}"
        account.staff = Person.objects.create(username=username, name=account.name, password=make_password(None))
        log(context.title, "account", username=username)
    proved = role_of(claims.roles) == Person.INSTRUCTOR and (claims.choosing or claims.sub in context.instructors)
    account.teaching, account.staff.role = True, Person.INSTRUCTOR if proved else Person.ASSISTANT
    account.save(update_fields=["staff", "teaching"])
    account.staff.save(update_fields=["role"])
    return account.staff


def waiting() -> list[Account]:
    members = Member.objects.filter(context__connected=True).values("account")
    return list(Account.objects.filter(student=None, pk__in=members).order_by("number", "pk"))


class _Page(msgspec.Struct):
    members: list[Listed]


BATCH = 100  # members in one transaction, which holds up students' answers while it lasts


def read_roster(context: Context, connector: Connector) -> None:
    """Bring the course's members into step with the platform's roster. Nothing changes unless every page arrives."""
    started = timezone.now()
    pages = connector.pages(MEMBERS, context.members_url, "application/vnd.ims.lti-nrps.v2.membershipcontainer+json")
    listed = [member for page in pages for member in msgspec.convert(page, _Page).members]
    active = [(role_of(member.roles), member.profile) for member in listed if member.status == "Active"]
    learners = {profile.subject: profile for role, profile in active if role == Person.STUDENT}
    accounts = Account.objects.filter(issuer=context.platform.issuer)
    teachers = set(accounts.filter(teaching=True).values_list("subject", flat=True))
    profiles = [profile for subject, profile in learners.items() if subject not in teachers]
    for start in range(0, len(profiles), BATCH):
        enrol(context, profiles[start : start + BATCH])
    # A course that has ended, or is hidden, may list nobody.
    if active:
        instructors = {profile.subject for role, profile in active if role == Person.INSTRUCTOR}
        Context.objects.filter(pk=context.pk).update(instructors=sorted(instructors))
        demoted = accounts.filter(subject__in=set(context.instructors) - instructors)
        Person.objects.filter(pk__in=demoted.values("staff")).update(role=Person.ASSISTANT)
    if learners:
        _drop_absent(context, started)


@transaction.atomic
def _drop_absent(context: Context, since: datetime) -> None:
    """Drop those who are no longer in any connected course. Their work is kept, and counts again if they return."""
    for member in Member.objects.filter(context=context, seen__lt=since).select_related("account__student"):
        member.delete()
        account, student = member.account, member.account.student
        elsewhere = Member.objects.filter(account__student=student, context__connected=True)
        if student and student.is_active and not elsewhere.exists():
            people.drop([student.student.id])
            Account.objects.filter(pk=account.pk).update(left=True)
            log(context.title, "lti-left", "", student.student.id)
