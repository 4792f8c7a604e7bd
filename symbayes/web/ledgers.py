"""A class folder's overrides.csv and extensions.csv, which ``grade`` and the exports read.

The database is the record. At each exchange, the rows that staff have changed by hand since the last are taken into it,
and the files are then written from it. A file that staff wrote may hold more, such as notes, so a copy of it is kept.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import datetime
from math import inf
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from symbayes.files import read_bytes, write
from symbayes.tables.deadlines import read_extensions
from symbayes.tables.ledger import read_ledger
from symbayes.tables.overrides import read_overrides
from symbayes.tables.writing import csv_bytes
from symbayes.web import people
from symbayes.web.events import Extended, Overridden
from symbayes.web.gradebook import summaries
from symbayes.web.hashers import digest
from symbayes.web.models import Assignment, Person
from symbayes.web.recording import record
from symbayes.web.rooms import Room
from symbayes.web.work import Work

Rows = list[list[Any]]


def exchange(room: Room) -> None:
    """Take in the rows that staff changed by hand, and write both files. One that cannot be read raises, and stays."""
    everyone = {person.student.id: person for person in people.students(dropped=True)}
    _exchange(_Overrides(room, everyone), room.folder.overrides, ("id", "part", "points", "reason"))
    _exchange(_Extensions(room, everyone), room.folder.extensions, ("id", "until", "reason"))


def _exchange(ledger: "_Ledger", path: Path, header: Sequence[str]) -> None:
    row, everyone = Assignment.objects.filter(pk=ledger.room.pk), ledger.everyone
    notes = row.get().ledgers
    known, before = notes.get(path.name, ["", []])
    if path.exists() and _digest(path) != known:
        old, found = ({tuple(one[:-2]): one for one in rows} for rows in (before, ledger.read(path)))
        for key in old | found:
            if old.get(key) != found.get(key) and (person := everyone.get(key[0])) and ledger.room.has_paper(person):
                ledger.apply(person, key, found.get(key))
        before = list(found.values())
    rows = ledger.held()
    if sorted(rows) != sorted(before) or (rows and not path.exists()):
        if path.exists() and (own := read_bytes(path)) != csv_bytes(header, before):
            write(path.with_stem(f"{path.stem}-by-hand-{_digest(path)[:6]}"), own)
        write(path, csv_bytes(header, rows))
        before = rows
    if path.exists():
        row.update(ledgers=notes | {path.name: [_digest(path), before]})


def _digest(path: Path) -> str:
    return digest(read_bytes(path).hex())


class _Ledger(ABC):
    """A row ends in a value and a reason. What comes before them is its key, which starts with the student."""

    def __init__(self, room: Room, everyone: dict[str, Person]) -> None:
        self.room, self.everyone, self.students = room, everyone, [person.student for person in everyone.values()]
        self.people = {person.pk: person for person in everyone.values()}

    @abstractmethod
    def read(self, path: Path) -> Rows: ...

    @abstractmethod
    def apply(self, person: Person, key: tuple[str, ...], row: list[Any] | None) -> None:
        """Record a row that staff changed by hand; or, with no ``row``, one that they removed."""

    @abstractmethod
    def held(self) -> Rows:
        """Return the rows as the database has them."""


class _Overrides(_Ledger):
    def read(self, path: Path) -> Rows:
        """Read the file.

        Points above a part's worth are let through, since they are cut to it when they are counted.
        """
        found = read_overrides(path, self.students, dict.fromkeys(self.room.folder.parts, inf))
        return [[one.student, one.part, one.points, one.reason] for one in found]

    def apply(self, person: Person, key: tuple[str, ...], row: list[Any] | None) -> None:
        action = Overridden(key[1], *(row[2:] if row else [None]))
        record(self.room, person, lambda _: action, "")

    def held(self) -> Rows:
        return [
            [self.people[pk].number, part, min(score.points, self.room.worth[part]), score.reason]
            for pk, summary in summaries(self.room).items()
            for part, score in summary.scores.items()
            if pk in self.people and score.reason is not None and not score.entered and part in self.room.worth
        ]


class _Extensions(_Ledger):
    def read(self, path: Path) -> Rows:
        reasons = {student: cells["reason"] for student, cells, _ in read_ledger(path, self.students, ["until"], "en")}
        found = read_extensions(path, self.students, self.room.rules.zone)
        return [[student, self._text(until), reasons[student]] for student, until in found.items()]

    def apply(self, person: Person, key: tuple[str, ...], row: list[Any] | None) -> None:
        def extended(work: Work) -> Extended:
            until, reason = (datetime.fromisoformat(row[1]), row[2]) if row else (None, "")
            return replace(work.window.extension or Extended(), until=until, reason=reason)

        record(self.room, person, extended, "")

    def held(self) -> Rows:
        given = {pk: summary.extension for pk, summary in summaries(self.room).items() if pk in self.people}
        return [[self.people[pk].number, self._text(e.until), e.reason] for pk, e in given.items() if e and e.until]

    def _text(self, until: datetime) -> str:
        return until.astimezone(self.room.rules.zone).isoformat(" ")
