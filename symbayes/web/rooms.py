"""An issued assignment as the site sees it: its class folder, read again whenever ``generate`` has changed it."""

from collections.abc import Callable
from datetime import datetime
from functools import cache, cached_property, lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import msgspec
from django.db.models import QuerySet

from symbayes.course.folder import ClassFolder, freeze, record_path
from symbayes.course.records import Problem
from symbayes.errors import InputError
from symbayes.web.hashers import digest
from symbayes.web.layout import TRIAL
from symbayes.web.models import Assignment, Event, Person
from symbayes.web.sheets import Sheet
from symbayes.web.spoilers import key_of
from symbayes.web.startup import site
from symbayes.wording import Language, phrase

Stamp = tuple[int, int, int]
TRIAL_STUDENT = "trial"
PROBLEMS_KEPT = 4096
_RELEASE = version("symbayes")
_rooms: dict[int, "Room"] = {}


def forget() -> None:
    _rooms.clear()


def stamp(folder: Path) -> Stamp | None:
    """Return something that differs once the class has been changed."""
    try:
        found = record_path(folder).stat()
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size


class Room:
    """An assignment that has been issued: its row of the course, by ``pk`` and ``name``, and its class folder."""

    def __init__(self, pk: int, name: str) -> None:
        self.pk, self.name, self.path = pk, name, site.layout.folder(name)
        self.stamp = stamp(self.path)
        self.folder = ClassFolder(self.path)
        self.rules, self.entries = self.folder.rules, self.folder.assignment.entries
        self.places = {entry.exercise.name: n for n, entry in enumerate(self.entries)}
        self.identity = digest(self.folder.secret)
        self.out_of, self.weight = self.folder.assignment.out_of, self.folder.assignment.weight
        self.is_trial = name.endswith(TRIAL)
        self.is_exam = self.folder.is_exam

    @cached_property
    def edition(self) -> str:
        """Return a name for the keys and rules.

        It changes with a repair or a release, and not when students are added.
        """
        samples = [freeze(problem).problem for name in self.places for problem in self.folder.variants(name, 1)]
        return digest(_RELEASE + msgspec.json.encode([self.folder.assignment, samples]).decode())[:16]

    @cached_property
    def numbers(self) -> dict[str, str]:
        """Return the number on the sheet of each part, by its id."""
        return {part.id: part.number for part in self.folder.parts}

    @cached_property
    def worth(self) -> dict[str, float]:
        return {part.id: points for part, points in self.folder.parts.items()}

    @cached_property
    def manual_parts(self) -> list[str]:
        exercises = (entry.exercise for entry in self.entries)
        return [f"{one.name}.{part.step}" for one in exercises for part in one.keys.all_parts if part.kind == "manual"]

    def variant(self, owner: str, n: int) -> "Variant":
        """Return one problem of a student's paper, or of an exam's version."""
        name = self.entries[n].exercise.name
        return _variant(self, name, self._variants[name][owner])

    @cached_property
    def _variants(self) -> dict[str, dict[str, str]]:
        """Return which numbers everyone has, by exercise and then by student."""
        holders = {name: self.folder.holders(name).items() for name in self.places}
        return {name: {one: numbers for numbers, group in found for one in group} for name, found in holders.items()}

    def has_paper(self, person: Person) -> bool:
        return self.is_trial or self.is_exam or person.number in self.folder.students

    def opened(self, now: datetime) -> bool:
        return self.is_trial or not (opening := self.rules.opening) or now >= opening

    def time(self, time: datetime, form: str = "%Y-%m-%d %H:%M") -> str:
        """Write a time in the assignment's zone."""
        local = time.astimezone(self.rules.zone)
        return local.strftime(form.replace("%Z", f"UTC{local.isoformat()[-6:]}"))


class Variant(NamedTuple):
    """An issued problem, with its sheet in each language. Each of its ``keys`` changes with that key's value."""

    problem: Problem
    keys: dict[str, str]
    sheet: Callable[[Language], Sheet]


@lru_cache(PROBLEMS_KEPT)
def _variant(room: Room, exercise: str, numbers: str) -> Variant:
    problem = room.folder.frozen(exercise, numbers)
    keys = {problem.part_id(part): digest(key_of(problem, part.name))[:8] for part in problem.parts}
    return Variant(problem, keys, cache(partial(Sheet, problem, place=room.places[exercise])))


def room_of(row: Assignment) -> Room:
    room = _rooms.get(row.pk)
    if not room or room.name != row.name or stamp(room.path) != room.stamp:
        room = _rooms[row.pk] = Room(row.pk, row.name)
    # Answers to one issue of a class must never be marked against another's numbers.
    if row.identity and room.identity != row.identity:
        raise InputError(phrase("web.other-class"), room.path)
    return room


def issued_rows() -> QuerySet[Assignment]:
    return Assignment.objects.exclude(identity="").exclude(name__endswith=TRIAL).defer("draft", "ledgers")


def all_rooms(published: bool = False, faults: list[InputError] | None = None) -> list[Room]:
    """Return the assignments in the order of their deadlines.

    One whose folder has been removed is left out. So is one that cannot be read, if there is a list for the ``faults``.
    """
    found, told = [], [] if faults is None else faults
    for row in (row for row in issued_rows() if row.published or not published):
        try:
            found.append(room_of(row))
        except InputError as error:
            if stamp(site.layout.folder(row.name)):
                if faults is None:
                    raise
                told.append(error)
            elif Event.objects.filter(assignment=row).exists():
                told.append(InputError(phrase("web.folder-gone"), row.name))
    return sorted(found, key=lambda room: (not (due := room.rules.deadline), due.timestamp() if due else 0, room.pk))
