"""Issue an assignment to a class, add late students to it, or repair it."""

import itertools
import json
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from random import Random
from string import ascii_uppercase
from typing import NamedTuple

from symbayes.course import draws
from symbayes.course.assignments import Assignment, Entry, load_assignment
from symbayes.course.enrolment import enrol
from symbayes.course.exercises import library
from symbayes.course.folder import ClassFolder, Frozen, freeze, is_issued, new_secret, numbers_key, seed, store
from symbayes.course.records import Problem
from symbayes.course.variants import Variants, textbook, with_numbers
from symbayes.course.vetting import vet
from symbayes.course.workload import of_equal_workload
from symbayes.errors import InputError, within
from symbayes.files import alone, make_folder
from symbayes.formula.parse import parse
from symbayes.jobs.handouts import hand_out, withdraw
from symbayes.jobs.parallel import Crew, Progress
from symbayes.tables.records import Student
from symbayes.tables.roster import Roster, read_roster
from symbayes.wording import Language, Phrase, phrase

MAX_STUDENTS = 100_000
# An exam's versions are chosen from four times as many variants, and this many more.
SPARE_VERSIONS = 32


class Issued(NamedTuple):
    """``added`` has the ids of those who got a paper in this run."""

    folder: Path
    language: Language
    students: int
    added: list[str]
    notices: list[Phrase]


def generate(
    assignment: str | PathLike[str] | Assignment,
    out: str | PathLike[str],
    *,
    roster: str | PathLike[str] | Sequence[Student] | None = None,
    count: int | None = None,
    versions: int | None = None,
    repair: bool = False,
    keep: Collection[str] = (),
    workers: int | None = None,
    progress: Progress | None = None,
) -> Issued:
    """Issue to the students of a ``roster``, to ``count`` numbered ones, or as exam ``versions`` A, B, ….

    What was issued before stays as it is. With ``repair``, each student's numbers are worked again under the
    assignment and its exercises as they now are, except in the exercises that ``keep`` names.
    """
    path, wanted = Path(out), assignment if isinstance(assignment, Assignment) else load_assignment(Path(assignment))
    issued = is_issued(path)
    if repair and not issued:
        raise InputError(phrase("course.not-a-class"), path)
    listed, left_out = _listed(roster, count, versions, wanted.rules.language, optional=issued)
    for entry in wanted.entries if repair or not issued else ():
        if entry.exercise.name not in keep:
            vet(entry.exercise, entry.textbook)
    make_folder(path)
    make_folder(path / "staff", private=True)
    with alone(path / "staff"):
        done = _issue(path, wanted, listed, bool(versions), repair, keep, Crew(workers, progress))
    said = [phrase("common.placed", place=notice.place, cause=notice.cause) for notice in left_out]
    return done._replace(notices=said + done.notices)


def _issue(
    path: Path,
    wanted: Assignment,
    roster: list[Student],
    versions: bool,
    repair: bool,
    keep: Collection[str],
    crew: Crew,
) -> Issued:
    before = ClassFolder(path) if is_issued(path) else None
    if before and _unrelated(before.assignment, wanted):
        raise InputError(phrase("jobs.other-assignment", title=before.rules.title), path)
    known = before.students if before else {}
    versions = versions or bool(before and before.is_exam and not roster)
    listed = enrol(known, roster)
    everyone = known | {student.id: student for student in listed}
    if len(everyone) > MAX_STUDENTS:
        raise InputError(phrase("jobs.too-many", limit=MAX_STUDENTS))
    used = before.assignment if before and not repair else wanted
    # By exercise: who has each variant, and who has any.
    holders = {entry.exercise.name: before.holders(entry.exercise.name) if before else {} for entry in used.entries}
    served = {name: {student for group in found.values() for student in group} for name, found in holders.items()}
    lacking = [(student, name) for student in everyone for name in holders if student not in served[name]]
    redone = [(name, numbers) for name, found in holders.items() if repair and name not in keep for numbers in found]
    samples = {name: before.variants(name, 1) for name in holders} if before and repair else {}
    secret = before.secret if before else new_secret()
    names, task = {name for _, name in lacking}, phrase("jobs.drawing")
    needed = [entry for entry in used.entries if entry.exercise.name in names]
    if versions:
        drawn = Crew(1, crew.progress).map(task, partial(_versions, secret, before, lacking), needed)
    else:
        drawn = crew.map(task, _Drawer(needed, secret), lacking)
    outdated = [student for student in known.values() if repair or student != everyone[student.id]]

    store(
        path,
        secret,
        used,
        listed,
        crew.map(phrase("jobs.repairing"), partial(_repaired, used), redone),
        drawn,
        when_ready=lambda: withdraw(before, outdated) if before else None,
    )
    folder = ClassFolder(path)
    hand_out(folder, crew)

    notices = [] if before else list(_symbolic(folder))
    if _content(used) != _content(wanted):
        notices.append(phrase("jobs.edited"))
    if redone:
        notices.append(phrase("jobs.repaired"))
    if reworded := [name for name, old in samples.items() if _reworded(old, folder.variants(name, 1))]:
        notices.append(phrase("jobs.reworded", names=", ".join(reworded)))
    if absent := listed and sorted(known.keys() - {student.id for student in listed}):
        notices.append(phrase("jobs.not-listed", count=len(absent), students=", ".join(absent[:20])))
    return Issued(path, used.rules.language, len(everyone), [s for s in everyone if s not in known], notices)


def _symbolic(folder: ClassFolder) -> Iterator[Phrase]:
    """Name the symbols that are left among drawn numbers, since such a name is often a misspelt one."""
    for entry in folder.assignment.entries:
        exercise = entry.exercise
        symbols = [name for problem in folder.variants(exercise.name, 1) for name in problem.derivation.symbols]
        if symbols and exercise.keys.varies and exercise.place not in library():
            yield phrase("jobs.symbols", exercise=exercise.name, names=", ".join(symbols))


def _listed(
    roster: str | PathLike[str] | Sequence[Student] | None,
    count: int | None,
    versions: int | None,
    lang: Language,
    optional: bool,
) -> Roster:
    given = sum(source is not None for source in (roster, count, versions))
    if given > 1 or not (given or optional):
        raise InputError(phrase("jobs.one-source"))
    for name, number, most in (("count", count, MAX_STUDENTS), ("versions", versions, len(ascii_uppercase))):
        if number is not None and not 1 <= number <= most:
            raise InputError(phrase("jobs.out-of-range", most=most), name)
    if roster is not None:
        return read_roster(Path(roster), lang) if isinstance(roster, str | PathLike) else Roster(list(roster), [])
    if versions:
        return Roster([Student(letter) for letter in ascii_uppercase[:versions]], [])
    return Roster([Student(f"S{n + 1:03}") for n in range(count or 0)], [])


def _unrelated(issued: Assignment, wanted: Assignment) -> bool:
    """Return whether another assignment is being sent to this folder, as next week's to last week's."""
    names = {entry.exercise.name for entry in issued.entries}
    return issued.rules.title != wanted.rules.title and all(e.exercise.name not in names for e in wanted.entries)


def _reworded(old: list[Problem], new: list[Problem]) -> bool:
    return any(before.statement != after.statement for before, after in zip(old, new, strict=False))


def _content(assignment: Assignment) -> object:
    """Return all of an assignment except where its files were."""
    entries = [(entry.exercise.name, entry.exercise.keys, entry.textbook) for entry in assignment.entries]
    return assignment.rules, entries


class _Drawer:
    """Draws for each student independently of the others."""

    def __init__(self, entries: Sequence[Entry], secret: str) -> None:
        self.variants = {entry.exercise.name: Variants(entry.exercise) for entry in entries if entry.varies}
        self.fixed = {entry.exercise.name: freeze(textbook(entry.exercise)) for entry in entries if not entry.varies}
        self.secret = secret

    def __call__(self, batch: Sequence[tuple[str, str]]) -> Iterator[tuple[str, Frozen]]:
        for student, name in batch:
            drawn = self.fixed.get(name) or freeze(self.variants[name].draw(seed(self.secret, f"{name}/{student}")))
            yield student, drawn


def _versions(
    secret: str, before: ClassFolder | None, lacking: list[tuple[str, str]], entries: Sequence[Entry]
) -> Iterator[tuple[str, Frozen]]:
    for entry in entries:
        name = entry.exercise.name
        letters = [letter for letter, exercise in lacking if exercise == name]
        problems = _equal_variants(entry, secret, len(letters), before.variants(name) if before else [])
        yield from zip(letters, map(freeze, problems), strict=True)


def _equal_variants(entry: Entry, secret: str, count: int, issued: list[Problem]) -> list[Problem]:
    """Draw many more variants than are needed, and choose those of equal workload. No two share their numbers."""
    if not entry.varies:
        return [textbook(entry.exercise)] * count
    variants, out = Variants(entry.exercise), set(map(numbers_key, issued))
    seeds = (seed(secret, f"{entry.exercise.name}/version/{n}") for n in itertools.count())
    drawn = map(variants.draw, itertools.islice(seeds, SPARE_VERSIONS + 4 * count))
    found = {key: problem for problem in drawn if (key := numbers_key(problem)) not in out}
    while len(found) < count:
        problem = variants.draw(next(seeds), lambda other: numbers_key(other) in {*out, *found})
        found[numbers_key(problem)] = problem
    chosen = of_equal_workload(list(found.values()), count, issued)
    Random(next(seeds)).shuffle(chosen)
    return chosen


def _repaired(assignment: Assignment, batch: Sequence[tuple[str, str]]) -> Iterator[Frozen]:
    entries = {entry.exercise.name: entry for entry in assignment.entries}
    for name, numbers in batch:
        exercise = entries[name].exercise
        with within(exercise.place):
            issued = draws.as_issued(exercise.keys, {key: parse(text) for key, text in json.loads(numbers).items()})
            problem = with_numbers(exercise, issued, note=entries[name].textbook)
        yield freeze(problem)._replace(numbers=numbers)
