"""The site's own record: what students typed and when, their links, and what staff did. One SQLite file."""

import secrets
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from itertools import chain
from pathlib import Path
from threading import Lock, RLock
from typing import Any, NamedTuple

import msgspec

from symbayes.course.folder import ClassFolder
from symbayes.errors import InputError
from symbayes.wording import phrase

FORMAT = 1
_SCHEMA = """
CREATE TABLE site (class TEXT NOT NULL, staff_secret TEXT);
CREATE TABLE links (student TEXT PRIMARY KEY, key TEXT NOT NULL UNIQUE);
CREATE TABLE sessions (digest TEXT PRIMARY KEY, until TEXT NOT NULL);
CREATE TABLE turns (student TEXT NOT NULL, number INTEGER NOT NULL, exercise TEXT NOT NULL, time TEXT NOT NULL,
                    answers TEXT NOT NULL, marks TEXT NOT NULL, PRIMARY KEY (student, number));
CREATE TABLE late (student TEXT NOT NULL, exercise TEXT NOT NULL, time TEXT NOT NULL, answers TEXT NOT NULL,
                   PRIMARY KEY (student, exercise));
CREATE TABLE log (time TEXT NOT NULL, action TEXT NOT NULL, student TEXT NOT NULL, details TEXT NOT NULL)
"""
_TURN = "(?, ?, ?, ?, ?, ?)"

Scores = dict[str, tuple[str, float]]  # status and points, by part id


class Turn(NamedTuple):
    """One press of a button: the answers that changed, as typed and by part id. With none, the solution was opened."""

    exercise: str
    time: datetime
    answers: dict[str, str]


class Logged(NamedTuple):
    time: datetime
    action: str
    student: str
    details: dict[str, str]


class Stamp(NamedTuple):
    """Differs once a file has been changed."""

    inode: int
    time: int
    size: int


def stamp(path: Path) -> Stamp | None:
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    return Stamp(found.st_ino, found.st_mtime_ns, found.st_size)


class _Pending:
    """A turn's row on its way to the disk."""

    def __init__(self, *row: object) -> None:
        self.row = row
        self.kept: bool | None = None


def digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()


def new_key() -> str:
    """128 random bits, with no sign that a spreadsheet or a mail program would touch."""
    return secrets.token_hex(16)


class Store:
    """Threads may share one. A write returns only once it is on the disk, and no read waits for it."""

    def __init__(self, folder: ClassFolder) -> None:
        self.path = folder.staff / "site.sqlite"
        self._writing, self._reading = RLock(), Lock()
        self._pending: deque[_Pending] = deque()
        with self._guarded():
            self._writer, self._reader = _connect(self.path), _connect(self.path)
        with self.transaction() as db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise InputError(phrase("course.newer-format", found=version, known=FORMAT), self.path)
            if not version:
                for statement in (*_SCHEMA.split(";"), f"PRAGMA user_version = {FORMAT}"):
                    db.execute(statement)
                db.execute("INSERT INTO site (class) VALUES (?)", (digest(folder.secret),))
        self._inode = self.path.stat().st_ino

    def close(self) -> None:
        with self._writing, self._reading:
            self._reader.close()
            self._writer.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise InputError(phrase("web.database", cause=error), self.path) from None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._writing, self._guarded(), self._writer:
            self._writer.execute("BEGIN IMMEDIATE")
            yield self._writer

    def _change(self, statement: str, *values: object) -> int:
        with self._writing, self._guarded():
            return self._writer.execute(statement, values).rowcount

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._reading, self._guarded():
            return self._reader.execute(query, values).fetchall()

    def require_class(self, folder: ClassFolder) -> None:
        """Answers to one issue of a class must never be marked against another's numbers."""
        if self._rows("SELECT class FROM site") != [(digest(folder.secret),)]:
            raise InputError(phrase("web.other-class"), self.path)

    def add_turn(self, student: str, number: int, turn: Turn, marks: Scores) -> bool:
        """False if the student has a turn of this number already: another request came first."""
        own = _Pending(student, number, turn.exercise, _iso(turn.time), _json(turn.answers), _json(marks))
        self._pending.append(own)
        with self._writing:
            if own.kept is None:
                waiting = [self._pending.popleft() for _ in range(len(self._pending))]
                self._commit(waiting if own in waiting else [*waiting, own])  # a commit that failed may have taken it
        return bool(own.kept)

    def _commit(self, batch: list[_Pending]) -> None:
        """Turns that arrive during one wait for the disk share the next, so a slow disk sets no limit on the rate."""
        # SQLite would go on writing to a file that was deleted or replaced, and those answers would be lost.
        if not (now := stamp(self.path)) or now.inode != self._inode:
            raise InputError(phrase("web.replaced"), self.path)
        # One statement, so that this thread never waits for the interpreter while the other process waits for the file.
        rows = ", ".join([_TURN] * len(batch))
        added = self._change(f"INSERT OR IGNORE INTO turns VALUES {rows}", *chain(*(turn.row for turn in batch)))
        stored = f"SELECT 1 FROM turns WHERE (student, number, exercise, time, answers, marks) = {_TURN}"
        for turn in batch:
            turn.kept = added == len(batch) or bool(self._rows(stored, *turn.row))

    def turns(self, student: str, first: int) -> list[Turn]:
        query = "SELECT exercise, time, answers FROM turns WHERE student = ? AND number >= ? ORDER BY number"
        return [_turn(*row) for row in self._rows(query, student, first)]

    def recorded(self, student: str, turns: int) -> dict[str, tuple[int, Scores]]:
        """By exercise, the last of the student's first ``turns``, and the marks that were last recorded with it."""
        query = "SELECT exercise, max(number), marks FROM turns WHERE student = ? AND number < ? GROUP BY exercise"
        rows = self._rows(query, student, turns)
        return {name: (number, msgspec.json.decode(marks, type=Scores)) for name, number, marks in rows}

    def record(self, marks: Iterable[tuple[str, int, Scores]], entries: Iterable[Logged]) -> None:
        """Put new marks with these students' turns, and the changes into the log."""
        with self.transaction() as db:
            rows = ((_json(scores), student, number) for student, number, scores in marks)
            db.executemany("UPDATE turns SET marks = ? WHERE student = ? AND number = ?", rows)
            logged = ((_iso(time), action, student, _json(details)) for time, action, student, details in entries)
            db.executemany("INSERT INTO log VALUES (?, ?, ?, ?)", logged)

    def add_late(self, student: str, turn: Turn) -> None:
        """Only the first for each problem is kept: it is the one that staff may be asked about."""
        values = student, turn.exercise, _iso(turn.time), _json(turn.answers)
        self._change("INSERT OR IGNORE INTO late VALUES (?, ?, ?, ?)", *values)

    def remove_late(self, student: str, turn: Turn) -> None:
        change = "DELETE FROM late WHERE student = ? AND exercise = ? AND time = ?"
        self._change(change, student, turn.exercise, _iso(turn.time))

    def late(self) -> list[tuple[str, Turn]]:
        return [(student, _turn(*row)) for student, *row in self._rows("SELECT * FROM late ORDER BY time")]

    def size(self) -> tuple[int, int]:
        """Changes with every turn, kept or late."""
        [counts] = self._rows("SELECT (SELECT count(*) FROM turns), (SELECT count(*) FROM late)")
        return counts[0], counts[1]

    def log(self, limit: int) -> list[Logged]:
        """The newest first."""
        rows = self._rows("SELECT * FROM log ORDER BY rowid DESC LIMIT ?", limit)
        return [
            Logged(datetime.fromisoformat(time), action, student, msgspec.json.decode(details))
            for time, action, student, details in rows
        ]

    def links(self, students: Iterable[str]) -> dict[str, str]:
        """The key of every link, by student. Those of ``students`` who have none get one."""
        with self.transaction() as db:
            db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?)", ((student, new_key()) for student in students))
            return dict(db.execute("SELECT student, key FROM links").fetchall())

    def reissue(self, student: str) -> None:
        self._change("REPLACE INTO links VALUES (?, ?)", student, new_key())

    def holder(self, key: str) -> str | None:
        return next((student for (student,) in self._rows("SELECT student FROM links WHERE key = ?", key)), None)

    def make_secret(self, again: bool) -> str | None:
        """A new staff secret, if there is none yet or one is wanted ``again``. Only its digest is kept."""
        secret = new_key()
        with self.transaction() as db:
            change = "UPDATE site SET staff_secret = ? WHERE staff_secret IS NULL OR ?"
            if not db.execute(change, (digest(secret), again)).rowcount:
                return None
            db.execute("DELETE FROM sessions")
        return secret

    def open_session(self, secret: str, until: datetime) -> str | None:
        key = new_key()
        change = "INSERT INTO sessions SELECT ?, ? FROM site WHERE staff_secret = ?"
        return key if self._change(change, digest(key), _iso(until), digest(secret)) else None

    def in_session(self, key: str, now: datetime) -> bool:
        return bool(self._rows("SELECT 1 FROM sessions WHERE digest = ? AND until > ?", digest(key), _iso(now)))

    def close_session(self, key: str) -> None:
        self._change("DELETE FROM sessions WHERE digest = ?", digest(key))


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;")
    return db


def _iso(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="microseconds")


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _turn(exercise: str, time: str, answers: str) -> Turn:
    return Turn(exercise, datetime.fromisoformat(time), msgspec.json.decode(answers))
