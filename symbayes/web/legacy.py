"""Taking over the records of a class that was served alone, by this release or by one with a database of format 1."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from shutil import copytree
from typing import Any

from symbayes.errors import InputError
from symbayes.tables.deadlines import deadline_of, read_extensions
from symbayes.web import people
from symbayes.web.events import Action, Answered, Opened, Score, Summary, Tally, encoded, kind_of
from symbayes.web.hashers import SecretHasher
from symbayes.web.layout import LONE, Layout
from symbayes.web.models import Assignment, Event, Link, LogEntry, Person, Seen, Upload
from symbayes.web.rooms import Room
from symbayes.web.startup import site
from symbayes.wording import phrase

FORMAT = 1


def take_over(room: Room, row: Assignment) -> None:
    """Copy in the records of the class's own site, if it had one. The caller holds a transaction."""
    own = Layout(room.path)
    if own.has_records and not site.lone:
        _take_lone_course(room, row, own)
    elif (path := own.staff / "site.sqlite").is_file():
        try:
            with closing(sqlite3.connect(path, timeout=30)) as db:
                _take_format_1(room, db, path)
        except sqlite3.DatabaseError as error:
            raise InputError(phrase("web.database", cause=error), path) from None


def _take_format_1(room: Room, db: sqlite3.Connection, path: Path) -> None:
    if (found := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        raise InputError(phrase("course.newer-format", found=found, known=FORMAT), path)
    if not found:
        return
    identity, secret = db.execute("SELECT class, staff_secret FROM site").fetchone()
    if identity != room.identity:
        raise InputError(phrase("web.other-class"), path)
    if secret and site.lone:
        password = f"{SecretHasher.algorithm}${secret}"
        Person.objects.get_or_create(username=people.OWNER, defaults={"role": Person.INSTRUCTOR, "password": password})
    everyone = _by_number(room)
    links = [Link(key=key, person=everyone[who]) for who, key in db.execute("SELECT * FROM links") if who in everyone]
    Link.objects.bulk_create(links, ignore_conflicts=True)
    turns = defaultdict[str, list[Any]](list)
    query = (
        "SELECT student, time, exercise, answers, marks, number FROM turns "
        "UNION ALL SELECT student, time, exercise, answers, NULL, 0 FROM late ORDER BY time, number"
    )
    for student, *turn in db.execute(query):
        turns[student].append(turn)
    extensions = read_extensions(room.folder.extensions, list(room.folder.students.values()), room.rules.zone)
    for student in turns.keys() & everyone.keys():
        Event.objects.bulk_create(_events(room, everyone[student], turns[student], extensions))
    LogEntry.objects.bulk_create(
        LogEntry(
            time=datetime.fromisoformat(time),
            action=action,
            assignment=room.name,
            student=who,
            details=json.loads(said),
        )
        for time, action, who, said in db.execute("SELECT * FROM log ORDER BY rowid")
    )


def _by_number(room: Room) -> dict[str, Person]:
    return {str(person.number): person for person in people.students(True) if person.number in room.folder.students}


def _events(room: Room, person: Person, turns: list[Any], extensions: dict[str, datetime]) -> Iterator[Event]:
    """Yield a student's old submissions as events. They have no edition, so a regrade will list the marks that move."""
    student, tallies = person.student.id, {}
    due, own = (deadline_of(student, room.rules.deadline, given) for given in ({}, extensions))
    keys = {part: key for n in room.places.values() for part, key in room.variant(student, n).keys.items()}
    for number, (stored, exercise, typed, marks, _) in enumerate(turns):
        time, answers = datetime.fromisoformat(stored), json.loads(typed)
        timely = bool(marks) and not (due and own and due < time <= own)
        known = {part: keys[part] for part in answers if part in keys}
        action: Action = Answered(exercise, answers, known, {}, bool(marks), timely, timely)
        action = action if answers else Opened(exercise)
        if marks:
            scores = json.loads(marks).items()
            tallies[exercise] = Tally({p.partition(".")[2]: Score(s, None, x, s != "blank") for p, (s, x) in scores})
        summary = Summary(dict(tallies))
        yield Event(
            assignment_id=room.pk,
            person=person,
            number=number,
            time=time,
            kind=kind_of(action),
            action=encoded(action),
            summary=encoded(summary),
            points=summary.points,
        )


def _take_lone_course(room: Room, row: Assignment, own: Layout) -> None:
    """Copy the events, links, uploads and log of the class's own database into the course's."""
    from symbayes.web.startup import connect, disconnect, records_of

    try:
        connect(LONE, records_of(own))
        source = Assignment.objects.using(LONE).filter(name=LONE).first()
        if source and source.identity not in ("", room.identity):
            raise InputError(phrase("web.other-class"), own.database)
        ours = _by_number(room)
        theirs = Person.objects.using(LONE).values_list("pk", "number")
        mapped = {pk: ours[number].pk for pk, number in theirs if number in ours}
        for model in (Link, Upload, Event, Seen, LogEntry):
            model.objects.bulk_create(_moved(model, room, mapped), ignore_conflicts=True)
        row.ledgers = source.ledgers if source else {}
    finally:
        disconnect(LONE)
    if own.uploads.is_dir():
        copytree(own.uploads, site.layout.uploads, dirs_exist_ok=True)


def _moved(model: Any, room: Room, people: dict[int, int]) -> Iterator[Any]:
    for values in model.objects.using(LONE).order_by("pk").values():
        del values["id"]
        if "person_id" in values and not (pk := people.get(values["person_id"])):
            continue
        swaps = {"person_id": pk if "person_id" in values else 0, "assignment_id": room.pk, "assignment": room.name}
        yield model(**{name: swaps.get(name, value) for name, value in values.items()})
