"""The roster, students' links, staff's accounts, and signing in."""

import secrets
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import NamedTuple

from django.contrib import auth
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.http import HttpRequest
from django.middleware.csrf import rotate_token
from django.utils import timezone
from msgspec import to_builtins

from symbayes.course.enrolment import enrol
from symbayes.tables.records import Student
from symbayes.web import queries
from symbayes.web.models import Link, Person

OWNER = "instructor"  # the account whose password is the staff secret
STAFF_SESSION = timedelta(hours=12)


class Changes(NamedTuple):
    """A roster held against the course. ``listed`` has its students under the ids that the course knows."""

    listed: list[Student]
    added: list[Student]
    changed: list[Student]
    absent: list[Student]


class Enrolled(NamedTuple):
    pk: int
    number: str
    name: str


def new_key() -> str:
    """Return 128 random bits, with no sign that a spreadsheet or a mail program would touch."""
    return secrets.token_hex(16)


def students(dropped: bool = False) -> list[Person]:
    """Return the students in the order of enrolment; with ``dropped``, those who left too."""
    found = Person.objects.filter(role=Person.STUDENT).order_by("pk")
    return list(found if dropped else found.filter(is_active=True))


def roster() -> list[Student]:
    return [person.student for person in students()]


def enrolled() -> list[Enrolled]:
    """Return what a table of the class shows of ``students``, which is far quicker to read."""
    found = Person.objects.filter(role=Person.STUDENT, is_active=True).order_by("pk")
    return list(map(Enrolled._make, found.values_list(*Enrolled._fields)))


def matching(words: Sequence[str]) -> set[int]:
    """Return the primary keys of the students in whose rows of the roster all these words stand."""
    rows = Person.objects.filter(role=Person.STUDENT).values_list("pk", "number", "name", "details")
    texts = ((pk, " ".join([number, name, *details.values()]).casefold()) for pk, number, name, details in rows)
    return {pk for pk, text in texts if all(word.casefold() in text for word in words)}


def compare(roster: Sequence[Student]) -> Changes:
    people = {person.student.id: person for person in students(dropped=True)}
    listed = enrol({number: person.student for number, person in people.items()}, roster)
    active = {number: person.student for number, person in people.items() if person.is_active}
    numbers = {student.id for student in listed}
    return Changes(
        listed,
        [student for student in listed if student.id not in active],
        [student for student in listed if active.get(student.id, student) != student],
        [student for number, student in active.items() if number not in numbers],
    )


@transaction.atomic
def admit(roster: Sequence[Student], update: bool = True) -> Changes:
    """Add students, each with a link. With ``update``, known ones take the new details, and dropped ones come back."""
    changes = compare(roster)
    known = {person.number: person for person in students(dropped=True)}
    fresh = []
    for student in (*changes.added, *changes.changed):
        details = {key: value for key, value in to_builtins(student).items() if key not in ("id", "name")}
        if student.id not in known:
            fresh.append(Person(number=student.id, name=student.name, details=details, password=make_password(None)))
        elif update:
            Person.objects.filter(number=student.id).update(name=student.name, details=details, is_active=True)
    Link.objects.bulk_create(Link(key=new_key(), person=person) for person in Person.objects.bulk_create(fresh))
    return changes


def drop(numbers: Iterable[str]) -> None:
    """Drop students. Their work is kept, and counts again if they are added again."""
    for number in numbers:
        Person.objects.filter(number=number).update(is_active=False)


def link_keys(people: Sequence[Person] | None = None) -> dict[int, str]:
    """Return each student's newest key, by their primary key."""
    links = Link.objects.all() if people is None else Link.objects.filter(person__in=people)
    return dict(links.order_by("pk").values_list("person_id", "key"))


@transaction.atomic
def replace_link(person: Person) -> None:
    """End the student's links and sessions, and make a new link."""
    Link.objects.filter(person=person).delete()
    Link.objects.create(key=new_key(), person=person)
    person.set_unusable_password()
    person.save(update_fields=["password"])


@transaction.atomic
def make_secret(again: bool) -> str | None:
    """Return a new staff secret, if there is none yet or one is wanted ``again``. That signs all staff out."""
    from django.contrib.sessions.models import Session

    owner, new = Person.objects.get_or_create(username=OWNER, defaults={"role": Person.INSTRUCTOR})
    if not (new or again):
        return None
    secret = new_key()
    owner.password, owner.is_active = make_password(secret, hasher="secret"), True
    owner.save()
    staff = [session.pk for session in Session.objects.all() if auth.SESSION_KEY in session.get_decoded()]
    Session.objects.filter(pk__in=staff).delete()
    return secret


def sign_in(request: HttpRequest, person: Person) -> None:
    """Start a session. A browser may be signed in as one student and one member of staff at once."""
    if person.role == Person.STUDENT:
        if request.session.get("student") != (held := [person.pk, person.password]):
            request.session.cycle_key()
            rotate_token(request)
            request.session["student"] = held
    else:
        auth.login(request, person, "django.contrib.auth.backends.ModelBackend")
        request.session["staff-until"] = (timezone.now() + STAFF_SESSION).timestamp()


def signed_in_student(request: HttpRequest) -> Person | None:
    if not (held := request.session.get("student")):
        return None
    person = queries.person(held[0])
    return person if person and person.is_active and person.password == held[1] else None


def signed_in_staff(request: HttpRequest) -> Person | None:
    if request.session.get("staff-until", 0) <= timezone.now().timestamp():
        return None
    user = auth.get_user(request)
    return user if isinstance(user, Person) else None
