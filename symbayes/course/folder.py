"""A class folder's record of what was issued: one SQLite file of JSON text, changed only in whole transactions.

Problems are compressed with zlib, to about a sixth.
"""

import hmac
import json
import secrets
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from symbayes.course.assignments import Assignment
from symbayes.course.records import Paper, Problem, is_version, part_number
from symbayes.course.upgrades import with_domains
from symbayes.errors import InputError
from symbayes.formula.stored import Formula
from symbayes.tables.matching import Directory
from symbayes.tables.records import PartName, Student
from symbayes.wording import phrase

# Every format has the same tables. A later one's records hold more, which an earlier release would ignore or fail on.
FORMAT = 3
_SCHEMA = """
CREATE TABLE class (secret TEXT NOT NULL, assignment TEXT NOT NULL);
CREATE TABLE students (id TEXT PRIMARY KEY, student TEXT NOT NULL);
CREATE TABLE variants (id INTEGER PRIMARY KEY, exercise TEXT NOT NULL, numbers TEXT NOT NULL, problem BLOB NOT NULL,
                       UNIQUE (exercise, numbers));
CREATE TABLE issued (student TEXT NOT NULL, exercise TEXT NOT NULL, variant INTEGER NOT NULL,
                     PRIMARY KEY (student, exercise));
"""
_STAGING = """
BEGIN;
CREATE TEMP TABLE settings (secret, assignment);
CREATE TEMP TABLE enrolled (id, student);
CREATE TEMP TABLE repaired (exercise, numbers, problem);
CREATE TEMP TABLE drawn (student, exercise, numbers, problem);
"""
# Only a repair changes a variant. A late student who draws the numbers of an earlier one gets that very problem.
_COPY = """
DELETE FROM class;
INSERT INTO class SELECT * FROM settings;
INSERT INTO students SELECT * FROM enrolled WHERE true ON CONFLICT (id) DO UPDATE SET student = excluded.student;
INSERT INTO variants (exercise, numbers, problem) SELECT * FROM repaired WHERE true
    ON CONFLICT (exercise, numbers) DO UPDATE SET problem = excluded.problem;
INSERT OR IGNORE INTO variants (exercise, numbers, problem) SELECT exercise, numbers, problem FROM drawn;
INSERT OR IGNORE INTO issued SELECT student, exercise, variants.id FROM drawn JOIN variants USING (exercise, numbers);
"""

# The same formula stands in every variant, and is parsed once.
_formula = lru_cache(maxsize=8192)(lambda _, text: Formula(text))
# Besides formulas, the encoder does not know NumPy's numbers, which figures may hold.
_ENCODER = msgspec.json.Encoder(enc_hook=lambda value: value.text if isinstance(value, Formula) else value.item())
_DECODER = msgspec.json.Decoder(Problem, dec_hook=_formula)


class Frozen(NamedTuple):
    """A variant as it is stored. ``numbers`` is the ``numbers_key`` that it had when first drawn."""

    exercise: str
    numbers: str
    problem: str


def freeze(problem: Problem) -> Frozen:
    return Frozen(problem.name, numbers_key(problem), _json(problem))


def thaw(text: str | bytes) -> Problem:
    return with_domains(_DECODER.decode(text))


def numbers_key(problem: Problem) -> str:
    return json.dumps({name: value.text for name, value in problem.numbers.items()})


def new_secret() -> str:
    return secrets.token_hex(32)


def seed(secret: str, purpose: str) -> str:
    """Return a seed for a draw that nobody can foretell without the class's secret."""
    return hmac.digest(secret.encode(), purpose.encode(), "sha256").hex()


def record_path(folder: Path) -> Path:
    return folder / "staff" / "class.sqlite"


class ClassFolder:
    """An issued class. Each call opens its file anew, so threads and processes may share one of these."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.handouts = path / "students"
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
        """Return the students by id, in the order of enrolment."""
        rows = self._rows("SELECT id, student FROM students ORDER BY rowid")
        return {number: msgspec.json.decode(text, type=Student) for number, text in rows}

    @cached_property
    def parts(self) -> dict[PartName, float]:
        """Return every part of the assignment in order, with its points."""
        return {
            PartName(f"{entry.exercise.name}.{part.step}", part_number(i, j)): part.points
            for i, entry in enumerate(self.assignment.entries)
            for j, part in enumerate(entry.exercise.keys.all_parts)
        }

    @property
    def is_exam(self) -> bool:
        """Return whether it was issued in versions A, B, …, and not to students."""
        return bool(self.students) and all(map(is_version, self.students.values()))

    def student(self, wanted: str) -> Student:
        """Find a student by number, or else by a name or an e-mail address that only one student has."""
        if wanted in self.students:
            return self.students[wanted]
        directory = Directory(self.students.values())
        if number := directory.find(wanted).student or directory.of_name(wanted):
            return self.students[number]
        raise InputError(phrase("course.no-student", name=wanted), self.path)

    def keep_from_students(self, out: Path) -> None:
        """Refuse to write keys or marks into the folder that is handed out."""
        if out.resolve().is_relative_to(self.handouts.resolve()):
            raise InputError(phrase("course.out-is-public"), out)

    def papers(self, students: Iterable[Student]) -> Iterator[Paper]:
        query = "SELECT issued.exercise, problem FROM issued JOIN variants ON variants.id = variant WHERE student = ?"
        with _connected(self.path) as db:
            for student in students:
                frozen = dict(db.execute(query, (student.id,)).fetchall())
                problems = [_unpacked(frozen[entry.exercise.name]) for entry in self.assignment.entries]
                yield paper(self.assignment, student, problems)

    def paper(self, student: Student) -> Paper:
        [only] = self.papers([student])
        return only

    def variants(self, exercise: str, limit: int = -1) -> list[Problem]:
        """Return the distinct variants of one exercise that were issued."""
        rows = self._rows("SELECT problem FROM variants WHERE exercise = ? ORDER BY id LIMIT ?", exercise, limit)
        return [_unpacked(packed) for (packed,) in rows]

    def frozen(self, exercise: str, numbers: str) -> Problem:
        query = "SELECT problem FROM variants WHERE exercise = ? AND numbers = ?"
        return _unpacked(self._rows(query, exercise, numbers)[0][0])

    def holders(self, exercise: str) -> dict[str, list[str]]:
        """Return who has each variant of an exercise, by its ``numbers_key``."""
        query = "SELECT numbers, student FROM issued JOIN variants ON variants.id = variant WHERE issued.exercise = ?"
        found: dict[str, list[str]] = {}
        for numbers, student in self._rows(f"{query} ORDER BY issued.rowid", exercise):
            found.setdefault(numbers, []).append(student)
        return found


def paper(assignment: Assignment, student: Student, problems: Iterable[Problem]) -> Paper:
    rules = assignment.rules
    due = f"{rules.deadline:%Y-%m-%d %H:%M} (UTC{rules.due[-6:]})" if rules.deadline else ""
    return Paper(rules.title, rules.language, student, tuple(problems), due, rules.preamble, rules.minutes)


def is_issued(folder: Path) -> bool:
    """Return whether the folder holds a class. The empty file that an interrupted first issue leaves is none."""
    if not record_path(folder).is_file():
        return False
    with _connected(folder) as db:
        version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise InputError(phrase("course.newer-format", found=version, known=FORMAT), record_path(folder))
    return bool(version)


@contextmanager
def _connected(folder: Path, failure: str = "files.unreadable") -> Iterator[sqlite3.Connection]:
    path = record_path(folder)
    try:
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db:
            yield db
    except sqlite3.DatabaseError as error:
        raise InputError(phrase(failure, cause=error), path) from None


def store(
    folder: Path,
    secret: str,
    assignment: Assignment,
    students: Iterable[Student],
    repaired: Iterable[Frozen],
    issued: Iterable[tuple[str, Frozen]],
    when_ready: Callable[[], None] = lambda: None,
) -> None:
    """Record the assignment, these students, repairs to variants, and who gets which new one: all or nothing.

    The slow part fills temporary tables, so readers such as the site wait only for the final copy. Just before it,
    once nothing more can be refused, ``when_ready`` is called.
    """
    fresh = not is_issued(folder)
    with _connected(folder, "files.unwritable") as db:
        db.executescript(_STAGING)
        db.executemany("INSERT INTO repaired VALUES (?, ?, ?)", map(_packed, repaired))
        db.executemany("INSERT INTO drawn VALUES (?, ?, ?, ?)", ((who, *_packed(frozen)) for who, frozen in issued))
        db.executemany("INSERT INTO enrolled VALUES (?, ?)", ((s.id, _json(s)) for s in students))
        db.execute("INSERT INTO settings VALUES (?, ?)", (secret, _json(assignment)))
        db.commit()
        when_ready()
        schema = _SCHEMA if fresh else ""
        db.executescript(f"BEGIN IMMEDIATE; {schema} {_COPY} PRAGMA user_version = {FORMAT}; COMMIT;")


def _packed(frozen: Frozen) -> tuple[str, str, bytes]:
    return frozen.exercise, frozen.numbers, zlib.compress(frozen.problem.encode(), 3)


def _unpacked(packed: bytes) -> Problem:
    return thaw(zlib.decompress(packed))


def _json(record: msgspec.Struct) -> str:
    return _ENCODER.encode(record).decode()
