"""The queries that every submission makes. They are written out, since building one costs more than running it.

This module is also Django's session engine.
"""

from datetime import datetime

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db import IntegrityError, connection
from django.utils import timezone

from symbayes.web.models import Assignment, Event, Person


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, object]:
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        query = "SELECT session_key, session_data FROM django_session WHERE session_key = %s AND expire_date > %s"
        for session in Session.objects.raw(query, [self.session_key, now]):
            return self.decode(session.session_data)
        return super().load()  # which forgets a key that has no session


def person(pk: int) -> Person | None:
    return next(iter(Person.objects.raw("SELECT * FROM web_person WHERE id = %s", [pk])), None)


def published_assignment(name: str) -> Assignment | None:
    query = "SELECT id, name, identity FROM web_assignment WHERE name = %s AND published AND identity <> ''"
    return next(iter(Assignment.objects.raw(query, [name])), None)


def events_since(assignment: int, person: int, number: int) -> list[Event]:
    query = "SELECT * FROM web_event WHERE assignment_id = %s AND person_id = %s AND number >= %s ORDER BY number"
    return list(Event.objects.raw(query, [assignment, person, number]))


def insert_event(time: datetime, **columns: object) -> bool:
    """Store an event, unless another has taken its number.

    Django's own INSERT returns the new key. SQLite would then stay locked against every other writer until this
    thread had its next turn in the interpreter.
    """
    columns["time"] = connection.ops.adapt_datetimefield_value(time)
    query = f"INSERT INTO web_event ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
    try:
        with connection.cursor() as cursor:
            cursor.execute(query, list(columns.values()))  # type: ignore[arg-type]
    except IntegrityError:
        return False
    return True
