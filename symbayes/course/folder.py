"""A class folder's record of what was issued: one SQLite file of JSON text, changed only in whole transactions."""

import json
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import msgspec

from symbayes.course.assignments import Assignment
from symbayes.course.records import Paper, Problem, part_number
from symbayes.errors import InputError
from symbayes.formula.stored import Formula
from symbayes.tables.records import PartName, Student
from symbayes.wording import phrase

FORMAT = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE class (secret TEXT NOT NULL, assignment TEXT NOT NULL);
CREATE TABLE students (id TEXT PRIMARY KEY, student TEXT NOT NULL);
CREATE TABLE variants (id INTEGER PRIMARY KEY, exercise TEXT NOT NULL, numbers TEXT NOT NULL, problem TEXT NOT NULL,
                       UNIQUE (exercise, numbers));
CREATE TABLE issued (student TEXT NOT NULL, exercise TEXT NOT NULL, variant INTEGER NOT NULL,
                     PRIMARY KEY (student, exercise));
PRAGMA user_version = {FORMAT};
"""

# The same formula stands in every variant, and is parsed once.
_formula = lru_cache(maxsize=8192)(Formula)
_ENCODER = msgspec.json.Encoder(enc_hook=lambda formula: formula.text)
_DECODER = msgspec.json.Decoder(Problem, dec_hook=lambda _, text: _formula(text))


def freeze(problem: Problem) -> str:
    return _ENCODER.encode(problem).decode()


def thaw(text: str) -> Problem:
    return _DECODER.decode(text)


def numbers_key(problem: Problem) -> str:
    return json.dumps({name: value.text for name, value in problem.numbers.items()})


def new_secret() -> str:
    return secrets.token_hex(32)


def record_path(folder: Path) -> Path:
    return folder / "staff" / "class.sqlite"


class ClassFolder:
    """Reads an issued class. Each call opens the file anew, so threads and processes may share one of these."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.staff = path / "staff"
        self.overrides = self.staff / "overrides.csv"
        self.extensions = self.staff / "extensions.csv"
        if not is_issued(path):
            raise InputError(phrase("course.not-a-class"), path)
        secret, assignment = self._rows("SELECT secret, assignment FROM class")[0]
        self.secret: str = secret
        self.assignment = msgspec.json.decode(assignment, type=Assignment)
        self.rules = self.assignment.rules

    def _rows(self, query: str, *values: object) -> list[Any]:
        with _connected(self.path) as db:
            return db.execute(query, values).fetchall()

    @cached_property
    def students(self) -> dict[str, Student]:
        """By id, in the order of enrolment."""
        rows = self._rows("SELECT id, student FROM students ORDER BY rowid")
        return {number: msgspec.json.decode(text, type=Student) for number, text in rows}

    @cached_property
    def parts(self) -> dict[PartName, float]:
        """Every part of the assignment in order, with its points."""
        return {
            PartName(f"{entry.exercise.name}.{part.step}", part_number(i, j)): part.points
            for i, entry in enumerate(self.assignment.entries)
            for j, part in enumerate(entry.exercise.keys.parts)
        }

    def student(self, wanted: str) -> Student:
        """By number, or else by a name or an e-mail address that only one student has."""
        if wanted in self.students:
            return self.students[wanted]
        found = [s for s in self.students.values() if wanted.casefold() in (s.name.casefold(), s.email.casefold())]
        if len(found) != 1 or not wanted:
            raise InputError(phrase("course.no-student", name=wanted), self.path)
        return found[0]

    def papers(self, students: Iterable[Student]) -> Iterator[Paper]:
        query = "SELECT issued.exercise, problem FROM issued JOIN variants ON variants.id = variant WHERE student = ?"
        with _connected(self.path) as db:
            for student in students:
                frozen = dict(db.execute(query, (student.id,)).fetchall())
                problems = [thaw(frozen[entry.exercise.name]) for entry in self.assignment.entries]
                yield paper(self.assignment, student, problems)

    def paper(self, student: Student) -> Paper:
        [only] = self.papers([student])
        return only

    def variants(self, exercise: str, limit: int = -1) -> list[Problem]:
        """The distinct variants of one exercise that were issued."""
        rows = self._rows("SELECT problem FROM variants WHERE exercise = ? ORDER BY id LIMIT ?", exercise, limit)
        return [thaw(text) for (text,) in rows]

    def was_issued(self, problem: Problem) -> bool:
        query = "SELECT 1 FROM variants WHERE exercise = ? AND numbers = ?"
        return bool(self._rows(query, problem.name, numbers_key(problem)))


def paper(assignment: Assignment, student: Student, problems: Iterable[Problem]) -> Paper:
    rules = assignment.rules
    due = f"{rules.deadline:%Y-%m-%d %H:%M} (UTC{rules.due[-6:]})" if rules.deadline else ""
    return Paper(rules.title, rules.language, student, tuple(problems), due)


def is_issued(folder: Path) -> bool:
    """False too where the first issue was interrupted, and left an empty file."""
    if not record_path(folder).is_file():
        return False
    with _connected(folder) as db:
        version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise InputError(phrase("course.newer-format", found=version, known=FORMAT), record_path(folder))
    return bool(version)


@contextmanager
def _connected(folder: Path) -> Iterator[sqlite3.Connection]:
    path = record_path(folder)
    try:
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db:
            yield db
    except sqlite3.DatabaseError as error:
        raise InputError(phrase("files.unreadable", cause=error), path) from None


def store(
    folder: Path, secret: str, assignment: Assignment, papers: Iterable[tuple[Student, Mapping[str, tuple[str, str]]]]
) -> None:
    """Record the assignment and these students, all or nothing.

    With each student come, by exercise, the ``numbers_key`` and the frozen text of any problem that is new or repaired.
    """
    fresh = not is_issued(folder)
    with _connected(folder) as db:
        # Readers, such as the site and our own workers, go on seeing the old record until the commit.
        db.execute("PRAGMA cache_spill = OFF" if not fresh else "PRAGMA cache_spill = ON")
        db.executescript(_SCHEMA if fresh else "BEGIN IMMEDIATE; DELETE FROM class;")
        db.execute("INSERT INTO class VALUES (?, ?)", (secret, msgspec.json.encode(assignment).decode()))
        for student, problems in papers:
            db.execute(
                "INSERT INTO students VALUES (?, ?) ON CONFLICT DO UPDATE SET student = excluded.student",
                (student.id, msgspec.json.encode(student).decode()),
            )
            for exercise, (numbers, text) in problems.items():
                (variant,) = db.execute(
                    "INSERT INTO variants (exercise, numbers, problem) VALUES (?, ?, ?)"
                    " ON CONFLICT DO UPDATE SET problem = excluded.problem RETURNING id",
                    (exercise, numbers, text),
                ).fetchone()
                db.execute("INSERT OR REPLACE INTO issued VALUES (?, ?, ?)", (student.id, exercise, variant))
        db.execute("DELETE FROM variants WHERE id NOT IN (SELECT variant FROM issued)")
        db.execute("COMMIT")
